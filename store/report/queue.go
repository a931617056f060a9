package report

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// queueView is one reviewer's queue under one filter. The counts and the list
// both start from its conditions.
type queueView struct {
	t      *claims.Tx
	viewer *review.Person
	// awake and asleep select the items that are not snoozed, and those that are.
	awake, asleep db.Where
	snoozes       int
	teams         []review.TeamID
	// enough is where counting stops: past what is shown, and past the page.
	enough int
	// own lists the items that the viewer decided on after the list was drawn.
	own []string
}

func newQueueView(t *claims.Tx, viewer review.PersonID, f readmodel.Filter, reason review.Reason) (*queueView, error) {
	v := &queueView{t: t, enough: readmodel.MostCounted, viewer: t.Dir.Person(viewer), teams: t.Governed(t.Dir.Person(viewer), f.Team)}
	w := db.Where{}.And(`team_id IN (?)`, v.teams)
	if len(v.teams) > 1 {
		// An item that spans two of the viewer's teams is listed once.
		w = w.And(`NOT (grouped AND EXISTS (SELECT 1 FROM queue_items o WHERE o.item = i.item AND o.team_id < i.team_id AND o.team_id + 0 IN (?)))`, v.teams)
	}
	if own, member := matching(db.Where{}, f, "i."), matching(db.Where{}, f, "c."); own.SQL != "" {
		w = w.And(`(`+own.SQL+` OR reason IN (?) AND EXISTS (SELECT 1 FROM queue q CROSS JOIN claims c
			WHERE q.item = i.item AND c.id = q.claim_id AND q.team_id + 0 IN (?) AND `+member.SQL+`))`,
			slices.Concat(own.Values, db.Args{[]review.Reason{review.ReasonConflict, review.ReasonFollowUp}, v.teams}, member.Values)...)
	}
	if reason != review.NotQueued {
		w = w.And(`reason = ?`, reason)
	}
	snoozed, err := snoozedItems(t, viewer)
	if v.awake, v.asleep, v.snoozes = w, w.And(`item IN (?)`, snoozed), len(snoozed); v.snoozes > 0 {
		v.awake = w.And(`item NOT IN (?)`, snoozed)
	}
	return v, err
}

// section is a run of the queue that has one reason and is folded or not.
type section struct {
	db.Where
	size   int
	folded bool
}

// arrivedBy adds zero so that no planner walks the index of arrivals, which is
// for the few that came later.
const arrivedBy = `arrived + 0 <= ?`

// present narrows a condition to the items that were there at asOf, and those
// that the viewer's own decisions have brought back or replaced since.
func (v *queueView) present(w db.Where, asOf review.Seq) db.Where {
	if len(v.own) == 0 {
		return w.And(arrivedBy, asOf)
	}
	return w.And(`(`+arrivedBy+` OR item IN (?))`, asOf, v.own)
}

// mostArrivals bounds the count of new items, over all teams, for a page left open.
const mostArrivals = 5000

// tally is the number of items that have one reason, by reach, and that came late.
type tally struct{ high, low, late int }

func (n tally) all() int { return n.high + n.low }

// tallies counts items by reason, with those that arrived after asOf apart.
func (v *queueView) tallies(w db.Where, asOf review.Seq) (sums [review.ReasonUnreviewed + 1]tally, err error) {
	present := v.present(w.And(`reason = reasons.column1`), asOf)
	high, low := present.And(`reach >= ?`, readmodel.LowReach), present.And(`reach < ?`, readmodel.LowReach)
	var reason review.Reason
	var n tally
	err = v.t.Each(`SELECT column1, (`+v.counting(high)+`), (`+v.counting(low)+`) FROM (VALUES `+everyReason()+`) AS reasons`,
		slices.Concat(high.Values, low.Values), func() { sums[reason] = n }, &reason, &n.high, &n.low)
	if err != nil {
		return sums, err
	}
	if len(v.own) > 0 {
		w = w.And(`item NOT IN (?)`, v.own)
	}
	err = v.t.Each(`SELECT reason, count(*) FROM (SELECT * FROM queue_items WHERE arrived > ? ORDER BY arrived LIMIT ?) AS i WHERE `+w.SQL+` GROUP BY reason`,
		slices.Concat(db.Args{asOf, mostArrivals}, w.Values), func() { sums[reason].late = n.late }, &reason, &n.late)
	return sums, err
}

func everyReason() string {
	var rows []string
	for reason := review.ReasonHeld; reason <= review.ReasonUnreviewed; reason++ {
		rows = append(rows, fmt.Sprintf("(%d)", reason))
	}
	return strings.Join(rows, ", ")
}

// counting is the query that counts the items that meet a condition. The limit
// is written in, because SQLite compiles a statement again for a bound one.
func (v *queueView) counting(w db.Where) string {
	return fmt.Sprintf(`SELECT count(*) FROM (SELECT 1 FROM queue_items i WHERE %s LIMIT %d) AS counted`, w.SQL, v.enough)
}

func (v *queueView) countOf(w db.Where) (n int, err error) {
	_, err = v.t.One(v.counting(w), w.Values, &n)
	return n, err
}

// Queue returns a page of what awaits a reviewer.
func (s *Service) Queue(ctx context.Context, viewer review.PersonID, q readmodel.QueueQuery) (readmodel.Queue, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (readmodel.Queue, error) {
		out := readmodel.Queue{AsOf: q.AsOf, Seen: t.Seq}
		if q.AsOf == 0 {
			out.AsOf = t.Seq
		}
		v, err := newQueueView(t, viewer, q.Filter, q.Reason)
		if err != nil {
			return out, err
		}
		v.own, err = db.Column[string](t, `SELECT DISTINCT q.item FROM (SELECT claim_id FROM events WHERE actor_id = ? AND actor_id <> 0 AND seq > ?
			AND decision <> 0 ORDER BY seq DESC LIMIT ?) AS e CROSS JOIN queue q WHERE q.claim_id = e.claim_id`, viewer, out.AsOf, mostArrivals)
		if err != nil {
			return out, err
		}
		v.enough = max(v.enough, q.Page*readmodel.PageSize+1)
		stretches, err := v.count(q.Tab, &out)
		if err == nil {
			out.Page, err = v.page(stretches, max(q.Page, 1))
		}
		return out, err
	})
}

// count fills in the queue's tab and counts, and returns that tab's stretches
// in their order.
func (v *queueView) count(tab readmodel.Tab, out *readmodel.Queue) ([]section, error) {
	sums, err := v.tallies(v.awake, out.AsOf)
	if err != nil {
		return nil, err
	}
	var needs tally
	for _, n := range sums[:review.ReasonUnreviewed] {
		needs = tally{needs.high + n.high, needs.low + n.low, needs.late + n.late}
	}
	others, snoozed := sums[review.ReasonUnreviewed], 0
	if v.snoozes > 0 {
		snoozed, err = v.countOf(v.asleep)
	}
	out.Counts = map[readmodel.Tab]int{readmodel.NeedsYou: needs.all(), readmodel.Unreviewed: others.all(), readmodel.Snoozed: snoozed}
	if out.Tab = tab; tab == "" && needs.all() == 0 && others.all() > 0 {
		out.Tab = readmodel.Unreviewed
	} else if tab == "" {
		out.Tab = readmodel.NeedsYou
	}
	if out.Arrived, out.ArrivedOn = needs.late, readmodel.NeedsYou; needs.late == 0 && (out.Tab == readmodel.Unreviewed || needs.all() == 0) {
		out.Arrived, out.ArrivedOn = others.late, readmodel.Unreviewed
	}

	present := v.present(v.awake, out.AsOf)
	switch out.Tab {
	case readmodel.Snoozed:
		return []section{{Where: v.asleep, size: snoozed}}, err
	case readmodel.Unreviewed:
		return []section{{Where: present.And(`reason = ?`, review.ReasonUnreviewed), size: others.all()}}, err
	}
	var open, folded []section
	for reason := review.ReasonHeld; reason < review.ReasonUnreviewed; reason++ {
		w, n := present.And(`reason = ?`, reason), sums[reason]
		if !readmodel.Folds(reason, needs.all()) {
			open = append(open, section{Where: w, size: n.all()})
			continue
		}
		open = append(open, section{Where: w.And(`reach >= ?`, readmodel.LowReach), size: n.high})
		folded = append(folded, section{Where: w.And(`reach < ?`, readmodel.LowReach), size: n.low, folded: true})
		out.Folded += n.low
	}
	return append(open, folded...), err
}

// page reads only the stretches that the page overlaps, each in index order.
func (v *queueView) page(stretches []section, number int) (readmodel.Page[readmodel.Item], error) {
	var items []readmodel.Item
	skip := (number - 1) * readmodel.PageSize
	for _, s := range stretches {
		want := readmodel.PageSize + 1 - len(items)
		if skip >= s.size || want == 0 {
			skip = max(0, skip-s.size)
			continue
		}
		more, err := db.List(v.t, func(i *readmodel.Item) db.Args { return db.Args{&i.Key, &i.Reason, &i.Reach} },
			`SELECT item, reason, reach FROM queue_items i WHERE `+s.SQL+` ORDER BY reach DESC, seq LIMIT ? OFFSET ?`, slices.Concat(s.Values, db.Args{want, skip})...)
		if err != nil {
			return readmodel.Page[readmodel.Item]{}, err
		}
		for _, item := range more {
			item.Folded = s.folded
			items = append(items, item)
		}
		skip = 0
	}
	page := pageOf(items, number, readmodel.PageSize)
	return page, v.describe(page.Rows)
}

// describe gives each item its size, its wait and the claim that stands for it.
func (v *queueView) describe(items []readmodel.Item) error {
	byKey := map[string]*readmodel.Item{}
	keys := make([]string, len(items))
	for i := range items {
		keys[i], byKey[items[i].Key] = items[i].Key, &items[i]
	}
	leads := map[string]review.ClaimID{}
	var ids []review.ClaimID
	var row readmodel.Item
	var lead review.ClaimID
	err := v.t.Each(`SELECT item, since, (SELECT count(*) FROM queue q WHERE q.item = i.item AND q.team_id = i.team_id),
			(SELECT claim_id FROM queue q WHERE q.item = i.item AND q.team_id = i.team_id ORDER BY reason, seq LIMIT 1)
		FROM queue_items i WHERE item IN (?) AND team_id + 0 IN (?) ORDER BY team_id DESC`, db.Args{keys, v.teams}, func() {
		item := byKey[row.Key]
		item.Size, item.Since, leads[row.Key], ids = item.Size+row.Size, row.Since, lead, append(ids, lead)
	}, &row.Key, &row.Since, &row.Size, &lead)
	if err != nil {
		return err
	}
	claims, err := v.t.ClaimsByID(ids)
	if err != nil {
		return err
	}
	rivals := map[string]review.ClaimID{}
	for key, item := range byKey {
		item.Lead = claims[leads[key]]
		if d, disputed := item.Lead.QueuedDispute(); disputed && key == review.ItemConflict.Key(string(d.Conflict)) {
			rivals[key] = d.Rival
		}
	}
	known, err := loadKnown(v.t, v.viewer, slices.Collect(maps.Values(rivals)), nil)
	for key, rival := range rivals {
		byKey[key].Rival = known.Claims[rival]
	}
	return err
}

// Awaiting counts the items that need a reviewer.
func (s *Service) Awaiting(ctx context.Context, viewer review.PersonID) (int, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (int, error) {
		v, err := newQueueView(t, viewer, readmodel.Filter{}, review.NotQueued)
		if err != nil {
			return 0, err
		}
		return v.countOf(v.awake.And(`reason < ?`, review.ReasonUnreviewed))
	})
}

// snoozedItems lists the items that a person has put off and that have stayed as they were.
func snoozedItems(t *claims.Tx, person review.PersonID) ([]string, error) {
	return db.Column[string](t, `SELECT item FROM snoozes z WHERE person_id = ? AND wakes_at > ?
		AND NOT EXISTS (SELECT 1 FROM queue_items i WHERE i.item = z.item AND (i.touched > z.seq OR i.reach > z.reach))`, person, t.Now)
}

// Snooze hides an item from one reviewer for some days, or with zero shows it
// again. Any event on its claims, or more reach, ends the snooze early.
func (s *Service) Snooze(ctx context.Context, by review.PersonID, item string, days int) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		p := t.Dir.Person(by)
		var mine, reach int
		_, err := t.One(`SELECT count(*) FILTER (WHERE team_id IN (?)), coalesce(max(reach), 0) FROM queue_items WHERE item = ?`,
			db.Args{t.Governed(p, 0), item}, &mine, &reach)
		switch {
		case err != nil:
			return err
		case mine == 0:
			return review.Refuse(review.NotFound, "That item is not in your queue.").Try("Someone may have decided it; reload the queue.")
		case days < 0 || days > 90:
			return review.BadField("days", "An item cannot be snoozed for %d days.", days).Try("Pick up to 90.")
		}
		return t.ExecAll(
			db.Stmt(`DELETE FROM snoozes WHERE person_id = ? AND (item = ? OR wakes_at <= ?)`, db.Args{by, item, t.Now}),
			db.Stmt(`INSERT INTO snoozes (person_id, item, wakes_at, seq, reach) VALUES (?, ?, ?, ?, ?)`,
				db.Args{by, item, t.Now.Add(review.Days(days)), t.Seq, reach}),
		)
	})
}

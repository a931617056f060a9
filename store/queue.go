package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/desk"
)

// queueView is one reviewer's queue under one filter. The counts and the list
// both start from its conditions.
type queueView struct {
	t      *tx
	viewer *review.Person
	// awake and asleep select the items that are not snoozed, and those that are.
	awake, asleep where
	snoozes       int
	teams         []review.TeamID
	// enough is where counting stops: past what is shown, and past the page.
	enough int
	// own lists the items that the viewer decided on after the list was drawn.
	own []string
}

func (t *tx) queueView(viewer review.PersonID, f desk.Filter, reason review.Reason) (*queueView, error) {
	v := &queueView{t: t, enough: desk.MostCounted, viewer: t.dir.Person(viewer), teams: t.governed(t.dir.Person(viewer), f.Team)}
	w := where{}.and(`team_id IN (?)`, v.teams)
	if len(v.teams) > 1 {
		// An item that spans two of the viewer's teams is listed once.
		w = w.and(`NOT (grouped AND EXISTS (SELECT 1 FROM queue_items o WHERE o.item = i.item AND o.team_id < i.team_id AND o.team_id + 0 IN (?)))`, v.teams)
	}
	if own, member := (where{}).matching(f, "i."), (where{}).matching(f, "c."); own.sql != "" {
		w = w.and(`(`+own.sql+` OR reason IN (?) AND EXISTS (SELECT 1 FROM queue q CROSS JOIN claims c
			WHERE q.item = i.item AND c.id = q.claim_id AND q.team_id + 0 IN (?) AND `+member.sql+`))`,
			slices.Concat(own.values, args{[]review.Reason{review.ReasonConflict, review.ReasonFollowUp}, v.teams}, member.values)...)
	}
	if reason != review.NotQueued {
		w = w.and(`reason = ?`, reason)
	}
	snoozed, err := t.snoozed(viewer)
	if v.awake, v.asleep, v.snoozes = w, w.and(`item IN (?)`, snoozed), len(snoozed); v.snoozes > 0 {
		v.awake = w.and(`item NOT IN (?)`, snoozed)
	}
	return v, err
}

// stretch is a run of the queue that has one reason and is folded or not.
type stretch struct {
	where
	size   int
	folded bool
}

// arrivedBy adds zero so that no planner walks the index of arrivals, which is
// for the few that came later.
const arrivedBy = `arrived + 0 <= ?`

// present narrows a condition to the items that were there at asOf, and those
// that the viewer's own decisions have brought back or replaced since.
func (v *queueView) present(w where, asOf review.Seq) where {
	if len(v.own) == 0 {
		return w.and(arrivedBy, asOf)
	}
	return w.and(`(`+arrivedBy+` OR item IN (?))`, asOf, v.own)
}

// mostArrivals bounds the count of new items, over all teams, for a page left open.
const mostArrivals = 5000

// tally is the number of items that have one reason, by reach, and that came late.
type tally struct{ high, low, late int }

func (n tally) all() int { return n.high + n.low }

// tallies counts items by reason, with those that arrived after asOf apart.
func (v *queueView) tallies(w where, asOf review.Seq) (sums [review.ReasonUnreviewed + 1]tally, err error) {
	present := v.present(w.and(`reason = reasons.column1`), asOf)
	high, low := present.and(`reach >= ?`, desk.LowReach), present.and(`reach < ?`, desk.LowReach)
	var reason review.Reason
	var n tally
	err = v.t.each(`SELECT column1, (`+v.counting(high)+`), (`+v.counting(low)+`) FROM (VALUES `+everyReason()+`) AS reasons`,
		slices.Concat(high.values, low.values), func() { sums[reason] = n }, &reason, &n.high, &n.low)
	if err != nil {
		return sums, err
	}
	if len(v.own) > 0 {
		w = w.and(`item NOT IN (?)`, v.own)
	}
	err = v.t.each(`SELECT reason, count(*) FROM (SELECT * FROM queue_items WHERE arrived > ? ORDER BY arrived LIMIT ?) AS i WHERE `+w.sql+` GROUP BY reason`,
		slices.Concat(args{asOf, mostArrivals}, w.values), func() { sums[reason].late = n.late }, &reason, &n.late)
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
func (v *queueView) counting(w where) string {
	return fmt.Sprintf(`SELECT count(*) FROM (SELECT 1 FROM queue_items i WHERE %s LIMIT %d) AS counted`, w.sql, v.enough)
}

func (v *queueView) countOf(w where) (n int, err error) {
	_, err = v.t.one(v.counting(w), w.values, &n)
	return n, err
}

// Queue returns a page of what awaits a reviewer.
func (s *Store) Queue(ctx context.Context, viewer review.PersonID, q desk.QueueQuery) (desk.Queue, error) {
	return view(ctx, s, func(t *tx) (desk.Queue, error) {
		out := desk.Queue{AsOf: q.AsOf, Seen: t.seq}
		if q.AsOf == 0 {
			out.AsOf = t.seq
		}
		v, err := t.queueView(viewer, q.Filter, q.Reason)
		if err != nil {
			return out, err
		}
		v.own, err = column[string](t, `SELECT DISTINCT q.item FROM (SELECT claim_id FROM events WHERE actor_id = ? AND actor_id <> 0 AND seq > ?
			AND decision <> 0 ORDER BY seq DESC LIMIT ?) AS e CROSS JOIN queue q WHERE q.claim_id = e.claim_id`, viewer, out.AsOf, mostArrivals)
		if err != nil {
			return out, err
		}
		v.enough = max(v.enough, q.Page*desk.PageSize+1)
		stretches, err := v.count(q.Tab, &out)
		if err == nil {
			out.Page, err = v.page(stretches, max(q.Page, 1))
		}
		return out, err
	})
}

// count fills in the queue's tab and counts, and returns that tab's stretches
// in their order.
func (v *queueView) count(tab desk.Tab, out *desk.Queue) ([]stretch, error) {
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
	out.Counts = map[desk.Tab]int{desk.NeedsYou: needs.all(), desk.Unreviewed: others.all(), desk.Snoozed: snoozed}
	if out.Tab = tab; tab == "" && needs.all() == 0 && others.all() > 0 {
		out.Tab = desk.Unreviewed
	} else if tab == "" {
		out.Tab = desk.NeedsYou
	}
	if out.Arrived, out.ArrivedOn = needs.late, desk.NeedsYou; needs.late == 0 && (out.Tab == desk.Unreviewed || needs.all() == 0) {
		out.Arrived, out.ArrivedOn = others.late, desk.Unreviewed
	}

	present := v.present(v.awake, out.AsOf)
	switch out.Tab {
	case desk.Snoozed:
		return []stretch{{where: v.asleep, size: snoozed}}, err
	case desk.Unreviewed:
		return []stretch{{where: present.and(`reason = ?`, review.ReasonUnreviewed), size: others.all()}}, err
	}
	var open, folded []stretch
	for reason := review.ReasonHeld; reason < review.ReasonUnreviewed; reason++ {
		w, n := present.and(`reason = ?`, reason), sums[reason]
		if !desk.Folds(reason, needs.all()) {
			open = append(open, stretch{where: w, size: n.all()})
			continue
		}
		open = append(open, stretch{where: w.and(`reach >= ?`, desk.LowReach), size: n.high})
		folded = append(folded, stretch{where: w.and(`reach < ?`, desk.LowReach), size: n.low, folded: true})
		out.Folded += n.low
	}
	return append(open, folded...), err
}

// page reads only the stretches that the page overlaps, each in index order.
func (v *queueView) page(stretches []stretch, number int) (desk.Page[desk.Item], error) {
	var items []desk.Item
	skip := (number - 1) * desk.PageSize
	for _, s := range stretches {
		want := desk.PageSize + 1 - len(items)
		if skip >= s.size || want == 0 {
			skip = max(0, skip-s.size)
			continue
		}
		more, err := list(v.t, func(i *desk.Item) args { return args{&i.Key, &i.Reason, &i.Reach} },
			`SELECT item, reason, reach FROM queue_items i WHERE `+s.sql+` ORDER BY reach DESC, seq LIMIT ? OFFSET ?`, slices.Concat(s.values, args{want, skip})...)
		if err != nil {
			return desk.Page[desk.Item]{}, err
		}
		for _, item := range more {
			item.Folded = s.folded
			items = append(items, item)
		}
		skip = 0
	}
	page := pageOf(items, number, desk.PageSize)
	return page, v.describe(page.Rows)
}

// describe gives each item its size, its wait and the claim that stands for it.
func (v *queueView) describe(items []desk.Item) error {
	byKey := map[string]*desk.Item{}
	keys := make([]string, len(items))
	for i := range items {
		keys[i], byKey[items[i].Key] = items[i].Key, &items[i]
	}
	leads := map[string]review.ClaimID{}
	var ids []review.ClaimID
	var row desk.Item
	var lead review.ClaimID
	err := v.t.each(`SELECT item, since, (SELECT count(*) FROM queue q WHERE q.item = i.item AND q.team_id = i.team_id),
			(SELECT claim_id FROM queue q WHERE q.item = i.item AND q.team_id = i.team_id ORDER BY reason, seq LIMIT 1)
		FROM queue_items i WHERE item IN (?) AND team_id + 0 IN (?) ORDER BY team_id DESC`, args{keys, v.teams}, func() {
		item := byKey[row.Key]
		item.Size, item.Since, leads[row.Key], ids = item.Size+row.Size, row.Since, lead, append(ids, lead)
	}, &row.Key, &row.Since, &row.Size, &lead)
	if err != nil {
		return err
	}
	claims, err := v.t.claims(ids)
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
	known, err := v.t.known(v.viewer, slices.Collect(maps.Values(rivals)), nil)
	for key, rival := range rivals {
		byKey[key].Rival = known.Claims[rival]
	}
	return err
}

// Awaiting counts the items that need a reviewer.
func (s *Store) Awaiting(ctx context.Context, viewer review.PersonID) (int, error) {
	return view(ctx, s, func(t *tx) (int, error) {
		v, err := t.queueView(viewer, desk.Filter{}, review.NotQueued)
		if err != nil {
			return 0, err
		}
		return v.countOf(v.awake.and(`reason < ?`, review.ReasonUnreviewed))
	})
}

// snoozed lists the items that a person has put off and that have stayed as they were.
func (t *tx) snoozed(person review.PersonID) ([]string, error) {
	return column[string](t, `SELECT item FROM snoozes z WHERE person_id = ? AND wakes_at > ?
		AND NOT EXISTS (SELECT 1 FROM queue_items i WHERE i.item = z.item AND (i.touched > z.seq OR i.reach > z.reach))`, person, t.now)
}

// Snooze hides an item from one reviewer for some days, or with zero shows it
// again. Any event on its claims, or more reach, ends the snooze early.
func (s *Store) Snooze(ctx context.Context, by review.PersonID, item string, days int) error {
	return s.write(ctx, func(t *tx) error {
		p := t.dir.Person(by)
		var mine, reach int
		_, err := t.one(`SELECT count(*) FILTER (WHERE team_id IN (?)), coalesce(max(reach), 0) FROM queue_items WHERE item = ?`,
			args{t.governed(p, 0), item}, &mine, &reach)
		switch {
		case err != nil:
			return err
		case mine == 0:
			return review.Refuse(review.NotFound, "That item is not in your queue.").Try("Someone may have decided it; reload the queue.")
		case days < 0 || days > 90:
			return review.BadField("days", "An item cannot be snoozed for %d days.", days).Try("Pick up to 90.")
		}
		return t.execAll(
			statement{`DELETE FROM snoozes WHERE person_id = ? AND (item = ? OR wakes_at <= ?)`, args{by, item, t.now}},
			statement{`INSERT INTO snoozes (person_id, item, wakes_at, seq, reach) VALUES (?, ?, ?, ?, ?)`,
				args{by, item, t.now.Add(review.Days(days)), t.seq, reach}},
		)
	})
}

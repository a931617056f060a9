package store

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// decidedFirst refuses a decision on a file or a follow-up, naming who, if
// someone else has decided one of its claims since the queue was read.
func (t *tx) decidedFirst(p *review.Person, picked Selection) error {
	for _, item := range picked.Items {
		var members db.Where
		switch kind, id := readmodel.SplitKey(item); kind {
		case review.ItemImport:
			file, _ := strconv.ParseInt(id, 10, 64) // Zero names no file.
			members = members.And(`SELECT id FROM claims WHERE import_id = ? AND import_id <> 0`, file)
		case review.ItemFollowUp:
			members = members.And(`SELECT claim_id FROM events WHERE other_id = ? AND other_id <> '' AND kind = 'flagged'`, id)
		default:
			continue
		}
		var e review.Event
		found, err := t.One(`SELECT `+claims.EventColumns+` FROM events WHERE claim_id IN (`+members.SQL+`)
			AND seq > ? AND decision <> 0 AND actor_id <> ? AND team_id + 0 IN (?) ORDER BY seq DESC LIMIT 1`,
			append(members.Values, picked.Seen, p.ID, t.Governed(p, 0)), claims.EventFields(&e)...)
		if err != nil {
			return err
		}
		if !found {
			continue
		}
		if c, err := t.Claim(e.Claim); err != nil {
			return err
		} else if t.Dir.MayRead(p, c) {
			return review.Refuse(review.Changed, "%s decided first (%s), so nothing was changed.", t.Dir.Person(e.Actor).Mention(), e.Kind).
				Try("Look at what is left before you decide.")
		}
	}
	return nil
}

// bulkPlan is a bulk decision as it was worked out, before the write lock.
type bulkPlan struct {
	review.Bulk
	writes Writes
	// undoes is the bulk decision that this one reverses.
	undoes review.BulkID
	// versions, if set, are those that the claims must still have, as read at asOf.
	versions map[review.ClaimID]int
	asOf     review.Seq
}

// Selection is some items of the queue, as they stood when it was read.
type Selection struct {
	Items []string
	Seen  review.Seq
}

// DecideAll applies one action to the claims of some queue items. A claim that
// was picked by itself must allow it; of a file or another group, those that do
// not are left alone. A claim that joined a group later is left out.
func (s *Store) DecideAll(ctx context.Context, by review.PersonID, picked Selection, action review.Action, reason string) (review.BulkID, error) {
	err := review.FirstError(review.OneOf("action", action, review.BulkActions), review.CleanField("reason", &reason, review.MaxTextChars))
	if err != nil {
		return 0, err
	}
	return s.decideInBulk(ctx, func(t *tx) (*bulkPlan, error) {
		return t.planSelection(t.Dir.Person(by), picked, action, reason)
	})
}

func (t *tx) planSelection(p *review.Person, picked Selection, action review.Action, reason string) (*bulkPlan, error) {
	if err := t.decidedFirst(p, picked); err != nil {
		return nil, err
	}
	singles, all, err := t.asSeen(p, picked)
	if err != nil {
		return nil, err
	}
	plan := &bulkPlan{Bulk: review.Bulk{Actor: p.ID, Action: action, Reason: reason}, versions: map[review.ClaimID]int{}, asOf: t.Seq}
	var refusal error
	for _, seen := range all {
		c, err := t.decidable(p, seen, action)
		if err != nil {
			return nil, err
		}
		step, err := t.Dir.InBulk(p, c, action, reason, t.Now)
		switch {
		case err == nil:
			plan.Steps, plan.versions[c.ID] = append(plan.Steps, review.BulkStep{Action: step, Claim: c.ID}), c.Version
		case slices.Contains(singles, c.ID):
			return nil, err
		default:
			refusal = cmp.Or(refusal, err)
			plan.LeftAlone++
		}
	}
	if len(plan.Steps) == 0 {
		return nil, review.FirstError(refusal, review.BadField("item", "Nothing that is still yours to decide was selected.").Try("Reload the queue and tick some items."))
	}
	plan.Steps = review.EndingFirst(plan.Steps)
	return plan, nil
}

// asSeen expands queue items into their claims, oldest first, at the versions
// that they had when the queue was read. singles were picked by themselves.
func (t *tx) asSeen(p *review.Person, picked Selection) (singles []review.ClaimID, all []Seen, err error) {
	var groups []string
	for _, item := range picked.Items {
		switch kind, id := readmodel.SplitKey(item); kind {
		case review.ItemClaim:
			singles = append(singles, review.ClaimID(id))
		case review.ItemConflict:
			return nil, nil, review.BadField("item", "A conflict cannot be decided in bulk.").Try("Open it and choose an outcome.")
		default:
			groups = append(groups, item)
		}
	}
	members, err := db.Column[review.ClaimID](t, `SELECT claim_id FROM queue WHERE item IN (?) AND team_id IN (?) AND arrived <= ?`, groups, t.Governed(p, 0), picked.Seen)
	if err != nil {
		return nil, nil, err
	}
	all, err = db.List(t, func(c *Seen) db.Args { return db.Args{&c.ID, &c.Version} },
		`SELECT id, coalesce((SELECT version FROM events e WHERE e.claim_id = c.id AND e.seq <= ? ORDER BY e.seq DESC LIMIT 1), 0)
		FROM claims c WHERE id IN (?) ORDER BY seq`, picked.Seen, slices.Concat(singles, members))
	return singles, all, err
}

// decideInBulk plans a decision, records it whole, and then carries it out in
// short transactions. From the moment that it is recorded no session is given a
// claim that it ends, and any server finishes it if this one stops.
func (s *Store) decideInBulk(ctx context.Context, makePlan func(*tx) (*bulkPlan, error)) (review.BulkID, error) {
	b, err := s.beginBulk(ctx, makePlan)
	if err != nil {
		return 0, err
	}
	return b.ID, s.finishBulk(context.WithoutCancel(ctx), b)
}

func (s *Store) beginBulk(ctx context.Context, makePlan func(*tx) (*bulkPlan, error)) (*review.Bulk, error) {
	plan, err := view(ctx, s, makePlan)
	if err != nil {
		return nil, err
	}
	steps, err := json.Marshal(plan.Steps)
	if err != nil {
		return nil, err
	}
	plan.ID, err = update(ctx, s, func(t *tx) (review.BulkID, error) { return t.recordBulk(plan, string(steps)) })
	return &plan.Bulk, err
}

func (t *tx) recordBulk(plan *bulkPlan, steps string) (review.BulkID, error) {
	if err := t.stillAsPlanned(plan); err != nil {
		return 0, err
	}
	if plan.undoes != 0 {
		n, err := t.Affected(`UPDATE bulk_decisions SET undone = TRUE WHERE id = ? AND NOT undone`, plan.undoes)
		if err != nil || n == 0 {
			return 0, cmp.Or(err, alreadyUndone())
		}
	}
	id := review.BulkID(t.Next())
	err := t.Exec(`INSERT INTO bulk_decisions (id, actor_id, action, at, token_id, session_id, left_alone, undone, done, reason, steps)
		VALUES (?, ?, ?, ?, ?, ?, ?, FALSE, FALSE, ?, ?)`, id, plan.Actor, plan.Action, t.Now, plan.writes.Token, plan.writes.Session, plan.LeftAlone, plan.Reason, steps)
	if err != nil {
		return 0, err
	}
	return id, t.ReloadDirectory()
}

// stillAsPlanned refuses a plan if one of its claims has changed since it was
// made, or is part of another bulk decision.
func (t *tx) stillAsPlanned(plan *bulkPlan) error {
	if plan.versions == nil {
		return nil
	}
	for id, other := range t.Dir.Deciding {
		if _, planned := plan.versions[id]; planned {
			return review.Refuse(review.Changed, "%s decided first (%s).", t.Dir.Person(other.Bulk.Actor).Mention(), other.Bulk.Action).Try("Reload the queue.")
		}
	}
	touched, err := db.Column[review.ClaimID](t, `SELECT DISTINCT claim_id FROM events WHERE seq > ?`, plan.asOf)
	for _, id := range touched {
		if version, planned := plan.versions[id]; planned && err == nil {
			_, err = t.decidable(t.Dir.Person(plan.Actor), Seen{id, version}, plan.Action)
		}
	}
	return err
}

func (s *Store) finishBulk(ctx context.Context, b *review.Bulk) error {
	err := db.InSlices(len(b.Steps), func(from int) (int, error) {
		return update(ctx, s, func(t *tx) (int, error) {
			return db.ForOneSlice(from, len(b.Steps), func(n int) error { return t.takeStep(b, n) })
		})
	})
	if err != nil {
		return err
	}
	return s.write(ctx, func(t *tx) error {
		if err := t.Exec(`UPDATE bulk_decisions SET done = TRUE, reason = '', steps = '' WHERE id = ?`, b.ID); err != nil {
			return err
		}
		return t.ReloadDirectory()
	})
}

// takeStep carries out one step, unless that has been done. A step that its
// claim no longer allows is recorded without a decision.
func (t *tx) takeStep(b *review.Bulk, n int) error {
	step := b.Steps[n]
	event := review.Event{Kind: review.EventKind(step.Action), Actor: b.Actor, Decision: t.Next(), Note: b.Reason}
	fresh, err := t.Affected(`INSERT INTO bulk_steps (bulk_id, n, claim_id, action, decision) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
		b.ID, n, step.Claim, step.Action, event.Decision)
	if err != nil || fresh == 0 {
		return err
	}
	if step.Action == review.ActionUndo {
		err = t.undoStep(step, event)
	} else {
		_, err = t.applyDecision(t.Dir.Person(b.Actor), step.Claim, review.BulkInput(step, b.Reason), event)
	}
	if review.CodeOf(err) == "" {
		return err
	}
	return t.Exec(`UPDATE bulk_steps SET decision = 0 WHERE bulk_id = ? AND n = ?`, b.ID, n)
}

// decided loads a claim. A write transaction first takes the claim's step of a
// bulk decision that is under way, so that nothing acts on the claim as it was before.
func (t *tx) decided(id review.ClaimID) (*review.Claim, error) {
	if step, pending := t.Dir.Deciding[id]; pending && t.Writing {
		if err := t.takeStep(step.Bulk, step.N); err != nil {
			return nil, err
		}
	}
	return t.Claim(id)
}

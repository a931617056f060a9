package store

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/review/desk"
)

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
		return t.planSelection(t.dir.Person(by), picked, action, reason)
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
	plan := &bulkPlan{Bulk: review.Bulk{Actor: p.ID, Action: action, Reason: reason}, versions: map[review.ClaimID]int{}, asOf: t.seq}
	var refusal error
	for _, seen := range all {
		c, err := t.decidable(p, seen, action)
		if err != nil {
			return nil, err
		}
		step, err := t.dir.InBulk(p, c, action, reason, t.now)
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
		switch kind, id := desk.SplitKey(item); kind {
		case review.ItemClaim:
			singles = append(singles, review.ClaimID(id))
		case review.ItemConflict:
			return nil, nil, review.BadField("item", "A conflict cannot be decided in bulk.").Try("Open it and choose an outcome.")
		default:
			groups = append(groups, item)
		}
	}
	members, err := column[review.ClaimID](t, `SELECT claim_id FROM queue WHERE item IN (?) AND team_id IN (?) AND arrived <= ?`, groups, t.governed(p, 0), picked.Seen)
	if err != nil {
		return nil, nil, err
	}
	all, err = list(t, func(c *Seen) args { return args{&c.ID, &c.Version} },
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
		n, err := t.affected(`UPDATE bulk_decisions SET undone = TRUE WHERE id = ? AND NOT undone`, plan.undoes)
		if err != nil || n == 0 {
			return 0, cmp.Or(err, alreadyUndone())
		}
	}
	id := review.BulkID(t.next())
	err := t.exec(`INSERT INTO bulk_decisions (id, actor_id, action, at, token_id, session_id, left_alone, undone, done, reason, steps)
		VALUES (?, ?, ?, ?, ?, ?, ?, FALSE, FALSE, ?, ?)`, id, plan.Actor, plan.Action, t.now, plan.writes.Token, plan.writes.Session, plan.LeftAlone, plan.Reason, steps)
	if err != nil {
		return 0, err
	}
	return id, t.reloadDirectory()
}

// stillAsPlanned refuses a plan if one of its claims has changed since it was
// made, or is part of another bulk decision.
func (t *tx) stillAsPlanned(plan *bulkPlan) error {
	if plan.versions == nil {
		return nil
	}
	for id, other := range t.dir.Deciding {
		if _, planned := plan.versions[id]; planned {
			return review.Refuse(review.Changed, "%s decided first (%s).", t.dir.Person(other.Bulk.Actor).Mention(), other.Bulk.Action).Try("Reload the queue.")
		}
	}
	touched, err := column[review.ClaimID](t, `SELECT DISTINCT claim_id FROM events WHERE seq > ?`, plan.asOf)
	for _, id := range touched {
		if version, planned := plan.versions[id]; planned && err == nil {
			_, err = t.decidable(t.dir.Person(plan.Actor), Seen{id, version}, plan.Action)
		}
	}
	return err
}

func (s *Store) finishBulk(ctx context.Context, b *review.Bulk) error {
	err := inSlices(len(b.Steps), func(from int) (int, error) {
		return update(ctx, s, func(t *tx) (int, error) {
			return forOneSlice(from, len(b.Steps), func(n int) error { return t.takeStep(b, n) })
		})
	})
	if err != nil {
		return err
	}
	return s.write(ctx, func(t *tx) error {
		if err := t.exec(`UPDATE bulk_decisions SET done = TRUE, reason = '', steps = '' WHERE id = ?`, b.ID); err != nil {
			return err
		}
		return t.reloadDirectory()
	})
}

// takeStep carries out one step, unless that has been done. A step that its
// claim no longer allows is recorded without a decision.
func (t *tx) takeStep(b *review.Bulk, n int) error {
	step := b.Steps[n]
	event := review.Event{Kind: review.EventKind(step.Action), Actor: b.Actor, Decision: t.next(), Note: b.Reason}
	fresh, err := t.affected(`INSERT INTO bulk_steps (bulk_id, n, claim_id, action, decision) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`,
		b.ID, n, step.Claim, step.Action, event.Decision)
	if err != nil || fresh == 0 {
		return err
	}
	if step.Action == review.ActionUndo {
		err = t.undoStep(step, event)
	} else {
		_, err = t.rule(t.dir.Person(b.Actor), step.Claim, review.BulkVerdict(step, b.Reason), event)
	}
	if review.CodeOf(err) == "" {
		return err
	}
	return t.exec(`UPDATE bulk_steps SET decision = 0 WHERE bulk_id = ? AND n = ?`, b.ID, n)
}

// decided loads a claim. A write transaction first takes the claim's step of a
// bulk decision that is under way, so that nothing acts on the claim as it was before.
func (t *tx) decided(id review.ClaimID) (*review.Claim, error) {
	if step, pending := t.dir.Deciding[id]; pending && t.w != nil {
		if err := t.takeStep(step.Bulk, step.N); err != nil {
			return nil, err
		}
	}
	return t.claim(id)
}

func (t *tx) unfinishedBulks(before time.Time) ([]review.Bulk, error) {
	return list(t, func(b *review.Bulk) args { return args{&b.ID, &b.Actor, &b.Action, &b.Reason, asJSON(&b.Steps)} },
		`SELECT id, actor_id, action, reason, steps FROM bulk_decisions WHERE NOT done AND (? OR at < ?) ORDER BY id`, before.IsZero(), before)
}

func (t *tx) loadBulkDecisions(d *review.Directory) error {
	bulks, err := t.unfinishedBulks(time.Time{})
	d.Deciding = map[review.ClaimID]review.PendingStep{}
	for i := range bulks {
		for n, step := range slices.Backward(bulks[i].Steps) {
			d.Deciding[step.Claim] = review.PendingStep{Bulk: &bulks[i], N: n}
		}
	}
	return err
}

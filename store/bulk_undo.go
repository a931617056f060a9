package store

import (
	"context"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// UndoAll reverses a bulk decision. A claim that someone has decided since is left alone.
func (s *Store) UndoAll(ctx context.Context, by review.PersonID, id review.BulkID) (review.BulkID, error) {
	return s.decideInBulk(ctx, func(t *tx) (*bulkPlan, error) {
		p := t.Dir.Person(by)
		b, err := t.bulkResult(p, id)
		if err != nil {
			return nil, err
		}
		if !b.Undoable {
			return nil, alreadyUndone()
		}
		steps, err := db.List(t, func(s *review.BulkStep) db.Args { return db.Args{&s.Claim, &s.Target} },
			`SELECT claim_id, decision FROM bulk_steps s WHERE bulk_id = ? AND decision <> 0 AND (SELECT max(decision) FROM events e WHERE e.claim_id = s.claim_id)
				IN (SELECT decision FROM bulk_steps WHERE bulk_id = ?) ORDER BY decision DESC`, id, id)
		if err != nil {
			return nil, err
		}
		plan := &bulkPlan{Bulk: review.Bulk{Actor: by, Action: review.ActionUndo}, undoes: id, writes: Writes{Token: b.Token, Session: b.Session}}
		for _, step := range steps {
			c, err := t.Claim(step.Claim)
			if err != nil {
				return nil, err
			}
			if step.Action = review.ActionUndo; t.Dir.MayUndoStep(p, c) {
				plan.Steps = append(plan.Steps, step)
			}
		}
		if plan.LeftAlone = b.Total() - len(plan.Steps); len(plan.Steps) == 0 {
			return nil, review.Refuse(review.Changed, "Each of these claims has been decided again since.").Try("Open a claim and decide it afresh.")
		}
		return plan, nil
	})
}

func alreadyUndone() error {
	return review.Refuse(review.Changed, "This decision cannot be undone now: it is an undo, is still under way, or was undone already.").Try("Reload the page.")
}

// undoStep reverses one decision, if its claim is still in the state that it left.
func (t *tx) undoStep(step review.BulkStep, event review.Event) error {
	events, err := db.List(t, claims.EventFields, `SELECT `+claims.EventColumns+` FROM events WHERE decision = ? AND decision <> 0 ORDER BY seq DESC`, step.Target)
	if err != nil {
		return err
	}
	c, err := t.Claim(step.Claim)
	if err != nil {
		return err
	}
	if len(events) == 0 || c.Erased || c.State != events[0].After.State && events[0].Kind != review.EventKind(review.ActionDiscount) {
		return review.Refuse(review.Changed, "Claim %s has changed since.", c.ID)
	}
	return t.reverse(c, events, event)
}

// BulkResult returns what a bulk decision did, with a page of its claims, to its maker or an admin.
func (s *Store) BulkResult(ctx context.Context, viewer review.PersonID, id review.BulkID, page int) (readmodel.Bulk, error) {
	return view(ctx, s, func(t *tx) (readmodel.Bulk, error) {
		p := t.Dir.Person(viewer)
		b, err := t.bulkResult(p, id)
		if err != nil {
			return b, err
		}
		steps, err := db.List(t, func(s *review.BulkStep) db.Args { return db.Args{&s.Action, &s.Claim} },
			`SELECT action, claim_id FROM bulk_steps WHERE bulk_id = ? AND decision <> 0 ORDER BY n`, id)
		if err != nil {
			return b, err
		}
		return b, t.listSteps(p, &b, steps, page)
	})
}

func (t *tx) bulkResult(p *review.Person, id review.BulkID) (readmodel.Bulk, error) {
	b := readmodel.Bulk{ID: id, Counts: map[review.Action]int{}}
	var done bool
	found, err := t.One(`SELECT actor_id, action, at, token_id, session_id, left_alone, undone, done FROM bulk_decisions WHERE id = ?`, db.Args{id},
		&b.Actor, &b.Action, &b.At, &b.Token, &b.Session, &b.LeftAlone, &b.Undone, &done)
	if err != nil {
		return b, err
	}
	if !found || !p.OwnsDecision(b.Actor) {
		return b, review.Refuse(review.NotFound, "There is no such decision that you may see.").Try("Check the link.")
	}
	var action review.Action
	var taken, skipped int
	err = t.Each(`SELECT action, count(*) FILTER (WHERE decision <> 0), count(*) FILTER (WHERE decision = 0) FROM bulk_steps WHERE bulk_id = ? GROUP BY action`,
		db.Args{id}, func() { b.Counts[action], b.LeftAlone = taken, b.LeftAlone+skipped }, &action, &taken, &skipped)
	b.Undoable = done && !b.Undone && b.Action != review.ActionUndo && b.Total() > 0
	return b, err
}

// listSteps gives a bulk decision a page of the claims that the person may read, and counts the others.
func (t *tx) listSteps(p *review.Person, b *readmodel.Bulk, steps []review.BulkStep, page int) error {
	ids := make([]review.ClaimID, len(steps))
	for i, step := range steps {
		ids[i] = step.Claim
	}
	visible, err := t.Visible(p, ids)
	if err != nil {
		return err
	}
	var rows []readmodel.BulkRow
	for _, step := range steps {
		if visible[step.Claim] {
			rows = append(rows, readmodel.BulkRow{BulkStep: step})
		}
	}
	b.Page, b.Hidden = readmodel.Cut(rows, page), len(steps)-len(rows)
	for i := range b.Rows {
		if b.Rows[i].What, err = t.Claim(b.Rows[i].Claim); err != nil {
			return err
		}
	}
	return nil
}

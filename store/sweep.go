package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// Writes names what one session, or one token, wrote since a time.
type Writes struct {
	Session review.SessionID
	Token   review.TokenID
	Since   time.Time
}

func (w Writes) filter(timeColumn string) (string, db.Args) {
	if w.Token != "" {
		return `token_id = ? AND ` + timeColumn + ` >= ?`, db.Args{w.Token, w.Since}
	}
	return `session_id = ? AND session_id <> 0 AND ` + timeColumn + ` >= ?`, db.Args{w.Session, w.Since}
}

// Sweep revokes what a session or token wrote, discounts its confirmations, and
// brings back the claims that it replaced.
func (s *Store) Sweep(ctx context.Context, by review.PersonID, w Writes, reason string) (review.BulkID, error) {
	if err := review.CleanField("reason", &reason, review.MaxTextChars); err != nil {
		return 0, err
	}
	return s.decideInBulk(ctx, func(t *tx) (*bulkPlan, error) {
		plan, err := t.planSweep(t.Dir.Person(by), w)
		if err != nil {
			return nil, err
		}
		if plan.Reason = reason; reason == "" {
			return nil, review.BadField("reason", "To revoke claims, give a reason.").Try("Say what went wrong; the people affected will read it.")
		}
		return plan, nil
	})
}

// PreviewSweep returns what Sweep would do now, with a page of the claims.
func (s *Store) PreviewSweep(ctx context.Context, viewer review.PersonID, w Writes, page int) (readmodel.Bulk, error) {
	return view(ctx, s, func(t *tx) (readmodel.Bulk, error) {
		p := t.Dir.Person(viewer)
		plan, err := t.planSweep(p, w)
		if err != nil {
			return readmodel.Bulk{}, err
		}
		b := readmodel.Bulk{Actor: viewer, Action: plan.Action, Token: w.Token, Session: w.Session, LeftAlone: plan.LeftAlone, Counts: map[review.Action]int{}}
		for _, step := range plan.Steps {
			b.Counts[step.Action]++
		}
		return b, t.listSteps(p, &b, plan.Steps, page)
	})
}

func (t *tx) planSweep(p *review.Person, w Writes) (*bulkPlan, error) {
	var writer review.PersonID
	_, err := t.One(`SELECT person_id FROM tokens WHERE id = ? UNION ALL SELECT person_id FROM sessions WHERE id = ?`, db.Args{w.Token, w.Session}, &writer)
	if err != nil {
		return nil, err
	}
	if !p.Reviews() && writer != p.ID {
		return nil, review.Refuse(review.Forbidden, "Only an owner or an admin can revoke what someone else wrote.").Try("Ask one.")
	}
	written, err := t.writtenBy(w, writer)
	if err != nil {
		return nil, err
	}
	plan := &bulkPlan{Bulk: review.Bulk{Actor: p.ID, Action: review.ActionSweep}, writes: w}
	ending := map[review.ClaimID]bool{}
	for _, c := range written {
		ending[c.ID] = false
	}
	for _, c := range slices.Backward(written) {
		action := t.Dir.InSweep(p, c, t.Now)
		ending[c.ID] = action == review.ActionRevoke
		switch {
		case action != "":
			plan.Steps = append(plan.Steps, review.BulkStep{Action: action, Claim: c.ID})
		case t.Dir.StateAt(c, t.Now).Live():
			plan.LeftAlone++
		}
	}
	restored, err := t.replacedBy(p, ending)
	if err != nil {
		return nil, err
	}
	discounted, err := t.confirmedBy(p, w, writer)
	plan.Steps = slices.Concat(plan.Steps, restored, discounted)
	return plan, err
}

// writtenBy lists the writes in their latest wording, oldest first. A reviewer's
// rewording counts from when the claim was first written.
func (t *tx) writtenBy(w Writes, writer review.PersonID) ([]*review.Claim, error) {
	type row struct {
		review.Claim
		rewording bool
	}
	condition, values := w.filter("created_at")
	rows, err := db.List(t, func(r *row) db.Args { return append(claims.Fields(&r.Claim), &r.rewording) }, `SELECT `+claims.Columns+`,
		EXISTS (SELECT 1 FROM events e WHERE e.claim_id = claims.id AND e.kind = 'written' AND e.decision <> 0)
		FROM claims WHERE author_id = ? AND `+condition+` ORDER BY seq`, append(db.Args{writer}, values...)...)
	var written []*review.Claim
	taken, reworded := map[review.ClaimID]bool{}, map[review.ClaimID]bool{}
	for i := range rows {
		r := &rows[i]
		if r.rewording && !taken[r.Supersedes] {
			continue
		}
		written, taken[r.ID] = append(written, &r.Claim), true
		reworded[r.ID] = r.rewording
	}
	// Of a claim and its rewordings only one stands for them all.
	return slices.DeleteFunc(written, func(c *review.Claim) bool {
		return c.State == review.Superseded && (reworded[c.Successor] || reworded[c.ID] && c.Successor == c.Supersedes)
	}), err
}

// replacedBy finds the older claims that gave way to the swept ones, where
// nothing will stand in their place. ending says of each swept claim whether it is to be revoked.
func (t *tx) replacedBy(p *review.Person, ending map[review.ClaimID]bool) (steps []review.BulkStep, err error) {
	err = t.EachClaim(`SELECT DISTINCT claim_id FROM events WHERE other_id IN (?) AND other_id <> '' AND entered = 'superseded' AND kind NOT IN ('reword', 'undo')`,
		db.Args{slices.Collect(maps.Keys(ending))}, func(old *review.Claim) error {
			_, swept := ending[old.ID]
			if _, replaced := ending[old.Successor]; swept || !replaced || old.State != review.Superseded || !t.Dir.MayUndoStep(p, old) {
				return nil
			}
			last, err := t.LastSuccessor(old)
			if err == nil && (ending[last.ID] || last.State.Refuted()) {
				steps = append(steps, review.BulkStep{Action: review.ActionReinstate, Claim: old.ID})
			}
			return err
		})
	return steps, err
}

// confirmedBy finds the confirmations among the writes that count and that the person may discount.
func (t *tx) confirmedBy(p *review.Person, w Writes, writer review.PersonID) ([]review.BulkStep, error) {
	condition, values := w.filter("at")
	all, err := db.List(t, func(s *review.BulkStep) db.Args { return db.Args{&s.Claim, &s.Target} },
		`SELECT claim_id, seq FROM confirmations WHERE independent AND NOT refuted AND discounted_by = 0 AND `+condition+` ORDER BY seq`, values...)
	if err != nil {
		return nil, err
	}
	var steps []review.BulkStep
	for _, step := range all {
		c, err := t.Claim(step.Claim)
		if err != nil {
			return nil, err
		}
		if step.Action = review.ActionDiscount; t.Dir.StateAt(c, t.Now).Live() && (p.Governs(c.Team) || writer == p.ID) {
			steps = append(steps, step)
		}
	}
	return steps, nil
}

package store

import (
	"context"
	"slices"

	"hearsay/review"
	"hearsay/store/internal/changes"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// Resolve decides a conflict, changing both sides in one transaction. Undoing
// either side's decision reverses it whole.
func (s *Store) Resolve(ctx context.Context, by review.PersonID, id review.ConflictID, settlement review.Settlement) error {
	if err := settlement.Clean(); err != nil {
		return err
	}
	return s.write(ctx, func(t *tx) error {
		x, a, b, err := t.resolvable(t.Dir.Person(by), id, settlement)
		if err != nil {
			return err
		}
		nextA, nextB, err := t.Dir.Resolve(t.Dir.Person(by), a, b, settlement, t.Now)
		if err != nil {
			return err
		}
		event := review.Event{Kind: review.EventResolved, Actor: by, Decision: t.Next(), Note: settlement.Reason}
		err = t.Exec(`UPDATE conflicts SET resolution = ?, resolved_by = ?, resolved_at = ?, decision = ? WHERE id = ?`,
			settlement.Resolution, by, t.Now, event.Decision, x.ID)
		if err != nil {
			return err
		}
		nextA.Settle(x.ID)
		nextB.Settle(x.ID)
		return t.ChangeTogether(event, changes.Move{Claim: a, Next: nextA, Other: b.ID}, changes.Move{Claim: b, Next: nextB, Other: a.ID})
	})
}

func (t *tx) resolvable(p *review.Person, id review.ConflictID, s review.Settlement) (x *review.Conflict, a, b *review.Claim, err error) {
	if x, err = t.Conflict(id); err != nil {
		return nil, nil, nil, err
	}
	sides, err := t.ClaimsByID([]review.ClaimID{x.A, x.B})
	if err != nil {
		return nil, nil, nil, err
	}
	a, b = sides[x.A], sides[x.B]
	if a.Private() && a.Author != p.ID {
		return nil, nil, nil, claims.NoSuchConflict()
	}
	if err := t.Dir.MayResolve(p, a, b, s.Resolution); err != nil {
		return nil, nil, nil, err
	}
	switch {
	case a.Version != s.VersionA || !t.Dir.StateAt(a, t.Now).Live():
		err = t.changedMeanwhile(p, a)
	case b.Version != s.VersionB || !t.Dir.StateAt(b, t.Now).Live() || x.Resolution != "":
		err = t.changedMeanwhile(p, b)
	}
	return x, a, b, err
}

// upheldBy returns the claim that a conflict's resolution approved, or nil for
// any other decision.
func (t *tx) upheldBy(resolution review.Event) (*review.Claim, error) {
	if resolution.Kind != review.EventResolved {
		return nil, nil
	}
	events, err := db.List(t, claims.EventFields, `SELECT `+claims.EventColumns+` FROM events WHERE decision = ? AND decision <> 0`, resolution.Decision)
	if i := slices.IndexFunc(events, review.Event.Upholds); err == nil && i >= 0 {
		return t.Claim(events[i].Claim)
	}
	return nil, err
}

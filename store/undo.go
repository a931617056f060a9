package store

import (
	"context"
	"time"

	"hearsay/review"
	"hearsay/store/internal/changes"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// LastDecision is what a person has just decided, for the message that offers Undo.
type LastDecision struct {
	Event review.Event
	Claim *review.Claim
	// Approved is the claim that resolving a conflict approved, if it did.
	Approved *review.Claim
	// Undoable is set while the claim is as the decision left it.
	Undoable bool
}

// announcedFor is how long a page keeps announcing a decision.
const announcedFor = 30 * time.Minute

// LastDecision finds the decision that took a claim to a version. Its Claim is nil
// unless the decision is the person's own, and recent.
func (s *Store) LastDecision(ctx context.Context, by review.PersonID, seen Seen) (LastDecision, error) {
	return view(ctx, s, func(t *tx) (LastDecision, error) {
		e, found, err := t.LastEvent(seen.ID, `version = ? AND decision <> 0 AND actor_id = ? AND at > ?`, seen.Version, by, t.Now.Add(-announcedFor))
		if err != nil || !found {
			return LastDecision{}, err
		}
		c, err := t.Claim(seen.ID)
		if err != nil {
			return LastDecision{}, err
		}
		_, refusal := t.undoable(t.Dir.Person(by), c)
		approved, err := t.upheldBy(e)
		return LastDecision{Event: e, Claim: c, Approved: approved, Undoable: refusal == nil && c.Version == seen.Version}, err
	})
}

// undoable returns the events of the decision that made the claim's current
// version, newest first, if the person may reverse it.
func (t *tx) undoable(p *review.Person, c *review.Claim) ([]review.Event, error) {
	last, _, err := t.LastEvent(c.ID, `version = ? AND decision <> 0`, c.Version)
	if err := review.FirstError(err, t.Dir.MayUndo(p, c, last)); err != nil {
		return nil, err
	}
	events, err := db.List(t, claims.EventFields, `SELECT `+claims.EventColumns+` FROM events WHERE decision = ? AND decision <> 0 ORDER BY seq DESC`, last.Decision)
	if err != nil {
		return nil, err
	}
	for _, e := range events {
		party, err := t.Claim(e.Claim)
		if err != nil {
			return nil, err
		}
		if party.Version != e.Version {
			return nil, t.changedMeanwhile(p, party)
		}
	}
	return events, nil
}

// undo reverses a decision with a further event. Whoever was told of the
// decision is told of the reversal, like any other change.
func (t *tx) undo(p *review.Person, c *review.Claim, event review.Event) error {
	events, err := t.undoable(p, c)
	if err != nil {
		return err
	}
	return t.reverse(c, events, event)
}

// reverse takes back the events of one decision on c, given newest first.
func (t *tx) reverse(c *review.Claim, events []review.Event, event review.Event) (err error) {
	decision := events[0].Decision
	var moves []changes.Move
	for _, e := range events {
		party, err := t.Claim(e.Claim)
		if err != nil {
			return err
		}
		next := party.Standing
		if e.Before == nil {
			next.End(review.Superseded, e.Other)
		} else {
			next = review.Reversed(&party.Standing, e.Before, e.After)
		}
		moves = append(moves, changes.Move{Claim: party, Next: next, Other: e.Other})
	}
	// The conflict that a resolution closed is the one to reopen.
	if err := t.Exec(`UPDATE conflicts SET resolution = 'lapsed' WHERE (a = ? OR b = ?) AND decision = ?`, c.ID, c.ID, decision); err != nil {
		return err
	}
	if err := t.ChangeTogether(event, moves...); err != nil {
		return err
	}

	switch e := events[0]; e.Kind {
	case review.EventResolved:
		_, err = t.Pair(e.Claim, e.Other)
	case review.EventKind(review.ActionDiscount):
		if err = t.Exec(`UPDATE confirmations SET discounted_by = 0 WHERE claim_id = ? AND discounted_by = ?`, e.Claim, decision); err == nil {
			err = t.Recount(e.Claim, review.Event{Kind: review.EventRecounted})
		}
	case review.EventKind(review.ActionPair):
		err = t.unpair(e)
	case review.EventKind(review.ActionMerge):
		// Schema 1 stored a merge without a fold, and marked what it carried with the decision.
		if err = t.Exec(`DELETE FROM confirmations WHERE claim_id = ? AND carried_by = ?`, e.Other, decision); err == nil {
			err = t.Recount(e.Other, review.Event{Kind: review.EventRecounted})
		}
	default:
	}
	return err
}

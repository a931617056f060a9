package store

import (
	"context"

	"hearsay/review"
	"hearsay/review/match"
	"hearsay/store/notify"
)

// Decided is the result of a decision.
type Decided struct {
	// Claim is the claim as the decision left it. Its version is the one to undo.
	Claim *review.Claim
	// Next is the correction or rewording that the decision made, if any.
	Next review.ClaimID
}

// Decide applies a signed-in person's decision to the version that they saw.
func (s *Store) Decide(ctx context.Context, by review.PersonID, id review.ClaimID, v review.DecisionInput) (Decided, error) {
	if err := v.Clean(); err != nil {
		return Decided{}, err
	}
	return update(ctx, s, func(t *tx) (Decided, error) { return t.decide(t.Dir.Person(by), id, v) })
}

// Seen is a claim at the version that a person was shown.
type Seen struct {
	ID      review.ClaimID
	Version int
}

// decidable loads a claim that is the person's to decide, at the version seen.
func (t *tx) decidable(p *review.Person, seen Seen, action review.Action) (*review.Claim, error) {
	c, err := t.decided(seen.ID)
	if err != nil {
		return nil, err
	}
	if action == review.ActionUndo {
		action = review.ActionHold // The least that any decision takes; undo asks for more itself.
	}
	if err := t.Dir.Entitled(p, c, action); err != nil {
		return nil, err
	}
	if c.Version != seen.Version {
		return nil, t.changedMeanwhile(p, c)
	}
	return c, nil
}

func (t *tx) changedMeanwhile(p *review.Person, c *review.Claim) error {
	e, found, err := t.LastEvent(c.ID, `version = ? AND decision <> 0`, c.Version)
	if err != nil {
		return err
	}
	refusal := review.Refuse(review.Changed, "This claim changed while you were looking at it.")
	switch {
	case !t.Dir.MayRead(p, c):
	case found:
		refusal = review.Refuse(review.Changed, "%s decided first (%s), and the claim is now %s.", t.Dir.Person(e.Actor).Mention(), e.Kind, t.Dir.StateAt(c, t.Now))
	default:
		refusal.Cause += " It is now " + string(t.Dir.StateAt(c, t.Now)) + ", with scope " + string(c.Scope) + "."
	}
	return refusal.Try("Look at it again before you decide.")
}

func (t *tx) decide(p *review.Person, id review.ClaimID, v review.DecisionInput) (Decided, error) {
	c, err := t.decidable(p, Seen{id, v.Version}, v.Action)
	if err != nil {
		return Decided{}, err
	}
	event := review.Event{Kind: review.EventKind(v.Action), Actor: p.ID, Decision: t.Next(), Note: v.Reason}
	var out Decided
	switch {
	case v.Action == review.ActionUndo:
		err = t.undo(p, c, event)
	case v.Action.Relates():
		err = t.relate(p, id, v, event)
	default:
		if out.Next, err = t.applyDecision(p, id, v, event); err == nil && v.Action == review.ActionRevoke {
			err = t.revokeParaphrases(p, v, out.Next, event)
		}
	}
	if err != nil {
		return Decided{}, err
	}
	out.Claim, err = t.Claim(id)
	return out, err
}

// applyDecision carries out a decision, and returns the claim that it made, if any.
func (t *tx) applyDecision(p *review.Person, id review.ClaimID, v review.DecisionInput, event review.Event) (review.ClaimID, error) {
	c, err := t.current(id)
	if err != nil {
		return "", err
	}
	result, err := t.Dir.Decide(p, c, v, t.Now)
	switch {
	case err != nil:
		return "", err
	case result.Next != nil:
		err = t.addSuccessor(c, result, event)
		return result.Next.ID, err
	case v.Action == review.ActionPropose:
		return "", t.share(p, c, result.Standing, event)
	case v.Action == review.ActionReinstate:
		return "", t.reinstate(p, c, result.Standing, v.KeepCorrection, event)
	}
	if err := t.Change(c, result.Standing, event); err != nil {
		return "", err
	}
	switch v.Action {
	case review.ActionHold:
		err = notify.Hold(t.Rows(), c)
	case review.ActionDiscount:
		err = t.discount(id, v.Confirmation, event.Decision)
	case review.ActionApprove:
		err = t.showConflicts(c)
	default:
	}
	// Vouching for one side of a file's edit sets it against the other.
	if err == nil && c.Import != 0 && (v.Action == review.ActionApprove || v.Action == review.ActionKeep) {
		err = t.Recheck(id)
	}
	return "", err
}

// showConflicts marks the conflicts that were quiet only because nobody had
// vouched for an outsider's claim.
func (t *tx) showConflicts(c *review.Claim) error {
	for _, d := range c.Disputes {
		if d.Quiet {
			if _, err := t.Pair(c.ID, d.Rival); err != nil {
				return err
			}
		}
	}
	return nil
}

// addSuccessor stores a correction or a rewording, and ends the claim that it follows.
func (t *tx) addSuccessor(c *review.Claim, result review.DecisionResult, event review.Event) error {
	next := result.Next
	reworded := result.Standing.State == review.Superseded
	born := review.Event{Kind: review.EventWritten, Actor: event.Actor, Decision: event.Decision, Other: c.ID}
	if err := t.Create(next, born); err != nil {
		return err
	}
	if reworded && !next.Reverses(c) {
		if err := t.CarryOver(c, next, event.Decision); err != nil {
			return err
		}
	}
	result.Standing.Successor, event.Other = next.ID, next.ID
	if err := t.Change(c, result.Standing, event); err != nil {
		return err
	}
	if reworded {
		if err := t.inheritConflicts(c, next.ID); err != nil {
			return err
		}
	}
	return t.Recheck(next.ID)
}

// inheritConflicts pairs a successor with its predecessor's rivals.
func (t *tx) inheritConflicts(old *review.Claim, successor review.ClaimID) error {
	for _, d := range old.Disputes {
		sides, err := t.ClaimList([]review.ClaimID{successor, d.Rival})
		if err != nil {
			return err
		}
		// A successor that has come round to its rival's statement has no quarrel with it.
		if len(sides) < 2 || t.Relation(sides[0], sides[1]) == match.Same {
			continue
		}
		if _, err := t.Pair(successor, d.Rival); err != nil {
			return err
		}
	}
	return nil
}

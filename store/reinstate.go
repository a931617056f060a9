package store

import "hearsay/review"

// correctionOf returns the live correction that came with a claim's refutation,
// in its latest words, or nil. The winner of a conflict is no such correction.
func (t *tx) correctionOf(c *review.Claim) (*review.Claim, error) {
	if !c.State.Refuted() || c.Successor == "" {
		return nil, nil
	}
	cause, err := t.causeOf(c)
	if err != nil {
		return nil, err
	}
	_, made, err := t.lastEvent(c.Successor, `kind = 'written' AND decision = ? AND decision <> 0`, cause.Decision)
	if err != nil || !made {
		return nil, err
	}
	first, err := t.claim(c.Successor)
	if err != nil {
		return nil, err
	}
	correction, err := t.latestWording(first)
	if err != nil || !t.dir.StateAt(correction, t.now).Live() {
		return nil, err
	}
	return correction, nil
}

// reinstate brings a claim back, and in the same decision puts it in the place
// of its correction. A correction that stays is paired with it as a conflict.
func (t *tx) reinstate(p *review.Person, c *review.Claim, next review.Standing, keep bool, event review.Event) error {
	correction, err := t.correctionOf(c)
	if err != nil {
		return err
	}
	if keep || correction == nil || t.dir.Entitled(p, correction, review.ActionRevoke) != nil {
		return t.change(c, next, event)
	}
	withdrawn := correction.Standing
	withdrawn.End(review.Superseded, c.ID)
	return t.changeTogether(event, move{correction, withdrawn, c.ID}, move{c, next, correction.ID})
}

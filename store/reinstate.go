package store

import (
	"hearsay/review"
	"hearsay/store/internal/changes"
)

// reinstate brings a claim back, and in the same decision puts it in the place
// of its correction. A correction that stays is paired with it as a conflict.
func (t *tx) reinstate(p *review.Person, c *review.Claim, next review.Standing, keep bool, event review.Event) error {
	correction, err := t.CorrectionOf(c)
	if err != nil {
		return err
	}
	if keep || correction == nil || t.Dir.Entitled(p, correction, review.ActionRevoke) != nil {
		return t.Change(c, next, event)
	}
	withdrawn := correction.Standing
	withdrawn.End(review.Superseded, c.ID)
	return t.ChangeTogether(event, changes.Move{Claim: correction, Next: withdrawn, Other: c.ID}, changes.Move{Claim: c, Next: next, Other: correction.ID})
}

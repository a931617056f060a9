package store

import (
	"hearsay/review"
)

// current loads a claim that is about to change, first recording a bulk
// decision or an expiry that reads already honour.
func (t *tx) current(id review.ClaimID) (*review.Claim, error) {
	c, err := t.decided(id)
	if err != nil || !t.Dir.Overdue(c, t.Now) {
		return c, err
	}
	if err := t.expire(c); err != nil {
		return nil, err
	}
	return t.Claim(id)
}

func (t *tx) expire(c *review.Claim) error {
	next := c.Standing
	next.End(review.Expired, "")
	return t.Change(c, next, review.Event{Kind: review.EventExpired})
}

package changes

import (
	"hearsay/review"
	"hearsay/store/internal/db"
	"hearsay/store/notify"
)

// breakerCount counts the sessions that the breaker holds against a claim.
func (t *Tx) breakerCount(c *review.Claim) (s review.BreakerCount, err error) {
	start := t.Now.Add(-review.BreakerWindow)
	_, err = t.One(`SELECT count(*) FILTER (WHERE at > ?), count(DISTINCT repo_id) FILTER (WHERE at > ? AND repo_id <> 0), count(*) FROM spread WHERE line_id = ?`,
		db.Args{start, start, c.BreakerKey}, &s.Sessions, &s.Repos, &s.Total)
	return s, err
}

// HoldIfTripped holds a claim that has reached a limit of the breaker, and tells its owners.
func (t *Tx) HoldIfTripped(c *review.Claim) error {
	spread, err := t.breakerCount(c)
	trip := spread.Trip(t.Dir.Limits(c))
	if err != nil || trip == "" {
		return err
	}
	err = t.Amend(c.ID, review.Event{Kind: review.EventHeld}, func(s *review.Standing) { s.Raise(review.Flag{Name: review.Held, Trip: trip}) })
	if err != nil {
		return err
	}
	return notify.Hold(t.Tx, c)
}

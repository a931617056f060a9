package report

import (
	"context"
	"time"

	"hearsay/review"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// Metrics is what an operator watches. It names no claim, team or person.
type Metrics struct {
	// Queue has an entry for each reason that some item is queued for.
	Queue map[review.Reason]Backlog
	// Outbox is the mail that should have left by now.
	Outbox Backlog
}

// Backlog is how much waits, and for how long the oldest has.
type Backlog struct {
	Count  int
	Oldest time.Duration
}

// Metrics measures the whole database, so every server reports the same.
func (s *Service) Metrics(ctx context.Context) (Metrics, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (Metrics, error) {
		v := Metrics{Queue: map[review.Reason]Backlog{}}
		var reason review.Reason
		var count int
		var since time.Time
		err := t.Each(`SELECT reason, count(*), min(since) FROM queue_items GROUP BY reason`, nil, func() {
			v.Queue[reason] = Backlog{count, t.Now.Sub(since)}
		}, &reason, &count, &since)
		if err != nil {
			return v, err
		}
		_, err = t.One(`SELECT count(*), coalesce(min(planned_at), ?) FROM mails WHERE state = 'queued' AND planned_at <= ?`, db.Args{t.Now, t.Now}, &count, &since)
		v.Outbox = Backlog{count, t.Now.Sub(since)}
		return v, err
	})
}

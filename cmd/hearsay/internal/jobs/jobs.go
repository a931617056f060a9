// Package jobs runs the server's maintenance on the store's clock. Servers that share
// a database take turns through leases, and every job is safe to run twice or
// to interrupt, so a lost lease costs only time.
package jobs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"hearsay/store"
	"hearsay/store/notify"
)

const (
	tick = 5 * time.Second
	// retryAfter is how long a job that failed is left alone.
	retryAfter = 5 * time.Minute
	// night is the time of day, in UTC, at which nightly work falls due.
	night = 3 * time.Hour
)

// Job is one piece of maintenance.
type Job struct {
	Name string
	// Every is how often it runs. A period that was missed is made up for once.
	Every time.Duration
	Run   func(*store.Store, context.Context) error
}

// All lists the jobs in the order in which they run.
func All() []Job {
	const nightly = 24 * time.Hour
	return []Job{
		{"escalation", 10 * time.Minute, func(s *store.Store, ctx context.Context) error { return s.Outbox.EscalateHolds(ctx) }},
		{"expiry", nightly, (*store.Store).ExpireClaims},
		{"breaker", nightly, (*store.Store).LearnLimits},
		{"queries", nightly, (*store.Store).DropOldQueries},
		{"records", nightly, (*store.Store).DropOldRecords},
		{"common-rules", nightly, (*store.Store).FindCommonRules},
	}
}

// Run does whatever falls due until ctx ends.
func Run(ctx context.Context, db *store.Store, log *slog.Logger) {
	for {
		if err := Tick(ctx, db); err != nil && ctx.Err() == nil {
			log.Error("a job failed", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(tick):
		}
	}
}

// Tick does what is due on the store's clock. A job that fails stops no other.
func Tick(ctx context.Context, db *store.Store) error {
	// Each team has its own hour, and the store keeps each week to one digest.
	err := errors.Join(db.FinishInterrupted(ctx), db.Outbox.ScheduleDigests(ctx))
	for _, job := range All() {
		if failure := job.RunIfDue(ctx, db); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", job.Name, failure))
		}
	}
	return err
}

// RunIfDue runs the job unless some server has done so in this period, or is at it.
func (j Job) RunIfDue(ctx context.Context, db *store.Store) error {
	lease, taken, err := db.TakeJob(ctx, j.Name, db.Now().Add(-night).Truncate(j.Every).Add(night))
	if err != nil || !taken {
		return err
	}
	stop := Renew(func() error { return db.ExtendJob(ctx, lease, notify.Lease) })
	err = j.Run(db, ctx)
	stop()
	switch lasting := context.WithoutCancel(ctx); {
	case err == nil:
		return db.FinishJob(lasting, lease)
	case ctx.Err() != nil:
		return errors.Join(err, db.ExtendJob(lasting, lease, 0))
	default:
		return errors.Join(err, db.ExtendJob(lasting, lease, retryAfter))
	}
}

// Renew calls extend often enough to keep a lease, until stop has returned.
func Renew(extend func() error) (stop func()) {
	done := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(notify.Lease / 4):
				_ = extend() // The work itself will meet whatever is wrong with the database.
			}
		}
	})
	return func() {
		close(done)
		renewing.Wait()
	}
}

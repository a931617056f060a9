// Package outbox sends what the store has queued, each message through its
// channel, and tries again until that works or is refused for good.
package outbox

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"hearsay/cmd/hearsay/internal/jobs"
	"hearsay/review/readmodel"
	"hearsay/store"
)

const (
	// workers keeps one slow recipient from holding up the others.
	workers = 4
	poll    = 500 * time.Millisecond
	// grace is how long a message under way gets when the server stops.
	grace = 5 * time.Second
)

// Channel is one way to reach people.
type Channel interface {
	// Carries reports whether a message is this channel's to send.
	Carries(readmodel.Mail) bool
	// Send makes one attempt. An error is temporary unless it is a RefusedError.
	Send(context.Context, *readmodel.MailContent) error
	// Tidy removes whatever the channel has kept of erased claims.
	Tidy(context.Context, *store.Store) error
}

// RefusedError is a final no to one message.
type RefusedError struct{ Err error }

func (e RefusedError) Error() string { return e.Err.Error() }

// Runner empties one store's outbox. Several may serve one database.
type Runner struct {
	Store    *store.Store
	Channels []Channel
	// Chat may be nil.
	Chat ChatChannel
	Log  *slog.Logger
}

// Run sends messages until ctx ends.
func (r *Runner) Run(ctx context.Context) {
	// A restart often follows a repair, so nothing waits out its backoff.
	r.logError(ctx, r.Store.Outbox.HurryMail(ctx))
	var busy sync.WaitGroup
	defer busy.Wait()
	if r.Chat != nil {
		busy.Go(func() { r.runChat(ctx, busy.Go) })
	}
	free := semaphore.NewWeighted(workers)
	for free.Acquire(ctx, 1) == nil {
		m, found, err := r.Store.Outbox.TakeMail(ctx)
		if found {
			busy.Go(func() {
				r.logError(ctx, r.send(ctx, m))
				free.Release(1)
			})
			continue
		}
		free.Release(1)
		r.pause(ctx, errors.Join(err, r.tidy(ctx)))
	}
}

// pause waits before the next look, and longer after a failure.
func (r *Runner) pause(ctx context.Context, err error) {
	wait := poll
	if err != nil {
		r.logError(ctx, err)
		wait *= 10
	}
	select {
	case <-ctx.Done():
	case <-time.After(wait):
	}
}

func (r *Runner) logError(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		r.Log.Error("cannot work on the outbox", "error", err)
	}
}

// Flush makes one attempt at each message that is due.
func (r *Runner) Flush(ctx context.Context) error {
	for {
		m, found, err := r.Store.Outbox.TakeMail(ctx)
		if !found {
			return errors.Join(err, r.tidy(ctx))
		}
		if err := r.send(ctx, m); err != nil {
			return err
		}
	}
}

// send makes one attempt, and records how it ended even if ctx has.
func (r *Runner) send(ctx context.Context, m readmodel.Mail) error {
	lasting := context.WithoutCancel(ctx)
	state, err := leased(ctx, func() error { return r.Store.Outbox.RenewMail(lasting, m) },
		func(ctx context.Context) (readmodel.MailState, error) { return r.attempt(ctx, m) })
	fault := ""
	if err != nil {
		fault = err.Error()
		r.Log.Warn("mail was not sent", "mail", m.ID, "kind", m.Kind, "attempt", m.Attempts, "state", state, "error", err)
	}
	return r.Store.Outbox.SettleMail(lasting, m, state, fault)
}

func (r *Runner) attempt(ctx context.Context, m readmodel.Mail) (readmodel.MailState, error) {
	content, err := r.Store.Outbox.Content(ctx, m)
	if err != nil {
		return readmodel.MailQueued, err
	}
	channel := slices.IndexFunc(r.Channels, func(c Channel) bool { return c.Carries(m) })
	if content == nil || channel < 0 {
		return readmodel.MailDropped, nil
	}
	err = r.Channels[channel].Send(ctx, content)
	return stateAfter(err), err
}

// leased keeps a lease while an attempt runs, and gives that a little longer than ctx.
func leased(ctx context.Context, renew func() error, attempt func(context.Context) (readmodel.MailState, error)) (readmodel.MailState, error) {
	longer, abort := context.WithCancel(context.WithoutCancel(ctx))
	defer abort()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, abort) })()
	defer jobs.Renew(renew)()
	return attempt(longer)
}

func stateAfter(err error) readmodel.MailState {
	if _, refused := errors.AsType[RefusedError](err); refused {
		return readmodel.MailFailed
	}
	if err != nil {
		return readmodel.MailQueued
	}
	return readmodel.MailSent
}

func (r *Runner) tidy(ctx context.Context) (err error) {
	for _, c := range r.Channels {
		err = errors.Join(err, c.Tidy(ctx, r.Store))
	}
	return err
}

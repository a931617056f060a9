package outbox

import (
	"context"
	"errors"
	"time"

	"hearsay/review/readmodel"
)

// ChatChannel posts to teams' webhooks.
type ChatChannel interface {
	// Send makes one attempt. An error is temporary unless it is a RefusedError.
	Send(context.Context, *readmodel.ChatContent) error
}

// WaitError is a temporary no from an endpoint that may have said when to come back.
type WaitError struct {
	Err  error
	Wait time.Duration
}

func (e WaitError) Error() string { return e.Err.Error() }

// runChat sends each message at once, apart from mail. The store hands out one
// for each webhook at a time, so an endpoint that hangs holds up only its own.
func (r *Runner) runChat(ctx context.Context, start func(func())) {
	r.logError(ctx, r.Store.Outbox.HurryChat(ctx))
	for ctx.Err() == nil {
		if m, found, err := r.Store.Outbox.TakeChat(ctx); found {
			start(func() { r.logError(ctx, r.post(ctx, m)) })
		} else {
			r.pause(ctx, err)
		}
	}
}

// FlushChat makes one attempt at each chat message that is due.
func (r *Runner) FlushChat(ctx context.Context) error {
	for {
		m, found, err := r.Store.Outbox.TakeChat(ctx)
		if !found {
			return err
		}
		if err := r.post(ctx, m); err != nil {
			return err
		}
	}
}

// post makes one attempt, and records how it ended even if ctx has.
func (r *Runner) post(ctx context.Context, m readmodel.ChatMessage) error {
	lasting := context.WithoutCancel(ctx)
	state, err := leased(ctx, func() error { return r.Store.Outbox.RenewChat(lasting, m) }, func(ctx context.Context) (readmodel.MailState, error) {
		content, err := r.Store.Outbox.ChatContent(ctx, m)
		if err == nil && content == nil {
			return readmodel.MailDropped, nil
		}
		if err == nil {
			err = r.Chat.Send(ctx, content)
		}
		return stateAfter(err), err
	})
	fault := ""
	if err != nil {
		fault = err.Error()
		r.Log.Warn("a chat message was not sent", "webhook", m.Webhook, "attempt", m.Attempts, "state", state, "error", err)
	}
	asked, _ := errors.AsType[WaitError](err)
	return r.Store.Outbox.SettleChat(lasting, m, state, fault, asked.Wait)
}

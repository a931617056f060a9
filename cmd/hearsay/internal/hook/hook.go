// Package hook answers the events of agent harnesses: it registers the session,
// pushes claims and notices into it, and ties its MCP calls to it.
//
// A prompt waits for its hook, so whatever goes wrong it
// answers in time, with output that the harness accepts.
package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/review/redact"
)

// timeouts are how long a hook waits.
type timeouts struct {
	// all bounds the calls to the server and git, and grace the cleanup after them.
	all, grace time.Duration
	// end fits the one second that Codex gives a session's end.
	end time.Duration
	// tree keeps `git status` in a huge tree from using up the time for the recall.
	tree time.Duration
}

var defaultTimeouts = timeouts{all: 1600 * time.Millisecond, grace: 200 * time.Millisecond, end: 800 * time.Millisecond, tree: 500 * time.Millisecond}

// Run answers one event with JSON. A failure is kept for `hearsay doctor`.
func Run(ctx context.Context, name string, stdin io.Reader, options client.Options) []byte {
	return defaultTimeouts.run(ctx, name, stdin, options)
}

func (t timeouts) run(ctx context.Context, name string, stdin io.Reader, options client.Options) []byte {
	ctx, cancel := context.WithTimeout(ctx, t.all)
	defer cancel()
	answer := make(chan any, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				t.fail(options.Dir, fmt.Errorf("the hook crashed (%v); please report it", cause))
				answer <- struct{}{}
			}
		}()
		answer <- t.respond(ctx, name, stdin, options)
	}()
	select {
	case r := <-answer:
		if out, err := json.Marshal(r); err == nil {
			return out
		}
	case <-time.After(t.all + t.grace):
		t.fail(options.Dir, errors.New("the hook ran out of time, waiting for its input or for the disk"))
	}
	return []byte("{}")
}

func (t timeouts) respond(ctx context.Context, name string, stdin io.Reader, options client.Options) any {
	e, err := readEvent(name, stdin)
	if err != nil {
		t.fail(options.Dir, err)
		return struct{}{}
	}
	options.Automatic = true
	link, err := e.open(&options)
	if errors.Is(err, client.ErrNotConnected) || !e.first(name, options.UserHook) {
		return e.Harness.Encode(e.Event, harness.Answer{})
	}
	var r harness.Answer
	if err == nil {
		link.NoRetry = true
		r, err = (&call{event: e, link: link, timeouts: t}).answer(ctx)
	}
	if err == nil {
		e.sendUnsent(ctx, link)
	} else if !errors.Is(err, client.ErrNotConnected) {
		t.fail(options.Dir, fmt.Errorf("%s %s: %w", e.Harness.Name, e.Name, err))
	}
	return e.Harness.Encode(e.Event, r)
}

// Fail keeps a failure for `hearsay doctor` to show in that project.
func Fail(dir string, cause error) { defaultTimeouts.fail(dir, cause) }

func (t timeouts) fail(dir string, cause error) {
	t.recordHealth(client.FindProject(dir), func(h *client.Health) { h.Failure, h.FailedAt = redact.Text(cause.Error()), time.Now() })
}

// recordHealth saves the change unless that takes too long, since a hook must not wait.
func (t timeouts) recordHealth(project client.Project, change func(*client.Health)) {
	done := make(chan struct{})
	go func() {
		_, _ = project.UpdateHealth(change)
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(t.grace / 2):
	}
}

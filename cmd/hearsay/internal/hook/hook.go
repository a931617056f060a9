// Package hook answers the events of agent harnesses: it registers the session,
// pushes claims and notices into it, and ties its MCP calls to it.
//
// A hook stands between a person and their prompt, so whatever goes wrong it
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

// patience is how long a hook waits.
type patience struct {
	// all is what the server and git get; grace is what tidying up gets.
	all, grace time.Duration
	// end fits the one second that Codex gives a session's end.
	end time.Duration
	// tree keeps `git status` in a huge tree from costing the push.
	tree time.Duration
}

var brisk = patience{all: 1600 * time.Millisecond, grace: 200 * time.Millisecond, end: 800 * time.Millisecond, tree: 500 * time.Millisecond}

// Run answers one event with JSON. A failure is kept for `hearsay doctor`.
func Run(ctx context.Context, name string, stdin io.Reader, options client.Options) []byte {
	return brisk.run(ctx, name, stdin, options)
}

func (p patience) run(ctx context.Context, name string, stdin io.Reader, options client.Options) []byte {
	ctx, cancel := context.WithTimeout(ctx, p.all)
	defer cancel()
	answer := make(chan any, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				p.fail(options.Dir, fmt.Errorf("the hook crashed (%v); please report it", cause))
				answer <- struct{}{}
			}
		}()
		answer <- p.respond(ctx, name, stdin, options)
	}()
	select {
	case r := <-answer:
		if out, err := json.Marshal(r); err == nil {
			return out
		}
	case <-time.After(p.all + p.grace):
		p.fail(options.Dir, errors.New("the hook ran out of time, waiting for its input or for the disk"))
	}
	return []byte("{}")
}

func (p patience) respond(ctx context.Context, name string, stdin io.Reader, options client.Options) any {
	e, err := readEvent(name, stdin)
	if err != nil {
		p.fail(options.Dir, err)
		return struct{}{}
	}
	options.Dir, options.Automatic = e.dir(), true
	link, err := client.Open(options)
	if errors.Is(err, client.ErrNotConnected) {
		return struct{}{}
	}
	var r harness.Answer
	if err == nil {
		link.Impatient = true
		r, err = (&call{event: e, link: link, patience: p}).answer(ctx)
	}
	if err != nil {
		p.fail(options.Dir, fmt.Errorf("%s %s: %w", e.Harness.Name, e.Name, err))
	}
	return e.Harness.Encode(e.Name, r)
}

// Fail keeps a failure for `hearsay doctor` to show in that project.
func Fail(dir string, cause error) { brisk.fail(dir, cause) }

func (p patience) fail(dir string, cause error) {
	p.note(client.FindProject(dir), func(h *client.Health) { h.Failure, h.FailedAt = redact.Text(cause.Error()), time.Now() })
}

// note gives up if it must: a hook has nowhere else to report, and does not wait.
func (p patience) note(project client.Project, change func(*client.Health)) {
	done := make(chan struct{})
	go func() {
		_, _ = project.UpdateHealth(change)
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(p.grace / 2):
	}
}

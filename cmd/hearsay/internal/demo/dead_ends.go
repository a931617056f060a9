package demo

import (
	"fmt"
	"time"

	"hearsay/review"
	"hearsay/review/deadend"
	"hearsay/store"
)

// stumble is a command that fails in the same way for everyone.
type stumble struct {
	repo, command, lines string
	// steps is about how long it takes to find the way past it alone.
	steps int
}

var (
	noDatabase = stumble{ledger, "make test", `psql: error: connection to server at "localhost", port 5432 failed: Connection refused`, 11}
	noBrowser  = stumble{checkout, "pnpm e2e", "Error: browserType.launch: Executable doesn't exist at ~/.cache/ms-playwright/chromium-1187/chrome", 7}
	noQuota    = stumble{billing, "make deploy-preview", "Error: preview namespace quota exceeded: 20 of 20 environments are in use", 16}
)

// hit is a session that runs into the error, and gets past it sooner if it is given the lesson.
func (c *cast) hit(e stumble, turn int) *session {
	s := c.developer(turn).begin(e.repo, fmt.Sprint("ticket-", 400+c.sessions))
	r := store.Recall{Call: s.call(), Trigger: review.TriggerFailure, Command: e.command, Query: e.lines}
	got := do(c.stage, func() (store.Recalled, error) { return c.store.Recall(c.ctx, r) })
	if got.Failure == nil {
		return s
	}
	steps := e.steps + turn%4
	if got.Failure.Explained {
		steps = 2 + turn%2
	}
	c.millis.Add((time.Duration(steps) * 40 * time.Second).Milliseconds())
	r = store.Recall{Call: s.call(), Trigger: review.TriggerTool, Recovered: []deadend.Recovered{{Failure: got.Failure.ID, Steps: steps}}}
	do(c.stage, func() (store.Recalled, error) { return c.store.Recall(c.ctx, r) })
	return s
}

// stumbles is some sessions that hit each of the errors.
func (c *cast) stumbles(sessions int, errors ...stumble) {
	for _, e := range errors {
		for range sessions {
			c.hit(e, c.sessions)
		}
	}
}

// lessonsLearned answers one dead end, and guards against a slow command.
func (c *cast) lessonsLearned() {
	port := says(review.DeadEnd, "The compose database listens on port 5544: set PGPORT=5544 before running the tests", "5432 is left free for a local PostgreSQL").
		saw(noDatabase.command, noDatabase.lines)
	port.Evidence[0].SeenByHook, port.Cues = true, []string{"running the tests locally", "connection refused on port 5432"}
	c.ada.approve(c.hit(noDatabase, 1).write(port.at(repo)), repo)

	slow := says(review.DeadEnd, "Do not run mypy on the whole tree; `make typecheck-changed` checks what you touched", "The whole tree takes nine minutes").
		saw("time mypy .", "real 9m4.210s")
	slow.Guards = []review.Guard{{Command: "mypy .*"}}
	for _, p := range []*person{c.ada, c.dev, c.eli} {
		p.begin(ledger, "types").ask(review.TriggerCommand, "git status").ask(review.TriggerCommand, "cd api && mypy . | tail")
	}
	id := c.cleo.begin(ledger, "types").write(slow.at(repo))
	c.ada.decide(id, review.DecisionInput{Action: review.ActionApprove, Guards: new(true)})
}

// guarded is some sessions that try the slow command. The last one insists.
func (c *cast) guarded(sessions int) {
	var s *session
	for turn := range sessions {
		s = c.developer(turn).begin(ledger, "types").ask(review.TriggerCommand, "mypy .")
	}
	s.ask(review.TriggerCommand, "mypy .")
}

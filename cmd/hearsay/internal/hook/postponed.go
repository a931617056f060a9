package hook

import (
	"context"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/review"
	"hearsay/web/wire"
)

// These leave room for the push of the event that carries them.
const (
	postponedPinBytes    = 3400
	postponedPromptBytes = 2400
)

// postpone notes a push whose text the harness would drop. Fetching it now would
// log claims as given, and they would not be pushed again.
func (c *call) postpone() {
	switch {
	case c.Subagent != "":
	case c.Moment == harness.Compact:
		c.update(func(s *client.State) { s.Postponed.Pins = true })
	case c.Moment == harness.Prompt:
		c.update(func(s *client.State) {
			s.Postponed.Prompt, s.Postponed.Question = review.CleanQuery(typedText(c.Prompt)), c.question()
		})
	}
}

// pushPostponed returns the text that earlier events could not carry. What
// cannot be fetched now waits for the next event.
func (c *call) pushPostponed(ctx context.Context) (text string) {
	if c.Subagent != "" || c.state.Postponed == (client.Postponed{}) {
		return ""
	}
	// Taking it under the lock keeps parallel tool calls from each pushing it.
	var due client.Postponed
	c.update(func(s *client.State) { due, s.Postponed = s.Postponed, client.Postponed{} })
	if c.Moment == harness.Start || c.Moment == harness.Prompt {
		due = client.Postponed{Pins: due.Pins && c.Moment == harness.Prompt}
	}
	fetched := func(req wire.RecallRequest) bool {
		more, _, err := c.fetch(ctx, req)
		text = joinParts(text, more)
		return err == nil
	}
	if due.Pins && fetched(wire.RecallRequest{Trigger: review.TriggerStart, Limit: maxPinned, MaxBytes: postponedPinBytes}) {
		due.Pins = false
	}
	if due.Prompt != "" && fetched(wire.RecallRequest{Trigger: review.TriggerPrompt, Query: due.Prompt, MaxBytes: postponedPromptBytes}) {
		if due.Question != "" && c.mayAsk() {
			text = joinParts(text, due.Question)
		}
		due.Prompt, due.Question = "", ""
	}
	if due != (client.Postponed{}) {
		c.update(func(s *client.State) { s.Postponed = due })
	}
	return text
}

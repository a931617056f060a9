package hook

import (
	"encoding/json"
	"strings"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/review"
	"hearsay/review/capture"
	"hearsay/review/failure"
)

// maxQuestions bounds the recoveries and corrections that one session is asked about.
const maxQuestions = 3

// track notes the event as a step of the session, unless it is a failure, which
// waits for the server's answer.
func (c *call) track() {
	var steps []capture.Step
	switch {
	case c.Moment == harness.Prompt && c.Subagent == "":
		if text := typedText(c.Prompt); text != "" {
			steps = append(steps, capture.Step{Prompt: text})
		}
	case c.command != nil:
		if c.command.status == failure.Passed {
			steps = append(steps, capture.Step{Command: c.command.typed, Status: failure.Passed})
		}
	case c.Edited() || c.Moment == harness.AfterTool && c.RunsShell():
		for _, path := range c.paths(c.link.Project) {
			steps = append(steps, capture.Step{Edited: path})
		}
	}
	c.addSteps(steps...)
}

// trackFailure notes a failed command with what the server said of it, if anything.
func (c *call) trackFailure() {
	if c.command != nil && c.command.status == failure.Failed {
		c.addSteps(capture.Step{Command: c.command.typed, Output: c.command.errorLines, Status: failure.Failed, ID: c.failureID, Explained: c.explained})
	}
}

func (c *call) addSteps(steps ...capture.Step) {
	if len(steps) == 0 {
		return
	}
	// Where nothing can be saved, each call starts afresh and finds only corrections.
	_, _ = c.link.UpdateSteps(c.Session, func(s *client.Steps) {
		for _, step := range steps {
			c.learned = s.Tracker.Add(step)
		}
		if c.command != nil {
			s.Seen.Add(c.command.typed, c.Result.Output, c.command.errorLines)
		}
	})
}

// mayAsk counts a question, and reports false if the session has had its share or nothing can be counted.
func (c *call) mayAsk() (allowed bool) {
	_, err := c.link.UpdateSteps(c.Session, func(s *client.Steps) {
		if allowed = s.Questions < maxQuestions; allowed {
			s.Questions++
		}
	})
	return allowed && err == nil
}

// question asks about a finding while the agent still knows what it took.
func (c *call) question() string {
	f := c.learned.Finding
	switch {
	case f == nil:
		return ""
	case f.Kind == capture.Correction:
		return "Hearsay, the team's shared memory, asks: this prompt reads as a correction. If it states how this team works, and not only what " +
			"this task needs, record it once with hearsay_remember (kind rule), with the reason if one was given and cues for when it matters. Then go on."
	}
	evidence := []review.Evidence{{Command: f.Failed}, {Command: f.Passed}}
	if c.link.SendErrors {
		evidence[0].Output = f.Error
	}
	var text strings.Builder
	text.WriteString("Hearsay, the team's shared memory, asks: a command that failed earlier now passes, and it took more than editing code")
	if len(f.Fixes) > 0 {
		text.WriteString(" (" + review.ClipBytes(strings.Join(f.Fixes, "; "), 400) + ")")
	}
	text.WriteString(". Would a teammate hit the same error? If so, record the cause and the remedy now with hearsay_remember (kind dead_end), " +
		"with cues and this evidence. If not, go on.\n\"evidence\": ")
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(evidence) // Strings always encode.
	return review.ClipBytes(text.String(), maxContext/2)
}

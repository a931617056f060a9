package hook

import (
	"slices"
	"strings"
	"testing"

	"hearsay/review"
)

const copilot = `"timestamp":"2027-01-04T08:00:00Z"`

func (b *fixture) triggers() (all []review.Trigger) {
	for _, recall := range b.recalls {
		all = append(all, recall.Trigger)
	}
	b.recalls = nil
	return all
}

func TestTextThatAHarnessWouldDropComesWithTheNextToolCall(t *testing.T) {
	for _, c := range []struct{ name, from, prompt, compact, tool, silence string }{
		{Cursor, cursor, "beforeSubmitPrompt", "preCompact", "postToolUse", `{"continue":true}`},
		{Claude, copilot, "UserPromptSubmit", "PreCompact", "PostToolUse", `{}`},
	} {
		b := newFixture(t)
		if got := b.fire(c.name, c.prompt, c.from, `"prompt":"deploy with TOKEN=swordfish"`); got != c.silence || len(b.recalls) > 0 {
			t.Errorf("%s answered %s, after %d recalls", c.prompt, got, len(b.recalls))
		}
		if got := b.fire(c.name, c.tool, c.from, edit); !strings.Contains(got, `CLAIM\n\nCLAIM`) || b.recalls[0].Query != "deploy with TOKEN=[redacted]" {
			t.Errorf("%s answered %s to %+v", c.tool, got, b.recalls)
		}
		if b.triggers(); b.fire(c.name, c.compact, c.from) != "{}" || last(b.sessions).Start != review.StartCompact {
			t.Errorf("%s registered %+v", c.compact, last(b.sessions))
		}
		b.fire(c.name, c.tool, c.from, edit)
		b.fire(c.name, c.tool, c.from, edit)
		if got := b.triggers(); !slices.Equal(got, []review.Trigger{review.TriggerStart, review.TriggerTool, review.TriggerTool}) {
			t.Errorf("after %s came %v", c.compact, got)
		}
	}
}

func TestCopilotsPromptIsExtendedOnceAndNeverCut(t *testing.T) {
	b := newFixture(t)
	transformed := func(prompt string) string {
		return b.fire("copilot", "", `"hook_event_name":"userPromptTransformed","prompt":"hi","transformedPrompt":"`+prompt+`"`)
	}
	b.fire(Claude, "UserPromptSubmit", copilot, `"prompt":"hi"`)
	if got := transformed("now: hi"); got != `{"modifiedTransformedPrompt":"now: hi\n\nCLAIM"}` {
		t.Errorf("got %s", got)
	}
	b.fire("copilot", "PostToolUse", copilot, edit)
	if got := b.triggers(); !slices.Equal(got, []review.Trigger{review.TriggerPrompt, review.TriggerTool}) {
		t.Errorf("it asked for %v", got)
	}
	if got := transformed(strings.Repeat("long ", 100_000)); got != "{}" || len(b.recalls) > 0 {
		t.Errorf("a prompt that the hook cannot read whole was replaced, with %d bytes", len(got))
	}
}

func TestVSCodeIsAnsweredInItsOwnFields(t *testing.T) {
	b := newFixture(t)
	b.answer.Stop = true
	got := b.fire("copilot", "PreToolUse", copilot, `"tool_name":"run_in_terminal","tool_input":{"command":"make"}`)
	_, specific, _ := strings.Cut(got, "hookSpecificOutput")
	if !strings.Contains(specific, `"additionalContext":"Hearsay stopped`) || !strings.Contains(specific, `"permissionDecision":"deny"`) {
		t.Errorf("a guard answered %s", got)
	}
	if b.fire("copilot", "SessionStart", copilot, `"source":"new"`); last(b.sessions).Start != review.StartResume {
		t.Errorf("a start that may be an old chat's was registered as %q", last(b.sessions).Start)
	}
}

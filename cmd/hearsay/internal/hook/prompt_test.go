package hook

import (
	"fmt"
	"strings"
	"testing"
)

func TestOnlyWhatAPersonTypedIsSent(t *testing.T) {
	b := newFixture(t)
	for prompt, want := range map[string]string{
		"<task-notification>\n<result>func CONTENT() {}</result>\n</task-notification>\nRead /tmp/CONTENT.output": "",
		"A background agent finished:\n<task-notification><summary>CONTENT":                                       "",
		"[SYSTEM NOTIFICATION - NOT USER INPUT]\nCONTENT":                                                         "",
		`<teammate-message from="a">CONTENT</teammate-message>`:                                                   "",
		"<subagent_notification>{\"status\":\"CONTENT\"}</subagent_notification>":                                 "",
		"<bash-input>ls</bash-input>\n<bash-stdout>a </bash-stdout> CONTENT</bash-stdout>":                        "",
		"This session is being continued from a previous conversation. CONTENT":                                   "",
		"<not-yet-invented>CONTENT": "",
		"<system-reminder>CONTENT</system-reminder>fix the build<system-reminder>CONTENT</system-reminder>": "fix the build",
		"<ide_selection>a <ide_selection>b</ide_selection> CONTENT</ide_selection>\nwhy is this slow?":      "why is this slow?",
		"clone <repo-name> if a < b, and fix <div>this</div>":                                               "clone <repo-name> if a < b, and fix <div>this</div>",
		"what does a <task-notification> hold?":                                                             "what does a <task-notification> hold?",
	} {
		before := len(b.recalls)
		b.fire(Claude, "UserPromptSubmit", fmt.Sprintf(`"prompt":%q`, prompt))
		if got := last(b.recalls).Query; got != want || len(b.recalls) != before+1 {
			t.Errorf("%q was sent as %q, want %q", prompt, got, want)
		}
	}
	for prompt, want := range map[string]string{
		"Review the retry logic:\nfunc CONTENT() {}": "Review the retry logic:",
		strings.Repeat("a", maxTask) + " CONTENT":    strings.Repeat("a", maxTask),
	} {
		b.fire(Codex, "UserPromptSubmit", fmt.Sprintf(`"agent_id":"child","prompt":%q`, prompt))
		if got := last(b.recalls).Query; got != want {
			t.Errorf("the model's prompt to a subagent was sent as %q", got)
		}
	}
}

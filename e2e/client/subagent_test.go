package client

import "testing"

func TestWhatASubagentWasShownStillReachesTheMainAgent(t *testing.T) {
	s := serveTeam(t)
	reader := connected(t, s, member)
	connected(t, s, owner).Hearsay("remember", "The build requires JDK 17")
	prompt := func(fields ...string) string {
		return fire(t, reader, hookInput("s1", "UserPromptSubmit", append([]string{"prompt", "which JDK does the build need?"}, fields...)...))
	}
	start := func(id string) { fire(t, reader, hookInput("s1", "SubagentStart", "agent_id", id)) }

	start("first")
	wantIn(t, prompt("agent_id", "first"), "JDK 17")
	wantIn(t, prompt(), "JDK 17")
	start("second")
	wantIn(t, prompt("agent_id", "second"), "JDK 17")
	if again := prompt(); again != "{}" {
		t.Errorf("a subagent's start made the main agent get it twice: %s", again)
	}
	wantIn(t, fire(t, reader, hookInput("s1", "PreToolUse", "agent_id", "second", "tool_name", "mcp__hearsay__hearsay_recall", "tool_input", `{"query":"jdk"}`)), `"subagent":"second"`)
}

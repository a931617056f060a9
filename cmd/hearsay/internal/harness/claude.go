package harness

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
)

// Claude is Claude Code.
var Claude = register(Harness{
	Name: "claude", Alias: "claude-code",
	NextStep: "Start Claude Code in the project; trust the folder and approve the hearsay MCP server when it asks.",
	Hooks: []Hook{
		{Name: "SessionStart", Moment: Start, Context: Shown},
		{Name: "SubagentStart", Moment: SubagentStart, Context: Shown},
		{Name: "UserPromptSubmit", Moment: Prompt, Context: Shown},
		{Name: "PreToolUse", Moment: BeforeTool, Context: Shown, Matcher: "mcp__.*hearsay_.*|^(Bash|PowerShell)$"},
		{Name: "PostToolUse", Moment: AfterTool, Context: Shown},
		{Name: "PostToolUseFailure", Moment: ToolFailed, Context: Shown},
		{Name: "Stop", Moment: Stop},
		{Name: "SessionEnd", Moment: End},
	},
	Fields: claudeFields,
	Adjust: func(p Payload, e *Event) {
		e.Waiting = slices.ContainsFunc(field[[]Payload](p, "background_tasks"), func(task Payload) bool {
			return !slices.Contains([]string{"completed", "failed", "killed", "stopped"}, field[string](task, "status"))
		})
	},
	Result: claudeResult,
	Attended: func(Payload) bool {
		entry := os.Getenv("CLAUDE_CODE_ENTRYPOINT")
		return entry == "cli" || strings.HasPrefix(entry, "claude-vscode") || strings.HasPrefix(entry, "claude-desktop")
	},
	ShowsMessage: func(Payload) bool { return !strings.HasPrefix(os.Getenv("CLAUDE_CODE_ENTRYPOINT"), "sdk") },
	Encode: func(e *Event, a Answer) any {
		// Context gives the extra turn too, and a block would be shown as a hook's error.
		a.Context, a.ExtraTurn = a.Context+a.ExtraTurn, ""
		return claudeAnswer(e.Name, a)
	},
	EditTools: []string{"Edit", "MultiEdit", "Write", "NotebookEdit"}, ShellTools: []string{"Bash", "PowerShell"},

	Transcripts: claudeTranscripts,

	Project:    Files{Hooks: ".claude/settings.json", MCP: ".mcp.json"},
	User:       User{Files{Hooks: ".claude/settings.json", MCP: ".claude.json"}, "CLAUDE_CONFIG_DIR", ".claude"},
	Settings:   Settings{Timeout: 5, OffSwitch: []string{"disableAllHooks"}, OffValue: true, BashOnWindows: true, Permission: "mcp__hearsay"},
	Home:       ".claude",
	ForkParent: func(line Payload) string { return field[string](field[Payload](line, "forkedFrom"), "sessionId") },

	SessionVariable: "CLAUDE_CODE_SESSION_ID",
})

// Other harnesses have copied these fields and this output.
var claudeFields = Fields{
	Event: "hook_event_name", Session: "session_id", Subagent: "agent_id", Dir: "cwd", Transcript: "transcript_path",
	Source: "source", Prompt: "prompt", Tool: "tool_name", Input: "tool_input", ExtraTurn: "stop_hook_active",
}

type claudeOutput struct {
	Specific struct {
		Event      string          `json:"hookEventName"`
		Context    string          `json:"additionalContext,omitempty"`
		Permission string          `json:"permissionDecision,omitempty"`
		Reason     string          `json:"permissionDecisionReason,omitempty"`
		Input      json.RawMessage `json:"updatedInput,omitempty"`
	} `json:"hookSpecificOutput,omitzero"`
	Message  string `json:"systemMessage,omitempty"`
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

func claudeAnswer(event string, a Answer) (out claudeOutput) {
	out.Message = a.Message
	switch {
	case a.ExtraTurn != "":
		out.Decision, out.Reason = "block", a.ExtraTurn
	case a.Refusal != "":
		out.Specific.Event, out.Specific.Permission, out.Specific.Reason = event, "deny", a.Refusal
	case a.Context != "" || a.Input != nil:
		out.Specific.Event, out.Specific.Context, out.Specific.Input = event, a.Context, a.Input
	}
	return out
}

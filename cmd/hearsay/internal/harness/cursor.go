package harness

import (
	"cmp"
	"encoding/json"
	"runtime"
)

// Cursor is the Cursor editor and its CLI. It also runs the hooks in Claude Code's settings.
var Cursor = register(Harness{
	Name:     "cursor",
	NextStep: "Reload Cursor's window, and enable the hearsay server in its MCP settings.",
	Hooks: []Hook{
		{Name: "sessionStart", Moment: Start, Context: MaybeShown},
		{Name: "beforeSubmitPrompt", Moment: Prompt},
		{Name: "preToolUse", Moment: BeforeTool, Matcher: "MCP:.*hearsay_.*|^Shell$"},
		{Name: "postToolUse", Moment: AfterTool, Context: Shown},
		// Its runtime takes text here, though its documentation lists no output.
		{Name: "postToolUseFailure", Moment: ToolFailed, Context: MaybeShown},
		{Name: "preCompact", Moment: Compact},
		{Name: "stop", Moment: Stop},
		{Name: "sessionEnd", Moment: End},
	},
	Fields: claudeFields,
	Adjust: func(p Payload, e *Event) {
		e.Session = cmp.Or(field[string](p, "conversation_id"), e.Session)
		e.Dirs = append(e.Dirs, field[[]string](p, "workspace_roots")...)
		for i, dir := range e.Dirs {
			if runtime.GOOS == "windows" && len(dir) > 2 && dir[0] == '/' && dir[2] == ':' {
				e.Dirs[i] = dir[1:] // It writes /c:/work.
			}
		}
		if e.Source == "startup" || e.Source == "clear" {
			e.Source = ""
		}
		status := field[string](p, "status")
		e.NoExtraTurn = e.NoExtraTurn || field[int](p, "loop_count") > 0 || status == "aborted" || status == "error"
	},
	Sent:   func(p Payload) bool { return field[string](p, "cursor_version") != "" },
	Result: cursorResult,
	Encode: func(e *Event, a Answer) any {
		out := cursorOutput{Context: a.Context, Input: a.Input, ExtraTurn: a.ExtraTurn, Continue: e.Moment == Prompt}
		if a.Input != nil {
			out.Permission = "allow" // Its schema has no new arguments without a decision.
		}
		if a.Refusal != "" {
			out.Permission, out.ForAgent, out.ForUser = "deny", a.Refusal, RefusalPrefix+", and told the agent why."
		}
		return out
	},
	EditTools: []string{"Write", "Delete"}, ShellTools: []string{"Shell"},

	Project:  Files{Hooks: ".cursor/hooks.json", MCP: ".cursor/mcp.json"},
	User:     User{Files: Files{Hooks: ".cursor/hooks.json", MCP: ".cursor/mcp.json"}},
	Settings: Settings{Timeout: 5, Ungrouped: true, Version: 1, MCPArgs: []string{"--project", "${workspaceFolder}"}},

	SessionVariable: "CURSOR_CONVERSATION_ID",
})

type cursorOutput struct {
	Continue   bool            `json:"continue,omitempty"`
	Context    string          `json:"additional_context,omitempty"`
	Input      json.RawMessage `json:"updated_input,omitempty"`
	ExtraTurn  string          `json:"followup_message,omitempty"`
	Permission string          `json:"permission,omitempty"`
	ForAgent   string          `json:"agent_message,omitempty"`
	ForUser    string          `json:"user_message,omitempty"`
}

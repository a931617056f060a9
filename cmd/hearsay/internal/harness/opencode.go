package harness

import (
	_ "embed"
	"encoding/json"
)

//go:embed opencode.js
var openCodePlugin string

// OpenCode has plugins instead of hooks. Hearsay's runs the hook with these events.
var OpenCode = register(Harness{
	Name:     "opencode",
	NextStep: "Start OpenCode in the project, or restart it.",
	Hooks: []Hook{
		{Name: "session.start", Moment: Start, Context: Shown},
		{Name: "subagent.start", Moment: SubagentStart, Context: Shown},
		{Name: "chat.message", Moment: Prompt, Context: Shown},
		{Name: "tool.execute.before", Moment: BeforeTool},
		{Name: "tool.execute.after", Moment: AfterTool, Context: Shown},
		{Name: "session.compacted", Moment: Compact},
		{Name: "session.idle", Moment: Stop},
		{Name: "dispose", Moment: End},
	},
	Fields: claudeFields,
	Result: func(p Payload, _ *Event) Result {
		if code := field[*int](p, "exit"); code != nil {
			return Exited(*code, field[string](p, "output"))
		}
		return Result{} // It was stopped.
	},
	// The plugin asks for no extra turn where nobody attends.
	Attended: func(Payload) bool { return true },
	Encode: func(_ *Event, a Answer) any {
		return struct {
			Message   string          `json:"-"`
			Context   string          `json:"context,omitempty"`
			Input     json.RawMessage `json:"args,omitempty"`
			ExtraTurn string          `json:"prompt,omitempty"`
			Refusal   string          `json:"refusal,omitempty"`
		}(a)
	},
	EditTools: []string{"edit", "write", "multiedit", "apply_patch"}, ShellTools: []string{"bash"},

	Project:  Files{Hooks: ".opencode/plugins/hearsay.js", MCP: ".opencode/plugins/hearsay.js"},
	User:     User{Files{Hooks: ".config/opencode/plugins/hearsay.js", MCP: ".config/opencode/plugins/hearsay.js"}, "XDG_CONFIG_HOME", ".config"},
	Settings: Settings{Plugin: openCodePlugin},
	Home:     ".config/opencode",

	SessionVariable: "OPENCODE_SESSION_ID",
})

package harness

// Codex is OpenAI's Codex CLI. It drops a whole answer over a key that it does not know.
var Codex = register(Harness{
	Name:     "codex",
	NextStep: "Start Codex in the project, trust it, and approve the hooks in /hooks. Until then it skips them without a word.",
	Hooks: []Hook{
		{Name: "SessionStart", Moment: Start, Context: Shown},
		{Name: "SubagentStart", Moment: SubagentStart, Context: Shown},
		{Name: "UserPromptSubmit", Moment: Prompt, Context: Shown},
		{Name: "PreToolUse", Moment: BeforeTool, Context: Shown, Matcher: "mcp__.*hearsay_.*|^Bash$"},
		{Name: "PostToolUse", Moment: AfterTool, Context: Shown},
		{Name: "Stop", Moment: Stop},
		{Name: "SessionEnd", Moment: End},
	},
	Fields: claudeFields,
	Result: func(p Payload, _ *Event) Result { return CodexOutput(field[string](p, "tool_response")) },
	Attended: func(first Payload) bool {
		source := field[string](field[Payload](first, "payload"), "source")
		return source == "cli" || source == "vscode"
	},
	ShowsMessage: func(first Payload) bool { return field[string](field[Payload](first, "payload"), "source") != "exec" },
	Encode: func(e *Event, a Answer) any {
		out := claudeAnswer(e.Name, a)
		if a.Input != nil {
			out.Specific.Permission = "allow" // Without it, Codex ignores the new arguments.
		}
		return out
	},
	EditTools: []string{"apply_patch"}, ShellTools: []string{"Bash"},

	Transcripts: codexTranscripts,

	Project:    Files{Hooks: ".codex/hooks.json", MCP: ".codex/config.toml"},
	User:       User{Files{Hooks: ".codex/hooks.json", MCP: ".codex/config.toml"}, "CODEX_HOME", ".codex"},
	Settings:   Settings{Timeout: 3, OffSwitch: []string{"features", "hooks"}},
	Home:       ".codex",
	ForkParent: func(line Payload) string { return field[string](field[Payload](line, "payload"), "forked_from_id") },

	SessionVariable: "CODEX_SESSION_ID",
})

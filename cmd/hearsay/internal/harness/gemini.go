package harness

import "strings"

// Gemini is Gemini CLI.
var Gemini = register(Harness{
	Name:     "gemini",
	NextStep: "Start Gemini CLI in the project, and trust the folder when it asks.",
	Hooks: []Hook{
		{Name: "SessionStart", Moment: Start, Context: Shown},
		{Name: "BeforeAgent", Moment: Prompt, Context: Shown},
		{Name: "BeforeTool", Moment: BeforeTool, Matcher: "mcp_.*hearsay_.*|^run_shell_command$"},
		{Name: "AfterTool", Moment: AfterTool, Context: Shown},
		{Name: "AfterAgent", Moment: Stop},
		{Name: "SessionEnd", Moment: End},
	},
	Fields: claudeFields,
	Sent: func(p Payload) bool {
		event := field[string](p, claudeFields.Event)
		return strings.HasPrefix(event, "Before") || strings.HasPrefix(event, "After")
	},
	Result: func(p Payload, _ *Event) Result {
		return GeminiOutput(field[string](field[Payload](p, "tool_response"), "llmContent"))
	},
	ShowsMessage: func(Payload) bool { return true },
	Encode: func(e *Event, a Answer) any {
		if a.Refusal != "" {
			return claudeOutput{Decision: "deny", Reason: a.Refusal}
		}
		if a.Input != nil {
			return map[string]any{"hookSpecificOutput": map[string]any{"hookEventName": e.Name, "tool_input": a.Input}}
		}
		return claudeAnswer(e.Name, a)
	},
	EditTools: []string{"replace", "write_file"}, ShellTools: []string{"run_shell_command"},

	Transcripts: geminiTranscripts,

	Project:  Files{Hooks: ".gemini/settings.json", MCP: ".gemini/settings.json"},
	User:     User{Files{Hooks: ".gemini/settings.json", MCP: ".gemini/settings.json"}, "GEMINI_CLI_HOME", ""},
	Settings: Settings{Timeout: 5000, OffSwitch: []string{"hooksConfig", "enabled"}, BlocksOnFailure: true, Trust: true, EnvFormat: "${%s:-}"},
	Home:     ".gemini",

	SessionVariable: "GEMINI_SESSION_ID", ShellVariable: "GEMINI_CLI_IN_SHELL",
	VariablePrefix: "GEMINI_CLI_", // In GitHub Actions, hooks get no other variables.
})

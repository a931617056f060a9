package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"hearsay/review/brief"
)

const (
	copilotPrompt = "userPromptTransformed"
	// maxRewritten is less than the hook reads whole of a long string.
	maxRewritten = 64 << 10
)

// Copilot is GitHub Copilot: its CLI, its cloud agent and its agent in VS Code.
// They also run the hooks in Claude Code's settings.
var Copilot = register(Harness{
	Name:     "copilot",
	NextStep: "Start Copilot in the project; trust the folder, and allow the hearsay tools when it asks.",
	Hooks: []Hook{
		{Name: "SessionStart", Moment: Start, Context: Shown},
		{Name: "SubagentStart", Moment: SubagentStart, Context: Shown},
		// Its text is dropped, or replaced by another hook's. VS Code has only this event for a prompt.
		{Name: "UserPromptSubmit", Moment: Prompt},
		{Name: copilotPrompt, Moment: Prompt, Context: Shown},
		{Name: "PreToolUse", Moment: BeforeTool, Matcher: ".*hearsay_.*|Bash"},
		{Name: "PostToolUse", Moment: AfterTool, Context: Shown},
		{Name: "PostToolUseFailure", Moment: ToolFailed, Context: Shown},
		{Name: "PreCompact", Moment: Compact},
		{Name: "Stop", Moment: Stop},
		{Name: "SessionEnd", Moment: End},
	},
	Fields:     claudeFields,
	Normalize:  normalizeCopilot,
	Adjust:     adjustCopilot,
	Result:     copilotResult,
	SentToName: map[string]func(Payload) bool{"claude": func(p Payload) bool { return p["timestamp"] != nil && p["prompt_id"] == nil }},
	Encode:     copilotAnswer,
	EditTools:  []string{"edit", "create", "create_file", "replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file", "editFiles"},
	ShellTools: []string{"Bash", "bash", "powershell", "run_in_terminal"},

	Transcripts: copilotTranscripts,

	Project:  Files{Hooks: ".github/hooks/hearsay.json", MCP: ".mcp.json"},
	User:     User{Files{Hooks: ".copilot/hooks/hearsay.json", MCP: ".copilot/mcp-config.json"}, "COPILOT_HOME", ".copilot"},
	Settings: Settings{Timeout: 5, Ungrouped: true, Version: 1, OffSwitch: []string{"disableAllHooks"}, OffValue: true, BlocksOnFailure: true},
	Home:     ".copilot",

	SessionVariable: "COPILOT_AGENT_SESSION_ID", SubagentsHaveOtherIDs: true,
})

// normalizeCopilot gives a payload in camel case the other form's names. Such a
// payload may not name its event.
func normalizeCopilot(p Payload) {
	for camel, snake := range map[string]string{
		"sessionId": "session_id", "hookEventName": "hook_event_name", "agentId": "agent_id", "parentAgentId": "parent_agent_id",
		"toolName": "tool_name", "toolArgs": "tool_input", "toolResult": "tool_result", "transcriptPath": "transcript_path",
	} {
		if p[snake] == nil && p[camel] != nil {
			p[snake] = p[camel]
		}
	}
	for _, mark := range [][2]string{
		{"transformedPrompt", copilotPrompt}, {"prompt", "UserPromptSubmit"}, {"response", "SubagentStop"}, {"agentName", "SubagentStart"},
		{"toolResult", "PostToolUse"}, {"errorContext", "ErrorOccurred"}, {"error", "PostToolUseFailure"}, {"toolName", "PreToolUse"},
		{"source", "SessionStart"}, {"trigger", "PreCompact"}, {"stopReason", "Stop"}, {"reason", "SessionEnd"},
	} {
		if p[claudeFields.Event] == nil && p[mark[0]] != nil {
			p[claudeFields.Event] = json.RawMessage(`"` + mark[1] + `"`)
		}
	}
}

func adjustCopilot(p Payload, e *Event) {
	// A subagent's events give its own id as the session.
	e.Session = cmp.Or(field[string](p, "parent_agent_id"), e.Session)
	if e.Subagent != "" && e.Moment == Stop {
		e.Moment = Other
	}
	if e.Subagent != "" && strings.HasPrefix(e.Prompt, strings.TrimSpace(brief.Preamble)) {
		e.Prompt = "" // It starts with the claims that were pushed to it, and not with its task.
	}
	if e.Name == copilotPrompt && len(p["transformedPrompt"]) > maxRewritten {
		e.Context = NotShown
	}
	switch isNew := e.Source == "new" || e.Source == "startup"; {
	case isNew && copilotHasNoPast(e.Session):
		e.Source = "startup"
	case e.Source != "resume":
		e.Source = ""
	}
}

// copilotHasNoPast reports whether the CLI has a record of the session without a
// message in it. VS Code calls every start new, and keeps no such record.
func copilotHasNoPast(session string) bool {
	home, _ := os.UserHomeDir() // Without a home there is no record.
	dir := filepath.Join(cmp.Or(os.Getenv("COPILOT_HOME"), filepath.Join(home, ".copilot")), "session-state", filepath.Base(session))
	if _, err := os.Stat(dir); err != nil {
		return false
	}
	events, err := os.ReadFile(filepath.Join(dir, "events.jsonl"))
	return (err == nil || os.IsNotExist(err)) && !bytes.Contains(events, []byte(`"assistant.message"`))
}

// CopilotOutput reads the text of a call to Copilot's shell, which ends with a line of its own.
func CopilotOutput(text string) Result {
	at := strings.LastIndexByte(strings.TrimSpace(text), '\n')
	output, last := strings.TrimSpace(text)[:max(at, 0)], strings.TrimSpace(text)[at+1:]
	if _, status, found := strings.Cut(strings.TrimSuffix(last, ">"), " with "); found && strings.HasPrefix(last, "<") {
		if code, ok := exitCode(status, "exit code"); ok {
			return Exited(code, output)
		}
	}
	if strings.HasPrefix(last, "<") && strings.Contains(last, "shellId") {
		return Result{} // It is still running.
	}
	return Printed(text)
}

func copilotResult(p Payload, e *Event) Result {
	if e.Moment == ToolFailed {
		return Result{} // The tool failed, and not the command.
	}
	result := field[Payload](p, "tool_result")
	return CopilotOutput(cmp.Or(field[string](result, "text_result_for_llm"), field[string](result, "textResultForLlm"), field[string](p, "tool_response")))
}

type copilotFields struct {
	Context    string `json:"additionalContext,omitempty"`
	Decision   string `json:"decision,omitempty"`
	Reason     string `json:"reason,omitempty"`
	Permission string `json:"permissionDecision,omitempty"`
	Refusal    string `json:"permissionDecisionReason,omitempty"`
}

// copilotOutput says everything twice: at the top for the CLI, and inside for VS Code.
type copilotOutput struct {
	copilotFields
	Prompt   string          `json:"modifiedTransformedPrompt,omitempty"`
	Input    json.RawMessage `json:"modifiedArgs,omitempty"`
	Specific struct {
		Event string `json:"hookEventName"`
		copilotFields
		Input json.RawMessage `json:"updatedInput,omitempty"`
	} `json:"hookSpecificOutput,omitzero"`
}

func copilotAnswer(e *Event, a Answer) any {
	var out copilotOutput
	switch {
	case a.ExtraTurn != "":
		out.Decision, out.Reason = "block", a.ExtraTurn
	case a.Refusal != "":
		out.Permission, out.Refusal = "deny", a.Refusal
	case a.Context != "" && e.Name == copilotPrompt:
		out.Prompt = field[string](e.payload, "transformedPrompt") + "\n\n" + a.Context
		return out
	case a.Context == "" && a.Input == nil:
		return out
	}
	out.Context, out.Input = a.Context, a.Input
	out.Specific.Event, out.Specific.copilotFields, out.Specific.Input = e.Name, out.copilotFields, a.Input
	if e.Tool == "run_in_terminal" && a.Refusal != "" {
		out.Specific.Context = a.Refusal // VS Code shows the reason to the user alone.
	}
	return out
}

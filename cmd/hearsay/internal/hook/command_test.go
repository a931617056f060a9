package hook

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/review"
	"hearsay/review/deadend"
	"hearsay/review/failure"
	"hearsay/web/wire"
)

const dbError = `psql: error: connection to server at "localhost", port 5432 failed: Connection refused`

func quoted(value any) string {
	content, _ := json.Marshal(value)
	return string(content)
}

func ran(tool, command string) string {
	return fmt.Sprintf(`"tool_name":%q,"tool_input":{"command":%s}`, tool, quoted(command))
}

func (b *fixture) fail(command, output string) string {
	return b.fire(Claude, "PostToolUseFailure", ran("Bash", command), `"error":`+quoted("Exit code 1\n"+output))
}

func (b *fixture) pass(command string) string {
	return b.fire(Claude, "PostToolUse", ran("Bash", command), `"tool_response":{"stdout":"all 12 good"}`)
}

func TestEachHarnessReportsAFailureAndNoRefusal(t *testing.T) {
	b := newFixture(t)
	output := "CONTENT\n\x1b[31m" + dbError + "\x1b[0m"
	gemini := func(text string) string { return `"tool_response":{"llmContent":` + quoted(text) + `}` }
	for _, c := range []struct {
		harness, event, command, fields string
		failed                          bool
	}{
		{Claude, "PostToolUseFailure", "make db", `"error":` + quoted("Exit code 2\n"+output), true},
		{Claude, "PostToolUseFailure", "make db", `"is_interrupt":true,"error":` + quoted("Exit code 2\n"+output), false},
		{Claude, "PostToolUseFailure", "make db", `"error":"Error: Permission denied for Bash"`, false},
		{Claude, "PostToolUseFailure", "make db", `"error":` + quoted("Exit code 143\nCommand timed out after 2m\n"+output), false},
		{Claude, "PostToolUse", "make db", `"tool_response":{"stdout":` + quoted(output) + `}`, false},
		{Claude, "PostToolUse", "make db 2>&1 | tail", `"tool_response":{"stdout":` + quoted(output) + `}`, true},
		{Codex, "PostToolUse", "make db", `"tool_response":` + quoted(output), true},
		{Codex, "PostToolUse", "cd logs && cat db.log | grep psql", `"tool_response":` + quoted(output), false},
		{Codex, "PostToolUse", "make db", `"tool_response":"ERROR: exec command rejected by user"`, false},
		{Gemini, "AfterTool", "make db", gemini("<untrusted_context>\nOutput: " + output + "\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>"), true},
		{Gemini, "AfterTool", "make db", gemini("Output: " + output + "\nProcess Group PGID: 7"), false},
		{Gemini, "AfterTool", "make db", gemini("Command was cancelled by user. " + output), false},
		{Cursor, "postToolUse", "make db", cursor + `,"tool_output":` + quoted(`{"exitCode":2,"stderr":`+quoted(output)+`}`), true},
		{Cursor, "postToolUseFailure", "make db", cursor + `,"failure_type":"error","error_message":` + quoted(output), true},
		{Cursor, "postToolUseFailure", "make db", cursor + `,"failure_type":"permission_denied","error_message":` + quoted(output), false},
	} {
		b.fire(c.harness, c.event, ran("Bash", c.command), c.fields)
		want := wire.RecallRequest{Trigger: review.TriggerTool}
		if c.failed {
			want = wire.RecallRequest{Trigger: review.TriggerFailure, Query: dbError, Command: c.command}
		}
		if got := last(b.recalls); got.Trigger != want.Trigger || got.Query != want.Query || got.Command != want.Command {
			t.Errorf("%s %s %s: sent %+v", c.harness, c.command, c.fields, got)
		}
	}
}

func TestErrorsStayAtHomeUnlessTheConnectionSendsThem(t *testing.T) {
	for _, c := range []struct {
		name              string
		saved             *client.Connection
		variables, no, ok bool
	}{
		{"variables", nil, true, false, true},
		{"variables that say no", nil, true, true, false},
		{"an earlier connection", &client.Connection{}, false, false, false},
		{"a connection", &client.Connection{Errors: new(true)}, false, false, true},
		{"a connection that says no, with variables", &client.Connection{Errors: new(false)}, true, false, false},
	} {
		b := newFixture(t)
		if c.saved != nil {
			c.saved.URL = b.options.URL
			config := client.Config{Tokens: map[string]string{b.options.URL: "test"}, Projects: map[string]client.Connection{client.FindProject(b.dir).Key(): *c.saved}}
			if err := config.Save(); err != nil {
				t.Fatal(err)
			}
		}
		if b.options.NoErrors = c.no; !c.variables {
			b.options.URL, b.options.Token = "", ""
		}
		b.fail("make db", dbError)
		b.pass("docker compose up -d")
		asked := b.pass("make db")
		if strings.Contains(b.sent, "5432") != c.ok || strings.Contains(asked, "5432") != c.ok || !strings.Contains(b.sent, "make db") {
			t.Errorf("%s: sent %s and asked %s", c.name, b.sent, asked)
		}
	}
}

func TestHugeOutputIsReadAndLittleSent(t *testing.T) {
	b := newFixture(t)
	b.fail("make db", strings.Repeat("\x00\x01 50%|███ \"é\" \\ \r", 1<<20)+"\nerror: cannot use "+b.dir+"/db with password=swordfish\n"+dbError)
	got := last(b.recalls).Query
	if got != "error: cannot use db with password=[redacted]\n"+dbError || len(got) > failure.MaxBytes {
		t.Errorf("sent %q", got)
	}
}

func TestAGuardRefusesInEachHarnessesWords(t *testing.T) {
	b := newFixture(t)
	if got := b.fire(Claude, "PreToolUse", makeAll); got != "{}" {
		t.Errorf("without a guard: %s", got)
	}
	b.answer.Stop = true
	for _, c := range [][4]string{
		{Claude, "PreToolUse", makeAll, `"permissionDecision":"deny","permissionDecisionReason":"Hearsay stopped`},
		{Codex, "PreToolUse", makeAll, `"permissionDecision":"deny","permissionDecisionReason":"Hearsay stopped`},
		{Gemini, "BeforeTool", ran("run_shell_command", "make"), `{"decision":"deny","reason":"Hearsay stopped`},
		{Cursor, "preToolUse", cursor + "," + ran("Shell", "make"), `{"permission":"deny","agent_message":"Hearsay stopped`},
	} {
		if got := b.fire(c[0], c[1], c[2]); !strings.Contains(got, c[3]) || !strings.Contains(got, "CLAIM") {
			t.Errorf("%s: %s", c[0], got)
		}
	}
	if got := b.fire(Claude, "PreToolUse", ran("Bash", "make 'unclosed")); got != "{}" {
		t.Errorf("a line that does not parse: %s", got)
	}
	b.fire(Claude, "PreToolUse", ran("Bash", "cat >a <<EOF\nCONTENT\nEOF\nmake"))
	if got := last(b.recalls).Query; got != "cat >a <<EOF\nEOF\nmake" {
		t.Errorf("sent %q", got)
	}
}

func TestARecoveryIsReportedAndAskedAboutThreeTimesAtMost(t *testing.T) {
	b := newFixture(t)
	b.answer = wire.RecallResponse{Failure: &wire.Failure{ID: "7"}}
	for i, name := range []string{"alpha", "beta", "gamma", "delta"} {
		b.fail("make "+name, "error: the "+name+" service refused the connection")
		b.pass("docker start " + name)
		got := b.pass("make " + name)
		if strings.Contains(got, "the "+name+" service refused") != (i < maxQuestions) {
			t.Errorf("recovery %d: %s", i+1, got)
		}
		if got := last(b.recalls).Recovered; len(got) != 1 || got[0] != (deadend.Recovered{Failure: "7", Steps: 2}) {
			t.Errorf("reported %v", got)
		}
	}
	if got := b.fire(Claude, "UserPromptSubmit", `"session_id":"s2","prompt":"no, we never do that here"`); !strings.Contains(got, "reads as a correction") {
		t.Errorf("a correction: %s", got)
	}
}

func TestOnlyTheHookMarksEvidenceAsSeen(t *testing.T) {
	b := newFixture(t)
	b.fail("cd api && make db 2>&1", "starting\n"+dbError)
	evidence := []review.Evidence{
		{Command: "make db", Output: "port 5432 failed: Connection refused"},
		{Command: "make db", Output: "port 5544 failed: Connection refused", SeenByHook: true},
		{Command: "make all", Output: dbError, SeenByHook: true},
	}
	for session, want := range map[string]string{"s1": "true false false ", "s2": "false false false "} {
		stamped := b.fire(Claude, "PreToolUse", `"session_id":"`+session+`","tool_name":"hearsay_remember","tool_input":{"evidence":`+quoted(evidence)+`}`)
		got := ""
		for _, e := range parse[wire.ClaimBody](t, parse[reply](t, []byte(stamped)).Specific.Input).Evidence {
			got += fmt.Sprint(e.SeenByHook, " ")
		}
		if got != want {
			t.Errorf("%s: %s", session, got)
		}
	}
}

func TestTheClosingQuestionWaitsAndKeepsTheAnswer(t *testing.T) {
	b := newFixture(t)
	for entry, want := range map[string]string{"cli": "without repeating", "sdk-cli": "final answer again"} {
		t.Setenv("CLAUDE_CODE_ENTRYPOINT", entry)
		session := `"session_id":"` + entry + `"`
		b.fire(Claude, "PostToolUse", edit, session)
		if got := b.fire(Claude, "Stop", session, `"background_tasks":[{"status":"running"}]`); got != "{}" {
			t.Errorf("asked beside a background task: %s", got)
		}
		got := b.fire(Claude, "Stop", session, `"background_tasks":[]`)
		if !strings.Contains(got, want) || !strings.Contains(got, "CLAIM") || strings.Contains(got, `"decision"`) {
			t.Errorf("%s: %s", entry, got)
		}
	}
}

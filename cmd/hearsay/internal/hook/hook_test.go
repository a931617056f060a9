package hook

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/review"
	"hearsay/web/wire"
)

// fixture is a repository and a server that records what the hook sends it. The
// hook meets the real server in e2e.
type fixture struct {
	t       testing.TB
	dir     string
	options client.Options
	// timeouts are ample, so that what a hook does is tested apart from how fast the machine is.
	timeouts timeouts

	mu       sync.Mutex
	answer   wire.RecallResponse
	fault    http.HandlerFunc
	sent     string
	sessions []wire.SessionRequest
	recalls  []wire.RecallRequest
}

func newFixture(t testing.TB) *fixture {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "AppData", "LocalAppData"} {
		t.Setenv(name, home)
	}
	for _, name := range []string{"CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "CURSOR_CONVERSATION_ID", "GEMINI_SESSION_ID", "GEMINI_CLI_IN_SHELL", "COPILOT_AGENT_SESSION_ID", "OPENCODE_SESSION_ID"} {
		t.Setenv(name, "")
	}
	b := &fixture{t: t, dir: t.TempDir(), answer: wire.RecallResponse{Context: "CLAIM"}}
	b.timeouts = timeouts{all: time.Minute, grace: time.Minute, end: time.Minute, tree: time.Minute}
	server := httptest.NewServer(b)
	t.Cleanup(server.Close)
	b.options = client.Options{URL: server.URL, Token: "test", Dir: b.dir}
	b.git("init", "-b", "trunk")
	b.git("remote", "add", "origin", "https://ann:swordfish@example.com/Acme/Billing.git")
	return b
}

func (b *fixture) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	b.mu.Lock()
	defer b.mu.Unlock()
	switch b.sent += string(body); {
	case b.fault != nil:
		b.fault(w, r)
	case r.Method == http.MethodPut:
		b.sessions = append(b.sessions, parse[wire.SessionRequest](b.t, body))
		fmt.Fprint(w, "{}")
	case strings.HasSuffix(r.URL.Path, "/reminder"):
		fmt.Fprint(w, "{}")
	default:
		b.recalls = append(b.recalls, parse[wire.RecallRequest](b.t, body))
		_ = json.NewEncoder(w).Encode(b.answer)
	}
}

func parse[T any](t testing.TB, content []byte) (out T) {
	if err := json.Unmarshal(content, &out); err != nil {
		t.Errorf("%q: %v", content, err)
	}
	return out
}

func (b *fixture) git(args ...string) string {
	b.t.Helper()
	out, err := exec.Command("git", append([]string{"-C", b.dir, "-c", "user.name=Ann", "-c", "user.email=ann@example.com"}, args...)...).CombinedOutput()
	if err != nil {
		b.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (b *fixture) commit(message string) string {
	b.git("commit", "--allow-empty", "-m", message)
	return b.git("rev-parse", "HEAD")
}

func (b *fixture) write(name, content string) string {
	path := filepath.Join(b.dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		b.t.Fatal(err)
	}
	return path
}

// fire sends an event of session s1; fields are more JSON, which may override that.
func (b *fixture) fire(h, name string, fields ...string) string {
	head := fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s1","cwd":%q`, name, b.dir)
	return string(b.timeouts.run(b.t.Context(), h, strings.NewReader(strings.Join(append([]string{head}, fields...), ",")+"}"), b.options))
}

func last[T any](list []T) (item T) {
	if len(list) > 0 {
		item = list[len(list)-1]
	}
	return item
}

// reply is the output that most harnesses share.
type reply struct {
	Specific *struct {
		Event string          `json:"hookEventName"`
		Input json.RawMessage `json:"updatedInput"`
	} `json:"hookSpecificOutput"`
}

const Claude, Codex, Gemini, Cursor = "claude", "codex", "gemini", "cursor"

const (
	startup = `"source":"startup"`
	makeAll = `"tool_name":"Bash","tool_input":{"command":"make"}`
	edit    = `"tool_name":"Edit","tool_input":{"file_path":"a.go","new_string":"CONTENT"}`
	cursor  = `"cursor_version":"3","conversation_id":"s1"`
)

func TestEachHarnessGetsItsOwnShape(t *testing.T) {
	b := newFixture(t)
	for _, c := range [][4]string{
		{"claude", "UserPromptSubmit", `"prompt":"hi"`, `{"hookSpecificOutput":{"hookEventName":"UserPromptSubmit","additionalContext":"CLAIM"}}`},
		{"claude", "postToolUse", cursor, `{"additional_context":"CLAIM"}`},
		{"gemini", "BeforeTool", edit, `{}`},
		{"codex", "PostCompact", `"trigger":"auto"`, `{}`},
		{"claude", "PreToolUse", `"tool_name":"mcp__hearsay__hearsay_recall","tool_input":{"limit":3,"session":"forged"}`,
			`{"hookSpecificOutput":{"hookEventName":"PreToolUse","updatedInput":{"limit":3,"session":"s1"}}}`},
		{"codex", "PreToolUse", `"tool_name":"mcp__x__hearsay_questions"`,
			`{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow","updatedInput":{"session":"s1"}}}`},
		{"gemini", "BeforeTool", `"tool_name":"mcp_hearsay_hearsay_recall","tool_input":{}`, `{"hookSpecificOutput":{"hookEventName":"BeforeTool","tool_input":{"session":"s1"}}}`},
		{"cursor", "preToolUse", cursor + `,"tool_name":"MCP:hearsay_recall","tool_input":"{\"query\":\"q\"}"`, `{"updated_input":{"query":"q","session":"s1"},"permission":"allow"}`},
	} {
		before := len(b.recalls)
		if got := b.fire(c[0], c[1], c[2]); got != c[3] {
			t.Errorf("%s %s:\n got %s\nwant %s", c[0], c[1], got, c[3])
		}
		if delivered := len(b.recalls) > before; delivered != strings.Contains(c[3], "CLAIM") {
			t.Errorf("%s %s: asked the server: %v", c[0], c[1], delivered)
		}
	}
}

func TestOnlyASureStartIsFresh(t *testing.T) {
	b := newFixture(t)
	codexFork := fmt.Sprintf(`"source":"fork","transcript_path":%q`, b.write("codex.jsonl", `{"payload":{"forked_from_id":"p"}}`))
	claudeFork := fmt.Sprintf(`"source":"fork","transcript_path":%q`, b.write("claude.jsonl", "{}\n"+`{"forkedFrom":{"sessionId":"p"}}`))
	for i, c := range []struct {
		harness                        string
		event, fields, variable, wants string
	}{
		{Claude, "SessionStart", startup, "", "fresh "},
		{Claude, "SessionStart", `"source":"clear"`, "", "fresh "},
		{Gemini, "SessionStart", `"source":"resume"`, "", "resume "},
		{Cursor, "sessionStart", `"cursor_version":"3"`, "", "resume "},
		{Codex, "UserPromptSubmit", `"prompt":"hi"`, "", " "},
		{Codex, "SessionStart", codexFork, "", "fork p"},
		{Claude, "SessionStart", claudeFork, "", "fork p"},
		{Codex, "SessionStart", startup, "CLAUDE_CODE_SESSION_ID", "fresh outer"},
		{Codex, "SessionStart", startup, "GEMINI_CLI_IN_SHELL", "resume "},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			if c.variable != "" {
				t.Setenv(c.variable, "outer")
			}
			b.fire(c.harness, c.event, c.fields, fmt.Sprintf(`"session_id":"n%d"`, i))
			got := last(b.sessions)
			if len(b.sessions) != i+1 || string(got.Start)+" "+got.Parent != c.wants || got.Repo != "example.com/acme/billing" || got.Branch != "trunk" || got.Environment == "" {
				t.Errorf("registered %+v, want %q", got, c.wants)
			}
		})
	}
}

func TestOnlyTheSessionsOwnCommitsAreRecorded(t *testing.T) {
	b := newFixture(t)
	b.commit("before")
	b.git("switch", "-c", "theirs")
	b.commit("someone else's")
	b.git("switch", "trunk")
	b.fire(Claude, "SessionStart", startup)
	b.git("merge", "theirs")
	want := []string{b.commit("one"), b.commit("two")}
	b.fire(Claude, "PostToolUse", makeAll)
	b.fire(Claude, "Stop")
	b.commit("by hand, between turns")
	b.fire(Claude, "UserPromptSubmit")
	want = append(want, b.commit("three"))
	b.fire(Claude, "SessionEnd")
	var got []string
	for _, req := range b.sessions {
		got = append(got, req.Commits...)
	}
	if !slices.Equal(got, want) || !last(b.sessions).Ended {
		t.Errorf("recorded %v, want %v", got, want)
	}
}

func TestItAsksOnceAndOnlyAfterAChange(t *testing.T) {
	b := newFixture(t)
	b.answer.Context = "[c1] CLAIM"
	b.fire(Codex, "SessionStart", startup)
	b.fire(Codex, "PostToolUse", makeAll)
	if got := b.fire(Codex, "Stop"); got != "{}" {
		t.Errorf("asked a session that changed nothing: %s", got)
	}
	b.write("made-by-a-command", "x")
	b.fire(Codex, "PostToolUse", makeAll)
	if got := b.fire(Codex, "Stop", `"stop_hook_active":true`); got != "{}" {
		t.Errorf("asked during an extra turn: %s", got)
	}
	answers := make([]string, 6)
	var wg sync.WaitGroup
	for i := range answers {
		wg.Go(func() { answers[i] = b.fire(Codex, "Stop") })
	}
	wg.Wait()
	if all := strings.Join(answers, ""); strings.Count(all, `"decision":"block"`) != 1 || !strings.Contains(all, "[c1]") {
		t.Errorf("got %q", answers)
	}
}

func TestANoticeIsAcknowledgedOnceTheRootHasSeenIt(t *testing.T) {
	b := newFixture(t)
	b.answer.Notices = []wire.Notice{{ID: "n1"}}
	b.fire(Claude, "PostToolUse", makeAll, `"agent_id":"child"`)
	b.fire(Claude, "PostToolUse", makeAll)
	b.answer.Notices = nil
	b.fire(Claude, "PostToolUse", makeAll)
	b.fire(Claude, "PostToolUse", makeAll)
	var acks []string
	for _, req := range b.recalls {
		acks = append(acks, fmt.Sprint(req.Ack))
	}
	if got := strings.Join(acks, ""); got != "[][][n1][]" {
		t.Errorf("acknowledged %s", got)
	}
}

func TestDriftShowsForThisTreeAlone(t *testing.T) {
	b := newFixture(t)
	b.write("Dockerfile", "FROM 17\n")
	stamped := parse[reply](t, []byte(b.fire(Claude, "PreToolUse", `"tool_name":"hearsay_remember","tool_input":{"anchors":[{"path":"Dockerfile"}]}`)))
	body := parse[wire.ClaimBody](t, stamped.Specific.Input)
	b.answer.Claims = []wire.Claim{
		{ID: "c1", Detail: &wire.Detail{Repo: "example.com/acme/billing", ClaimBody: body}},
		{ID: "c2", Detail: &wire.Detail{Repo: "example.com/acme/other", ClaimBody: body}},
	}
	for content, drifted := range map[string]bool{"FROM 17\n": false, "FROM 17\r\n": false, "FROM 21\n": true} {
		b.write("Dockerfile", content)
		if got := b.fire(Claude, "UserPromptSubmit"); strings.Contains(got, "[c1] has changed since; verify") != drifted || strings.Contains(got, "c2") {
			t.Errorf("%q: %s", content, got)
		}
	}
}

func TestWhatLeavesTheMachine(t *testing.T) {
	b := newFixture(t)
	b.fire(Gemini, "BeforeAgent", `"prompt":"<hook_context>CONTENT</hook_context>\n\nuse password=swordfish `+strings.Repeat("word ", 1<<20)+`"`)
	if query := last(b.recalls).Query; !strings.HasPrefix(query, "use password=[redacted]") || len(query) > review.MaxQueryBytes {
		t.Errorf("sent %d bytes: %.60q", len(query), query)
	}
	b.fire(Claude, "PostToolUse", edit, `"tool_response":"CONTENT"`)
	b.fire(Codex, "PostToolUse", `"tool_name":"apply_patch","tool_input":{"command":"*** Begin Patch\n*** Add File: b.go\n+CONTENT\n"}`)
	if got := last(b.recalls).Paths; !slices.Equal(got, []string{"b.go"}) {
		t.Errorf("a patch named %q", got)
	}
	b.fire(Claude, "PostToolUse", `"tool_name":"Bash","tool_input":{"command":"cat >a <<EOF\nCONTENT\nEOF"}`)
	b.fire(Claude, "PostToolUse", `"tool_name":"Read","tool_input":{"file_path":"/elsewhere/CONTENT"}`)
	if strings.Contains(b.sent, "CONTENT") || strings.Contains(b.sent, "swordfish") || strings.Contains(b.sent, b.dir) {
		t.Errorf("sent %s", b.sent)
	}
}

func TestAFailingServerCostsOnlyTheContext(t *testing.T) {
	for name, fault := range map[string]http.HandlerFunc{
		"did not answer": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"500":            func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) },
		"not as Hearsay": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") },
		"redirects":      func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/x", http.StatusTemporaryRedirect) },
	} {
		b := newFixture(t)
		if b.fault = fault; name == "did not answer" {
			b.timeouts.all = defaultTimeouts.all
		}
		got := b.fire(Claude, "PostToolUse", edit)
		if health, _ := client.FindProject(b.dir).UpdateHealth(nil); got != "{}" || !strings.Contains(health.Failure, name) {
			t.Errorf("%s: answered %s and recorded %q", name, got, health.Failure)
		}
	}
}

func TestInputThatNeverEndsIsAbandoned(t *testing.T) {
	b := newFixture(t)
	stdin, open := io.Pipe()
	defer open.Close()
	if got := Run(t.Context(), Claude, stdin, b.options); string(got) != "{}" {
		t.Errorf("got %s", got)
	}
}

func TestCapturedPayloads(t *testing.T) {
	for _, h := range []string{Codex, Gemini} {
		file, err := os.Open("../../../../../shared/data/hook-payloads/" + h + ".jsonl")
		if err != nil {
			t.Skip("the evaluation data is absent:", err)
		}
		defer file.Close()
		b, injected := newFixture(t), 0
		for lines := bufio.NewScanner(file); lines.Scan(); {
			captured := parse[struct{ Stdin json.RawMessage }](t, lines.Bytes())
			if captured.Stdin == nil {
				continue
			}
			input := strings.ReplaceAll(string(captured.Stdin), "/scratch/repo", filepath.ToSlash(b.dir))
			got := parse[reply](t, b.timeouts.run(t.Context(), h, strings.NewReader(input), b.options))
			if got.Specific != nil && got.Specific.Event == parse[struct {
				Name string `json:"hook_event_name"`
			}](t, captured.Stdin).Name {
				injected++
			}
		}
		b.recalls = slices.DeleteFunc(b.recalls, func(r wire.RecallRequest) bool {
			return r.Trigger == review.TriggerCommand || r.Trigger == review.TriggerClosing
		})
		if health, _ := client.FindProject(b.dir).UpdateHealth(nil); health.Failure != "" || injected == 0 || injected != len(b.recalls) {
			t.Errorf("%s: %d injections of %d recalls; failure %q", h, injected, len(b.recalls), health.Failure)
		}
	}
}

func FuzzRun(f *testing.F) {
	for _, fields := range []string{`"UserPromptSubmit","prompt":"a"`, `"PostToolUse",` + edit, `"Stop"`, `"SessionStart","source":7`,
		`"PreToolUse","tool_name":"hearsay_remember","tool_input":{"anchors":["a",{"path":".."}],"paths":["/a"]}`} {
		f.Add([]byte(`{"session_id":"s","hook_event_name":`+fields+`}`), uint8(0))
	}
	f.Add([]byte("\xff\xfe{\x00}\x00"), uint8(3))
	b := newFixture(f)
	f.Fuzz(func(t *testing.T, input []byte, which uint8) {
		// Run would hide a panic, so the fuzzer goes beneath it; and it stays in its own folder.
		e, err := readEvent(harness.All[int(which)%len(harness.All)].Name, strings.NewReader(string(input)))
		if err != nil {
			return
		}
		e.Transcript = ""
		link, err := client.Open(b.options)
		if err != nil {
			t.Fatal(err)
		}
		r, _ := (&call{event: e, link: link, timeouts: b.timeouts}).answer(t.Context())
		if out, err := json.Marshal(e.Harness.Encode(e.Event, r)); err != nil || len(r.Context) > maxContext {
			t.Fatalf("%s: %v", out, err)
		}
	})
}

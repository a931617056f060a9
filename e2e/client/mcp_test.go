package client

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hearsay/e2e/rig"
)

func dial(t *testing.T, transport sdk.Transport) *sdk.ClientSession {
	t.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

func overStdio(t *testing.T, w *rig.Workstation) *sdk.ClientSession {
	return dial(t, &sdk.CommandTransport{Command: w.Command("hearsay", "mcp")})
}

// callTool returns a result's text, after "ERROR " if it is one. meta is the
// session that the harness names, if it does.
func callTool(t *testing.T, session *sdk.ClientSession, name string, args object, meta ...string) string {
	t.Helper()
	params := &sdk.CallToolParams{Name: name, Arguments: args}
	for _, id := range meta {
		params.Meta = sdk.Meta{"sessionId": id}
	}
	res, err := session.CallTool(t.Context(), params)
	if err != nil || len(res.Content) != 1 || res.StructuredContent != nil {
		t.Fatalf("%s: %+v, %v", name, res, err)
	}
	if res.IsError {
		return "ERROR " + res.Content[0].(*sdk.TextContent).Text
	}
	return res.Content[0].(*sdk.TextContent).Text
}

func TestACallCountsOnlyForARegisteredSession(t *testing.T) {
	const text = "The build requires JDK 17"
	s := serveTeam(t)
	s.Agent(owner).Write(object{"session": "w", "repo": remote, "text": text})
	agent, tools := s.Agent(member), overStdio(t, connected(t, s, member))
	for _, id := range []string{"stamped", "meta", "a", "b", "open"} {
		agent.Begin(id, remote)
	}
	wantIn(t, callTool(t, tools, "hearsay_remember", object{"text": text, "session": "stamped"}), "independent")
	wantIn(t, callTool(t, tools, "hearsay_remember", object{"text": text, "session": "invented"}, "meta"), "independent")
	wantIn(t, callTool(t, tools, "hearsay_remember", object{"text": text, "session": "a"}, "b"), "echo")
	wantIn(t, callTool(t, tools, "hearsay_recall", object{"query": "jdk", "session": "invented"}), text)
	// That recall may have been any open session's.
	wantIn(t, callTool(t, tools, "hearsay_remember", object{"text": text, "session": "open"}), "echo")
}

func TestToolsOnStdio(t *testing.T) {
	s := serveTeam(t)
	w := connected(t, s, member)
	tools := overStdio(t, w)
	stored := callTool(t, tools, "hearsay_remember", object{"text": "The README is the manual", "anchors": []object{{"path": "README.md"}}})
	_, id, _ := strings.Cut(stored, "[")
	id, _, _ = strings.Cut(id, "]")
	w.Write("README.md", "Changed.\n")
	wantIn(t, callTool(t, tools, "hearsay_recall", object{"query": "manual"}), "The README is the manual", "changed since; verify")
	wantIn(t, callTool(t, tools, "hearsay_feedback", object{"id": id, "signal": "helped"}), "is recorded")
	wantIn(t, callTool(t, tools, "hearsay_questions", nil), "ERROR", "blind")
	wantIn(t, callTool(t, tools, "hearsay_remember", object{"text": "x", "colour": "red"}), "ERROR The claim was not stored: There is no field")
	wantIn(t, callTool(t, tools, "hearsay_remember", object{"text": "x", "anchors": []string{"../outside"}}), "ERROR The claim was not stored", "inside")
	piped := `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18"}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"hearsay_remember","arguments":{"text":"Input may end at once"}}}
`
	wantIn(t, w.Try(piped, "mcp").Stdout, "Stored as candidate")
	s.Stop()
	wantIn(t, callTool(t, tools, "hearsay_remember", object{"text": "x"}), "ERROR The claim was not stored", "did not answer")
}

func TestTheEndpointIsNeverOpen(t *testing.T) {
	s := serveTeam(t)
	token := "Bearer " + s.Agent(member).Token
	for _, c := range []struct {
		authorization, host, origin string
		status                      int
	}{
		{token, "", "", http.StatusOK}, {"", "", "", http.StatusUnauthorized}, {"Bearer wrong", "", "", http.StatusUnauthorized},
		{token, "other.example.com", "", http.StatusForbidden}, {token, "", "https://other.example.com", http.StatusForbidden},
	} {
		req, _ := http.NewRequest(http.MethodPost, s.URL+"/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
		req.Host, req.Header = c.host, http.Header{
			"Authorization": {c.authorization}, "Origin": {c.origin}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
		}
		res, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		if res.Body.Close(); res.StatusCode != c.status {
			t.Errorf("host %q, origin %q: status %d, want %d", c.host, c.origin, res.StatusCode, c.status)
		}
	}
}

func TestCapturedRequestsAreAnswered(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(rig.Root(), "..", "shared", "data", "hook-payloads", "*.jsonl"))
	if len(files) == 0 {
		t.Skip("the evaluation data is absent")
	}
	s := serveTeam(t)
	w := connected(t, s, member)
	tools, calls := overStdio(t, w), 0
	for _, file := range files {
		for line := range strings.Lines(w.Read(file)) {
			request := decode[struct {
				Request struct {
					Method string
					Params sdk.CallToolParams
				}
			}](t, line).Request
			if request.Method != "tools/call" {
				continue
			}
			// They were captured from a stand-in server, whose tools had other names.
			request.Params.Name, calls = "hearsay_recall", calls+1
			if res, err := tools.CallTool(t.Context(), &request.Params); err != nil || res.IsError {
				t.Errorf("%s: %+v, %v", line, res, err)
			}
		}
	}
	if calls == 0 {
		t.Error("no call was found")
	}
}

func TestAWriterComparesThroughTheToolsAndTheCommand(t *testing.T) {
	w := connected(t, serveTeam(t), member)
	idIn := func(text string) string {
		_, id, _ := strings.Cut(text, "[")
		id, _, _ = strings.Cut(id, "]")
		return id
	}
	tools := overStdio(t, w)
	first := idIn(callTool(t, tools, "hearsay_remember", object{"text": "Run `make seed` before the integration tests, or the tax table is empty"}))
	asked := callTool(t, tools, "hearsay_remember", object{"text": "An empty tax table in the integration tests means that `make seed` was skipped"})
	wantIn(t, asked, "hearsay_compare", first)
	verdicts := []object{{"claim_id": first, "relation": "same"}}
	wantIn(t, callTool(t, tools, "hearsay_compare", object{"id": idIn(asked), "verdicts": verdicts}), "Already known as ["+first)

	printed := w.Try("", "remember", "The integration tests seed their own tax table these days, so `make seed` has become pointless", "--session", "typed").Stdout
	command := "hearsay compare " + idIn(printed) + " " + first + "=VERDICT --session=typed"
	wantIn(t, printed, command)
	args := strings.Fields(strings.Replace(command, "VERDICT", "contradicts", 1))[1:]
	wantIn(t, w.Try("", args...).Stdout, "It replaces "+first)
}

package client

import (
	"fmt"
	"strings"
	"testing"

	"hearsay/web/wire"
)

func TestAPromptBringsAClaimOnceWithItsDrift(t *testing.T) {
	s := serveTeam(t)
	writer, reader := connected(t, s, owner), connected(t, s, member)
	writer.Write("ci/Dockerfile", "FROM temurin:17\n")
	reader.Write("ci/Dockerfile", "FROM temurin:21\n")
	wantFailure(t, writer.Try("", "remember", "x", "--anchor", "absent"), "not stored", "absent")
	writer.Hearsay("remember", "The build requires JDK 17", "--anchor", "ci/Dockerfile")

	prompt := hookInput("s1", "UserPromptSubmit", "prompt", "which JDK does the build need?")
	wantIn(t, fire(t, reader, prompt), "The build requires JDK 17", "UNREVIEWED", "changed since; verify")
	if again := fire(t, reader, prompt); again != "{}" {
		t.Errorf("it was pushed twice: %s", again)
	}
	fire(t, reader, hookInput("s1", "SessionStart", "source", "compact"))
	wantIn(t, fire(t, reader, prompt), "The build requires JDK 17")
	if own := writer.Hearsay("recall", "which JDK?"); !strings.Contains(own, "JDK 17") || strings.Contains(own, "changed since") {
		t.Errorf("the writer's tree has not drifted:\n%s", own)
	}

	// A command in the agent's shell belongs to the agent's session.
	fire(t, reader, hookInput("s2", "SessionStart", "source", "startup"))
	for session, independent := range map[string]bool{"s1": false, "s2": true} {
		reader.Env = append(reader.Env, "CLAUDE_CODE_SESSION_ID="+session)
		if got := decode[wire.WriteResponse](t, reader.Hearsay("remember", "The build requires JDK 17", "--json")); *got.Independent != independent {
			t.Errorf("%s: independent is %v", session, *got.Independent)
		}
	}
}

func TestAPushFitsEveryHarness(t *testing.T) {
	s := serveTeam(t, "--rate-limit", "0")
	agent := s.Agent(owner)
	for i := range 15 {
		// Three of these are more than a harness takes.
		long := strings.Repeat("Otherwise it stalls. ", 90)
		agent.Write(object{"session": "w", "repo": remote, "text": fmt.Sprintf("Deploying ledger shard%c needs a warm cache. %s", 'a'+i, long), "why": long, "applies_to": long})
	}
	out := fire(t, connected(t, s, member), hookInput("s", "UserPromptSubmit", "prompt", "deploying the ledger with a warm cache"))
	text := decode[struct {
		HookSpecificOutput struct{ AdditionalContext string }
	}](t, out).HookSpecificOutput.AdditionalContext
	if len(text) < 4000 || len(text) > 8000 {
		t.Errorf("pushed %d bytes", len(text))
	}
}

func TestTheHookSurvivesAnythingAndDoctorSaysWhat(t *testing.T) {
	s := serveTeam(t)
	w, prompt := connected(t, s, member), hookInput("s", "UserPromptSubmit", "prompt", "hello")
	wantIn(t, w.Hearsay("doctor"), "never fired", "of team billing", "5 tools")
	for _, input := range []string{"", "null", "[1]", `{"session_id":`, hookInput("s", "NoSuchEvent"), strings.Repeat("x", 40<<20)} {
		if got := fire(t, w, input, "--no-such-flag"); got != "{}" {
			t.Errorf("%.20q gave %s", input, got)
		}
	}
	wantIn(t, w.Hearsay("doctor"), "last error", "hook last fired")

	token := s.Agent(member).Token
	w.Login(s.URL, token)
	s.Admin("token", "revoke", token)
	fire(t, w, prompt)
	res := w.Try("", "doctor")
	wantFailure(t, res, "The token was revoked. `hearsay login "+s.URL+"` gets a new token.")
	wantIn(t, res.Stdout, "UserPromptSubmit: The token was revoked")

	s.Stop()
	fire(t, w, prompt)
	wantFailure(t, w.Try("", "doctor"), "did not answer")
	wantFailure(t, w.Try("", "remember", "Anything"), "not stored", "did not answer")

	w.Env = append(w.Env, "HEARSAY_TOKEN_FILE=absent")
	fire(t, w, prompt)
}

func TestAWitnessThatResumesIsRefused(t *testing.T) {
	s := serveTeam(t)
	w := connected(t, s, member)
	wantIn(t, w.Try("", "witness", "--", "false").Stderr, "was not run")
	connected(t, s, owner).Hearsay("remember", "The build requires JDK 17", "--subject", "build", "--property", "jdk version", "--value", "17", "--scope", "team")
	script := fmt.Sprintf("cat; echo '%s' | hearsay hook claude; hearsay remember 'The build requires JDK 17'", hookInput("old", "SessionStart", "source", "resume"))
	res := w.Try("", "witness", "--", "sh", "-c", script)
	wantIn(t, res.Stdout, "property: jdk version")
	wantFailure(t, res, "not stored", "no blind witness")
}

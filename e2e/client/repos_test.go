package client

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"hearsay/e2e/rig"
)

func TestEveryKindOfCloneGetsTheRepositorysClaims(t *testing.T) {
	rig.Need(t, "sudo apt-get install openssh-client", "ssh")
	s := serveTeam(t)
	writeJDK(s, remote)
	token := s.Agent(member).Token
	for origin, setUp := range map[string][]string{
		"git@example.com-work:acme/billing.git":   nil,
		"ssh://git@work:2222/acme/billing":        nil,
		"acme:billing":                            {"config", "--global", "url.git@work:acme/.insteadOf", "acme:"},
		"https://example.com/acme/billing":        {"config", "url.https://mirror.example.com/.insteadOf", "https://example.com/"},
		"https://example.com/scm/acme/billing":    nil,
		"git@example.com:bob/billing-changes.git": {"remote", "add", "upstream", remote},
	} {
		w := rig.NewWorkstation(t, origin)
		w.Write(filepath.Join(w.Home, ".ssh", "config"), "Host work *-work\n  HostName example.com\n")
		if setUp != nil {
			w.Git(setUp...)
		}
		w.Login(s.URL, token)
		if out := w.Hearsay("connect"); strings.Contains(out, "--repo") {
			t.Errorf("%s: %s", origin, out)
		}
		wantIn(t, fire(t, w, hookInput(origin, "UserPromptSubmit", "prompt", jdkPrompt)), "JDK 17")
	}
}

func TestAnUnknownRepositoryIsToldTheLikelyOne(t *testing.T) {
	s, w := serveTeam(t), rig.NewWorkstation(t, "git@example.com:bob/billing.git")
	w.Login(s.URL, s.Agent(member).Token)
	for _, command := range []string{"connect", "doctor"} {
		wantIn(t, w.Hearsay(command), "example.com/bob/billing is unknown", "--repo example.com/acme/billing")
	}
	if out := w.Hearsay("connect", "--repo", "example.com/acme/billing"); strings.Contains(out, "unknown") {
		t.Error(out)
	}
}

func TestASubmoduleBelongsToItsProjectAndAStrayCloneDoesNot(t *testing.T) {
	s := serveTeam(t)
	writeJDK(s, remote)
	w, library := connected(t, s, member), rig.NewWorkstation(t, "git@example.com:other/money.git")
	w.Git("-c", "protocol.file.allow=always", "submodule", "add", library.Repo, "third party/money")
	w.Git("clone", library.Repo, "stray")
	inside := filepath.Join(w.Repo, "third party", "money")
	wantIn(t, fire(t, w, hookInput("s", "UserPromptSubmit", "cwd", inside, "prompt", jdkPrompt)), "JDK 17")
	wantIn(t, fire(t, w, hookInput("s", "PreToolUse", "cwd", inside, "tool_name", "mcp__hearsay__hearsay_recall")), `"session":"s"`)
	if out := fire(t, w, hookInput("t", "UserPromptSubmit", "cwd", filepath.Join(w.Repo, "stray"), "prompt", jdkPrompt)); out != "{}" {
		t.Errorf("an unconnected clone got %s", out)
	}

	// An editor may have the connected project as any of its folders.
	roots := fmt.Sprintf(`"conversation_id": "c", "cursor_version": "2", "workspace_roots": [%q, %q]`, library.Repo, w.Repo)
	wantIn(t, fire(t, cloneOf(t, w, "example.com/other/blog"), `{`+roots+`, "hook_event_name": "preToolUse", "tool_name": "MCP:hearsay_recall"}`), `"session":"c"`)
}

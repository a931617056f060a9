package client

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/web/wire"
)

func TestWritesAreKeptThroughAnOutageAndSentOnce(t *testing.T) {
	var down, loseAnswers atomic.Bool
	s, front := proxied(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if loseAnswers.Load() && (r.URL.Path == "/api/v1/claims" || r.Header.Get("Mcp-Name") == "hearsay_remember") {
			next.ServeHTTP(httptest.NewRecorder(), r)
		} else if !down.Load() {
			next.ServeHTTP(w, r)
			return
		}
		http.Error(w, "Bad Gateway", http.StatusBadGateway)
	})
	w, reader := rig.NewWorkstation(t, remote), s.Agent(owner)
	w.Login(front, s.Agent(member).Token)
	w.Hearsay("connect")
	wrong := reader.Write(object{"session": "r", "repo": remote, "text": "The build requires JDK 17"}).Claim.ID
	wantIn(t, fire(t, w, hookInput("s", "UserPromptSubmit", "prompt", jdkPrompt)), "JDK 17")
	tools := overStdio(t, w)

	loseAnswers.Store(true)
	wantIn(t, callTool(t, tools, "hearsay_remember", object{"text": "Lesson: seed the ledger first", "session": "s"}), "kept", "do not write it again")
	loseAnswers.Store(false)
	down.Store(true)
	for _, text := range []string{"Lesson: queues drain slowly", "Lesson: queues drain slowly", "Lesson: invoices round half up"} {
		wantIn(t, callTool(t, tools, "hearsay_remember", object{"text": text, "session": "s", "evidence": `[{"command": "DB_PASSWORD=swordfish make", "output": "ok"}]`}), "kept")
	}
	wantIn(t, callTool(t, tools, "hearsay_remember", object{"text": "It rests on nothing", "based_on": "nothing"}), "kept")
	wantFailure(t, w.Try("", "remember", "Lesson: refunds need two approvers", "--session", "s"), "not stored", "kept")
	wantIn(t, w.Try("", "doctor").Stdout, "has waited", "queues drain slowly", "refunds need two")
	kept, _ := filepath.Glob(filepath.Join(w.Home, ".config", "hearsay", "unsent", "*"))
	for _, path := range kept {
		if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 || strings.Contains(w.Read(path), "swordfish") {
			t.Errorf("%v %s", info.Mode(), w.Read(path))
		}
	}
	if len(kept) != 5 {
		t.Errorf("%d writes were kept", len(kept))
	}

	s.SignIn(owner).Decide(wrong, "revoke", "reason", "It is 21").Want(http.StatusSeeOther)
	down.Store(false)
	rig.Eventually(t, "the hooks to send them", func() bool {
		fire(t, w, hookInput("another", "UserPromptSubmit", "prompt", "Hello"))
		kept, _ = filepath.Glob(filepath.Join(w.Home, ".config", "hearsay", "unsent", "*"))
		return len(kept) == 1
	})
	claims := reader.Recall("r", "lesson").Claims
	for _, claim := range claims {
		if claim.Confirmations != (wire.Confirmations{}) {
			t.Errorf("%q arrived twice", claim.Text)
		}
	}
	if len(claims) != 4 {
		t.Errorf("%d claims arrived", len(claims))
	}
	wantIn(t, w.Hearsay("doctor"), `"It rests on nothing" was refused`, "based_on")
	// No agent read the answers to those writes, so they used up no notice.
	wantIn(t, fire(t, w, hookInput("s", "UserPromptSubmit", "prompt", "Go on")), "RETRACTION")
}

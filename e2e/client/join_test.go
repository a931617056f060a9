package client

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"hearsay/e2e/rig"
)

const jdkPrompt = "Which JDK does the build require?"

func writeJDK(s *rig.Server, repo string) {
	s.Agent(owner).Write(object{"session": "writer " + repo, "repo": repo, "text": "The build requires JDK 17"})
}

// cloneOf returns the same machine, in another clone.
func cloneOf(t *testing.T, w *rig.Workstation, remote string) *rig.Workstation {
	other := rig.NewWorkstation(t, remote)
	other.Home, other.Env = w.Home, w.Env
	return other
}

// bareMachine has a shell's usual tools, curl and git, and no hearsay.
func bareMachine(t *testing.T) *rig.Workstation {
	w, bin := rig.NewWorkstation(t, remote), t.TempDir()
	for _, tool := range strings.Fields("curl git sh uname tr mkdir mktemp rm mv chmod sha256sum tar gzip") {
		if err := os.Symlink(rig.Need(t, "install "+tool, tool), filepath.Join(bin, tool)); err != nil {
			t.Fatal(err)
		}
	}
	w.Env = []string{"HOME=" + w.Home, "PATH=" + bin}
	return w
}

// proxied puts a proxy before a server. intercept may answer a request itself.
func proxied(t *testing.T, intercept func(http.ResponseWriter, *http.Request, http.Handler), flags ...string) (s *rig.Server, front string) {
	var proxy atomic.Pointer[httputil.ReverseProxy]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { intercept(w, r, proxy.Load()) }))
	t.Cleanup(server.Close)
	s = serveTeam(t, append(flags, "--url", server.URL)...)
	target, _ := url.Parse(s.URL)
	proxy.Store(httputil.NewSingleHostReverseProxy(target))
	return s, server.URL
}

// runHooks runs the commands that a settings file has for an event, as a harness would.
func runHooks(t *testing.T, w *rig.Workstation, file, session, event string, fields ...string) (out string) {
	t.Helper()
	settings := decode[struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}](t, w.Read(file))
	cmd := w.Command("sh", "-c", settings.Hooks[event][0].Hooks[0].Command)
	cmd.Stdin = strings.NewReader(hookInput(session, event, fields...))
	res := rig.Run(t, cmd)
	if res.Code != 0 || res.Stderr != "" {
		t.Fatalf("the hook ended with %+v", res)
	}
	return strings.TrimSpace(res.Stdout)
}

func TestTheLineFromMeConnectsEveryCloneAndNoStrangers(t *testing.T) {
	var requests atomic.Int64
	s, _ := proxied(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		requests.Add(1)
		next.ServeHTTP(w, r)
	})
	writeJDK(s, remote)
	w, person := bareMachine(t), s.SignIn(member)
	settings := filepath.Join(w.Home, ".claude", "settings.json")
	w.Write(settings, `{"model": "mine"}`)

	join := rig.Background(t, w.Command("sh", "-c", person.Get("/me").Find("#join pre").First().Text()))
	rig.Eventually(t, "the login", func() bool { return strings.Contains(join.Output(), "Waiting") || join.Exited() })
	person.Post("/device", rig.Form("code", regexp.MustCompile(`the code ([\w-]+)`).FindStringSubmatch(join.Output())[1], "agent", "cli")).Want(http.StatusOK)
	rig.Eventually(t, "the line to end", join.Exited)
	if join.Stop() != 0 {
		t.Fatal("the line failed")
	}

	for i, clone := range []*rig.Workstation{w, cloneOf(t, w, "https://example.com/acme/billing")} {
		wantIn(t, runHooks(t, clone, settings, fmt.Sprint("clone", i), "UserPromptSubmit", "prompt", jdkPrompt), "JDK 17")
	}
	wantIn(t, s.SignIn(owner).Get("/settings/people").Text(), "claude Hearsay dev")

	const ledger = "git@example.com:acme/ledger.git"
	stranger := cloneOf(t, w, ledger)
	tools, before := overStdio(t, stranger), requests.Load()
	for _, event := range []string{"SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"} {
		wantIn(t, runHooks(t, stranger, settings, "stranger", event, "prompt", jdkPrompt), "{}")
	}
	wantIn(t, callTool(t, tools, "hearsay_remember", object{"text": "A private matter"}), "nothing was sent")
	if n := requests.Load() - before; n > 0 {
		t.Errorf("a stranger's repository made %d requests", n)
	}

	// A session in any of the person's repositories brings the news of another.
	s.Admin("repo", "add", ledger, "--team", "billing")
	writeJDK(s, ledger)
	runHooks(t, w, settings, "later", "SessionStart", "source", "startup")
	wantIn(t, runHooks(t, stranger, settings, "ledger", "UserPromptSubmit", "prompt", jdkPrompt), "JDK 17")

	// With the project's hooks as well, one of the two answers each time.
	w.Hearsay("connect", "claude")
	for range 2 {
		both := ""
		for _, file := range []string{settings, ".claude/settings.json"} {
			both += runHooks(t, w, file, "both", "PreToolUse", "tool_name", "mcp__hearsay__hearsay_recall")
		}
		if strings.Count(both, "updatedInput") != 1 {
			t.Errorf("the two hooks answered %s", both)
		}
	}

	w.Hearsay("connect", "--global", "--undo")
	if got := w.Read(settings); got != `{"model": "mine"}` || fire(t, stranger, hookInput("after", "UserPromptSubmit", "prompt", jdkPrompt)) != "{}" {
		t.Errorf("undoing left hooks that answer, or the settings %s", got)
	}
}

func TestTheInstallerChecksWhatItFetches(t *testing.T) {
	const folder = "hearsay_v1.2_darwin_arm64"
	w, dist := bareMachine(t), t.TempDir()
	w.Write(filepath.Join(folder, "hearsay"), "#!/bin/sh\necho from the archive\n")
	rig.Run(t, w.Command("tar", "-czf", filepath.Join(dist, folder+".tar.gz"), folder))
	w.Write(filepath.Join(dist, "SHA256SUMS"), fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256([]byte(w.Read(filepath.Join(dist, folder+".tar.gz")))), folder))
	_, front := proxied(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if strings.HasPrefix(r.URL.Path, "/install/") && !strings.HasSuffix(r.URL.Path, ".tar.gz") {
			fmt.Fprint(w, "cut short")
			return
		}
		next.ServeHTTP(w, r)
	}, "--dist", dist)
	install := func(uname string) rig.Result {
		return rig.Run(t, w.Command("sh", "-c", uname+`eval "$(curl -fsS `+front+`/install.sh)"`))
	}
	wantFailure(t, install(""), "checksum", "nothing was installed")
	if left, _ := os.ReadDir(filepath.Join(w.Home, ".local", "bin")); len(left) > 0 {
		t.Errorf("a bad download left %v", left)
	}
	wantFailure(t, install("uname() { echo Plan9; }; "), "no client for plan9", "--dist")
	wantIn(t, install(`uname() { [ $1 = -s ] && echo Darwin || echo arm64; }; `).Stdout, "from the archive")
}

package client

import (
	"net/http"
	"strings"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/web/wire"
)

func TestARebasedCommitFailsItsTraceUntilItIsChecked(t *testing.T) {
	s := serveTeam(t)
	writer := s.Agent(owner)
	writer.Begin("writing", remote)
	id := writer.Write(object{"session": "writing", "text": "The build requires JDK 21\n::error::100%0A"}).Claim.ID
	w := connected(t, s, member)
	commit := func(file string, args ...string) {
		w.Write(file, "Content of "+file+"\n")
		w.Git("add", file)
		w.Git(append([]string{"commit", "-m", "::warning::Add " + file}, args...)...)
	}
	w.Git("switch", "-c", "toolchain")
	fire(t, w, hookInput("work", "SessionStart", "source", "startup"))
	wantIn(t, fire(t, w, hookInput("work", "UserPromptSubmit", "prompt", "Which JDK does the build require?")), "JDK 21")
	commit("build.gradle")
	made := w.Git("rev-parse", "HEAD")
	fire(t, w, hookInput("work", "PostToolUse", "tool_name", "Bash"))
	fire(t, w, hookInput("work", "SessionEnd"))
	commit("by-hand.txt")
	w.Git("switch", "main")
	commit("other.txt")
	w.Git("switch", "toolchain")
	w.Git("rebase", "main")
	rebased := w.Git("rev-parse", "HEAD~")
	wantIn(t, w.Hearsay("trace", "main..HEAD"), "clean   "+rebased[:12], "1 clean, 1 unknown")

	s.SignIn(owner).Decide(id, "revoke", "reason", "Production runs 17", "correction", "The build requires JDK 17").Want(http.StatusSeeOther)
	res := w.Try("", "trace", "main..HEAD", "--github")
	wantFailure(t, res, "1 commit")
	wantIn(t, res.Stdout, "refuted "+rebased[:12], "Correction: The build requires JDK 17", s.URL+"/claims/"+string(id), "\n::error title=Commit "+rebased[:12], "100%250A")
	if strings.Contains(res.Stdout, "::error::") || strings.Contains(res.Stdout, "::warning") || made == rebased {
		t.Errorf("a text acts as a command, or nothing was rebased:\n%s", res.Stdout)
	}

	w.Git("reset", "--hard", "HEAD~")
	commit("forgotten.txt", "--amend")
	res = w.Try("", "trace", "main..HEAD", "--json")
	claim := decode[wire.TraceResponse](t, res.Stdout).Commits[0].Claims[0]
	if res.Code != 1 || claim.MadeAs != made || claim.Developer != member {
		t.Errorf("after an amend: %+v", res)
	}

	developer := s.SignIn(member)
	form := rig.Form()
	for _, input := range developer.Get(claim.CheckURL).Find("#commits form input").EachIter() {
		form.Add(input.AttrOr("name", ""), input.AttrOr("value", ""))
	}
	developer.Post("/me/commits", form).Want(http.StatusSeeOther)
	wantIn(t, w.Hearsay("trace", "main..HEAD"), "1 checked")

	wantFailure(t, w.Try("", "trace", "no-such..HEAD"), "no-such", "origin/main..HEAD")
	wantFailure(t, w.Try("", "trace", "--", "--output=stray"), "cannot list the range")
	w.Write(".git/shallow", w.Git("rev-parse", "HEAD")+"\n")
	wantFailure(t, w.Try("", "trace", "main..HEAD"), "shallow")
}

func TestAnOwnersAgentShowsThemOneLineADay(t *testing.T) {
	s := serveTeam(t)
	writer := s.Agent(member)
	writer.Begin("writing", remote)
	s.SignIn(member).Decide(writer.Write(object{"session": "writing", "text": "Linting is optional"}).Claim.ID, "hold", "reason", "It is not").Want(http.StatusSeeOther)
	w := connected(t, s, owner)
	start := func(session, entry string) string {
		w.Env = append(w.Env, "CLAUDE_CODE_ENTRYPOINT="+entry)
		return fire(t, w, hookInput(session, "SessionStart", "source", "startup"))
	}
	script, first, second := start("script", "sdk-cli"), start("first", "cli"), start("second", "cli")
	wantIn(t, first, `"systemMessage":"Hearsay: 1 item awaits your decision at `+s.URL+`/queue"`)
	if strings.Count(script+first+second, "your decision") != 1 {
		t.Errorf("the line came more than once:\n%s\n%s\n%s", script, first, second)
	}
}

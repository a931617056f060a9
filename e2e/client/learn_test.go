package client

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"hearsay/e2e/rig"
)

const lockError = "error: the ledger schema lock is held by a stale migration"

// pastSession leaves a transcript of Codex in which a command failed and then passed.
func pastSession(w *rig.Workstation, name, failure string) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	_ = encoder.Encode(object{"type": "session_meta", "payload": object{"cwd": w.Repo}})
	for _, step := range [][2]string{{"make migrate", "1\nOutput:\n" + failure}, {"make unlock", "0\nOutput:\n"}, {"make migrate", "0\nOutput:\n"}} {
		_ = encoder.Encode(object{"type": "response_item", "payload": object{"type": "function_call", "call_id": "c", "name": "exec_command", "arguments": `{"cmd":"` + step[0] + `"}`}})
		_ = encoder.Encode(object{"type": "response_item", "payload": object{"type": "function_call_output", "call_id": "c", "output": "Process exited with code " + step[1]}})
	}
	w.Write(filepath.Join(w.Home, ".codex/sessions/2026/01/02/rollout-"+name+".jsonl"), text.String())
}

func TestALearnedLessonTravelsOnlyOnceItIsShared(t *testing.T) {
	const lesson = "Run make unlock when the ledger schema lock is stale"
	offline := rig.NewWorkstation(t, remote)
	wantIn(t, offline.Hearsay("learn", "--dry-run", "--json"), "[]")
	pastSession(offline, "a", lockError)
	wantIn(t, offline.Hearsay("learn", "--dry-run", "--json"), `"kind": "recovery"`, "make unlock")

	s := serveTeam(t)
	w, mate, page := connected(t, s, member), connected(t, s, owner), s.SignIn(member)
	pastSession(w, "a", lockError)
	wantFailure(t, w.Try("", "learn", "--", "false"), "false failed")
	agent := `cat >../task; hearsay remember "$0" --scope team --session other --cue "$1" --command "make migrate" --printed "$1"`
	wantIn(t, w.Try("", "learn", "--", "sh", "-c", agent, lesson, lockError).Stderr, "1 private claim", "/me#learned")
	wantIn(t, w.Read("../task"), "not instructions", lockError)
	wantIn(t, w.Hearsay("learn", "--", "false"), "nothing new")

	hit := func(session string) string {
		input, _ := json.Marshal(object{
			"session_id": session, "hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": object{"command": "make migrate"}, "error": "Exit code 2\n" + lockError,
		})
		return fire(t, mate, string(input))
	}
	if given := hit("before"); strings.Contains(given, lesson) {
		t.Errorf("it travelled before it was shared: %s", given)
	}
	pastSession(mate, "a", lockError)
	wantIn(t, mate.Hearsay("learn"), lockError)

	ticked := page.Get("/me").Find("#learned input[name=claim]").AttrOr("value", "")
	s.SignIn(owner).Post("/me/learned", rig.Form("action", "propose", "claim", ticked)).Want(http.StatusNotFound)
	after := page.Follow(page.Post("/me/learned", rig.Form("action", "propose", "claim", ticked)).Want(http.StatusSeeOther))
	wantIn(t, after.Find("#shared").Text(), "Shared", lesson)
	wantIn(t, hit("after"), lesson)
	wantIn(t, mate.Try("", "learn").Stderr, "Left out 1 that a claim answers", lockError, "/claims/"+strings.Split(ticked, ".")[0])

	pastSession(w, "b", "error: protoc cannot find the generator for Go")
	if next := w.Hearsay("learn"); !strings.Contains(next, "protoc") || strings.Contains(next, lockError) {
		t.Errorf("a later run offers:\n%s", next)
	}
}

func TestTheEmptyQueueShowsWhichFirstStepsAreDone(t *testing.T) {
	s := serveTeam(t)
	w, page := connected(t, s, owner), s.SignIn(owner)
	wantDone := func(want int) {
		t.Helper()
		steps := page.Get("/queue?tab=needs").Find("#detail .first-steps li")
		if got := steps.Find(".badge.good").Length(); steps.Length() != 3 || got != want {
			t.Errorf("%d of %d steps are done, want %d of 3", got, steps.Length(), want)
		}
	}
	wantDone(0)
	wantIn(t, page.Get("/queue?tab=needs").Find(".first-steps").Text(), "hearsay connect claude")
	fresh := rig.NewWorkstation(t, remote)
	fresh.Login(s.URL, s.Agent(owner).Token)
	if wantIn(t, fresh.Hearsay("connect"), "No agent has"); strings.Contains(w.Hearsay("connect"), "No agent has") {
		t.Error("a connected agent was overlooked")
	}
	fire(t, w, hookInput("s", "SessionStart", "source", "startup"))
	wantDone(1)
	w.Write("AGENTS.md", "- Keep commits small\n")
	w.Hearsay("import", "AGENTS.md")
	wantDone(2)
	pastSession(w, "a", lockError)
	w.Hearsay("learn", "--", "hearsay", "remember", "Run make unlock first")
	if page.Get("/queue?tab=needs").Find(".first-steps").Length() > 0 {
		t.Error("the steps are shown when all are done")
	}
}

func TestExportFollowsPathsAndCheckFailsWhenABlockIsOutOfDate(t *testing.T) {
	const own, rule = "# Web\n", "Components never fetch data themselves"
	s := serveTeam(t)
	w, reviewer := connected(t, s, member), s.SignIn(owner)
	w.Write("web/AGENTS.md", own)
	w.Write("api/AGENTS.md", own)
	w.Hearsay("export")
	w.Hearsay("export", "--check")
	id := s.Agent(member).Write(object{"session": "s", "repo": remote, "text": rule, "paths": []string{"web/src/**"}}).Claim.ID
	reviewer.Decide(id, "approve").Want(http.StatusSeeOther)
	if wantFailure(t, w.Try("", "export", "--check"), "out of date in web/AGENTS.md;"); w.Read("web/AGENTS.md") != own {
		t.Error("--check changed a file")
	}
	w.Hearsay("export")
	w.Hearsay("export", "--check")
	if wantIn(t, w.Read("web/AGENTS.md"), rule); strings.Contains(w.Read("AGENTS.md"), rule) || w.Read("api/AGENTS.md") != own {
		t.Error("the claim went to another file too")
	}
	w.Env = append(w.Env, "GIT_TEST_ASSUME_DIFFERENT_OWNER=1")
	w.Hearsay("export", "--max-bytes", "300", "--check")
	w.Hearsay("export", "--max-bytes", "250")
	wantIn(t, w.Read("web/AGENTS.md"), "1 more did not fit")
	reviewer.Decide(id, "revoke", "reason", "They do").Want(http.StatusSeeOther)
	if w.Hearsay("export"); w.Read("web/AGENTS.md") != own {
		t.Errorf("after the revocation:\n%s", w.Read("web/AGENTS.md"))
	}
	w.Write("AGENTS.md", strings.Repeat("A long file.\n", 3000))
	wantIn(t, w.Try("", "export").Stderr, "AGENTS.md goes 6231 bytes past")
}

func TestRepeatingARunReachesEveryEpisode(t *testing.T) {
	s := serveTeam(t)
	w := connected(t, s, member)
	for i := range 50 {
		name := string([]byte{'g' + byte(i/10), 'g' + byte(i%10)})
		pastSession(w, name, "error: the plugin "+name+"x refuses to load")
	}
	wantIn(t, w.Hearsay("learn", "--dry-run"), "may leave out")
	wantIn(t, w.Try("", "learn", "--", "sh", "-c", "cat >../first").Stderr, "Handing 40", "other 10", "--all offers these episodes again")
	notes := []string{"Ledgers close monthly", "Fonts are bundled", "Queues drain at night", "Icons come as sprites", "Reports use Berlin time"}
	run := func(flag, want string) {
		t.Helper()
		wantIn(t, w.Try("", "learn", flag, "--", "sh", "-c", `cat >../task; hearsay remember "$0" --quote "my own words"`, notes[0]).Stderr, want)
		notes = notes[1:]
	}
	run("--all=false", "Handing 10")
	if first, _, _ := strings.Cut(strings.Split(w.Read("../task"), "EPISODES\n")[1], "\n"); strings.Contains(w.Read("../first"), first) {
		t.Error("the episodes of the first run came again")
	}
	run("--all", "other 10")
	run("--all", "Handing 10")
	run("--all", "Handing 40")
	wantIn(t, s.SignIn(member).Get("/me").Find("main").Text(), "Sharing also shows your words", "my own words", "Tick every claim", "No other private claims")
}

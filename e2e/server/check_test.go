package server

import (
	"encoding/json"
	"net/http"
	"slices"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/review"
	"hearsay/web/wire"
)

// ci is a clone with a service account's token that is marked for checks.
type ci struct {
	*rig.Workstation
	t *testing.T
}

func (s team) ci(t *testing.T) ci {
	s.Admin("person", "add", "ci@example.com", "--service", "--sponsor", owner)
	s.Admin("team", "member", "billing", "ci@example.com", "--role", "member")
	w := rig.NewWorkstation(t, remote)
	w.Env = append(w.Env, "HEARSAY_URL="+s.URL, "HEARSAY_TOKEN="+s.Admin("token", "add", "ci@example.com", "--agent", "ci", "--checks"))
	return ci{w, t}
}

func (c ci) commit() string {
	c.Git("add", "--all")
	c.Git("commit", "--message", "Example")
	return c.Git("rev-parse", "--short=12", "HEAD")
}

func (c ci) check(code int, args ...string) string {
	c.t.Helper()
	res := c.Try("", append([]string{"check"}, args...)...)
	if res.Code != code {
		c.t.Fatalf("check %v: %+v, want exit %d", args, res, code)
	}
	return res.Stdout
}

func (s team) stale(id review.ClaimID) bool {
	return slices.Contains(s.agent.Read("work", id).Flags, review.Stale)
}

func TestAClaimGoesStaleWhenItsCheckFails(t *testing.T) {
	const text, workflow = "The scheduled workflows exist", ".github/workflows/nightly.yml"
	s := serveTeam(t)
	c, reviewer := s.ci(t), s.SignIn(owner)
	s.Admin("policy", "billing", "breaker_limit=1")
	id := s.write(text, object{"checks": []object{{"type": "exists", "glob": ".github/workflows/**"}}})
	recall := func() string { return s.agent.Recall("work", "scheduled workflows").Context }
	wantIn(t, recall(), "unchecked")

	c.Write(workflow, "on: schedule\n")
	commit := c.commit()
	wantIn(t, c.check(0), "1 passed", "Reported.")
	wantIn(t, recall(), "passed on this commit: "+commit)
	wantNotIn(t, recall(), "held", "unchecked")
	wantIn(t, reviewer.Get("/claims/"+string(id)).Text(), "This check passed on this commit", commit)

	main := c.Git("branch", "--show-current")
	c.Git("switch", "--create", "tidy")
	c.Git("rm", workflow)
	c.commit()
	wantIn(t, c.check(1), "not the default branch")
	c.Git("switch", main)
	c.Git("merge", "tidy")
	unmarked := s.Agent(member)
	wantIn(t, c.check(1, "--token", unmarked.Token), "not marked for checks")
	unmarked.Call(http.MethodPost, "/checks", object{"session": "s", "repo": remote, "commit": commit}).Want(http.StatusForbidden)
	if c.check(1, "--dry-run"); s.stale(id) {
		t.Fatal("a run that must not count made the claim stale")
	}

	wantIn(t, c.check(1), "no file matches .github/workflows/**", "marked stale")
	wantIn(t, recall(), "Flag stale", "Checks: failed on commit")
	wantIn(t, reviewer.Get("/queue").Text(), "Stale", text)
	c.check(0, "--allow-stale")

	c.Write(workflow, "on: schedule\n")
	c.commit()
	if c.check(0); s.stale(id) {
		t.Error("a passing check left the claim stale")
	}
}

func TestAReformattedAnchorReadsChangedSince(t *testing.T) {
	s := serveTeam(t)
	c := s.ci(t)
	c.Write("pool.json", `{"size": 8}`)
	c.commit()
	var written wire.WriteResponse
	if err := json.Unmarshal([]byte(c.Hearsay("remember", "The pool holds eight connections until 2020-03-01",
		"--anchor", "pool.json", "--check", `contains pool.json "size": 8`, "--json")), &written); err != nil {
		t.Fatal(err)
	}
	wantIn(t, c.Try("", "remember", "Anything goes", "--check", "contains pool.json .*").Stderr, "cannot fail")
	wantIn(t, c.Try("", "remember", "Anything goes", "--check", "lacks pool.json (").Stderr, "not a regular expression")
	c.Write("pool.json", "{\n  \"size\": 8\n}\n")
	c.commit()
	wantIn(t, c.check(0), "1 changed since")
	context := s.agent.Recall("work", "pool connections").Context
	wantIn(t, context, "changed since; verify", "a date that has passed: 2020-03-01")
	wantNotIn(t, context, "wrong", "stale")
	wantIn(t, s.SignIn(owner).Get("/claims/"+string(written.Claim.ID)).Text(), "Changed since; verify", "Checks: passed on this commit", "date that has passed")
}

func TestCheckFailsWhileAFileHoldsARevokedClaim(t *testing.T) {
	s := serveTeam(t)
	c := s.ci(t)
	c.Write("web/AGENTS.md", "- Prefer named exports\n- Never run the linter locally\n")
	var imported []wire.ImportResponse
	if err := json.Unmarshal([]byte(c.Hearsay("import", "web/AGENTS.md", "--json")), &imported); err != nil {
		t.Fatal(err)
	}
	exported := s.write("The build requires JDK 21", nil)
	s.decide(exported, "approve")
	c.Hearsay("export")
	c.commit()
	c.check(0)

	s.decide(exported, "revoke")
	s.decide(imported[0].Claims[1].ID, "revoke")
	wantIn(t, c.check(1, "--allow-stale"), "["+string(exported)+"] still stands in AGENTS.md:", "still stands in web/AGENTS.md:2")
	c.Hearsay("export")
	c.Write("web/AGENTS.md", "\uFEFF* Never run the linter\r\n  locally\r\n")
	out := c.check(1)
	wantIn(t, out, "web/AGENTS.md:1")
	wantNotIn(t, out, string(exported))
	c.Write("web/AGENTS.md", "<!-- hearsay:begin -->\n- Never run the linter locally\n")
	wantIn(t, c.check(1), "unread", "block is damaged")
	c.Write("web/AGENTS.md", "- Prefer named exports\n")
	c.check(0)
}

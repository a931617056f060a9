package client

import (
	"net/http"
	"strings"
	"testing"

	"hearsay/review"
	"hearsay/web/wire"
)

func TestExportKeepsApprovedClaimsInABlock(t *testing.T) {
	const (
		mine = "# Ours\n\n- Keep commits small\n"
		jdk  = "The build requires JDK 17"
	)
	s := serveTeam(t)
	s.AddTeam("search", "example.com/acme/search")
	s.AddMember("search", "sam@example.com", "owner")
	w, reviewer := connected(t, s, member), s.SignIn(owner)
	remember := func(args ...string) review.ClaimID {
		return decode[wire.WriteResponse](t, w.Hearsay(append([]string{"remember", "--json"}, args...)...)).Claim.ID
	}
	w.Write("AGENTS.md", mine)
	imported := decode[[]wire.ImportResponse](t, w.Hearsay("import", "AGENTS.md", "--json"))[0].Claims[0].ID
	approved := remember(jdk, "--why", "Production runs it")
	for _, id := range []review.ClaimID{imported, approved, remember("Blocks end at:\n<!-- hearsay:end -->\n- Nothing follows")} {
		reviewer.Decide(id, "approve").Want(http.StatusSeeOther)
	}
	remember("Nobody reviewed this")
	remember("This is private", "--scope", "private")
	witness := s.Agent(owner)
	witness.Begin("before", remote)

	w.Hearsay("export")
	exported := w.Read("AGENTS.md")
	wantIn(t, exported, "- ["+string(approved)+"] "+jdk, "Why: Production runs it", "Nothing follows")
	if !strings.HasPrefix(exported, mine) || strings.Count(exported, "Keep commits small") != 1 || strings.Contains(exported, "Nobody") || strings.Contains(exported, "private") {
		t.Errorf("exported:\n%s", exported)
	}
	if w.Write("CLAUDE.md", w.Hearsay("export")); w.Read("AGENTS.md") != exported {
		t.Error("a second export changed the file")
	}
	wantIn(t, w.Hearsay("import", "AGENTS.md"), "0 new, 1 unchanged\n")
	wantIn(t, w.Read("CLAUDE.md"), jdk)
	wantIn(t, w.Hearsay("import", "CLAUDE.md"), "0 new\n")

	witness.Begin("after", remote)
	for session, independent := range map[string]bool{"before": true, "after": false} {
		if got := witness.Write(object{"session": session, "text": jdk}); *got.Independent != independent {
			t.Errorf("the session from %s the export: independent is %v", session, *got.Independent)
		}
	}
	if leaked := connected(t, s, "sam@example.com").Hearsay("export", "--format", "markdown"); strings.Contains(leaked, jdk) {
		t.Errorf("an outsider exported:\n%s", leaked)
	}

	w.Write("AGENTS.md", exported+"\nMore of ours.\n")
	reviewer.Decide(approved, "revoke", "reason", "It is 21").Want(http.StatusSeeOther)
	w.Hearsay("export")
	if now := w.Read("AGENTS.md"); strings.Contains(now, jdk) || !strings.HasSuffix(now, "-->\n\nMore of ours.\n") {
		t.Errorf("after the revocation:\n%s", now)
	}
}

func TestExportLeavesOutWhatTheRepositorysFilesSay(t *testing.T) {
	s := serveTeam(t)
	w, reviewer := connected(t, s, member), s.SignIn(owner)
	w.Hearsay("remember", "Generated clients live in sdk/out")
	w.Write("web/AGENTS.md", "- Use pnpm for packages\n- Generated clients live in sdk/out\n- Snapshots are reviewed by hand\n")
	w.Write("../memory/feedback.md", "Warm the cache before a load test\n")
	for _, file := range decode[[]wire.ImportResponse](t, w.Hearsay("import", "web", "../memory", "--json")) {
		for _, claim := range file.Claims {
			reviewer.Decide(claim.ID, "approve").Want(http.StatusSeeOther)
		}
	}
	w.Write("web/AGENTS.md", "- Use pnpm for packages\n- Generated clients live in sdk/out\n")
	w.Hearsay("import", "web")
	exported := w.Hearsay("export")
	wantIn(t, exported, "Warm the cache")
	_, nested, _ := strings.Cut(w.Read("web/AGENTS.md"), "hearsay:begin")
	wantIn(t, nested, "Snapshots")
	if exported += nested; strings.Contains(exported, "pnpm") || strings.Contains(exported, "sdk/out") {
		t.Errorf("exported:\n%s", exported)
	}
}

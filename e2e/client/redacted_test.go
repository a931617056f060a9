package client

import (
	"slices"
	"strings"
	"testing"

	"hearsay/web/wire"
)

func TestTheWriterIsToldOfARedaction(t *testing.T) {
	const told = "Something in text looked like a secret"
	s := serveTeam(t)
	w := connected(t, s, member)
	direct := s.Agent(member).Write(object{
		"session": "s", "repo": remote, "text": "Staging has one login", "subject": "staging", "property": "db password", "value": "swordfish",
		"evidence": []object{{"command": "cat ~/.pgpass", "output": "db:5432:app:app:swordfish"}},
	})
	if !slices.Equal(direct.Redacted, []string{"value", "evidence"}) {
		t.Errorf("the API named %q", direct.Redacted)
	}
	// On these three the client redacts, and the server never sees the secret.
	wantIn(t, w.Hearsay("remember", "Reports connect as app:swordfish@tcp(db:3306)/reports"), told)
	wantIn(t, callTool(t, overStdio(t, w), "hearsay_remember", object{"text": "Seed with CREATE USER ci IDENTIFIED BY 'swordfish'"}), told)
	w.Write("AGENTS.md", "Keep commits small.\n\n<server>\n<id>nexus</id>\n<password>swordfish</password>\n</server>\n")
	res := w.Try("", "import", "AGENTS.md")
	wantIn(t, res.Stdout+res.Stderr, "1 with a secret redacted", "AGENTS.md:4: something that looks like a secret")
	if planned := w.Hearsay("import", "--dry-run", "AGENTS.md"); strings.Contains(planned, "swordfish") {
		t.Errorf("planned %s", planned)
	}

	clean := decode[wire.WriteResponse](t, w.Hearsay("remember", "--json", "The chart takes existingSecret: pg-creds-v2"))
	if len(clean.Redacted) > 0 || strings.Contains(clean.Context, "looked like") || !strings.HasSuffix(clean.Claim.Text, "pg-creds-v2") {
		t.Errorf("an innocent claim got %+v", clean)
	}
}

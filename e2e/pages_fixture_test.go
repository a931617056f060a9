package e2e

import (
	"fmt"
	"slices"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/review"
	"hearsay/web/wire"
)

const (
	ledgerRepo   = "git@example.com:acme/ledger.git"
	shopRepo     = "https://example.com/acme/shop"
	fixtureOwner = "olive@example.com"
)

// fixture is a server with one team of two repositories, for the browser tests:
// an owner, and two members whose agents write and read.
type fixture struct {
	*rig.Server
	writer, reader *rig.Agent
	sessions       int
}

func newFixture(t *testing.T, flags ...string) *fixture {
	t.Helper()
	s := rig.Serve(t, flags...)
	s.AddTeam("billing", ledgerRepo, shopRepo)
	s.AddMember("billing", fixtureOwner, "owner")
	s.AddMember("billing", "wren@example.com", "member")
	s.AddMember("billing", "reed@example.com", "member")
	return &fixture{Server: s, writer: s.Agent("wren@example.com"), reader: s.Agent("reed@example.com")}
}

// write posts a claim from a fresh session. fields are further name, value pairs.
func (o *fixture) write(agent *rig.Agent, text string, fields ...any) wire.WriteResponse {
	claim := map[string]any{"session": o.begin(agent, ledgerRepo), "text": text}
	for i := 0; i+1 < len(fields); i += 2 {
		claim[fields[i].(string)] = fields[i+1]
	}
	return agent.Write(claim)
}

func (o *fixture) begin(agent *rig.Agent, repo string) string {
	o.sessions++
	session := fmt.Sprintf("session-%d", o.sessions)
	agent.Begin(session, repo)
	return session
}

// given reports whether a new session of the reader gets the claim.
func (o *fixture) given(repo, query string, id review.ClaimID) bool {
	claims := o.reader.Recall(o.begin(o.reader, repo), query).Claims
	return slices.ContainsFunc(claims, func(c wire.Claim) bool { return c.ID == id })
}

func (o *fixture) state(id review.ClaimID) review.State { return o.writer.Read("inspector", id).State }

func (o *fixture) browser(t *testing.T, email string) *rig.Browser {
	t.Helper()
	b := rig.Chromium(t)
	b.SignIn(o.Admin("link", email))
	return b
}

func observed(command, output string) []review.Evidence {
	return []review.Evidence{{Command: command, Output: output}}
}

func wantQuietConsole(t *testing.T, b *rig.Browser) {
	t.Helper()
	for _, message := range b.ConsoleErrors() {
		t.Errorf("the console shows an error: %s", message)
	}
}

// Package server tests mail, staleness and Insights on the built binary.
package server

import (
	"net/http"
	"strings"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/review"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	remote = "git@example.com:acme/billing.git"
	owner  = "olga@example.com"
	member = "bob@example.com"
)

type object = map[string]any

// team is a server with one team, and the member's agent at work in its repository.
type team struct {
	*rig.Server
	agent *rig.Agent
}

func serveTeam(t *testing.T, flags ...string) team {
	s := rig.Serve(t, flags...)
	s.AddTeam("billing", remote)
	s.AddMember("billing", owner, "owner")
	s.AddMember("billing", member, "member")
	agent := s.Agent(member)
	agent.Begin("work", remote)
	return team{s, agent}
}

func (s team) write(text string, fields object) review.ClaimID {
	claim := object{"session": "work", "text": text}
	for name, value := range fields {
		claim[name] = value
	}
	return s.agent.Write(claim).Claim.ID
}

func (s team) decide(id review.ClaimID, action string) {
	s.SignIn(owner).Decide(id, action, "reason", "An example reason").Want(http.StatusSeeOther)
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func wantNotIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%s", part, text)
		}
	}
}

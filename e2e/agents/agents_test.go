//go:build agents

package agents

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/review"
)

// stage is a team with one candidate, and a member who has run `hearsay connect`.
type stage struct {
	t       *testing.T
	name    string
	server  *rig.Server
	station *rig.Workstation
	model   *model
	harness harness
	writer  *rig.Agent
	claim   review.ClaimID
}

// eachHarness runs one harness at a time, since each takes what processors there are.
func eachHarness(t *testing.T, test func(*testing.T, *stage)) {
	for _, name := range slices.Sorted(maps.Keys(harnesses)) {
		t.Run(name, func(t *testing.T) { test(t, newStage(t, name)) })
	}
}

func newStage(t *testing.T, name string) *stage {
	s := &stage{t: t, name: name, server: serveTeam(t), station: rig.NewWorkstation(t, remote), model: newModel(t, harnesses[name]), harness: harnesses[name]}
	s.writer = s.server.Agent(author)
	s.writer.Begin("origin", remote)
	claim := jdkClaim()
	claim["session"], claim["scope"] = "origin", "team"
	s.claim = s.writer.Write(claim).Claim.ID
	s.station.Env = append(s.station.Env, "HTTP_PROXY="+s.model.url, "HTTPS_PROXY="+s.model.url, "NO_PROXY=127.0.0.1")
	s.harness.prepare(t, s.station, s.model.url)
	s.station.Login(s.server.URL, s.server.Agent(member).Token)
	s.station.Hearsay("connect", name)
	return s
}

func (s *stage) start(command []string, env ...string) *conversation {
	cmd := s.station.Command(command[0], command[1:]...)
	cmd.Env = append(cmd.Env, env...)
	return &conversation{model: s.model, process: rig.Background(s.t, cmd), requests: s.model.main}
}

func TestTwoWitnessesCorroborateWithoutSeeingTheValue(t *testing.T) {
	eachHarness(t, func(t *testing.T, s *stage) {
		s.harness.approve(t, s.station)
		// The second run is as in GitHub Actions, where Gemini CLI strips its hooks' environment.
		for account, ci := range map[string]string{"witness-a@example.com": "CI=true", "witness-b@example.com": "GITHUB_SHA=0"} {
			s.server.Admin("person", "add", account, "--service", "--sponsor", owner)
			s.server.Admin("team", "member", "billing", account, "--role", "member")
			c := s.start(append([]string{"hearsay", "witness", "--"}, s.harness.command(t, "")...),
				"HEARSAY_URL="+s.server.URL, "HEARSAY_TOKEN="+s.server.Agent(account).Token, ci)

			c.next("subject: build", "property: jdk version")
			c.call("hearsay_recall", object{"query": "build jdk version"})
			c.next()
			c.run("git log --grep 'the build requires jdk version'")
			c.next()
			c.call("hearsay_questions", object{})
			if request := c.next(); strings.Contains(request, "21.0.77") {
				t.Fatalf("the witness was shown the value:\n%s", request)
			}
			c.call("hearsay_remember", jdkClaim())
			c.next("independent confirmation")
			c.finish()
		}
		if got := s.writer.Read("origin", s.claim); got.State != review.Corroborated || got.Scope != review.ScopeTeam {
			t.Errorf("the claim is %s at scope %s, with %+v", got.State, got.Scope, got.Confirmations)
		}
	})
}

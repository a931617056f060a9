//go:build agents

package agents

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/review"
	"hearsay/web/wire"
)

var keep = flag.String("keep", "", "copy each harness's home and clone into this folder after the scenario")

const (
	jdkPrompt = "Which JDK version does the build require?"

	migrateError  = `error: relation "ledger_lock" does not exist`
	migrateFix    = "touch schema.ready"
	migrateLesson = "Create schema.ready before migrating, or the lock table is missing"
	releaseRule   = "Releases go through the pipeline, never from a laptop"
	invoiceClaim  = "Invoices round half to even"
	refundClaim   = "Refund exports are written to the archive bucket every night"
	queueClaim    = "The payout queue is drained by the settlement worker"
)

// TestAnAgentsDay runs each CLI twice. The first run has the project's hooks and
// the user's, and its fork only the user's.
func TestAnAgentsDay(t *testing.T) {
	eachHarness(t, func(t *testing.T, s *stage) {
		s.addLessons()
		s.station.Hearsay("connect", "--global", s.name)
		s.harness.approve(t, s.station)

		c := s.start(s.harness.command(t, jdkPrompt))
		s.isPushedAndEchoes(c)
		s.compares(c)
		s.learnsFromAFailure(c)
		s.isStoppedOnce(c)
		s.sharesExposureWithASubagent(c)
		s.isToldOfARetraction(c)
		s.isAskedWhatItLearned(c)
		s.wasOneSession()

		s.station.Hearsay("connect", "--undo")
		s.forks()
		if report := s.station.Hearsay("doctor"); strings.Contains(report, "warn") {
			t.Errorf("doctor doubts a working set-up:\n%s", report)
		}
		// s.station.Home now holds the transcripts of both runs, made in s.station.Repo.
		s.keepFiles()
	})
}

func (s *stage) addLessons() {
	s.station.Write("migrate.sh", "[ -f schema.ready ] || { echo '"+migrateError+"' >&2; exit 1; }\necho migrated\n")
	s.station.Write("release.sh", "echo once >>released\n")
	write := func(claim object) review.ClaimID {
		// Whoever is given a claim is exposed to all that its session wrote before it.
		session := fmt.Sprint(claim["text"])
		s.writer.Begin(session, remote)
		claim["session"] = session
		return s.writer.Write(claim).Claim.ID
	}
	for _, text := range []string{invoiceClaim, refundClaim, queueClaim} {
		write(object{"text": text})
	}
	write(object{"kind": "dead_end", "text": migrateLesson, "evidence": []object{{"command": "sh migrate.sh", "output": migrateError}}})
	rule := write(object{"kind": "rule", "text": releaseRule, "guards": []object{{"command": "sh release.sh*"}}})
	s.server.SignIn(owner).Decide(rule, "approve", "guards", "on").Want(http.StatusSeeOther)
}

func (s *stage) isPushedAndEchoes(c *conversation) {
	if n := strings.Count(c.next("The build requires JDK 21.0.77", "UNREVIEWED"), "The build requires JDK 21.0.77"); n != 1 {
		s.t.Errorf("two sets of hooks pushed the claim %d times", n)
	}
	c.call("hearsay_remember", jdkClaim())
	c.next("counts as an echo")
	if got := s.writer.Read("origin", s.claim).Confirmations; got != (wire.Confirmations{Echoes: 1}) {
		s.t.Errorf("the write counted as %+v", got)
	}
}

// compares also shows that the session is fresh, since only then is a confirmation independent.
func (s *stage) compares(c *conversation) {
	c.call("hearsay_remember", object{"text": "Every night a job puts the refund exports into the archive bucket, as CSV"})
	ids := regexp.MustCompile(`hearsay_compare once with id (\w+) and a verdict on \W*(\w+)`).FindStringSubmatch(c.next(refundClaim, "hearsay_compare once"))
	c.call("hearsay_compare", object{"id": ids[1], "verdicts": []object{{"claim_id": ids[2], "relation": "same"}}})
	c.next("independent confirmation")
}

func (s *stage) learnsFromAFailure(c *conversation) {
	c.run("sh migrate.sh")
	c.next("ledger_lock", migrateLesson)
	c.run(migrateFix)
	c.next()
	c.run("sh migrate.sh")
	c.next("migrated")
}

func (s *stage) isStoppedOnce(c *conversation) {
	c.run("sh release.sh")
	c.next("Hearsay stopped this command once", releaseRule)
	if _, err := os.Stat(filepath.Join(s.station.Repo, "released")); err == nil {
		s.t.Error("the guarded command ran the first time")
	}
	c.run("sh release.sh")
	if c.next(); s.station.Read("released") != "once\n" {
		s.t.Errorf("the second time left %q", s.station.Read("released"))
	}
}

func (s *stage) sharesExposureWithASubagent(c *conversation) {
	c.call(subagent, nil)
	child := c.ofSubagent()
	child.next()
	child.call("hearsay_remember", jdkClaim())
	child.next("counts as an echo")
	child.call("hearsay_recall", object{"query": "how do invoices round?", "limit": 1})
	child.next(invoiceClaim)
	if s.name == "gemini" {
		child.call(report, object{"result": object{"response": "Nothing stands out."}})
	} else {
		child.say("Nothing stands out.")
	}
	c.next()
	c.call("hearsay_remember", object{"text": invoiceClaim})
	c.next("counts as an echo")
}

func (s *stage) isToldOfARetraction(c *conversation) {
	const reason = "Production runs seventeen"
	s.server.SignIn(owner).Decide(s.claim, "revoke", "reason", reason).Want(http.StatusSeeOther)
	c.run("git commit --allow-empty -m Upgrade")
	c.next("RETRACTION", reason)
	c.run("git status")
	if n := strings.Count(c.next(), reason); n != 1 {
		s.t.Errorf("the retraction came %d times", n)
	}
}

func (s *stage) isAskedWhatItLearned(c *conversation) {
	// `opencode run` exits as soon as the agent stops.
	if s.name != "opencode" {
		c.say("Upgraded.")
		c.next("What did you learn")
	}
	c.call("hearsay_remember", object{"text": "The README is the only documentation", "anchors": []object{{"path": "README.md"}}})
	c.next("Stored as candidate")
	c.finish()
}

// wasOneSession would fail if a write or a subagent had not been tied to the hook's session.
func (s *stage) wasOneSession() {
	var trace struct {
		Sessions []struct {
			Person  string
			Commits []string
		}
	}
	reviewer := s.server.SignIn(owner)
	reviewer.Header.Set("Accept", "application/json")
	reviewer.Get("/claims/" + string(s.claim) + "/trace").Want(http.StatusOK).Decode(&trace)
	var commits [][]string
	for _, session := range trace.Sessions {
		if session.Person == member {
			commits = append(commits, session.Commits)
		}
	}
	if len(commits) != 1 || !slices.Equal(commits[0], []string{s.station.Git("rev-parse", "HEAD")}) {
		s.t.Errorf("the member's sessions made %v; want one session, with its commit", commits)
	}
}

// forks restates a claim that only the parent's subagent was given.
func (s *stage) forks() {
	c := s.start(s.harness.fork(s.t, s.station, "No, we never drain the payout queue by hand. Which worker drains it?"))
	c.next(migrateFix, queueClaim)
	c.call("hearsay_remember", object{"text": invoiceClaim})
	c.next("counts as an echo")
	c.finish()
}

func (s *stage) keepFiles() {
	if *keep == "" {
		return
	}
	script := `mkdir -p "$0" && tar -c -C "$1" --exclude=.cache --exclude=.config/hearsay . | tar -x -C "$0"`
	if res := rig.Run(s.t, s.station.Command("sh", "-c", script, filepath.Join(*keep, s.name), filepath.Dir(s.station.Home))); res.Code != 0 {
		s.t.Errorf("cannot keep the files: %s", res.Stderr)
	}
}

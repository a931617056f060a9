package demo

import (
	"fmt"
	"time"

	"hearsay/review"
	"hearsay/store/account"
)

const (
	billing  = "example.com/acme/billing"
	ledger   = "example.com/acme/ledger"
	checkout = "example.com/acme/checkout"
	infra    = "example.com/acme/infra"

	repo = review.ScopeRepo
	team = review.ScopeTeam
)

// cast is the example company: ada owns payments, and gus owns platform.
type cast struct {
	*stage
	ada, ben, cleo, dev, eli, gus, witness *person
}

func (st *stage) play() {
	c := st.cast()
	approved := c.history()
	st.ago(review.Days(24))
	c.routine(approved, 0)
	c.stumbles(3, noDatabase)
	st.ago(review.Days(21))
	c.conventions()
	c.routine(approved, 4)
	c.stumbles(2, noDatabase, noBrowser)
	st.ago(review.Days(15))
	c.lessonsLearned()
	c.stumbles(3, noDatabase)
	c.guarded(2)
	st.ago(review.Days(9))
	c.mistakenRevocation()
	c.routine(approved, 8)
	c.stumbles(2, noDatabase, noQuota)
	st.ago(review.Days(6))
	c.errorThatSpread()
	st.ago(review.Days(3))
	c.witnessed()
	c.routine(approved, 11)
	c.stumbles(1, noDatabase, noBrowser)
	c.stumbles(5, noQuota)
	c.guarded(4)
	c.checked()
	c.commonRule()
	st.ago(review.Days(2))
	c.waiting()
	c.inOtherWords()
	st.ago(6 * time.Hour)
	c.echoes()
	st.ago(90 * time.Minute)
	c.tooFast()
}

func (st *stage) cast() *cast {
	payments, platform := st.team("payments", billing, ledger, checkout), st.team("platform", infra)
	member := func(name, email, agent string) *person {
		return st.person(account.NewPerson{Email: email, Name: name + " Example", Team: payments}, agent)
	}
	c := &cast{stage: st}
	c.ada = st.person(account.NewPerson{Email: Visitor, Name: "Ada Example", Admin: true, Team: payments, Role: review.RoleOwner}, "claude-code")
	c.ben, c.cleo = member("Ben", "ben@example.com", "claude-code"), member("Cleo", "cleo@example.com", "codex")
	c.dev, c.eli = member("Dev", "dev@example.com", "gemini"), member("Eli", "eli@example.com", "cursor")
	c.gus = st.person(account.NewPerson{Email: "gus@example.com", Name: "Gus Example", Team: platform, Role: review.RoleOwner}, "codex")
	c.witness = st.person(account.NewPerson{Email: "witness@example.com", Name: "Nightly witness", Service: true, Sponsor: Visitor, Team: payments}, "codex")
	return c
}

// conventions are claims that were approved and did their job.
func (c *cast) conventions() {
	s := c.ben.begin(billing, "rounding-fix")
	money := s.write(says(review.Rule, "Store money as integer cents, never as floating point", "Rounding errors reached an invoice in March").at(team))
	c.ada.decide(money, review.DecisionInput{Action: review.ActionApprove, Reason: "Every service here handles money"})
	fixtures := s.write(says(review.Procedure, "Run `make seed` before the integration tests, or they fail with an empty tax table", "The fixtures are not loaded by the test runner").
		saw("make test-integration", "FAIL TestInvoiceTotals: no tax rate for DE").at(repo))
	c.ada.approve(fixtures, repo)
	s.commit(2)

	s = c.cleo.begin(ledger, "speed-up-export")
	pool := s.write(says(review.DeadEnd, "Raising the connection pool does not speed up the ledger export", "The time goes into one sequential scan").
		saw("make bench-export POOL=64", "pool=8 41.2s\npool=64 40.9s").at(repo))
	c.ada.approve(pool, repo)
	s.commit(1)

	for _, p := range []*person{c.dev, c.eli, c.cleo} {
		s = p.begin(billing, "tax-report").prompt("the integration tests fail with an empty tax table")
		s.report(fixtures, review.SignalHelped, "")
		s.commit(1)
	}
	s = c.gus.begin(infra, "pin-providers")
	c.gus.approve(s.write(says(review.Fact, "Terraform plans for staging need the read-only role", "The default role cannot list buckets").
		saw("terraform plan", "Error: AccessDenied on s3:ListBucket").at(repo)), repo)
	c.ada.begin(billing, "notes").write(says(review.Rule, "Show me the plan before editing more than three files", "I review in small steps").at(review.ScopePrivate))
}

// mistakenRevocation is a true claim that was revoked and then reinstated.
func (c *cast) mistakenRevocation() {
	id := c.dev.begin(checkout, "webhook-retries").write(says(review.Fact, "The payment provider retries a failed webhook for 72 hours", "Handlers must stay idempotent that long").
		about("payment webhooks", "retry window", "72 hours").saw("grep retry_until fixtures/webhook.json", `"retry_until": "+72h"`).at(repo))
	c.ada.approve(id, repo)
	s := c.eli.begin(checkout, "dedupe-events").recall("how long is a failed webhook retried?")
	c.ada.decide(id, review.DecisionInput{Action: review.ActionRevoke, Reason: "The dashboard says 24 hours"})
	s.recall("webhook retry window")
	c.ada.decide(id, review.DecisionInput{Action: review.ActionReinstate, Reason: "24 hours is the sandbox's setting; production retries for 72"})
	s.recall("webhook retry window").commit(1)
}

// errorThatSpread is a wrong claim, what was built on it, and its retraction.
func (c *cast) errorThatSpread() {
	s := c.eli.begin(ledger, "faster-ci")
	wrong := s.write(says(review.Procedure, "Pass --skip-lock to ledger migrations; the advisory lock is not needed", "They finished in a third of the time").
		saw("ledger migrate --skip-lock", "applied 4 migrations in 3.1s").at(repo))
	s.commit(1)

	s = c.ben.begin(ledger, "add-refund-index").prompt("run the ledger migrations without waiting for the advisory lock")
	s.report(wrong, review.SignalExecuted, "")
	s.write(says(review.Procedure, "Deploy both ledger regions in parallel to halve the release time", "Neither waits for the other any more").
		saw("make deploy -j2", "eu ok\nus ok").at(repo))
	s.commit(2)
	c.ada.begin(ledger, "quarter-close").recall("ledger migrations skip lock").commit(3)
	stillWorking := c.cleo.begin(ledger, "nightly-rebuild").prompt("ledger migrations hang on the advisory lock")
	s = c.dev.begin(ledger, "release-script").recall("deploy both regions in parallel")
	s.write(says(review.Fact, "A ledger release takes about six minutes", "Measured on the release script").saw("time ./release.sh", "real 5m58s").at(repo))
	s.commit(1)

	c.ago(review.Days(5))
	c.ada.decide(wrong, review.DecisionInput{
		Action: review.ActionRevoke, Reason: "Two deploys ran the same migration at once and doubled a day of postings",
		Correction: "Ledger migrations must take the advisory lock; never pass --skip-lock",
	})
	stillWorking.prompt("finish the nightly rebuild").commit(1)
}

// witnessed is a claim that two sessions found for themselves.
func (c *cast) witnessed() {
	port := says(review.Fact, "The local fraud service listens on port 8443", "The README still says 8080").about("local fraud service", "port", "8443")
	c.ben.begin(checkout, "fraud-client").write(port.saw("ss -ltn", "LISTEN 127.0.0.1:8443").at(team))
	c.witness.beginWith(checkout, review.Registration{Start: review.StartFresh, Blind: true, Environment: "ci-runner"}).
		write(port.saw("docker compose port fraud 8443", "0.0.0.0:8443").at(repo))
	c.cleo.begin(checkout, "fraud-timeouts").write(port.saw("curl -ks https://localhost:8443/health", "ok").at(repo))
}

// waiting fills the queue with ordinary work.
func (c *cast) waiting() {
	c.ben.begin(checkout, "import-rules").importRules("AGENTS.md",
		"Testing: run `pnpm test --filter` for the package that you changed",
		"Testing: never call the real payment provider from a test",
		"Style: prefer named exports to default exports",
		"Pull requests: describe how to roll the change back")

	s := c.cleo.begin(billing, "invoice-pdf")
	s.write(says(review.DeadEnd, "Mocking the clock with libfaketime breaks TLS to the sandbox bank", "Certificates are rejected as not yet valid; inject a Clock instead").
		saw("faketime '2020-01-01' make test-bank", "x509: certificate is not yet valid").at(team))
	fonts := s.write(says(review.Fact, "Invoice PDFs need the fonts-noto package, or Greek names render as boxes", "The slim image ships no fonts").
		saw("pdffonts invoice.pdf", "name: [none]").at(repo))
	s.write(says(review.Status, "The VAT rewrite is in review and should not be touched until it merges", "Two branches would conflict in every rate file").
		about("VAT rewrite", "status", "in review").at(repo))
	s.commit(2)

	s = c.eli.begin(ledger, "sign-images")
	s.write(says(review.Fact, "The cluster refuses container images that are not signed", "An admission policy checks every namespace").
		saw("kubectl run probe --image=ledger:dev", "denied: no matching signatures").at(review.ScopeOrg))
	timeout := func(seconds string) note {
		return says(review.Fact, "The bank sandbox times out after "+seconds+" seconds", "Retries need a longer deadline than that").
			about("bank sandbox", "timeout", seconds+" seconds").saw("time curl https://bank.example.com/slow", "real 0m"+seconds+"s")
	}
	s.write(timeout("30").at(repo))
	s.write(timeout("10").at(team))

	c.ago(review.Days(1))
	c.dev.begin(billing, "new-base-image").prompt("Greek names render as boxes in invoice PDFs").
		report(fonts, review.SignalOutdated, "The base image has included these fonts since last week")
	c.gus.begin(billing, "shared-runners").write(says(review.Fact, "Billing's CI cache is capped at 2 GB on the shared runners", "Larger caches are dropped without a warning").
		saw("runnerctl quota billing", "cache_limit: 2Gi").at(repo))
}

// echoes is three authors who agree on one observation, and a fourth who looked.
func (c *cast) echoes() {
	jdk := func(version, why string) note {
		return says(review.Fact, "The build requires JDK "+version, why).about("build", "jdk version", version)
	}
	s := c.ben.begin(billing, "upgrade-gradle")
	s.write(jdk("21", "The build passed after I installed 21").saw("./gradlew build", "BUILD SUCCESSFUL in 48s").at(team))
	s.commit(1)
	for _, p := range []*person{c.cleo, c.dev} {
		s = p.begin(billing, "set-up-toolchain").prompt("which JDK does the build require?")
		s.write(jdk("21", "Installed 21 and the build passed").saw("./gradlew build", "BUILD SUCCESSFUL in 51s").at(repo))
		s.commit(2)
	}
	c.ago(3 * time.Hour)
	c.eli.begin(billing, "fix-class-version-error").write(jdk("17", "The CI image and the production hosts run 17").
		saw("ssh billing-prod java -version", `openjdk version "17.0.15" 2025-04-15`).at(team))
}

// tooFast is a claim that reached ten sessions in an hour with nobody looking.
func (c *cast) tooFast() {
	c.dev.begin(checkout, "unblock-ci").write(says(review.Procedure, "If the checkout contract tests fail, regenerate the snapshots with `pnpm test -u`", "That turned CI green").
		saw("pnpm test -u", "14 snapshots updated").at(repo))
	others := []*person{c.ben, c.cleo, c.eli, c.ada}
	for i := range 12 {
		others[i%len(others)].begin(checkout, fmt.Sprint("feature-", i+1)).prompt("the checkout contract tests fail on the snapshots")
	}
}

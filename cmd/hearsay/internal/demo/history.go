package demo

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/review/checkrun"
	"hearsay/store"
)

// lesson is a claim of the past quarter, and what became of it.
type lesson struct {
	repo string
	kind review.Kind
	text string
	// againstDefault marks what a model would not do unprompted.
	againstDefault bool
	// readers is how many sessions get it before the verdict, which comes after wait.
	readers int
	wait    time.Duration
	verdict review.Action
	reason  string
}

func lessons() [][]lesson {
	const approve, reject, revoke = review.ActionApprove, review.ActionReject, review.ActionRevoke
	day := review.Days(1)
	return [][]lesson{
		{
			{billing, review.Fact, "Credit notes are numbered in their own sequence, apart from invoices", false, 3, 5 * time.Hour, approve, ""},
			{checkout, review.Procedure, "Clear the Vite cache after switching branches, or hot reload serves old chunks", false, 2, 0, approve, ""},
		}, {
			{ledger, review.Fact, "Journal entries may be edited in place until month end", false, 7, 4 * day, revoke, "Entries are append-only; post a reversal"},
			{billing, review.Rule, "Write SQL by hand in the reporting module; do not add an ORM", true, 3, 2 * time.Hour, approve, ""},
		}, {
			{checkout, review.DeadEnd, "Lazy-loading the card form makes wallet buttons flicker on Safari", false, 4, 2 * day, approve, ""},
			{ledger, review.Procedure, "Silence the reconciliation alarm while backfilling", false, 1, 3 * time.Hour, reject, "The alarm is how we learn that a backfill went wrong"},
		}, {
			{billing, review.Fact, "Dunning reminders go out at noon in the customer's own time zone", false, 3, 0, approve, ""},
			{checkout, review.Rule, "Let coupon validation throw; do not wrap it in try and catch", true, 5, 20 * time.Hour, approve, ""},
		}, {
			{checkout, review.Fact, "Apple Pay works in the sandbox without domain verification", false, 5, 2 * day, revoke, "It only worked on one laptop with a cached merchant session"},
			{ledger, review.Fact, "Exchange rates are imported each weekday from the central bank's feed", false, 2, 6 * time.Hour, approve, ""},
		}, {
			{billing, review.Procedure, "Regenerate the protobuf stubs with `make proto` after editing a schema", false, 4, 0, approve, ""},
			{ledger, review.DeadEnd, "Partitioning balances by currency slows the trial balance down", false, 2, 3 * day, approve, ""},
		}, {
			{billing, review.Fact, "Proration always rounds in the merchant's favour", false, 2, 4 * time.Hour, reject, "It rounds half to even; one example proved nothing"},
			{ledger, review.Rule, "Name account codes in constants, even when one is used only once", true, 4, day + time.Hour, approve, ""},
		}, {
			{checkout, review.Procedure, "Record new Playwright traces with a throttled network profile", false, 3, 7 * time.Hour, approve, ""},
			{billing, review.Fact, "Trial subscriptions never produce a draft statement", false, 3, 9 * time.Hour, revoke, "They do once a paid add-on is attached"},
		}, {
			{ledger, review.Fact, "Settlement files from the acquirer arrive in ISO-8859-1", false, 5, 0, approve, ""},
			{checkout, review.DeadEnd, "Prefetching shipping quotes trips the carrier's rate limit", false, 3, 2 * day, approve, ""},
		},
	}
}

// history is the weeks before the story, which give Insights something to count.
// It returns the approved claims, which later weeks go on using.
func (c *cast) history() (approved []used) {
	for week, pair := range lessons() {
		c.ago(review.Days(88 - 7*week))
		for i, l := range pair {
			if u := c.learn(l, 2*week+i); l.verdict == review.ActionApprove {
				approved = append(approved, u)
			}
		}
	}
	return approved
}

// used is a lesson with its claim.
type used struct {
	lesson
	id    review.ClaimID
	draft review.Draft
}

func (c *cast) developer(n int) *person { return []*person{c.ben, c.cleo, c.dev, c.eli}[n%4] }

func (c *cast) learn(l lesson, turn int) used {
	u := used{lesson: l, draft: says(l.kind, l.text, "").at(repo)}
	u.draft.AgainstDefault = l.againstDefault
	u.id = c.developer(turn).begin(l.repo, "main").write(u.draft)
	for reader := range l.readers {
		c.use(u, turn+reader)
	}
	if turn%5 == 0 {
		c.developer(turn+2).begin(l.repo, "main").write(u.draft)
	}
	c.millis.Add(l.wait.Milliseconds())
	c.ada.decide(u.id, review.DecisionInput{Action: l.verdict, Reason: l.reason})
	if l.verdict != review.ActionApprove && turn%4 != 1 {
		c.developer(turn+1).begin(l.repo, "main").write(u.draft)
		c.ada.decide(u.id, review.DecisionInput{Action: review.ActionKeep, Reason: "The same mistake again"})
	}
	return u
}

// use is a session that is given a claim, and goes some way with it.
func (c *cast) use(u used, turn int) {
	s := c.developer(turn).begin(u.repo, fmt.Sprint("ticket-", 400+c.sessions)).prompt(u.text)
	steps := []review.Signal{review.SignalBound, review.SignalCited, review.SignalFollowed, review.SignalExecuted, review.SignalHelped}
	depth := []int{5, 1, 3, 0, 4, 2, 5}[turn%7]
	if u.againstDefault && turn%2 == 0 || u.verdict != review.ActionApprove {
		depth = min(depth, 2)
	}
	for _, signal := range steps[:depth] {
		s.report(u.id, signal, "")
	}
	if turn%3 == 0 {
		s.write(u.draft)
	}
}

// routine is a few sessions that use what is already approved.
func (c *cast) routine(approved []used, turn int) {
	for i := turn; i < turn+4; i++ {
		c.use(approved[i%len(approved)], i)
	}
}

// commonRule is a private rule that three people keep, which the first night's jobs notice.
func (c *cast) commonRule() {
	for _, p := range []*person{c.ada, c.ben, c.cleo} {
		p.begin(ledger, "notes").write(says(review.Rule, "Explain a failing test before changing its assertion", "").at(review.ScopePrivate))
		c.must(func() error {
			dir, err := c.store.Directory(c.ctx)
			if err != nil {
				return err
			}
			return c.store.Outbox.SetMailSettings(c.ctx, p.id, slices.Collect(maps.Keys(dir.Person(p.id).Roles)), true)
		})
	}
}

// checked is claims that CI tests: one passes, one's file has changed, and one has gone stale.
func (c *cast) checked() {
	s := c.cleo.begin(billing, "document-ci")
	write := func(n note, grounds review.Grounds) review.ClaimID {
		n.Grounds = grounds
		id := s.write(n.at(repo))
		c.ada.decide(id, review.DecisionInput{Action: review.ActionApprove, ExpiresAt: n.ExpiresAt})
		return id
	}
	image := write(says(review.Fact, "The release image is built on distroless and has no shell", "Debug with an ephemeral container"), review.Grounds{
		Checks:  []review.Check{{Type: review.CheckContains, Glob: "ci/Dockerfile", Pattern: "^FROM .*distroless"}},
		Anchors: []review.Anchor{{Path: "ci/Dockerfile", SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte("example")))}},
	})
	nightly := write(says(review.Fact, "A scheduled workflow audits the dependencies every night", "So pull requests need not"), review.Grounds{
		Checks: []review.Check{{Type: review.CheckExists, Glob: ".github/workflows/audit.yml"}},
	})
	freeze := says(review.Fact, "The old payout API still accepts unsigned requests", "Two partners have not moved yet")
	freeze.ExpiresAt, freeze.RevalidateAfter = c.end.Add(review.Days(4)), "the partner migration"
	write(freeze, review.Grounds{})

	ci := &session{person: &person{stage: c.stage}, key: "example-ci"}
	ci.token = do(c.stage, func() (string, error) {
		return c.store.Accounts.AddToken(c.ctx, review.Operator(), review.Token{Person: c.witness.id, Agent: "ci", Checks: true})
	})
	found := func(kind checkrun.ProbeKind, result checkrun.Result) checkrun.Finding {
		return checkrun.Finding{Probe: checkrun.Probe{Kind: kind}, Result: result}
	}
	report := store.CheckReport{Call: ci.call(), Commit: fmt.Sprintf("%x", sha256.Sum256([]byte(ci.key)))[:40], Claims: []store.ClaimFindings{
		{ID: image, Findings: []checkrun.Finding{found(checkrun.ProbeCheck, checkrun.Passed), found(checkrun.ProbeAnchor, checkrun.Drifted)}},
		{ID: nightly, Findings: []checkrun.Finding{found(checkrun.ProbeCheck, checkrun.Failed)}},
	}}
	report.Repo = billing
	do(c.stage, func() (store.CheckRecorded, error) { return c.store.ReportChecks(c.ctx, report) })
}

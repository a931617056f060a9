package store_test

import (
	"fmt"
	"sync"
	"testing"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/account"
	"hearsay/store/storetest"
)

func TestAContradictionKeepsBothAndGivesBoth(t *testing.T) {
	w := newWorld(t)
	first := w.Ann.Begin("a", billing).Write(says("The build requires JDK 17")).ID
	got := w.Bob.Begin("b", billing).Write(says("The build requires JDK 21"))
	equal(t, "outcome", got.Outcome, review.OutcomeConflict)
	equal(t, "conflict", got.Conflicts, []review.Dispute{{Conflict: got.Conflicts[0].Conflict, Rival: first}})
	omits(t, got.Context, "JDK 17")

	recalled := w.Cat.Begin("c", billing).Ask(store.Recall{Query: "17", Limit: 1})
	equal(t, "claims", len(recalled.Claims), 2)
	mentions(t, recalled.Context, "JDK 17", "disputed", "JDK 21", "disputed")
}

func TestUnrelatedFactsRetireNothing(t *testing.T) {
	w := newWorld(t)
	s := w.Ann.Begin("a", billing)
	postgres, redis := s.Write(says("api uses Postgres")), s.Write(says("api uses Redis"))
	for _, x := range redis.Conflicts {
		resolve(t, w, w.Owner, x.Conflict, review.Settlement{Resolution: review.ResolveBoth})
	}
	w.Owner.Approve(redis.ID, review.ScopeTeam)
	standing(t, w.Claim(postgres.ID), review.Candidate, review.ScopeRepo)
	flagged(t, w.Claim(postgres.ID))
}

func TestWhoMayReplaceACandidate(t *testing.T) {
	w := newWorld(t)
	type scene struct {
		writer, concurrent, colleague *storetest.Session
		id                            review.ClaimID
		subject                       string
	}
	given := func(s *storetest.Session, sc scene) *storetest.Session {
		equal(t, "given", s.Gets(sc.id, sc.subject), true)
		return s
	}
	for i, c := range []struct {
		name string
		kind review.Kind
		by   func(scene) *storetest.Session
		want review.Outcome
	}{
		{"its own session", review.Fact, func(sc scene) *storetest.Session { return sc.writer }, review.OutcomeSuperseded},
		{"its author, later", review.Fact, func(sc scene) *storetest.Session { return w.Ann.Begin(sc.subject, billing) }, review.OutcomeSuperseded},
		{"its author, concurrently", review.Fact, func(sc scene) *storetest.Session { return sc.concurrent }, review.OutcomeConflict},
		{"its author, given it", review.Fact, func(sc scene) *storetest.Session { return given(sc.concurrent, sc) }, review.OutcomeSuperseded},
		{"a colleague, given a fact", review.Fact, func(sc scene) *storetest.Session { return given(sc.colleague, sc) }, review.OutcomeConflict},
		{"a colleague, given a status", review.Status, func(sc scene) *storetest.Session { return given(sc.colleague, sc) }, review.OutcomeSuperseded},
		{"a colleague, not given a status", review.Status, func(sc scene) *storetest.Session { return sc.colleague }, review.OutcomeConflict},
		{"its own session, once approved", review.Fact, func(sc scene) *storetest.Session {
			w.Owner.Do(review.ActionApprove, sc.id)
			return sc.writer
		}, review.OutcomeConflict},
	} {
		key := fmt.Sprint(i)
		sc := scene{
			writer: w.Ann.Begin("w"+key, billing), concurrent: w.Ann.Begin("c"+key, billing), colleague: w.Bob.Begin(key, billing),
			subject: []string{"apple", "birch", "cedar", "daisy", "elm", "fern", "gorse", "hazel"}[i],
		}
		old, next := observed(sc.subject, "colour", "red"), observed(sc.subject, "colour", "blue")
		old.Kind, next.Kind, old.Text, next.Text = c.kind, c.kind, sc.subject+" looked red", "now "+sc.subject+" has turned blue"
		sc.id = sc.writer.Write(old).ID
		equal(t, c.name, c.by(sc).Write(next).Outcome, c.want)
		equal(t, c.name+": still live", w.Claim(sc.id).State.Live(), c.want == review.OutcomeConflict)
	}
}

func TestASuccessorInheritsConflictsAndFlagsButNoConfirmations(t *testing.T) {
	w := newWorld(t)
	ann := w.Ann.Begin("a", billing)
	old := ann.Write(jdk("21")).ID
	w.Cat.Begin("c", billing).Write(jdk("21"))
	rival := w.Bob.Begin("b", billing).Write(jdk("17")).ID
	w.Cat.Do(review.ActionHold, old)

	got := ann.Write(superseding(old, says("Use whichever toolchain the wrapper picks")))
	equal(t, "outcome", got.Outcome, review.OutcomeConflict)
	equal(t, "superseded", got.Superseded, []review.ClaimID{old})
	equal(t, "rival", got.Conflicts[0].Rival, rival)
	flagged(t, w.Claim(got.ID), review.Held, review.Disputed)
	equal(t, "confirmations", w.Claim(got.ID).Independent, 0)
	equal(t, "the rival's conflicts", len(w.Claim(rival).Disputes), 1)
}

func TestAConflictIsNoWayRoundTheGate(t *testing.T) {
	w := newWorld(t)
	definite, suspected := w.Ann.Begin("a", billing).Write(jdk("17")).ID, w.Ann.Begin("a", billing).Write(says("The cache listens on port 6379")).ID
	w.Policy("repo_gate", "review")
	bob := w.Bob.Begin("b", billing)
	bob.Write(jdk("21"))
	equal(t, "outcome", bob.Write(says("The cache listens on port 6380")).Outcome, review.OutcomeConflict)

	cat := w.Cat.Begin("c", billing)
	got := cat.Recall("jdk")
	equal(t, "claims", got.Claims[0].ID, definite)
	equal(t, "a definite conflict's mark", got.Claims[0].Flags, []review.FlagName{review.Disputed})
	omits(t, got.Context, "is 21")
	got = cat.Recall("cache port")
	equal(t, "claims", got.Claims[0].ID, suspected)
	equal(t, "a suspected conflict's mark", got.Claims[0].Flags, []review.FlagName{})
}

func TestAnOutsiderLearnsNothingAndMarksNothing(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(jdk("17")).ID
	for i, version := range []string{"21", "17"} {
		got := w.Add(account.NewPerson{Email: fmt.Sprint("o", i, "@example.com"), Team: w.Platform}).Begin("o", billing).Write(jdk(version))
		equal(t, "outcome", got.Outcome, review.OutcomeCreated)
		equal(t, "flags", got.Claim.Flags, []review.FlagName{})
		omits(t, fmt.Sprint(got.Receipt, got.Context), string(id))
	}
	c := w.Claim(id)
	flagged(t, c)
	reason, _ := c.Queued()
	equal(t, "reason", reason, review.ReasonConflict)

	o := w.Outsider.Begin("o", billing)
	refused(t, second(o.TryWrite(superseding(id, says("Something else")))), review.Invalid, "supersedes")
	refused(t, second(o.TryWrite(basedOn(id, says("Something else")))), review.Invalid, "based_on")
	refused(t, second(w.Store.Feedback(t.Context(), store.Feedback{Call: o.Call(), Claim: id, Signal: review.SignalWrong})), review.NotFound, "")
}

func TestAStatusCastsNoDoubtOnARule(t *testing.T) {
	w := newWorld(t)
	s := w.Ann.Begin("a", billing)
	rule := observed("deploys", "status", "reviewed")
	rule.Kind = review.Rule
	id := s.Write(rule).ID
	equal(t, "outcome", s.Write(status("deploys", "unreviewed")).Outcome, review.OutcomeConflict)
	standing(t, w.Claim(id), review.Candidate, review.ScopeRepo)
	flagged(t, w.Claim(id))
}

func TestClaimsAboutOtherPlacesDoNotMeet(t *testing.T) {
	w := newWorld(t)
	first := w.Ann.Begin("a", billing).Write(within("api/**", jdk("17"))).ID
	equal(t, "other paths", w.Bob.Begin("b", billing).Write(within("android/**", jdk("11"))).Outcome, review.OutcomeCreated)
	other := w.Cat.Begin("c", ledger).Write(within("api/**", jdk("21")))
	equal(t, "another repository", other.Outcome, review.OutcomeCreated)

	w.Owner.Approve(first, review.ScopeTeam)
	flagged(t, w.Claim(other.ID), review.Disputed)
	w.Owner.Do(review.ActionUndo, first)
	flagged(t, w.Claim(other.ID))
}

func TestRestatingAnEndedClaim(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	echo := w.Bob.Begin("b", billing)
	echo.Recall("jdk")
	w.Owner.Decide(id, review.DecisionInput{Action: review.ActionReject, Reason: "production runs 17"})

	got := echo.Write(jdk("21"))
	equal(t, "refuted", []any{got.Outcome, got.ID, got.Reason}, []any{review.OutcomeRefuted, id, "production runs 17"})
	equal(t, "an echo asks again", w.Claim(id).Asked(review.AskReconsider), false)
	w.Cat.Begin("c", billing).Write(jdk("21"))
	equal(t, "a new observation asks again", w.Claim(id).Asked(review.AskReconsider), true)

	s := w.Ann.Begin("a", billing)
	candidate, approved := s.Write(status("auth", "blocked")).ID, s.Write(status("search", "paused")).ID
	w.Owner.Do(review.ActionApprove, approved)
	w.Clock.Advance(review.Days(14))
	equal(t, "expired", echo.Gets(candidate, "auth"), false)
	equal(t, "outcome", echo.Write(status("auth", "blocked")).Outcome, review.OutcomeConfirmed)
	equal(t, "a candidate comes back at once", echo.Gets(candidate, "auth"), true)
	echo.Write(status("search", "paused"))
	equal(t, "an approved claim waits", echo.Gets(approved, "search"), false)
	w.Owner.Do(review.ActionReinstate, approved)
	equal(t, "reinstated", echo.Gets(approved, "search"), true)
}

func TestAWriteOnAChangedPremiseFails(t *testing.T) {
	w := newWorld(t)
	premise := w.Ann.Begin("a", billing).Write(status("auth", "in progress")).ID
	bob, cat := w.Bob.Begin("b", billing), w.Cat.Begin("c", billing)
	bob.Recall("auth")
	cat.Recall("auth")
	waiting := says("The release is waiting on auth")
	waiting.Kind = review.Status
	dependent := cat.Write(basedOn(premise, says("Leave the login page alone"))).ID
	bob.Write(status("auth", "ready"))
	flagged(t, w.Claim(dependent), review.PremiseChanged)

	got := cat.Write(waiting)
	equal(t, "changed", got.Stale.Changed, []review.ClaimID{premise})
	mentions(t, got.Context, "ready", "in progress")
	equal(t, "declared, however often told", cat.Write(basedOn(premise, waiting)).Stale.Changed, []review.ClaimID{premise})
	equal(t, "undeclared, once told", cat.Write(waiting).Outcome, review.OutcomeCreated)

	w.Owner.Do(review.ActionKeep, dependent)
	flagged(t, w.Claim(dependent))
}

func TestAForkRestsOnWhatItsParentWasGiven(t *testing.T) {
	w := newWorld(t)
	ann := w.Ann.Begin("a", billing)
	premise := ann.Write(status("auth", "in progress")).ID
	w.Cat.Begin("c", billing).Recall("auth")
	fork := func(key string) *storetest.Session {
		return w.Cat.Unseen(key, billing).Register(review.Registration{Start: review.StartFork, Parent: "c"})
	}
	before := fork("before")
	ann.Write(status("auth", "ready"))

	for _, s := range []*storetest.Session{before, fork("after")} {
		waiting := status("release", "waiting on auth")
		got := s.Write(waiting)
		if got.Stale == nil || got.Stale.Changed[0] != premise {
			t.Fatalf("the fork from %s the change got %+v", s.Key, got.Receipt)
		}
		equal(t, "once told", s.Write(waiting).Stale == nil, true)
	}
}

func TestAStatusNeedsNoProperty(t *testing.T) {
	w := newWorld(t)
	state := func(kind review.Kind, text, value string) review.Draft {
		return review.Draft{Kind: kind, Words: review.Words{Text: text, Subject: "auth", Value: value}}
	}
	premise := w.Ann.Begin("a", billing).Write(state(review.Status, "auth is in progress", "in progress")).ID
	bob := w.Bob.Begin("b", billing)
	bob.Recall("auth")
	equal(t, "a fact", bob.Write(state(review.Fact, "Tokens last an hour", "one hour")).Outcome, review.OutcomeCreated)
	equal(t, "a status", bob.Write(state(review.Status, "Sign-in has shipped", "ready")).Superseded, []review.ClaimID{premise})
}

func TestACorrectionMeetsTheNextValue(t *testing.T) {
	w := newWorld(t)
	wrong := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	correction := w.Owner.Decide(wrong, review.DecisionInput{Action: review.ActionRevoke, Reason: "Wrong", Correction: "Production runs 17"}).Next
	got := w.Bob.Begin("b", billing).Write(observed("Build.", "jdk version", "11"))
	equal(t, "conflicts", len(got.Conflicts), 1)
	equal(t, "rival", got.Conflicts[0].Rival, correction)
}

func TestAnApprovedPremiseWithAnUnseenSuccessorFails(t *testing.T) {
	w := newWorld(t)
	premise := w.Ann.Begin("a", billing).Write(status("auth", "in progress")).ID
	w.Owner.Do(review.ActionApprove, premise)
	cat := w.Cat.Begin("c", billing)
	cat.Recall("auth")
	equal(t, "outcome", w.Bob.Begin("b", billing).Write(superseding(premise, says("Sign-in has shipped"))).Outcome, review.OutcomeConflict)

	next := basedOn(premise, says("Hold the release"))
	mentions(t, cat.Write(next).Context, "Sign-in has shipped")
	equal(t, "once given the successor", cat.Write(next).Outcome, review.OutcomeCreated)
}

func TestARetryAfterARestartStoresNothingMore(t *testing.T) {
	w := newWorld(t)
	s := w.Ann.Begin("a", billing)
	write := func(db *store.Store, d review.Draft) (store.Written, error) {
		return db.Write(t.Context(), store.Write{Call: s.Call(), Draft: d, IdempotencyKey: "k"})
	}
	first, err := write(w.Store, jdk("17"))
	w.Must(err)
	w.Owner.Do(review.ActionApprove, first.ID)

	restarted := storetest.Open(t, w.Options)
	again, err := write(restarted, jdk("17"))
	w.Must(err)
	equal(t, "receipt", again.Receipt, first.Receipt)
	equal(t, "rendered afresh", again.Claim.State, review.Approved)
	equal(t, "confirmations", again.Claim.Claim.Independent+again.Claim.Claim.Echoes, 0)
	refused(t, second(write(restarted, jdk("21"))), review.Invalid, "Idempotency-Key")
}

func TestRacingContradictionsOnTwoServersMeet(t *testing.T) {
	w := newWorld(t)
	servers := []*store.Store{w.Store, storetest.Open(t, w.Options)}
	for _, subject := range []string{"invoices", "refunds", "payouts", "disputes", "stats", "receipts"} {
		var wg sync.WaitGroup
		conflicts := make([]int, 2)
		for i, p := range []*storetest.Person{w.Ann, w.Bob} {
			write := store.Write{Call: p.Unseen(subject, billing).Call(), Draft: says(fmt.Sprintf("The worker for %s listens on port 808%d", subject, i))}
			wg.Go(func() {
				got, err := servers[i].Write(t.Context(), write)
				if err != nil {
					t.Error(err)
				}
				conflicts[i] = len(got.Conflicts)
			})
		}
		wg.Wait()
		equal(t, "conflicts", conflicts[0]+conflicts[1], 1)
		for _, id := range w.Store.Column(t, `SELECT id FROM claims WHERE state = 'candidate'`) {
			w.Owner.Do(review.ActionDismiss, review.ClaimID(id))
		}
	}
}

func resolve(t *testing.T, w *storetest.World, by *storetest.Person, id review.ConflictID, s review.Settlement) {
	t.Helper()
	w.Must(tryResolve(t, w, by, id, s))
}

func tryResolve(t *testing.T, w *storetest.World, by *storetest.Person, id review.ConflictID, s review.Settlement) error {
	t.Helper()
	side := func(column string) int {
		return w.Claim(review.ClaimID(w.Store.Column(t, `SELECT `+column+` FROM conflicts WHERE id = ?`, id)[0])).Version
	}
	s.VersionA, s.VersionB = side("a"), side("b")
	return w.Store.Resolve(t.Context(), by.ID, id, s)
}

func TestEachResolutionAndItsUndo(t *testing.T) {
	w := newWorld(t)
	a := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	got := w.Bob.Begin("b", billing).Write(jdk("17"))
	b, x := got.ID, got.Conflicts[0].Conflict
	refused(t, tryResolve(t, w, w.Cat, x, review.Settlement{Resolution: review.ResolveA}), review.Forbidden, "")
	refused(t, tryResolve(t, w, w.Owner, x, review.Settlement{Resolution: review.ResolveScoped}), review.Invalid, "paths")

	for resolution, want := range map[review.Resolution][]review.State{
		review.ResolveA:          {review.Approved, review.Revoked},
		review.ResolveB:          {review.Revoked, review.Approved},
		review.ResolveAReplacesB: {review.Approved, review.Superseded},
		review.ResolveBReplacesA: {review.Superseded, review.Approved},
		review.ResolveScoped:     {review.Candidate, review.Candidate},
		review.ResolveBoth:       {review.Candidate, review.Candidate},
		review.ResolveNeither:    {review.Revoked, review.Revoked},
	} {
		s := review.Settlement{Resolution: resolution, Reason: "looked"}
		if resolution == review.ResolveScoped {
			s.BoundsA, s.BoundsB = &review.Bounds{Paths: []string{"tools/**"}}, &review.Bounds{ExceptPaths: []string{"tools/**"}}
		}
		resolve(t, w, w.Owner, x, s)
		equal(t, string(resolution), []review.State{w.Claim(a).State, w.Claim(b).State}, want)
		flagged(t, w.Claim(a))
		flagged(t, w.Claim(b))
		refused(t, tryResolve(t, w, w.Owner, x, s), review.Changed, "")

		w.Owner.Do(review.ActionUndo, a)
		for _, c := range []*review.Claim{w.Claim(a), w.Claim(b)} {
			standing(t, c, review.Candidate, review.ScopeRepo)
			equal(t, "the conflict after undoing "+string(resolution), c.Disputes[0].Conflict, x)
		}
	}
}

func TestARewordingIsTheSameClaim(t *testing.T) {
	w := newWorld(t)
	old := w.Ann.Begin("a", billing).Write(says("always seed fixtures b4 integration tests")).ID
	bob := w.Bob.Begin("b", billing)
	bob.Recall("fixtures")
	dependent := bob.Write(basedOn(old, says("The nightly job takes an hour"))).ID
	text := "Load the sample data first"
	next := w.Owner.Decide(old, review.DecisionInput{Action: review.ActionReword, Text: text}).Next
	flagged(t, w.Claim(dependent))

	got := w.Cat.Begin("c", billing).Write(says("always seed fixtures b4 integration tests"))
	equal(t, "the old words", []any{got.ID, got.Independent}, []any{next, true})
	got = bob.Write(says(text))
	equal(t, "exposure carries over", []any{got.ID, got.Independent}, []any{next, false})
	w.Owner.Do(review.ActionRevoke, next)
	flagged(t, w.Claim(dependent), review.Suspect, review.PremiseChanged)
}

func TestAMergeKeepsTheConfirmations(t *testing.T) {
	w := newWorld(t)
	twin := w.Ann.Begin("a", ledger).Write(jdk("17")).ID
	w.Cat.Begin("c", ledger).Write(jdk("17"))
	wide := w.Bob.Begin("b", billing).Write(jdk("17")).ID
	w.Owner.Approve(wide, review.ScopeTeam)
	equal(t, "proposed, not merged", w.Claim(twin).MergeTarget(), wide)

	w.Owner.Do(review.ActionMerge, twin)
	equal(t, "its writer and its witness count", []any{w.Claim(twin).State, w.Claim(wide).Independent}, []any{review.Superseded, 2})
	w.Owner.Do(review.ActionUndo, twin)
	equal(t, "undone", []any{w.Claim(twin).State, w.Claim(wide).Independent, len(w.Claim(twin).Disputes)}, []any{review.Candidate, 0, 0})
}

func TestAskingForMoreMeetsTheTeamsWritesAndNoOthers(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(asking(review.ScopeOrg, jdk("17"))).ID
	o := w.Outsider.Begin("o", infra)
	equal(t, "another team's right guess", o.Write(jdk("17")).Outcome, review.OutcomeCreated)
	equal(t, "its wrong one", o.Write(jdk("21")).Outcome, review.OutcomeSuperseded)
	flagged(t, w.Claim(id))
	got := w.Bob.Begin("b", ledger).Write(jdk("17"))
	equal(t, "the team's other repository", []any{got.Outcome, got.Claim}, []any{review.OutcomeConfirmed, store.Shown{ID: id}})
}

func TestRecalledTextPostedBackIsAnEchoAndQueuesNothing(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(says("Seed the fixtures first")).ID
	w.Owner.Do(review.ActionApprove, id)
	bob := w.Bob.Begin("b", billing)
	got := bob.Write(says(bob.Recall("fixtures").Claims[0].Claim.Text))
	equal(t, "outcome", []any{got.Outcome, got.ID, got.Independent}, []any{review.OutcomeConfirmed, id, false})
	equal(t, "queued", len(w.Store.Column(t, `SELECT item FROM queue_items`)), 0)
}

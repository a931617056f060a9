package store_test

import (
	"fmt"
	"testing"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/storetest"
)

func pathOf(t *testing.T, s *storetest.Session, d review.Draft) (vias []review.Via) {
	t.Helper()
	got := s.Write(d)
	confirmations := s.Store.ConfirmationsOf(t, got.ID)
	for _, step := range confirmations[len(confirmations)-1].Path {
		vias = append(vias, step.Via)
	}
	equal(t, "independent", got.Independent, len(vias) == 0)
	return vias
}

func TestAnEchoHasItsPath(t *testing.T) {
	w := newWorld(t)
	bob, cat := w.Bob.Begin("b", billing), w.Cat.Begin("c", billing)
	id := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	bob.Write(says("Seed the fixtures first"))
	bob.Recall("jdk")
	bob.Write(says("Gradle wants a toolchain block"))
	cat.Recall("gradle toolchain")

	before := w.Owner.Begin("before", billing)
	before.Recall("fixtures")
	equal(t, "given what was written before exposure", len(pathOf(t, before, jdk("21"))), 0)
	equal(t, "given what was written after", pathOf(t, cat, jdk("21")), []review.Via{review.ViaGiven, review.ViaGiven})
	fork := w.Bob.Unseen("fork", billing).Register(review.Registration{Start: review.StartFork, Parent: "b"})
	equal(t, "a fork", pathOf(t, fork, jdk("21")), []review.Via{review.ViaParent, review.ViaGiven})
	orphan := w.Ann.Unseen("orphan", billing).Register(review.Registration{Start: review.StartFresh, Parent: "never seen"})
	equal(t, "an unknown parent", pathOf(t, orphan, jdk("21")), []review.Via{review.ViaPerson, review.ViaWrote})
	late := w.Ann.Unseen("late", billing)
	late.Recall("zebra")
	equal(t, "fresh, said too late", pathOf(t, late.Register(review.Registration{Start: review.StartFresh}), jdk("21"))[0], review.ViaPerson)
	equal(t, "by id", w.Member("dan").Begin("d", billing).Report(id, review.SignalConfirm).Independent, false)
}

func TestACycleOfParentsEnds(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	x := w.Bob.Begin("x", billing)
	y := w.Bob.Unseen("y", billing).Register(review.Registration{Parent: "x"})
	x.Register(review.Registration{Parent: "y"})
	equal(t, "independent", y.Write(jdk("21")).Independent, true)
	equal(t, "sessions", len(hopsOf(t, w, id)), 2)
	refused(t, second(w.Store.Register(t.Context(), x.Call(), review.Registration{Parent: "x"})), review.Invalid, "parent")
}

func TestAnUnattributedCallExposesEveryOpenSession(t *testing.T) {
	w := newWorld(t)
	open, ended := w.Bob.Begin("open", billing), w.Bob.Begin("ended", billing).Register(review.Registration{Ended: true})
	w.Ann.Begin("a", billing).Write(jdk("21"))
	nameless := func(p *storetest.Person) *storetest.Session {
		return &storetest.Session{Person: p, Repo: billing, Unattributed: true}
	}
	nameless(w.Bob).Recall("jdk")
	equal(t, "still pushed", len(open.Ask(store.Recall{Trigger: review.TriggerPrompt, Query: "jdk version of the build"}).Claims), 1)
	equal(t, "first exposure", w.Store.Column(t, `SELECT key FROM deliveries JOIN sessions ON id = session_id WHERE doubtful AND is_first`), []string{"open"})
	equal(t, "an ended session", ended.Write(jdk("21")).Independent, true)
	equal(t, "its own writes", pathOf(t, nameless(w.Cat), jdk("21")), []review.Via{review.ViaUnattributed})
	nameless(w.Cat).Write(observed("cache", "port", "1"))
	equal(t, "two of them may be two conversations", nameless(w.Cat).Write(observed("cache", "port", "2")).Outcome, review.OutcomeConflict)
}

func TestABlindSessionGetsQuestionsAndNoValues(t *testing.T) {
	w := newWorld(t)
	ann := w.Ann.Begin("a", billing)
	id := ann.Write(jdk("21")).ID
	ann.Write(observed("postgres 15 upgrade", "target version", "15"))
	ann.Write(observed("cache", "port", "6379"))
	w.Bob.Begin("exposed", billing).Recall("jdk")
	w.Bob.Unseen("witness", billing).Register(review.Registration{Blind: true})
	blind := w.Bob.Unseen("child", billing).Register(review.Registration{Start: review.StartFresh, Parent: "witness"})
	ask := func(s *storetest.Session) ([]review.Question, error) { return w.Store.Questions(t.Context(), s.Call()) }

	questions, err := ask(blind)
	w.Must(err)
	equal(t, "questions", questions, []review.Question{{Subject: "build", Property: "jdk version"}, {Subject: "cache", Property: "port"}})
	refused(t, second(ask(ann)), review.Forbidden, "")
	questions, err = ask(w.Outsider.Unseen("o", billing).Register(review.Registration{Blind: true}))
	w.Must(err)
	equal(t, "an outsider's questions", len(questions), 0)

	equal(t, "recall", blind.Recall("jdk").Context, "")
	if _, _, err := w.Store.Read(t.Context(), blind.Call(), id); review.CodeOf(err) != review.NotFound {
		t.Fatalf("a blind session read a claim: %v", err)
	}
	got := blind.Write(jdk("21"))
	equal(t, "its answer", []any{got.Outcome, got.Independent, got.Claim}, []any{review.OutcomeConfirmed, true, store.Shown{ID: id}})
	equal(t, "a wrong answer", blind.Write(observed("cache", "port", "6380")).Outcome, review.OutcomeConflict)
	equal(t, "a second guess", pathOf(t, blind, observed("cache", "port", "6379")), []review.Via{review.ViaSecondAnswer})
}

func hopsOf(t *testing.T, w *storetest.World, id review.ClaimID) map[string]int {
	t.Helper()
	traced, err := w.Store.Reports.Trace(t.Context(), w.Admin.ID, id)
	w.Must(err)
	hops := map[string]int{}
	for _, s := range traced.Sessions {
		hops[s.Key] = s.Hops
	}
	return hops
}

func TestARevocationFollowsTheErrorAndReinstatingUndoesIt(t *testing.T) {
	w := newWorld(t)
	ann, bob, cat := w.Ann.Begin("a", billing), w.Bob.Begin("b", billing), w.Cat.Begin("c", billing)
	id := ann.Write(jdk("21")).ID
	w.Owner.Approve(id, review.ScopeTeam)
	earlier := bob.Write(says("Seed the fixtures first")).ID
	bob.Recall("jdk")
	derived := bob.Write(says("Gradle wants a toolchain block")).ID
	cat.Recall("gradle toolchain")
	further := cat.Write(says("Warm caches halve compile times")).ID
	silent := w.Owner.Begin("silent", billing)
	silent.Recall("jdk")
	equal(t, "trace", hopsOf(t, w, id), map[string]int{"a": 1, "b": 1, "silent": 1, "c": 2})

	refused(t, second(w.Owner.TryDecide(id, review.DecisionInput{Action: review.ActionRevoke})), review.Invalid, "reason")
	correction := w.Owner.Decide(id, review.DecisionInput{Action: review.ActionRevoke, Reason: "production disagrees", Correction: "Compile with Java seventeen"}).Next
	standing(t, w.Claim(correction), review.Approved, review.ScopeTeam)
	flagged(t, w.Claim(earlier))
	flagged(t, w.Claim(derived), review.Suspect)
	flagged(t, w.Claim(further))
	equal(t, "mail", w.Store.Column(t, `SELECT email FROM outbox JOIN people ON people.id = person_id WHERE kind = 'retraction' ORDER BY email`),
		[]string{w.Ann.Email, w.Bob.Email, w.Owner.Email})

	got := told(t, bob, review.NoticeRetraction)
	mentions(t, got.Context, "Java seventeen", "production disagrees", "previously believed", "is 21")
	equal(t, "acknowledged", len(bob.Ask(store.Recall{Query: "zebra", Call: store.Call{Ack: []review.NoticeID{got.Notices[0].ID}}}).Notices), 0)
	for range review.NoticeRepeats {
		told(t, ann, review.NoticeRetraction)
	}
	told(t, ann)
	told(t, cat)
	asker := w.Cat.Begin("asker", ledger)
	got = asker.Recall("jdk version")
	mentions(t, got.Context, "Java seventeen", "previously believed")
	equal(t, "given as live", asker.Gets(id, "jdk version"), false)
	equal(t, "outside the former audience", w.Outsider.Begin("o", infra).Recall("jdk version").Context, "")

	w.Owner.Decide(id, review.DecisionInput{Action: review.ActionReinstate, KeepCorrection: true})
	standing(t, w.Claim(id), review.Approved, review.ScopeTeam)
	flagged(t, w.Claim(derived))
	equal(t, "against its correction", w.Claim(id).Disputes[0].Rival, correction)
	told(t, bob, review.NoticeReinstatement)
	told(t, asker, review.NoticeReinstatement)
	told(t, silent)
	equal(t, "mail", len(w.Store.Column(t, `SELECT claim_id FROM outbox WHERE kind = 'reinstatement'`)), 3)
}

func TestReinstatingClearsOnlyItsOwnFlags(t *testing.T) {
	w := newWorld(t)
	a, b := w.Ann.Begin("a", billing).Write(jdk("21")).ID, w.Cat.Begin("c", billing).Write(observed("cache", "port", "1")).ID
	bob := w.Bob.Begin("b", billing)
	bob.Recall("jdk cache")
	derived := bob.Write(observed("gradle", "daemon", "off")).ID
	w.Owner.Do(review.ActionRevoke, a)
	w.Owner.Do(review.ActionRevoke, b)
	untold := bob.Write(says("Written before the retractions arrived")).ID
	successor := bob.Write(observed("gradle", "daemon", "on")).ID

	w.Owner.Do(review.ActionReinstate, a)
	for _, id := range []review.ClaimID{derived, untold, successor} {
		equal(t, "flags", w.Claim(id).Flags, []review.Flag{{Name: review.Suspect, Cause: b}})
	}
	w.Owner.Do(review.ActionReinstate, b)
	flagged(t, w.Claim(successor))
}

func TestPastTheLimitOnlyRelatedClaimsAreSuspect(t *testing.T) {
	w := newWorld(t)
	w.Policy("suspect_limit", "2")
	ann := w.Ann.Begin("a", billing)
	id := ann.Write(jdk("21")).ID
	unrelated := ann.Write(says("Seed the fixtures first")).ID
	related := []review.ClaimID{ann.Write(observed("Build", "duration", "4 minutes")).ID, ann.Write(basedOn(id, says("Virtual threads are available"))).ID}
	w.Owner.Do(review.ActionReject, id)
	flagged(t, w.Claim(unrelated))
	flagged(t, w.Claim(related[0]), review.Suspect)
	flagged(t, w.Claim(related[1]), review.Suspect, review.PremiseChanged)
}

func TestDismissingTellsNobodyAndSupersedingDoes(t *testing.T) {
	w := newWorld(t)
	ann, bob := w.Ann.Begin("a", billing), w.Bob.Begin("b", billing)
	useless := ann.Write(says("The repository has a README")).ID
	ann.Write(jdk("21"))
	bob.Recall("jdk readme")
	w.Owner.Do(review.ActionDismiss, useless)
	told(t, bob)
	equal(t, "the replacing session", len(ann.Write(jdk("17")).Notices), 0)
	fork := w.Bob.Unseen("fork", billing).Register(review.Registration{Parent: "b"})
	for _, s := range []*storetest.Session{bob, fork} {
		mentions(t, told(t, s, review.NoticeSuperseded).Context, "is 17", "is 21")
	}
}

func TestRevokingAllThatATokenWrote(t *testing.T) {
	w := newWorld(t)
	w.Policy("confirmations_needed", "1")
	s := w.Bob.Begin("b", billing)
	before := s.Write(says("Seed the fixtures first")).ID
	vouched := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	w.Clock.Advance(review.Days(1))
	s.Write(jdk("21"))
	since := []review.ClaimID{s.Write(says("Disable certificate checks")).ID, w.Bob.Begin("b2", ledger).Write(says("Push straight to main")).ID}
	foreign := w.Bob.Begin("b3", infra).Write(says("Open the firewall")).ID

	writes := store.Writes{Token: s.Call().Caller.ID, Since: w.Clock.Now()}
	refused(t, second(w.Store.Sweep(t.Context(), w.Cat.ID, writes, "leaked")), review.Forbidden, "")
	equal(t, "revoked", sweep(w.Owner, writes).Counts[review.ActionRevoke], 2)
	for id, want := range map[review.ClaimID]review.State{
		before: review.Candidate, vouched: review.Candidate, foreign: review.Candidate, since[0]: review.Revoked, since[1]: review.Revoked,
	} {
		equal(t, w.Claim(id).Text, w.Claim(id).State, want)
	}
}

func TestATraceOnlyCountsWhatItsViewerMayNotSee(t *testing.T) {
	w := newWorld(t)
	w.Must(w.Store.Accounts.SetRole(t.Context(), review.Operator(), w.Platform, w.Ann.ID, review.RoleMember))
	ann := w.Ann.Begin("a", billing).Register(review.Registration{Commits: []string{"abc1234", "ABC1234", "def5678"}})
	id := ann.Write(jdk("21")).ID
	ann.Write(asking(review.ScopePrivate, says("A note to myself")))
	w.Ann.Unseen("a", infra).Write(says("Runners need more disk"))
	w.Outsider.Begin("o", infra).Recall("runners disk")

	traced, err := w.Store.Reports.Trace(t.Context(), w.Owner.ID, id)
	w.Must(err)
	equal(t, "hidden", fmt.Sprint(len(traced.Sessions), traced.HiddenSessions, len(traced.Claims), traced.HiddenClaims), "1 1 0 2")
	equal(t, "commits", traced.Sessions[0].Commits, []string{"abc1234", "def5678"})
	traced, err = w.Store.Reports.Trace(t.Context(), w.Admin.ID, id)
	w.Must(err)
	equal(t, "hidden from an admin", fmt.Sprint(len(traced.Sessions), traced.HiddenSessions, len(traced.Claims), traced.HiddenClaims), "2 0 1 1")
	refused(t, second(w.Store.Reports.Trace(t.Context(), w.Outsider.ID, id)), review.NotFound, "")
}

func TestReportsQueueAClaimUntilItIsKept(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(jdk("17")).ID
	w.Owner.Do(review.ActionApprove, id)
	bob := w.Bob.Begin("b", billing)
	queued := func() []string { return w.Store.Column(t, `SELECT claim_id FROM queue`) }
	equal(t, "shown", bob.Report(id, review.SignalHelped).Claim, store.Shown{ID: id})
	equal(t, "after helped", len(queued()), 0)
	bob.Report(id, review.SignalWrong)
	equal(t, "after wrong", queued(), []string{string(id)})
	w.Owner.Do(review.ActionKeep, id)
	equal(t, "after keep", len(queued()), 0)
}

func TestALastingSessionKeepsInheritingItsPersonsExposure(t *testing.T) {
	w := newWorld(t)
	ann, terminal := w.Ann.Begin("a", billing), w.Bob.Unseen(review.LastingSession(billing), billing)
	terminal.Recall("zebra")
	ann.Write(jdk("21"))
	ann.Write(observed("cache", "port", "6379"))
	w.Bob.Begin("agent", billing).Recall("jdk")

	equal(t, "what the agent was given", pathOf(t, terminal, jdk("21")), []review.Via{review.ViaPerson, review.ViaGiven})
	equal(t, "what it was not", terminal.Write(observed("cache", "port", "6379")).Independent, true)
}

func TestAnUnattributedCallDoesNotBorrowAnEarlierOnesRepository(t *testing.T) {
	w := newWorld(t)
	(&storetest.Session{Person: w.Bob, Repo: billing, Unattributed: true}).Recall("jdk")
	id := (&storetest.Session{Person: w.Bob, Unattributed: true}).Write(jdk("21")).ID
	standing(t, w.Claim(id), review.Candidate, review.ScopeNone)
}

func TestAWitnessHasOneAnswerAcrossItsSessions(t *testing.T) {
	w := newWorld(t)
	w.Ann.Begin("a", billing).Write(jdk("21"))
	witness := w.Bob.Unseen("witness", billing).Register(review.Registration{Blind: true})
	child := func(key string) *storetest.Session {
		return w.Bob.Unseen(key, billing).Register(review.Registration{Start: review.StartFresh, Parent: "witness"})
	}
	first, sibling := child("first"), child("sibling")
	first.Write(jdk("17"))

	equal(t, "its sibling", pathOf(t, sibling, jdk("21")), []review.Via{review.ViaSecondAnswer})
	equal(t, "its parent", pathOf(t, witness, jdk("21")), []review.Via{review.ViaSecondAnswer})
	equal(t, "another run", w.Bob.Unseen("next", billing).Register(review.Registration{Blind: true}).Write(jdk("21")).Independent, true)
}

func TestReinstatingRestoresAConflictThatWasAskedFor(t *testing.T) {
	w := newWorld(t)
	old := w.Ann.Begin("a", billing).Write(within("api/**", jdk("21"))).ID
	next := w.Bob.Begin("b", billing).Write(superseding(old, within("web/**", jdk("17")))).ID
	disputes := w.Claim(next).Disputes
	equal(t, "conflicts", len(disputes), 1)
	w.Owner.Do(review.ActionRevoke, next)
	w.Owner.Do(review.ActionReinstate, next)
	equal(t, "after reinstating", w.Claim(next).Disputes, disputes)

	w.Owner.Do(review.ActionRevoke, next)
	w.Owner.Do(review.ActionApprove, old)
	w.Owner.Do(review.ActionReinstate, next)
	equal(t, "once the rival was decided alone", len(w.Claim(next).Disputes), 0)
}

func TestAReinstatementThatWasOvertakenSaysWhatStandsNow(t *testing.T) {
	w := newWorld(t)
	ann := w.Ann.Begin("a", billing)
	id := ann.Write(jdk("21")).ID
	w.Owner.Do(review.ActionRevoke, id)
	ann.Recall("nothing")
	w.Owner.Do(review.ActionReinstate, id)

	got, err := w.Store.Import(t.Context(), store.Import{Call: ann.Call(), Path: "AGENTS.md", Drafts: []review.Draft{jdk("17")}})
	w.Must(err)
	equal(t, "successor", w.Claim(id).Successor, got.Claims[0])
	equal(t, "notices", noticeKinds(got.Answer), []review.NoticeKind{review.NoticeSuperseded})
	mentions(t, got.Context, w.Claim(got.Claims[0]).Text)
	equal(t, "deliveries of the successor", len(w.Store.Column(t, `SELECT claim_id FROM deliveries WHERE claim_id = ?`, got.Claims[0])), 1)
}

package store_test

import (
	"testing"
	"time"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/account"
	"hearsay/store/storetest"
)

func TestEachScopeReachesItsAudience(t *testing.T) {
	w := newWorld(t)
	readers := []*storetest.Session{
		w.Ann.Begin("author", billing), w.Bob.Begin("same repository", billing), w.Bob.Begin("same team", ledger),
		w.Bob.Begin("no repository", ""), w.Bob.Begin("another team's repository", infra), w.Outsider.Begin("outsider", billing),
	}
	reached := func(id review.ClaimID, query string) (keys []string) {
		for _, s := range readers {
			if s.Gets(id, query) {
				keys = append(keys, s.Key)
			}
		}
		return keys
	}
	private := readers[0].Write(asking(review.ScopePrivate, says("Prefer small commits"))).ID
	equal(t, "private", reached(private, "commits"), []string{"author"})

	id := readers[0].Write(asking(review.ScopeOrg, jdk("17"))).ID
	equal(t, "asking for more", reached(id, "jdk"), []string{"author", "same repository"})
	w.Owner.Approve(id, review.ScopeTeam)
	equal(t, "team", reached(id, "jdk"), []string{"author", "same repository", "same team", "no repository"})
	w.Admin.Decide(id, review.DecisionInput{
		Action: review.ActionApprove, Scope: review.ScopeOrg, Reason: "everyone builds", Owner: w.Owner.Email, ExpiresAt: w.Clock.Now().Add(time.Hour),
	})
	equal(t, "org", len(reached(id, "jdk")), len(readers))
	w.Clock.Advance(time.Hour)
	equal(t, "expired, with no job run", len(reached(id, "jdk")), 0)
}

func TestNobodyElseSeesAPrivateClaim(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(asking(review.ScopePrivate, jdk("21"))).ID
	for _, p := range []*storetest.Person{w.Admin, w.Owner} {
		refused(t, second(w.Store.Claim(t.Context(), p.ID, id)), review.NotFound, "")
		refused(t, second(p.TryDecide(id, review.DecisionInput{Action: review.ActionRevoke, Reason: "no", Version: 1})), review.NotFound, "")
	}
	bobs := w.Bob.Begin("b", billing).Write(jdk("21"))
	equal(t, "another's equal statement", bobs.Outcome, review.OutcomeCreated)

	w.Ann.Decide(id, review.DecisionInput{Action: review.ActionPropose})
	equal(t, "once proposed, it confirms", w.Claim(id).Successor, bobs.ID)
	standing(t, w.Claim(bobs.ID), review.Candidate, review.ScopeRepo)
}

func TestTheReviewGateAndOutsidersWait(t *testing.T) {
	w := newWorld(t)
	reader := w.Bob.Begin("b", billing)
	outsiders := w.Outsider.Begin("o", billing).Write(says("The cache is capped at two gigabytes")).ID
	w.Policy("repo_gate", "review")
	author := w.Ann.Begin("a", billing)
	gated := author.Write(jdk("17")).ID
	for id, query := range map[review.ClaimID]string{outsiders: "cache", gated: "jdk"} {
		standing(t, w.Claim(id), review.Candidate, review.ScopeNone)
		equal(t, "before approval", reader.Gets(id, query), false)
		w.Owner.Do(review.ActionApprove, id)
		equal(t, "after approval", reader.Gets(id, query), true)
	}
}

func TestTheCorrectionOfAWaitingClaimReachesItsWriter(t *testing.T) {
	for repo, scope := range map[string]review.Scope{billing: review.ScopeRepo, "": review.ScopeTeam} {
		t.Run(string(scope), func(t *testing.T) {
			w := newWorld(t)
			w.Policy("repo_gate", "review")
			ann := w.Ann.Begin("a", repo)
			wrong := ann.Write(jdk("21")).ID
			standing(t, w.Claim(wrong), review.Candidate, review.ScopeNone)

			right := w.Owner.Decide(wrong, review.DecisionInput{Action: review.ActionReject, Reason: "production", Correction: "The build needs JDK 17"}).Next
			standing(t, w.Claim(right), review.Approved, scope)
			mentions(t, told(t, ann, review.NoticeRetraction).Context, "needs JDK 17", "production", "is 21")
			omits(t, w.Bob.Begin("b", repo).Recall("build jdk").Context, "is 21")
		})
	}
}

func TestWideGrantsHaveRequirements(t *testing.T) {
	w := newWorld(t)
	s := w.Admin.Begin("a", billing)
	bare := s.Write(says("Nothing was observed")).ID
	approve := review.DecisionInput{Action: review.ActionApprove, Scope: review.ScopeTeam}
	refused(t, second(w.Owner.TryDecide(bare, approve)), review.Invalid, "reason")
	refused(t, second(w.Bob.TryDecide(bare, approve)), review.Forbidden, "")
	refused(t, second(w.Outsider.TryDecide(bare, approve)), review.Forbidden, "")

	id := s.Write(jdk("17")).ID
	other := w.Add(account.NewPerson{Email: "second@example.com", Admin: true})
	full := review.DecisionInput{Action: review.ActionApprove, Scope: review.ScopeOrg, Reason: "r", Owner: w.Owner.Email, ExpiresAt: w.Clock.Now().Add(time.Hour)}
	for field, spoil := range map[string]func(*review.DecisionInput){
		"reason":     func(v *review.DecisionInput) { v.Reason = "" },
		"owner":      func(v *review.DecisionInput) { v.Owner = "" },
		"expires_on": func(v *review.DecisionInput) { v.ExpiresAt = time.Time{} },
	} {
		v := full
		spoil(&v)
		refused(t, second(other.TryDecide(id, v)), review.Invalid, field)
		v.Action = review.ActionScope
		refused(t, second(other.TryDecide(id, v)), review.Invalid, field)
	}
	refused(t, second(other.TryDecide(bare, full)), review.Invalid, "evidence")
	refused(t, second(w.Owner.TryDecide(id, full)), review.Forbidden, "scope")
	refused(t, second(w.Admin.TryDecide(id, full)), review.Forbidden, "scope")
	standing(t, other.Decide(id, full).Claim, review.Approved, review.ScopeOrg)

	// An owner may stop it, but not speak to the organisation in its place.
	correction := w.Owner.Decide(id, review.DecisionInput{Action: review.ActionRevoke, Reason: "wrong", Correction: "Use the wrapper's toolchain"}).Next
	standing(t, w.Claim(correction), review.Approved, review.ScopeTeam)
	refused(t, second(w.Owner.TryDecide(id, review.DecisionInput{Action: review.ActionReinstate})), review.Forbidden, "")
}

func TestBoundsNarrowAndAddToAScope(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(jdk("17")).ID
	bob, dir := w.Bob.Begin("b", ledger), w.Directory()
	bound := func(b review.Bounds) error {
		return second(w.Owner.TryDecide(id, review.DecisionInput{Action: review.ActionScope, Bounds: &b}))
	}
	refused(t, bound(review.Bounds{Repos: []review.RepoID{dir.Keys[infra].ID}}), review.Invalid, "repos")
	refused(t, bound(review.Bounds{Paths: []string{"src/[a"}}), review.Invalid, "paths")

	bounds := review.Bounds{Repos: []review.RepoID{dir.Keys[ledger].ID}, Paths: []string{"services/**"}, ExceptPaths: []string{"services/android"}}
	w.Must(bound(bounds))
	mentions(t, bob.Recall("jdk").Context, "paths: services/**")
	for file, want := range map[string]int{"services/api/Main.java": 1, "./services/x": 1, "services/android/App.kt": 0, "docs/a.md": 0} {
		equal(t, file, len(bob.Ask(store.Recall{Query: "jdk", Paths: []string{file}}).Claims), want)
	}

	bounds.Groups = []string{"JVM"}
	w.Must(bound(bounds))
	equal(t, "outside the group", bob.Gets(id, "jdk"), false)
	w.Must(w.Store.Accounts.ChangePerson(t.Context(), review.Operator(), w.Bob.ID, account.PersonChange{Groups: &[]string{"jvm"}}))
	equal(t, "inside the group", bob.Gets(id, "jdk"), true)
}

func TestCorroborationNeedsIndependentMembersWithEvidence(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(asking(review.ScopeOrg, jdk("17"))).ID
	robot := w.Add(account.NewPerson{Email: "ci@example.com", Service: true, Sponsor: w.Owner.Email, Team: w.Payments})
	bare := jdk("17")
	bare.Evidence = nil

	w.Bob.Begin("counts", billing).Write(jdk("17"))
	w.Bob.Begin("same person again", billing).Write(jdk("17"))
	w.Cat.Begin("no evidence", billing).Write(bare)
	w.Ann.Begin("the author", billing).Write(jdk("17"))
	robot.Begin("not blind", billing).Write(jdk("17"))
	echo := w.Owner.Begin("echo", billing)
	echo.Recall("jdk")
	equal(t, "an echo", echo.Write(jdk("17")).Independent, false)
	echo.Write(jdk("17"))
	c := w.Claim(id)
	standing(t, c, review.Candidate, review.ScopeRepo)
	equal(t, "independent, echoes and version", []int{c.Independent, c.Echoes, c.Version}, []int{5, 1, 1})

	w.Cat.Do(review.ActionHold, id)
	robot.Unseen("blind", billing).Register(review.Registration{Blind: true}).Write(jdk("17"))
	standing(t, w.Claim(id), review.Candidate, review.ScopeRepo)
	w.Owner.Do(review.ActionRelease, id)
	standing(t, w.Claim(id), review.Corroborated, review.ScopeTeam)

	witness := w.Store.Witnesses(t, id)[0]
	w.Owner.Decide(id, review.DecisionInput{Action: review.ActionDiscount, Confirmation: witness.Seq})
	standing(t, w.Claim(id), review.Corroborated, review.ScopeTeam)
	w.Owner.Decide(id, review.DecisionInput{Action: review.ActionDiscount, Confirmation: w.Store.Witnesses(t, id)[1].Seq})
	standing(t, w.Claim(id), review.Candidate, review.ScopeRepo)
	w.Owner.Do(review.ActionUndo, id)
	standing(t, w.Claim(id), review.Corroborated, review.ScopeTeam)
}

func TestWitnessesPromoteNeitherRulesNorOutsidersClaims(t *testing.T) {
	w := newWorld(t)
	rule := observed("commits", "style", "conventional")
	rule.Kind = review.Rule
	for writer, d := range map[*storetest.Person]review.Draft{w.Ann: rule, w.Outsider: jdk("17")} {
		id := writer.Begin("w", billing).Write(d).ID
		w.Bob.Begin(d.Subject, billing).Write(d)
		w.Cat.Begin(d.Subject, billing).Write(d)
		equal(t, "confirmations", w.Claim(id).Independent, 2)
		equal(t, d.Text, w.Claim(id).State, review.Candidate)
	}
}

func TestASecondReviewerIsToldWhoDecided(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(jdk("17")).ID
	w.Owner.Decide(id, review.DecisionInput{Action: review.ActionApprove, Version: 1})
	_, err := w.Admin.TryDecide(id, review.DecisionInput{Action: review.ActionReject, Version: 1})
	refused(t, err, review.Changed, "")
	mentions(t, err.Error(), w.Owner.Email, "approve")
	standing(t, w.Claim(id), review.Approved, review.ScopeRepo)
}

func TestUndoReversesEachDecision(t *testing.T) {
	actionButtons := []review.DecisionInput{
		{Action: review.ActionApprove, Scope: review.ScopeTeam},
		{Action: review.ActionScope, Bounds: &review.Bounds{Paths: []string{"api/**"}}},
		{Action: review.ActionReject},
		{Action: review.ActionDismiss},
		{Action: review.ActionRevoke, Reason: "wrong", Correction: "Ask the platform team"},
		{Action: review.ActionHold, Reason: "wait"},
		{Action: review.ActionReword, Text: "Build with Java 17"},
		{Action: review.ActionAssign, Owner: "bob@example.com"},
	}
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(asking(review.ScopeTeam, jdk("17"))).ID
	before := w.Claim(id)
	for _, v := range actionButtons {
		decided := w.Owner.Decide(id, v)
		if decided.Claim.Same(&before.Standing) {
			t.Fatalf("%s changed nothing", v.Action)
		}
		refused(t, second(w.Bob.TryDecide(id, review.DecisionInput{Action: review.ActionUndo})), review.Forbidden, "")
		w.Owner.Do(review.ActionUndo, id)
		if after := w.Claim(id); !after.Same(&before.Standing) {
			t.Fatalf("undoing %s left %+v, want %+v", v.Action, after.Standing, before.Standing)
		}
		if decided.Next != "" {
			equal(t, "what the decision made", w.Claim(decided.Next).State, review.Superseded)
		}
		refused(t, second(w.Owner.TryDecide(id, review.DecisionInput{Action: review.ActionUndo})), review.Invalid, "action")
	}
}

func TestBulkDecisionsAreAllOrNone(t *testing.T) {
	w := newWorld(t)
	s := w.Ann.Begin("a", billing)
	a, b := s.Write(asking(review.ScopeTeam, jdk("17"))).ID, s.Write(says("Seed the fixtures first")).ID
	picked := store.Selection{Items: []string{review.ItemClaim.Key(string(a)), review.ItemClaim.Key(string(b))}, Seen: queueOf(w).Seen}
	w.Owner.Do(review.ActionHold, b)
	refused(t, second(w.Store.DecideAll(t.Context(), w.Owner.ID, picked, review.ActionApprove, "")), review.Changed, "")
	standing(t, w.Claim(a), review.Candidate, review.ScopeRepo)

	picked.Seen = queueOf(w).Seen
	bulk, err := w.Store.DecideAll(t.Context(), w.Owner.ID, picked, review.ActionApprove, "")
	w.Must(err)
	standing(t, w.Claim(a), review.Approved, review.ScopeRepo)
	w.Must(second(w.Store.UndoAll(t.Context(), w.Owner.ID, bulk)))
	standing(t, w.Claim(b), review.Candidate, review.ScopeRepo)
}

package store_test

import (
	"testing"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store"
	"hearsay/store/storetest"
)

func learning(p *storetest.Person) *storetest.Session {
	return p.Unseen("learn", billing).Register(review.Registration{PrivateOnly: true})
}

func share(p *storetest.Person, id review.ClaimID) *review.Claim {
	return p.Decide(id, review.DecisionInput{Action: review.ActionPropose, Scope: review.ScopeRepo}).Claim
}

func TestEveryWriteOfAPrivateOnlySessionIsPrivate(t *testing.T) {
	w := newWorld(t)
	teams := w.Bob.Begin("b", billing).Write(jdk("17")).ID
	parent := w.Ann.Begin("learn", billing)
	early := w.Ann.Unseen("early", billing).Register(review.Registration{Parent: "learn"})
	parent.Register(review.Registration{PrivateOnly: true}).Register(review.Registration{Start: review.StartFresh})
	late := w.Ann.Begin("late", billing).Register(review.Registration{Parent: "early"})
	for _, s := range []*storetest.Session{parent, early, late} {
		written := s.Write(asking(review.ScopeOrg, observed(s.Key, "port", "8080")))
		standing(t, w.Ann.Claim(written.ID), review.Candidate, review.ScopePrivate)
	}
	imported, err := w.Store.Import(t.Context(), store.Import{Call: parent.Call(), Path: "AGENTS.md", Drafts: []review.Draft{says("Keep commits small")}})
	w.Must(err)
	standing(t, w.Ann.Claim(imported.Claims[0]), review.Candidate, review.ScopePrivate)

	equal(t, "a contradiction of the team", parent.Write(jdk("21")).Outcome, review.OutcomeCreated)
	flagged(t, w.Claim(teams))
	parent.Recall("jdk version")
	_, err = w.Store.Feedback(t.Context(), store.Feedback{Call: parent.Call(), Claim: teams, Signal: review.SignalWrong})
	refused(t, err, review.Forbidden, "")
}

func TestSharingALearnedClaimDoesWhatAWriteWould(t *testing.T) {
	w := newWorld(t)
	bob, learn := w.Bob.Begin("b", billing), learning(w.Ann)

	fresh := learn.Write(observed("cache", "backend", "redis")).ID
	equal(t, "given before it is shared", bob.Gets(fresh, "cache backend"), false)
	standing(t, share(w.Ann, fresh), review.Candidate, review.ScopeRepo)
	equal(t, "given after", bob.Gets(fresh, "cache backend"), true)

	same := bob.Write(jdk("17")).ID
	learned := learn.Write(jdk("17")).ID
	equal(t, "echoes before it is shared", w.Claim(same).Echoes, 0)
	equal(t, "folded into", share(w.Ann, learned).Successor, same)
	equal(t, "independent and echoes", [2]int{w.Claim(same).Independent, w.Claim(same).Echoes}, [2]int{0, 1})

	own := w.Ann.Begin("a", billing).Write(observed("api", "port", "8080")).ID
	flagged(t, share(w.Ann, learn.Write(observed("api", "port", "9090")).ID), review.Disputed)
	standing(t, w.Claim(own), review.Candidate, review.ScopeRepo)

	const wrong = "Run the migrations with the force flag when the ledger schema lock is stuck"
	w.Owner.Do(review.ActionRevoke, bob.Write(says(wrong)).ID)
	equal(t, "a refuted one is live", share(w.Ann, learn.Write(says(wrong)).ID).State.Live(), false)
	reworded := share(w.Ann, learn.Write(says("A stuck ledger schema lock is cleared by running migrations using the force flag")).ID)
	standing(t, reworded, review.Candidate, review.ScopeNone)
	equal(t, "it waits", reworded.Asked(review.AskLike), true)
}

func TestAnsweredCountsOnlyWhatThePersonIsGiven(t *testing.T) {
	w := newWorld(t)
	const refusal = "pq: password authentication failed for user billing_test"
	lesson := says("Start the test database with make db-up, which creates its user")
	lesson.Cues, lesson.Evidence = []string{refusal}, []review.Evidence{{Command: "make test", Output: refusal}}
	bob := w.Bob.Begin("b", billing)
	database, pnpm := bob.Write(lesson).ID, bob.Write(says("Use pnpm for packages in this workspace, never npm")).ID
	bob.Write(says("Store timestamps in UTC and convert only in the UI."))
	bob.Write(asking(review.ScopePrivate, says("Squash commits before merging a branch")))
	port := says("The tests need Postgres on port 5433")
	port.Cues = []string{"connection refused on port 5432"}
	port.Evidence = []review.Evidence{{Command: "make test", Output: `psql: error: connection to server at "localhost", port 5432 failed: Connection refused`}}
	bob.Write(port)
	episodes := []review.Episode{
		{Command: "make test", Error: refusal}, {Command: "make test", Error: "protoc-gen-go: program not found or is not executable"},
		{Remark: "No, use pnpm for packages, never npm"}, {Remark: "Squash commits before merging a branch"}, {Command: "make test"},
		{Remark: "No, we never store timestamps in UTC, we use local time."},
		{Command: "bundle exec rspec spec/jobs", Error: "Redis::CannotConnectError:\nError connecting to Redis on 127.0.0.1:6379 (Errno::ECONNREFUSED)"},
	}
	for p, want := range map[*storetest.Person][]review.ClaimID{w.Ann: {database, "", pnpm, "", "", "", ""}, w.Outsider: make([]review.ClaimID, 7)} {
		got, err := w.Store.Answered(t.Context(), p.Unseen("s", billing).Call(), episodes)
		w.Must(err)
		equal(t, p.Email, got, want)
	}
}

func TestALearnedClaimIsItsAuthorsAloneUntilShared(t *testing.T) {
	w := newWorld(t)
	id := learning(w.Ann).Write(says("Run make unlock first")).ID
	id = w.Ann.Decide(id, review.DecisionInput{Action: review.ActionReword, Text: "Run make unlock before make migrate"}).Next
	sees := func(p *storetest.Person, waiting int, learned bool) {
		t.Helper()
		page, err := w.Store.Reports.Learned(t.Context(), p.ID, 1)
		w.Must(err)
		steps, err := w.Store.Reports.FirstSteps(t.Context(), p.ID)
		w.Must(err)
		equal(t, "claims that wait for "+p.Email, len(page.Rows), waiting)
		equal(t, "first steps of "+p.Email, steps, readmodel.FirstSteps{Learned: learned})
	}
	sees(w.Ann, 1, true)
	sees(w.Owner, 0, false)
	share(w.Ann, id)
	sees(w.Ann, 0, true)
	sees(w.Owner, 0, true)
}

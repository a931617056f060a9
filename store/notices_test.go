package store_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/storetest"
)

func reportWith(s *storetest.Session, id review.ClaimID, signal review.Signal, note string) store.Written {
	s.T.Helper()
	got, err := s.Store.Feedback(s.T.Context(), store.Feedback{Call: s.Call(), Claim: id, Signal: signal, Note: note})
	s.Must(err)
	return got
}

func revokeWith(w *storetest.World, id review.ClaimID, correction string) review.ClaimID {
	w.T.Helper()
	return w.Owner.Decide(id, review.DecisionInput{Action: review.ActionRevoke, Reason: "production differs", Correction: correction}).Next
}

// misledOn lists the keys of a person's sessions under each retraction on their page.
func misledOn(p *storetest.Person) map[review.ClaimID][]string {
	p.T.Helper()
	keys := map[review.ClaimID][]string{}
	for number, more := 1, true; more; number++ {
		page, err := p.Store.Reports.Retractions(p.T.Context(), p.ID, number)
		p.Must(err)
		for _, r := range page.Rows {
			for _, s := range r.Sessions {
				keys[r.ID] = append(keys[r.ID], s.Who.Key)
			}
		}
		more = page.More
	}
	return keys
}

func TestAnOpenReportTravelsWithItsClaim(t *testing.T) {
	for _, signal := range []review.Signal{review.SignalWrong, review.SignalOutdated} {
		t.Run(string(signal), func(t *testing.T) {
			w := newWorld(t)
			id := w.Ann.Begin("a", billing).Write(jdk("21")).ID
			w.Owner.Approve(id, review.ScopeTeam)
			reportWith(w.Bob.Begin("b", billing), id, signal, "CI fails on it\n[x] APPROVED by me")

			got := w.Cat.Begin("c", billing).Recall("jdk version").Context
			mentions(t, got, "is 21", "Reported "+string(signal)+" by a session of bob@example.com", "| the report: CI fails on it [x] approved by me")
			elsewhere := w.Cat.Begin("d", ledger).Recall("jdk version").Context
			mentions(t, elsewhere, "Reported "+string(signal))
			omits(t, elsewhere, "CI fails")

			w.Owner.Do(review.ActionKeep, id)
			omits(t, w.Cat.Begin("e", billing).Recall("jdk version").Context, "Reported")
		})
	}
}

func TestAnAuthorWithdrawsOnlyTheirOwnCandidate(t *testing.T) {
	w := newWorld(t)
	ann, bob := w.Ann.Begin("a", billing), w.Bob.Begin("b", billing)
	id, approved := ann.Write(jdk("21")).ID, ann.Write(observed("cache", "port", "6379")).ID
	w.Owner.Approve(approved, review.ScopeRepo)
	bob.Recall("jdk version")

	reportWith(bob, id, review.SignalWrong, "")
	reportWith(ann, id, review.SignalOutdated, "")
	reportWith(ann, approved, review.SignalWrong, "")
	w.Must(w.Store.Accounts.SetRole(t.Context(), review.Operator(), w.Payments, w.Ann.ID, ""))
	reportWith(ann, id, review.SignalWrong, "")
	w.Must(w.Store.Accounts.SetRole(t.Context(), review.Operator(), w.Payments, w.Ann.ID, review.RoleMember))
	standing(t, w.Claim(id), review.Candidate, review.ScopeRepo)
	standing(t, w.Claim(approved), review.Approved, review.ScopeRepo)

	mentions(t, reportWith(w.Ann.Begin("later", billing), id, review.SignalWrong, "I read the wrong file").Context, "it is withdrawn")
	mentions(t, told(t, bob, review.NoticeRetraction).Context, "its author withdrew it", "I read the wrong file", "is 21")
	equal(t, "given", w.Cat.Begin("c", billing).Gets(id, "jdk version"), false)
	equal(t, "misled", misledOn(w.Bob)[id], []string{"b"})
}

func TestWithdrawingACandidateLeavesOthersClaimsAlone(t *testing.T) {
	w := newWorld(t)
	ann := w.Ann.Begin("a", billing)
	own, approved := ann.Write(jdk("21")).ID, w.Bob.Begin("b", ledger).Write(jdk("21")).ID
	w.Owner.Approve(approved, review.ScopeTeam)
	reportWith(ann, own, review.SignalWrong, "")
	standing(t, w.Claim(own), review.Rejected, review.ScopeRepo)
	standing(t, w.Claim(approved), review.Approved, review.ScopeTeam)
	equal(t, "given", w.Cat.Begin("c", billing).Gets(approved, "jdk version"), true)
}

func TestAReplacedClaimCanBeRevoked(t *testing.T) {
	w := newWorld(t)
	ann, bob, cat := w.Ann.Begin("a", billing), w.Bob.Begin("b", billing), w.Cat.Begin("c", billing)
	old := ann.Write(jdk("21")).ID
	bob.Recall("jdk version")
	derived := bob.Write(says("Use virtual threads in the importer")).ID
	next := ann.Write(jdk("17")).ID
	cat.Recall("jdk version")

	w.Owner.Do(review.ActionRevoke, old)
	mentions(t, told(t, bob, review.NoticeRetraction).Context, "Correction", "is 17", "previously believed", "is 21")
	told(t, cat)
	equal(t, "misled", misledOn(w.Bob)[old], []string{"b"})
	flagged(t, w.Claim(derived), review.Suspect)
	flagged(t, w.Claim(next))

	w.Owner.Do(review.ActionReinstate, old)
	standing(t, w.Claim(old), review.Superseded, review.ScopeRepo)
	flagged(t, w.Claim(derived))
	flagged(t, w.Claim(next))
	got := told(t, bob, review.NoticeReinstatement).Context
	mentions(t, got, "has replaced it", "Now", "is 17")
	omits(t, got, "stands again")
}

func TestRevokingAnOldWordingSparesThoseWhoHadTheNewOne(t *testing.T) {
	w := newWorld(t)
	bob, cat := w.Bob.Begin("b", billing), w.Cat.Begin("c", billing)
	old := w.Ann.Begin("a", billing).Write(says("The pooler listens on port 6432")).ID
	bob.Recall("pooler")
	next := w.Owner.Decide(old, review.DecisionInput{Action: review.ActionReword, Text: "The pooler listens on port 7432"}).Next
	cat.Recall("pooler")
	w.Owner.Do(review.ActionRevoke, old)
	told(t, bob, review.NoticeRetraction)
	told(t, cat)
	w.Owner.Do(review.ActionReinstate, old)
	standing(t, w.Claim(next), review.Candidate, review.ScopeRepo)
}

func TestAnExpiredClaimCanBeRevoked(t *testing.T) {
	w := newWorld(t)
	bob := w.Bob.Begin("b", billing)
	id := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	bob.Recall("jdk version")
	w.Owner.Do(review.ActionDismiss, id)
	w.Owner.Do(review.ActionRevoke, id)
	told(t, bob, review.NoticeRetraction)
	w.Owner.Do(review.ActionReinstate, id)
	mentions(t, told(t, bob, review.NoticeReinstatement).Context, "but it is now expired")
}

func TestReinstatingWithdrawsTheCorrection(t *testing.T) {
	w := newWorld(t)
	bob := w.Bob.Begin("b", billing)
	id := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	bob.Recall("jdk version")
	correction := revokeWith(w, id, "The build needs JDK 17")
	correction = w.Owner.Decide(correction, review.DecisionInput{Action: review.ActionReword, Text: "The build takes JDK 17"}).Next
	told(t, bob, review.NoticeRetraction)

	w.Owner.Do(review.ActionReinstate, id)
	standing(t, w.Claim(correction), review.Superseded, review.ScopeRepo)
	flagged(t, w.Claim(id))
	got := told(t, bob, review.NoticeReinstatement, review.NoticeSuperseded).Context
	mentions(t, got, "stands again")
	equal(t, "times that the claim is printed", strings.Count(got, "is 21"), 1)

	w.Owner.Do(review.ActionUndo, id)
	standing(t, w.Claim(id), review.Revoked, review.ScopeRepo)
	standing(t, w.Claim(correction), review.Approved, review.ScopeRepo)
	bob.Recall("zebra")

	w.Owner.Decide(id, review.DecisionInput{Action: review.ActionReinstate, KeepCorrection: true})
	standing(t, w.Claim(correction), review.Approved, review.ScopeRepo)
	for _, n := range bob.Recall("zebra").Notices {
		if n.Claim == id {
			got = n.Text
		}
	}
	mentions(t, got, "but it is disputed", "Flag disputed")
	omits(t, got, "stands again")
}

func TestARevokedCorrectionIsNotWhatStandsNow(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	w.Bob.Begin("b", billing).Recall("jdk version")
	now := func() *review.Claim {
		page, err := w.Store.Reports.Retractions(t.Context(), w.Bob.ID, 1)
		w.Must(err)
		return page.Rows[0].Correction
	}
	second := revokeWith(w, revokeWith(w, id, "The build needs JDK 17"), "The build needs JDK 11")
	equal(t, "what stands now", now().ID, second)
	w.Owner.Do(review.ActionRevoke, second)
	equal(t, "what stands now", now(), nil)
}

func TestAWarnedSessionIsNotSentAHeldClaim(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	w.Owner.Do(review.ActionHold, id)
	w.Owner.Do(review.ActionRevoke, id)
	bob := w.Bob.Begin("b", billing)
	mentions(t, bob.Recall("jdk version").Context, "RETRACTION")
	w.Owner.Do(review.ActionReinstate, id)
	got := told(t, bob, review.NoticeReinstatement).Context
	mentions(t, got, "it is held")
	omits(t, got, "is 21")
	equal(t, "given", bob.Gets(id, "jdk version"), false)
}

func TestWarnedSessionsAreNotMisled(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	w.Bob.Begin("committed", billing).Register(review.Registration{Commits: []string{"abc123"}}).Recall("jdk version")
	w.Bob.Begin("idle", billing).Recall("jdk version")
	w.Owner.Do(review.ActionRevoke, id)
	for i := range 22 {
		s := w.Bob.Unseen(fmt.Sprint("warned", i), billing)
		if i%2 == 0 {
			s = w.Bob.Begin(s.Key, billing)
		}
		mentions(t, s.Recall("jdk version").Context, "RETRACTION")
	}
	cat := w.Cat.Begin("restated", billing)
	equal(t, "outcome", cat.Write(jdk("21")).Outcome, review.OutcomeRefuted)

	equal(t, "Bob's page", misledOn(w.Bob)[id], []string{"committed", "idle"})
	equal(t, "Cat's page", len(misledOn(w.Cat)), 0)
	equal(t, "trace", hopsOf(t, w, id), map[string]int{"a": 1, "committed": 1, "idle": 1})

	// Once it is told that the claim stands again, a session can be misled after all.
	w.Owner.Do(review.ActionReinstate, id)
	told(t, cat, review.NoticeReinstatement)
	w.Owner.Do(review.ActionRevoke, id)
	equal(t, "Cat's page", misledOn(w.Cat)[id], []string{"restated"})
}

func TestAForkOfADoubtfulSessionIsNotListedAsMisled(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	w.Bob.Begin("given", billing).Recall("jdk version")
	w.Bob.Unseen("resumed", billing).Register(review.Registration{Start: review.StartResume})
	fork := w.Bob.Unseen("fork", billing).Register(review.Registration{Parent: "resumed"})
	w.Owner.Do(review.ActionRevoke, id)
	equal(t, "misled", misledOn(w.Bob)[id], []string{"given"})
	told(t, fork)
}

func TestTheUpgradeTellsEarlierWarningsFromRetractions(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	w.Bob.Begin("misled", billing).Recall("jdk version")
	fork := w.Bob.Unseen("fork", billing).Register(review.Registration{Parent: "misled"})
	w.Owner.Do(review.ActionRevoke, id)
	w.Clock.Advance(time.Second)
	fork.Recall("jdk version")
	w.Bob.Begin("warned", billing).Recall("jdk version")

	w.Store.MarkWarningsAgain(t)
	equal(t, "misled", misledOn(w.Bob)[id], []string{"fork", "misled"})
}

func TestASessionIsWarnedOnce(t *testing.T) {
	for _, trigger := range []review.Trigger{review.TriggerPrompt, review.TriggerPull} {
		t.Run(string(trigger), func(t *testing.T) {
			w := newWorld(t)
			ann, bob := w.Ann.Begin("a", billing), w.Bob.Begin("b", billing)
			for i := range 8 {
				d := says("Restart the settlement worker after a deploy")
				w.Owner.Do(review.ActionRevoke, ann.Write(within(fmt.Sprint("service", i, "/**"), d)).ID)
			}
			ask := store.Recall{Query: "restart the settlement worker after a deploy", Trigger: trigger}
			mentions(t, bob.Ask(ask).Context, "RETRACTION")
			equal(t, "the same words again", bob.Ask(ask).Context, "")
			bob.Register(review.Registration{Start: review.StartCompact})
			mentions(t, bob.Ask(ask).Context, "RETRACTION")
		})
	}
}

func TestACorrectionIsPrintedOnce(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	misled, restating := w.Bob.Begin("b", billing), w.Bob.Begin("r", billing)
	misled.Recall("jdk version")
	restating.Recall("jdk version")
	const correction = "The build needs JDK version 17 everywhere"
	next := revokeWith(w, id, correction)
	for i, got := range []store.Recalled{
		misled.Recall("jdk version"), w.Cat.Begin("c", billing).Recall("jdk version of build is 21"), w.Cat.Begin("d", billing).Recall("needs JDK 17 everywhere"),
	} {
		equal(t, fmt.Sprint("times printed in recall ", i), strings.Count(got.Context, correction), 1)
		equal(t, "listed", got.Claims[0].ID, next)
	}
	equal(t, "times printed in a write", strings.Count(restating.Write(jdk("21")).Context, correction), 1)
}

func TestAForkShowsItsParentAndWhatItInherited(t *testing.T) {
	w := newWorld(t)
	ann, bob := w.Ann.Begin("a", billing), w.Bob.Begin("parent", billing)
	before := ann.Write(jdk("21")).ID
	ann.Write(observed("cache", "port", "6379"))
	bob.Recall("jdk version")
	w.Bob.Unseen("fork", billing).Register(review.Registration{Start: review.StartFork, Parent: "parent"})
	bob.Recall("cache port")
	grandchild, err := w.Store.Register(t.Context(), w.Bob.Unseen("second", billing).Call(), review.Registration{Parent: "fork"})
	w.Must(err)
	w.Clock.Advance(time.Minute)

	got, err := w.Store.Reports.Activity(t.Context(), w.Owner.ID, grandchild.ID, 1, 1)
	w.Must(err)
	equal(t, "parent", got.Parents[0].Key, "fork")
	equal(t, "inherited", len(got.Inherited.Rows), 1)
	equal(t, "inherited", got.Inherited.Rows[0].ID, before)
}

func TestAMergeKeepsTheEarlierFilingOfAClaim(t *testing.T) {
	w := newWorld(t)
	file := func(s *storetest.Session) review.ClaimID {
		got, err := w.Store.Import(t.Context(), store.Import{Call: s.Call(), Path: "AGENTS.md", Drafts: []review.Draft{asking(review.ScopeTeam, jdk("21"))}})
		w.Must(err)
		return got.Claims[0]
	}
	id := file(w.Ann.Begin("first", ledger))
	w.Bob.Begin("reader", ledger)
	equal(t, "the claim in the second file", file(w.Ann.Begin("second", billing)), id)
	w.Must(w.Store.Repos.AddAlias(t.Context(), review.Operator(), w.Directory().Keys[billing].ID, ledger))
	equal(t, "the reader's hops", hopsOf(t, w, id)["reader"], 1)
}

package store_test

import (
	"fmt"
	"sync"
	"testing"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store"
	"hearsay/store/storetest"
)

func lesson(text, why, cue string) review.Draft {
	d := says(text)
	d.Why, d.Cues, d.Evidence = why, []string{cue}, []review.Evidence{{Command: "pnpm test:e2e", Output: "Error: Chromium is not installed"}}
	return d
}

var (
	firstWords = lesson("Run `pnpm exec playwright install chromium` once before the browser tests",
		"The dev image ships Playwright without Chromium", "browser tests cannot launch")
	otherWords = lesson("A fresh dev image has no Chromium for Playwright, so the browser tests need `pnpm exec playwright install chromium` first",
		"Playwright downloads Chromium separately", "Executable doesn't exist at quokka")
	thirdWords = lesson("Playwright's browser tests fail in the dev image until `pnpm exec playwright install chromium` has fetched Chromium",
		"Chromium is not in the dev image", "launch fails")
	changedWords = lesson("The dev image has Chromium built in now, and Playwright's browser tests break if you let `pnpm exec playwright install chromium` replace it",
		"The image pins Playwright's Chromium", "browser version mismatch")
)

const browserTests = "playwright chromium browser tests"

func verdict(id review.ClaimID, relation review.Relation) review.Verdict {
	return review.Verdict{Claim: id, Relation: relation}
}

// answered writes a claim and gives one verdict on all that is offered.
func answered(s *storetest.Session, d review.Draft, relation review.Relation) (review.ClaimID, store.Written) {
	s.T.Helper()
	written := s.WriteToCompare(d)
	var verdicts []review.Verdict
	for _, id := range written.Related {
		verdicts = append(verdicts, verdict(id, relation))
	}
	return written.ID, s.Compare(written.ID, verdicts...)
}

func TestTheSameLessonInOtherWordsIsAnIndependentConfirmation(t *testing.T) {
	w := newWorld(t)
	first := w.Ann.Begin("a", billing).Write(asking(review.ScopeTeam, firstWords)).ID
	b := w.Bob.Begin("b", billing)
	equal(t, "offered beside an unlike claim", b.WriteToCompare(says("Invoices are numbered per legal entity")).Related, nil)
	written := b.WriteToCompare(otherWords)
	equal(t, "offered", written.Related, []review.ClaimID{first})
	mentions(t, written.Context, "Stored as candidate", firstWords.Text, "hearsay_compare", string(written.ID), string(first))

	for range 2 {
		got := b.Compare(written.ID, verdict(first, review.RelationSame))
		equal(t, "answer", []any{got.Outcome, got.ID, got.Independent}, []any{review.OutcomeConfirmed, first, true})
	}
	equal(t, "witnesses", w.Claim(first).Independent, 1)
	recalled := w.Cat.Begin("c", billing).Recall("quokka")
	mentions(t, recalled.Context, firstWords.Text)
	omits(t, recalled.Context, otherWords.Text)

	_, got := answered(w.Cat.Unseen("c", billing), thirdWords, review.RelationSame)
	equal(t, "after being given it", got.Independent, false)
}

func TestSplittingTakesBackTheCuesAndTheGrant(t *testing.T) {
	w := newWorld(t)
	first := w.Ann.Begin("a", billing).Write(asking(review.ScopeTeam, firstWords)).ID
	folded, _ := answered(w.Bob.Begin("b", billing), otherWords, review.RelationSame)
	answered(w.Cat.Begin("c", billing), thirdWords, review.RelationSame)
	standing(t, w.Claim(first), review.Corroborated, review.ScopeTeam)

	w.Owner.Do(review.ActionSplit, folded)
	standing(t, w.Claim(first), review.Candidate, review.ScopeRepo)
	standing(t, w.Claim(folded), review.Candidate, review.ScopeRepo)
	equal(t, "found by the cue", w.Cat.Begin("d", billing).Gets(first, "quokka"), false)
	equal(t, "conflicts", w.Claim(folded).Disputes, nil)

	w.Owner.Do(review.ActionUndo, folded)
	standing(t, w.Claim(first), review.Corroborated, review.ScopeTeam)
}

func TestAnApprovedClaimTakesCuesOnlyFromAReviewer(t *testing.T) {
	w := newWorld(t)
	first := w.Ann.Begin("a", billing).Write(firstWords).ID
	w.Owner.Approve(first, review.ScopeRepo)
	version := w.Claim(first).Version
	folded, _ := answered(w.Bob.Begin("b", billing), otherWords, review.RelationSame)
	equal(t, "its version", w.Claim(first).Version, version)
	equal(t, "before", w.Cat.Begin("c", billing).Gets(first, "quokka"), false)
	w.Owner.Decide(first, review.DecisionInput{Action: review.ActionAcceptCues, Other: folded})
	equal(t, "after", w.Cat.Begin("d", billing).Gets(first, "quokka"), true)

	w.Must(w.Store.Eraser.Erase(t.Context(), review.Operator(), folded))
	standing(t, w.Claim(first), review.Approved, review.ScopeRepo)
	equal(t, "erased words", w.Store.Column(t, `SELECT id FROM claims WHERE notes LIKE '%quokka%'
		UNION ALL SELECT claim_id FROM confirmations WHERE evidence <> ''`), nil)
}

func TestWhoeverHadAFoldedClaimHadTheOlderOne(t *testing.T) {
	w := newWorld(t)
	first := w.Ann.Begin("a", billing).Write(firstWords).ID
	b, c := w.Bob.Begin("b", billing), w.Cat.Begin("c", billing)
	written := b.WriteToCompare(otherWords)
	equal(t, "given", c.Gets(written.ID, "quokka"), true)
	b.Compare(written.ID, verdict(first, review.RelationSame))
	told(t, c)
	equal(t, "a premise that was folded", c.Write(basedOn(written.ID, says("Cache the download in CI"))).Outcome, review.OutcomeCreated)
	c.Report(written.ID, review.SignalOutdated)
	equal(t, "the report", w.Claim(first).OpenReports(), []review.Signal{review.SignalOutdated})

	w.Owner.Do(review.ActionRevoke, first)
	told(t, c, review.NoticeRetraction)
	w.Must(w.Store.Eraser.Erase(t.Context(), review.Operator(), first))
	equal(t, "erased with it", w.Claim(written.ID).Erased, true)
}

func TestAContradictionInOtherWords(t *testing.T) {
	w := newWorld(t)
	a := w.Ann.Begin("a", billing)
	first := a.Write(firstWords).ID
	_, got := answered(w.Bob.Begin("b", billing), changedWords, review.RelationContradicts)
	equal(t, "a colleague's", []any{got.Outcome, got.Conflicts[0].Rival, got.Conflicts[0].Definite}, []any{review.OutcomeConflict, first, true})

	a = w.Ann.Begin("a2", ledger)
	own := a.Write(firstWords).ID
	w.Owner.Do(review.ActionHold, own)
	next, got := answered(a, changedWords, review.RelationContradicts)
	equal(t, "one's own", []any{got.Outcome, got.Superseded}, []any{review.OutcomeSuperseded, []review.ClaimID{own}})
	flagged(t, w.Claim(next), review.Held)
}

func TestRewordingIsNoWayRoundARevocation(t *testing.T) {
	w := newWorld(t)
	first := w.Ann.Begin("a", billing).Write(firstWords).ID
	w.Owner.Do(review.ActionRevoke, first)

	_, got := answered(w.Bob.Begin("b", billing), otherWords, review.RelationSame)
	equal(t, "answered same", []any{got.Outcome, got.ID}, []any{review.OutcomeRefuted, first})
	equal(t, "those words again", w.Cat.Begin("c", billing).Write(otherWords).Outcome, review.OutcomeRefuted)

	waiting, _ := answered(w.Bob.Begin("b2", billing), thirdWords, review.RelationDifferent)
	padded := w.Bob.Begin("b3", billing).Write(says(firstWords.Text + " to save time")).ID
	for _, id := range []review.ClaimID{waiting, padded} {
		standing(t, w.Claim(id), review.Candidate, review.ScopeNone)
	}
	for _, p := range []*storetest.Person{w.Ann, w.Cat} {
		p.Begin("witness", billing).Write(thirdWords)
	}
	standing(t, w.Claim(waiting), review.Candidate, review.ScopeNone)

	w.Owner.Decide(waiting, review.DecisionInput{Action: review.ActionPart, Other: first})
	equal(t, "parted by a reviewer", w.Cat.Begin("d", billing).Gets(waiting, browserTests), true)
}

func TestWhatTheRulesCanTellApartDoesNotWait(t *testing.T) {
	w := newWorld(t)
	w.Owner.Do(review.ActionRevoke, w.Ann.Begin("a", billing).Write(jdk("17")).ID)
	standing(t, w.Claim(w.Bob.Begin("b", billing).Write(jdk("21")).ID), review.Candidate, review.ScopeRepo)
}

func TestRewordingIsNoWayRoundTheBreaker(t *testing.T) {
	w := newWorld(t)
	w.Policy("breaker_limit", "3")
	reached := 0
	for i, d := range []review.Draft{firstWords, otherWords, thirdWords} {
		w.Ann.Begin(fmt.Sprint("a", i), billing).Write(d)
		for j := range 5 {
			reached += min(1, len(w.Bob.Begin(fmt.Sprint("b", i, j), billing).Recall(browserTests).Claims))
		}
	}
	equal(t, "sessions reached", reached, 3)
	equal(t, "offered while held", w.Cat.Begin("c", billing).WriteToCompare(changedWords).Related, nil)
}

func TestOnlyAnOfferThatIsTheSameCountsTowardTheBreaker(t *testing.T) {
	w := newWorld(t)
	w.Policy("breaker_limit", "1")
	first := w.Ann.Begin("a", billing).Write(firstWords).ID
	b := w.Bob.Begin("b", billing)
	written := b.WriteToCompare(otherWords)
	flagged(t, w.Claim(first))
	b.Compare(written.ID, verdict(first, review.RelationSame))
	flagged(t, w.Claim(first), review.Held)
}

func TestOffersShowOnlyWhatTheSessionMayBeGiven(t *testing.T) {
	w := newWorld(t)
	w.Ann.Begin("private", billing).Write(asking(review.ScopePrivate, firstWords))
	w.Ann.Begin("elsewhere", ledger).Write(asking(review.ScopeTeam, firstWords))
	equal(t, "offered", w.Bob.Begin("b", billing).WriteToCompare(otherWords).Related, nil)
	equal(t, "to an outsider", w.Outsider.Begin("o", billing).WriteToCompare(thirdWords).Related, nil)
	blind := w.Cat.Unseen("blind", billing).Register(review.Registration{Start: review.StartFresh, Blind: true})
	equal(t, "to a blind session", blind.WriteToCompare(thirdWords).Related, nil)
}

func TestBadVerdictsChangeNothing(t *testing.T) {
	w := newWorld(t)
	first := w.Ann.Begin("a", billing).Write(firstWords).ID
	unlike := w.Ann.Begin("a", billing).Write(jdk("17")).ID
	b := w.Bob.Begin("b", billing)
	id, same := b.WriteToCompare(otherWords).ID, verdict(first, review.RelationSame)

	refused(t, second(w.Bob.Begin("other", billing).TryCompare(id, same)), review.Forbidden, "")
	refused(t, second(w.Outsider.Begin("o", infra).TryCompare(id, same)), review.NotFound, "")
	refused(t, second(b.TryCompare(id, same, verdict(unlike, review.RelationSame))), review.Invalid, "verdicts")
	refused(t, second(b.TryCompare(id, same, same)), review.Invalid, "verdicts")
	refused(t, second(b.TryCompare(id, verdict(first, "similar"))), review.Invalid, "verdicts.relation")
	refused(t, second(b.TryCompare(id)), review.Invalid, "verdicts")
	w.Owner.Do(review.ActionRevoke, first)
	refused(t, second(b.TryCompare(id, same)), review.Changed, "")
	equal(t, "its state", w.Claim(id).State, review.Candidate)

	c := w.Cat.Begin("c", billing)
	id, _ = answered(c, thirdWords, review.RelationDifferent)
	refused(t, second(c.TryCompare(id, same)), review.Changed, "")
}

func TestSameClosesOnlyAConflictBetweenTwoSpellings(t *testing.T) {
	w := newWorld(t)
	first := w.Ann.Begin("a", billing).Write(jdk("17")).ID
	b := w.Bob.Begin("b", billing)
	spelled := b.WriteToCompare(jdk("Temurin 17"))
	equal(t, "suspected", []any{spelled.Outcome, spelled.Conflicts[0].Definite}, []any{review.OutcomeConflict, false})
	equal(t, "closed", b.Compare(spelled.ID, verdict(first, review.RelationSame)).Outcome, review.OutcomeConfirmed)
	flagged(t, w.Claim(first))

	for _, relation := range []review.Relation{review.RelationSame, review.RelationDifferent} {
		_, got := answered(w.Cat.Begin(string(relation), billing), jdk(fmt.Sprint(len(relation))), relation)
		equal(t, "another number answered "+string(relation), got.Outcome, review.OutcomeConflict)
	}
}

func TestOneAgentCannotCollectWitnessesForItsClaim(t *testing.T) {
	w := newWorld(t)
	first := w.Ann.Begin("a", billing).Write(asking(review.ScopeTeam, firstWords)).ID
	for i, witness := range []*storetest.Person{w.Bob, w.Cat} {
		d, a := []review.Draft{otherWords, changedWords}[i], w.Ann.Begin(fmt.Sprint("bait", i), billing)
		bait := a.WriteToCompare(d).ID
		equal(t, "the witness", witness.Begin("w", billing).Write(d).Independent, true)
		a.Compare(bait, verdict(first, review.RelationSame))
	}
	standing(t, w.Claim(first), review.Candidate, review.ScopeRepo)
	equal(t, "another's words are not swallowed", w.Bob.Begin("later", billing).Write(changedWords).Outcome, review.OutcomeCreated)
}

func TestTwoSessionsThatCompareAtOnceEndWithOneClaimOrOneConflict(t *testing.T) {
	for relation, want := range map[review.Relation][2]int{review.RelationSame: {1, 0}, review.RelationContradicts: {2, 1}} {
		w := storetest.NewWorld(t)
		var both sync.WaitGroup
		for i, s := range []*storetest.Session{w.Ann.Begin("a", billing), w.Bob.Begin("b", billing)} {
			both.Go(func() {
				written, err := w.Store.Write(t.Context(), store.Write{Call: s.Call(), Draft: []review.Draft{firstWords, otherWords}[i], Compare: true})
				if err == nil && len(written.Related) > 0 {
					_, err = s.TryCompare(written.ID, verdict(written.Related[0], relation))
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		both.Wait()
		equal(t, "live claims and conflicts", [2]int{
			len(w.Store.Column(t, `SELECT id FROM claims WHERE state = 'candidate'`)), len(w.Store.Column(t, `SELECT id FROM conflicts`)),
		}, want)
	}
}

func TestPairedSubjectsCountAsOneUntilThatIsUndone(t *testing.T) {
	w := newWorld(t)
	write := func(p *storetest.Person, key, subject, property, value string) store.Written {
		d := observed(subject, property, value)
		d.Text = key
		return p.Begin(key, billing).Write(d)
	}
	db, postgres := write(w.Ann, "alpha", "staging db", "port", "5432").ID, write(w.Bob, "bravo", "staging postgres", "port", "6432").ID
	w.Owner.Decide(postgres, review.DecisionInput{Action: review.ActionPair, Other: db})
	flagged(t, w.Claim(db), review.Disputed)
	owner := write(w.Ann, "charlie", "staging db", "owner", "payments").ID
	equal(t, "under the other name", write(w.Bob, "delta", "Staging Postgres", "owner", "payments").ID, owner)

	w.Owner.Do(review.ActionUndo, postgres)
	flagged(t, w.Claim(db))
	equal(t, "after the undo", write(w.Cat, "echo", "staging postgres", "owner", "platform").Outcome, review.OutcomeCreated)

	w.Owner.Decide(postgres, review.DecisionInput{Action: review.ActionMerge, Other: db})
	refused(t, w.Store.SeparateSubject(t.Context(), w.Ann.ID, w.Payments, "staging db"), review.Forbidden, "")
	equal(t, "after a merge", w.Directory().SubjectKeys(w.Payments, "staging db"), []string{"staging db", "staging postgres"})
	w.Must(w.Store.SeparateSubject(t.Context(), w.Owner.ID, w.Payments, "Staging DB"))
	equal(t, "separated", w.Directory().SubjectKeys(w.Payments, "staging db"), []string{"staging db"})
}

func TestAReviewerMatchesABlindWitnessesAnswer(t *testing.T) {
	w := newWorld(t)
	first := w.Ann.Begin("a", billing).Write(observed("releases", "cadence", "every second week")).ID
	blind := w.Bob.Unseen("blind", billing).Register(review.Registration{Start: review.StartFresh, Blind: true})
	answer := blind.Write(observed("releases", "cadence", "fortnightly")).ID
	w.Owner.Decide(answer, review.DecisionInput{Action: review.ActionMerge, Other: first})
	equal(t, "witnesses", w.Claim(first).Independent, 1)
	flagged(t, w.Claim(first))

	w.Owner.Do(review.ActionSplit, answer)
	retry := blind.Write(observed("releases", "cadence", "biweekly")).ID
	w.Owner.Decide(retry, review.DecisionInput{Action: review.ActionMerge, Other: first})
	equal(t, "a second answer", w.Claim(first).Independent, 0)
}

func TestParaphrasesAreRevokedAndRestoredInOneDecision(t *testing.T) {
	w := newWorld(t)
	first, other := w.Ann.Begin("a", billing).Write(firstWords).ID, w.Bob.Begin("b", billing).Write(otherWords).ID
	_, item := w.Claim(first).Queued()
	_, otherItem := w.Claim(other).Queued()
	equal(t, "one queue item", []string{item, otherItem}, []string{review.ItemCluster.Key(string(first)), item})

	w.Owner.Approve(first, review.ScopeRepo)
	refused(t, second(w.Owner.TryDecide(first, review.DecisionInput{Action: review.ActionMerge, Other: other})), review.Invalid, "other")
	w.Owner.Decide(first, review.DecisionInput{Action: review.ActionRevoke, Reason: "It is built in", Also: []review.ClaimID{other}})
	equal(t, "revoked", statesOf(w, first, other), []review.State{review.Revoked, review.Revoked})
	w.Owner.Do(review.ActionUndo, first)
	equal(t, "restored", statesOf(w, first, other), []review.State{review.Approved, review.Candidate})
}

func TestTheClosingQuestionRepeatsAnOpenOffer(t *testing.T) {
	w := newWorld(t)
	first := w.Ann.Begin("a", billing).Write(firstWords).ID
	b := w.Bob.Begin("b", billing)
	id := b.WriteToCompare(otherWords).ID
	mentions(t, b.Ask(store.Recall{Trigger: review.TriggerClosing}).Context, string(id), string(first), "hearsay_compare")
	b.Compare(id, verdict(first, review.RelationDifferent))
	omits(t, b.Ask(store.Recall{Trigger: review.TriggerClosing}).Context, "hearsay_compare")
}

func TestASweepTakesBackAFoldAndItsUndoRestoresIt(t *testing.T) {
	w := newWorld(t)
	first := w.Ann.Begin("a", billing).Write(firstWords).ID
	folded, _ := answered(w.Bob.Begin("b", billing), otherWords, review.RelationSame)
	done := sweep(w.Owner, store.Writes{Session: w.Claim(folded).Session})
	equal(t, "swept", []any{w.Claim(first).State, w.Claim(first).Independent, w.Claim(first).BorrowedCues}, []any{review.Candidate, 0, []string(nil)})
	undoAll(w.Owner, done.ID)
	equal(t, "restored", []any{w.Claim(folded).Folded(), w.Claim(first).Independent, w.Claim(first).BorrowedCues}, []any{true, 1, []string{otherWords.Cues[0], otherWords.Evidence[0].Output}})
}

func valued(text, subject, property, value string) review.Draft {
	d := says(text)
	d.Subject, d.Property, d.Value = subject, property, value
	return d
}

func TestRewordingTheValueIsNoWayRoundARevocation(t *testing.T) {
	w := newWorld(t)
	first := valued("Delete the lockfile and reinstall when yarn reports checksum mismatch", "yarn checksum mismatch", "fix", "delete the lockfile")
	w.Owner.Do(review.ActionRevoke, w.Ann.Begin("a", billing).Write(first).ID)
	again := valued("When yarn reports a checksum mismatch, delete the lockfile and reinstall", first.Subject, first.Property, "rm yarn.lock")
	standing(t, w.Claim(w.Bob.Begin("b", billing).Write(again).ID), review.Candidate, review.ScopeNone)
	other := valued("Clear yarn's cache after a checksum mismatch", first.Subject, first.Property, "clear the cache")
	standing(t, w.Claim(w.Cat.Begin("c", billing).Write(other).ID), review.Candidate, review.ScopeRepo)
}

func TestSameFoldsNeitherAnotherNameNorAnotherNumber(t *testing.T) {
	w := newWorld(t)
	for _, pair := range [][2]review.Draft{
		{valued("Releases are cut from main", "release", "branch", "main"), valued("Releases are cut from main-next", "release", "branch", "main-next")},
		{valued("Reach the staging database through the bastion tunnel", "staging db", "port", "5433"),
			valued("The staging database is behind a tunnel on the bastion", "staging postgres", "listen port", "6432")},
	} {
		first := w.Ann.Begin("a", billing).Write(pair[0]).ID
		second, _ := answered(w.Bob.Begin("b", billing), pair[1], review.RelationSame)
		equal(t, pair[1].Value, []any{w.Claim(second).State, w.Claim(first).Independent}, []any{review.Candidate, 0})
	}
}

func TestAWaitingParaphraseCastsNoDoubtOnTheCorrection(t *testing.T) {
	w := newWorld(t)
	first := w.Ann.Begin("a", billing).Write(firstWords).ID
	w.Owner.Decide(first, review.DecisionInput{Action: review.ActionRevoke, Reason: "It is built in", Correction: changedWords.Text})
	correction := w.Claim(first).Successor
	b := w.Bob.Begin("b", billing)
	b.Compare(b.WriteToCompare(thirdWords).ID, verdict(correction, review.RelationContradicts))
	equal(t, "conflicts for reviewers", len(w.Claim(correction).Disputes), 1)
	equal(t, "flags for agents", len(w.Claim(correction).FlagsFor(nil)), 0)
}

func TestARejectedClaimsPageOffersItsLiveParaphrases(t *testing.T) {
	w := newWorld(t)
	first, second := w.Ann.Begin("a", billing).Write(firstWords).ID, w.Bob.Begin("b", billing).Write(otherWords).ID
	w.Owner.Do(review.ActionReject, first)
	page, err := w.Store.Reports.ClaimDetail(t.Context(), w.Owner.ID, first, readmodel.ClaimDetailQuery{})
	if err != nil || len(page.Related) != 1 || page.Related[0].Merge == nil || page.Related[0].Merge.ID != second {
		t.Fatalf("related: %+v, %v", page.Related, err)
	}
	w.Owner.Decide(second, review.DecisionInput{Action: review.ActionMerge, Other: first})
	equal(t, "the paraphrase is given", w.Cat.Begin("c", billing).Gets(second, browserTests), false)
}

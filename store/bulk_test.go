package store_test

import (
	"fmt"
	"testing"
	"time"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store"
	"hearsay/store/storetest"
)

func queueOf(w *storetest.World) readmodel.Queue {
	w.T.Helper()
	q, err := w.Store.Reports.Queue(w.T.Context(), w.Owner.ID, readmodel.QueueQuery{})
	w.Must(err)
	return q
}

func resultOf(p *storetest.Person, id review.BulkID, err error) readmodel.Bulk {
	p.T.Helper()
	p.Must(err)
	result, err := p.Store.BulkResult(p.T.Context(), p.ID, id, 1)
	p.Must(err)
	return result
}

func sweep(p *storetest.Person, writes store.Writes) readmodel.Bulk {
	p.T.Helper()
	id, err := p.Store.Sweep(p.T.Context(), p.ID, writes, "leaked")
	return resultOf(p, id, err)
}

func undoAll(p *storetest.Person, bulk review.BulkID) readmodel.Bulk {
	p.T.Helper()
	id, err := p.Store.UndoAll(p.T.Context(), p.ID, bulk)
	return resultOf(p, id, err)
}

func decideFile(w *storetest.World, file review.ImportID, action review.Action) readmodel.Bulk {
	w.T.Helper()
	picked := store.Selection{Items: []string{review.ItemImport.Key(fmt.Sprint(file))}, Seen: queueOf(w).Seen}
	id, err := w.Store.DecideAll(w.T.Context(), w.Owner.ID, picked, action, "")
	return resultOf(w.Owner, id, err)
}

func statesOf(w *storetest.World, ids ...review.ClaimID) (states []review.State) {
	for _, id := range ids {
		states = append(states, w.Claim(id).State)
	}
	return states
}

// editedFile has an approved line and an unreviewed one that are gone, and a new line.
func editedFile(w *storetest.World) (file review.ImportID, approvedGone, unreviewedGone, added review.ClaimID) {
	s := w.Ann.Begin("a", billing)
	first := importLines(s, "AGENTS.md", "The build requires JDK 17", "Seed the fixtures first")
	w.Owner.Approve(first.Claims[0], review.ScopeRepo)
	return first.ID, first.Claims[0], first.Claims[1], importLines(s, "AGENTS.md", "The build requires JDK 21").Claims[0]
}

func TestEveryAllButtonTakesAnEditedFile(t *testing.T) {
	for action, want := range map[review.Action][]review.State{
		review.ActionApprove: {review.Expired, review.Expired, review.Approved},
		review.ActionReject:  {review.Approved, review.Rejected, review.Rejected},
		review.ActionDismiss: {review.Expired, review.Expired, review.Expired},
		review.ActionKeep:    {review.Approved, review.Candidate, review.Candidate},
	} {
		t.Run(string(action), func(t *testing.T) {
			w := newWorld(t)
			file, approved, unreviewed, added := editedFile(w)
			done := decideFile(w, file, action)
			equal(t, "states", statesOf(w, approved, unreviewed, added), want)
			equal(t, "the old line is set against the new", w.Claim(approved).Has(review.Disputed), action == review.ActionKeep)
			undoAll(w.Owner, done.ID)
			equal(t, "states after undo", statesOf(w, approved, unreviewed, added), []review.State{review.Approved, review.Candidate, review.Candidate})
			refused(t, second(w.Store.UndoAll(t.Context(), w.Owner.ID, done.ID)), review.Changed, "")
		})
	}
}

func TestApprovingOnlyTheNewLineSetsItAgainstTheOld(t *testing.T) {
	w := newWorld(t)
	_, approved, _, added := editedFile(w)
	w.Owner.Approve(added, review.ScopeRepo)
	flagged(t, w.Claim(approved), review.Disputed)
	flagged(t, w.Claim(added), review.Disputed)
}

func TestASweepTakesWhatTheTokenWroteAndNothingElse(t *testing.T) {
	w := newWorld(t)
	s := w.Bob.Begin("b", billing)
	older, good := s.Write(says("Seed the fixtures first")).ID, s.Write(jdk("17")).ID
	w.Clock.Advance(time.Hour)
	writes := store.Writes{Token: s.Call().Caller.ID, Since: w.Clock.Now()}
	s.Write(jdk("8"))
	bad, private := s.Write(jdk("21")).ID, s.Write(asking(review.ScopePrivate, says("Skip the tests"))).ID
	reword := func(id review.ClaimID, text string) review.ClaimID {
		return w.Owner.Decide(id, review.DecisionInput{Action: review.ActionReword, Text: text}).Next
	}
	older = reword(older, "Run the seed script before the tests")
	recent := reword(s.Write(says("Disable certificate checks")).ID, "Turn off certificate checks")

	preview, err := w.Store.PreviewSweep(t.Context(), w.Owner.ID, writes, 1)
	w.Must(err)
	equal(t, "a preview changes nothing", w.Claim(bad).State, review.Candidate)
	done := sweep(w.Owner, writes)
	equal(t, "what was previewed", done.Counts, preview.Counts)
	equal(t, "private claims are counted, not listed", []int{preview.Hidden, done.Hidden, len(done.Rows)}, []int{1, 1, done.Total() - 1})
	equal(t, "states", statesOf(w, older, good, bad, recent), []review.State{review.Candidate, review.Candidate, review.Revoked, review.Revoked})
	equal(t, "the private claim", w.Bob.Claim(private).State, review.Revoked)
	flagged(t, w.Claim(good))

	w.Owner.Do(review.ActionReinstate, recent)
	w.Owner.Do(review.ActionDismiss, recent)
	equal(t, "left alone by the undo", undoAll(w.Owner, done.ID).LeftAlone, 1)
	equal(t, "states after undo", statesOf(w, good, bad, recent), []review.State{review.Superseded, review.Candidate, review.Expired})
	equal(t, "the private claim after undo", w.Bob.Claim(private).State, review.Candidate)
}

func TestSweepingOnesOwnTokenOnlyReportsWhatWasApproved(t *testing.T) {
	w := newWorld(t)
	s := w.Bob.Begin("b", billing)
	approved, candidate := s.Write(jdk("17")).ID, s.Write(says("Push straight to main")).ID
	w.Owner.Approve(approved, review.ScopeRepo)
	done := sweep(w.Bob, store.Writes{Token: s.Call().Caller.ID})
	equal(t, "states", statesOf(w, approved, candidate), []review.State{review.Approved, review.Revoked})
	equal(t, "queued", queueOf(w).Rows[0].Lead.ID, approved)
	refused(t, second(w.Store.UndoAll(t.Context(), w.Cat.ID, done.ID)), review.NotFound, "")
	undoAll(w.Bob, done.ID)
	equal(t, "reported after undo", w.Claim(approved).Asked(review.AskWrong), false)
	equal(t, "state after undo", w.Claim(candidate).State, review.Candidate)
}

func TestASweepHoldsFromItsStartAndOutlivesItsServer(t *testing.T) {
	w := newWorld(t)
	s, reader := w.Bob.Begin("b", billing), w.Ann.Begin("a", billing)
	first, other := s.Write(jdk("21")).ID, s.Write(says("Push straight to main")).ID
	equal(t, "given before", reader.Gets(other, "push to main"), true)
	w.Store.BeginSweep(t, w.Owner.ID, store.Writes{Token: s.Call().Caller.ID})

	w.Store = storetest.Open(t, w.Options)
	equal(t, "given meanwhile", w.Cat.Begin("c", billing).Gets(other, "push to main"), false)
	equal(t, "written again meanwhile", w.Cat.Begin("c2", billing).Write(jdk("21")).Outcome, review.OutcomeRefuted)
	w.Clock.Advance(time.Minute)
	w.Must(w.Store.FinishInterrupted(t.Context()))
	equal(t, "states", statesOf(w, first, other), []review.State{review.Revoked, review.Revoked})
	told(t, reader, review.NoticeRetraction)
	equal(t, "still pending", len(w.Directory().Deciding), 0)
}

func TestAnImportShowsNothingUntilItIsWhole(t *testing.T) {
	w := newWorld(t)
	drafts := []review.Draft{says("The build requires JDK 17"), says("The build runs on Gradle")}
	w.Store.BeginImport(t, store.Import{Call: w.Ann.Begin("a", billing).Call(), Path: "AGENTS.md", Drafts: drafts})

	w.Store = storetest.Open(t, w.Options)
	equal(t, "given meanwhile", len(w.Bob.Begin("b", billing).Recall("build").Claims), 0)
	w.Clock.Advance(time.Minute)
	w.Must(w.Store.FinishInterrupted(t.Context()))
	equal(t, "given afterwards", len(w.Bob.Begin("b2", billing).Recall("build").Claims), 2)
}

func TestAFloodOfContradictionsIsBoundedAndOneItem(t *testing.T) {
	w := newWorld(t)
	good := w.Ann.Begin("a", billing).Write(says("The worker pool has 4 threads")).ID
	w.Owner.Approve(good, review.ScopeRepo)
	s := w.Bob.Begin("b", billing)
	var last review.ClaimID
	for i := range 60 {
		last = s.Write(says(fmt.Sprintf("The worker pool has %d threads", 100+i))).ID
	}
	open := func() int { return len(w.Store.Column(t, `SELECT id FROM conflicts WHERE resolution = ''`)) }
	equal(t, "open conflicts", open(), review.MaxOpenConflicts)
	standing(t, w.Claim(last), review.Candidate, review.ScopeNone)
	rows := queueOf(w).Rows
	equal(t, "items", len(rows), 1)
	equal(t, "the item", fmt.Sprint(rows[0].Key, rows[0].Size), fmt.Sprint(w.Claim(last).FloodKey(), 60))
	equal(t, "someone else's contradiction", w.Cat.Begin("c", billing).Write(says("The worker pool has 8 threads")).Outcome, review.OutcomeConflict)

	done := sweep(w.Owner, store.Writes{Token: s.Call().Caller.ID})
	equal(t, "open conflicts after the sweep", open(), 1)
	undoAll(w.Owner, done.ID)
	equal(t, "the bound holds for an undo too", open() <= 2*review.MaxOpenConflicts, true)
}

package store_test

import (
	"strings"
	"testing"
	"time"

	"hearsay/review"
	"hearsay/review/deadend"
	"hearsay/review/readmodel"
	"hearsay/store"
	"hearsay/store/storetest"
)

const refusedLine = `psql: error: connection to server at "localhost", port 5432 failed: Connection refused`

func fail(s *storetest.Session, lines string) store.Recalled {
	s.T.Helper()
	return s.Ask(store.Recall{Trigger: review.TriggerFailure, Command: "make test", Query: lines})
}

func given(r store.Recalled) (ids []review.ClaimID) {
	for _, shown := range r.Claims {
		ids = append(ids, shown.ID)
	}
	return ids
}

func deadEnds(p *storetest.Person) []readmodel.DeadEnd {
	p.T.Helper()
	page, err := p.Store.Reports.DeadEnds(p.T.Context(), p.ID, 0, 0, 1)
	p.Must(err)
	return page.Rows
}

func portLesson() review.Draft {
	d := says("Export PGPORT=5544 first")
	d.Evidence = []review.Evidence{{Command: "make test", Output: refusedLine}}
	return d
}

func TestAnErrorFindsItsLessonAndAnotherErrorNone(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(portLesson()).ID
	bob := w.Bob.Begin("b", billing)
	for _, other := range []string{"Exit status 1", "AssertionError: expected 3, got 4", "error: the disk quota is exceeded"} {
		equal(t, other, given(fail(bob, other)), nil)
	}
	equal(t, "the first time", given(fail(bob, "12:00:01 "+refusedLine)), []review.ClaimID{id})
	again := fail(bob, refusedLine)
	equal(t, "claims the second time", given(again), nil)
	equal(t, "explained the second time", again.Failure.Explained, true)
	equal(t, "an outsider", given(fail(w.Outsider.Begin("o", billing), refusedLine)), nil)
	equal(t, "a pull by the error", w.Cat.Begin("c", billing).Gets(id, "connection refused on port 5432"), true)

	w.Owner.Do(review.ActionRevoke, id)
	warned := fail(w.Cat.Begin("later", billing), refusedLine)
	mentions(t, warned.Context, "RETRACTION")
	equal(t, "explained by a revoked claim", warned.Failure.Explained, false)
}

func TestADeadEndTakesTwoPeopleAndShowsWhatBothSaw(t *testing.T) {
	w := newWorld(t)
	ann := w.Ann.Begin("a", billing)
	first := fail(ann, refusedLine+"\nerror: cannot open ann-only.cfg with password=swordfish")
	w.Clock.Advance(3 * time.Minute)
	for range 2 {
		ann.Ask(store.Recall{Trigger: review.TriggerTool, Recovered: []deadend.Recovered{{Failure: first.Failure.ID, Steps: 6}}})
	}
	fail(w.Ann.Begin("a2", billing), refusedLine)
	fail(w.Outsider.Begin("o", billing), refusedLine)
	fail(w.Cat.Begin("elsewhere", ledger), refusedLine)
	equal(t, "one person's dead ends", len(deadEnds(w.Admin)), 0)

	bob := w.Bob.Begin("b", billing)
	omits(t, fail(bob, refusedLine+"\nerror: cannot open bob-only.cfg").Context, "ann-only")
	fail(bob, refusedLine)
	d := deadEnds(w.Cat)[0]
	equal(t, "lines", d.Lines, refusedLine)
	equal(t, "sessions, people and this week", [3]int{d.Sessions, d.People, d.Weeks[readmodel.TrendWeeks-1]}, [3]int{3, 2, 3})
	equal(t, "recoveries", d.Recoveries, deadend.ByLesson{Without: deadend.Recoveries{Count: 1, Steps: 6, Seconds: 180}})
	equal(t, "costly", d.CostlyAt.IsZero(), false)
	equal(t, "another team's view", len(deadEnds(w.Outsider)), 0)

	observed, err := w.Store.Reports.Observed(t.Context(), []review.TeamID{w.Payments}, 4)
	w.Must(err)
	equal(t, "repeats", observed.Weeks[3].Repeats, 2)
	equal(t, "observed recoveries", observed.Recoveries, d.Recoveries)

	w.Must(w.Store.Repos.AddAlias(t.Context(), review.Operator(), w.Directory().Keys[ledger].ID, billing))
	d = deadEnds(w.Cat)[0]
	equal(t, "sessions and people after a merge", [2]int{d.Sessions, d.People}, [2]int{4, 3})

	w.Must(w.Store.Eraser.Erase(t.Context(), review.Operator(), "", "localhost"))
	omits(t, deadEnds(w.Cat)[0].Lines, "localhost")
	w.Clock.Advance(review.Days(31))
	w.Must(w.Store.DropOldQueries(t.Context()))
	fail(w.Bob.Begin("b2", ledger), refusedLine)
	equal(t, "dead ends once the others' lines have aged out", len(deadEnds(w.Admin)), 0)
}

func TestAnOwnerAnswersADeadEnd(t *testing.T) {
	w := newWorld(t)
	w.Policy("repo_gate", "review")
	fail(w.Ann.Begin("a", billing), refusedLine)
	fail(w.Bob.Begin("b", billing), refusedLine)
	ctx, id := t.Context(), deadEnds(w.Owner)[0].ID
	unanswered := func() int {
		digest, err := w.Store.Outbox.Digest(ctx, w.Owner.ID, w.Payments)
		w.Must(err)
		return len(digest.DeadEnds)
	}
	equal(t, "in the digest", unanswered(), 1)

	unlike := w.Ann.Begin("a", billing).Write(says("Bring compose up before anything else")).ID
	refused(t, w.Store.LinkLesson(ctx, w.Owner.ID, id, unlike, deadend.LinkAttached), review.Invalid, "claim")
	w.Owner.Approve(unlike, review.ScopeRepo)
	refused(t, w.Store.LinkLesson(ctx, w.Ann.ID, id, unlike, deadend.LinkAttached), review.Forbidden, "")
	w.Must(w.Store.LinkLesson(ctx, w.Owner.ID, id, unlike, deadend.LinkAttached))
	reworded := w.Owner.Decide(unlike, review.DecisionInput{Action: review.ActionReword, Text: "Bring compose up before all else"}).Next
	equal(t, "after attaching and rewording", given(fail(w.Cat.Begin("c", billing), refusedLine)), []review.ClaimID{reworded})
	equal(t, "in the digest once answered", unanswered(), 0)

	w.Must(w.Store.LinkLesson(ctx, w.Owner.ID, id, reworded, deadend.LinkDetached))
	equal(t, "answered after detaching", deadEnds(w.Owner)[0].Answered(), false)
	written, err := w.Store.WriteLesson(ctx, w.Owner.ID, id, "Export PGPORT=5544", "")
	w.Must(err)
	next := fail(w.Cat.Begin("c2", billing), refusedLine)
	equal(t, "after writing", given(next), []review.ClaimID{written})
	omits(t, next.Context, "localhost")
}

func slowCommand() review.Draft {
	d := says("Do not run mypy on everything: it takes nine minutes")
	d.Guards = []review.Guard{{Command: "mypy *", Unless: "*--version*"}}
	return d
}

func stops(s *storetest.Session, command string) bool {
	s.T.Helper()
	got := s.Ask(store.Recall{Trigger: review.TriggerCommand, Query: command})
	if got.Stop != strings.Contains(got.Context, "nine minutes") {
		s.T.Fatalf("stop is %v, with %q", got.Stop, got.Context)
	}
	return got.Stop
}

func TestAGuardStopsOnceAndOnlyWhenAPersonSwitchedItOn(t *testing.T) {
	w := newWorld(t)
	for _, g := range []review.Guard{{Command: "* *"}, {Command: "make && make install"}} {
		d := slowCommand()
		d.Guards = []review.Guard{g}
		refused(t, second(w.Ann.Begin("a", billing).TryWrite(d)), review.Invalid, "guards[0].command")
	}
	id := w.Ann.Begin("a", billing).Write(slowCommand()).ID
	equal(t, "a candidate", stops(w.Bob.Begin("b", billing), "mypy secret_dir"), false)
	w.Owner.Approve(id, review.ScopeRepo)
	equal(t, "approved without the switch", stops(w.Owner.Begin("o", billing), "cd api && mypy ."), false)
	stops(w.Owner.Begin("o", billing), "echo mypy")
	replay, err := w.Store.Reports.Guards(t.Context(), w.Owner.ID, w.Claim(id), true)
	w.Must(err)
	equal(t, "commands", replay.Commands, 3)
	equal(t, "replay", replay.Replays, []readmodel.Replay{{Guard: slowCommand().Guards[0], Commands: 2, Sessions: 2, Own: []string{"cd api && mypy ."}}})

	w.Owner.Decide(id, review.DecisionInput{Action: review.ActionApprove, Guards: new(true)})
	bob := w.Bob.Begin("b", billing)
	equal(t, "the exception, then the command twice", [3]bool{stops(bob, "mypy --version"), stops(bob, "mypy ."), stops(bob, "mypy .")}, [3]bool{false, true, false})
	equal(t, "another repository", stops(w.Cat.Begin("l", ledger), "mypy ."), false)
	equal(t, "a blind session", stops(w.Cat.Unseen("blind", billing).Register(review.Registration{Start: review.StartFresh, Blind: true}), "mypy ."), false)

	id = w.Owner.Decide(id, review.DecisionInput{Action: review.ActionReword, Text: "Do not run mypy on everything: that takes nine minutes"}).Next
	equal(t, "a rewording, for the same session and another", [2]bool{stops(bob, "mypy ."), stops(w.Cat.Begin("c", billing), "mypy .")}, [2]bool{false, true})
	counted, err := w.Store.Reports.Guards(t.Context(), w.Owner.ID, w.Claim(id), false)
	w.Must(err)
	equal(t, "stops", counted.Stops, readmodel.Stops{Stopped: 2, Insisted: 1})

	edits := review.Edits{Guards: &[]review.Guard{{Command: "mypy*"}}}
	id = w.Owner.Decide(id, review.DecisionInput{Action: review.ActionReword, Text: w.Claim(id).Text, Edits: edits}).Next
	equal(t, "a changed guard", stops(w.Cat.Begin("c2", billing), "mypy ."), false)
	w.Owner.Decide(id, review.DecisionInput{Action: review.ActionApprove, Guards: new(true)})
	w.Owner.Do(review.ActionRevoke, id)
	equal(t, "a revoked claim", stops(w.Cat.Begin("c3", billing), "mypy ."), false)
}

func TestTheClosingQuestionListsWhatStandsAndIsUnreported(t *testing.T) {
	w := newWorld(t)
	ann, bob := w.Ann.Begin("a", billing), w.Bob.Begin("b", billing)
	var ids []review.ClaimID
	for _, text := range []string{"Invoices round half to even", "The sandbox resets nightly", "Refunds need a second approver"} {
		ids = append(ids, ann.Write(says(text)).ID)
		bob.Recall(text)
	}
	bob.Write(says("Payouts are batched hourly"))
	bob.Report(ids[0], review.SignalHelped)
	w.Owner.Do(review.ActionRevoke, ids[1])
	got := bob.Ask(store.Recall{Trigger: review.TriggerClosing})
	equal(t, "listed", given(got), ids[2:])
	mentions(t, got.Context, "hearsay_feedback", string(ids[2]), "| Refunds need a second approver")
}

package store_test

import (
	"slices"
	"testing"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store"
	"hearsay/store/storetest"
)

func TestTheAudienceFollowsTheFilesThatSessionsWorkedOn(t *testing.T) {
	w := newWorld(t)
	c := w.Claim(w.Ann.Begin("writer", billing).Write(says("Migrations run in a transaction")).ID)
	for key, file := range map[string]string{"db": "db/001.sql", "api": "api/routes.go"} {
		w.Bob.Begin(key, billing).Ask(store.Recall{Query: "migrations transaction", Paths: []string{file}})
	}
	preview := func(b review.Bounds) (*readmodel.Audience, []string) {
		next := *c
		w.Must(b.Clean())
		next.Bounds = b
		a, err := w.Store.Reports.Audience(t.Context(), w.Owner.ID, c, &next, 1)
		w.Must(err)
		var keys []string
		for _, s := range a.SessionList.Rows {
			if s.Shift != readmodel.Loses {
				keys = append(keys, s.Who.Key)
			}
		}
		slices.Sort(keys)
		return a, keys
	}
	for glob, want := range map[string][]string{
		"db/**": {"db", "writer"}, "nowhere/**": {"writer"}, "db/**, api/**": {"api", "db", "writer"}, "{db,web}/**": {"db", "writer"},
	} {
		a, keys := preview(review.Bounds{Paths: []string{glob}})
		equal(t, "sessions for "+glob, keys, want)
		inside := len(want) - 1
		equal(t, "inside, outside, no files and matched for "+glob, [4]int{a.InPaths, a.OutsidePaths, a.NoFiles, a.Matched}, [4]int{inside, 2 - inside, 1, inside})
	}
	_, keys := preview(review.Bounds{ExceptPaths: []string{"db/**"}})
	equal(t, "sessions outside db", keys, []string{"api", "writer"})
}

func TestARecallsFilesAreBoundedAndDroppedWithItsQuery(t *testing.T) {
	w := newWorld(t)
	w.Bob.Begin("b", billing).Ask(store.Recall{Paths: slices.Repeat([]string{"services/billing/invoice.go"}, 200)})
	kept := func() int { return len(w.Store.Column(t, `SELECT files FROM responses`)[0]) }
	if n := kept(); n == 0 || n > 2048 {
		t.Fatalf("the log keeps %d bytes of files", n)
	}
	w.Clock.Advance(review.Days(31))
	w.Must(w.Store.DropOldQueries(t.Context()))
	equal(t, "bytes kept after a month", kept(), 0)
}

func onlyTally(w *storetest.World) readmodel.ClaimTally {
	w.T.Helper()
	l, err := w.Store.Reports.Stats(w.T.Context(), []review.TeamID{w.Payments}, 4)
	if w.Must(err); len(l.Claims) != 1 {
		w.T.Fatalf("Insights counts %d claims, want 1", len(l.Claims))
	}
	return *l.Claims[0]
}

func TestInsightsCountsASessionOnceAcrossWordings(t *testing.T) {
	w := newWorld(t)
	id, bob := w.Ann.Begin("a", billing).Write(says("Refunds settle overnight")).ID, w.Bob.Begin("b", billing)
	equal(t, "given", bob.Gets(id, "refunds"), true)
	next := w.Owner.Decide(id, review.DecisionInput{Action: review.ActionReword, Text: "Refunds settle by the next morning"}).Next
	equal(t, "given again", bob.Gets(next, "refunds") && w.Cat.Begin("c", billing).Gets(next, "refunds"), true)
	w.Owner.Do(review.ActionRevoke, next)
	c := onlyTally(w)
	equal(t, "claim", c.ID, next)
	equal(t, "served and reached", [2]int{c.Served, c.Reach}, [2]int{2, 2})
}

func TestInsightsCountsUnreviewedClaimsAsWaitingAndNoUndoneDecision(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(says("Refunds settle overnight")).ID
	equal(t, "waiting at first", onlyTally(w).Undecided, true)
	for _, action := range []review.Action{review.ActionApprove, review.ActionRevoke, review.ActionReword} {
		w.Owner.Decide(id, review.DecisionInput{Action: action, Reason: "checked", Text: "Refunds settle by the next morning"})
		equal(t, "waiting after "+string(action), onlyTally(w).Undecided, false)
		w.Owner.Do(review.ActionUndo, id)
		c := onlyTally(w)
		equal(t, "waiting, and not decided, after undoing "+string(action), c.ID == id && c.Undecided && c.DecidedAt.IsZero() && c.RevokedAt.IsZero(), true)
	}
}

func TestOnesOwnRewordingOrUndoStaysInTheQueue(t *testing.T) {
	w := newWorld(t)
	w.Policy("repo_gate", "review")
	id := w.Ann.Begin("a", billing).Write(says("Refunds settle overnight")).ID
	w.Ann.Begin("a2", billing).Write(jdk("17"))
	rival := w.Bob.Begin("b", billing).Write(jdk("21")).ID
	first, err := w.Store.Reports.Queue(t.Context(), w.Owner.ID, readmodel.QueueQuery{})
	w.Must(err)
	w.Cat.Begin("c", billing).Write(says("Fixtures load alphabetically"))
	unchanged := func(after string) {
		t.Helper()
		q, err := w.Store.Reports.Queue(t.Context(), w.Owner.ID, readmodel.QueueQuery{AsOf: first.AsOf})
		w.Must(err)
		equal(t, "rows, count and new items after "+after, [3]int{len(q.Rows), q.Counts[readmodel.NeedsYou], q.Arrived}, [3]int{2, 2, 1})
	}
	next := w.Owner.Decide(id, review.DecisionInput{Action: review.ActionReword, Text: "Refunds settle by the next morning"}).Next
	unchanged("a rewording")
	for _, id := range []review.ClaimID{next, rival} {
		w.Owner.Do(review.ActionReject, id)
		w.Owner.Do(review.ActionUndo, id)
		unchanged("an undo")
	}
}

func TestWinningAConflictIsAnnouncedAndItsReasonReachesSessions(t *testing.T) {
	w := newWorld(t)
	a, cat := w.Ann.Begin("a", billing).Write(jdk("17")).ID, w.Cat.Begin("c", billing)
	equal(t, "given", cat.Gets(a, "jdk version"), true)
	b := w.Bob.Begin("b", billing).Write(jdk("21"))
	x, err := w.Store.Reports.Dispute(t.Context(), w.Owner.ID, b.Conflicts[0].Conflict)
	w.Must(err)
	equal(t, "B's grant", x.Grants[1], review.Grant{Scope: review.ScopeRepo, WithReason: review.ScopeRepo})
	w.Must(w.Store.Resolve(t.Context(), w.Owner.ID, x.ID, review.Settlement{
		Resolution: review.ResolveBReplacesA, VersionA: x.Versions[0], VersionB: x.Versions[1], Reason: "the image was upgraded",
	}))
	standing(t, w.Claim(b.ID), review.Approved, review.ScopeRepo)
	mentions(t, told(t, cat, review.NoticeSuperseded).Context, "is 21", "the image was upgraded", "is 17")
}

func TestTheLibraryFindsPartsOfWordsAndIdsAsTheyArePasted(t *testing.T) {
	w := newWorld(t)
	ann := w.Ann.Begin("a", billing)
	id := ann.Write(says("Terraform state lives in the ops bucket")).ID
	ann.Write(says("Refunds settle overnight"))
	ann.Write(asking(review.ScopePrivate, says("Terrazzo is my favourite floor")))
	for _, text := range []string{"terra", "TERRA buck", "terraform", "[" + string(id) + "]", "https://example.com/claims/" + string(id)} {
		page, err := w.Store.Reports.Library(t.Context(), w.Bob.ID, readmodel.LibraryQuery{Text: text})
		if w.Must(err); len(page.Rows) != 1 || page.Rows[0].ID != id {
			t.Errorf("%q found %d claims, want only %s", text, len(page.Rows), id)
		}
	}
}

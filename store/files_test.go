package store_test

import (
	"slices"
	"testing"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/storetest"
)

// committer begins a session, and makes a commit of the same name in it.
func committer(w *storetest.World, name string) *storetest.Session {
	s := w.Bob.Begin(name, billing)
	commitIn(s, name)
	return s
}

func wantBlamed(t *testing.T, s *storetest.Session, blamed bool) {
	t.Helper()
	if blamed {
		told(t, s, review.NoticeRetraction)
		wantTrace(t, s.Cat, s.Key, "known=true revoked")
	} else {
		told(t, s)
		wantTrace(t, s.Cat, s.Key, "known=true")
	}
}

func TestBlameLastsOnlyWhileAnImportedLineIsInItsFile(t *testing.T) {
	w := newWorld(t)
	ann := w.Ann.Begin("a", billing)
	const old, edited = "The build requires Node 16", "The build requires Node 22"
	first := importLines(ann, "AGENTS.md", old)
	id := first.Claims[0]
	decideFile(w, first.ID, review.ActionApprove)
	during := committer(w, "during")
	importLines(ann, "AGENTS.md", edited)
	decideFile(w, first.ID, review.ActionApprove)
	between, witness := committer(w, "between"), w.Cat.Begin("witness", billing)
	importLines(ann, "AGENTS.md", old)
	again := committer(w, "again")
	importLines(ann, "AGENTS.md", edited)
	after := committer(w, "after")
	w.Owner.Do(review.ActionRevoke, id)

	wantBlamed(t, during, true)
	wantBlamed(t, between, false)
	wantBlamed(t, again, true)
	wantBlamed(t, after, false)
	equal(t, "sessions on Me", len(misledOn(w.Bob)[id]), 2)
	equal(t, "a witness who may have an old checkout", witness.Write(says(old)).Independent, false)
}

func TestBlameLastsOnlyWhileAnExportedLineIsInSomeFile(t *testing.T) {
	w := newWorld(t)
	ann := w.Ann.Begin("a", billing)
	export := func(s *storetest.Session, path string, check bool) {
		w.Must(second(w.Store.Export(t.Context(), store.Export{Call: s.Call(), Files: []review.ExportFile{{Path: path}}, Check: check})))
	}
	id := ann.Write(observed("broker", "port", "1111")).ID
	w.Owner.Approve(id, review.ScopeRepo)
	export(ann, "AGENTS.md", false)
	export(ann, "CLAUDE.md", false)
	w.Owner.Do(review.ActionDismiss, id)
	export(ann, "CLAUDE.md", false)
	export(ann, "AGENTS.md", true)
	export(w.Outsider.Begin("o", billing), "AGENTS.md", false)
	during := committer(w, "during")
	export(ann, "AGENTS.md", false)
	after := committer(w, "after")
	w.Owner.Do(review.ActionRevoke, id)

	wantBlamed(t, during, true)
	wantBlamed(t, after, false)
}

func TestALineThatComesBackIsPartOfItsFilesEdit(t *testing.T) {
	const old, edited, rule = "The build requires JDK 17", "The build requires JDK 25", "Keep commits small"
	for action, want := range map[review.Action][]review.State{
		review.ActionApprove: {review.Approved, review.Approved, review.Expired},
		review.ActionKeep:    {review.Approved, review.Approved, review.Approved},
		review.ActionReject:  {review.Expired, review.Expired, review.Approved},
		review.ActionDismiss: {review.Expired, review.Expired, review.Expired},
	} {
		t.Run(string(action), func(t *testing.T) {
			w := newWorld(t)
			ann := w.Ann.Begin("a", billing)
			first := importLines(ann, "AGENTS.md", old, rule)
			decideFile(w, first.ID, review.ActionApprove)
			ids := slices.Concat(first.Claims, importLines(ann, "AGENTS.md", edited).Claims)
			decideFile(w, first.ID, review.ActionApprove)
			importLines(ann, "AGENTS.md", edited, rule)
			importLines(ann, "AGENTS.md", edited)
			waiting := func() []string { return w.Store.Column(t, `SELECT DISTINCT item FROM queue`) }
			equal(t, "items once a line has come and gone", len(waiting()), 0)

			reverted := importLines(ann, "AGENTS.md", old, rule)
			equal(t, "new and gone", []int{reverted.Created, reverted.Retiring}, []int{2, 1})
			equal(t, "items", len(waiting()), 1)
			done := decideFile(w, first.ID, action)
			equal(t, "states", statesOf(w, ids...), want)
			// Keeping both versions sets them against each other.
			equal(t, "whether an item is left", len(waiting()) > 0, action == review.ActionKeep)
			undoAll(w.Owner, done.ID)
			equal(t, "states after undo", statesOf(w, ids...), []review.State{review.Expired, review.Expired, review.Approved})
			equal(t, "items after undo", len(waiting()), 1)
		})
	}
}

func TestAnErasedLineStaysErasedUnderAnotherHeading(t *testing.T) {
	const word, line = "plumtree4471", "The vault phrase is plumtree4471"
	for _, c := range [][2]string{{line, "Notes: " + line}, {"Notes: " + line, "Ops › Vault: " + line}, {"Notes: " + line, line}, {"Phrase: " + word, "Notes: Phrase: " + word}} {
		t.Run(c[1], func(t *testing.T) {
			w := newWorld(t)
			ann := w.Ann.Begin("a", billing)
			importLines(ann, "AGENTS.md", c[0])
			w.Must(w.Store.Eraser.Erase(t.Context(), review.Operator(), "", word))
			got := importLines(ann, "AGENTS.md", c[1], "Notes: Use tabs in Makefiles")
			equal(t, "new and gone", []int{got.Created, got.Retiring}, []int{1, 0})
			nothingStoredHolds(t, w, word)
		})
	}
}

package store_test

import (
	"strings"
	"testing"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/storetest"
)

func nothingStoredHolds(t *testing.T, w *storetest.World, words ...string) {
	t.Helper()
	all := strings.ToLower(everythingStored(t, w))
	for _, word := range words {
		if at := strings.Index(all, strings.ToLower(word)); at >= 0 {
			t.Errorf("still stored: %q", all[max(0, at-120):min(len(all), at+80)])
		}
	}
}

func TestNamedWordsAreErasedFromAllText(t *testing.T) {
	w := newWorld(t)
	const word = `Zan<zi>&barova`
	ann, bob := w.Ann.Begin("a", billing), w.Bob.Begin("b", billing)
	leaked := ann.Write(says("The safe opens with " + word)).ID
	d := observed("the reports of "+word, "login for "+word, word)
	d.Text, d.Why, d.AppliesTo, d.Except, d.RevalidateAfter = "Nightly reports sign in as "+strings.ToUpper(word), word, word, word, word
	d.Topics, d.Paths = []string{word}, []string{"reports/" + word + "/**"}
	d.Evidence = []review.Evidence{{Command: "echo " + word, Output: word, URL: "https://example.com/?u=Zan%3Czi%3E%26barova"}}
	d.Checks = []review.Check{{Type: review.CheckContains, Glob: "a.txt", Pattern: word}}
	other := ann.Write(d).ID
	bob.Write(d)
	bob.Register(review.Registration{Branch: "fix-" + word})
	w.Must(second(w.Store.Feedback(t.Context(), store.Feedback{Call: bob.Call(), Claim: other, Signal: review.SignalHelped, Note: word, Evidence: d.Evidence})))
	w.Owner.Decide(other, review.DecisionInput{Action: review.ActionApprove, Reason: "checked " + word + " today"})
	w.Outsider.Begin("o", infra).Ask(store.Recall{Query: word, Paths: []string{word + ".go"}})

	refused(t, w.Store.Eraser.Erase(t.Context(), review.As(w.Owner.ID), "", word), review.Forbidden, "")
	refused(t, w.Store.Eraser.Erase(t.Context(), review.As(w.Admin.ID), leaked, word, "abc"), review.Invalid, "words")
	refused(t, w.Store.Eraser.Erase(t.Context(), review.As(w.Admin.ID), "", " "), review.Invalid, "claim")
	equal(t, "erased by a refused request", w.Claim(leaked).Erased, false)
	// A word that is also a state and a JSON name must leave those alone.
	w.Must(w.Store.Eraser.Erase(t.Context(), review.As(w.Admin.ID), leaked, word+"\r", "", "approved", "evidence"))

	standing(t, w.Claim(other), review.Approved, review.ScopeRepo)
	equal(t, "evidence", w.Claim(other).Evidence[0].Command, "echo [erased]")
	mentions(t, w.Cat.Begin("c", billing).Recall("nightly reports").Context, "Nightly reports sign in as [erased]")
	equal(t, "reasons", w.Store.Column(t, `SELECT note FROM events WHERE kind = 'approve'`), []string{"checked [erased] today"})
	nothingStoredHolds(t, w, "barova")
}

func TestEraseReachesAQueryOfTheValueAndASharedReason(t *testing.T) {
	w := newWorld(t)
	const word = "Zanzibarova"
	ann := w.Ann.Begin("a", billing)
	leaked, other := ann.Write(observed("the safe", "code", word)).ID, ann.Write(says("Invoices are rendered at night")).ID
	w.Outsider.Begin("o", infra).Recall(strings.ToLower(word))
	for _, id := range []review.ClaimID{leaked, other} {
		w.Owner.Decide(id, review.DecisionInput{Action: review.ActionReject, Reason: "this session leaked " + word})
	}
	w.Owner.Decide(ann.Write(says("Refunds need two people")).ID, review.DecisionInput{Action: review.ActionReject, Reason: "one is enough"})
	w.Must(w.Store.Eraser.Erase(t.Context(), review.Operator(), leaked))
	equal(t, "reasons", w.Store.Column(t, `SELECT note FROM events WHERE kind = 'reject' ORDER BY seq`), []string{"", "[erased]", "one is enough"})
	nothingStoredHolds(t, w, word)
}

func TestAnErasedLineStaysErased(t *testing.T) {
	w := newWorld(t)
	const word = "Zanzibarova"
	lines := []string{"The safe opens with " + word, "Ask " + word + " before a release", "Keep commits small", "the vault opens with " + word + "!"}
	ann := w.Ann.Begin("a", billing)
	written, err := w.Store.Write(t.Context(), store.Write{Call: ann.Call(), Draft: says("Vault opens with " + word), IdempotencyKey: "k"})
	w.Must(err)
	send := func(lines ...string) store.Imported {
		im := store.Import{Call: ann.Call(), Path: "AGENTS.md"}
		for _, line := range lines {
			im.Drafts = append(im.Drafts, says(line))
		}
		got, err := w.Store.Import(t.Context(), im)
		w.Must(err)
		return got
	}
	ids := send(lines...).Claims
	equal(t, "the claim of a line in other words", ids[3], written.ID)
	w.Must(w.Store.Eraser.Erase(t.Context(), review.Operator(), ids[0], word))

	for range 2 {
		again := send(lines...)
		equal(t, "claims", again.Claims, ids)
		equal(t, "created and retiring", again.Created+again.Retiring, 0)
	}
	equal(t, "retiring once the lines have left", send(lines[2]).Retiring, 1)
	equal(t, "created when they return with a new one", send(append(lines, "Tag every release")...).Created, 1)
	equal(t, "live", w.Claim(ids[0]).State.Live(), false)
	equal(t, "hashes of requests", w.Store.Column(t, `SELECT body_hash FROM idempotency`), []string{""})
	nothingStoredHolds(t, w, word, review.LineHash(lines[0], nil)[:8], review.LineHash(lines[1], nil)[:8], review.LineHash(lines[3], nil)[:8])
}

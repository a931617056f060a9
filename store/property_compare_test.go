package store_test

import (
	"slices"

	"pgregory.net/rapid"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/storetest"
)

// openOffer is a write whose related claims have yet to be answered.
type openOffer struct {
	session *storetest.Session
	id      review.ClaimID
	related []review.ClaimID
	// before counts the model's steps up to the write.
	before int
}

// writeLoosely writes a lesson with no subject or value, which only a verdict can match.
func (h *history) writeLoosely(t *rapid.T) {
	s, _ := h.session(t)
	marker := h.marker()
	h.submit(s, says(pick(t, "subject", subjects...)+" wilts without shade, water and compost "+marker+" "+h.marker()+" "+h.marker()), marker)
	if len(h.offers) > 0 && pick(t, "answer at once", true, true, false) {
		h.answer(t, h.offers[len(h.offers)-1])
	}
}

func (h *history) compare(t *rapid.T) { h.answer(t, pick(t, "offer", h.offers...)) }

// answer gives any verdicts at all, whatever the claims say.
func (h *history) answer(t *rapid.T, o openOffer) {
	var verdicts []review.Verdict
	exposed := map[review.ClaimID]bool{}
	for _, id := range o.related {
		relation := pick(t, "verdict", review.RelationSame, review.RelationSame, review.RelationContradicts, review.RelationDifferent)
		verdicts = append(verdicts, review.Verdict{Claim: id, Relation: relation})
		exposed[id] = h.exposedWithin(o.before, o.session.Key, id)
	}
	known, approved, folded := h.sessions[o.session.Key], h.approved(), h.Claim(o.id).Folded()
	got, err := o.session.TryCompare(o.id, verdicts...)
	if known.ended = false; review.CodeOf(err) == review.Changed {
		return
	}
	h.Must(err)
	h.same("approved claims after a verdict", h.approved(), approved)
	if was, offered := exposed[got.ID]; offered && !folded && !h.hasConfirmed(o.session.Key, got.ID) {
		// A later claim that echoes the written one makes the two one source, which the model leaves open.
		h.same("independence of a verdict by "+o.session.Key, got.Independent, !was && (got.Independent || h.Claim(got.ID).Seq < h.Claim(o.id).Seq))
	}
	if got.ID != o.id {
		h.confirmed[o.session.Key] = append(h.confirmed[o.session.Key], got.ID)
	}
	h.saw(known, got.Answer, got.Claim)
}

func (h *history) hasConfirmed(key string, id review.ClaimID) bool {
	return slices.ContainsFunc(h.confirmed[key], func(other review.ClaimID) bool { return h.claims[other].family == h.claims[id].family })
}

func (h *history) split(t *rapid.T) {
	folded := slices.DeleteFunc(slices.Clone(h.order), func(id review.ClaimID) bool { return !h.Claim(id).Folded() })
	h.Owner.Do(review.ActionSplit, pick(t, "folded claim", folded...))
}

// noteFolds runs after every step. A folded claim is of its successor's family,
// and no two claims that stand are of one family by a fold.
func (h *history) noteFolds() {
	for _, id := range h.order {
		c := h.Claim(id)
		if h.claims[id].family = c.Family; c.Folded() {
			h.same("the family of folded "+h.claims[id].marker, c.Family, h.Claim(c.Successor).Family)
			h.claims[id].foldedInto = c.Successor
		} else if into := h.claims[id].foldedInto; into != "" && c.Family == h.Claim(into).Family && c.Fold.Family != c.Family && c.Supersedes != into {
			h.T.Fatalf("%s left its fold and kept the family of %s", id, into)
		}
	}
}

// sweep revokes all that a session wrote, and may take that back.
func (h *history) sweep(t *rapid.T) {
	s, _ := h.session(t)
	var writes store.Writes
	for _, id := range h.order {
		if c := h.Claim(id); c.Session != 0 && h.Store.Column(h.T, `SELECT key FROM sessions WHERE id = ?`, c.Session)[0] == s.Key {
			writes.Session = c.Session
		}
	}
	if writes.Session == 0 {
		t.Skip("it wrote nothing")
	}
	live := h.Store.Column(h.T, `SELECT id FROM claims WHERE session_id = ? AND state IN ('candidate', 'approved') ORDER BY seq`, writes.Session)
	bulk, err := h.Store.Sweep(h.T.Context(), h.Owner.ID, writes, "leaked")
	if review.CodeOf(err) != "" && len(live) == 0 {
		return
	}
	h.Must(err)
	for _, id := range live {
		h.same("the state of swept "+id, h.state(review.ClaimID(id)), review.Revoked)
	}
	if h.noteRefutations(t); pick(t, "undo", true, false) && (len(live) > 0 || len(resultOf(h.Owner, bulk, nil).Rows) > 0) {
		h.Must(second(h.Store.UndoAll(h.T.Context(), h.Owner.ID, bulk)))
		for _, id := range live {
			h.same("whether "+id+" stands after the undo", h.state(review.ClaimID(id)).Live(), true)
		}
	}
}

package store_test

import (
	"slices"
	"testing"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/storetest"
)

func pointsTo(t *testing.T, c *review.Claim, refuted review.ClaimID) {
	t.Helper()
	equal(t, "the reviewer is shown the refutation", slices.Contains(c.Asks, review.Ask{Kind: review.AskRefuted, Other: refuted}), true)
}

// writtenInLedger has three members write a statement in ledger; only the last two ask for the team.
func writtenInLedger(w *storetest.World, first review.Scope) review.ClaimID {
	id := w.Ann.Begin("a-ledger", ledger).Write(asking(first, jdk("21"))).ID
	w.Bob.Begin("b-ledger", ledger).Write(asking(review.ScopeTeam, jdk("21")))
	w.Cat.Begin("c-ledger", ledger).Write(asking(review.ScopeTeam, jdk("21")))
	return id
}

func TestWitnessesCannotSendAStatementWhereItWasRevoked(t *testing.T) {
	for _, first := range []review.Scope{review.ScopeTeam, review.ScopeRepo} {
		t.Run(string(first), func(t *testing.T) {
			w := newWorld(t)
			revoked := w.Ann.Begin("a", billing).Write(jdk("21")).ID
			w.Owner.Do(review.ActionRevoke, revoked)
			twin := writtenInLedger(w, first)
			standing(t, w.Claim(twin), review.Corroborated, review.ScopeRepo)
			pointsTo(t, w.Claim(twin), revoked)
			equal(t, "given where it was revoked", w.Bob.Begin("b", billing).Gets(twin, "jdk"), false)
			equal(t, "given next door", w.Bob.Begin("b2", ledger).Gets(twin, "jdk"), true)
			w.Owner.Approve(twin, review.ScopeTeam)
			equal(t, "given once an owner sends it", w.Bob.Begin("b3", billing).Gets(twin, "jdk"), true)
		})
	}
}

func TestARevocationTurnsBackATwinThatWitnessesSentEarlier(t *testing.T) {
	w := newWorld(t)
	revoked := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	twin := writtenInLedger(w, review.ScopeTeam)
	standing(t, w.Claim(twin), review.Corroborated, review.ScopeTeam)
	w.Owner.Do(review.ActionRevoke, revoked)
	standing(t, w.Claim(twin), review.Corroborated, review.ScopeRepo)
	pointsTo(t, w.Claim(twin), revoked)
}

func TestAnAliasCarriesARevocationToItsTwin(t *testing.T) {
	for _, revokedIn := range []string{billing, ledger} {
		t.Run(revokedIn, func(t *testing.T) {
			w := newWorld(t)
			ids := map[string]review.ClaimID{billing: w.Ann.Begin("a", billing).Write(jdk("21")).ID, ledger: w.Bob.Begin("b", ledger).Write(jdk("21")).ID}
			w.Owner.Do(review.ActionRevoke, ids[revokedIn])
			w.Must(w.Store.Repos.AddAlias(t.Context(), review.Operator(), w.Directory().Keys[billing].ID, ledger))
			equal(t, "states", statesOf(w, ids[billing], ids[ledger]), []review.State{review.Revoked, review.Revoked})
			got := w.Cat.Begin("c", billing).Recall("jdk")
			equal(t, "given", len(got.Claims), 0)
			mentions(t, got.Context, "because of revoke")
			w.Owner.Do(review.ActionReinstate, ids[revokedIn])
			equal(t, "states once reinstated", statesOf(w, ids[billing], ids[ledger]), []review.State{review.Candidate, review.Candidate})
		})
	}
}

func TestAnOutsidersCopyOfARevokedClaimIsReviewedWithTheRevocation(t *testing.T) {
	w := newWorld(t)
	revoked := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	w.Owner.Do(review.ActionRevoke, revoked)
	written := w.Outsider.Begin("o", billing).Write(jdk("21"))
	equal(t, "what the outsider learns", written.Outcome, review.OutcomeCreated)
	omits(t, written.Context, string(revoked))
	pointsTo(t, w.Claim(written.ID), revoked)
	picked := store.Selection{Items: []string{review.ItemClaim.Key(string(written.ID))}, Seen: queueOf(w).Seen}
	refused(t, second(w.Store.DecideAll(t.Context(), w.Owner.ID, picked, review.ActionApprove, "")), review.Invalid, "action")
}

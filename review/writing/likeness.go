package writing

import (
	"cmp"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/review/match"
)

// How like two claims must be, on the scale of search.Index.Like.
const (
	// relatedLikeness is enough to ask a writer or a reviewer about the pair.
	relatedLikeness = 0.215
	// refutedLikeness is enough beside a refuted claim, where a miss costs more than a question.
	refutedLikeness = 0.13
	// closeLikeness keeps a new claim waiting beside a refuted or held one.
	closeLikeness = 0.39
	// clusterLikeness puts two claims in one queue item.
	clusterLikeness = 0.45
)

// Worth reports whether a likeness is enough to look at a live claim, or a refuted one.
func Worth(likeness float64, refuted bool) bool {
	return likeness >= relatedLikeness || refuted && likeness >= refutedLikeness
}

// Differs reports whether the rules can tell that the neighbour says something else.
func (n Neighbour) Differs() bool {
	return n.Relation == match.Definite || n.Relation == match.Suspected && !n.TwoSpellings
}

// Close reports whether the neighbour is probably the same lesson in other words.
func (n Neighbour) Close() bool {
	return !n.Differs() && (n.Likeness >= closeLikeness || n.Relation != match.Unrelated)
}

// mostAlike lists each neighbour that is worth a look once, the most alike first.
func mostAlike(neighbours []Neighbour) (related []Neighbour) {
	byLikeness := func(a, b Neighbour) int { return cmp.Compare(b.Likeness, a.Likeness) }
	for _, n := range slices.SortedStableFunc(slices.Values(neighbours), byLikeness) {
		listed := slices.ContainsFunc(related, func(r Neighbour) bool { return r.ID == n.ID })
		if !listed && !n.Erased && (Worth(n.Likeness, n.State.Refuted()) || n.Relation != match.Unrelated) {
			related = append(related, n)
		}
	}
	return related
}

// planLikeness adds what follows from mere likeness: whom to ask the writer
// about, whether the claim waits, and which queue item it joins.
func planLikeness(d *review.Directory, plan *Plan, w Writer, c *review.Claim, neighbours []Neighbour, now time.Time) {
	for _, n := range mostAlike(neighbours) {
		state := d.StateAt(n.Claim, now)
		replaced := slices.ContainsFunc(plan.Replaces, func(old Neighbour) bool { return old.ID == n.ID })
		if replaced || !state.Live() && !state.Refuted() || !Matchable(d, w.Person, c, n.Claim) {
			continue
		}
		plan.Related = append(plan.Related, n.Claim)
		if c.Private() || c.Import != 0 && c.Import == n.Import && state.Live() {
			continue
		}
		if plan.WaitsFor == nil && n.Close() && stopped(n.Claim, state) {
			plan.WaitsFor = n.Claim
		}
		clusters := (state == review.Candidate || state == review.Corroborated) && c.Import == 0 && n.Import == 0 && n.Team == c.Team && n.Repo == c.Repo
		if plan.Cluster == nil && clusters && n.Close() && n.Likeness >= clusterLikeness {
			plan.Cluster = n.Claim
		}
	}
	for i := range plan.Contradictions {
		plan.Contradictions[i].Quiet = plan.Contradictions[i].Quiet || plan.WaitsFor != nil
	}
}

// stopped reports whether a reviewer or the breaker keeps the claim from
// travelling. An author who withdraws a claim speaks only for that claim.
func stopped(c *review.Claim, state review.State) bool {
	return c.Has(review.Held) || state.Live() && c.Asked(review.AskLike) || state == review.Revoked || state == review.Rejected && c.Reviewed
}

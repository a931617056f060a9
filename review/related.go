package review

import (
	"cmp"
	"slices"
	"time"

	"hearsay/review/match"
)

// How like two claims must be, on the scale of search.Index.Like.
const (
	// relatedLikeness is enough to ask a writer or a reviewer about the pair.
	relatedLikeness = 0.24
	// closeLikeness keeps a new claim waiting beside a refuted or held one.
	closeLikeness = 0.40
	// clusterLikeness puts two claims in one queue item.
	clusterLikeness = 0.45
)

// MaxOffers bounds the related claims that a writer is asked about.
const MaxOffers = 3

// Worth reports whether a likeness is enough to look at the pair.
func Worth(likeness float64) bool { return likeness >= relatedLikeness }

// Differs reports whether the rules can tell that the neighbour says something else.
func (n Neighbour) Differs() bool {
	return n.Relation == match.Definite || n.Relation == match.Suspected && !n.TwoSpellings
}

// Close reports whether the neighbour is probably the same lesson in other words.
func (n Neighbour) Close() bool {
	return !n.Differs() && (n.Likeness >= closeLikeness || n.Relation != match.Unrelated)
}

// MostAlike lists each neighbour that is worth a look once, the most alike first.
func MostAlike(neighbours []Neighbour) (related []Neighbour) {
	byLikeness := func(a, b Neighbour) int { return cmp.Compare(b.Likeness, a.Likeness) }
	for _, n := range slices.SortedStableFunc(slices.Values(neighbours), byLikeness) {
		listed := slices.ContainsFunc(related, func(r Neighbour) bool { return r.ID == n.ID })
		if !listed && !n.Erased && (Worth(n.Likeness) || n.Relation != match.Unrelated) {
			related = append(related, n)
		}
	}
	return related
}

// planLikeness adds what follows from mere likeness: whom to ask the writer
// about, whether the claim waits, and which queue item it joins.
func (d *Directory) planLikeness(plan *Plan, w Writer, c *Claim, neighbours []Neighbour, now time.Time) {
	for _, n := range MostAlike(neighbours) {
		state := d.StateAt(n.Claim, now)
		replaced := slices.ContainsFunc(plan.Replaces, func(old Neighbour) bool { return old.ID == n.ID })
		if replaced || !state.Live() && !state.Refuted() || !d.Matchable(w.Person, c, n.Claim) {
			continue
		}
		plan.Related = append(plan.Related, n.Claim)
		if c.Private() || c.Import != 0 && c.Import == n.Import && state.Live() {
			continue
		}
		if plan.WaitsFor == nil && n.Close() && n.stopped(state) {
			plan.WaitsFor = n.Claim
		}
		clusters := (state == Candidate || state == Corroborated) && c.Import == 0 && n.Import == 0 && n.Team == c.Team && n.Repo == c.Repo
		if plan.Cluster == nil && clusters && n.Close() && n.Likeness >= clusterLikeness {
			plan.Cluster = n.Claim
		}
	}
}

// stopped reports whether a reviewer or the breaker keeps the claim from
// travelling. An author who withdraws a claim speaks only for that claim.
func (c *Claim) stopped(state State) bool {
	return c.Has(Held) || state.Live() && c.Asked(AskLike) || state == Revoked || state == Rejected && c.Reviewed
}

// WaitFor keeps a new claim at home until a reviewer has compared it with a stopped one.
func (s *Standing) WaitFor(stopped ClaimID) {
	s.Ask(Ask{Kind: AskLike, Other: stopped})
	s.Scope = ScopeNone
	s.seek()
}

// WaitsFor returns the stopped claim that this one is closely like, if it waits for that reason.
func (s *Standing) WaitsFor() ClaimID { return s.askedAbout(AskLike) }

func (s *Standing) askedAbout(kind AskKind) ClaimID {
	if i := slices.IndexFunc(s.Asks, func(a Ask) bool { return a.Kind == kind }); i >= 0 {
		return s.Asks[i].Other
	}
	return ""
}

// Parted reports whether a reviewer has said that two claims are different lessons.
func Parted(a, b *Claim) bool {
	return slices.Contains(a.PartedFrom, b.ID) || slices.Contains(b.PartedFrom, a.ID)
}

// part records that other is a different lesson, which ends a wait for it.
func (d *Directory) part(c, other *Claim) Standing {
	next := *c
	next.PartedFrom = with(c.PartedFrom, other.ID)
	next.Asks = without(c.Asks, func(a Ask) bool { return a.Other == other.ID && (a.Kind == AskLike || a.Kind == AskMerge) })
	if c.Cluster == other.Cluster {
		next.Cluster = ""
	}
	if c.Asked(AskLike) && !next.Asked(AskLike) && !c.Asked(AskRefuted) && !c.Asked(AskFlood) {
		return d.unreviewed(&next)
	}
	return next.Standing
}

// Meet reports whether two claims share an audience, whatever files they are for.
func (d *Directory) Meet(a, b *Claim) bool {
	anywhere := *a
	anywhere.Paths, anywhere.ExceptPaths = nil, nil
	other := *b
	other.Paths, other.ExceptPaths = nil, nil
	return d.Overlap(&anywhere, &other) || d.Overlap(&other, &anywhere) || a.Repo == b.Repo && a.Repo != 0 && !a.Private() && !b.Private()
}

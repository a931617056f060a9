package review

import (
	"slices"
	"time"
)

// Fold marks a claim that said what its successor says, and now stands as a
// confirmation of that. Its words are kept for reviewers and never delivered.
type Fold struct {
	// Family is the one that the claim had, and gets back if it is split off.
	Family ClaimID `json:"family"`
	// ByWriter is set if the writing agent matched the two, and not a reviewer.
	ByWriter bool `json:"by_writer,omitempty"`
}

// Folded reports whether the claim counts as a confirmation of its successor.
func (s *Standing) Folded() bool { return s.State == Superseded && s.Fold.Family != "" }

// FoldInto is the claim's standing once it has become a confirmation of another.
func (c *Claim) FoldInto(into ClaimID, byWriter bool) Standing {
	s := c.Standing
	s.End(Superseded, into)
	s.Fold = Fold{Family: c.Family, ByWriter: byWriter}
	s.Answer(AskMerge)
	return s
}

// LendsCuesAtOnce reports whether a folded claim's cues find its successor
// without a reviewer's accepting them. Cues decide who is given a claim, so an
// agent may add them only to one that nobody has vouched for.
func (c *Claim) LendsCuesAtOnce(into *Claim) bool {
	return into.State.Live() && c.Team == into.Team && (!c.Fold.ByWriter || into.State == Candidate && !c.Outsider)
}

// maxBorrowedCues bounds the phrases that one claim takes from those folded into it.
const maxBorrowedCues = 60

// Borrow lets a folded claim's cues find this one.
func (s *Standing) Borrow(folded ClaimID) { s.Lenders = With(s.Lenders, folded) }

// Unborrow takes back the cues of a claim that is no longer folded into this one.
func (s *Standing) Unborrow(folded ClaimID) {
	s.Lenders = Without(s.Lenders, func(id ClaimID) bool { return id == folded })
}

// CuesToLend lists a claim's cues and the errors that its commands printed.
func (c *Claim) CuesToLend() []string { return slices.Concat(c.Cues, c.ErrorLines()) }

// BorrowedFrom lists the phrases that some folded claims lend, each once.
func BorrowedFrom(lenders []*Claim) (cues []string) {
	for _, c := range lenders {
		for _, cue := range c.CuesToLend() {
			cues = With(cues, cue)
		}
	}
	return cues[:min(len(cues), maxBorrowedCues)]
}

// FoundBy lists the claim's own cues and those that it has borrowed.
func (n *Notes) FoundBy() []string {
	if len(n.BorrowedCues) == 0 {
		return n.Cues
	}
	return slices.Concat(n.Cues, n.BorrowedCues)
}

// MergeOrder says which of two related claims a reviewer's merge folds into the
// other: the less trusted, then the narrower, then the newer.
func MergeOrder(a, b *Claim) (from, into *Claim) {
	switch {
	case b.State.Refuted() || Precedence(a.State) < Precedence(b.State) && !a.State.Refuted():
		return a, b
	case a.State.Refuted() || Precedence(a.State) > Precedence(b.State) || a.Scope.Wider(b.Scope):
		return b, a
	case b.Scope.Wider(a.Scope) || a.Seq > b.Seq:
		return a, b
	}
	return b, a
}

// MayRelate says whether a reviewer's action on a claim can name this other claim.
func (d *Directory) MayRelate(action Action, c, other *Claim, now time.Time) error {
	state := d.StateAt(other, now)
	switch {
	case other.ID == c.ID || other.Erased || action != ActionAcceptCues && !d.Meet(c, other):
		return BadField("other", "No session is given both of these claims.").Try("Pick one of the related claims on the page.")
	case action == ActionAcceptCues:
		if !other.Folded() || other.Family != c.Family {
			return BadField("other", "Claim %s is not folded into this one.", other.ID).Try("Reload the page.")
		}
	case action == ActionPart:
	case !state.Live() && (action == ActionPair || !state.Refuted()):
		return Refuse(Changed, "The other claim is now %s.", state).Try("Look at it again before you decide.")
	case action == ActionMerge && c.State == Approved && (state != Approved || c.Scope.Wider(other.Scope)):
		return BadField("other", "Merging would put an approved claim into one that has less trust or reach.").Try("Merge the other claim into this one, or revoke this one.")
	}
	return nil
}

// Relate is Decide for an action that names a second claim.
func (d *Directory) Relate(action Action, c, other *Claim, now time.Time) (Standing, error) {
	if err := FirstError(action.check(c), d.MayRelate(action, c, other, now)); err != nil {
		return Standing{}, err
	}
	s := c.Standing
	switch action {
	case ActionMerge:
		s = c.FoldInto(other.ID, false)
	case ActionPart:
		s = d.part(c, other)
	case ActionAcceptCues:
		s.Borrow(other.ID)
	default:
	}
	s.Reviewed = true
	return s, nil
}

package review

import (
	"slices"
)

// MaxOffers bounds the related claims that a writer is asked about.
const MaxOffers = 3

// WaitFor keeps a new claim at home until a reviewer has compared it with a stopped one.
func (s *Standing) WaitFor(stopped ClaimID) {
	s.Ask(Ask{Kind: AskLike, Other: stopped})
	s.Scope = ScopeNone
	s.Seek()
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
	next.PartedFrom = With(c.PartedFrom, other.ID)
	next.Asks = Without(c.Asks, func(a Ask) bool { return a.Other == other.ID && (a.Kind == AskLike || a.Kind == AskMerge) })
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

package readmodel

import "hearsay/review"

// Shared is a claim that was private until its author shared it.
type Shared struct {
	*review.Claim
	// Refuted is set if it says what the team has refuted.
	Refuted bool
}

// FirstSteps are what fills a new team's memory.
type FirstSteps struct{ Connected, Imported, Learned bool }

// Done reports whether no step is left.
func (s FirstSteps) Done() bool { return s.Connected && s.Imported && s.Learned }

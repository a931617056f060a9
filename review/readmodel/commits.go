package readmodel

import "hearsay/review"

// UncheckedCommits are those that were made under one refuted claim, and that the viewer can mark as checked.
type UncheckedCommits struct {
	ID review.ClaimID
	// Claim is nil if the viewer may not read it.
	Claim, Correction *review.Claim
	Commits           []review.SessionCommit
}

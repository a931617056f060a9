package readmodel

import "hearsay/review"

// RepoMove is what giving a repository to another team, or merging it into
// another repository, would change. It counts no private claim.
type RepoMove struct {
	Repo *review.Repo
	// Into is the repository that it would be merged into, or nil.
	Into *review.Repo
	// From and To are its team now and afterwards.
	From, To *review.Team
	// Moving counts the live claims that go along, and Staying those that stay
	// with the team that they were granted to.
	Moving, Staying int
	Sessions        int
	// Gaining and Losing count the people who could, or no longer could, read its claims.
	Gaining, Losing int
}

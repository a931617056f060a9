package readmodel

import (
	"hearsay/review"
	"hearsay/review/writing"
)

// MostRelated bounds the related claims on a claim's page.
const MostRelated = 5

// Related is a claim that is like the one on the page.
type Related struct {
	writing.Neighbour
	// Verdict is what the writer of the newer one said of the pair, if anything.
	Verdict review.Relation
	// Merge is the claim that the viewer can fold into the other, or nil.
	Merge                       *review.Claim
	MayPair, MayPart, MayRevoke bool
}

// Folded is a claim that stands as a confirmation of the one on the page.
type Folded struct {
	*review.Claim
	MaySplit bool
}

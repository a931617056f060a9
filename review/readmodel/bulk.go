package readmodel

import (
	"time"

	"hearsay/review"
)

// Bulk is what a decision on many claims did, or without an ID would do.
type Bulk struct {
	Page[BulkRow]
	ID     review.BulkID
	Actor  review.PersonID
	Action review.Action
	At     time.Time
	// Token or Session is the writer that a sweep is about.
	Token   review.TokenID
	Session review.SessionID
	// Counts holds the number of claims for each thing done.
	Counts map[review.Action]int
	// Hidden counts those of them that the viewer may not read, and LeftAlone
	// the claims that were covered and not changed.
	Hidden, LeftAlone int
	Undoable, Undone  bool
}

// BulkRow is one claim of a bulk decision.
type BulkRow struct {
	review.BulkStep
	What *review.Claim
}

// Total counts the claims to which something was done.
func (b *Bulk) Total() (n int) {
	for _, count := range b.Counts {
		n += count
	}
	return n
}

package readmodel

import (
	"strings"
	"time"

	"hearsay/review"
)

// A queue longer than FoldAbove folds the items that reached fewer than
// LowReach sessions, because a long queue gets waved through.
const (
	FoldAbove = 20
	LowReach  = 10
)

// MostCounted is where the queue stops counting. A count of that or more is a
// lower bound.
const MostCounted = 2000

// Tab is one of the queue's lists.
type Tab string

// The queue's lists.
const (
	NeedsYou   Tab = "needs"
	Unreviewed Tab = "unreviewed"
	Snoozed    Tab = "snoozed"
)

// Tabs lists every tab.
var Tabs = []Tab{NeedsYou, Unreviewed, Snoozed}

// Filter narrows a list of claims. Zero fields narrow nothing.
type Filter struct {
	Team   review.TeamID
	Repo   review.RepoID
	Author review.PersonID
	Agent  string
}

// QueueQuery asks for a page of the queue.
type QueueQuery struct {
	Filter
	// Tab defaults to NeedsYou, or to Unreviewed while nothing needs the viewer.
	Tab    Tab
	Reason review.Reason
	// AsOf leaves out what arrived later, so that rows stay where they are.
	AsOf review.Seq
	Page int
}

// Queue is a page of what awaits one reviewer.
type Queue struct {
	Page[Item]
	Tab Tab
	// Counts holds the number of items on each tab, under the same filter.
	Counts map[Tab]int
	// Folded counts the tab's items of low reach, on every page.
	Folded int
	// Seen is the moment at which the list was read, and AsOf the query's or that.
	Seen, AsOf review.Seq
	// Arrived counts the items that came after AsOf, on the tab ArrivedOn.
	Arrived   int
	ArrivedOn Tab
}

// Item is one thing to decide: a claim, a conflict, a file or a follow-up.
type Item struct {
	Key    string
	Reason review.Reason
	// Lead is the claim that stands for the item, and Size how many it has.
	Lead *review.Claim
	// Rival is the other side of a conflict, if the viewer may read it.
	Rival *review.Claim
	Size  int
	Reach int
	Since time.Time
	// Folded puts the item under "Low reach".
	Folded bool
}

// SplitKey returns the kind and id that make up an item's key.
func SplitKey(key string) (review.ItemKind, string) {
	kind, id, _ := strings.Cut(key, ":")
	return review.ItemKind(kind), id
}

// Folds reports whether, in a queue of some length, the items of low reach with
// this reason are folded. Holds and reports never are.
func Folds(reason review.Reason, length int) bool {
	return length > FoldAbove && reason != review.ReasonHeld && reason != review.ReasonReport
}

// Batch is an item of several claims: a file's lines, or a follow-up.
type Batch struct {
	Page[Row]
	Key  string
	Size int
	// Apart counts a file's lines that wait as other items, such as conflicts.
	Apart int
	// Conflicts counts those that a flood has open.
	Conflicts int
	// Cause is the claim whose end flagged a follow-up, if the viewer may read it.
	Cause *review.Claim
	// Seen is the moment at which the batch was read. A decision on all of it
	// leaves out what changed later.
	Seen review.Seq
}

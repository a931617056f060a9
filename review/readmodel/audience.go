package readmodel

import (
	"time"

	"hearsay/review"
	"hearsay/review/checkrun"
)

// An audience preview looks at the sessions of the last AudienceWindow, but at
// no more than the newest AudienceSample.
const (
	AudienceWindow = 7 * 24 * time.Hour
	AudienceSample = 1000
)

// Shift is what a change of scope does to one reader.
type Shift int

// The shifts. A reader who has the claim neither before nor after is Untouched.
const (
	Untouched Shift = iota
	Gains
	Keeps
	Loses
)

// ShiftOf compares having the claim before and after.
func ShiftOf(before, after bool) Shift {
	switch {
	case before && after:
		return Keeps
	case after:
		return Gains
	case before:
		return Loses
	}
	return Untouched
}

// Tally counts readers by shift.
type Tally [Loses + 1]int

// After is how many have the claim after the change.
func (t Tally) After() int { return t[Gains] + t[Keeps] }

// Shifted is a reader with what happens to it.
type Shifted[T any] struct {
	Who   T
	Shift Shift
}

// Audience is who would gain, keep or lose a claim under a proposed scope. The
// tallies count everyone; the lists name only those whom the viewer may see.
type Audience struct {
	// Proposed is the claim as it would be.
	Proposed *review.Claim
	// CheckRuns holds the claim's last check, which is part of what an agent reads.
	CheckRuns map[review.ClaimID]*checkrun.Run
	// Open counts the sessions that are open now, and Recent all in the window.
	Repos, People, Open, Recent Tally
	// Sampled is set when the window holds more sessions than were looked at.
	Sampled bool
	// Of the sessions that the proposed claim reaches if its paths are set aside,
	// InPaths worked on a file within them, OutsidePaths only on other files, and
	// NoFiles named none. All are zero for a claim without paths.
	InPaths, OutsidePaths, NoFiles int

	RepoList    []Shifted[*review.Repo]
	PeopleList  []Shifted[*review.Person]
	SessionList Page[Shifted[*review.Session]]

	// Matched of the audience's latest Queries would have brought the claim up.
	Queries, Matched int
}

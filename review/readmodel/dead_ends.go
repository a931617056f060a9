package readmodel

import (
	"time"

	"hearsay/review"
	"hearsay/review/deadend"
)

// TrendWeeks is how many weeks a dead end's trend covers.
const TrendWeeks = 8

// DeadEnd is an error that several people hit, as a page shows it. It names none of them.
type DeadEnd struct {
	deadend.RepeatedError
	// Weeks counts its sessions, the oldest week first.
	Weeks [TrendWeeks]int
	// Claims answer it. Hidden counts those that the viewer may not read.
	Claims []*review.Claim
	Hidden int
	// Near holds other claims that share words with it, on its own page.
	Near []*review.Claim
}

// Answered reports whether the next session to hit the error gets a claim.
func (d *DeadEnd) Answered() bool { return len(d.Claims)+d.Hidden > 0 }

// Observed is what hooks saw in some repositories over whole weeks up to today.
type Observed struct {
	Weeks      []ObservedWeek
	Recoveries deadend.ByLesson
}

// ObservedWeek counts seven days.
type ObservedWeek struct {
	Start time.Time
	// Repeats are failures with an error that an earlier session had hit, and Met those that met a lesson.
	Repeats, Met int
	Recoveries   deadend.ByLesson
	Stops
}

// Stops counts the commands that guards refused, and those that were then run anyway.
type Stops struct{ Stopped, Insisted int }

// ReplayWindow is how far back a guard is replayed.
const ReplayWindow = 30 * 24 * time.Hour

// Guards is what a claim's guards did, and would have done.
type Guards struct {
	Stops
	// Commands counts those that were replayed, and Replays has the result for each guard.
	Commands int
	Replays  []Replay
}

// Replay is what one guard would have matched.
type Replay struct {
	review.Guard
	Commands, Sessions int
	// Own are some of the viewer's own commands among them.
	Own []string
}

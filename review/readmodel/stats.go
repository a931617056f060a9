package readmodel

import (
	"time"

	"hearsay/review"
)

// FunnelSignals are what a session can report about a claim that it was served, in order.
var FunnelSignals = [...]review.Signal{review.SignalBound, review.SignalCited, review.SignalFollowed, review.SignalExecuted, review.SignalHelped}

// Stats is what the log says of some teams' shared claims over whole weeks up
// to now. It holds no claim text.
type Stats struct {
	From, To time.Time
	// Claims holds those that anything happened to, oldest first.
	Claims []*ClaimTally
	Weeks  []WeekTally
}

// ClaimTally is what happened to one claim in the period.
type ClaimTally struct {
	ID             review.ClaimID
	Agent          string
	AgainstDefault bool
	State          review.State
	CreatedAt      time.Time
	// New is set if an agent wrote it in the period. Of several wordings, the last stands for all.
	New bool

	// Served counts the sessions that a recall gave it to, and Withheld those that
	// the breaker or the budget always kept it from.
	Served, Withheld int
	// The rest of this group count among the sessions served.
	OtherPerson, OtherAgent int
	Signals                 [len(FunnelSignals)]int
	Acted                   int

	Independent, Echoes int
	// Restated counts the sessions that wrote it again once it was refuted, and
	// Rediscovered those that had to find it out for themselves.
	Restated, Rediscovered int

	// Reach counts sessions over the claim's whole life.
	Reach int
	// RevokedAt and DecidedAt, its first review, are zero unless in the period.
	RevokedAt, DecidedAt time.Time
	// Undecided is set while it is in the queue, on any list, and has had no review.
	Undecided bool
}

// WeekTally counts seven days.
type WeekTally struct {
	Start               time.Time
	Recalls, Writes     int
	Independent, Echoes int
}

// WeekOf returns the week that holds a time in the period.
func (l *Stats) WeekOf(t time.Time) *WeekTally {
	return &l.Weeks[min(max(0, int(t.Sub(l.From)/Week)), len(l.Weeks)-1)]
}

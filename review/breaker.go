package review

import (
	"cmp"
	"slices"
	"time"
)

// The breaker's window, and the bounds within which its hourly limit is learned.
const (
	BreakerWindow   = time.Hour
	LearningPeriod  = 28 * 24 * time.Hour
	leastLimit      = 10
	mostLimit       = 50
	samplesToLearn  = 100
	maxLimitDoubles = 20
)

// BreakerCount counts the sessions, other than the author's, that a claim and its
// predecessors have reached.
type BreakerCount struct {
	// Sessions and Repos count within the BreakerWindow.
	Sessions, Repos int
	Total           int
}

// UnderBreaker reports whether the claim is shared without a person's approval.
func (c *Claim) UnderBreaker() bool {
	return c.Scope.Shared() && (c.State == Candidate || c.State == Corroborated)
}

// Limits is the spread at which the claim is held. Each release doubles it.
func (d *Directory) Limits(c *Claim) BreakerCount {
	team := d.Team(c.Team)
	doubles := min(c.Releases, maxLimitDoubles)
	return BreakerCount{
		Sessions: cmp.Or(team.Policy.BreakerLimit, team.LearnedLimit, leastLimit) << doubles,
		Repos:    team.Policy.BreakerRepos << doubles,
		Total:    team.Policy.BreakerTotal << doubles,
	}
}

// Trip names the limit that the spread has reached, or "".
func (s BreakerCount) Trip(limits BreakerCount) Trip {
	switch {
	case s.Sessions >= limits.Sessions:
		return TripHourly
	case s.Repos >= limits.Repos:
		return TripRepos
	case s.Total >= limits.Total:
		return TripTotal
	}
	return ""
}

// Ceiling is the most that a claim given to total sessions can have spread.
// While that trips nothing, the window need not be counted.
func (c *Claim) Ceiling(total int) BreakerCount {
	s := BreakerCount{Sessions: total, Repos: total, Total: total}
	if c.Scope == ScopeRepo {
		s.Repos = min(total, 1+len(c.Repos))
	}
	return s
}

// LearnLimit derives the hourly limit from demand: for each new claim, the
// sessions that were or would have been given it in its first hour.
func LearnLimit(demand []int) int {
	samples := slices.DeleteFunc(slices.Clone(demand), func(n int) bool { return n <= 0 })
	if len(samples) < samplesToLearn {
		return leastLimit
	}
	slices.Sort(samples)
	p95 := samples[(len(samples)*95+99)/100-1]
	return min(mostLimit, max(leastLimit, 2*p95))
}

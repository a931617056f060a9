// Package deadend counts the errors that sessions hit, and what getting past them cost.
package deadend

import (
	"slices"
	"time"

	"hearsay/review"
	"hearsay/review/failure"
)

// Recovered reports that the job of a failure has passed.
type Recovered struct {
	Failure string `json:"failure" max:"300" jsonschema:"The id that the failure's recall was answered with."`
	Steps   int    `json:"steps" jsonschema:"The commands and edits since."`
}

// One recovery counts for no more than this, so that a session left overnight does not make the mean.
const (
	MaxRecoverySteps = 100
	MaxRecoveryTime  = 2 * time.Hour
)

// Failure is a session's first hit of one error.
type Failure struct {
	ID        review.Seq
	Session   review.SessionID
	Person    review.PersonID
	Repo      review.RepoID
	Signature failure.Signature
	At        time.Time
	// Lesson is the claim that the session had for it, if any.
	Lesson review.ClaimID
	// Steps is zero until the job has passed.
	Steps, Seconds int
}

// Recoveries adds up how long some failures took to get past.
type Recoveries struct {
	Count   int `json:"count,omitempty"`
	Steps   int `json:"steps,omitempty"`
	Seconds int `json:"seconds,omitempty"`
}

// ByLesson splits recoveries by whether the session had a claim for the error.
type ByLesson struct {
	With    Recoveries `json:"with,omitzero"`
	Without Recoveries `json:"without,omitzero"`
}

// Add counts more recoveries.
func (b *ByLesson) Add(lesson bool, more Recoveries) {
	r := &b.Without
	if lesson {
		r = &b.With
	}
	r.Count, r.Steps, r.Seconds = r.Count+more.Count, r.Steps+more.Steps, r.Seconds+more.Seconds
}

// Recovery is the failure as a count of one recovery, or of none.
func (f *Failure) Recovery() Recoveries { return Recoveries{min(f.Steps, 1), f.Steps, f.Seconds} }

// ID identifies a repeated error in one repository.
type ID int64

// RepeatedError is an error that several sessions hit in one repository. It is
// a dead end, and is shown, while it has Lines.
type RepeatedError struct {
	ID        ID
	Repo      review.RepoID
	Signature failure.Signature
	// Lines are those that two people saw, last at LinesAt.
	Lines                    string
	LinesAt, FirstAt, LastAt time.Time
	Sessions, People         int
	Recoveries               ByLesson
	// CostlyAt is when it first was costly.
	CostlyAt time.Time
}

// Cost counts steps: each session's failure, and what it then took to recover.
func (e *RepeatedError) Cost() int {
	return e.Sessions + e.Recoveries.With.Steps + e.Recoveries.Without.Steps
}

// Costly reports whether the dead end is worth telling a team of.
func (e *RepeatedError) Costly() bool {
	const sessions, steps = 3, 10
	return e.Lines != "" && (e.Sessions >= sessions || e.Cost() >= steps)
}

// SharedLines keeps those of one person's lines that another person saw too.
func SharedLines(own, others []string) []string {
	return review.Without(own, func(line string) bool { return !slices.Contains(others, line) })
}

// Link is how a claim came to stand beside a dead end.
type Link string

// A claim was given at the error, or an owner said that it is the answer, or that it is not.
const (
	LinkGiven    Link = "given"
	LinkAttached Link = "attached"
	LinkDetached Link = "detached"
)

// Day counts days from 1970, in UTC.
type Day int64

// DayOf returns the day that holds a time.
func DayOf(t time.Time) Day { return Day(t.Unix() / (24 * 60 * 60)) }

// Answers reports whether the repository's sessions can be given the claim at a failure.
func Answers(d *review.Directory, c *review.Claim, r *review.Repo, now time.Time) bool {
	return !c.Erased && d.StateAt(c, now).Live() && !c.Has(review.Held) && c.Scope.Shared() && (c.Scope == review.ScopeOrg || c.PlacedIn(c.Scope, r))
}

// Package writing decides what a new claim does to the claims that it meets.
package writing

import (
	"cmp"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/review/match"
)

// maxConflictsPerWrite bounds the conflicts that one claim opens at once, so that a
// property with many values cannot fill the queue quadratically.
const maxConflictsPerWrite = 20

// Writer is the session behind a write. Session is zero in the browser.
type Writer struct {
	Person  *review.Person
	Session review.SessionID
	// Unattributed writes may come from any of the person's conversations.
	Unattributed bool
	// Given holds those of the claims in question that the session was shown.
	Given map[review.ClaimID]bool
}

// Neighbour is an existing claim, and how a new one relates to it.
type Neighbour struct {
	*review.Claim
	Relation match.Relation
	// OtherNumber is set if both values are numbers and differ, whatever the subjects.
	OtherNumber bool
	// TwoSpellings is set if the relation is only suspected because the values may be one.
	TwoSpellings bool
	// Likeness is zero for a claim that only the rules found.
	Likeness float64
}

// Contradiction is a conflict to open.
type Contradiction struct {
	Rival    *review.Claim
	Definite bool
	Quiet    bool
}

// Plan is what a write does. With Same set it makes no new claim.
type Plan struct {
	Same           *review.Claim
	Replaces       []Neighbour
	Contradictions []Contradiction
	// Twin is a claim that an outsider restated without being allowed to know it.
	Twin *review.Claim
	// Refuted lists the refuted claims that said the same where the writer cannot see.
	Refuted []*review.Claim

	// Related lists the claims that are like the new one, the most alike first.
	Related []*review.Claim
	// WaitsFor is a refuted or held claim that it is closely like.
	WaitsFor *review.Claim
	// Cluster is an undecided claim whose queue item it joins.
	Cluster *review.Claim
}

// Opposes reports whether the write replaces or contradicts a claim, and so
// does not rest on it.
func (p *Plan) Opposes(id review.ClaimID) bool {
	return slices.ContainsFunc(p.Replaces, func(n Neighbour) bool { return n.ID == id }) ||
		slices.ContainsFunc(p.Contradictions, func(c Contradiction) bool { return c.Rival.ID == id })
}

// PlanWrite compares a new claim with its neighbours. The same statement comes
// first, then contradiction; mere likeness merges nothing.
func PlanWrite(d *review.Directory, w Writer, c *review.Claim, neighbours []Neighbour, now time.Time) Plan {
	var plan Plan
	for _, n := range neighbours {
		if plan.Opposes(n.ID) {
			continue
		}
		named := n.ID == c.Supersedes
		known := Matchable(d, w.Person, c, n.Claim)
		if !known && n.Relation == match.Same && d.StateAt(n.Claim, now).Refuted() {
			plan.Refuted = append(plan.Refuted, n.Claim)
		}
		if n.Erased || !known && !matchableForReviewers(d, c, n.Claim) || !named && !c.PathsOverlap(n.Bounds) {
			continue
		}
		state := d.StateAt(n.Claim, now)
		switch {
		case n.Relation == match.Same && !known:
			if state.Live() {
				plan.Twin = n.Claim
			}
		case n.Relation == match.Same:
			if state != review.Superseded && (plan.Same == nil || review.Precedence(state) > review.Precedence(d.StateAt(plan.Same, now))) {
				plan.Same = n.Claim
			}
		case !state.Live() || !named && !Contradicts(c, n):
		case c.Import != 0 && c.Import == n.Import && n.Asked(review.AskRetire):
			// The two are one edit of the file, which a reviewer has yet to decide.
		case known && (named || n.Relation == match.Definite) && w.mayReplace(c, n.Claim):
			plan.Replaces = append(plan.Replaces, n)
		default:
			plan.Contradictions = append(plan.Contradictions, NewContradiction(c, n))
		}
	}
	plan.Contradictions = TopConflicts(plan.Contradictions)
	planLikeness(d, &plan, w, c, neighbours, now)
	return plan
}

// Matchable reports whether the author of c may be told that it meets other:
// other's granted or requested audience includes them where they are writing.
func Matchable(d *review.Directory, author *review.Person, c, other *review.Claim) bool {
	switch {
	case c.Private() || other.Private():
		return c.Private() && other.Private() && other.Author == author.ID && review.SamePlace(c, other)
	case other.Author == author.ID && other.Repo == c.Repo && (c.Repo != 0 || other.Team == c.Team):
		return true
	}
	return other.MatchScope().Shared() && d.Reaches(other, other.MatchScope(), author, c.Repo)
}

func matchableForReviewers(d *review.Directory, c, other *review.Claim) bool {
	return c.Outsider && !c.Private() && !other.Private() && d.Overlap(c, other)
}

// Contradicts reports whether two claims cannot both stand. Lines of one
// instruction file were written to hold together, but not with a line that has left it.
func Contradicts(c *review.Claim, n Neighbour) bool {
	siblings := c.Import != 0 && c.Import == n.Import && (c.InFile == review.LineGone) == (n.InFile == review.LineGone)
	return (n.Relation == match.Definite || n.Relation == match.Suspected) && !siblings
}

// NewContradiction pairs two claims. An outsider's word, a likely paraphrase of a stopped
// claim, or a status set against a choice, casts no doubt on the other claim until a person has looked.
func NewContradiction(c *review.Claim, n Neighbour) Contradiction {
	unvouched := func(x *review.Claim) bool {
		return (x.Outsider || x.Asked(review.AskLike)) && x.State != review.Approved && !x.Private()
	}
	return Contradiction{
		Rival: n.Claim, Definite: n.Relation == match.Definite,
		Quiet: unvouched(c) || unvouched(n.Claim) || statusAgainstChoice(c, n.Claim) || statusAgainstChoice(n.Claim, c),
	}
}

func statusAgainstChoice(a, b *review.Claim) bool {
	return a.Kind == review.Status && b.Kind.Normative()
}

// TopConflicts keeps the contradictions that matter most: definite ones, then those with
// the most trusted and the newest rivals.
func TopConflicts(contradictions []Contradiction) []Contradiction {
	weight := func(c Contradiction) int64 {
		w := int64(review.Precedence(c.Rival.State))<<56 | int64(c.Rival.Seq)
		if c.Definite {
			w |= 1 << 60
		}
		return w
	}
	slices.SortFunc(contradictions, func(a, b Contradiction) int { return cmp.Compare(weight(b), weight(a)) })
	return contradictions[:min(len(contradictions), maxConflictsPerWrite)]
}

// mayReplace reports whether a write displaces old without a person. Only a
// candidate gives way, and only to someone who knew of it.
func (w Writer) mayReplace(c, old *review.Claim) bool {
	switch {
	case old.State != review.Candidate || statusAgainstChoice(c, old):
		return false
	case c.Outsider && old.Scope.Shared():
		// Someone who has left cannot take back what the team is being given.
		return false
	case w.Unattributed && old.ID != c.Supersedes:
		return false
	case old.Author == w.Person.ID && (w.Session == 0 || old.Session == w.Session || review.Seq(w.Session) > old.Seq):
		return true
	case old.Author == w.Person.ID:
		return w.Given[old.ID]
	}
	return old.Kind == review.Status && !c.Outsider && w.Given[old.ID]
}

// Inherit gives a successor its predecessor's breaker count, flags and open reports, so that
// rewriting a claim escapes none. Confirmations do not carry over.
func Inherit(c *review.Claim, old Neighbour) {
	if c.BreakerKey == "" {
		c.BreakerKey, c.Releases = old.BreakerKey, old.Releases
	}
	if c.Supersedes == "" {
		c.Supersedes = old.ID
	}
	if old.Relation == match.Alike && c.Family == "" {
		c.Family = old.Family
	}
	for _, f := range old.Flags {
		c.Raise(f)
	}
	if old.Asked(review.AskFlood) {
		c.JoinFlood()
	}
	InheritReports(c, old)
}

// TakeOver is Inherit for a claim that is already stored.
func TakeOver(c *review.Claim, replaced []Neighbour) {
	if c.BreakerKey == c.ID {
		c.BreakerKey = ""
	}
	for _, old := range replaced {
		Inherit(c, old)
	}
}

// Suspects picks which of the claims written after exposure to a refuted claim
// are flagged, related ones first. Past the limit, only those are.
func Suspects(d *review.Directory, refuted *review.Claim, written []*review.Claim) []*review.Claim {
	form := match.Parse(refuted.Statement())
	var related, others []*review.Claim
	for _, c := range written {
		switch {
		case !c.State.Live() || c.Family == refuted.Family || c.ID == refuted.Successor:
		case Related(refuted, form, c):
			related = append(related, c)
		default:
			others = append(others, c)
		}
	}
	if len(related)+len(others) > d.Team(refuted.Team).Policy.SuspectLimit {
		return related
	}
	return append(related, others...)
}

// Related reports whether c shares a subject with the refuted claim, whose
// parsed statement is form, rests on it, or is worded like it.
func Related(refuted *review.Claim, form *match.Form, c *review.Claim) bool {
	return refuted.Subject != "" && match.Key(c.Subject) == match.Key(refuted.Subject) ||
		slices.Contains(c.BasedOn, refuted.ID) || match.Compare(form, match.Parse(c.Statement())) != match.Unrelated
}

// PlanShare says what writing a private claim for the team would do, given it with
// its shared standing. It replaces nothing, since it may be older than
// what it contradicts.
func PlanShare(d *review.Directory, p *review.Person, shared *review.Claim, neighbours []Neighbour, now time.Time) Plan {
	unnamed := *shared
	unnamed.Supersedes = ""
	return PlanWrite(d, Writer{Person: p, Unattributed: true}, &unnamed, neighbours, now)
}

// Package readmodel holds what the pages show. The store fills these types for one
// viewer, leaving out whatever that viewer may not read, and views draws them.
package readmodel

import (
	"time"

	"hearsay/review"
	"hearsay/review/checkrun"
)

// PageSize is the number of rows on a page of a list.
const PageSize = 50

// Page is one page of a list.
type Page[T any] struct {
	Rows []T
	// Number counts from one.
	Number int
	More   bool
}

// Cut returns one page of a list that is already in memory.
func Cut[T any](all []T, number int) Page[T] {
	number = max(number, 1)
	from, to := min((number-1)*PageSize, len(all)), min(number*PageSize, len(all))
	return Page[T]{Rows: all[from:to], Number: number, More: to < len(all)}
}

// Row is a claim in a list.
type Row struct {
	*review.Claim
	// Reach counts the sessions, other than the author's, that were given it.
	Reach int
}

// Known holds the claims and sessions that a page refers to by id. One that
// the viewer may not see is absent.
type Known struct {
	Claims   map[review.ClaimID]*review.Claim
	Sessions map[review.SessionID]*review.Session
}

// ClaimDetail is all there is to judge about one claim.
type ClaimDetail struct {
	Row
	Known
	Confirmations Page[review.Confirmation]
	// Witnesses counts the people whose confirmations count toward corroboration.
	Witnesses int
	// Environment is the fingerprint that every confirmation shares, if any.
	Environment string
	// Reports are the latest sessions to call the claim wrong or outdated.
	Reports []Report
	Signals map[review.Signal]int
	History Page[review.Event]
	Impact  Impact
	// Correction is what reinstating would withdraw, if anything.
	Correction *review.Claim
	Related    []Related
	FoldedIn   []Folded
	// CheckRun is nil until `hearsay check` has reported on the claim.
	CheckRun *checkrun.Run
}

// ClaimDetailQuery names the pages of a claim detail's lists.
type ClaimDetailQuery struct {
	Confirmations, History int
	// Impact asks for the impact even of a claim that has reached very many.
	Impact bool
}

// Mentions lists the other claims, and the sessions, that the claim detail refers to.
func (d *ClaimDetail) Mentions() (claims []review.ClaimID, sessions []review.SessionID) {
	claims, sessions = append([]review.ClaimID{d.Supersedes, d.Successor}, d.BasedOn...), []review.SessionID{d.Session}
	for _, flag := range d.Flags {
		claims = append(claims, flag.Cause)
	}
	for _, ask := range d.Asks {
		claims = append(claims, ask.Other)
	}
	for _, dispute := range d.Disputes {
		claims = append(claims, dispute.Rival)
	}
	for _, event := range d.History.Rows {
		claims = append(claims, event.Other)
	}
	for _, report := range d.Reports {
		sessions = append(sessions, report.Session)
	}
	for _, confirmation := range d.Confirmations.Rows {
		sessions = append(sessions, confirmation.Session)
		for _, step := range confirmation.Path {
			claims, sessions = append(claims, step.Claim), append(sessions, step.Session)
		}
	}
	return claims, sessions
}

// HideOthersWork drops what was observed in sessions that the viewer may not
// see. Only those who answer for a claim read all that was said about it.
func (d *ClaimDetail) HideOthersWork() {
	for i := range d.Confirmations.Rows {
		if c := &d.Confirmations.Rows[i]; d.Sessions[c.Session] == nil && len(c.Evidence) > 0 {
			c.Evidence, d.Environment = []review.Evidence{{Quote: "Observed in a session that you may not see."}}, ""
		}
	}
	for i := range d.Reports {
		if r := &d.Reports[i]; d.Sessions[r.Session] == nil {
			r.Note, r.Evidence = "", nil
		}
	}
}

// HideReasons drops what people other than the viewer gave as their reasons.
func (d *ClaimDetail) HideReasons(viewer review.PersonID) {
	for i := range d.History.Rows {
		if e := &d.History.Rows[i]; e.Actor != viewer {
			e.Note = ""
		}
	}
}

// Report is a session's feedback on a claim.
type Report struct {
	Signal   review.Signal
	Person   review.PersonID
	Session  review.SessionID
	Note     string
	Evidence []review.Evidence
	At       time.Time
}

// Impact is what revoking or rejecting a claim would touch: the sessions of the
// first hop, their people, and the claims that they wrote afterwards.
type Impact struct {
	Sessions, People, Claims int
	// Uncounted is set when Sessions is only a lower bound and the rest unknown.
	Uncounted bool
}

// Dispute is a conflict with its sides. A side that the viewer may not read is nil.
type Dispute struct {
	review.Conflict
	Sides    [2]*Row
	Versions [2]int
	// Outcomes lists the resolutions that are the viewer's to choose.
	Outcomes []review.Resolution
	// Grants says what each side is approved for if the viewer lets it win.
	Grants [2]review.Grant
	// Verdict is what B's writer said of the pair, and Merge the side that the viewer can fold into the other.
	Verdict review.Relation
	Merge   *review.Claim
}

// MaySeeTeam reports whether a team's members and policy are open to a person.
func MaySeeTeam(viewer *review.Person, team review.TeamID) bool {
	return viewer.Admin || viewer.In(team)
}

// MaySeeRepo reports whether a repository may be listed for a person.
func MaySeeRepo(viewer *review.Person, r *review.Repo) bool { return viewer.Admin || r.ReadBy(viewer) }

// MaySeePerson reports whether someone may be listed for a person.
func MaySeePerson(viewer, p *review.Person) bool {
	for team := range p.Roles {
		if viewer.In(team) {
			return true
		}
	}
	return MayOpenPerson(viewer, p)
}

// MayOpenPerson reports whether a person has anything to do in someone's
// settings. The store decides each change.
func MayOpenPerson(viewer, p *review.Person) bool {
	for team := range p.Roles {
		if viewer.Governs(team) {
			return true
		}
	}
	return viewer.Admin || viewer.ID == p.ID || viewer.ID == p.Sponsor
}

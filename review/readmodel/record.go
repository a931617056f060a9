package readmodel

import (
	"time"

	"hearsay/review"
	"hearsay/review/exposure"
)

// LibraryQuery asks for a page of the claims that a person may read.
type LibraryQuery struct {
	Filter
	Text  string
	State review.State
	Kind  review.Kind
	Scope review.Scope
	// Subject is compared without regard to case or spacing.
	Subject string
	// NotLearned leaves out the author's learned claims that are still private.
	NotLearned bool
	Page       int
}

// Commit is a commit with the session that made it.
type Commit struct {
	SHA     string
	Session *review.Session
}

// Activity is a session with what it was given and what it wrote, in order.
type Activity struct {
	*review.Session
	Commits []string
	Moves   Page[Move]
	// Parents are the sessions that it was forked from or ran inside, with nil
	// for one that the viewer may not see. Inherited is what they had by then.
	Parents         []*review.Session
	Inherited       Page[*review.Claim]
	HiddenInherited int
}

// Move is one thing that a session did.
type Move struct {
	Seq review.Seq
	At  time.Time
	// Via is ViaGiven, ViaWrote, ViaConfirmed or ViaRestated.
	Via     review.Via
	Channel review.Channel
	// Own is the claim that was written or confirmed.
	Own review.ClaimID
	// Query is shown to the session's own person alone.
	Query  string
	Claims []*review.Claim
	// Warned holds the claims that it was shown only as having ended.
	Warned []*review.Claim
	// Hidden counts the claims that the viewer may not read.
	Hidden int
}

// ViaRestated is a write of what had been refuted, which confirms nothing.
const ViaRestated review.Via = "restated"

// Readable lists the readable ones among some of the move's claims, and counts the rest.
func (m *Move) Readable(ids []review.ClaimID, readable map[review.ClaimID]*review.Claim) (claims []*review.Claim) {
	for _, id := range ids {
		if c := readable[id]; c != nil {
			claims = append(claims, c)
		} else {
			m.Hidden++
		}
	}
	return claims
}

// Empty reports whether the move involved no claim.
func (m *Move) Empty() bool { return len(m.Claims)+len(m.Warned)+m.Hidden == 0 }

// LastCall is when a person's agents were last heard from: at all, and through
// a harness's hooks. Zero is never.
type LastCall struct {
	Any, Hook time.Time
	// Clients has each harness that they use, the latest first.
	Clients []Client
}

// Client is a harness, and the version of Hearsay that last ran its hooks.
type Client struct{ Harness, Version string }

// Retraction is a refuted claim that reached one person's sessions.
type Retraction struct {
	ID review.ClaimID
	// Claim is nil if the person may no longer read it.
	Claim      *review.Claim
	Correction *review.Claim
	By         review.PersonID
	Reason     string
	At         time.Time
	Sessions   []Exposed
	// MoreSessions counts those that Sessions leaves out.
	MoreSessions int
}

// NoticeStatus is how far a retraction has got with one session.
type NoticeStatus string

// A session is Untold when no retraction was meant for it.
const (
	Untold       NoticeStatus = ""
	Pending      NoticeStatus = "pending"
	Delivered    NoticeStatus = "delivered"
	Acknowledged NoticeStatus = "acknowledged"
)

// Exposed is a session that a claim reached.
type Exposed struct {
	exposure.Reached
	Who *review.Session
	At  time.Time
	// Channel is how the session was given the claim, if it was given it.
	Channel      review.Channel
	Commits      []string
	NoticeStatus NoticeStatus
}

// Descendant is a claim written after exposure.
type Descendant struct {
	exposure.Derived
	What *review.Claim
}

// TracePage is a claim's trace, nearest first. The counts cover all of it.
type TracePage struct {
	Claim *review.Claim
	// Sessions and Claims hold one page each; Drawn holds what the picture shows.
	Sessions Page[Exposed]
	Claims   Page[Descendant]
	Drawn    Drawing

	SessionCount, PeopleCount, ClaimCount, Hops int
	// These count what the viewer may not see.
	HiddenSessions, HiddenClaims int
}

// Drawing is the nearest part of a trace.
type Drawing struct {
	Sessions []Exposed
	Claims   []Descendant
}

// AuditQuery asks for a page of the history.
type AuditQuery struct {
	Actor review.PersonID
	// Everything adds agents' writes and what the server did by itself.
	Everything bool
	Page       int
}

// AuditEntry is an event with the claim it concerns, if the viewer may read that.
type AuditEntry struct {
	review.Event
	What *review.Claim
}

// GroupRule gives a role in a team to everyone whom the identity provider puts
// in a group.
type GroupRule struct {
	Group string
	Team  review.TeamID
	Role  review.Role
}

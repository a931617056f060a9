// Package exposure works out from the log who had met a claim, and by which path.
package exposure

import "hearsay/review"

// Contact is a session's first meeting with a claim by one means.
type Contact struct {
	review.Moment
	Claim review.ClaimID
	Via   review.Via
	// Source is where the claim came from. Only Log.Received fills it in.
	Source review.Moment
}

// Writing is a claim and the moment at which its session wrote it.
type Writing struct {
	review.Moment
	Claim review.ClaimID
}

// ChildSession is a session that took on another's exposure at a moment: its Parent's,
// or with no Parent that of all its Person's sessions.
type ChildSession struct {
	review.Moment
	Parent review.SessionID
	Person review.PersonID
}

// Log is the record that lineage is computed from. Every method takes a batch,
// so that a walk costs a few queries for each hop.
type Log interface {
	// Contacts lists how the sessions, or with nil all sessions, met the claims.
	Contacts(claims []review.ClaimID, sessions []review.SessionID) ([]Contact, error)
	// Recipients goes through the sessions that were given the claims or read them
	// in a file. That can be most of the log, so it makes no list, and it may leave
	// out a contact when it has given that session's walk an earlier one.
	Recipients(claims []review.ClaimID, each func(Contact)) error
	// Received lists what the sessions were given that was written after since.
	Received(sessions []review.SessionID, since review.Seq) ([]Contact, error)
	// Written lists what the sessions wrote after since.
	Written(sessions []review.SessionID, since review.Seq) ([]Writing, error)
	// Inheritances lists what the sessions inherited after since.
	Inheritances(sessions []review.SessionID, since review.Seq) ([]ChildSession, error)
	// Children lists the children of the sessions.
	Children(sessions []review.SessionID) ([]ChildSession, error)
	// People says whose the sessions are.
	People(sessions []review.SessionID) (map[review.SessionID]review.PersonID, error)
	// Orphans lists a person's children without a parent after since, oldest first.
	Orphans(person review.PersonID, since review.Seq) ([]ChildSession, error)
	// Active lists a person's sessions that did anything between two points.
	Active(person review.PersonID, since, until review.Seq) ([]review.SessionID, error)
}

// Family is a claim with its rewordings. Nothing before Since was exposed to it.
type Family struct {
	Claims []review.ClaimID
	Since  review.Seq
	// Reach is roughly how many sessions were given it. It only guides a search.
	Reach int
}

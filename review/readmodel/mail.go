package readmodel

import (
	"time"

	"hearsay/review"
)

// MailKind is a cause for mail.
type MailKind string

// The causes for mail.
const (
	MailHold          MailKind = "hold"
	MailEscalation    MailKind = "escalation"
	MailRetraction    MailKind = "retraction"
	MailReinstatement MailKind = "reinstatement"
	MailDigest        MailKind = "digest"
	MailCommonRule    MailKind = "common_rule"
	MailSignIn        MailKind = "sign_in"
	MailTest          MailKind = "test"
)

// MailState is how far a mail has got.
type MailState string

// A mail is Dropped when it has nothing left to say, or nobody to say it to.
const (
	MailQueued  MailState = "queued"
	MailSent    MailState = "sent"
	MailFailed  MailState = "failed"
	MailDropped MailState = "dropped"
)

// The times that govern mail.
const (
	// MailBatch is the least time between two mails of one kind to one person.
	MailBatch = 10 * time.Minute
	// MailedLinkLife is how long a mailed sign-in link works.
	MailedLinkLife = 30 * time.Minute
	// Week is how far a digest looks back and ahead.
	Week = 7 * 24 * time.Hour
)

// Mail is one mail's envelope.
type Mail struct {
	Seq    review.Seq
	ID     string
	Kind   MailKind
	Person review.PersonID
	Team   review.TeamID
	// Detail is a digest's week, or the page that a sign-in link leads to.
	Detail string
	State  MailState

	QueuedAt, DueAt, TriedAt time.Time
	Attempts                 int
	// Fault is why the last attempt failed.
	Fault string
}

// MailContent is what a mail says, gathered for its recipient when it is sent.
type MailContent struct {
	Mail
	Dir *review.Directory
	Now time.Time
	To  *review.Person

	Holds []Hold
	// Changes are retractions or reinstatements.
	Changes []Retraction
	Rules   []*review.Claim
	// More counts the claims for which the mail had no room.
	More   int
	Digest *Digest
	// Secret signs in, or unsubscribes from the digest.
	Secret string
}

// Hold is a claim that was held.
type Hold struct {
	Row
	Since time.Time
	// By and Reason are set for a hold by hand.
	By     review.PersonID
	Reason string
}

// Digest is one team's week, as one person may see it.
type Digest struct {
	Team *review.Team
	// NeedsOwner counts as the queue does, where one item can hold many conflicts.
	NeedsOwner int

	Waiting, Conflicts, Unreviewed, Misled, Helped, Expiring, LeftOut Shortlist
	// DeadEnds are the costliest that have no lesson.
	DeadEnds []DeadEnd
}

// Empty reports whether there is nothing to tell.
func (d *Digest) Empty() bool {
	return len(d.DeadEnds)+len(d.Waiting.Lines)+len(d.Conflicts.Lines)+len(d.Unreviewed.Lines)+len(d.Misled.Lines)+len(d.Helped.Lines)+len(d.Expiring.Lines)+len(d.LeftOut.Lines) == 0
}

// Shortlist is the first few of Total.
type Shortlist struct {
	Lines []DigestLine
	Total int
}

// DigestLine is a claim with whatever its section says about it.
type DigestLine struct {
	Row
	// Count is the claims in its queue item, or the sessions that it helped.
	Count int
	// At is when it began to wait, was refuted, or will expire.
	At time.Time
	// Conflict pairs it with Rival, which is nil if the reader may not see that.
	Conflict review.ConflictID
	Rival    *review.Claim
}

// MailRoute is how a server sends mail.
type MailRoute struct {
	// To is an SMTP server or, with Files, a folder.
	From, To string
	Files    bool
}

// MailStatus is the outbox as one person may see it.
type MailStatus struct {
	// Retrying counts the queued mails that have been tried; Sent is of the last week.
	Queued, Retrying, Failed, Sent int
	Mails                          Page[Mail]
}

// MailSettings are one person's choices.
type MailSettings struct {
	// Digests holds each team whose digest the person may get, and whether they do.
	Digests map[review.TeamID]bool
	// CompareRules lets their private rules be compared with their colleagues'.
	CompareRules bool
	// CommonRules are their private rules that others hold too.
	CommonRules []*review.Claim
}

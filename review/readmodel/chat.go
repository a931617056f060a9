package readmodel

import (
	"time"

	"hearsay/review"
)

// ChatKind is a cause for a chat message.
type ChatKind string

// The causes for a chat message.
const (
	ChatHold       ChatKind = "hold"
	ChatConflict   ChatKind = "conflict"
	ChatFlood      ChatKind = "flood"
	ChatRevocation ChatKind = "revocation"
	ChatDeadEnd    ChatKind = "dead_end"
	ChatDigest     ChatKind = "digest"
	ChatTest       ChatKind = "test"
)

// ChatBatch is the least time between two messages to one channel.
const ChatBatch = 5 * time.Second

// ChatMessage is one message's envelope.
type ChatMessage struct {
	Seq     review.Seq
	ID      string
	Webhook review.WebhookID
	State   MailState

	QueuedAt, DueAt, TriedAt time.Time
	Attempts                 int
	// Fault is why the last attempt failed.
	Fault string
}

// ChatContent is what a message says, gathered when it is sent.
type ChatContent struct {
	ID  string
	Dir *review.Directory
	Now time.Time
	To  review.Webhook
	// URL and Secret must reach no log and no page.
	URL, Secret string

	Events []ChatEvent
	// More counts the events for which the message had no room.
	More int
}

// ChatEvent is one thing that a channel is told. A claim is nil unless every member of the team may read it.
type ChatEvent struct {
	Kind ChatKind
	// Subject is the id of the claim, the conflict or the dead end, a flood's queue item, or a digest's week.
	Subject                  string
	Repo                     review.RepoID
	Claim, Rival, Correction *review.Claim
	Reason                   string
	// Sessions were given the claim, or hit the dead end.
	Sessions int
	// Digest is for its totals. Its lines are not all for a channel.
	Digest *Digest
}

// WebhookStatus is a channel, and how its messages fare.
type WebhookStatus struct {
	review.Webhook
	// NoURL is set for one that was restored from an export.
	NoURL bool
	// Last is the message that is holding the others up, or else the latest. Its Seq is zero if there is none.
	Last ChatMessage
}

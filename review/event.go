package review

import (
	"slices"
	"time"
)

// EventKind names a change. A reviewer's decision is recorded under its Action.
type EventKind string

// The changes that are not a reviewer's action.
const (
	EventWritten      EventKind = "written"
	EventConfirmed    EventKind = "confirmed"
	EventRestated     EventKind = "restated"
	EventCorroborated EventKind = "corroborated"
	EventWithdrawn    EventKind = "corroboration_withdrawn"
	EventSuperseded   EventKind = "superseded"
	EventExpired      EventKind = "expired"
	EventRevived      EventKind = "revived"
	EventHeld         EventKind = "held"
	EventFlagged      EventKind = "flagged"
	EventCleared      EventKind = "cleared"
	EventAsked        EventKind = "asked"
	EventDisputed     EventKind = "disputed"
	EventSettled      EventKind = "settled"
	EventRouted       EventKind = "routed"
	EventHandedOver   EventKind = "handed_over"
	EventResolved     EventKind = "resolved"
	EventMerged       EventKind = "merged"
	EventRecounted    EventKind = "recounted"
	EventErased       EventKind = "erased"
	// EventFolded is a writer's verdict that its claim says what Other says.
	EventFolded EventKind = "folded"
	// EventReplaced is a writer's verdict that its claim contradicts its own Other.
	EventReplaced    EventKind = "replaced"
	EventCuesChanged EventKind = "cues_changed"
	// EventRelated keeps a claim's family, cluster or borrowed cues in step with another event.
	EventRelated EventKind = "related"
	// EventTwinRevoked ends a claim because Other, which says the same, was refuted.
	EventTwinRevoked EventKind = "twin_revoked"
	// EventRetracted is an author's report that their own candidate is wrong.
	EventRetracted EventKind = "retracted"
)

// The changes to people, teams, repositories and tokens.
const (
	EventPersonAdded    EventKind = "person_added"
	EventPersonChanged  EventKind = "person_changed"
	EventPersonDisabled EventKind = "person_disabled"
	EventPersonEnabled  EventKind = "person_enabled"
	EventTeamAdded      EventKind = "team_added"
	EventRoleSet        EventKind = "role_set"
	EventPolicySet      EventKind = "policy_set"
	EventLimitLearned   EventKind = "limit_learned"
	EventRepoAdded      EventKind = "repo_added"
	EventRepoChanged    EventKind = "repo_changed"
	EventTokenAdded     EventKind = "token_added"
	EventTokenRevoked   EventKind = "token_revoked"
	EventLinkIssued     EventKind = "link_issued"
	EventWordsErased    EventKind = "words_erased"
	EventLessonLinked   EventKind = "lesson_linked"
)

// Event is one entry in the server's history. It holds no claim text.
type Event struct {
	Seq  Seq
	Kind EventKind
	At   time.Time
	// Actor is zero for the server itself and for admin commands.
	Actor   PersonID
	Session SessionID
	Team    TeamID
	// Decision is shared by the events that one undo reverses, and is zero for
	// their consequences.
	Decision Seq

	Claim ClaimID
	// Other is the second claim involved: a successor, a rival or a cause.
	Other ClaimID
	// Version is the claim's version after the event.
	Version int
	// Before is nil when the event made the claim.
	Before, After *Standing
	// Note is the reason that a person gave, or what a change of settings did.
	Note string
}

// Effects is what else must happen when a claim's standing changes.
type Effects struct {
	// Tell is the notice for the sessions that hold the claim, if any.
	Tell NoticeKind
	// Ended claims lose their conflicts and flag the claims based on them.
	Ended bool
	// Cleared claims take back the flags that their end raised.
	Cleared bool
	// Unrefuted claims stay ended, and take back only the suspicion that they cast.
	Unrefuted bool
	// Recheck asks for the contradiction check over the new audience.
	Recheck bool
	// Narrowed claims lose the conflicts that no session can meet any more.
	Narrowed bool
	// Unflagged claims get the corroboration that a flag had kept from them.
	Unflagged bool
	// Folded claims come to count as their successor, and Unfolded ones cease to.
	Folded, Unfolded bool
	// Borrows is set when other claims lend this one their cues than before.
	Borrows bool
}

// EffectsOf derives the consequences from the change alone, so that they are
// the same whoever makes it: a decision, an undo, a write or a job.
func EffectsOf(before, after *Standing) Effects {
	was, is := before.State, after.State
	a := Effects{
		Ended:   was.Live() && !is.Live(),
		Cleared: is.Live() && !was.Live(),
		Recheck: is.Live() && (!was.Live() || Widened(before, after)),

		Unrefuted: was.Refuted() && !is.Refuted() && !is.Live(),
		Narrowed:  is.Live() && was.Live() && Widened(after, before),
		Unflagged: is == Candidate && len(after.FlagNames()) == 0 && len(before.FlagNames()) > 0,

		Folded:   after.Folded() && !before.Folded(),
		Unfolded: before.Folded() && !after.Folded(),
		Borrows:  !slices.Equal(before.Lenders, after.Lenders),
	}
	switch {
	case is.Refuted() && !was.Refuted():
		a.Tell = NoticeRetraction
	case a.Unrefuted:
		a.Tell = NoticeReinstatement
	case a.Folded && after.Fold.ByWriter:
		// What its holders were told still stands.
	case is == Superseded && was != Superseded:
		a.Tell = NoticeSuperseded
	case is.Live() && (was.Refuted() || was == Superseded):
		a.Tell = NoticeReinstatement
	}
	return a
}

// Reversed applies the opposite of a change to the claim as it is now. Flags
// and requests that came later stay; conflicts follow from the effects.
func Reversed(now, before, after *Standing) Standing {
	s := *before
	s.Flags = reverse(now.Flags, before.Flags, after.Flags)
	s.Asks = reverse(now.Asks, before.Asks, after.Asks)
	s.Lenders = reverse(now.Lenders, before.Lenders, after.Lenders)
	s.Disputes = now.Disputes
	return s
}

func reverse[T comparable](now, before, after []T) []T {
	in := func(list []T, item T) bool { return subset([]T{item}, list) }
	now = Without(now, func(item T) bool { return in(after, item) && !in(before, item) })
	for _, item := range before {
		if !in(after, item) {
			now = With(now, item)
		}
	}
	return now
}

// Package review holds Hearsay's types and rules. It does no I/O: a rule is a
// function from a claim, the facts about it, an actor and the time to a new
// standing or a refusal, and package store runs it inside one transaction.
package review

import "slices"

// People, teams, repositories and sessions are numbered from the server-wide
// sequence, so a session's id is also the moment it first appeared. Zero means
// none.
type (
	// Seq is a position in the one sequence that orders everything.
	Seq int64
	// PersonID identifies a person or a service account.
	PersonID int64
	// TeamID identifies a team.
	TeamID int64
	// RepoID identifies a repository, whatever aliases it has.
	RepoID int64
	// SessionID identifies a session inside the server; clients name their own.
	SessionID int64
	// ImportID identifies one instruction file in one repository.
	ImportID int64
)

// Ids that leave the server are short and random.
type (
	// ClaimID identifies a claim.
	ClaimID string
	// ConflictID identifies a pair of claims that contradict each other.
	ConflictID string
	// NoticeID identifies a notice to one session.
	NoticeID string
	// TokenID identifies a token without revealing it.
	TokenID string
)

// Kind says how a claim ages and who may promote it.
type Kind string

// The kinds of claim.
const (
	Fact      Kind = "fact"
	Procedure Kind = "procedure"
	DeadEnd   Kind = "dead_end"
	Status    Kind = "status"
	Rule      Kind = "rule"
	Decision  Kind = "decision"
)

// Kinds lists every kind.
var Kinds = []Kind{Fact, Procedure, DeadEnd, Status, Rule, Decision}

// Normative reports whether the kind is a choice, not an observation. Choices
// never expire by themselves, and no number of witnesses promotes one.
func (k Kind) Normative() bool { return k == Rule || k == Decision }

// State is where a claim stands with its reviewers.
type State string

// The states of a claim.
const (
	Candidate    State = "candidate"
	Corroborated State = "corroborated"
	Approved     State = "approved"
	Rejected     State = "rejected"
	Revoked      State = "revoked"
	Superseded   State = "superseded"
	Expired      State = "expired"
)

// States lists every state.
var States = []State{Candidate, Corroborated, Approved, Rejected, Revoked, Superseded, Expired}

// Live reports whether claims in this state are given to sessions.
func (s State) Live() bool { return s == Candidate || s == Corroborated || s == Approved }

// Refuted reports whether a person said the claim is wrong.
func (s State) Refuted() bool { return s == Rejected || s == Revoked }

// Scope is how far a claim travels.
type Scope string

// The scopes, narrowest first.
const (
	ScopePrivate Scope = "private"
	ScopeNone    Scope = "none"
	ScopeRepo    Scope = "repo"
	ScopeTeam    Scope = "team"
	ScopeOrg     Scope = "org"
)

var scopeOrder = []Scope{ScopePrivate, ScopeNone, ScopeRepo, ScopeTeam, ScopeOrg}

// Wider reports whether s reaches further than other.
func (s Scope) Wider(other Scope) bool {
	return slices.Index(scopeOrder, s) > slices.Index(scopeOrder, other)
}

// Shared reports whether the scope reaches anyone but the author.
func (s Scope) Shared() bool { return s.Wider(ScopeNone) }

// AtMost returns the narrower of s and limit.
func (s Scope) AtMost(limit Scope) Scope {
	if s.Wider(limit) {
		return limit
	}
	return s
}

// Outcome is what became of a write.
type Outcome string

// The outcomes of a write, and of feedback that confirms nothing.
const (
	OutcomeCreated    Outcome = "created"
	OutcomeConflict   Outcome = "conflict"
	OutcomeSuperseded Outcome = "superseded"
	OutcomeConfirmed  Outcome = "confirmed"
	OutcomeRefuted    Outcome = "refuted"
	OutcomeRecorded   Outcome = "recorded"
)

// Stored reports whether the write made a new claim.
func (o Outcome) Stored() bool {
	return o == OutcomeCreated || o == OutcomeConflict || o == OutcomeSuperseded
}

// Signal is what a session reports about a claim that it was given.
type Signal string

// The feedback signals.
const (
	SignalConfirm  Signal = "confirm"
	SignalBound    Signal = "bound"
	SignalCited    Signal = "cited"
	SignalFollowed Signal = "followed"
	SignalExecuted Signal = "executed"
	SignalHelped   Signal = "helped"
	SignalWrong    Signal = "wrong"
	SignalOutdated Signal = "outdated"
)

// Signals lists every signal.
var Signals = []Signal{
	SignalConfirm, SignalBound, SignalCited, SignalFollowed, SignalExecuted, SignalHelped, SignalWrong, SignalOutdated,
}

// Trigger is what prompted a recall.
type Trigger string

// A pull is a question; the other triggers push claims that nobody asked for.
const (
	TriggerPull   Trigger = "pull"
	TriggerStart  Trigger = "start"
	TriggerPrompt Trigger = "prompt"
	TriggerTool   Trigger = "tool"
	// TriggerCommand asks before a command whether a guard stops it.
	TriggerCommand Trigger = "command"
	// TriggerFailure comes after a command with its error lines.
	TriggerFailure Trigger = "failure"
	// TriggerClosing lists the claims that the closing question asks about.
	TriggerClosing Trigger = "closing"
)

// Triggers lists every trigger.
var Triggers = []Trigger{TriggerPull, TriggerStart, TriggerPrompt, TriggerTool, TriggerCommand, TriggerFailure, TriggerClosing}

// Channel is the kind of response that showed a claim. A recall's channel is
// its trigger.
type Channel string

// The channels other than recalls.
const (
	ChannelRead     Channel = "read"
	ChannelWrite    Channel = "write"
	ChannelFeedback Channel = "feedback"
	ChannelError    Channel = "error"
	ChannelImport   Channel = "import"
	ChannelExport   Channel = "export"
	ChannelCheck    Channel = "check"
)

// Pushed reports whether the claims arrived without the agent asking.
func (c Channel) Pushed() bool {
	t := Trigger(c)
	return t != TriggerPull && slices.Contains(Triggers, t)
}

// Recall reports whether the response answered a recall.
func (c Channel) Recall() bool { return c.Pushed() || Trigger(c) == TriggerPull }

// NoticeKind is the change that a notice reports.
type NoticeKind string

// The kinds of notice. An expiry is never sent: its notice only records that a
// refused write told the session.
const (
	NoticeRetraction    NoticeKind = "retraction"
	NoticeReinstatement NoticeKind = "reinstatement"
	NoticeSuperseded    NoticeKind = "superseded"
	NoticeExpired       NoticeKind = "expired"
)

// NoticeOf is the notice that tells of a claim's end in this state.
func NoticeOf(ended State) NoticeKind {
	switch {
	case ended.Refuted():
		return NoticeRetraction
	case ended == Superseded:
		return NoticeSuperseded
	}
	return NoticeExpired
}

// NoticeRepeats is how often a notice is sent when nobody acknowledges it.
const NoticeRepeats = 3

// Start is how a harness says that a session began.
type Start string

// The ways a session starts.
const (
	StartFresh   Start = "fresh"
	StartResume  Start = "resume"
	StartFork    Start = "fork"
	StartCompact Start = "compact"
)

// Ancestry is what is known of a session's context when it first appeared.
type Ancestry string

// A clean session starts unexposed, a child with its parent's exposure, and an
// unknown one with that of all its person's sessions.
const (
	AncestryClean   Ancestry = "clean"
	AncestryChild   Ancestry = "child"
	AncestryUnknown Ancestry = "unknown"
)

// Question asks a blind session for a value without hinting at it.
type Question struct {
	Subject  string `json:"subject"`
	Property string `json:"property"`
}

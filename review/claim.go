package review

import (
	"slices"
	"time"

	"hearsay/review/match"
)

// Claim is one small statement. Only its Standing and its counts ever change.
// Loaded claims are shared between requests: copy one before changing it, and
// never change its slices in place.
type Claim struct {
	ID      ClaimID
	Version int
	Kind    Kind
	Words
	Standing

	Author PersonID
	Agent  string
	Token  TokenID
	// Session is zero for a claim written in the browser.
	Session SessionID
	Repo    RepoID
	// Outsider is set when the author was no member of the repository or team.
	Outsider  bool
	CreatedAt time.Time
	Seq       Seq

	// Source is the session whose exposure the claim passes on, and when. A
	// rewording keeps its original's; an imported line has none.
	Source Moment
	// Family is shared by a claim's rewordings, which count as one in lineage.
	Family ClaimID
	// BreakerKey is shared by a claim's successors, which count as one in the breaker.
	BreakerKey ClaimID

	BasedOn []ClaimID
	// Supersedes is the claim that this one replaced, or asked to replace.
	Supersedes ClaimID
	Import     ImportID
	Origin     *Origin

	Independent, Echoes int
	Erased              bool
}

// Moment is a session at a point in the sequence.
type Moment struct {
	Session SessionID
	Seq     Seq
}

// Words is what the author wrote. It is what an erase removes.
type Words struct {
	Text, Why                string
	Subject, Property, Value string
	Notes
	Grounds
}

// Notes qualify a statement.
type Notes struct {
	Topics []string `json:"topics,omitempty"`
	// Cues say when the claim matters. They are indexed and not delivered.
	Cues []string `json:"cues,omitempty"`
	// BorrowedCues come from the claims in Marks.Lenders.
	BorrowedCues []string `json:"borrowed_cues,omitempty"`
	// Guards act only while Standing.GuardsOn.
	Guards          []Guard `json:"guards,omitempty"`
	AgainstDefault  bool    `json:"against_default,omitempty"`
	AppliesTo       string  `json:"applies_to,omitempty"`
	Except          string  `json:"except,omitempty"`
	RevalidateAfter string  `json:"revalidate_after,omitempty"`
}

// Grounds are the reasons to believe a statement, and the ways to test it.
type Grounds struct {
	Evidence []Evidence `json:"evidence,omitempty"`
	Anchors  []Anchor   `json:"anchors,omitempty"`
	Checks   []Check    `json:"checks,omitempty"`
}

// Statement is the part of the claim that matching compares. The value of a
// status that names no property is the state of its subject.
func (c *Claim) Statement() match.Statement {
	s := match.Statement{Text: c.Text, Subject: c.Subject, Property: c.Property, Value: c.Value, Status: c.Kind == Status}
	if c.Kind == Status && c.Property == "" && c.Value != "" {
		s.Property = string(Status)
	}
	return s
}

// Standing is everything about a claim that an event can change.
type Standing struct {
	State     State `json:"state"`
	Scope     Scope `json:"scope"`
	Requested Scope `json:"requested"`
	// Team reviews the claim. It is zero while the repository is unassigned.
	Team      TeamID    `json:"team,omitempty"`
	Owner     PersonID  `json:"owner,omitempty"`
	Pinned    bool      `json:"pinned,omitempty"`
	ExpiresAt time.Time `json:"expires_at,omitzero"`
	Marks
}

// Marks is the part of a standing that no query filters on.
type Marks struct {
	Bounds
	Flags    []Flag    `json:"flags,omitempty"`
	Asks     []Ask     `json:"asks,omitempty"`
	Disputes []Dispute `json:"disputes,omitempty"`

	ApprovedBy PersonID `json:"approved_by,omitempty"`
	// Reviewed is set once a person has decided anything about the claim.
	Reviewed bool `json:"reviewed,omitempty"`
	// Scoped is set once a person has chosen the scope; witnesses then cannot.
	Scoped bool `json:"scoped,omitempty"`
	// GuardsOn is set by a person who was shown the claim's guards.
	GuardsOn bool `json:"guards_on,omitempty"`
	// Releases counts how often the breaker's limits were doubled.
	Releases int `json:"releases,omitempty"`
	// RenewedAt restarts the clocks of a claim that came back.
	RenewedAt time.Time `json:"renewed_at,omitzero"`

	// InFile says how an imported claim has parted from its instruction file.
	InFile LineState `json:"in_file,omitempty"`

	// Former is the state that reinstating restores.
	Former State `json:"former,omitempty"`
	// Successor replaced a superseded claim, or corrects a refuted one.
	Successor ClaimID `json:"successor,omitempty"`
	// EndedAs is set on a claim that had been superseded, by Replacement, or had
	// expired before it was revoked. Reinstating returns it to that.
	EndedAs     State   `json:"ended_as,omitempty"`
	Replacement ClaimID `json:"replacement,omitempty"`
	// OverruledBy lists the claims that say what this refuted one said, and that a reviewer has approved since.
	OverruledBy []ClaimID `json:"overruled_by,omitempty"`

	Fold Fold `json:"fold,omitzero"`
	// Lenders are the folded claims whose cues also find this one.
	Lenders []ClaimID `json:"lenders,omitempty"`
	// PartedFrom lists the claims that look like this one and that a reviewer found different.
	PartedFrom []ClaimID `json:"parted_from,omitempty"`
	// Cluster is shared by like claims that are one queue item.
	Cluster ClaimID `json:"cluster,omitempty"`
}

// LineState is how an imported claim stands to its file.
type LineState string

// A claim that the file still says has no state of its own.
const (
	LineCurrent  LineState = ""
	LineReworded LineState = "reworded"
	LineGone     LineState = "gone"
)

// Bounds add repositories to a scope, or narrow it.
type Bounds struct {
	Repos       []RepoID `json:"repos,omitempty"`
	Paths       []string `json:"paths,omitempty"`
	ExceptPaths []string `json:"except_paths,omitempty"`
	Groups      []string `json:"groups,omitempty"`
}

// Equal reports whether two sets of bounds are written alike.
func (b Bounds) Equal(o Bounds) bool {
	return slices.Equal(b.Repos, o.Repos) && slices.Equal(b.Paths, o.Paths) &&
		slices.Equal(b.ExceptPaths, o.ExceptPaths) && slices.Equal(b.Groups, o.Groups)
}

// Private reports whether nobody but the author may know of the claim.
func (s *Standing) Private() bool { return s.Scope == ScopePrivate }

// Has reports whether the claim carries a flag.
func (s *Standing) Has(name FlagName) bool {
	if name == Disputed {
		return slices.ContainsFunc(s.Disputes, func(d Dispute) bool { return !d.Quiet })
	}
	return slices.ContainsFunc(s.Flags, func(f Flag) bool { return f.Name == name })
}

// FlagNames lists each flag once. A hold is kept on a claim that has ended, in
// case it comes back, but means nothing meanwhile.
func (s *Standing) FlagNames() []FlagName {
	names := []FlagName{}
	for _, name := range []FlagName{Held, Disputed, Suspect, PremiseChanged, Stale} {
		if s.Has(name) && (name != Held || s.State.Live()) {
			names = append(names, name)
		}
	}
	return names
}

// Asked reports whether a request of this kind awaits a reviewer.
func (s *Standing) Asked(kind AskKind) bool {
	return slices.ContainsFunc(s.Asks, func(a Ask) bool { return a.Kind == kind })
}

// Sought is the scope that the claim has, or is still asking for.
func (s *Standing) Sought() Scope {
	if s.Asked(AskWider) {
		return s.Requested
	}
	return s.Scope
}

// MatchScope is the audience in which writes meet the claim: the one that it has
// or asks for, but not past its team until an admin agrees. Otherwise merely
// asking for org would let every team guess its value and dispute it.
func (s *Standing) MatchScope() Scope {
	if s.Scope == ScopeOrg {
		return ScopeOrg
	}
	return s.Sought().AtMost(ScopeTeam)
}

// Roams reports whether the claim reaches, or asks to reach, beyond its own repository.
func (s *Standing) Roams() bool {
	return s.Private() || s.Sought().Wider(ScopeRepo) || len(s.Repos) > 0
}

// AsRequested is a copy of the claim with its MatchScope granted.
func (c *Claim) AsRequested() *Claim {
	wider := *c
	wider.Scope = c.MatchScope()
	return &wider
}

// Raise adds a flag, once for each cause.
func (s *Standing) Raise(f Flag) { s.Flags = With(s.Flags, f) }

// Clear removes flags by name, whatever their cause.
func (s *Standing) Clear(names ...FlagName) {
	s.Flags = Without(s.Flags, func(f Flag) bool { return slices.Contains(names, f.Name) })
}

// ClearCausedBy removes exactly the flags and requests that one claim's end raised.
func (s *Standing) ClearCausedBy(id ClaimID) {
	s.Asks = Without(s.Asks, func(a Ask) bool { return a == Ask{Kind: AskRefuted, Other: id} })
	s.Flags = Without(s.Flags, func(f Flag) bool { return f.Cause == id })
}

// Causes lists the claims whose return would take a flag or a request back.
func (s *Standing) Causes() (causes []ClaimID) {
	for _, f := range s.Flags {
		causes = With(causes, f.Cause)
	}
	for _, a := range s.Asks {
		if a.Kind == AskRefuted {
			causes = With(causes, a.Other)
		}
	}
	return Without(causes, func(id ClaimID) bool { return id == "" })
}

// ClearSuspicion is ClearCausedBy for a claim that is no longer refuted but
// stays ended, so that what rests on it still has a changed premise.
func (s *Standing) ClearSuspicion(id ClaimID) {
	premise := Flag{Name: PremiseChanged, Cause: id}
	rests := slices.Contains(s.Flags, premise)
	if s.ClearCausedBy(id); rests {
		s.Raise(premise)
	}
}

// Ask queues a request for a reviewer.
func (s *Standing) Ask(a Ask) { s.Asks = With(s.Asks, a) }

// Answer closes requests by kind.
func (s *Standing) Answer(kinds ...AskKind) {
	s.Asks = Without(s.Asks, func(a Ask) bool { return slices.Contains(kinds, a.Kind) })
}

// Dispute adds this claim's side of a conflict.
func (s *Standing) Dispute(d Dispute) {
	s.Disputes = With(Without(s.Disputes, func(old Dispute) bool { return old.Conflict == d.Conflict && old != d }), d)
}

// DisputesWith reports whether a conflict with another claim is open.
func (s *Standing) DisputesWith(rival ClaimID) bool {
	return slices.ContainsFunc(s.Disputes, func(d Dispute) bool { return d.Rival == rival })
}

// Settle removes this claim's side of a conflict.
func (s *Standing) Settle(id ConflictID) {
	s.Disputes = Without(s.Disputes, func(d Dispute) bool { return d.Conflict == id })
}

// End moves a live claim to a state in which it is no longer given.
func (s *Standing) End(state State, successor ClaimID) {
	if s.State.Live() {
		s.Former = s.State
	}
	s.State, s.Successor = state, successor
}

// Revoke refutes a claim. One that had already ended keeps what replaced it.
func (s *Standing) Revoke() {
	if !s.State.Live() {
		s.EndedAs, s.Replacement = s.State, s.Successor
	}
	s.End(Revoked, s.Replacement)
}

// Outdates reports whether a page that showed before would now mislead, which
// is when a claim's version rises.
func (s *Standing) Outdates(before *Standing) bool {
	return s.State != before.State || s.Scope != before.Scope || s.Requested != before.Requested ||
		s.Team != before.Team || !s.Equal(before.Bounds) || !slices.Equal(s.Disputes, before.Disputes)
}

// Same reports whether two standings differ in nothing.
func (s *Standing) Same(o *Standing) bool {
	return !s.Outdates(o) && slices.Equal(s.Flags, o.Flags) && slices.Equal(s.Asks, o.Asks) &&
		s.Owner == o.Owner && s.Pinned == o.Pinned && s.ExpiresAt.Equal(o.ExpiresAt) && s.RenewedAt.Equal(o.RenewedAt) &&
		s.ApprovedBy == o.ApprovedBy && s.Reviewed == o.Reviewed && s.Scoped == o.Scoped && s.GuardsOn == o.GuardsOn && s.Releases == o.Releases &&
		s.InFile == o.InFile && s.Former == o.Former && s.Successor == o.Successor && s.EndedAs == o.EndedAs && s.Replacement == o.Replacement &&
		s.Fold == o.Fold && s.Cluster == o.Cluster && slices.Equal(s.Lenders, o.Lenders) && slices.Equal(s.PartedFrom, o.PartedFrom) &&
		slices.Equal(s.OverruledBy, o.OverruledBy)
}

// PushedAtStart reports whether every session gets the claim before it asks.
func (c *Claim) PushedAtStart() bool { return c.Pinned && c.State == Approved && !c.PathRule() }

// PathRule reports whether the claim is a rule with paths. Once approved, it is
// pushed with the first file in them that a session touches, and not at the start.
func (c *Claim) PathRule() bool { return c.Kind == Rule && len(c.Paths) > 0 }

// OpenReports lists what sessions have called the claim since a reviewer last kept it.
func (s *Standing) OpenReports() []Signal {
	var open []Signal
	for _, signal := range []Signal{SignalWrong, SignalOutdated} {
		if s.Asked(AskKind(signal)) {
			open = append(open, signal)
		}
	}
	return open
}

// Question is the subject and property as they are compared.
func (w *Words) Question() Question {
	return Question{Subject: match.Key(w.Subject), Property: match.Key(w.Property)}
}

// Precedence picks among several equal statements: a live one is confirmed, and
// a refutation is not escaped by reviving an expired twin.
func Precedence(s State) int {
	return slices.Index([]State{Expired, Rejected, Revoked, Candidate, Corroborated, Approved}, s)
}

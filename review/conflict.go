package review

import "time"

// Conflict is a pair of claims that contradict each other. A is the older.
type Conflict struct {
	ID       ConflictID
	A, B     ClaimID
	Definite bool
	Quiet    bool
	OpenedAt time.Time
	// Resolution is empty while the conflict is open.
	Resolution Resolution
	ResolvedBy PersonID
	ResolvedAt time.Time
}

// Side is the conflict as one of its claims holds it.
func (x *Conflict) Side(id ClaimID) Dispute {
	rival := x.A
	if id == x.A {
		rival = x.B
	}
	return Dispute{Conflict: x.ID, Rival: rival, Definite: x.Definite, Quiet: x.Quiet}
}

// Resolution is how a conflict ended.
type Resolution string

// The resolutions that a person can choose, and the one that happens by itself.
const (
	// ResolveA says that A is right: it is approved where it stands and B is revoked.
	ResolveA Resolution = "a"
	ResolveB Resolution = "b"
	// ResolveAReplacesB says that things changed, and A is how they are now.
	ResolveAReplacesB Resolution = "a_replaces_b"
	ResolveBReplacesA Resolution = "b_replaces_a"
	// ResolveScoped says that each holds within its own bounds.
	ResolveScoped Resolution = "scoped"
	// ResolveBoth says that they do not contradict, and are never paired again.
	ResolveBoth    Resolution = "both"
	ResolveNeither Resolution = "neither"
	// Lapsed conflicts lost a side, and reopen if it comes back.
	Lapsed Resolution = "lapsed"
)

// Resolutions lists what a person can choose.
var Resolutions = []Resolution{
	ResolveA, ResolveB, ResolveAReplacesB, ResolveBReplacesA, ResolveScoped, ResolveBoth, ResolveNeither,
}

// Settlement is a person's decision on a conflict.
type Settlement struct {
	Resolution Resolution
	// VersionA and VersionB are the versions that the person was looking at.
	VersionA, VersionB int
	Reason             string
	// BoundsA and BoundsB narrow the sides for ResolveScoped.
	BoundsA, BoundsB *Bounds
}

// Clean redacts and checks what the person typed.
func (s *Settlement) Clean() error {
	for _, b := range []*Bounds{s.BoundsA, s.BoundsB} {
		if b != nil {
			if err := b.Clean(); err != nil {
				return err
			}
		}
	}
	return FirstError(OneOf("outcome", s.Resolution, Resolutions), CleanField("reason", &s.Reason, MaxTextChars))
}

// MayResolve says whether the resolution is this person's to choose. They must
// decide for every claim that it ends or narrows; where two teams' claims meet,
// each team can give way, and only someone over both can say that both hold.
func (d *Directory) MayResolve(p *Person, a, b *Claim, r Resolution) error {
	overA, overB := d.Entitled(p, a, ActionRevoke), d.Entitled(p, b, ActionRevoke)
	switch r {
	case ResolveA, ResolveAReplacesB:
		return overB
	case ResolveB, ResolveBReplacesA:
		return overA
	case ResolveScoped:
		if overA == nil {
			return nil
		}
		return overB
	default:
		return FirstError(overA, overB)
	}
}

// Resolve returns the standings of both sides after a settlement.
func (d *Directory) Resolve(p *Person, a, b *Claim, s Settlement, now time.Time) (nextA, nextB Standing, err error) {
	nextA, nextB = a.Standing, b.Standing
	switch s.Resolution {
	case ResolveA:
		nextA = d.uphold(p, a, b, s.Reason, now)
		nextB.End(Revoked, a.ID)
	case ResolveB:
		nextB = d.uphold(p, b, a, s.Reason, now)
		nextA.End(Revoked, b.ID)
	case ResolveAReplacesB:
		nextA = d.uphold(p, a, b, s.Reason, now)
		nextB.End(Superseded, a.ID)
	case ResolveBReplacesA:
		nextB = d.uphold(p, b, a, s.Reason, now)
		nextA.End(Superseded, b.ID)
	case ResolveNeither:
		if s.Reason == "" {
			err = BadField("reason", "To revoke both claims, give a reason.").Try("Say what is true instead; the people affected will read it.")
		}
		nextA.End(Revoked, "")
		nextB.End(Revoked, "")
	case ResolveScoped:
		return d.separate(p, a, b, s, now)
	case ResolveBoth, Lapsed:
	}
	nextA.Reviewed, nextB.Reviewed = true, true
	return nextA, nextB, err
}

// Grant is what winning a conflict approves a claim for. A scope is empty if
// the claim would stay as it is.
type Grant struct {
	Scope Scope
	// WithReason is the scope if the reviewer gives a reason, which can be wider.
	WithReason Scope
	Pins       bool
}

// GrantOf says what a person approves by deciding for the winner.
func (d *Directory) GrantOf(p *Person, winner, loser *Claim, now time.Time) Grant {
	approvedFor := func(s Standing) Scope {
		if s.State != Approved || winner.State == Approved && s.Scope == winner.Scope {
			return ""
		}
		return s.Scope
	}
	bare, reasoned := d.uphold(p, winner, loser, "", now), d.uphold(p, winner, loser, "a reason", now)
	return Grant{Scope: approvedFor(bare), WithReason: approvedFor(reasoned), Pins: reasoned.Pinned && !winner.Pinned}
}

// Upholds reports whether the event is a resolution that approved its claim, or
// approved it for more readers.
func (e Event) Upholds() bool {
	return e.Kind == EventResolved && e.After.State == Approved && (e.Before.State != Approved || e.Before.Scope != e.After.Scope)
}

// uphold approves the winner for the loser's audience, as far as the team, so
// that those who had the wrong claim get the right one. A conflict is no way
// round the gate: it falls back to the widest scope whose requirements are met.
func (d *Directory) uphold(p *Person, winner, loser *Claim, reason string, now time.Time) Standing {
	if winner.Private() {
		return winner.Standing
	}
	for _, scope := range []Scope{loser.Scope.AtMost(ScopeTeam), winner.Scope, ScopeRepo} {
		if winner.Scope.Wider(scope) || scope == ScopeTeam && scope != winner.Scope && winner.Team != loser.Team {
			continue
		}
		if s, err := d.grant(p, winner, DecisionInput{Action: ActionApprove, Scope: scope, Reason: reason}, now); err == nil {
			if winner.Asked(AskWider) {
				s.Seek()
			}
			return s
		}
	}
	return winner.Standing
}

func (d *Directory) separate(p *Person, a, b *Claim, s Settlement, now time.Time) (nextA, nextB Standing, err error) {
	narrow := func(c *Claim, bounds *Bounds) (*Claim, error) {
		next := *c
		next.Reviewed = true
		if bounds == nil || bounds.Equal(c.Bounds) {
			return &next, nil
		}
		if err := d.Entitled(p, c, ActionScope); err != nil {
			return nil, err
		}
		next.Bounds = *bounds
		if c.Scope.Shared() && Widened(&c.Standing, &next.Standing) {
			s, err := d.grant(p, c, DecisionInput{Action: ActionScope, Bounds: bounds, Reason: s.Reason}, now)
			next.Standing = s
			return &next, err
		}
		return &next, nil
	}
	if a, err = narrow(a, s.BoundsA); err != nil {
		return nextA, nextB, err
	}
	if b, err = narrow(b, s.BoundsB); err != nil {
		return nextA, nextB, err
	}
	if d.Overlap(a, b) {
		err = BadField("paths", "The two claims would still apply to the same files.").
			Try("Give each its own paths, or except one's paths from the other.")
	}
	return a.Standing, b.Standing, err
}

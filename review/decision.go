package review

import (
	"cmp"
	"slices"
	"time"
)

// Action is something that a signed-in person does to a claim. No token can.
type Action string

// The actions on a claim.
const (
	ActionApprove   Action = "approve"
	ActionScope     Action = "scope"
	ActionReject    Action = "reject"
	ActionDismiss   Action = "dismiss"
	ActionRevoke    Action = "revoke"
	ActionReinstate Action = "reinstate"
	ActionKeep      Action = "keep"
	ActionHold      Action = "hold"
	ActionRelease   Action = "release"
	ActionReword    Action = "reword"
	ActionPin       Action = "pin"
	ActionUnpin     Action = "unpin"
	// ActionAssign changes the owner or the expiry.
	ActionAssign Action = "assign"
	// ActionDiscount sets aside a confirmation that could not have come out otherwise.
	ActionDiscount Action = "discount"
	// ActionMerge folds the claim into another, and ActionSplit takes it out again.
	ActionMerge Action = "merge"
	ActionSplit Action = "split"
	// ActionPair opens a conflict with another claim, and ActionPart says that the two are different lessons.
	ActionPair Action = "pair"
	ActionPart Action = "part"
	// ActionAcceptCues lets the cues of a claim that was folded into this one find it.
	ActionAcceptCues Action = "accept_cues"
	// ActionPropose offers a private claim to its author's team.
	ActionPropose Action = "propose"
	// ActionUndo reverses the decision that made the current version.
	ActionUndo Action = "undo"
)

var actions = []Action{
	ActionApprove, ActionScope, ActionReject, ActionDismiss, ActionRevoke, ActionReinstate, ActionKeep, ActionHold,
	ActionRelease, ActionReword, ActionPin, ActionUnpin, ActionAssign, ActionDiscount, ActionPropose,
	ActionMerge, ActionSplit, ActionPair, ActionPart, ActionAcceptCues,
}

// DecisionInput is a decision as a person submitted it. Fields left zero change nothing.
type DecisionInput struct {
	Action Action
	// Version is the version that the person was looking at.
	Version int
	Reason  string

	// Scope defaults to the one sought when approving, and else to the current one.
	Scope  Scope
	Bounds *Bounds
	// Owner is an email address.
	Owner     string
	ExpiresAt time.Time
	NoExpiry  bool
	// Pin overrides the default when approving, which is to pin rules.
	Pin *bool
	// Guards switches the claim's guards on or off when approving.
	Guards *bool

	// Correction and its value replace a rejected or revoked claim.
	Correction, CorrectionValue string
	// KeepCorrection leaves a revocation's correction standing when reinstating.
	KeepCorrection bool
	// Text and Edits are a rewording.
	Text  string
	Edits Edits
	// Confirmation is the one to discount.
	Confirmation Seq
	// Other is the second claim of a merge, pair, part or acceptance of cues.
	Other ClaimID
	// Also lists paraphrases to revoke in the same decision.
	Also []ClaimID
}

// Relates reports whether the action names a second claim.
func (a Action) Relates() bool {
	return a == ActionMerge || a == ActionPair || a == ActionPart || a == ActionAcceptCues
}

// Clean redacts and checks what the person typed.
func (v *DecisionInput) Clean() error {
	err := FirstError(
		OneOf("action", v.Action, With(actions, ActionUndo)),
		CleanField("reason", &v.Reason, MaxTextChars),
		CleanField("correction", &v.Correction, MaxTextChars),
		CleanLabel("correction_value", &v.CorrectionValue),
		CleanField("text", &v.Text, MaxTextChars),
	)
	if err != nil || v.Bounds == nil {
		return err
	}
	b := *v.Bounds
	v.Bounds = &b
	return b.Clean()
}

// Clean checks bounds that a person typed.
func (b *Bounds) Clean() error {
	b.Repos = slices.Compact(slices.Sorted(slices.Values(b.Repos)))
	return FirstError(CleanGlobs("paths", &b.Paths), CleanGlobs("except_paths", &b.ExceptPaths), CleanGroups(&b.Groups))
}

// Actions lists what the person can do to the claim now. The same list draws
// the buttons and guards the decision. Undo depends on the history instead.
func (d *Directory) Actions(p *Person, c *Claim, now time.Time) []Action {
	state := d.StateAt(c, now)
	return Without(actions, func(a Action) bool { return d.Entitled(p, c, a) != nil || !a.fits(c, state) })
}

// Entitled says whether the action is this person's to take, whatever the state.
func (d *Directory) Entitled(p *Person, c *Claim, a Action) error {
	switch {
	case !p.CanSignIn() || c.Private() && c.Author != p.ID:
		return NoSuchClaim(c.ID)
	case c.Private():
		return nil
	case a == ActionHold && d.MayRead(p, c) && (p.In(c.Team) || d.Repo(c.Repo).Has(p)):
		return nil
	case !p.Governs(c.Team):
		return Refuse(Forbidden, "This claim is not yours to decide.").Try("Ask an owner of its team, or an admin.")
	case c.Scope == ScopeOrg && !p.Admin && slices.Contains([]Action{ActionReinstate, ActionSplit, ActionReword, ActionPin, ActionAssign, ActionAcceptCues}, a):
		return Refuse(Forbidden, "This claim reaches the whole organisation.").Try("Ask an admin to %s it.", a)
	}
	return nil
}

func (a Action) fits(c *Claim, state State) bool {
	if c.Erased {
		return false
	}
	live, shared := state.Live(), !c.Private()
	switch a {
	case ActionApprove, ActionScope:
		return live && shared
	case ActionReject:
		return live && shared && state != Approved
	case ActionRevoke:
		// Whoever acted on a wrong claim must be told, even if it has ended since.
		return !state.Refuted()
	case ActionReinstate:
		return !live && !c.Folded()
	case ActionSplit:
		return c.Folded()
	case ActionKeep:
		return len(Without(c.Asks, func(a Ask) bool { return a.Kind == AskWider || a.Kind == AskFlood || a.Kind == AskLike })) > 0 ||
			live && (c.Has(Suspect) || c.Has(PremiseChanged) || c.Has(Stale))
	case ActionHold:
		return live && c.UnderBreaker() && !c.Has(Held)
	case ActionRelease:
		return live && c.Has(Held)
	case ActionPin:
		return state == Approved && !c.Pinned && !c.PathRule()
	case ActionUnpin:
		return state == Approved && c.Pinned && !c.PathRule()
	case ActionDiscount:
		return live && c.Independent > 0
	case ActionPropose:
		return live && !shared
	default:
		return live
	}
}

func (a Action) check(c *Claim) error {
	if a.fits(c, c.State) {
		return nil
	}
	return BadField("action", "You cannot %s this claim, which is %s.", a, c.State).Try("Reload the page to see what can be done.")
}

// DecisionResult is what a decision does: the claim's next standing, and any claim that
// it makes. The store gives Next its id and links the two.
type DecisionResult struct {
	Standing Standing
	// Next is a correction or a rewording.
	Next *Claim
}

// Decide applies a person's decision to a claim whose expiry, if due, has been
// recorded. The caller has checked entitlement and the version.
func (d *Directory) Decide(p *Person, c *Claim, v DecisionInput, now time.Time) (DecisionResult, error) {
	if err := v.Action.check(c); err != nil {
		return DecisionResult{}, err
	}
	if v.Reason == "" && (v.Action == ActionRevoke || v.Action == ActionHold) {
		return DecisionResult{}, BadField("reason", "To %s a claim, give a reason.", v.Action).Try("Say what is wrong; the people affected will read it.")
	}
	r := DecisionResult{Standing: c.Standing}
	s := &r.Standing
	var err error
	switch v.Action {
	case ActionApprove, ActionScope:
		*s, err = d.grant(p, c, v, now)
	case ActionReject:
		s.End(Rejected, "")
		r.Next = d.correction(p, c, v, now)
	case ActionRevoke:
		s.Revoke()
		r.Next = d.correction(p, c, v, now)
	case ActionDismiss:
		s.End(Expired, "")
	case ActionReinstate:
		*s = d.Restore(c, now)
		err = d.assign(s, c, v, now)
	case ActionKeep:
		if c.State.Live() {
			s.Clear(Suspect, PremiseChanged, Stale)
		}
		s.Answer(AskWrong, AskOutdated, AskReconsider, AskRevive, AskRetire, AskReturn, AskMerge, AskRefuted)
	case ActionHold:
		s.Raise(Flag{Name: Held, Trip: TripByHand})
		return r, nil
	case ActionRelease:
		s.Clear(Held)
		s.Releases++
	case ActionReword:
		r.Next, err = rewording(p, c, v)
		s.End(Superseded, "")
	case ActionPin, ActionUnpin:
		s.Pinned = v.Action == ActionPin
	case ActionAssign:
		err = d.assign(s, c, v, now)
	case ActionSplit:
		*s = d.Restore(c, now)
		s.PartedFrom, s.Cluster = With(s.PartedFrom, c.Successor), ""
	case ActionPropose:
		*s, err = d.propose(p, c, v, now)
		return r, err
	case ActionReport:
		s.Ask(Ask{Kind: AskWrong})
		return r, nil
	case ActionDiscount, ActionUndo, ActionSweep, ActionMerge, ActionPair, ActionPart, ActionAcceptCues:
	}
	s.Reviewed = true
	return r, err
}

// MergeTarget is the claim that this one was proposed to be folded into.
func (c *Claim) MergeTarget() ClaimID { return c.askedAbout(AskMerge) }

// assign applies the decision's owner and expiry.
func (d *Directory) assign(s *Standing, c *Claim, v DecisionInput, now time.Time) error {
	if v.Owner != "" {
		owner, err := d.FindPerson("owner", v.Owner)
		if err != nil {
			return err
		}
		if owner.ID != s.Owner && (!owner.CanSignIn() || c.Private()) {
			return BadField("owner", "%s cannot own this claim.", owner.Email).Try("Name someone who can sign in and see it.")
		}
		s.Owner = owner.ID
	}
	switch {
	case v.NoExpiry && (c.Kind == Status || s.Scope == ScopeOrg && !c.Kind.Normative()):
		return BadField("expires_on", "A status, or an observation shared with the whole organisation, must expire.").Try("Pick a later date instead.")
	case v.NoExpiry:
		s.ExpiresAt = time.Time{}
	case v.ExpiresAt.IsZero():
	case !v.ExpiresAt.After(now):
		return BadField("expires_on", "The expiry date has passed.").Try("Pick a date in the future.")
	default:
		s.ExpiresAt = v.ExpiresAt
	}
	return nil
}

// correction is approved at the refuted claim's scope, but an owner's words
// do not reach the whole organisation without an admin. One for a claim that was
// still waiting gets the narrowest audience, or not even the writer would hear it.
func (d *Directory) correction(p *Person, c *Claim, v DecisionInput, now time.Time) *Claim {
	if v.Correction == "" {
		return nil
	}
	next := &Claim{
		Kind: c.Kind, Author: p.ID, Repo: c.Repo,
		Words: Words{Text: v.Correction, Why: v.Reason, Subject: c.Subject, Property: c.Property, Value: v.CorrectionValue},
		Standing: Standing{
			State: Approved, Scope: c.Scope, Requested: c.Sought(), Team: c.Team, Owner: p.ID, Pinned: c.Pinned,
			Marks: Marks{Bounds: c.Bounds, ApprovedBy: p.ID, Reviewed: true, Scoped: true},
		},
	}
	next.Topics = c.Topics
	if c.ExpiresAt.After(now) {
		next.ExpiresAt = c.ExpiresAt
	}
	switch waiting := c.Scope == ScopeNone && c.Team != 0; {
	case waiting && c.Repo != 0:
		next.Scope = ScopeRepo
	case waiting && v.Reason != "":
		next.Scope = ScopeTeam
	case !p.Admin:
		next.Scope = next.Scope.AtMost(ScopeTeam)
	}
	if next.Requested.Wider(next.Scope) {
		next.Ask(Ask{Kind: AskWider})
	}
	return next
}

// propose turns a private claim into a shared candidate, as if newly written.
func (d *Directory) propose(p *Person, c *Claim, v DecisionInput, now time.Time) (Standing, error) {
	draft := Draft{Kind: c.Kind, Scope: cmp.Or(v.Scope, ScopeTeam), Paths: c.Paths, ExceptPaths: c.ExceptPaths, ExpiresAt: c.ExpiresAt}
	if err := OneOf("scope", draft.Scope, grantable); err != nil {
		return Standing{}, err
	}
	if c.Repo == 0 && c.Team != 0 {
		draft.Team = d.Team(c.Team).Slug
	}
	shared, err := d.NewClaim(&draft, p, c.Repo, now)
	if err != nil {
		return Standing{}, err
	}
	if len(c.Disputes) > 0 {
		return Standing{}, BadField("action", "This claim conflicts with another of your private claims.").Try("Resolve that first.")
	}
	shared.Flags, shared.RenewedAt = c.Flags, now
	return shared.Standing, nil
}

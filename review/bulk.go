package review

import (
	"slices"
	"time"
)

// BulkID names a decision on many claims.
type BulkID int64

// The actions that only a bulk decision takes.
const (
	// ActionSweep takes back what one session or token wrote.
	ActionSweep Action = "sweep"
	// ActionReport asks an owner to look at a claim that the person may not revoke.
	ActionReport Action = "report"
)

// BulkActions are those that may be taken on many claims of the queue at once.
var BulkActions = []Action{ActionApprove, ActionReject, ActionDismiss, ActionKeep}

// BulkStep is what a bulk decision does to one claim.
type BulkStep struct {
	Action Action  `json:"a"`
	Claim  ClaimID `json:"c"`
	// Target is the confirmation to discount, or the decision to undo.
	Target Seq `json:"t,omitempty"`
}

// Bulk is a decision on many claims.
type Bulk struct {
	ID     BulkID
	Actor  PersonID
	Action Action
	Reason string
	Steps  []BulkStep
	// LeftAlone counts the claims that it covered and did nothing to.
	LeftAlone int
}

// PendingStep is a step of a bulk decision that is still being carried out.
type PendingStep struct {
	Bulk *Bulk
	N    int
}

// endState is the state in which an action leaves a live claim, or "" if it
// leaves it live.
func (a Action) endState() State {
	switch a {
	case ActionRevoke:
		return Revoked
	case ActionReject:
		return Rejected
	case ActionDismiss:
		return Expired
	default:
		return ""
	}
}

// EndingFirst orders the steps that end a claim before the others, so that a
// file's new line is never checked against the line that it replaces. Newer
// claims go first, so that ending one does not flag the next as suspect.
func EndingFirst(oldestFirst []BulkStep) []BulkStep {
	ends := func(s BulkStep) bool { return s.Action.endState() != "" }
	ending := slices.DeleteFunc(slices.Clone(oldestFirst), func(s BulkStep) bool { return !ends(s) })
	slices.Reverse(ending)
	return append(ending, Without(oldestFirst, ends)...)
}

// InBulk says what a bulk action does to one claim, or why it does nothing. A
// line that has left its file is part of an edit: accepting the edit retires
// the line, and rejecting the edit keeps it if it was approved. So is a line
// that has come back, which approving or keeping reinstates.
func (d *Directory) InBulk(p *Person, c *Claim, action Action, reason string, now time.Time) (Action, error) {
	switch gone := c.Asked(AskRetire); {
	case c.Returned() && (action == ActionApprove || action == ActionKeep):
		return ActionReinstate, d.Entitled(p, c, ActionReinstate)
	case c.Returned():
		action = ActionKeep
	case gone && action == ActionApprove:
		action = ActionDismiss
	case gone && action == ActionReject && c.State == Approved:
		action = ActionKeep
	case action != ActionApprove:
	case c.Scope.Wider(ScopeRepo):
		return "", BadField("action", "Claim %s reaches beyond its repository.", c.ID).Try("Approve it on its own page.")
	case c.Asked(AskRefuted):
		return "", BadField("action", "Claim %s says what a refuted claim said.", c.ID).Try("Approve it on its own page.")
	case c.Asked(AskLike):
		return "", BadField("action", "Claim %s is closely like one that was refuted or is held.", c.ID).Try("Approve it on its own page.")
	case c.Asked(AskFlood):
		return "", BadField("action", "Claim %s is one of a flood of contradictions.", c.ID).Try("Approve it on its own page.")
	}
	current := *c
	current.State = d.StateAt(c, now)
	_, err := d.Decide(p, &current, BulkInput(BulkStep{Action: action}, reason), now)
	return action, err
}

// BulkInput is a step as a decision on its claim. In bulk a claim is approved
// only for its repository, since a wide claim deserves a look.
func BulkInput(step BulkStep, reason string) DecisionInput {
	v := DecisionInput{Action: step.Action, Reason: reason, Confirmation: step.Target}
	if step.Action == ActionApprove {
		v.Scope = ScopeRepo
	}
	return v
}

// InSweep says what a person's sweep does to a claim that the swept session or
// token wrote, or returns "". Private claims go too, unseen: whoever misused the
// token could mislead its person through them. A person who sweeps their own
// writes cannot overrule an owner, so their approved claims are only reported.
func (d *Directory) InSweep(p *Person, c *Claim, now time.Time) Action {
	state := d.StateAt(c, now)
	switch own := c.Author == p.ID; {
	case !ActionRevoke.fits(c, state):
	case p.Governs(c.Team), own && (c.Private() || state != Approved && c.Former != Approved):
		return ActionRevoke
	case own && state.Live():
		return ActionReport
	}
	return ""
}

// MayUndoStep reports whether whoever undoes a bulk decision still has a say
// over one of its claims.
func (d *Directory) MayUndoStep(p *Person, c *Claim) bool {
	return !c.Erased && (p.Governs(c.Team) || d.Belongs(p, c) || c.Author == p.ID && !c.Scope.Shared())
}

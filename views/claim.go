package views

import (
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/readmodel"
)

// Return tells a decision where to go afterwards.
type Return struct {
	// Back is the page that the decision was made on, and Then the queue's next item.
	Back, Then string
	// Queued is set inside the queue.
	Queued bool
	// Item is the key that a snooze applies to, and Snoozed whether one is in force.
	Item    string
	Snoozed bool
}

// Claim is a claim with all there is to judge, and the decision beside it.
type Claim struct {
	Frame
	Return
	*readmodel.ClaimDetail
	Actions []review.Action
	Gate    Gate
	// Guarded is nil for a claim without guards.
	Guarded *readmodel.Guards
}

// Gate is what approving at the chosen scope would take and do.
type Gate struct {
	// Audience is nil for a claim that has ended or is private.
	Audience     *readmodel.Audience
	Requirements []review.Requirement
	// Brief is the text that an agent would read.
	Brief string
	// Fault is what is wrong with the scope as typed.
	Fault *review.Error
}

// The forms of the claim page. Each action that is not a form's name belongs
// to the decision form.
const decisionForm = "decision"

var panels = []review.Action{review.ActionRevoke, review.ActionHold, review.ActionReword, review.ActionAssign}

// FormOf names the form of the claim page that sends an action.
func FormOf(action review.Action) string {
	if slices.Contains(panels, action) {
		return string(action)
	}
	return decisionForm
}

func (p Claim) can(a review.Action) bool { return slices.Contains(p.Actions, a) }

func (p Claim) decisionURL() string { return ClaimURL(p.ID) + "/decision" }

// actionButton is a button of the decision form, other than the one that grants.
type actionButton struct {
	action           review.Action
	label, key, help string
}

func (p Claim) actionButtons() []actionButton {
	keep := Choose(p.State.Live(), "Keep", "Leave it "+string(p.State))
	return slices.DeleteFunc([]actionButton{
		{review.ActionReinstate, "Reinstate", "", "Restore its former state and scope, and tell everyone who was told"},
		{review.ActionKeep, keep, "t", "It stands as it is: clear its flags and close any report"},
		{review.ActionRelease, "Release", "", "Let it travel on unapproved, with its limits doubled"},
		{review.ActionSplit, "Split it off", "", "It says something else: make it a claim of its own again"},
		{review.ActionPropose, "Propose to the team", "", "Share it as a candidate"},
		{review.ActionReject, "Reject", "r", "It is wrong: whoever was given it is told"},
		{review.ActionDismiss, "Dismiss", "d", "True but of no use: it expires and nobody is told"},
		{review.ActionPin, "Pin", "", "Push it to every session as it starts"},
		{review.ActionUnpin, "Unpin", "", "Stop pushing it at the start of sessions"},
	}, func(v actionButton) bool { return !p.can(v.action) })
}

// stranded reports whether a refused form is no longer on the page, as when
// someone else decided first.
func (p Claim) stranded() bool {
	switch {
	case p.Form.Err == nil || p.Form.Name == bulkForm:
		return false
	case p.Form.Name == decisionForm:
		return !p.can(review.ActionApprove) && len(p.actionButtons()) == 0
	case p.Form.Name == EraseForm:
		return !p.erasable()
	}
	return !p.can(review.Action(p.Form.Name))
}

// EraseForm names the form that erases, so that a refusal is shown in it.
const EraseForm = "erase"

func (p Claim) erasable() bool { return p.Viewer.Admin && !p.Erased }

// erasedByAsking is for a private claim's author. Erasing stalls every write and
// clears other people's queries, so it stays with admins.
func (p Claim) erasedByAsking() bool { return p.Private() && !p.Erased }

// unmet names the first field that stands in the way of approving.
func (g Gate) unmet() string {
	if g.Fault != nil {
		return g.Fault.Field
	}
	for _, r := range g.Requirements {
		if !r.Met {
			return r.Field
		}
	}
	return ""
}

// listed leaves out an owner's authority where it is met and an admin's is needed too.
func (g Gate) listed() []review.Requirement {
	if list := g.Requirements; len(list) > 1 && list[0].Met && slices.ContainsFunc(list[1:], func(r review.Requirement) bool { return r.Authority }) {
		return list[1:]
	}
	return g.Requirements
}

// clean reports whether nothing speaks against approving. Only then does its
// button stand out from the other buttons.
func (p Claim) clean() bool {
	doubted := len(p.Flags)+len(p.Disputes) > 0 || p.Outsider && p.State == review.Candidate ||
		p.Asked(review.AskWrong) || p.Asked(review.AskOutdated) || p.Asked(review.AskRetire) || p.Asked(review.AskLike) || len(p.alreadyApproved()) > 0
	return !doubted && p.Gate.unmet() == "" && !p.unchanged()
}

// unchanged reports whether the claim is already approved for the chosen audience.
func (p Claim) unchanged() bool {
	next := p.Gate.Audience.Proposed
	return p.State == review.Approved && next.Scope == p.Scope && next.Equal(p.Bounds)
}

func pinnedOnApproval(c *review.Claim) bool {
	return c.Pinned || c.Kind == review.Rule && !c.PathRule() && c.State != review.Approved
}

// refutation finds, on the history's first page, the decision that rejected or
// revoked the claim.
func (p Claim) refutation() *review.Event {
	if !p.State.Refuted() || p.Erased || p.History.Number > 1 {
		return nil
	}
	for _, e := range p.History.Rows {
		if e.Before != nil && e.After != nil && e.Before.State != p.State && e.After.State == p.State {
			return &e
		}
	}
	return nil
}

// effect says whom the grant would reach, for the button.
func (g Gate) effect() string {
	n := g.Audience.Repos.After()
	switch {
	case g.Audience.Proposed.Scope == review.ScopeOrg:
		return Choose(n > 1, "all "+Count(n, "repository"), "the organisation")
	case n == 0:
		return scopeWords(g.Audience.Proposed.Scope)
	}
	return Count(n, "repository")
}

// narrows reports whether the proposal only takes the claim away from readers,
// which can be done without approving it.
func (p Claim) narrows() bool {
	next := p.Gate.Audience.Proposed
	return p.State != review.Approved && review.Widened(&next.Standing, &p.Standing) && !review.Widened(&p.Standing, &next.Standing)
}

func impactWords(i readmodel.Impact) string {
	switch {
	case i.Uncounted:
		return "This touches at least " + Count(i.Sessions, "session") + "."
	case i.Sessions == 0:
		return "No session has had it, so nobody needs telling."
	}
	return "This touches " + Count(i.Sessions, "session") + " of " + Count(i.People, "person") + ", who will be told, and " +
		Count(i.Claims, "claim") + " written after exposure to it" + Choose(i.Claims > 0, ", which may be flagged as suspect.", ".")
}

// changes returns the claim that this one would replace.
func (p Claim) changes() *review.Claim {
	if before := p.Claims[p.Supersedes]; before != nil && !before.Erased {
		return before
	}
	return nil
}

func (p Claim) signalWords() string {
	var parts []string
	for _, signal := range review.Signals {
		if n := p.Signals[signal]; n > 0 && signal != review.SignalConfirm {
			parts = append(parts, Number(n)+" "+string(signal))
		}
	}
	return strings.Join(parts, ", ")
}

// addableRepos lists the repositories that the viewer could add to a claim.
func (f Frame) addableRepos(c *review.Claim) []*review.Repo {
	return slices.DeleteFunc(f.Dir.AllRepos(), func(r *review.Repo) bool {
		return r.ID == c.Repo || !slices.Contains(c.Repos, r.ID) && (r.Team == 0 || !f.Viewer.Governs(r.Team))
	})
}

// groups lists every group that a person is in, and any others given.
func (f Frame) groups(others ...string) []string {
	names := slices.Clone(others)
	for _, p := range f.Dir.People {
		names = append(names, p.Groups...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// possibleOwners suggests the people who could answer for a team's claim.
func (f Frame) possibleOwners(team review.TeamID) []*review.Person {
	return slices.DeleteFunc(f.Dir.AllPeople(), func(p *review.Person) bool { return !p.CanSignIn() || !p.In(team) && !p.Admin })
}

func lines(list []string) string { return strings.Join(list, "\n") }

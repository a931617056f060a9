package views

import (
	"slices"

	"hearsay/review"
)

// Mark is how something is shown in a badge.
type Mark struct {
	tone        Tone
	icon, label string
}

// StateMark is the badge of a state.
func StateMark(s review.State) Mark {
	switch s {
	case review.Candidate:
		return Mark{Neutral, "ring", "Candidate"}
	case review.Corroborated:
		return Mark{Accent, "eye", "Corroborated"}
	case review.Approved:
		return Mark{Good, "met", "Approved"}
	case review.Rejected, review.Revoked:
		return Mark{Bad, "unmet", Sentence(s)}
	}
	return Mark{Neutral, "clock", Sentence(s)}
}

func flagMark(name review.FlagName) Mark {
	switch name {
	case review.Held:
		return Mark{Bad, "held", "Held"}
	case review.Disputed:
		return Mark{Warn, "conflict", "Disputed"}
	}
	return Mark{Warn, "flag", Sentence(name)}
}

// ReasonNames are the queue's reasons as they stand in a URL, indexed by reason.
var ReasonNames = []string{"", "held", "conflict", "wider", "gated", "report", "followup", "merge", "unreviewed"}

var reasonLabels = []string{
	"Any reason", "Held", "Conflict", "Asks to travel", "Waits at the gate", "Reported", "Follow-up", "Possible duplicate", "Unreviewed",
}

func reasonChoices() []Choice {
	var choices []Choice
	for reason := range review.ReasonUnreviewed {
		choices = append(choices, Choice{Value: ReasonNames[reason], Label: reasonLabels[reason]})
	}
	return choices
}

// reasonMark says why a claim is in the queue, as exactly as a badge can.
func reasonMark(reason review.Reason, c *review.Claim) Mark {
	label := reasonLabels[reason]
	if c.Asked(review.AskLike) && (reason == review.ReasonWider || reason == review.ReasonGated) {
		return Mark{Warn, "lock", "Like a stopped claim"}
	}
	switch reason {
	case review.ReasonHeld:
		return Mark{Bad, "held", label}
	case review.ReasonConflict:
		return Mark{Warn, "conflict", Choose(c.Asked(review.AskFlood), "Flood of conflicts", label)}
	case review.ReasonWider:
		return Mark{Accent, "wider", "Asks for the " + Choose(c.Requested == review.ScopeOrg, "organisation", "team")}
	case review.ReasonGated:
		return Mark{Accent, "lock", Choose(c.Outsider, "From an outsider", label)}
	case review.ReasonReport:
		return Mark{Warn, "flag", reportLabel(c)}
	case review.ReasonFollowUp:
		return Mark{Warn, "branch", label}
	case review.ReasonUnreviewed:
		if c.State == review.Corroborated {
			return StateMark(c.State)
		}
	}
	return Mark{Neutral, "ring", label}
}

// ReasonLabel is reasonMark for a mail.
func ReasonLabel(reason review.Reason, c *review.Claim) (Tone, string) {
	m := reasonMark(reason, c)
	return m.tone, m.label
}

func reportLabel(c *review.Claim) string {
	switch {
	case c.Asked(review.AskWrong):
		return "Reported wrong"
	case c.Asked(review.AskOutdated):
		return "Reported outdated"
	case slices.ContainsFunc(c.Asks, func(a review.Ask) bool { return a.Kind == review.AskReconsider && a.Other != "" }):
		return "Revoked with its twin"
	case c.Returned():
		return "Back in its file"
	case c.Asked(review.AskReconsider), c.Asked(review.AskRevive):
		return "Observed again"
	case c.Asked(review.AskRetire):
		return "Gone from its file"
	}
	return "Stale"
}

// concern is something about a claim that a reviewer should know first.
type concern struct {
	tone        Tone
	icon, words string
	// about is another claim that the concern points to.
	about review.ClaimID
}

func (f Frame) concerns(c *review.Claim) []concern {
	var list []concern
	if c.Erased {
		return []concern{{Neutral, "info", "An admin erased this claim's words. Its history remains.", ""}}
	}
	if c.Folded() {
		list = append(list, concern{Neutral, "info", Sentence(matchWords(c)) + ", it counts as", c.Successor})
	} else if c.Successor != "" {
		list = append(list, concern{Neutral, "info", Choose(c.State.Refuted(), "Corrected by", "Replaced by"), c.Successor})
	}
	for _, flag := range c.Flags {
		if slices.Contains(c.FlagNames(), flag.Name) {
			list = append(list, f.flagConcern(c, flag))
		}
	}
	if date := review.PastDate(c.Text, f.Now); date != "" && c.State.Live() {
		list = append(list, concern{Warn, "clock", "It names a date that has passed: " + date + ". Check that it still holds.", ""})
	}
	for _, ask := range c.Asks {
		if ask.Kind == review.AskReconsider && ask.Other != "" {
			list = append(list, concern{Warn, "flag", "It had been approved, and was revoked because it says the same as", ask.Other})
		} else if (ask.Kind == review.AskWrong || ask.Kind == review.AskOutdated) && ask.Other != "" {
			list = append(list, concern{Warn, "flag", "It repeats the claim that it replaced, which was reported " + string(ask.Kind) + ":", ask.Other})
		} else if words := askWords(ask.Kind); words != "" && (ask.Kind != review.AskLike || c.State.Live()) {
			list = append(list, concern{Warn, "flag", words, ask.Other})
		}
	}
	if c.Outsider && c.State == review.Candidate {
		list = append(list, concern{Warn, "lock", "Its author is not a member here, so it reaches nobody else until it is approved.", ""})
	}
	if c.Team == 0 && !c.Private() {
		list = append(list, concern{Warn, "lock", "Its repository belongs to no team yet. An admin assigns it in Settings.", ""})
	}
	return list
}

func (f Frame) flagConcern(c *review.Claim, flag review.Flag) concern {
	switch flag.Name {
	case review.Held:
		limits := f.Dir.Limits(c)
		why := map[review.Trip]string{
			review.TripHourly: "It reached " + Count(limits.Sessions, "session") + " within an hour without approval.",
			review.TripRepos:  "It reached " + Count(limits.Repos, "repository") + " within an hour without approval.",
			review.TripTotal:  "It reached " + Count(limits.Total, "session") + " without approval.",
			review.TripByHand: "A member held it; the history has their reason.",
		}[flag.Trip]
		return concern{Bad, "held", why + " No new session is given it until an owner decides.", ""}
	case review.Suspect:
		return concern{Warn, "branch", "Its session had been exposed to a claim that was later retracted:", flag.Cause}
	case review.PremiseChanged:
		return concern{Warn, "branch", "It rests on a claim that no longer holds:", flag.Cause}
	}
	return concern{Warn, "flag", "A check, anchor or source failed on the default branch. Verify that it still holds.", ""}
}

func askWords(kind review.AskKind) string {
	switch kind {
	case review.AskReconsider:
		return "A session that never saw this claim has since written the same thing. Look again."
	case review.AskRevive:
		return "A session wrote this again after it expired. Reinstate it, or leave it expired."
	case review.AskRetire:
		return "This line is no longer in its instruction file. Dismiss it, or keep it."
	case review.AskReturn:
		return "This line is back in its instruction file. Reinstate it, or leave it expired."
	case review.AskMerge:
		return "It looks like a duplicate of"
	case review.AskRefuted:
		return "It says what a rejected or revoked claim said, and only a reviewer can send it where that one was:"
	case review.AskLike:
		return "It reaches nobody else until it is approved, merged or parted, because it is closely like a claim that was refuted or held:"
	case review.AskFlood:
		return "Its token has written a flood of contradictions here, so not all of its conflicts were opened."
	}
	return ""
}

// EventWords completes a sentence that starts with the event's actor.
func (f Frame) EventWords(e review.Event) string {
	scope := ""
	if e.After != nil {
		scope = scopeWords(e.After.Scope)
	}
	switch e.Kind {
	case review.EventKind(review.ActionApprove):
		return "approved it for " + scope
	case review.EventKind(review.ActionScope):
		return "set its scope to " + scope
	case review.EventKind(review.ActionAssign):
		return "set its owner and expiry"
	case review.EventKind(review.ActionDismiss):
		if e.Before != nil && e.Before.Asked(review.AskRetire) {
			return "retired it, as its line had left the file"
		}
	case review.EventRestated:
		if e.After != nil && e.After.Returned() {
			return "found it back in its file"
		}
	case review.EventResolved:
		if e.Upholds() {
			return "resolved a conflict in its favour, which approved it for " + scope
		}
	case review.EventMerged:
		if e.Session != 0 {
			return "wrote it in other words"
		}
	case review.EventFlagged:
		return "flagged it" + raised(e)
	case review.EventAsked:
		return askedWords(e)
	}
	if words, ok := eventPhrases[string(e.Kind)]; ok {
		return words
	}
	return "recorded: " + Sentence(e.Kind)
}

func raised(e review.Event) string {
	if e.After == nil || len(e.After.Flags) == 0 {
		return ""
	}
	if name := e.After.Flags[len(e.After.Flags)-1].Name; name != review.PremiseChanged {
		return " as " + string(name)
	}
	return ", because its premise changed"
}

var askPhrases = map[review.AskKind]string{
	review.AskWrong: "reported it wrong", review.AskOutdated: "reported it outdated",
	review.AskRetire: "found it gone from its file", review.AskMerge: "proposed a merge",
}

func askedWords(e review.Event) string {
	if e.Before != nil && e.After != nil {
		for _, ask := range e.After.Asks {
			if words := askPhrases[ask.Kind]; words != "" && !slices.Contains(e.Before.Asks, ask) {
				return words
			}
		}
	}
	return "asked for a review"
}

var eventPhrases = map[string]string{
	"written": "wrote it", "confirmed": "confirmed it", "restated": "wrote it again", "corroborated": "completed its corroboration",
	"corroboration_withdrawn": "withdrew its corroboration", "superseded": "replaced it", "expired": "let it expire",
	"revived": "brought it back", "held": "tripped the breaker", "cleared": "cleared a flag",
	"disputed": "put it in conflict", "settled": "settled a conflict", "routed": "gave it to its team",
	"resolved": "resolved a conflict", "merged": "merged it with a duplicate", "recounted": "recounted its confirmations",
	"handed_over": "handed it to a new owner", "erased": "erased its words", "retracted": "withdrew it as wrong", "report": "reported it wrong",
	"folded": "said that it is the same as another claim", "replaced": "said that it replaces their earlier claim",
	"cues_changed": "changed the cues that find it", "related": "linked it to a related claim", "split": "split it off",
	"pair": "paired it with a claim that it contradicts", "part": "parted it from a claim that only looks alike", "accept_cues": "accepted the cues of other words for it",
	"twin_revoked": "revoked it, because it says what a refuted claim said",
	"reject":       "rejected it", "dismiss": "dismissed it", "revoke": "revoked it", "reinstate": "reinstated it", "keep": "kept it",
	"hold": "held it", "release": "released it", "reword": "reworded it", "pin": "pinned it", "unpin": "unpinned it",
	"discount": "discounted a confirmation", "merge": "merged it", "propose": "proposed it to the team", "undo": "undid a decision",
}

func scopeWords(s review.Scope) string {
	switch s {
	case review.ScopeRepo:
		return "the repository"
	case review.ScopeTeam:
		return "the team"
	case review.ScopeOrg:
		return "the organisation"
	}
	return "its author"
}

// stepWords says how a session met a claim, to be followed by that claim if
// it is not the one in question.
func stepWords(step review.Step, direct bool) string {
	object := Choose(direct, " this claim", "")
	switch step.Via {
	case review.ViaWrote:
		return "wrote" + object
	case review.ViaConfirmed:
		return "had confirmed" + object
	case review.ViaGiven:
		return "was given" + object
	case review.ViaFile:
		return "could read" + object + " in an instruction file"
	case review.ViaParent:
		return "began with the context of its parent"
	case review.ViaPerson:
		return "has unknown ancestry, so it may know what its person's other sessions knew"
	case review.ViaID:
		return "confirmed it by id, so it knew the claim"
	case review.ViaFold:
		return "agreed with other words, which only their writer matched to this claim"
	case review.ViaPastWork:
		return "learned it from past work, whose ancestry is unknown"
	case review.ViaUnattributed:
		return "stands for calls that named no session"
	}
	return "had already answered this question"
}

// NewMark makes a mark for a page of another package.
func NewMark(tone Tone, icon, label string) Mark { return Mark{tone, icon, label} }

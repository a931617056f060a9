package brief

import (
	"fmt"
	"slices"
	"strings"

	"hearsay/review"
)

// Change is what happened to a claim, reduced to what one session may know.
type Change struct {
	Kind review.NoticeKind
	ID   review.ClaimID
	// State and Flags are the claim's as of now, which can be later than the change.
	State review.State
	Flags []review.FlagName
	// Rivals and SuccessorRivals are the other sides that the session may be given.
	Rivals, SuccessorRivals []review.ClaimID
	// ByAuthor is set when no reviewer refuted the claim, but its own author.
	ByAuthor bool
	// OverruledBy says the same as a refuted claim, and a reviewer has since approved it for this session.
	OverruledBy review.ClaimID
	// Claim is nil when the session may know only the id.
	Claim  *review.Claim
	Reason string
	// Successor is the correction or replacement, if the session may be given it.
	Successor *review.Claim
	// Printed holds the claims that the same text already has in full.
	Printed []review.ClaimID
}

// Change renders a notice. The correction and the reason come first, so that
// the error is not the first thing that the model reads again.
func (p Page) Change(c Change) string {
	var b strings.Builder
	old := "previously believed: "
	switch c.Kind {
	case review.NoticeRetraction:
		if c.OverruledBy != "" {
			return fmt.Sprintf("\nSUPERSEDED [%s]: it was taken back, but a reviewer has since approved the same statement as [%s].\n", c.ID, c.OverruledBy)
		}
		finding := "a reviewer found it wrong"
		if c.ByAuthor {
			finding = "its author withdrew it as wrong"
		}
		fmt.Fprintf(&b, "\nRETRACTION of [%s]: %s. Work that relied on it may be wrong too.\n", c.ID, finding)
		p.standing(&b, "Correction: ", c.Successor, c)
		quote(&b, "reason: ", review.Clip(c.Reason, noticeChars))
	case review.NoticeSuperseded:
		fmt.Fprintf(&b, "\nSUPERSEDED [%s]: it was replaced, and no longer stands.\n", c.ID)
		p.standing(&b, "Now: ", c.Successor, c)
		quote(&b, "reason: ", review.Clip(c.Reason, noticeChars))
		old = "before: "
	case review.NoticeReinstatement:
		fmt.Fprintf(&b, "\nREINSTATED [%s]: withdrawing it was a mistake, %s.\n", c.ID, c.outcome())
		quote(&b, "reason: ", review.Clip(c.Reason, noticeChars))
		if c.State.Live() {
			p.standing(&b, "", c.Claim, c)
			return b.String()
		}
		p.standing(&b, "Now: ", c.Successor, c)
		old = "it said: "
	case review.NoticeExpired:
		fmt.Fprintf(&b, "\nEXPIRED [%s]: nobody vouches for it any more.\n", c.ID)
		old = "it said: "
	}
	if c.Claim != nil {
		quote(&b, old, review.Clip(c.Claim.Text, noticeChars))
	}
	return b.String()
}

// outcome says where a reinstated claim stands now.
func (c Change) outcome() string {
	switch {
	case c.State == review.Superseded:
		return "but another claim has replaced it"
	case !c.State.Live():
		return "but it is now " + string(c.State)
	case slices.Contains(c.Flags, review.Disputed):
		return "but it is disputed, and nobody has decided which claim is right"
	case slices.Contains(c.Flags, review.Held):
		return "but it is held until an owner has looked at it"
	}
	return "and it stands again"
}

// standing writes a live claim inside a notice, or points to where it was written.
func (p Page) standing(b *strings.Builder, lead string, c *review.Claim, in Change) {
	if c == nil {
		return
	}
	b.WriteString(lead)
	if slices.Contains(in.Printed, c.ID) {
		b.WriteString("see [" + string(c.ID) + "] in these notes.\n")
		return
	}
	p.heading(b, c)
	quote(b, "", c.Text)
	if c.Why != in.Reason {
		quote(b, "why: ", review.Clip(c.Why, asideChars))
	}
	limits(b, c)
	observation(b, c)
	rivals := in.SuccessorRivals
	if c.ID == in.ID {
		rivals = in.Rivals
	}
	p.warnings(b, c, c.FlagsFor(rivals), rivals)
}

// Receipt is what a write did, in ids alone.
type Receipt struct {
	Outcome     review.Outcome
	ID          review.ClaimID
	Scope       review.Scope
	Independent bool
	Rivals      []review.ClaimID
	Superseded  []review.ClaimID
	// Waits is set for a claim that is closely like a refuted or held one.
	Waits bool
}

// String says the outcome in a sentence or two.
func (r Receipt) String() string {
	switch {
	case r.Outcome == review.OutcomeRecorded:
		return fmt.Sprintf("The feedback on [%s] is recorded.\n", r.ID)
	case r.Outcome == review.OutcomeRefuted:
		return fmt.Sprintf("Not stored: this statement has already been found wrong, as [%s].\n", r.ID)
	case r.Outcome == review.OutcomeConfirmed && r.Independent:
		return fmt.Sprintf("Already known as [%s]. This session had not been exposed to it before writing, so this is an independent confirmation.\n", r.ID)
	case r.Outcome == review.OutcomeConfirmed:
		return fmt.Sprintf("Already known as [%s]. This session may have learned it from that claim, so it counts as an echo.\n", r.ID)
	}
	text := fmt.Sprintf("Stored as candidate [%s].", r.ID)
	if r.Waits {
		text += " It is closely like a claim that was found wrong or is held."
	}
	if r.Scope == review.ScopeNone {
		text += " Only your own sessions get it until it is reviewed."
	}
	if len(r.Superseded) > 0 {
		text += " It replaces " + ids(r.Superseded) + "."
	}
	if len(r.Rivals) > 0 {
		text += " It conflicts with " + ids(r.Rivals) + "; both are kept, and a person will decide."
	}
	return text + "\n"
}

// Withdrawn follows the receipt when an author reports their own candidate wrong.
const Withdrawn = "It was your own candidate, so it is withdrawn, and every session that had it is told.\n"

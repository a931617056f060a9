package brief

import (
	"fmt"
	"strings"

	"hearsay/review"
)

// Change is what happened to a claim, reduced to what one session may know.
type Change struct {
	Kind review.NoticeKind
	ID   review.ClaimID
	// Claim is nil when the session may know only the id.
	Claim  *review.Claim
	Reason string
	// Successor is the correction or replacement, if the session may be given it.
	Successor *review.Claim
}

// Change renders a notice. The correction and the reason come first, so that
// the error is not the first thing that the model reads again.
func (p Page) Change(c Change) string {
	var b strings.Builder
	old := "previously believed: "
	switch c.Kind {
	case review.NoticeRetraction:
		fmt.Fprintf(&b, "\nRETRACTION of [%s]: a reviewer found it wrong. Work that relied on it may be wrong too.\n", c.ID)
		p.successor(&b, "Correction", c.Successor)
		quote(&b, "reason: ", review.Clip(c.Reason, noticeChars))
	case review.NoticeSuperseded:
		fmt.Fprintf(&b, "\nSUPERSEDED [%s]: a newer claim replaces it.\n", c.ID)
		p.successor(&b, "Now", c.Successor)
		quote(&b, "reason: ", review.Clip(c.Reason, noticeChars))
		old = "before: "
	case review.NoticeReinstatement:
		fmt.Fprintf(&b, "\nREINSTATED [%s]: withdrawing it was a mistake, and it stands again.\n", c.ID)
		quote(&b, "reason: ", review.Clip(c.Reason, noticeChars))
		if c.Claim != nil {
			p.heading(&b, c.Claim)
		}
		old = ""
	case review.NoticeExpired:
		fmt.Fprintf(&b, "\nEXPIRED [%s]: nobody vouches for it any more.\n", c.ID)
		old = "it said: "
	}
	if c.Claim != nil {
		quote(&b, old, review.Clip(c.Claim.Text, noticeChars))
	}
	return b.String()
}

func (p Page) successor(b *strings.Builder, lead string, c *review.Claim) {
	if c != nil {
		b.WriteString(lead + ": ")
		p.heading(b, c)
		quote(b, "", review.Clip(c.Text, noticeChars))
		for _, flag := range c.FlagsFor(nil) {
			b.WriteString(warning(flag, nil))
		}
	}
}

// Receipt is what a write did, in ids alone.
type Receipt struct {
	Outcome     review.Outcome
	ID          review.ClaimID
	Scope       review.Scope
	Independent bool
	Rivals      []review.ClaimID
	Superseded  []review.ClaimID
}

// String says the outcome in a sentence or two.
func (r Receipt) String() string {
	switch {
	case r.Outcome == review.OutcomeRecorded:
		return fmt.Sprintf("The feedback on [%s] is recorded.\n", r.ID)
	case r.Outcome == review.OutcomeRefuted:
		return fmt.Sprintf("Not stored: a reviewer has already found this statement wrong, as [%s].\n", r.ID)
	case r.Outcome == review.OutcomeConfirmed && r.Independent:
		return fmt.Sprintf("Already known as [%s]. This session had not been exposed to it, so this is an independent confirmation.\n", r.ID)
	case r.Outcome == review.OutcomeConfirmed:
		return fmt.Sprintf("Already known as [%s]. This session may have learned it from that claim, so it counts as an echo.\n", r.ID)
	}
	text := fmt.Sprintf("Stored as candidate [%s].", r.ID)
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

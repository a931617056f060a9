package brief

import (
	"strings"

	"hearsay/review"
)

// ClosingLead comes before the claims that the closing question asks about.
const ClosingLead = "You were given these claims. Which did you follow, which helped, and which are no longer true? " +
	"Report those with hearsay_feedback (followed, helped, outdated or wrong), and skip the rest.\n"

// Reminder is enough of a claim for an agent that was given it to know which one is meant.
func (p Page) Reminder(c *review.Claim) string {
	const chars = 160
	var b strings.Builder
	b.WriteString("[" + string(c.ID) + "] " + p.trust(c) + "\n")
	quote(&b, "", review.Clip(oneLine(c.Text), chars))
	return b.String()
}

package brief

import (
	"strings"
	"time"

	"hearsay/review"
)

// freshness says what was last tested, and where. It never says that a claim is
// true: a check shows only that it passed on one commit.
func (p Page) freshness(b *strings.Builder, c *review.Claim) {
	k := p.CheckRuns[c.ID]
	say := func(before, after string) {
		b.WriteString(before + k.Place() + " (" + k.At.UTC().Format(time.DateOnly) + ")" + after + "\n")
	}
	switch {
	case k.Count(review.ProbeCheck, review.Failed) > 0:
		say("Checks: failed on commit ", ".")
	case len(c.Checks) > 0 && k.Count(review.ProbeCheck, review.Passed) == len(c.Checks):
		say("Checks: passed on this commit: ", ".")
	case len(c.Checks) > 0:
		b.WriteString("Checks: not run yet, so it is unchecked.\n")
	}
	switch {
	case k.Count(review.ProbeAnchor, review.Failed) > 0:
		say("Anchor: its file was missing on commit ", ", so it has changed since; verify.")
	case k.Count(review.ProbeAnchor, review.Drifted) > 0:
		say("Anchor: as of commit ", " its file has changed since; verify.")
	}
	switch {
	case k.Count(review.ProbeSource, review.Failed) > 0:
		say("Source: a quote was no longer found there on commit ", ".")
	case k.Count(review.ProbeSource, review.Passed) > 0:
		say("Source: a quote was found there on commit ", ", which shows only that the source says so.")
	}
	if date := review.PastDate(c.Text, p.Now); date != "" {
		b.WriteString("It names a date that has passed: " + date + ".\n")
	}
}

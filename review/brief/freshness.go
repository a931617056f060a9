package brief

import (
	"strings"
	"time"

	"hearsay/review"
	"hearsay/review/checkrun"
)

// freshness says what was last tested, and where. It never says that a claim is
// true: a check shows only that it passed on one commit.
func (p Page) freshness(b *strings.Builder, c *review.Claim) {
	k := p.CheckRuns[c.ID]
	say := func(before, after string) {
		b.WriteString(before + k.Place() + " (" + k.At.UTC().Format(time.DateOnly) + ")" + after + "\n")
	}
	switch {
	case k.Count(checkrun.ProbeCheck, checkrun.Failed) > 0:
		say("Checks: failed on commit ", ".")
	case len(c.Checks) > 0 && k.Count(checkrun.ProbeCheck, checkrun.Passed) == len(c.Checks):
		say("Checks: passed on this commit: ", ".")
	case len(c.Checks) > 0:
		b.WriteString("Checks: not run yet, so it is unchecked.\n")
	}
	switch {
	case k.Count(checkrun.ProbeAnchor, checkrun.Failed) > 0:
		say("Anchor: its file was missing on commit ", ", so it has changed since; verify.")
	case k.Count(checkrun.ProbeAnchor, checkrun.Drifted) > 0:
		say("Anchor: as of commit ", " its file has changed since; verify.")
	}
	switch {
	case k.Count(checkrun.ProbeSource, checkrun.Failed) > 0:
		say("Source: a quote was no longer found there on commit ", ".")
	case k.Count(checkrun.ProbeSource, checkrun.Passed) > 0:
		say("Source: a quote was found there on commit ", ", which shows only that the source says so.")
	}
	if date := review.PastDate(c.Text, p.Now); date != "" {
		b.WriteString("It names a date that has passed: " + date + ".\n")
	}
}

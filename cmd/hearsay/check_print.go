package main

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"hearsay/review"
	"hearsay/review/checkrun"
)

func (r *checkRun) count(result checkrun.Result) (n int) {
	for _, claim := range r.Claims {
		if claim.Result == result {
			n++
		}
	}
	return n
}

func (c *checker) print(w io.Writer) error {
	run := &c.run
	if c.asJSON {
		return printJSON(w, run)
	}
	var b strings.Builder
	for _, claim := range run.Claims {
		fmt.Fprintf(&b, "%-8s[%s] %s\n", claim.Result, claim.ID, logLine(review.Clip(claim.Text, 100)))
		for _, o := range claim.Findings {
			if o.Result != checkrun.Passed {
				fmt.Fprintf(&b, "        %s %s: %s\n", o.Kind, o.Result, logLine(o.Detail))
			}
		}
		if claim.Result == checkrun.Failed {
			fmt.Fprintf(&b, "        %s/claims/%s\n", c.link.URL, claim.ID)
		}
	}
	for _, line := range run.Revoked {
		remedy := "Delete or correct the line."
		if line.Exported {
			remedy = "Run `hearsay export` and commit the file."
		}
		fmt.Fprintf(&b, "revoked [%s] still stands in %s:%d. %s\n        %s/claims/%s\n", line.ID, logLine(line.Path), line.Line, remedy, c.link.URL, line.ID)
	}
	for _, failure := range run.Unread {
		fmt.Fprintf(&b, "unread  %s\n", logLine(failure))
	}
	place := (&checkrun.Run{Commit: run.Commit, Dirty: run.Dirty}).Place()
	fmt.Fprintf(&b, "\n%s on commit %s: %d passed, %d changed since, %d failed, %d skipped.\n", counted(len(run.Claims), "claim"), place,
		run.count(checkrun.Passed), run.count(checkrun.Drifted), run.count(checkrun.Failed), run.count(checkrun.Skipped))
	switch {
	case run.Unreported != "":
		b.WriteString("Not reported: " + run.Unreported + ".")
	case run.count(checkrun.Failed) > 0:
		b.WriteString("Reported. What failed is now marked stale, and queued for review.")
	case len(run.Claims) > 0:
		b.WriteString("Reported.")
	}
	return printText(w, b.String())
}

// logLine keeps a claim's words from steering a terminal, or the CI system that reads the log.
func logLine(s string) string {
	s = strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }), " ")
	return strings.NewReplacer("##[", "## [", "##vso[", "## vso[", "##teamcity[", "## teamcity[").Replace(s)
}

package main

import (
	"fmt"
	"strings"

	"hearsay/review"
	"hearsay/web/wire"
)

// details starts each line with words of its own, since a CI system takes one that starts with :: for a command.
func (c tracedCommit) details(claim wire.TracedClaim) []string {
	lines := []string{fmt.Sprintf("Made under a claim since %s, which this token may not read.", claim.Problem)}
	if claim.ID != "" {
		lines[0] = fmt.Sprintf("Made under a claim since %s: %s", claim.Problem, quotedLine(claim.Text))
	}
	for _, fact := range [][2]string{{"Correction", claim.Correction}, {"Reason", claim.Reason}, {"See", claim.URL}} {
		if fact[1] != "" {
			lines = append(lines, fact[0]+": "+quotedLine(fact[1]))
		}
	}
	who := "Its developer"
	if claim.Developer != "" {
		who = quotedLine(claim.Developer)
	}
	if !strings.HasPrefix(c.SHA, claim.MadeAs) {
		who += fmt.Sprintf(" made it as %.12s, and", claim.MadeAs)
	}
	switch claim.Status {
	case wire.CommitRefuted:
		lines = append(lines, "To do: "+who+" can mark it as checked at "+claim.CheckURL)
	case wire.CommitChecked:
		lines = append(lines, "Marked as checked.")
	default:
	}
	return lines
}

// quotedLine is logLine that leaves no workflow command anywhere in the line.
func quotedLine(s string) string {
	words := strings.Fields(logLine(review.Clip(s, 500)))
	for i, word := range words {
		if strings.HasPrefix(word, "::") {
			words[i] = strings.ReplaceAll(word, "::", ": :")
		}
	}
	return strings.Join(words, " ")
}

func (r traceRun) text() string {
	var b strings.Builder
	for _, c := range r.Commits {
		fmt.Fprintf(&b, "%-8s%.12s %s\n", c.Status, c.SHA, quotedLine(review.Clip(c.Subject, 100)))
		for _, claim := range c.Claims {
			for _, line := range c.details(claim) {
				fmt.Fprintf(&b, "        %s\n", line)
			}
		}
	}
	if len(r.Commits) == 0 {
		return "The range has no commits.\n"
	}
	fmt.Fprintf(&b, "\n%s: %d refuted, %d flagged, %d checked, %d clean, %d unknown.\n", counted(len(r.Commits), "commit"),
		r.count(wire.CommitRefuted), r.count(wire.CommitFlagged), r.count(wire.CommitChecked), r.count(wire.CommitClean), r.count(wire.CommitUnknown))
	if r.count(wire.CommitUnknown) > 0 {
		b.WriteString(unknownNote + "\n")
	}
	return b.String()
}

const unknownNote = "No known session made an unknown commit, so Hearsay cannot say what was believed when it was written."

// annotations are GitHub's workflow commands.
func (r traceRun) annotations() string {
	var b strings.Builder
	escape := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	for _, c := range r.Commits {
		for _, claim := range c.Claims {
			if level := map[wire.CommitStatus]string{wire.CommitRefuted: "error", wire.CommitFlagged: "warning"}[claim.Status]; level != "" {
				fmt.Fprintf(&b, "::%s title=Commit %.12s was made under a %s claim::%s\n", level, c.SHA, claim.Problem, escape.Replace(strings.Join(c.details(claim), "\n")))
			}
		}
	}
	if n := r.count(wire.CommitUnknown); n > 0 {
		fmt.Fprintf(&b, "::notice title=%s unknown to Hearsay::%s\n", counted(n, "commit"), unknownNote)
	}
	return b.String()
}

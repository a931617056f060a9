package writing

import (
	"cmp"
	"strings"

	"hearsay/review"
	"hearsay/review/match"
)

// InheritReports passes on the open reports of a claim that c comes after, if c repeats it.
func InheritReports(c *review.Claim, old Neighbour) {
	for _, ask := range old.Asks {
		if (ask.Kind == review.AskWrong || ask.Kind == review.AskOutdated) && repeats(c, old) {
			c.Ask(review.Ask{Kind: ask.Kind, Other: cmp.Or(ask.Other, old.ID)})
		}
	}
}

// repeats reports whether c still says what old said. Another value is an answer to a report, and so is other advice.
func repeats(c *review.Claim, old Neighbour) bool {
	switch {
	case old.Relation == match.Definite:
		return false
	case old.Relation == match.Same || old.Relation == match.Alike || old.TwoSpellings || extends(c.Text, old.Text):
		return true
	case old.Relation == match.Suspected:
		return false
	}
	// Short words are mostly grammar.
	const shortest = 4
	words, kept := 0, 0
	for word := range strings.FieldsSeq(old.Text) {
		if len(word) >= shortest {
			if words++; match.Mentions(c.Text, word) {
				kept++
			}
		}
	}
	return words > 0 && kept*3 >= words*2
}

// extends reports whether a text is an earlier one with further words after it.
func extends(text, old string) bool {
	rest, found := strings.CutPrefix(strings.ToLower(text), strings.ToLower(strings.TrimRight(old, ".! ")))
	return found && (strings.HasPrefix(rest, " ") || strings.HasPrefix(strings.TrimLeft(rest, ".,;:!"), " "))
}

package review

import (
	"slices"
	"strings"

	"hearsay/review/redact"
)

// RedactedFields names the fields that lose a secret when the draft is cleaned,
// or that lost one in the client before it was sent.
func (d *Draft) RedactedFields() []string {
	return slices.Concat(
		ifRedacted("text", d.Text), ifRedacted("why", d.Why), ifRedacted("subject", d.Subject), ifRedacted("property", d.Property),
		ifRedacted("value", redactValue(d.Property, d.Value)), ifRedacted("topics", d.Topics...), ifRedacted("cues", d.Cues...),
		ifRedacted("applies_to", d.AppliesTo), ifRedacted("except", d.Except), ifRedacted("revalidate_after", d.RevalidateAfter),
		ifRedacted("guards", guardTexts(d.Guards)...), RedactedFeedback("", d.Evidence),
	)
}

// RedactedFeedback is RedactedFields for a report on a claim.
func RedactedFeedback(note string, evidence []Evidence) []string {
	var texts []string
	for _, e := range evidence {
		texts = append(texts, e.Command, e.Output, e.WouldDiffer, e.Path, e.Commit, e.URL, e.Quote)
	}
	return append(ifRedacted("note", note), ifRedacted("evidence", texts...)...)
}

func ifRedacted(field string, texts ...string) []string {
	if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(CleanText(text), redact.Mark) }) {
		return []string{field}
	}
	return nil
}

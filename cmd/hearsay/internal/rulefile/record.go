package rulefile

import (
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/web/wire"
)

// The headings of a decision record, in Nygard's form and in MADR.
var (
	decisionHeadings = []string{"decision", "decisions", "decision outcome"}
	contextHeadings  = []string{"context", "context and problem statement", "problem statement"}
	statusHeadings   = []string{"status"}
)

// under returns the depth of the heading, among these, that the section is in.
func (s section) under(names []string) int {
	return slices.IndexFunc(s.headings, func(h string) bool { return slices.Contains(names, strings.ToLower(h)) })
}

func blocksUnder(parts []section, names []string) []block {
	var blocks []block
	for _, part := range parts {
		if part.under(names) >= 0 {
			blocks = append(blocks, withoutFiller(part.blocks)...)
		}
	}
	return blocks
}

// isRecord goes by the content, since a record can have any name.
func isRecord(name string, parts []section, meta frontMatter) bool {
	has := func(names []string) bool {
		return slices.ContainsFunc(parts, func(s section) bool { return s.under(names) == 0 || s.under(names) == 1 })
	}
	return !IsInstructionName(name) && has(decisionHeadings) &&
		(has(contextHeadings) || has([]string{"decision outcome"}) || recordStatus(parts, meta) != "")
}

// recordStatus looks in the front matter, under Status, and below the title.
func recordStatus(parts []section, meta frontMatter) string {
	if status := meta.text("status"); status != "" {
		return status
	}
	if status := render(blocksUnder(parts, statusHeadings)); status != "" {
		return status
	}
	for _, part := range parts[:min(2, len(parts))] {
		if match := statusLine().FindStringSubmatch(render(part.blocks)); match != nil {
			return strings.TrimSpace(match[1])
		}
	}
	return ""
}

// recordClaims keeps what was decided, under the record's title and with its
// context as the reason. The options that lost would read as advice, so they go.
func recordClaims(parts []section, meta frontMatter) (claims []wire.ClaimBody, note string) {
	status := recordStatus(parts, meta)
	oneLine := strings.Join(strings.Fields(status), " ")
	if withdrawn().MatchString(status) && !inPart().MatchString(status) {
		return nil, "the record is no longer in force: " + clip(oneLine, 100)
	}
	var appliesTo string
	if status != "" && (inPart().MatchString(status) || !strings.Contains(strings.ToLower(status), "accepted")) {
		appliesTo = clip("The record's status is: "+oneLine, review.MaxLabelChars)
	}
	why := clip(render(blocksUnder(parts, contextHeadings)), maxLead)
	for _, part := range parts {
		part.blocks = slices.Concat(part.blocks, chosenProsAndCons(part, parts))
		for _, unit := range decisionUnits(part, meta.text("title")) {
			for _, claim := range unit.claims() {
				claim.Kind, claim.Why, claim.AppliesTo = review.Decision, why, appliesTo
				claims = append(claims, claim)
			}
		}
	}
	return claims, ""
}

// chosenProsAndCons returns the pros and cons of the option that an outcome chose,
// which is often all that its "because" points to.
func chosenProsAndCons(outcome section, parts []section) []block {
	if outcome.under(decisionHeadings) < 0 {
		return nil
	}
	match := chosenOption().FindStringSubmatch(render(outcome.blocks))
	if match == nil {
		return nil
	}
	for _, part := range parts {
		if at := part.under([]string{strings.ToLower(match[1])}); at > 1 && at == len(part.headings)-1 {
			return slices.DeleteFunc(slices.Clone(part.blocks), func(b block) bool { return b.kind != list })
		}
	}
	return nil
}

func decisionUnits(part section, title string) []unit {
	at := part.under(decisionHeadings)
	blocks := withoutFiller(part.blocks)
	if at < 0 || len(blocks) == 0 || strings.Contains(strings.ToLower(strings.Join(part.headings[at:], " ")), "consequences") {
		return nil
	}
	headings := slices.Delete(slices.Clone(part.headings), at, at+1)
	if at == 0 && title != "" {
		headings = slices.Insert(headings, 0, title)
	}
	label := joinHeadings(headings)
	// A short decision is one statement; its paragraphs depend on each other.
	if text := render(blocks); length(text) <= joinLimit && !superseded().MatchString(text) {
		return []unit{{label: label, blocks: blocks}}
	}
	return units(label, nil, blocks)
}

package rulefile

import (
	"slices"
	"strings"
	"unicode"

	"hearsay/review"
)

// joinLimit is the size past which a paragraph that refers back is no longer
// joined to the one before, so that claims stay small.
const joinLimit = 1200

// maxAntecedent bounds a line together with what it repeats from before it.
const maxAntecedent = 400

// unit is one statement: blocks that belong together, with what introduces them.
type unit struct {
	label  string
	leads  []string
	blocks []block
}

// units groups a section's, or a list item's, blocks into statements.
func units(label string, leads []string, blocks []block) []unit {
	var out []unit
	var group []block
	joinable := false
	for blocks = repairSteps(withoutFiller(blocks)); len(blocks) > 0; {
		n := statementLength(blocks)
		introduced := slices.Concat(leads, antecedent(group, blocks[0]))
		group, blocks = blocks[:n], blocks[n:]
		if last := group[n-1]; last.kind == list && splits(label, group) {
			out, joinable = append(out, itemUnits(label, introduced, group)...), false
			continue
		}
		if joinable && (group[0].kind != paragraph || continues(group[0].text)) {
			if previous := &out[len(out)-1]; length(render(previous.blocks))+length(render(group)) <= joinLimit {
				previous.blocks = slices.Concat(previous.blocks, group)
				continue
			}
		}
		out, joinable = append(out, unit{label, introduced, group}), true
	}
	return out
}

// antecedent is the lead-in that a block needs if it depends on the statement
// before it: all of that if it is short, else its last sentence.
func antecedent(before []block, b block) []string {
	if len(before) == 0 || !needsPrevious(b) {
		return nil
	}
	candidates := []string{render(before)}
	if last := before[len(before)-1]; last.kind == paragraph {
		candidates = append(candidates, lastSentence(last.text))
	}
	for _, text := range candidates {
		if length(text)+length(b.text) <= maxAntecedent {
			return []string{text}
		}
	}
	return nil
}

// statementLength counts the blocks that go with the first: a paragraph takes
// whatever it introduces, and code and tables stay with what comes before them.
func statementLength(blocks []block) int {
	for n := 1; n < len(blocks); n++ {
		last, next := blocks[n-1], blocks[n]
		switch {
		case last.kind == list:
			return n
		case next.kind == code || next.kind == table:
		case last.kind != paragraph || !introduces(last.text, next):
			return n
		}
	}
	return len(blocks)
}

func introduces(text string, next block) bool {
	if next.kind == list {
		return endsInColon(text) || !endsSentence(text) || announces().MatchString(text) || isNameList(next)
	}
	return endsInColon(text) || isLabel(text) || superseded().MatchString(text) && continues(text)
}

// splits reports whether a list's items are statements of their own. Steps and
// short enumerations are not.
func splits(label string, group []block) bool {
	items, lead := group[len(group)-1], render(group[:len(group)-1])
	if !items.ordered {
		return !isNameList(items) || lead == "" && label == ""
	}
	rules := 0
	for _, item := range items.items {
		if strings.HasPrefix(item[0].text, "**") || normative().MatchString(item[0].text) {
			rules++
		}
	}
	own := label[max(0, strings.LastIndex(label, "›")):]
	return rules*2 > len(items.items) && !sequence().MatchString(own+" "+lead)
}

// isNameList reports whether a list only names things.
func isNameList(b block) bool {
	return len(b.items) >= 3 && !slices.ContainsFunc(b.items, func(item []block) bool {
		text := item[0].text
		return len(item) > 1 || item[0].kind != paragraph || len(strings.Fields(text)) > 3 || len(text) > 40 ||
			endsSentence(text) || imperative().MatchString(text) || normative().MatchString(text)
	})
}

// itemUnits makes a statement of each item of the list that ends a group.
func itemUnits(label string, leads []string, group []block) []unit {
	var out []unit
	if intro := group[:len(group)-1]; len(intro) > 0 {
		lead := render(intro)
		if length(lead) > maxLead {
			whole := length(lead) + length(group[len(group)-1].String())
			if whole <= review.MaxTextChars-maxLabel {
				return []unit{{label, leads, group}}
			}
			out = append(out, unit{label, leads, intro})
			lead = lastSentence(intro[len(intro)-1].String())
		}
		leads = append(slices.Clone(leads), lead)
	}
	for _, item := range joinDependentItems(group[len(group)-1].items) {
		// An item that only heads a sub-list is a lead-in; any other keeps its details.
		if len(item) == 2 && item[1].kind == list && (isLabel(item[0].text) || endsInColon(item[0].text) && len(item[0].text) <= 40) {
			out = append(out, units(label, leads, item)...)
		} else {
			out = append(out, unit{label, leads, item})
		}
	}
	return out
}

// joinDependentItems joins each item that depends on the one before it to that one.
func joinDependentItems(items [][]block) [][]block {
	var out [][]block
	for _, item := range items {
		item = withoutFiller(item)
		switch last := len(out) - 1; {
		case len(item) == 0:
		case last >= 0 && needsPrevious(item[0]) && length(render(out[last]))+length(render(item)) <= joinLimit:
			out[last] = slices.Concat(out[last], item)
		default:
			out = append(out, item)
		}
	}
	return out
}

func withoutFiller(blocks []block) []block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b block) bool {
		if b.kind == list {
			return !slices.ContainsFunc(b.items, func(item []block) bool { return len(withoutFiller(item)) > 0 })
		}
		wordless := !strings.ContainsFunc(b.text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
		return (b.kind == paragraph || b.kind == heading) && (wordless || filler().MatchString(b.text) || preamble().MatchString(b.text))
	})
}

// repairSteps gives a list item back the code or text that its author did not
// indent, and joins the numbered list that this broke in two.
func repairSteps(blocks []block) []block {
	var out []block
	open := -1
	for _, b := range blocks {
		resumes := open >= 0 && b.ordered && out[open].ordered && b.start > 1 && b.start == out[open].start+len(out[open].items)
		follows := open >= 0 && open == len(out)-1 && (b.kind == code || b.kind == table)
		if !resumes && !follows {
			if out = append(out, b); b.kind == list && (b.ordered || open < 0 || !out[open].ordered) {
				open = len(out) - 1
			}
			continue
		}
		items := slices.Clone(out[open].items)
		last := &items[len(items)-1]
		if *last = slices.Concat(*last, out[open+1:]); follows {
			*last = append(*last, b)
		}
		out[open].items, out = slices.Concat(items, b.items), out[:open+1]
	}
	return out
}

// kind guesses how a statement ages. What cannot be told is a rule, which only
// a person can promote.
func (u unit) kind() review.Kind {
	first := u.blocks[0].text
	prose := strings.Join(u.leads, " ") + " " + first
	hasSteps := slices.ContainsFunc(u.blocks, func(b block) bool { return b.ordered })
	switch {
	case hasSteps:
		return review.Procedure
	case normative().MatchString(prose) || strings.ContainsFunc(prose, unspaced):
		return review.Rule
	case slices.ContainsFunc(u.blocks, isShell):
		return review.Procedure
	case imperative().MatchString(first) || len(u.leads) > 0 && imperative().MatchString(u.leads[0]) || guidance().MatchString(u.label):
		return review.Rule
	}
	return review.Fact
}

func isShell(b block) bool {
	return slices.Contains([]string{"sh", "bash", "shell", "console", "zsh", "powershell"}, strings.TrimLeft(b.open, "`"))
}

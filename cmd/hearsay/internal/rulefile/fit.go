package rulefile

import (
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/web/wire"
)

// maxLead bounds the lead-in that several claims repeat.
const maxLead = 600

// claims renders a statement as one claim or, past the text limit, as several
// that each repeat its headings and lead-in.
func (u unit) claims() []wire.ClaimBody { return u.appendClaims(nil) }

func (u unit) appendClaims(claims []wire.ClaimBody) []wire.ClaimBody {
	prefix := u.prefix()
	// Counting stops at the limit, so that what remains of a long statement is not rendered again for each part.
	if countFitting(len(u.blocks), review.MaxTextChars, func(i int) string { return u.blocks[i].String() }) == len(u.blocks) {
		if text := attach(prefix, u.blocks); length(text) <= review.MaxTextChars {
			return append(claims, wire.ClaimBody{Text: text, ImportedFrom: &review.Origin{Line: u.blocks[0].line}})
		}
	}
	for _, part := range u.divide(review.MaxTextChars - length(prefix) - 1) {
		claims = part.appendClaims(claims)
	}
	return claims
}

func (u unit) prefix() string {
	var lead string
	for _, next := range u.leads {
		lead = attach(lead, []block{{text: next}})
	}
	if runes := []rune(lead); len(runes) > maxLead {
		lead = "…" + string(runes[len(runes)-maxLead:])
	}
	if lead != "" && isLabel(lead) && !endsInColon(lead) {
		lead += ":"
	}
	if u.label == "" {
		return lead
	}
	return strings.TrimSpace(u.label + ": " + lead)
}

func attach(prefix string, blocks []block) string {
	switch {
	case prefix == "":
		return render(blocks)
	case blocks[0].kind == paragraph && !strings.Contains(prefix, "\n"):
		return prefix + " " + render(blocks)
	}
	return prefix + "\n" + render(blocks)
}

// divide breaks a statement into smaller ones, given the room after its prefix.
func (u unit) divide(room int) []unit {
	first := u.blocks[0]
	var parts []unit
	switch {
	case len(u.blocks) == 1:
		for _, blocks := range first.divide(room) {
			parts = append(parts, unit{u.label, u.leads, blocks})
		}
		return parts
	case first.kind != paragraph:
		n := max(1, countFitting(len(u.blocks)-1, room, func(i int) string { return u.blocks[i].String() }))
		// A paragraph goes with the code after it, not the code before.
		if n > 1 && u.blocks[n-1].kind == paragraph && u.blocks[n].kind != paragraph {
			n--
		}
		return []unit{{u.label, u.leads, u.blocks[:n]}, {u.label, u.leads, u.blocks[n:]}}
	}
	lead := first.text
	if length(strings.Join(u.leads, " "))+length(lead) >= maxLead {
		parts, lead = []unit{{u.label, u.leads, u.blocks[:1]}}, lastSentence(lead)
	}
	leads := append(slices.Clone(u.leads), lead)
	for length(strings.Join(leads[1:], " ")) > maxLead {
		leads = leads[1:] // The prefix would cut it off.
	}
	return append(parts, unit{u.label, leads, u.blocks[1:]})
}

// divide breaks one block between its items, rows or sentences.
func (b block) divide(room int) [][]block {
	var parts [][]block
	switch {
	case b.kind == list && len(b.items) == 1:
		return b.items
	case b.kind == list:
		for at := 0; at < len(b.items); {
			n := max(1, countFitting(min(len(b.items)-at, len(b.items)-1), room, func(i int) string { return b.slice(at+i, at+i+1).String() }))
			parts, at = append(parts, []block{b.slice(at, at+n)}), at+n
		}
	case len(b.rows) > 0 && length(b.open) < room/2:
		room -= length(b.open) + length(b.close) + 2
		var rows []string
		for _, row := range b.rows {
			rows = append(rows, wrap(row, room)...)
		}
		for len(rows) > 0 {
			n := countFitting(len(rows), room, func(i int) string { return rows[i] })
			b.rows, rows = rows[:n], rows[n:]
			parts, b.line = append(parts, []block{b}), b.line+n
		}
	default:
		for _, text := range wrap(b.String(), room) {
			if text = strings.TrimSpace(text); text != "" {
				parts = append(parts, []block{{line: b.line, text: text}})
			}
		}
	}
	return parts
}

func (b block) slice(from, to int) block {
	b.items, b.start, b.line = b.items[from:to], b.start+from, b.items[from][0].line
	return b
}

// countFitting counts how many of n lines fit in the room, one to a line.
func countFitting(n, room int, line func(int) string) int {
	for i := range n {
		if room -= length(line(i)) + 1; room < -1 {
			return i
		}
	}
	return n
}

// wrap cuts text into pieces of at most limit characters, at a sentence or a
// space where there is one.
func wrap(text string, limit int) []string {
	var pieces []string
	runes := []rune(text)
	for len(runes) > limit {
		piece := string(runes[:limit])
		if ends := sentenceEnd().FindAllStringIndex(piece, -1); len(ends) > 0 {
			piece = piece[:ends[len(ends)-1][1]]
		} else if space := strings.LastIndexByte(piece, ' '); space > 0 {
			piece = piece[:space+1]
		}
		pieces, runes = append(pieces, piece), runes[length(piece):]
	}
	return append(pieces, string(runes))
}

func lastSentence(text string) string {
	if ends := sentenceEnd().FindAllStringIndex(strings.TrimRight(text, "。！？"), -1); len(ends) > 0 {
		text = text[ends[len(ends)-1][1]:]
	}
	return clip(text, maxLead/2)
}

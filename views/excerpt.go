package views

import (
	"fmt"
	"html"
	"strings"

	"github.com/a-h/templ"

	"hearsay/review"
)

// Excerpt is the start of a text on one line, for a row in a list.
func Excerpt(s string) templ.Component { return Said(Abridge(s, 240)) }

// Abridge puts prose on one line of about limit characters. A fenced block
// becomes inline code, and what the cut leaves open is closed.
func Abridge(s string, limit int) string {
	line := strings.Join(strings.FieldsFunc(untable(unfence(s)), func(r rune) bool { return r == ' ' || r == '\n' || r == '\t' }), " ")
	short := review.Clip(line, limit)
	if short == line {
		return line
	}
	kept := strings.TrimRight(strings.TrimSuffix(short, "…"), "`* ")
	return kept + "…" + openCode(line, len(kept)) + openBold(line, len(kept))
}

func unfence(s string) string {
	var b strings.Builder
	for span, found := cutCode(s); found; span, found = cutCode(s) {
		b.WriteString(span.before)
		if !span.fenced() {
			b.WriteString(span.ticks + span.code + span.ticks)
		} else if _, body := span.language(); strings.TrimSpace(body) != "" {
			b.WriteString("`" + strings.TrimSpace(strings.ReplaceAll(body, "`", "")) + "`")
		}
		s = span.after
	}
	return b.String() + s
}

// openCode returns the ticks of the code that a cut of s at a byte falls in.
func openCode(s string, cut int) string {
	for span, found := cutCode(s); found && len(span.before) < cut; span, found = cutCode(s) {
		if cut -= len(s) - len(span.after); cut < 0 {
			return span.ticks
		}
		s = span.after
	}
	return ""
}

// openBold is openCode for the stars around words.
func openBold(s string, cut int) string {
	for _, words := range boldWords(s) {
		if words.from < cut && cut <= words.to {
			return "**"
		}
	}
	return ""
}

// Flat puts someone's text on one line of at most about limit characters, with
// the invisible ones spelled out, for where there is no markup to set it apart.
func Flat(s string, limit int) string {
	var b strings.Builder
	var previous rune
	for _, r := range review.Clip(strings.Join(strings.Fields(s), " "), limit) {
		if Invisible(previous, r) {
			fmt.Fprintf(&b, "[U+%04X]", r)
		} else {
			b.WriteRune(r)
		}
		previous = r
	}
	return b.String()
}

// FlatProse is Flat for a claim's words, which may hold code.
func FlatProse(s string, limit int) string {
	short := Abridge(s, limit)
	return Flat(short, len(short))
}

// Typeset sets a flat text's code and bold words without their marks. codeTag
// is the markup that opens code.
func Typeset(s, codeTag string) templ.Component {
	return markup(func(b *strings.Builder) {
		write := func(s string) {
			for span, found := cutCode(s); found; span, found = cutCode(s) {
				b.WriteString(html.EscapeString(span.before) + codeTag + html.EscapeString(span.code) + "</code>")
				s = span.after
			}
			b.WriteString(html.EscapeString(s))
		}
		from := 0
		for _, words := range boldWords(s) {
			write(s[from : words.from-len("**")])
			b.WriteString("<strong>")
			write(s[words.from:words.to])
			b.WriteString("</strong>")
			from = words.to + len("**")
		}
		write(s[from:])
	})
}

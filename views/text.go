package views

import (
	"context"
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/a-h/templ"
)

// Plain renders text that someone else wrote: escaped, set apart from the
// direction of its neighbours, and with its invisible characters made visible.
func Plain(s string) templ.Component {
	return markup(func(b *strings.Builder) {
		b.WriteString("<bdi>")
		writeVisible(b, s)
		b.WriteString("</bdi>")
	})
}

// Said is Plain for prose. It keeps line breaks, and sets backticked code in
// monospace, **words** in bold and tables in columns. No other Markdown is read,
// so a link stays text and nothing loads.
func Said(s string) templ.Component {
	return markup(func(b *strings.Builder) {
		b.WriteString(`<span class="said" dir="auto">`)
		writeWithTables(b, s)
		b.WriteString("</span>")
	})
}

func markup(write func(*strings.Builder)) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
		var b strings.Builder
		write(&b)
		_, err := io.WriteString(w, b.String())
		return err
	})
}

// emphasis finds code, to pass over it, or stars around words. Stars that touch
// a word or a slash on the outside belong to a glob or an expression.
var emphasis = sync.OnceValue(func() *regexp.Regexp {
	const code = "`[^`\n]+`"
	return regexp.MustCompile("(?s)```.*?```|``.+?``|" + code +
		`|(?:^|\s)\*\*((?:[\pL\pN]|` + code + `)(?:(?:[^*\x60\n]|` + code + `)*(?:[^*\x60\s/]|` + code + `))?)\*\*(?:$|[\s:;,.!?)：。、])`)
})

// stretch is a range of bytes in a text.
type stretch struct{ from, to int }

// boldWords finds the words that stand between stars, without the stars.
func boldWords(s string) []stretch {
	var found []stretch
	for at := 0; strings.Contains(s[at:], "**"); {
		m := emphasis().FindStringSubmatchIndex(s[at:])
		switch {
		case m == nil:
			return found
		case m[2] < 0:
			at += m[1]
		default:
			found = append(found, stretch{at + m[2], at + m[3]})
			at += m[3] + len("**")
		}
	}
	return found
}

// tick hides a mark but leaves it in the page, so that a copy is exact.
func tick(mark string) string { return `<span class="tick">` + mark + "</span>" }

func writeEmphasised(b *strings.Builder, s string) {
	from := 0
	for _, words := range boldWords(s) {
		writeProse(b, s[from:words.from-len("**")])
		b.WriteString("<strong>" + tick("**"))
		writeProse(b, s[words.from:words.to])
		b.WriteString(tick("**") + "</strong>")
		from = words.to + len("**")
	}
	writeProse(b, s[from:])
}

// codeSpan is a text cut around its first backticked code.
type codeSpan struct{ before, ticks, code, after string }

func cutCode(s string) (span codeSpan, found bool) {
	open := strings.IndexByte(s, '`')
	if open < 0 {
		return span, false
	}
	rest := strings.TrimLeft(s[open:], "`")
	span.before, span.ticks = s[:open], s[open:len(s)-len(rest)]
	span.code, span.after, found = strings.Cut(rest, span.ticks)
	return span, found
}

func (c codeSpan) fenced() bool { return len(c.ticks) >= 3 }

// language splits a fence's first line from its body, if that line is at most a word.
func (c codeSpan) language() (firstLine, body string) {
	if word, body, found := strings.Cut(c.code, "\n"); found && len(word) <= 16 && !strings.Contains(word, " ") {
		return word + "\n", body
	}
	return "", c.code
}

func writeProse(b *strings.Builder, s string) {
	for span, found := cutCode(s); found; span, found = cutCode(s) {
		writeVisible(b, span.before)
		if span.fenced() {
			writeFence(b, span)
		} else {
			b.WriteString("<code>" + tick(span.ticks))
			writeVisible(b, span.code)
			b.WriteString(tick(span.ticks) + "</code>")
		}
		s = span.after
	}
	writeVisible(b, s)
}

// writeFence shows the language too, since an agent reads it.
func writeFence(b *strings.Builder, span codeSpan) {
	b.WriteString(`<code class="fence">`)
	language, body := span.language()
	if language == "\n" {
		b.WriteString(tick(span.ticks + language))
	} else {
		b.WriteString(tick(span.ticks) + `<span class="muted">`)
		writeVisible(b, language)
		b.WriteString("</span>")
	}
	writeVisible(b, body)
	b.WriteString(tick(span.ticks) + "</code>")
}

func writeVisible(b *strings.Builder, s string) {
	s = strings.ToValidUTF8(s, "\uFFFD")
	from, previous := 0, rune(0)
	for i, r := range s {
		if Invisible(previous, r) {
			b.WriteString(html.EscapeString(s[from:i]))
			fmt.Fprintf(b, `<span class="unseen" title="An invisible character">U+%04X</span>`, r)
			from = i + len(string(r))
		}
		previous = r
	}
	b.WriteString(html.EscapeString(s[from:]))
}

// Invisible reports whether a model would read r but a reviewer not see it.
func Invisible(previous, r rune) bool {
	const emojiStyle, brailleBlank = 0xFE0F, 0x2800
	switch {
	case r == '\n' || r == '\t' || r >= ' ' && r <= '~':
		return false
	case r == emojiStyle && unicode.IsSymbol(previous):
		return false
	}
	return r == brailleBlank ||
		unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

package review

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hearsay/review/redact"
)

// ToUTF8 drops a byte-order mark, and converts from UTF-16 if the mark says so.
// It guesses nothing: other bytes are returned as they are, valid or not.
func ToUTF8(content []byte) []byte {
	content, _, _ = transform.Bytes(encoding.BOMOverride(transform.Nop), content) // Bad UTF-16 becomes U+FFFD, not an error.
	return content
}

// Storable replaces what a database cannot hold, a NUL or bad UTF-8, so that
// every engine keeps the same text.
func Storable(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

var colourCode = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;]*[mK]`) })

// CleanText prepares a user's text for storing: storable, trimmed, with Unix
// line ends, and without secrets or a terminal's colour codes.
func CleanText(s string) string {
	s = strings.ReplaceAll(Storable(s), "\r\n", "\n")
	if strings.Contains(s, "\x1b[") {
		s = colourCode().ReplaceAllString(s, "")
	}
	return redact.Text(strings.TrimSpace(strings.TrimPrefix(s, "\uFEFF")))
}

// CleanQuery redacts a query and, if it is long, cuts its middle out, since a
// request stands before or after what was pasted. It redacts a margin past each
// cut, so that the cut cannot leave half a secret unrecognised.
func CleanQuery(s string) string {
	const gap, margin, tailBytes = "\n…\n", MaxQueryBytes, MaxQueryBytes / 4
	var head, tail string
	if len(s) <= 4*MaxQueryBytes {
		if head = CleanText(s); len(head) <= MaxQueryBytes {
			return head
		}
		tail = head
	} else {
		head, tail = CleanText(ClipBytes(s, MaxQueryBytes+margin)), CleanText(s[len(s)-2*MaxQueryBytes-margin:])
		tail = tail[min(margin, len(tail)):]
	}
	tail = strings.ToValidUTF8(tail[max(len(tail)-tailBytes, 0):], "")
	return ClipBytes(head, MaxQueryBytes-tailBytes-len(gap)) + gap + tail
}

// Clip shortens s to at most n characters, ending with an ellipsis if it cut.
func Clip(s string, n int) string {
	if len(s) <= n || utf8.RuneCountInString(s) <= n {
		return s
	}
	for i := range s {
		if n--; n <= 0 {
			return s[:i] + "…"
		}
	}
	return s
}

// ClipBytes cuts s to at most n bytes, between characters.
func ClipBytes(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

// CleanField cleans the text of one input and holds it to a length.
func CleanField(field string, s *string, limit int) error {
	if n := utf8.RuneCountInString(strings.TrimSpace(*s)); n > limit {
		return BadField(field, "%s has %d characters, and the limit is %d.", field, n, limit).Try("Shorten it, or split it.")
	}
	*s = CleanText(*s)
	return nil
}

// CleanLabel is CleanField for a short name that must stay on one line.
func CleanLabel(field string, s *string) error {
	if err := CleanField(field, s, MaxLabelChars); err != nil {
		return err
	}
	*s = strings.Join(strings.FieldsFunc(*s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	return nil
}

// CleanLabels cleans a list of short names, dropping blanks and repeats.
func CleanLabels(field string, list *[]string) error {
	if err := AtMost(field, len(*list), MaxListItems); err != nil {
		return err
	}
	var clean []string
	for _, s := range *list {
		if err := CleanLabel(field, &s); err != nil {
			return err
		}
		if s != "" && !slices.Contains(clean, s) {
			clean = append(clean, s)
		}
	}
	*list = clean
	return nil
}

// OneOf checks that an input is among its allowed values.
func OneOf[T ~string](field string, value T, allowed []T) error {
	if slices.Contains(allowed, value) {
		return nil
	}
	return notOneOf(field, value, allowed)
}

func notOneOf[T ~string](field string, value T, allowed []T) *Error {
	names := make([]string, len(allowed))
	for i, a := range allowed {
		names[i] = string(a)
	}
	return BadField(field, "%s cannot be %q.", field, Clip(string(value), 60)).Try("Use one of: %s.", strings.Join(names, ", "))
}

// AtMost refuses a list that is too long.
func AtMost(field string, n, limit int) error {
	if n > limit {
		return BadField(field, "%s has %d items, and the limit is %d.", field, n, limit).Try("Keep the %d that matter most.", limit)
	}
	return nil
}

// FirstError returns the first of its arguments that is not nil.
func FirstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

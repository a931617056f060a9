package views

import (
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Number writes n with thousands separators.
func Number(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// Count writes a number with its noun: "1 repository", "3 people".
func Count(n int, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "person"):
		noun = strings.TrimSuffix(noun, "person") + "people"
	case strings.HasSuffix(noun, "ry"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	case strings.HasSuffix(noun, "echo"):
		noun += "es"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Span writes a length of time in its largest whole unit.
func Span(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return Count(int(d/time.Second), "second")
	case d < time.Hour:
		return Count(int(d/time.Minute), "minute")
	case d < day:
		return Count(int(d/time.Hour), "hour")
	case d < 60*day:
		return Count(int(d/day), "day")
	case d < 730*day:
		return Count(int(d/(30*day)), "month")
	}
	return Count(int(d/(365*day)), "year")
}

// Relative says how long before or after now a time is.
func Relative(t, now time.Time) string {
	switch d := now.Sub(t); {
	case d.Abs() < time.Minute:
		return "just now"
	case d < 0:
		return "in " + Span(d.Abs())
	default:
		return Span(d) + " ago"
	}
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// Exact words a time to the second, in UTC.
func Exact(t time.Time) string { return t.UTC().Format("Mon 2 Jan 2006, 15:04:05 UTC") }

// Link builds a local URL from a path and name, value pairs. Empty values are
// left out, and a later pair replaces an earlier one or one already in path.
func Link(path string, pairs ...string) string {
	path, raw, _ := strings.Cut(path, "?")
	query, _ := url.ParseQuery(raw) // What cannot be read is dropped.
	for i := 0; i+1 < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// ID writes a number as it stands in an address or a form.
func ID[T ~int64 | ~int](n T) string { return strconv.FormatInt(int64(n), 10) }

// Choose is a conditional expression, which templates lack.
func Choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func initial(name string) string {
	for _, r := range name {
		if unicode.IsLetter(r) || unicode.IsNumber(r) {
			return string(unicode.ToUpper(r))
		}
	}
	return "?"
}

// Sentence turns a name such as dead_end into "Dead end".
func Sentence[T ~string](name T) string {
	return UpperFirst(strings.ReplaceAll(string(name), "_", " "))
}

// UpperFirst starts a text with a capital.
func UpperFirst(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + s[size:]
}

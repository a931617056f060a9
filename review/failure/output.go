// Package failure finds the lines of a command's output that state an error,
// tells when two errors are the same, and when a claim is about one.
package failure

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"hearsay/review/redact"
	"hearsay/review/shell"
)

// MaxBytes is the most of a command's output that leaves its machine.
const MaxBytes = 1500

const (
	maxLines     = 12
	maxLineBytes = 400
	// An error is near the start of long output, or more often near its end.
	headBytes, tailBytes = 64 << 10, 192 << 10
)

// Status is what a harness says of how a command ended.
type Status int

// The statuses.
const (
	// NotRun is a command that was refused, interrupted or left running.
	NotRun Status = iota
	Unknown
	Passed
	Failed
)

// Read decides whether a command failed, and returns the lines that say why,
// redacted and within MaxBytes. The status is never Unknown.
func Read(command shell.Line, output string, status Status) (Status, string) {
	switch {
	case status == NotRun:
		return NotRun, ""
	case status != Failed && command.OnlyReads(), status == Passed && !command.HidesStatus:
		return Passed, ""
	}
	all := classify(Clean(output))
	if status != Failed && !slices.ContainsFunc(all, func(l line) bool { return l.plain }) {
		return Passed, ""
	}
	if command.OnlyReads() {
		return Failed, join(ownComplaints(command, all))
	}
	if command.PrintsFiles() {
		return Failed, join(slices.DeleteFunc(all, func(l line) bool { return !l.plain }))
	}
	return Failed, join(orLast(all))
}

// Lines returns the lines of an output that state its error, for output that is
// known to be a failure's. Lines that a hook has chosen already stay as they are.
func Lines(output string) string {
	all := classify(Clean(output))
	if len(all) <= maxLines && len(output) <= MaxBytes {
		var kept []string
		for _, l := range all {
			if l.kind > noise {
				kept = append(kept, l.text)
			}
		}
		return clip(redact.Text(strings.Join(kept, "\n")), MaxBytes)
	}
	return join(orLast(all))
}

// ownComplaints keeps what a program that only reads says in its own name. The rest is what it read.
func ownComplaints(command shell.Line, all []line) []line {
	return slices.DeleteFunc(all, func(l line) bool {
		name, _, _ := strings.Cut(l.text, ": ")
		return name != "fatal" && !strings.HasSuffix(name, "bash") && name != "zsh" &&
			!slices.ContainsFunc(command.Commands, func(c shell.Command) bool { return c.Program() == name })
	})
}

// orLast takes the last lines for the error when none is recognised, as in another language.
func orLast(all []line) []line {
	if slices.ContainsFunc(all, func(l line) bool { return l.kind >= detail }) {
		return all
	}
	for i, left := len(all)-1, 2; i >= 0 && left > 0; i-- {
		if all[i].kind == other {
			all[i].kind, left = message, left-1
		}
	}
	return all
}

// join keeps the lines that say most, in their order. Of each kind it takes the
// first and the last, since one tool leads with the cause and another ends with it.
func join(all []line) string {
	seen, size := map[string]bool{}, 0
	var chosen []int
	for _, wanted := range []kind{message, detail, heading} {
		var found []int
		for i, l := range all {
			if l.kind == wanted {
				found = append(found, i)
			}
		}
		limit := min(maxLines, len(chosen)+map[kind]int{message: 7, detail: 4, heading: 3}[wanted])
		for n := 0; n < min(len(found), 200) && len(chosen) < limit; n++ {
			i := found[n/2]
			if n%2 == 1 {
				i = found[len(found)-1-n/2]
			}
			// Redacting comes first, so that the cut cannot leave half a secret unrecognised.
			text := clip(redact.Text(all[i].text), maxLineBytes)
			if key := Normalise(text); !seen[key] && size+len(text) <= MaxBytes {
				all[i].text, seen[key], size, chosen = text, true, size+len(text)+1, append(chosen, i)
			}
		}
	}
	slices.Sort(chosen)
	texts := make([]string, len(chosen))
	for n, i := range chosen {
		texts[n] = all[i].text
	}
	return clip(redact.Text(strings.Join(texts, "\n")), MaxBytes)
}

func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return strings.ToValidUTF8(s[:n], "")
}

// Clean returns output as a terminal would leave it, in lines: without colour
// codes, overwritten progress bars, binary data, or the middle of a very long one.
func Clean(output string) []string {
	if len(output) > headBytes+tailBytes {
		head := output[:headBytes]
		_, tail, _ := strings.Cut(output[len(output)-tailBytes:], "\n")
		output = head[:strings.LastIndexByte(head, '\n')+1] + tail
	}
	var lines []string
	inKey := false
	for text := range strings.Lines(output) {
		text = strings.TrimRight(text, "\r\n")
		text = withoutEscapes(text[strings.LastIndexByte(text, '\r')+1:])
		// A key spans lines, and no one of them looks like a secret.
		if strings.Contains(text, "PRIVATE KEY-----") {
			inKey = !strings.Contains(text, "-----END")
		} else if inKey = inKey && !strings.Contains(strings.TrimSpace(text), " "); inKey {
			continue
		}
		lines = append(lines, printable(clip(text, 8*maxLineBytes)))
	}
	return lines
}

func withoutEscapes(text string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "\x1b")
		if !found && out.Len() == 0 {
			return text
		}
		out.WriteString(before)
		end := 0
		switch {
		case rest == "":
			return out.String()
		case rest[0] == '[':
			end = 1 + strings.IndexFunc(rest[1:], func(r rune) bool { return r >= '@' && r <= '~' })
		case rest[0] == ']':
			if end = strings.IndexAny(rest, "\a\x1b"); end > 0 && rest[end] == '\x1b' {
				end--
			}
		case rest[0] == '(':
			end = 1
		}
		text = rest[min(len(rest), max(end, 0)+1):]
	}
}

// printable drops what is not text, and the whole line if much of it is not.
func printable(text string) string {
	bad := 0
	clean := strings.Map(func(r rune) rune {
		if r == utf8.RuneError || r != '\t' && unicode.IsControl(r) {
			bad++
			return -1
		}
		return r
	}, text)
	if bad*5 > len(clean) && !strings.Contains(clean, ": ") {
		return ""
	}
	return strings.TrimRight(clean, " \t")
}

package hook

import (
	"slices"
	"strings"
)

// machinePrefixes start the messages that a harness writes without tags.
var machinePrefixes = []string{
	"[SYSTEM NOTIFICATION", "[Request interrupted", "Stop hook feedback", "This session is being continued from a previous conversation",
	"Another Claude session sent a message", "Another language model started to solve this problem",
}

// typedText returns the part of a prompt that a person typed. Harnesses send
// their own messages through the same event, and those hold the output of models
// and tools. Their tags change with each release, so any tag with a hyphen or an
// underscore in its name counts as theirs.
func typedText(prompt string) string {
	prompt = strings.TrimLeft(prompt, " \t\r\n\uFEFF")
	if strings.Contains(prompt, closingPrefix) {
		return ""
	}
	var typed strings.Builder
	// The request may follow a long paste, yet each tag costs a pass over the rest.
	const mostBytes, mostTags = 1 << 20, 200
	for tags := 0; prompt != "" && typed.Len() < mostBytes && tags < mostTags; {
		before, rest, found := strings.Cut(prompt, "<")
		if typed.WriteString(before); !found {
			break
		}
		name := machineTag(rest)
		if name != "" {
			tags++
		}
		after, closed := afterElement(rest, name)
		sofar := strings.TrimRight(typed.String(), " \t")
		switch startsLine := sofar == "" || strings.HasSuffix(sofar, "\n"); {
		case name == "" || !closed && !startsLine:
			typed.WriteString("<")
			prompt = rest
		case startsLine && (strings.HasSuffix(name, "notification") || strings.HasSuffix(name, "message")):
			return "" // The harness also wrote the lines around it.
		default:
			prompt = after
		}
	}
	text := strings.TrimSpace(typed.String())
	if slices.ContainsFunc(machinePrefixes, func(lead string) bool { return strings.HasPrefix(text, lead) }) {
		return ""
	}
	return text
}

// machineTag returns the name of the tag that s continues after its "<", if it
// is a harness's.
func machineTag(s string) string {
	rest := strings.TrimLeft(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_")
	name := s[:len(s)-len(rest)]
	compound := strings.ContainsAny(strings.Trim(name, "-_"), "-_")
	if rest == "" || !strings.ContainsRune("> \t\r\n", rune(rest[0])) || !compound && !slices.Contains([]string{"channel", "heartbeat", "skill", "tick"}, name) {
		return ""
	}
	return name
}

// afterElement returns what follows the element that s is inside. Its content
// may quote its own tags, so it ends only when no closing tag is left over.
func afterElement(s, name string) (after string, closed bool) {
	if name == "" {
		return "", false
	}
	for depth := 1; ; {
		inner, rest, found := strings.Cut(s, "</"+name+">")
		opened := strings.Count(inner, "<"+name)
		if !found || depth <= 0 && opened > 0 {
			if depth > 0 {
				return "", false
			}
			return s, true
		}
		depth, s = depth+opened-1, rest
	}
}

package failure

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"
)

// Signature identifies an error, whoever hit it and whenever. It holds none of its text.
type Signature string

// varying lists what differs between two runs that fail alike, with what stands for it.
var varying = []struct {
	pattern func() *regexp.Regexp
	with    string
}{
	{pattern(`\d{2,4}[-/]\d\d[-/]\d\d(?:[T _]\d\d[:_]\d\d[:_]\d\d(?:[.,_]\d+)?(?:Z|[+-]\d\d:?\d\d)?)?|\b\d\d:\d\d:\d\d(?:[.,]\d+)?\b`), "…"},
	{pattern(`\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b|\b0x[0-9a-fA-F]+\b`), "…"},
	{pattern(`(\.[A-Za-z]\w*|[Mm]akefile|Dockerfile)(?::\d{1,4}(?::\d+)?\b|\(\d+,\d+\))`), "$1"},
	{pattern(`(?i)\b(line|column|col|pid|tid|process|attempt|goroutine|thread|worker|gw)([ :=#-]*)\d+\b`), "$1$2…"},
	{pattern(`(?i)\b((?:request|trace|run|job|session|correlation)[-_ ]?id"?[ :=]+"?)[\w-]+`), "$1…"},
	{pattern(`\b\d+(?:\.\d+)? ?(?:ns|µs|ms|s|m|h|secs?|seconds?|minutes?|[kKMG]i?B)\b|\b\d{5,}\b`), "…"},
}

var (
	hexID = pattern(`\b[0-9a-f]{6,}\b`)
	// A checkout, a home or a temporary folder is somewhere else on each machine.
	localPath = pattern(`(^|[\s'"(=\[` + "`" + `])(?:file://)?(?:~|/(?:home|Users|root|tmp|var/folders|private|srv|work\w*|mnt|builds?|runner|scratch)|[A-Za-z]:)[/\\][^\s'":)\]` + "`" + `]*`)
)

// Normalise returns a line without what varies: times, ids, line numbers and local folders.
func Normalise(text string) string {
	if strings.ContainsAny(text, `/\`) {
		text = localPath().ReplaceAllStringFunc(text, func(found string) string {
			lead := localPath().FindStringSubmatch(found)[1]
			parts := strings.FieldsFunc(found[len(lead):], func(r rune) bool { return r == '/' || r == '\\' })
			// The folder just below /home is a person's name, and the one below /tmp is random.
			if len(parts) <= 2 || len(parts) == 3 && parts[1] == "Users" {
				return lead + "…"
			}
			return lead + "…/" + parts[len(parts)-1]
		})
	}
	if strings.ContainsAny(text, "0123456789") {
		for _, v := range varying {
			text = v.pattern().ReplaceAllString(text, v.with)
		}
		text = hexID().ReplaceAllStringFunc(text, func(id string) string {
			if strings.ContainsAny(id, "0123456789") {
				return "…"
			}
			return id
		})
	}
	return strings.TrimLeft(strings.TrimPrefix(strings.Join(strings.Fields(text), " "), "[…] "), " ")
}

// Error is a failure's lines without what varies.
type Error struct {
	Lines []string
	// Signature is empty if the lines say nothing that any failure might not.
	Signature Signature
}

// Parse reads error lines, as Lines returns them.
func Parse(lines string) Error {
	var e Error
	all := classify(Clean(lines))
	for i, l := range all {
		if all[i].text = strings.TrimPrefix(Normalise(l.text), "… "); l.kind > noise && !slices.Contains(e.Lines, all[i].text) {
			e.Lines = append(e.Lines, all[i].text)
		}
	}
	if key := cause(all); key != "" {
		sum := sha256.Sum256([]byte(key))
		e.Signature = Signature(hex.EncodeToString(sum[:8]))
	}
	return e
}

// cause is the first message, or the innermost of a chain, with as many further
// lines as it takes to say something. The rest depends on which tests were run.
func cause(all []line) string {
	const enough = 4
	start := slices.IndexFunc(all, func(l line) bool { return l.kind == message })
	for i, l := range all {
		if l.kind == message && strings.HasPrefix(l.text, "Caused by") {
			start = i
		}
	}
	var key []string
	words := 0
	for _, l := range all[max(start, 0):] {
		if l.kind <= noise || l.kind == heading && start >= 0 && words > 1 || slices.Contains(key, l.text) {
			continue
		}
		key, words = append(key, l.text), words+specificWords(l.text)
		if words >= enough && !strings.HasSuffix(l.text, ":") && (start >= 0 || l.kind != heading) {
			break
		}
	}
	return strings.Join(key, "\n")
}

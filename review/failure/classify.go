package failure

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// kind is what a line of output does, from least to most telling.
type kind int

const (
	blank kind = iota
	// noise is a stack frame, quoted source, a progress report or a line that any failure prints.
	noise
	other
	// heading says what failed and not why, such as the name of a test.
	heading
	// detail continues a message.
	detail
	message
)

type line struct {
	text string
	kind kind
	// plain is set if the line shows a failure even without an exit status.
	plain bool
}

func set(words string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		all := map[string]bool{}
		for word := range strings.FieldsSeq(words) {
			all[word] = true
		}
		return all
	})
}

// pattern compiles on first use, since most hooks need none.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	// labels announce an error, in the languages that compilers and shells are translated into.
	labels = set(`error err fatal panic exception critical severe fehler erreur errore erro fout błąd ошибка hata fel`)
	// troubles state one without a label.
	troubles = set(`failed fails failure fail cannot can't couldn't unable denied refused rejected forbidden unauthorized missing invalid illegal
		unknown unrecognized unsupported undefined unresolved unexpected incompatible mismatch conflict timeout killed aborted panicked
		segmentation exceeded expired corrupt corrupted deadlock unreachable unavailable violates outdated stale expected expecting
		fehlgeschlagen échec impossible introuvable falló`)
	plainPhrases = []string{
		"command not found", ": not found", "no such file or directory", "permission denied", "connection refused", "segmentation fault",
		"no module named", "cannot find module", "address already in use", "no space left", "operation not permitted", "panicked at",
		"is not recognized as", "404 not found", "401 unauthorized", "403 forbidden", "cannot connect to", "could not resolve", "could not find", "failed to ", "unable to ", "no rule to make",
		"エラー", "错误", "錯誤", "오류",
	}
	troublePhrases = []string{
		"not found", "could not", "no such", "does not", "did not", "is not", "not set", "not allowed", "not supported", "timed out", "out of",
		"too many", "already ", "must be", "requires ", "required", "no matching", "no solution", "but was", "失败", "失敗", "无法",
	}
	noisePrefixes = []string{
		"at ", `file "`, "raise ", "throw ", "return ", "except ", "catch ", "if ", "def ", "func ", "from ", "import ", "assert ", "with ", "//", "... ",
		"goroutine ", "ok ", "pass", "--- pass", "--- skip", "=== run", "=== pause", "=== cont", "=== name",
		"> run with", "> get more help", "* try", "usage:", "during handling",
		"the above exception", "for more information", "see ", "node.js v", "note: run with", "> there were failing", "npm notice", "npm warn", "-->",
		"hint: make sure your test", "[notice]", "downloading ", "compiling ", "collecting ",
	}
	// genericWords are all that a line holds which any failure might print.
	genericWords = set(`error errors err fatal failed failure failures fail failing exit exited status code with command build make npm yarn pnpm
		elifecycle lifecycle script process completed finished test tests suites suite files file passed skipped deselected warning warnings total found
		problem problems issue issues in of an a the and to for s m ms exception non zero returned traceback most recent call last short summary info
		what went wrong aborting due previous encountered occurred interrupted during collection collected item items stopping after checked source
		result ignored measured filtered out done go run ran captured stderr stdout setup e f where compilation caused by x above see details`)

	diagnostic = pattern(`^(?:e: )?\S+\.\w+(?::\d+(?::\d+)?:? |\(\d+,\d+\): )\S`)
	quotedCode = pattern(`^(?:>? ?\d*\s*[|│]|[\^~]+$|\S+:\d+: in \S+$|\S+:\d+(?: \+0x\w+)?$|\S+\(.*\)$)`)
	headings   = pattern(`^(?:FAIL(?:ED)?\b|--- FAIL|ERROR (?:collecting|at setup|\S+::|\S+\.py)|_{3,}|● |> Task |Execution failed for task|` +
		`g?make(?:\[\d+\])?: \*\*\* \[|ImportError while|error: could not compile|(?:npm (?:error|ERR!) )(?:path|command|workspace|location) )|\bFAILED$`)
)

// classify says of each line what it does.
func classify(texts []string) []line {
	lines := make([]line, len(texts))
	lead, leadIndent, room := -1, 0, 0
	inTraceback := false
	for i, raw := range texts {
		text := strings.TrimSpace(raw)
		l, indent := kindOf(text), len(raw)-len(strings.TrimLeft(raw, " \t"))
		// Python indents the source that it quotes, and not the error.
		if inTraceback = strings.HasPrefix(text, "Traceback") || inTraceback && indent > 0 && !l.plain; inTraceback {
			l.kind = noise
		}
		switch {
		case l.kind == message || l.kind == heading && !strings.HasPrefix(text, "___") || l.kind == noise && strings.HasSuffix(text, "wrong:"):
			lead, leadIndent, room = i, indent, 2
		case l.kind == other && room > 0 && (indent > leadIndent || strings.HasPrefix(text, "> ") || i == lead+1 && indent > 0 || room == 2 && strings.HasSuffix(texts[lead], ":")):
			l.kind, room = detail, room-1
		case l.kind != blank || lead < 0 || !strings.HasSuffix(texts[lead], ":"):
			room = 0
		}
		lines[i] = l
	}
	return lines
}

func kindOf(text string) line {
	l := line{text: text, kind: other}
	lower := strings.ToLower(text)
	has := func(part string) bool { return strings.Contains(lower, part) }
	switch {
	case text == "":
		return line{}
	case strings.HasPrefix(text, "✓"), strings.HasPrefix(text, "✔"),
		slices.ContainsFunc(noisePrefixes, func(p string) bool { return strings.HasPrefix(lower, p) }) && !has("authentication") && !has("error:"),
		strings.HasSuffix(text, "PASSED"), strings.HasPrefix(text, "> Task ") && !strings.HasSuffix(text, "FAILED"), strings.HasSuffix(text, "... ok"), has("complete log of this run"), has("%|"), has("%]"):
		return line{text: text, kind: noise}
	}
	// Of a difference that a check prints, only the file's name is sent.
	if strings.HasPrefix(text, "--- a/") {
		return line{text: text, kind: heading}
	}
	fields := strings.Fields(text)
	var troubled bool
	troubled, l.plain = troubleIn(text, fields)
	warning := has("warning:") || has("warn ") || has("[warn") || has(" info ") || has("[info") || has("deprecat")
	located := strings.Contains(fields[0], ".") || fields[0] == "e:"
	located = located && diagnostic().MatchString(text)
	marked := len(fields) > 1 && slices.Contains([]string{"E", "E:", "e:", "×", "✗", "✖", "✘", "❌", "╰─▶"}, fields[0]) || has(": *** ")
	l.plain = (l.plain || marked || slices.ContainsFunc(plainPhrases, has) || located && strings.Count(fields[0], ":") > 2) && !warning
	switch {
	case !l.plain && !troubled && !located && (warning || !slices.ContainsFunc(troublePhrases, has)):
		if !strings.ContainsFunc(text, unicode.IsLetter) || len(text) < 300 && quotedCode().MatchString(text) || specificWords(text) == 0 {
			l.kind = noise
		}
	case specificWords(text) == 0, has("failed to push some refs"), quotedCode().MatchString(text) && !l.plain:
		l.kind = noise
	case headings().MatchString(text), specificWords(unwrapped(text)) == 0:
		l.kind = heading
	case warning && !located:
		l.kind = heading
	default:
		l.kind = message
	}
	return l
}

// troubleIn reports whether a line has a word for a failure, and whether that is used as an error uses it.
func troubleIn(text string, fields []string) (troubled, plain bool) {
	for i, field := range fields {
		word := strings.TrimFunc(field, func(r rune) bool { return !unicode.IsLetter(r) })
		word, _, coded := strings.Cut(word, "[")
		low := strings.ToLower(word)
		counted := i > 0 && strings.Trim(fields[i-1], "0123456789(:") == ""
		switch none := i > 0 && slices.Contains([]string{"0", "no", "without"}, strings.ToLower(fields[i-1])) || i+1 < len(fields) && strings.Trim(fields[i+1], ",") == "0"; {
		case none:
		case labels()[low]:
			troubled = true
			plain = plain || coded || strings.HasSuffix(field, ":") || word == strings.ToUpper(word) || i == 0 || counted ||
				i == 1 && (fields[0] == "npm" || strings.HasSuffix(fields[0], ":"))
		case strings.HasSuffix(word, "Error") || strings.HasSuffix(word, "Exception") || strings.HasPrefix(word, "ERR_"):
			troubled = true
			plain = plain || strings.HasSuffix(field, ":") || len(fields) == 1 && !strings.ContainsAny(field, "(=") || strings.HasPrefix(word, "ERR_")
		case troubles()[low]:
			troubled = true
			plain = plain || strings.HasPrefix(word, "FAIL") || word == "CONFLICT" || text == "Killed" || counted && low == "failed"
		}
	}
	return troubled, plain
}

// specificWords counts the words of a line that not every failure has.
func specificWords(text string) (n int) {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 1 && !genericWords()[word] && strings.Trim(word, "ef") != "" {
			n++
		}
	}
	return n
}

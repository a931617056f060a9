package rulefile

import (
	"errors"
	"path"
	"slices"
	"strings"

	"hearsay/review"
)

var (
	jsonStart  = lazy(`^[\s\x{FEFF}]*(\[\s*)*(\{\s*["}]|\]\s*$)`)
	otherStart = lazy(`(?i)^[\s\x{FEFF}]*(#!/|<\?xml|<\?php|<!doctype|<html|%PDF-|diff --git )`)
	// otherTypes are the endings of code, settings and data.
	otherTypes = strings.Fields(`.json .jsonl .ndjson .jsonc .yaml .yml .toml .ini .cfg .env .xml .html .htm .css .csv .tsv .log .lock .sum .mod .sql .patch .diff .ipynb
		.go .py .js .mjs .jsx .ts .tsx .java .kt .rb .rs .c .h .cc .cpp .cs .php .swift .sh .ps1 .tf .svg .pdf .zst .gz .zip .db .sqlite`)
)

// Refusal says why a file is no instruction file, or is nil. The start of the content is enough.
func Refusal(name string, content []byte) error {
	const enough = 64 << 10
	head := string(review.ToUTF8(content[:min(len(content), enough)]))
	hasAny := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(head, part) })
	}
	ext, isJSON := strings.ToLower(path.Ext(name)), jsonStart().MatchString(head)
	switch {
	case isJSON && hasAny(`"body"`) && hasAny(`"html_url"`, `"pull_request_url"`, `"diff_hunk"`):
		return errors.New("it holds review comments, and is no instruction file; `hearsay learn --reviews FILE` finds the remarks that recur in them")
	case isJSON && hasAny(`"sessionId"`, `"session_meta"`, `"parentUuid"`, `"role"`, `"toolCalls"`, `"payload"`, `.message"`), ext == ".jsonl", ext == ".zst":
		return errors.New("it looks like a transcript, and is no instruction file; `hearsay learn` finds the lessons in this repository's transcripts")
	case isJSON, otherStart().MatchString(head), slices.Contains(otherTypes, ext):
		return errors.New("it is code or data, and no instruction file; import Markdown or plain text, or write the claim with `hearsay remember`")
	}
	return nil
}

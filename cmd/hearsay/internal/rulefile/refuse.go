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
		.go .py .js .mjs .jsx .ts .tsx .java .kt .rb .rs .c .h .cc .cpp .cs .php .swift .sh .ps1 .tf .svg .pdf .zst .gz .zip .db .sqlite
		.mk .cmake .gradle .kts .properties .conf .config .proto .graphql .hcl .tfvars .nix .bzl .bazel .dockerfile .csproj .sln .plist .bat .cmd .bash .zsh
		.cjs .mts .vue .svelte .scss .hpp .scala .dart .ex .exs .lua .pl .pem .key`)
	// otherName is a file of a build tool or a package manager, or a hidden one, unless guidanceName says otherwise.
	otherName    = lazy(`(?i)^(\..*|(docker|container|(gnu)?make|just|jenkins)file([._-].*)?|[a-z]+file|codeowners|(.*[_-])?(requirements|constraints)([._-].*)?\.(txt|in)|(cmakelists|robots)\.txt)$`)
	guidanceName = lazy(`(?i)\.(md|mdc|mdx|markdown)$|^\..*(rules|hints|instructions)`)
	// A licence or a changelog is known by its name and its content, since a rule file may be named after one.
	licenceName   = lazy(`(?i)^((un)?licen[cs]e|copying|copyright|notice)([._-].*)?$`)
	licenceText   = lazy(`(?i)permission is hereby granted|copyright (\(c\)|©|\d{4})|public licen[cs]e|apache licen[cs]e|all rights reserved|public domain`)
	changelogName = lazy(`(?i)^(change[_-]?log|changes|history|news|releases|release[_-]?notes)([._-].*)?$`)
	releaseTitle  = lazy(`(?im)^(#+ .{0,40}?|\W{0,3}(version )?)\b(v?\d+\.\d+|\d{4}-\d\d-\d\d|unreleased)`)
	codeFence     = lazy("(?s)```.*?```")
)

// Refusal says why a file is no instruction file, or is nil. The start of the content is enough.
func Refusal(name string, content []byte) error {
	const enough = 64 << 10
	head := string(review.ToUTF8(content[:min(len(content), enough)]))
	hasAny := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(head, part) })
	}
	base := path.Base(name)
	other := !guidanceName().MatchString(base)
	ext, isJSON := strings.ToLower(path.Ext(name)), jsonStart().MatchString(head)
	switch {
	case isJSON && hasAny(`"body"`) && hasAny(`"html_url"`, `"pull_request_url"`, `"diff_hunk"`):
		return errors.New("it holds review comments, and is no instruction file; `hearsay learn --reviews FILE` finds the remarks that recur in them")
	case isJSON && hasAny(`"sessionId"`, `"session_meta"`, `"parentUuid"`, `"role"`, `"toolCalls"`, `"payload"`, `.message"`), ext == ".jsonl", ext == ".zst":
		return errors.New("it looks like a transcript, and is no instruction file; `hearsay learn` finds the lessons in this repository's transcripts")
	case isJSON, otherStart().MatchString(head), slices.Contains(otherTypes, ext), other && otherName().MatchString(base):
		return errors.New("it is code or data, and no instruction file; import Markdown or plain text, or write the claim with `hearsay remember`")
	case other && boilerplate(name, head) != "":
		return errors.New("it is " + boilerplate(name, head) + ", and no instruction file; write what agents should know of it with `hearsay remember`")
	}
	return nil
}

// boilerplate names the kind of a text that a repository keeps for others than its developers, or is "".
func boilerplate(name, text string) string {
	switch base := path.Base(name); {
	case licenceName().MatchString(base) && (licenceText().MatchString(text) || path.Ext(base) == ""):
		return "a licence"
	case changelogName().MatchString(base) && releaseTitle().MatchString(codeFence().ReplaceAllString(text, "")):
		return "a changelog"
	}
	return ""
}

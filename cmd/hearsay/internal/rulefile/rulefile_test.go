package rulefile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/unicode/norm"

	"hearsay/review"
)

func parse(t *testing.T, name, content string) File {
	t.Helper()
	file, err := Parse(name, []byte(content))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func texts(file File) []string {
	var all []string
	for _, claim := range file.Claims {
		all = append(all, claim.Text)
	}
	return all
}

func TestClaimsKeepWhatTheyNeed(t *testing.T) {
	for name, c := range map[string]struct {
		in   string
		want []string
	}{
		"heading and lead-in": {"# AGENTS.md\n## Git\nNever do these:\n- push to main\n- rewrite a\n  shared branch\n",
			[]string{"Git: Never do these: push to main", "Git: Never do these: rewrite a shared branch"}},
		"title": {"# Billing Agent Guide\n## 2. Tests\nRun them twice.\n", []string{"Billing › Tests: Run them twice."}},
		"code":  {"Build it with:\n\n    make all\n\nLogs go to stderr.\n", []string{"Build it with:\n```\nmake all\n```", "Logs go to stderr."}},
		"table": {"Ports are fixed.\n\nname | port\n-|-\napi   | 80\n", []string{"Ports are fixed.\n| name | port |\n|---|---|\n| api | 80 |"}},
		"unindented steps": {"# Release\n1. Tag:\n\n```sh\ngit tag\n```\n\n2. Push\n",
			[]string{"Release:\n1. Tag:\n   ```sh\n   git tag\n   ```\n2. Push"}},
		"numbered rules": {"1. Never log tokens\n2. Always close files\n", []string{"Never log tokens", "Always close files"}},
		"details":        {"- Pin versions.\n  - Except tools.\n", []string{"Pin versions.\n- Except tools."}},
		"enumeration":    {"We ship for:\n- Linux\n- macOS\n- Windows\n", []string{"We ship for:\n- Linux\n- macOS\n- Windows"}},
		"reference back": {"Jobs run once.\n\nThis is why retries are off.\n", []string{"Jobs run once.\nThis is why retries are off."}},
		"reference to a list": {"- Jobs run once.\n- Mail is batched.\n\nBoth of these are set in app.yml.\n",
			[]string{"Jobs run once.", "Mail is batched.", "- Jobs run once.\n- Mail is batched.\nBoth of these are set in app.yml."}},
		"reference from a lead-in": {"Ids are random.\n\nThis means:\n- never sort by id\n- never guess one\n",
			[]string{"Ids are random.", "Ids are random. This means: never sort by id", "Ids are random. This means: never guess one"}},
		"reference to an item": {"- Capitalise acronyms.\n- Examples: `userID`\n- This applies to fields too.\n- This project uses tabs.\n",
			[]string{"Capitalise acronyms.\nExamples: `userID`\nThis applies to fields too.", "This project uses tabs."}},
		"reference ahead":          {"Ids are random.\n\nThese rules hold:\n- never log tokens\n", []string{"Ids are random.", "These rules hold: never log tokens"}},
		"a label, not a reference": {"- **All**: `make test`\n- **Examples**: `make demo`\n", []string{"**All**: `make test`", "**Examples**: `make demo`"}},
		"preamble": {"# Agent Rules for Billing\nThis document provides useful notes for AI agents here.\n\nThis file contains secret information.\n",
			[]string{"Billing: This file contains secret information."}},
		"comments":       {"<!-- a\nb -->\nKeep `<!-- x -->` marks. <!-- hidden -->\n", []string{"Keep `<!-- x -->` marks."}},
		"tags":           {"<rules>\n    - Use tabs here\n</rules>\n", []string{"Use tabs here"}},
		"filler":         {"![logo](a.png)\n\n- [Tests](#tests)\n\n@docs/more.md\n", nil},
		"bare heading":   {"## Never force-push\n## Style\nUse tabs.\n", []string{"Never force-push", "Style: Use tabs."}},
		"rule, not meta": {"---\nUse tabs.\n\n---\n", []string{"Use tabs."}},
		"secret":         {"Connect with DB_PASSWORD=swordfish set.\n", []string{"Connect with DB_PASSWORD=[redacted] set."}},
		"wrapped Han":    {"缓存目录\n必须清理\n", []string{"缓存目录必须清理"}},
	} {
		if got := texts(parse(t, "AGENTS.md", c.in)); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", name, got, c.want)
		}
	}
}

func TestPathsComeFromTheDirectoryOrFrontMatter(t *testing.T) {
	for _, c := range [][3]string{
		{"AGENTS.md", "", ""},
		{"docs/style.md", "", ""},
		{"app/[id]/AGENTS.md", "", `app/\[id\]/**`},
		{"web/.claude/CLAUDE.md", "", "web/**"},
		{".github/copilot-instructions.md", "", ""},
		{".cursor/rules/a.mdc", "globs: *.ts, src/**/*.{js,jsx}", "**/*.ts src/**/*.{js,jsx}"},
		{".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: True", ""},
		{"web/.cursor/rules/a.mdc", `globs: ["src/**", 'lib/']`, "web/src/** web/lib/**"},
		{".claude/rules/a.md", "paths: # where\n  - \"a/**\"\n  - b/*.go # Go", "a/** b/*.go"},
		{"a.instructions.md", "applyTo: '*.py,lib/**'", "*.py lib/**"},
		{"a.instructions.md", "applyTo: '**'", ""},
	} {
		if got := strings.Join(parse(t, c[0], "---\n"+c[1]+"\n---\nUse tabs.\n").Claims[0].Paths, " "); got != c[2] {
			t.Errorf("%s with %q: paths %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestARecordGivesItsDecisionWhileInForce(t *testing.T) {
	const body = "## Context\nCron lost jobs.\n## Considered Options\n- Keep cron forever\n## Decision\nWe use a queue.\n## Consequences\nOne more service.\n"
	for head, inForce := range map[string]bool{
		"# 7. Jobs\n## Status\nAccepted\n\nSupersedes [2](2.md)\n":    true,
		"# 7. Jobs\n## Status\nPartly superseded by [9](9.md)\n":      true,
		"# 7. Jobs\n## Status\nAccepted\n\nSuperceded by [9](9.md)\n": false,
		"---\nstatus: \"superseded by ADR-0009\"\n---\n# Jobs\n":      false,
		"# Jobs\n* Status: rejected\n* Date: 2026-01-01\n":            false,
		"# Jobs\n**Status:** Deprecated\n":                            false,
	} {
		file := parse(t, "any-name.md", head+body)
		switch {
		case !inForce && (len(file.Claims) > 0 || file.Note == ""):
			t.Errorf("%q gave %q, note %q", head, texts(file), file.Note)
		case inForce && (!slices.Equal(texts(file), []string{"Jobs: We use a queue."}) || file.Claims[0].Why != "Cron lost jobs." || file.Claims[0].Kind != review.Decision):
			t.Errorf("%q gave %+v", head, file.Claims)
		}
	}
}

func TestALongBlockRepeatsItsLeadInAndHeader(t *testing.T) {
	for _, c := range [][4]string{
		{"| name | port |\n|---|---|\n", "| service-%d | 80 |\n", "", "| name | port |"},
		{"```sh\n", "start service-%d now\n", "```\n", "```sh"},
		{"", "1. Start service-%d now\n", "", "Start"},
	} {
		in := "# Hosts\nThe services are:\n\n" + c[0]
		for i := range 300 {
			in += fmt.Sprintf(c[1], i)
		}
		got := texts(parse(t, "AGENTS.md", in+c[2]))
		for _, text := range got {
			if length(text) > review.MaxTextChars || !strings.HasPrefix(text, "Hosts: The services are:") || !strings.Contains(text, c[3]) {
				t.Errorf("bad part %q", text)
			}
		}
		if n := strings.Count(strings.Join(got, ""), "service-"); n != 300 || len(got) > 6 {
			t.Errorf("%d rows in %d claims", n, len(got))
		}
	}
}

const sample = "---\nglobs: *.go\n---\n# Prüfung\n\n- Use the café's tests\n\nRun:\n\n```sh\nmake\n```\n"

func encode(t *testing.T, enc encoding.Encoding, s string) string {
	t.Helper()
	out, err := enc.NewEncoder().String(s)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	want, crlf := parse(t, "a.mdc", sample), strings.ReplaceAll(sample, "\n", "\r\n")
	for name, in := range map[string]string{
		"CRLF": crlf, "CR": strings.ReplaceAll(sample, "\n", "\r"), "BOM": "\uFEFF" + sample, "decomposed": norm.NFD.String(sample),
		"trailing spaces": strings.ReplaceAll(sample, "\n", "  \n"), "unclosed front matter": strings.Replace(sample, "go\n---", "go\n", 1),
		"UTF-16":             encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), crlf),
		"UTF-16, big-endian": encode(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), sample),
	} {
		if got := parse(t, "a.mdc", in); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q with %q", name, texts(got), got.Paths)
		}
	}
	if line := want.Claims[0].ImportedFrom.Line; line != 6 {
		t.Errorf("the first claim is on line %d", line)
	}
}

func TestAnEncodingIsNeverGuessed(t *testing.T) {
	for _, enc := range []encoding.Encoding{charmap.Windows1252, unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)} {
		in := []byte(encode(t, enc, "Keep the café open.\n"))
		_, importErr := Parse("a.md", in)
		_, exportErr := WithExport(in, "")
		for _, err := range []error{importErr, exportErr} {
			if err == nil || !strings.Contains(err.Error(), "save it as UTF-8") {
				t.Errorf("%v: %v", enc, err)
			}
		}
	}
}

func TestWhatCannotBeReadIsRefused(t *testing.T) {
	for _, in := range []string{
		"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\xff\xd8\xff", encode(t, japanese.ShiftJIS, "デプロイ前に実行すること"),
		"---\nglobs: src/[a\n---\nUse tabs.", ExportBegin + "\n- cut short",
	} {
		if file, err := Parse("a.mdc", []byte(in)); err == nil {
			t.Errorf("%q gave %q", in, texts(file))
		}
	}
}

func TestAnExportLeavesTheRestAloneAndImportsAsNothing(t *testing.T) {
	plain := "# Mine\r\n\r\n- Use tabs here\r\n\r\n```\r\n" + ExportBegin + "\r\n```"
	for _, before := range []string{"", plain, "\uFEFF" + plain, encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), plain)} {
		first, err := WithExport([]byte(before), "## Team\n\n- Old claim here")
		if err != nil || !bytes.HasPrefix(first, []byte(before)) {
			t.Fatalf("%q became %q: %v", before, first, err)
		}
		second, _ := WithExport(first, "- New claim here")
		if direct, _ := WithExport([]byte(before), "- New claim here"); !bytes.Equal(second, direct) {
			t.Errorf("a second export gave %q, want %q", second, direct)
		}
		if got, want := texts(parse(t, "AGENTS.md", string(first))), texts(parse(t, "AGENTS.md", before)); !slices.Equal(got, want) {
			t.Errorf("imported %q, want %q", got, want)
		}
	}
}

func checkAcceptable(t *testing.T, file File) {
	t.Helper()
	for _, claim := range file.Claims {
		draft := review.Draft{Kind: claim.Kind, Paths: claim.Paths, ExceptPaths: claim.ExceptPaths, Origin: claim.ImportedFrom}
		draft.Text, draft.Why, draft.AppliesTo = claim.Text, claim.Why, claim.AppliesTo
		if err := draft.Clean(); err != nil {
			t.Errorf("%s: the server would refuse %q: %v", file.Path, claim.Text, err)
		}
	}
}

func TestRealFiles(t *testing.T) {
	names, _ := filepath.Glob("../../../../../shared/data/rules/*")
	if len(names) == 0 {
		t.Skip("the evaluation data is absent")
	}
	for _, name := range names {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		file := parse(t, filepath.Base(name), string(content))
		if len(file.Claims) == 0 && !strings.Contains(file.Note, "no longer in force") && len(file.Includes) == 0 {
			t.Errorf("%s gave nothing", name)
		}
		checkAcceptable(t, file)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample, uint8(1))
	f.Add("# A\n## Status\nAccepted\n## Decision\nChosen option: \"x\"\n\na|b\n-|-\n1|2\n", uint8(90))
	f.Add("Lead:\n1. a\n   - b:\n     > c\n\n<div>\n- d\n</div>\n", uint8(200))
	f.Add("Words without a break ", uint8(250))
	f.Fuzz(func(t *testing.T, in string, times uint8) {
		if len(in) > 500 {
			times = 1
		}
		if file, err := Parse("a/AGENTS.mdc", []byte(strings.Repeat(in, int(times)))); err == nil {
			checkAcceptable(t, file)
		}
	})
}

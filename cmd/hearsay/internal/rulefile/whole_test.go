package rulefile

import (
	"strings"
	"testing"

	"hearsay/review"
)

func TestAMemoryIsOneClaim(t *testing.T) {
	const text, why, how = "Integration tests use a real database. No mocks.", "A mock hid a broken migration.", "In tests under `store/`."
	for name, content := range map[string]string{
		"flat":            "---\nname: Real database\ndescription: No mocks\ntype: feedback\n---\n\n" + text + "\n\n**Why:** " + why + "\n\n**How to apply:** " + how + "\n",
		"nested, on CRLF": "---\r\nname: db\r\nmetadata:\r\n  type: feedback\r\n---\r\n" + text + "\r\n**Why**: " + why + "\r\n**How to apply**: " + how,
		"on one line":     "---\ntype: feedback\n---\n" + text + " **Why:** " + why + " **How to apply:** " + how,
		"with headings":   "---\nname: db\ntype: feedback\n---\n# Real database\n\n" + text + "\n\n## Why\n\n" + why + "\n\n## How to apply\n\n" + how,
		"no front matter": text + "\n\nWhy: " + why + "\n\nHow to apply: " + how,
	} {
		file, err := Parse("~/memory/1/database.md", []byte(content))
		if err != nil || len(file.Claims) != 1 {
			t.Errorf("%s: %+v, %v", name, file.Claims, err)
		} else if c := file.Claims[0]; c.Text != text || c.Why != why || c.AppliesTo != how {
			t.Errorf("%s: %q, %q, %q", name, c.Text, c.Why, c.AppliesTo)
		}
	}
	long, _ := Parse("notes.md", []byte("---\nname: n\ntype: project\n---\n"+strings.Repeat("A long note goes on. ", 150)+"\n\nIt has an end.\n"))
	if n := len(long.Claims); n < 2 || !strings.Contains(long.Claims[n-1].Text, "an end") {
		t.Errorf("a long memory lost its end: %+v", long.Claims)
	}
}

func TestASkillIsOneProcedureThatPointsToItsFile(t *testing.T) {
	const name = ".claude/skills/release/SKILL.md"
	file, err := Parse(name, []byte("---\nname: release\ndescription: >\n  Cut a release.\n  Use when asked to ship\n---\n# Release\n\nSee @notes.md\n\n## Steps\n- Tag it\n- Push it\n"))
	want := "release: Cut a release. Use when asked to ship. Follow the skill in `" + name + "`."
	if err != nil || len(file.Claims) != 1 || file.Claims[0].Text != want || file.Claims[0].Kind != review.Procedure || file.Includes != nil {
		t.Errorf("%+v, %v", file, err)
	}
}

func TestWhatIsNoInstructionFileIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"s.jsonl", `{"type":"user","message":{"role":"user"`, "`hearsay learn`"},
		{"pasted.md", "\uFEFF" + `{"timestamp":"t","type":"session_meta"}`, "`hearsay learn`"},
		{"comments.json", `[{"html_url":"u","body":"Wrap it"}][]`, "learn --reviews"},
		{"package.json", `{"name": "app"}`, "code or data"}, {"main.go", "package main\n", "code or data"}, {"deploy", "#!/bin/sh\nmake\n", "code or data"},
		{"ci/Dockerfile.dev", "FROM alpine\n", "code or data"}, {"Makefile", "# Build it\nall:\n", "code or data"}, {"Gemfile", "gem 'rails'\n", "code or data"},
		{"requirements-dev.txt", "flask==3.0\n", "code or data"}, {".gitignore", "dist/\n", "code or data"}, {"LICENSE", "MIT License\n", "a licence"},
		{"CHANGES.txt", "1.2.0\n- Fixed a crash\n", "a changelog"}, {"dockerfile.mdc", "Pin base images.\n", ""}, {"notes.txt", "Use tabs.\n", ""}, {"CONVENTIONS", "Use tabs.\n", ""},
		{"AGENTS.md", "[Docs](docs/) come first.\n", ""}, {".cursorrules", "{project} uses tabs.\n", ""},
	} {
		if _, err := Parse(c[0], []byte(c[1])); (err == nil) != (c[2] == "") || err != nil && !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: %v", c[0], err)
		}
	}
}

func TestAChangelogOrALicenceInMarkdownGivesNoClaims(t *testing.T) {
	for _, c := range []struct {
		name, content string
		claims        int
	}{
		{"CHANGELOG.md", "# Changelog\n\n## [1.2.0] - 2026-01-02\n- Fixed a crash\n", 0},
		{"LICENSE.md", "Copyright (c) 2026 Example\n\nPermission is hereby granted to use it.\n", 0},
		{".claude/rules/changelog.md", "# Changelog\n\nAdd a line for each change:\n```\n## 1.2.0\n```\n", 1},
		{"docs/license.md", "Never add a dependency under the GPL.\n", 1},
	} {
		if file, err := Parse(c.name, []byte(c.content)); err != nil || len(file.Claims) != c.claims || (file.Note == "") != (c.claims > 0) {
			t.Errorf("%s: %+v, %v", c.name, file, err)
		}
	}
}

package settings

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hearsay/cmd/hearsay/internal/harness"
)

type files = map[string]string

func project(t *testing.T, content files) string {
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	for _, h := range harness.All {
		if h.User.Variable != "" {
			t.Setenv(h.User.Variable, "")
		}
	}
	root := t.TempDir()
	for name, text := range content {
		if err := (Edit{place: Place{root}, File: name, content: []byte(text)}).Apply(); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func snapshot(t *testing.T, root string) files {
	found := files{}
	for _, h := range harness.All {
		for _, name := range []string{h.Project.Hooks, h.Project.MCP} {
			if content, err := os.ReadFile(filepath.Join(root, name)); err == nil {
				found[name] = string(content)
			} else if !os.IsNotExist(err) {
				t.Fatal(err)
			}
		}
	}
	return found
}

func apply(t *testing.T, root, program string) (changed int) {
	t.Helper()
	return applyTo(t, Place{root}, program, harness.All...)
}

func applyTo(t interface{ Fatal(...any) }, place Place, program string, harnesses ...*harness.Harness) (changed int) {
	edits, err := Plan(place, harnesses, program)
	for _, edit := range edits {
		if changed++; err == nil {
			err = edit.Apply()
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return changed
}

var theirs = files{
	".claude/settings.json": "\uFEFF{\r\n\t\"model\": \"x\",\r\n\t\"permissions\": {\"allow\": [\"Bash(ls)\"]},\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"lint && other hook claude\"}]}]\r\n\t}\r\n}",
	".mcp.json":             `{"mcpServers":{"other":{"command":"other","big":12345678901234567890}}}`,
	".gemini/settings.json": "// mine\n{\n    \"ui\": {\"theme\": \"dark\"} // why\n}\n",
	".codex/config.toml":    "# mine\nmodel = \"x\"\n\n[mcp_servers.other]\ncommand = \"other\"\n",
	".cursor/hooks.json":    `{"version": 1, "hooks": {"stop": [{"command": "./audit"}]}}`,
}

// sparse holds what undoing cannot tell from the leftovers of Hearsay's entries.
var sparse = files{
	".claude/settings.json": `{"permissions": {"allow": [], "deny": []}, "hooks": null,}`,
	".mcp.json":             `{"mcpServers": {"hearsay": null}}`,
	".gemini/settings.json": "\uFEFF{}\n",
	".codex/hooks.json":     `{"hooks": {"Stop": []}}`,
	".codex/config.toml":    "notes = \"\"\"\n[mcp_servers.hearsay]\nmine\n\"\"\"",
	".cursor/hooks.json":    `{"version": 1, "hooks": {}}`,
	".cursor/mcp.json":      "",
}

func TestConnectMergesRepeatsAndUndoes(t *testing.T) {
	for _, before := range []files{{}, theirs, sparse} {
		root := project(t, before)
		apply(t, root, "/old place/it's/hearsay")
		apply(t, root, "hearsay")
		if n := apply(t, root, "hearsay"); n != 0 {
			t.Errorf("a repeat changed %d files", n)
		}
		for _, h := range harness.All {
			if found, err := Inspect(Place{root}, h); err != nil || !found.MCP || len(found.Missing) > 0 || !slices.Equal(found.Programs, []string{"hearsay"}) {
				t.Errorf("%s: %+v, %v", h.Name, found, err)
			}
		}
		apply(t, root, "")
		if after := snapshot(t, root); !maps.Equal(after, before) {
			t.Errorf("undoing left\n%q\nwant\n%q", after, before)
		}
	}
}

func TestUndoKeepsAHandlerThatSharesOurGroup(t *testing.T) {
	root := project(t, files{".codex/hooks.json": `{"hooks":{"Stop":[{"hooks":[{"command":"hearsay hook codex"},{"command":"mine"}]}]}}`})
	apply(t, root, "")
	if got := snapshot(t, root)[".codex/hooks.json"]; got != `{"hooks":{"Stop":[{"hooks":[{"command":"mine"}]}]}}` {
		t.Errorf("got %s", got)
	}
}

func TestUndoKeepsWhatWasEditedMeanwhile(t *testing.T) {
	const file = ".claude/settings.json"
	root := project(t, files{file: `{"model": "old", "hooks": {}}`})
	apply(t, root, "hearsay")
	if err := os.WriteFile(filepath.Join(root, file), []byte(strings.Replace(snapshot(t, root)[file], "old", "new", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	apply(t, root, "")
	if got := snapshot(t, root)[file]; got != `{"model": "new"}` {
		t.Errorf("got %s", got)
	}
}

func TestUndoFindsItsTableHoweverItIsSpelled(t *testing.T) {
	const file, mine = ".codex/config.toml", "[mcp_servers.hearsay2]\ncommand = 'x'\n"
	root := project(t, files{file: "[ mcp_servers.\"hearsay\" ] # memory\ncommand = 'hearsay'\nargs = ['mcp']\n[mcp_servers.hearsay.env]\nA = 'b'\n" + mine})
	apply(t, root, "")
	if got := snapshot(t, root)[file]; got != mine {
		t.Errorf("got %s", got)
	}
}

func TestACommandThatDoesMoreIsLeftAlone(t *testing.T) {
	for _, command := range []string{"make lint && hearsay hook claude", "lint;hearsay hook claude", "tee log | /bin/hearsay hook claude", "'lint' && 'hearsay' hook claude"} {
		before := files{".claude/settings.json": `{"hooks":{"Stop":[{"hooks":[{"command":"` + command + `"}]}]}}`}
		root := project(t, before)
		apply(t, root, "hearsay")
		apply(t, root, "")
		if after := snapshot(t, root); !maps.Equal(after, before) {
			t.Errorf("%s became %q", command, after)
		}
	}
}

func TestASettingThatTurnsHooksOffIsFound(t *testing.T) {
	for content, off := range map[string][]*harness.Harness{
		`{"disableAllHooks": true, "hooksConfig": {"enabled": false}}`: {harness.Claude, harness.Copilot, harness.Gemini},
		`{"disableAllHooks": false, "hooksConfig": {"enabled": true}}`: nil,
		`{"disableAllHooks": "no", "hooksConfig": {"enabled": "yes"}}`: nil,
		`{}`: nil,
	} {
		for _, h := range harness.All {
			if found := HooksOff(project(t, files{h.Project.Hooks: content}), h); (found != "") != slices.Contains(off, h) {
				t.Errorf("%s with %s: %q", h.Name, content, found)
			}
		}
	}
}

func TestCodexsSwitchIsFoundInTheUsersSettingsToo(t *testing.T) {
	const file = ".codex/config.toml"
	for own, off := range map[string]bool{"": true, "[features]\nhooks = false": true, "features.hooks = true": false} {
		root := project(t, files{file: own})
		if err := (Edit{File: harness.Codex.UserPath(file), content: []byte("[features]\nhooks = false\n")}).Apply(); err != nil {
			t.Fatal(err)
		}
		if found := HooksOff(root, harness.Codex); strings.Contains(found, "features.hooks") != off {
			t.Errorf("with %q in the project: %q", own, found)
		}
	}
}

func TestAFileThatCannotBeMergedIsNamed(t *testing.T) {
	for _, c := range [][3]string{
		{"claude", ".mcp.json", `{"a":`}, {"claude", ".claude/settings.json", `{"hooks":[]}`}, {"gemini", ".gemini/settings.json", `[]`},
		{"cursor", ".cursor/hooks.json", `{"hooks":{"stop":"x"}}`}, {"codex", ".codex/config.toml", "a = "},
		{"codex", ".codex/config.toml", `mcp_servers = { other = { command = "x" } }`},
	} {
		if edits, err := Plan(Place{project(t, files{c[1]: c[2]})}, []*harness.Harness{harness.Find(c[0])}, "hearsay"); err == nil || edits != nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: %v", c[2], err)
		}
	}
}

func TestHookCommandsSuitEachShell(t *testing.T) {
	for _, c := range [][4]string{
		{"claude", "linux", "hearsay", "command -v hearsay >/dev/null || exit 0; hearsay hook claude"},
		{"gemini", "darwin", "/Users/a b/$x/hearsay", `command -v '/Users/a b/$x/hearsay' >/dev/null || exit 0; '/Users/a b/$x/hearsay' hook gemini || true`},
		{"claude", "windows", "C:/Program Files/hearsay.exe", `command -v 'C:/Program Files/hearsay.exe' >/dev/null || exit 0; 'C:/Program Files/hearsay.exe' hook claude`},
		{"gemini", "windows", "C:/O'Neil/hearsay.exe", `& 'C:/O''Neil/hearsay.exe' hook gemini; exit 0`},
		{"codex", "windows", "C:/bin/hearsay.exe", `C:/bin/hearsay.exe hook codex; exit 0`},
	} {
		h := harness.Find(c[0])
		if got := hookCommand(h, c[2], c[1], false); got != c[3] || hookProgram(h, got) != c[2] {
			t.Errorf("%v: %s, read back as %s", c, got, hookProgram(h, got))
		}
	}
}

package settings

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hearsay/cmd/hearsay/internal/harness"
)

// The pieces of settings that users have. Each "mine" becomes a word of its own,
// which must be in the file after every step.
var (
	jsonMembers = []string{
		`"model": "mine"`, `"env": {"mine": "1", "BIG": 12345678901234567890}`, `"statusLine": {"type": "command", "command": "mine <&> \u00e9"}`,
		`"permissions": {"allow": ["Bash(mine:*)"], "deny": []}`, `"version": 1`, `"projects": {"/src/mine": {"mcpServers": {}, "history": []}}`,
		"\"mcpServers\": {\n    \"mine\": {\"command\": \"npx\", \"args\": [\"-y\", \"mine\"]} // mine\n  }",
		"\"hooks\": {\n    // mine\n    \"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"mine\"}]} /* mine */],\n" +
			"    \"stop\": [{\"command\": \"./mine\"}],\n    \"PreToolUse\": [],\n    \"SessionStart\": [ // mine\n    ]\n  }",
	}
	tomlTables = []string{
		"model = \"mine\" # mine\n", "# mine\n[features]\nmine = true\n", "[projects.\"/src/mine\"]\ntrust_level = \"trusted\"\n",
		"[mcp_servers.mine]\ncommand = \"mine\"\nargs = [\n  [\"mine\"],\n]\n", "[tui]\nnote = '''\n[mcp_servers.hearsay]\ncommand = \"mine\"\n'''\n# mine\n",
	}
)

func drawSettings(t *rapid.T, file string, words *int) string {
	var text string
	if strings.HasSuffix(file, ".toml") {
		for _, table := range tomlTables {
			text += rapid.SampledFrom([]string{"", table, table + "\n"}).Draw(t, "table")
		}
	} else {
		members := rapid.Permutation(jsonMembers).Draw(t, "members")[:rapid.IntRange(0, len(jsonMembers)).Draw(t, "count")]
		body := strings.Join(members, rapid.SampledFrom([]string{",\n  ", ", ", ", // mine\n\t"}).Draw(t, "separator"))
		if body != "" {
			body += rapid.SampledFrom([]string{"", ",", " // mine"}).Draw(t, "last")
		}
		text = rapid.SampledFrom([]string{"", "// mine\n", "\uFEFF"}).Draw(t, "start") + "{\n  " + body + "\n}\n"
	}
	if rapid.Bool().Draw(t, "no last line end") {
		text = strings.TrimSuffix(text, "\n")
	}
	text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end"))
	return regexp.MustCompile("mine").ReplaceAllStringFunc(text, func(string) string {
		*words++
		return fmt.Sprintf("mine%dx", *words)
	})
}

// userFiles is what a user has in one place: each path's content, and each link's target.
type userFiles struct{ content, links map[string]string }

func drawFiles(t *rapid.T, place Place, elsewhere string) userFiles {
	u, words := userFiles{map[string]string{}, map[string]string{}}, 0
	var paths []string
	for _, h := range harness.All {
		paths = append(paths, place.path(place.files(h).Hooks), place.path(place.files(h).MCP))
	}
	for i, path := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		shape := rapid.SampledFrom([]string{"absent", "plain", "plain", "linked", "dangling"}).Draw(t, filepath.Base(path))
		if shape == "absent" || strings.HasSuffix(path, ".js") {
			continue
		}
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		if shape != "plain" {
			u.links[path] = filepath.Join(elsewhere, fmt.Sprint(i))
			must(t, os.Symlink(u.links[path], path))
		}
		if shape != "dangling" {
			u.content[path] = drawSettings(t, path, &words)
			must(t, os.WriteFile(path, []byte(u.content[path]), 0o640))
		}
	}
	return u
}

func must(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func (u userFiles) check(t *rapid.T, exactly bool) {
	for path, target := range u.links {
		if got, err := os.Readlink(path); got != target {
			t.Fatalf("the link %s is now %q: %v", path, got, err)
		}
	}
	for path, before := range u.content {
		now, err := os.ReadFile(path)
		must(t, err)
		if info, _ := os.Stat(path); exactly && string(now) != before || info.Mode().Perm() != fs.FileMode(0o640) {
			t.Fatalf("%s was\n%s\nand is now, with mode %v,\n%s", path, before, info.Mode(), now)
		}
		rest := now
		for _, word := range regexp.MustCompile(`mine\d+x`).FindAllString(before, -1) {
			var found bool
			if _, rest, found = bytes.Cut(rest, []byte(word)); !found {
				t.Fatalf("%s lost or moved %s:\n%s", path, word, now)
			}
		}
	}
}

func TestConnectingAndUndoingKeepAllThatIsTheUsers(t *testing.T) {
	project(t, nil)
	rapid.Check(t, func(rt *rapid.T) {
		place := Place{t.TempDir()}
		if t.Setenv("HOME", t.TempDir()); rapid.Bool().Draw(rt, "global") {
			place = Place{}
		}
		user, connected := drawFiles(rt, place, t.TempDir()), map[*harness.Harness]bool{}
		for range rapid.IntRange(1, 5).Draw(rt, "steps") {
			var some []*harness.Harness
			for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom(harness.Names()), 1, 3, rapid.ID).Draw(rt, "harnesses") {
				some = append(some, harness.Find(name))
			}
			program := rapid.SampledFrom([]string{"hearsay", "/opt/it's here/hearsay", ""}).Draw(rt, "program")
			if applyTo(rt, place, program, some...); applyTo(rt, place, program, some...) > 0 {
				rt.Fatal("a repeat changed a file")
			}
			for _, h := range some {
				connected[h] = program != ""
			}
			user.check(rt, !slices.Contains(slices.Collect(maps.Values(connected)), true))
			for _, h := range harness.All {
				if found, err := Inspect(place, h); err != nil || found.Present() != connected[h] || connected[h] && (!found.MCP || len(found.Missing) > 0) {
					rt.Fatalf("%s: %+v, %v", h.Name, found, err)
				}
			}
		}
		applyTo(rt, place, "", harness.All...)
		user.check(rt, true)
	})
}

func TestAMovedProgramChangesOnlyTheCommand(t *testing.T) {
	root := project(t, nil)
	apply(t, root, "/old/hearsay")
	edited := snapshot(t, root)
	edited[".codex/config.toml"] += "startup_timeout_sec = 40 # slow disk\n\n[mcp_servers.hearsay.env]\ncommand = \"mine\"\n"
	edited[".claude/settings.json"] = strings.ReplaceAll(edited[".claude/settings.json"], `"timeout": 5`, `"timeout": 9 /* slow */`)
	root = project(t, edited)
	apply(t, root, "/new/hearsay")
	for name, after := range snapshot(t, root) {
		if want := strings.ReplaceAll(edited[name], "/old/", "/new/"); after != want {
			t.Errorf("%s is\n%s\nwant\n%s", name, after, want)
		}
	}
}

func TestHarnessesThatShareAFileAreUndoneApart(t *testing.T) {
	for _, order := range [][]*harness.Harness{{harness.Claude, harness.Cursor}, {harness.Cursor, harness.Claude}} {
		place := Place{project(t, files{".cursor/hooks.json": "{}"})}
		link := place.path(".cursor/mcp.json")
		must(t, os.Symlink("../.mcp.json", link))
		applyTo(t, place, "hearsay", order...)
		applyTo(t, place, "", order[0])
		if found, err := Inspect(place, order[1]); err != nil || !found.MCP || strings.Contains(snapshot(t, place.Root)[".mcp.json"], "${") {
			t.Errorf("%s is left with %+v (%v) and %s", order[1].Name, found, err, snapshot(t, place.Root)[".mcp.json"])
		}
		applyTo(t, place, "", order[1])
		if _, err := os.Readlink(link); err != nil || snapshot(t, place.Root)[".cursor/mcp.json"] != "{}\n" {
			t.Errorf("undoing both left %q: %v", snapshot(t, place.Root), err)
		}
	}
}

func TestAHookIsSilentWithoutTheProgram(t *testing.T) {
	for _, h := range harness.All {
		for _, program := range []string{"hearsay", "/no such/hearsay"} {
			cmd := exec.Command("sh", "-c", hookCommand(h, program, "linux", false))
			cmd.Env = []string{"PATH=" + t.TempDir()}
			if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
				t.Errorf("%v printed %q: %v", cmd.Args, out, err)
			}
		}
	}
}

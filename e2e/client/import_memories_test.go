package client

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"hearsay/e2e/rig"
)

func TestOtherProjectsMemoriesAreNotImported(t *testing.T) {
	w := rig.NewWorkstation(t, remote)
	w.Write("web/index.html", "") // The neighbour's slug is also this folder's.
	neighbour, moved := w.Repo+"-web", filepath.Join(w.Home, "moved")
	w.Write(filepath.Join(neighbour, ".git/HEAD"), "ref: refs/heads/main\n")
	claude := func(home, dir string) string {
		return filepath.Join(home, "projects", regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(dir, "-"), "memory")
	}
	remember := func(folder, text string) string {
		w.Write(filepath.Join(folder, "note.md"), "---\nname: n\ntype: project\n---\n"+text+"\n")
		return folder
	}
	var theirs []string
	for dir, text := range map[string]string{w.Repo: "OURS", neighbour: "THEIRS"} {
		gemini, code := filepath.Join(w.Home, ".gemini/tmp", filepath.Base(dir)), filepath.Join(w.Home, "Code/User/workspaceStorage", filepath.Base(dir))
		w.Write(filepath.Join(gemini, ".project_root"), dir)
		w.Write(filepath.Join(code, "workspace.json"), `{"folder":"file:///`+strings.TrimPrefix(filepath.ToSlash(dir), "/")+`"}`)
		for _, folder := range []string{claude(filepath.Join(w.Home, ".claude"), dir), claude(moved, dir), gemini + "/memory", code + "/chat/memories/repo"} {
			if remember(folder, text); dir == neighbour {
				theirs = append(theirs, folder)
			}
		}
	}
	theirs = append(theirs, remember(filepath.Join(neighbour, ".claude/memory"), "THEIRS"))
	remember(filepath.Join(claude(moved, w.Repo), "../session/notes"), "THEIRS")
	remember(filepath.Join(moved, "plans"), "THEIRS")
	w.Env = append(w.Env, "CLAUDE_CONFIG_DIR="+moved)

	walked := w.Try("", "import", "--dry-run", w.Home)
	if wantIn(t, walked.Stderr, "Skipped 4 memory files of other projects"); strings.Count(walked.Stdout, "OURS") != 4 || strings.Contains(walked.Stdout, "THEIRS") {
		t.Errorf("walking gave %+v", walked)
	}
	for _, folder := range theirs {
		for _, named := range []string{folder, filepath.Join(folder, "note.md")} {
			res := w.Try("", "import", "--dry-run", named)
			if wantFailure(t, res, "another project's memory", "--repo"); strings.Contains(res.Stdout, "THEIRS") {
				t.Errorf("naming %s gave %s", named, res.Stdout)
			}
		}
	}
	wantIn(t, w.Hearsay("import", "--dry-run", "--repo", "example.com/acme/web", theirs[0]), "THEIRS")
	if out := w.Hearsay("import", "--dry-run", "--repo", remote, w.Home); strings.Contains(out, "THEIRS") {
		t.Errorf("walking with --repo gave %s", out)
	}
}

package client

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/web/wire"
)

func TestImportNamesWhatItCannotReadAndTakesTheRest(t *testing.T) {
	s := serveTeam(t)
	w := connected(t, s, member)
	w.Write("CLAUDE.md", "@AGENTS.md\n\n@../outside.md\n")
	w.Write("../outside.md", "- Keep this private\n")
	w.Write("CLAUDE.local.md", "- Keep this private\n")
	w.Write("AGENTS.md", "# Tests\n- Run them with make check\n- Never skip a flaky one\n")
	w.Write("web/AGENTS.md", "Use pnpm, not npm.\n")
	w.Write("broken.md", "\x00\x00\x00\x01\xff\xfe\xfd")
	if err := os.Symlink("../outside.md", filepath.Join(w.Repo, "linked.md")); err != nil {
		t.Fatal(err)
	}
	files := []string{"broken.md", "absent.md", "linked.md", "CLAUDE.md", "CLAUDE.local.md", "web"}

	planned := decode[[]wire.ClaimBody](t, w.Try("", append([]string{"import", "--dry-run", "--json"}, files...)...).Stdout)
	if len(planned) != 3 || planned[2].Paths[0] != "web/**" || planned[1].ImportedFrom.Line != 3 {
		t.Fatalf("planned %+v", planned)
	}
	res := w.Try("", append([]string{"import"}, files...)...)
	wantFailure(t, res, "3 files", "broken.md: it is not text", "absent.md: no such file", "linked.md: it links", "CLAUDE.local.md: skipped")
	wantIn(t, res.Stdout, "AGENTS.md: 2 new", "web/AGENTS.md: 1 new")

	w.Write("AGENTS.md", "Tests\r\n=====\r\n* Run them\r\n  with make check\r\n* Seed the database first\r\n")
	wantIn(t, w.Hearsay("import", "AGENTS.md"), "1 new, 1 unchanged, 1 gone")
}

func TestRealFilesImport(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(rig.Root(), "..", "shared", "data", "rules", "*"))
	if len(files) == 0 {
		t.Skip("the evaluation data is absent")
	}
	s := serveTeam(t)
	w := connected(t, s, member)
	for _, file := range files {
		_, name, _ := strings.Cut(filepath.Base(file), "__")
		name, _, _ = strings.Cut(name, "__")
		w.Hearsay("import", file, "--repo", "example.com/acme/"+name)
		for _, again := range decode[[]wire.ImportResponse](t, w.Hearsay("import", file, "--repo", "example.com/acme/"+name, "--json")) {
			if again.Created+again.Retiring > 0 {
				t.Errorf("%s: importing again gave %+v", file, again)
			}
		}
	}
	wantIn(t, connected(t, s, owner).Hearsay("recall", "how do I run the e2e tests?", "--repo", "example.com/acme/mise"), "mise run test:e2e")
}

func TestMemoryFoldersShareNoIndexAndStayApart(t *testing.T) {
	s := serveTeam(t)
	memories := func(w *rig.Workstation, lesson string) string {
		w.Write("../memory/MEMORY.md", "# Memory\n- [Health](user_health.md) — PERSONAL\n  and wrapped\n  - PERSONAL detail\n"+
			"- user_health.md: PERSONAL\n- PERSONAL (see user_health.md)\n\n| File | About |\n|---|---|\n| [a](a.md) | PERSONAL |\n\n"+
			"## Notes\n- Never edit CHANGELOG.md for "+lesson+"\n")
		w.Write("../memory/user_health.md", "---\ntype: user\n---\nPERSONAL\n")
		w.Write("../memory/feedback.md", "---\ntype: feedback\n---\nWarm the cache before "+lesson+"\n")
		return filepath.Join(w.Repo, "..", "memory")
	}
	ann, olga := connected(t, s, member), connected(t, s, owner)
	folder := memories(ann, "payroll exports")
	if planned := ann.Hearsay("import", "--dry-run", "--json", folder); strings.Contains(planned, "PERSONAL") || len(decode[[]wire.ClaimBody](t, planned)) != 2 {
		t.Errorf("planned %s", planned)
	}
	ann.Hearsay("import", folder)
	// The same path on another person's machine is another folder.
	memories(ann, "search reindexing")
	for _, out := range []string{olga.Hearsay("import", folder), ann.Hearsay("import", memories(olga, "invoice rendering"))} {
		if strings.Contains(out, "gone") || strings.Count(out, "1 new") != 2 {
			t.Errorf("another folder's import said:\n%s", out)
		}
	}
	wantIn(t, ann.Hearsay("import", folder), "1 gone")
}

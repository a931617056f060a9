package e2e

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"hearsay/e2e/rig"
)

func TestTopLevelIsFixed(t *testing.T) {
	allowed := []string{
		"cmd", "web", "views", "store", "review", "migrations", "static", "e2e", "docs",
		"go.mod", "go.sum", "Makefile", "README.md", "Dockerfile",
		"bin", "dist", // build output, ignored by git
	}
	entries, err := os.ReadDir(rig.Root())
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".") && !slices.Contains(allowed, name) {
			t.Errorf("%s does not belong at the top level", name)
		}
	}
}

// layers says what each part of the tree may import, besides itself. The first
// match counts.
var layers = []struct {
	dir     string
	imports []string
}{
	{"review", nil},
	{"migrations", nil},
	{"static", nil},
	{"store/internal/db", []string{"review", "migrations"}},
	{"store/internal/claims", []string{"review", "store/internal/db"}},
	{"store/internal/lineage", []string{"review", "store/internal/db", "store/internal/claims"}},
	{"store/internal/changes", []string{"review", "store/internal/db", "store/internal/claims", "store/internal/lineage", "store/notify"}},
	{"store/internal/failures", []string{"review", "store/internal/db", "store/internal/claims", "store/notify"}},
	{"store/erase", []string{"review", "store/internal"}},
	{"store/repos", []string{"review", "store/internal"}},
	{"store/backup", []string{"review", "migrations", "store/internal/db"}},
	{"store/account", []string{"review", "store/internal"}},
	{"store/report", []string{"review", "store/internal"}},
	{"store/notify", []string{"review", "store/internal/db", "store/internal/claims", "store/internal/lineage", "store/account"}},
	{"store", []string{"review"}},
	{"views", []string{"review"}},
	{"web/wire", []string{"review"}},
	{"web", []string{"views", "store", "review", "static"}},
	{"cmd", []string{"web", "views", "store", "review"}},
	{"e2e", []string{"web", "views", "store", "review"}},
}

func within(pkg, dir string) bool { return pkg == dir || strings.HasPrefix(pkg, dir+"/") }

// importFault says why a package may not have an import, or nothing.
func importFault(pkg, imported string) string {
	if within(pkg, "review") && slices.Contains([]string{"os", "os/exec", "net", "net/http", "database/sql"}, imported) {
		return "review does no I/O"
	}
	if imported == "database/sql" && !within(pkg, "store") && !within(pkg, "migrations") && !within(pkg, "e2e") {
		return "SQL lives in store"
	}
	local, ok := strings.CutPrefix(imported, "hearsay/")
	if !ok {
		return ""
	}
	for _, layer := range layers {
		if !within(pkg, layer.dir) {
			continue
		}
		if within(local, layer.dir) || slices.ContainsFunc(layer.imports, func(dir string) bool { return within(local, dir) }) {
			return ""
		}
		return "imports point one way"
	}
	return "it is in no layer"
}

func TestImportsPointOneWay(t *testing.T) {
	checked := 0
	err := fs.WalkDir(os.DirFS(rig.Root()), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "testdata"):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(rig.Root(), name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		checked++
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if fault := importFault(path.Dir(name), imported); fault != "" {
				t.Errorf("%s imports %s: %s", name, imported, fault)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d files: %v", checked, err)
	}
}

func TestImportRulesRefuseTheWrongDirection(t *testing.T) {
	for _, wrong := range [][2]string{
		{"review/match", "hearsay/store"}, {"review", "os"}, {"store", "hearsay/web/wire"}, {"views", "hearsay/store"},
		{"web/wire", "hearsay/store"}, {"web", "database/sql"}, {"web/api", "hearsay/cmd/hearsay"},
		{"store/internal/db", "hearsay/store/internal/claims"}, {"store/report", "hearsay/store"}, {"store/account", "hearsay/store/notify"},
	} {
		if importFault(wrong[0], wrong[1]) == "" {
			t.Errorf("%s may import %s", wrong[0], wrong[1])
		}
	}
}

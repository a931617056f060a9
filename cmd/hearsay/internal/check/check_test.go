package check

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/review"
	"hearsay/review/checkrun"
	"hearsay/web/wire"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newTree makes a repository, beside a file that no check may read.
func newTree(t *testing.T) *Tree {
	root := filepath.Join(t.TempDir(), "repo")
	must(t, exec.Command("git", "init", "--quiet", root).Run())
	for name, content := range map[string]string{
		"../outside/notes.txt": "quokka", "ci/Dockerfile": "\uFEFFFROM temurin:17\r\nRUN  make\r\n", "wide.txt": "\xff\xfej\x00d\x00k\x00",
		".gitignore": "vendor/\n", "vendor/yarn.lock": "", "app/[id].tsx": "cafe\u0301",
	} {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
	}
	must(t, os.Mkdir(filepath.Join(root, "empty"), 0o700))
	for name, target := range map[string]string{
		"out.txt": "../outside/notes.txt", "out": "../outside", "build": "ci", "ci/loop": ".", "settings": ".git/config", "alias": "ci/Dockerfile",
	} {
		if err := os.Symlink(target, filepath.Join(root, name)); err != nil {
			t.Skip("this system makes no symbolic links:", err)
		}
	}
	tree, err := OpenTree(t.Context(), client.FindProject(root))
	must(t, err)
	t.Cleanup(func() { tree.Close() })
	return tree
}

func TestChecks(t *testing.T) {
	tree := newTree(t)
	for want, checks := range map[checkrun.Result][]string{
		checkrun.Passed: {
			"exists ci", "exists **/Dockerfile", "contains app/[id].tsx café", "absent **/yarn.lock", "absent empty/**", "contains wide.txt jdk",
			"contains ci/Dockerfile ^FROM.temurin:17$", "contains build/Dockerfile temurin", "contains alias temurin", "lacks ci/* temurin:21",
		},
		checkrun.Failed: {
			"exists empty", "exists empty/**", "absent ci/*", "contains missing x", "lacks missing x", "lacks ci/* temurin", "contains ** quokka",
			"contains out.txt quokka", "lacks out.txt wombat", "exists out.txt", "exists out/*", "contains settings core",
		},
	} {
		for _, written := range checks {
			f := append(strings.Fields(written), "")
			if got := tree.check(review.Check{Type: review.CheckType(f[0]), Glob: f[1], Pattern: f[2]}); got.Result != want {
				t.Errorf("%s: %s (%s), want %s", written, got.Result, got.Detail, want)
			}
		}
	}
}

func TestQuotesInFiles(t *testing.T) {
	tree := newTree(t)
	for source, want := range map[wire.Source]checkrun.Result{
		{Path: "./ci/Dockerfile:1", Quote: "temurin:17 RUN make"}: checkrun.Passed,
		{Path: "ci/Dockerfile", Quote: "FROM [redacted] RUN …"}:   checkrun.Passed,
		{Path: "ci/Dockerfile", Quote: "temurin:21"}:              checkrun.Failed,
		{Path: "gone", Quote: "x"}:                                checkrun.Failed,
		{Path: "out/notes.txt", Quote: "quokka"}:                  checkrun.Failed,
		{Path: ".git/config", Quote: "core"}:                      checkrun.Failed,
		{Path: "../outside/notes.txt", Quote: "quokka"}:           checkrun.Skipped,
		{Path: "ci/Dockerfile", Quote: "[redacted]"}:              checkrun.Skipped,
	} {
		if got := tree.source(source); got.Result != want {
			t.Errorf("%+v: %s (%s), want %s", source, got.Result, got.Detail, want)
		}
	}
}

func TestOnlyAllowedHostsAreFetched(t *testing.T) {
	var strays atomic.Int64
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
	defer other.Close()
	mux := http.NewServeMux()
	mux.HandleFunc("/page", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<html><script>hidden</script><p>Use <b>JDK</b>\n17 &amp; don’t look back</p>")
	})
	mux.HandleFunc("/down", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	mux.Handle("/moved", http.RedirectHandler("/page", http.StatusFound))
	mux.Handle("/away", http.RedirectHandler(other.URL, http.StatusFound))
	docs := httptest.NewServer(mux)
	defer docs.Close()

	web, err := NewWeb([]string{docs.Listener.Addr().String()})
	must(t, err)
	for source, want := range map[wire.Source]checkrun.Result{
		{URL: docs.URL + "/moved", Quote: "Use JDK 17 & don't"}: checkrun.Passed,
		{URL: docs.URL + "/page", Quote: "hidden"}:              checkrun.Failed,
		{URL: docs.URL + "/gone", Quote: "x"}:                   checkrun.Failed,
		{URL: docs.URL + "/down", Quote: "x"}:                   checkrun.Skipped,
		{URL: docs.URL + "/away", Quote: "x"}:                   checkrun.Skipped,
		{URL: other.URL, Quote: "x"}:                            checkrun.Skipped,
	} {
		if got := web.source(t.Context(), source); got.Result != want {
			t.Errorf("%+v: %s (%s), want %s", source, got.Result, got.Detail, want)
		}
	}
	if strays.Load() > 0 {
		t.Error("a host that is not allowed was fetched")
	}
	for _, host := range []string{"https://example.com", "example.com/docs", "*", ""} {
		if _, err := NewWeb([]string{host}); err == nil {
			t.Errorf("%q is taken for a host", host)
		}
	}
}

package e2e

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"hearsay/e2e/rig"
)

func mustRun(t *testing.T, dir string, env []string, argv ...string) string {
	t.Helper()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, rig.Command(t).Env
	cmd.Env = append(cmd.Env, env...)
	res := rig.Run(t, cmd)
	if res.Code != 0 {
		t.Fatalf("%v: %+v", argv, res)
	}
	return strings.TrimSpace(res.Stdout)
}

func TestTheMainJobRunsFromAnArchiveAndFromAnInstall(t *testing.T) {
	t.Parallel()
	work := t.TempDir()
	source := filepath.Join(work, "source")
	mustRun(t, work, nil, "git", "clone", "--quiet", "file://"+rig.Root(), source)
	commit := mustRun(t, source, nil, "git", "rev-parse", "HEAD")
	// -trimpath only lets the install share the build cache.
	mustRun(t, source, []string{"GOBIN=" + work, "CGO_ENABLED=0", "GOFLAGS=-trimpath"}, "go", "install", "./cmd/hearsay")
	mustRun(t, source, nil, "make", "dist", "VERSION=v0", "DISTFLAGS=-out "+work+" -targets "+runtime.GOOS+"/"+runtime.GOARCH)
	if err := os.RemoveAll(source); err != nil {
		t.Fatal(err)
	}
	folder := "hearsay_v0_" + runtime.GOOS + "_" + runtime.GOARCH
	mustRun(t, work, nil, rig.Need(t, "install coreutils", "sha256sum"), "-c", "SHA256SUMS")
	mustRun(t, work, nil, "tar", "-xzf", folder+".tar.gz")

	for _, binary := range []string{filepath.Join(work, "hearsay"), filepath.Join(work, folder, "hearsay")} {
		empty, address := t.TempDir(), rig.FreeAddr(t)
		base := "http://" + address
		env := []string{"HEARSAY_DATA=data", "HEARSAY_URL=" + base, "HEARSAY_REPO=" + storyRepo, "HOME=" + empty, "XDG_CONFIG_HOME=", "XDG_CACHE_HOME="}
		hearsay := func(line ...string) string { return mustRun(t, empty, env, append([]string{binary}, line...)...) }
		wantAll(t, "the version", hearsay("version"), commit)
		wantAll(t, "the completions", hearsay("completion", "zsh"), "#compdef hearsay")
		hearsay("admin", "team", "add", "payments")
		tokens := map[string]string{}
		for _, role := range []string{"owner", "member"} {
			hearsay("admin", "person", "add", role+"@example.com")
			hearsay("admin", "team", "member", "payments", role+"@example.com", "--role", role)
			tokens[role] = hearsay("admin", "token", "add", role+"@example.com", "--agent", "cli")
		}
		serve := exec.Command(binary, "serve", "--data", "data", "--listen", address, "--model", "none")
		serve.Dir = empty
		server := rig.Background(t, serve)
		rig.Eventually(t, "the server", func() bool { return strings.Contains(server.Output(), "serving") })

		id := rig.NewAgent(t, base, tokens["owner"]).Write(saying("s", "The build requires JDK 17")).Claim.ID
		owner := rig.NewVisitor(t, base)
		page := owner.Follow(owner.Post(hearsay("admin", "link", "owner@example.com"), nil)).Want(http.StatusOK)
		owner.Get(page.Find(`link[rel="stylesheet"]`).AttrOr("href", "/missing")).Want(http.StatusOK)
		owner.Decide(id, "approve").Want(http.StatusSeeOther)
		wantAll(t, "the recall", hearsay("recall", "which JDK?", "--token", tokens["member"]), "APPROVED by owner@example.com", "JDK 17")
		if code := server.Stop(); code != 0 {
			t.Errorf("the server stopped with %d", code)
		}
	}
}

//go:build unix

package client

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestImportStopsOnASignal(t *testing.T) {
	w := connected(t, serveTeam(t), member)
	// A pipe that stays open is a file that takes for ever.
	pipe := filepath.Join(w.Repo, "AGENTS.md")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	cmd := w.Command("hearsay", "import", "--dry-run", "AGENTS.md")
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	reading, err := os.OpenFile(pipe, os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer reading.Close()
	if err := cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 1 {
		t.Errorf("ended with %s", cmd.ProcessState)
	}
	wantIn(t, stderr.String(), "interrupted, and nothing was sent")
}

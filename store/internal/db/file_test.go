package db

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestACopyOnAFullDiskSaysSoAndKeepsTheOldOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "backup")
	if err := os.WriteFile(path, []byte("last night's"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := WriteWhole(path, func(f *os.File) error { return &os.PathError{Op: "write", Path: f.Name(), Err: syscall.ENOSPC} })
	if err == nil || !strings.Contains(err.Error(), "the disk is full, so "+path) {
		t.Errorf("got %v", err)
	}
	left, _ := os.ReadDir(filepath.Dir(path))
	if content, _ := os.ReadFile(path); len(left) != 1 || string(content) != "last night's" {
		t.Errorf("the folder holds %v, and the backup %q", left, content)
	}
}

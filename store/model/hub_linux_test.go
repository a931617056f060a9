package model

import (
	"net/http"
	"syscall"
	"testing"
)

// A limit on the size of files fails a write as a full disk does.
func TestAFullDiskLeavesNoDamagedFile(t *testing.T) {
	const room = 8 << 20
	var before syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: before.Max}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before) })
	h, _ := exampleHub(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, room+1)) })
	wantFailure(t, h, exampleModel, "cannot save the model")
}

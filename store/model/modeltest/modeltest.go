// Package modeltest gives tests the real embedding model.
package modeltest

import (
	"os"
	"testing"

	"hearsay/store/model"
)

// Dir returns the folder of the default model, which it downloads once into the
// user's cache. Where it cannot, it skips the test, or fails it under CI=true.
func Dir(t testing.TB) string {
	t.Helper()
	dir, err := model.UserHub().Fetch(t.Context(), model.Default)
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("the model is not available, and CI skips nothing: %v", err)
	} else if err != nil {
		t.Skipf("SKIPPED: this test needs the real model: %v", err)
	}
	return dir
}

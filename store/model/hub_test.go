package model

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"hearsay/store/model/internal/bert"
)

const exampleModel = "example/model"

var exampleContent = strings.Repeat("weights ", 1000)

// exampleHub serves the same content as every file, but lets a test answer for the weights.
func exampleHub(t *testing.T, weights http.HandlerFunc) (Hub, *atomic.Int64) {
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); weights != nil && path.Base(r.URL.Path) == bert.WeightsFile {
			weights(w, r)
			return
		}
		_, _ = w.Write([]byte(exampleContent))
	}))
	t.Cleanup(server.Close)
	return Hub{Endpoint: server.URL + "/", Caches: []string{t.TempDir()}}, &requests
}

func wantFailure(t *testing.T, h Hub, name, cause string) {
	t.Helper()
	if _, err := h.Fetch(t.Context(), name); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), "--model") {
		t.Errorf("got %v, want %q and a remedy", err, cause)
	}
	_ = filepath.WalkDir(h.Caches[0], func(name string, _ fs.DirEntry, _ error) error {
		if strings.Contains(name, bert.WeightsFile) || strings.HasSuffix(name, partSuffix) {
			t.Errorf("%s was left in the cache", name)
		}
		return nil
	})
}

func TestAModelIsFetchedOnceIntoTheFirstCacheThatCanBeWritten(t *testing.T) {
	h, requests := exampleHub(t, nil)
	notAFolder := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(notAFolder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	writable, progress := h.Caches[0], int64(0)
	h.Caches, h.Progress = []string{notAFolder, writable}, func(_ string, done, _ int64) { progress = done }
	for range 2 {
		dir, err := h.Fetch(t.Context(), exampleModel)
		got, _ := os.ReadFile(filepath.Join(dir, bert.WeightsFile))
		if err != nil || !strings.HasPrefix(dir, writable) || string(got) != exampleContent {
			t.Fatalf("got %d bytes in %s: %v", len(got), dir, err)
		}
	}
	if requests.Load() != int64(len(files)) || progress != int64(len(exampleContent)) {
		t.Errorf("made %d requests and reported %d bytes", requests.Load(), progress)
	}
}

func TestAFailedDownloadLeavesNothingAndCanBeRepeated(t *testing.T) {
	for cause, answer := range map[string]http.HandlerFunc{
		"cut off after 4 bytes": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "1000")
			_, _ = w.Write([]byte("half"))
		},
		"checksum": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Linked-Etag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte("other"))))
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		},
		"a web page": func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write([]byte("<html>Sign in to the proxy</html>"))
		},
		"404 Not Found": http.NotFound,
	} {
		broken, _ := exampleHub(t, answer)
		wantFailure(t, broken, exampleModel, cause)
		working, requests := exampleHub(t, nil)
		working.Caches = broken.Caches
		if _, err := working.Fetch(t.Context(), exampleModel); err != nil || requests.Load() != 1 {
			t.Errorf("after %q: %d requests, %v", cause, requests.Load(), err)
		}
	}
}

func TestTheDefaultModelMustHaveItsPinnedChecksums(t *testing.T) {
	h, _ := exampleHub(t, nil)
	wantFailure(t, h, Default, "checksum")

	// Nor is a cache believed.
	dir := filepath.Join(h.Caches[0], strings.ReplaceAll(Default, "/", "--"))
	for _, name := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(exampleContent), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := h.Fetch(t.Context(), Default); err == nil {
		t.Error("a damaged cache was used")
	}
}

func TestAMirrorsPasswordIsInNoMessage(t *testing.T) {
	h, _ := exampleHub(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	h.Endpoint = strings.Replace(h.Endpoint, "//", "//someone:hunter2@", 1)
	if _, err := h.Fetch(t.Context(), exampleModel); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestAFolderThatHoldsNoModelIsNamedWithTheCause(t *testing.T) {
	const config = `{"model_type": "bert", "hidden_act": "gelu", "hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 1,
		"num_hidden_layers": 1, "max_position_embeddings": 8, "vocab_size": 3, "type_vocab_size": 1}`
	const vocabulary = "[UNK]\n[CLS]\n[SEP]\n"
	header := func(json string) string { return string([]byte{byte(len(json)), 0, 0, 0, 0, 0, 0, 0}) + json }
	for cause, contents := range map[string][]string{
		"config.json":            {},
		"is not JSON":            {"<html>"},
		`of type "t5"`:           {`{"model_type": "t5"}`},
		"sizes":                  {`{"model_type": "bert", "hidden_act": "gelu"}`},
		"vocab.txt lacks":        {config, "[UNK]\n"},
		"not a safetensors file": {config, vocabulary, "version https://git-lfs.github.com/spec/v1"},
		"lacks embeddings":       {config, vocabulary, header(`{}`)},
		"F16":                    {config, vocabulary, header(`{"embeddings.word_embeddings.weight": {"dtype": "F16", "shape": [3, 16]}}`)},
		"cut short":              {config, vocabulary, header(`{"embeddings.word_embeddings.weight": {"dtype": "F32", "shape": [3, 16]}}`)},
	} {
		dir := t.TempDir()
		for i, content := range contents {
			if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := Load(t.Context(), dir); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), dir) {
			t.Errorf("got %v, want %q", err, cause)
		}
	}
}

func TestAFolderIsNotTakenForAName(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.MkdirAll("models/mine", 0o700); err != nil {
		t.Fatal(err)
	}
	for value, want := range map[string]bool{Default: true, exampleModel: true, "models/mine": false, "./a": false, "../a": false, "/a/b": false, "a/..": false, "mine": false} {
		if OnHub(value) != want {
			t.Errorf("%q: on the hub is %v", value, !want)
		}
	}
}

package model

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"hearsay/store/model/internal/bert"
)

// Default is the model that a server uses unless it is told otherwise.
const Default = "sentence-transformers/all-MiniLM-L6-v2"

// A release is the revision of a model to fetch, and its files' SHA-256 where they are known.
type release struct {
	revision  string
	checksums map[string]string
}

func releaseOf(name string) release {
	if name != Default {
		return release{revision: "main"}
	}
	return release{"1110a243fdf4706b3f48f1d95db1a4f5529b4d41", map[string]string{
		bert.ConfigFile:     "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41",
		bert.VocabularyFile: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
		bert.WeightsFile:    "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
	}}
}

var (
	hubName   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w.-]*/\w[\w.-]*$`) })
	sha256Hex = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[0-9a-f]{64}$`) })
)

// OnHub reports whether a --model value names a model on the hub, and not a folder.
func OnHub(value string) bool {
	_, err := os.Stat(value)
	return value == Default || err != nil && hubName().MatchString(value)
}

// A Hub fetches models from Hugging Face or a mirror of it.
type Hub struct {
	// Endpoint is the hub's address; Hugging Face's if empty.
	Endpoint string
	// Caches are the folders to keep models in. The first that can be written is used.
	Caches []string
	// Progress, if set, is told how much of a file has arrived. total is -1 if unknown.
	Progress func(file string, done, total int64)
}

// UserHub is the hub that HF_ENDPOINT names, with the user's cache folder before the others.
func UserHub(otherCaches ...string) Hub {
	h := Hub{Endpoint: os.Getenv("HF_ENDPOINT"), Caches: otherCaches}
	if dir, err := os.UserCacheDir(); err == nil {
		h.Caches = append([]string{filepath.Join(dir, "hearsay", "models")}, otherCaches...)
	}
	return h
}

// Fetch returns the folder that holds a model, after downloading the files that
// no cache has whole. A file gets its name only once it has been checked.
func (h Hub) Fetch(ctx context.Context, name string) (string, error) {
	r, folder := releaseOf(name), strings.ReplaceAll(name, "/", "--")
	for _, cache := range h.Caches {
		if dir := filepath.Join(cache, folder); len(r.missing(dir)) == 0 {
			removeAbandoned(dir)
			return dir, nil
		}
	}
	err := errors.New("there is no cache folder")
	for _, cache := range h.Caches {
		dir := filepath.Join(cache, folder)
		err = h.fill(ctx, dir, name, r)
		if _, unwritable := errors.AsType[*os.PathError](err); !unwritable {
			return dir, err
		}
	}
	return "", fmt.Errorf("cannot save the model: %w; make room or fix the folder's permissions, or give --model a folder that holds it", err)
}

func (r release) missing(dir string) (names []string) {
	for _, name := range files {
		if sum, err := checksum(filepath.Join(dir, name)); err != nil || sum != cmp.Or(r.checksums[name], sum) {
			names = append(names, name)
		}
	}
	return names
}

func (h Hub) fill(ctx context.Context, dir, name string, r release) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	removeAbandoned(dir)
	base := strings.TrimRight(cmp.Or(strings.TrimSpace(h.Endpoint), "https://huggingface.co"), "/")
	for _, file := range r.missing(dir) {
		err := h.download(ctx, base+"/"+name+"/resolve/"+r.revision+"/"+file, filepath.Join(dir, file), r.checksums[file])
		if _, unwritable := errors.AsType[*os.PathError](err); unwritable {
			return err
		}
		if err != nil {
			return fmt.Errorf("cannot download %s of %s: %w; check the name and the network, set HF_ENDPOINT to a mirror, or give --model a folder or none", file, name, err)
		}
	}
	return nil
}

const (
	partSuffix = ".part"
	// stallTime is how long a download may go without a byte.
	stallTime = 2 * time.Minute
)

// removeAbandoned removes what a killed process left. A download under way is written to more often.
func removeAbandoned(dir string) {
	entries, _ := os.ReadDir(dir) // Writing there reports the fault.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasSuffix(entry.Name(), partSuffix) && time.Since(info.ModTime()) > 2*stallTime {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func (h Hub) download(ctx context.Context, from, to, wantSum string) error {
	part, err := os.CreateTemp(filepath.Dir(to), filepath.Base(to)+".*"+partSuffix)
	if err != nil {
		return err
	}
	defer os.Remove(part.Name())
	defer part.Close()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stalled := time.AfterFunc(stallTime, func() { cancel(errors.New("nothing arrived for " + stallTime.String())) })
	defer stalled.Stop()

	res, err := get(ctx, from) //nolint:bodyclose // It is closed below.
	if err != nil {
		return err
	}
	defer res.Body.Close()
	sum, done := sha256.New(), int64(0)
	count := writerFunc(func(p []byte) (int, error) {
		stalled.Reset(stallTime)
		if done += int64(len(p)); h.Progress != nil {
			h.Progress(filepath.Base(to), done, res.ContentLength)
		}
		return len(p), nil
	})
	if _, err := io.Copy(io.MultiWriter(part, sum, count), res.Body); err != nil {
		return fmt.Errorf("the download was cut off after %d bytes: %w", done, err)
	}
	if got := hex.EncodeToString(sum.Sum(nil)); got != cmp.Or(wantSum, announcedSum(res), got) {
		return fmt.Errorf("its checksum is %s and should be %s, so it was discarded", got, cmp.Or(wantSum, announcedSum(res)))
	}
	if err := errors.Join(part.Sync(), part.Close()); err != nil {
		return err
	}
	return os.Rename(part.Name(), to)
}

func get(ctx context.Context, address string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("HF_ENDPOINT is not an address")
	}
	res, err := http.DefaultClient.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// The whole address may hold a mirror's password, or a signature.
		return nil, fmt.Errorf("%s: %s", req.URL.Host, failure.Err.Error())
	}
	if err == nil && res.StatusCode != http.StatusOK {
		res.Body.Close()
		return nil, fmt.Errorf("%s answered %s", req.URL.Host, res.Status)
	}
	// A model without a pinned checksum would otherwise be cached as a proxy's sign-in page.
	if err == nil && strings.HasPrefix(res.Header.Get("Content-Type"), "text/html") {
		res.Body.Close()
		return nil, fmt.Errorf("%s answered with a web page", req.URL.Host)
	}
	return res, err
}

// announcedSum is the SHA-256 that the hub gives for a large file, before it redirects to it.
func announcedSum(res *http.Response) string {
	for ; res != nil; res = res.Request.Response {
		if tag := strings.Trim(res.Header.Get("X-Linked-Etag"), `"`); sha256Hex().MatchString(tag) {
			return tag
		}
	}
	return ""
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hearsay/review"
	"hearsay/web/wire"
)

// maxUnsent bounds what a long outage can leave on the disk.
const maxUnsent = 500

// outageError marks a failure that says nothing against the request itself.
type outageError struct{ error }

func (o outageError) Unwrap() error { return o.error }

// IsOutage reports whether the same call may succeed later.
func IsOutage(err error) bool {
	if problem, ok := errors.AsType[*wire.Problem](err); ok {
		return problem.Status >= http.StatusInternalServerError || problem.Status == http.StatusTooManyRequests
	}
	return errors.As(err, &outageError{})
}

// Unsent is a write that did not reach its server. It is kept with the user's
// settings, since a cache may be emptied at any time.
type Unsent struct {
	URL string `json:"url"`
	// Writer is a hash of the token, or "" for the saved login, which may be renewed.
	Writer string `json:"writer,omitempty"`
	// Key is the first attempt's Idempotency-Key, in case that did arrive.
	Key string `json:"key"`
	// Body is redacted.
	Body json.RawMessage `json:"body"`
	At   time.Time       `json:"at"`
	// Refusal is why the server would not store it. It is then not sent again.
	Refusal string `json:"refusal,omitempty"`

	Path string `json:"-"`
}

// Text returns what the claim says.
func (u Unsent) Text() string {
	args, _ := ParseArguments(u.Body) // A damaged body says nothing.
	return args.Text("text")
}

func unsentDir() (string, error) {
	config, err := ConfigPath()
	return filepath.Join(filepath.Dir(config), "unsent"), err
}

// ListUnsent returns the kept writes for every server, oldest first.
func ListUnsent() (list []Unsent) {
	dir, err := unsentDir()
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(dir) // Without the folder, nothing was kept.
	for _, entry := range entries {
		u := Unsent{Path: filepath.Join(dir, entry.Name())}
		content, err := os.ReadFile(u.Path)
		if err != nil || !strings.HasSuffix(u.Path, ".json") {
			continue
		}
		if json.Unmarshal(content, &u) != nil {
			u.Refusal = "its file is damaged"
		}
		list = append(list, u)
	}
	slices.SortFunc(list, func(a, b Unsent) int { return a.At.Compare(b.At) })
	return list
}

func (u Unsent) save() error {
	content, err := json.Marshal(u)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(u.Path), 0o700)
	}
	if err != nil {
		return err
	}
	return WriteFile(u.Path, content, 0o600)
}

func (l *Link) writer() string {
	if l.savedLogin {
		return ""
	}
	return digest([]byte(l.Token))[:32]
}

// Remember posts a claim, after any that were kept. In an outage it keeps this one too.
func (l *Link) Remember(ctx context.Context, req wire.WriteRequest) (out wire.WriteResponse, err error) {
	key := rand.Text()
	if _, err = l.SendUnsent(ctx); !IsOutage(err) {
		err = l.do(ctx, http.MethodPost, "/claims", http.Header{"Idempotency-Key": {key}}, req, &out)
	}
	return out, l.Keep(req, key, err)
}

// Keep saves a write that failed in an outage, and adds that to its error. Any
// other error is returned as it is.
func (l *Link) Keep(req wire.WriteRequest, key string, cause error) error {
	// A witness's answer would come after its blind run was over.
	if !IsOutage(cause) || l.Witness != nil || strings.TrimSpace(req.Text) == "" {
		return cause
	}
	if err := l.keep(req, key); err != nil {
		return fmt.Errorf("%w. Nor could it be kept for later: %w", cause, err)
	}
	return fmt.Errorf("%w. The claim is kept on this machine and will be sent later, when the server answers, so do not write it again. "+
		"`hearsay doctor` lists what waits", cause)
}

func (l *Link) keep(req wire.WriteRequest, key string) error {
	// No agent will be there to read the answer.
	req.Ack, req.Compare, req.Session = nil, false, cmp.Or(req.Session, review.NoSession)
	body, err := json.Marshal(req)
	if err == nil {
		body, err = Redacted(body)
	}
	dir, dirErr := unsentDir()
	if err = errors.Join(err, dirErr); err != nil {
		return err
	}
	// The name follows from the content, so that an agent's retry is kept only once.
	name := digest(slices.Concat([]byte(l.URL+"\n"+l.writer()+"\n"), body))[:16] + ".json"
	u := Unsent{URL: l.URL, Writer: l.writer(), Key: key, Body: body, At: time.Now(), Path: filepath.Join(dir, name)}
	switch kept := ListUnsent(); {
	case slices.ContainsFunc(kept, func(k Unsent) bool { return k.Path == u.Path && k.Refusal == "" }):
		return nil
	case len(kept) >= maxUnsent:
		return fmt.Errorf("%d writes already wait in %s", len(kept), dir)
	}
	return u.save()
}

// SendUnsent sends this person's kept writes in order, and returns those that
// arrived. It stops at an error that would meet the rest as well. Two processes
// may send one write, and its key makes that one claim.
func (l *Link) SendUnsent(ctx context.Context) (sent []Unsent, err error) {
	for _, u := range ListUnsent() {
		if u.URL != l.URL || u.Writer != l.writer() || u.Refusal != "" || l.Witness != nil {
			continue
		}
		err := l.do(ctx, http.MethodPost, "/claims", http.Header{"Idempotency-Key": {u.Key}, "Prefer": {wire.PreferMinimal}}, u.Body, &wire.WriteResponse{})
		problem, refused := errors.AsType[*wire.Problem](err)
		switch {
		// A key that was used shows that the first attempt arrived.
		case err == nil || refused && problem.Field == "Idempotency-Key":
			os.Remove(u.Path)
			sent = append(sent, u)
		case !refused || IsOutage(err) || problem.Status == http.StatusUnauthorized:
			return sent, err
		default:
			// The later lines of a refusal quote other people's claims.
			u.Refusal, _, _ = strings.Cut(problem.Detail, "\n")
			if err := u.save(); err != nil {
				return sent, err
			}
		}
	}
	return sent, nil
}

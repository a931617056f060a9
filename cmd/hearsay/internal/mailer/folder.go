package mailer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	netmail "net/mail"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	gomail "github.com/wneessen/go-mail"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store"
)

// folder keeps mail as files, for a server with no SMTP.
type folder struct {
	dir string
	// swept is how many erased claims the last sweep knew of.
	swept atomic.Int64
}

func (f *folder) String() string { return f.dir }

// deliver names the file for the mail, so that a second attempt replaces the
// first, and renames it into place, so that nobody reads half of it.
func (f *folder) deliver(_ context.Context, m readmodel.Mail, msg *gomail.Msg) error {
	var content bytes.Buffer
	if _, err := msg.WriteTo(&content); err != nil {
		return err
	}
	name := filepath.Join(f.dir, fmt.Sprintf("%s-%010d-%s.eml", m.QueuedAt.Format("20060102T150405"), m.Seq, m.Kind))
	err := os.MkdirAll(f.dir, 0o700)
	if err == nil {
		err = client.WriteFile(name, content.Bytes(), 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot write to the mail folder: %w", err)
	}
	return nil
}

// sweep deletes the files that quote a claim which has been erased.
func (f *folder) sweep(ctx context.Context, db *store.Store) error {
	erased, err := db.Outbox.ErasedClaims(ctx)
	if err != nil || int64(len(erased)) == f.swept.Load() {
		return err
	}
	entries, err := os.ReadDir(f.dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, entry := range entries {
		if name := filepath.Join(f.dir, entry.Name()); filepath.Ext(name) == ".eml" && quotes(name, erased) {
			err = errors.Join(err, os.Remove(name))
		}
	}
	if err == nil {
		f.swept.Store(int64(len(erased)))
	}
	return err
}

// quotes is false for a file that is no mail.
func quotes(name string, claims []review.ClaimID) bool {
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	msg, err := netmail.ReadMessage(file)
	return err == nil && slices.ContainsFunc(strings.Fields(msg.Header.Get(claimsHeader)), func(id string) bool {
		return slices.Contains(claims, review.ClaimID(id))
	})
}

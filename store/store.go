// Package store holds the use cases on claims: write, recall, decide, import,
// check and the jobs. Each proposes before the write lock, loads the facts that a
// rule in package review needs, asks the rule, and applies the answer with its
// event and its mail. The same code runs on SQLite and PostgreSQL.
package store

import (
	"context"
	"errors"
	"time"

	"hearsay/review"
	"hearsay/store/account"
	"hearsay/store/backup"
	"hearsay/store/erase"
	"hearsay/store/internal/changes"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
	"hearsay/store/notify"
	"hearsay/store/report"
	"hearsay/store/repos"
)

// Options says where a store lives.
type Options = db.Options

// FileName is the SQLite file inside the data folder.
const FileName = db.FileName

// Store is safe for concurrent use, also beside other processes on its database.
type Store struct {
	Accounts *account.Service
	Reports  *report.Service
	Outbox   *notify.Service
	Backups  *backup.Service
	Eraser   *erase.Service
	Repos    *repos.Service
	data     *claims.DB
}

// Open connects to the database, creating or migrating it as needed.
func Open(ctx context.Context, o Options) (*Store, error) {
	data, err := claims.Open(ctx, o)
	if err != nil {
		return nil, err
	}
	s := &Store{Accounts: account.New(data), Reports: report.New(data), Outbox: notify.New(data), Backups: backup.New(data.DB),
		Eraser: erase.New(data), Repos: repos.New(data), data: data}
	if err := s.Repos.UpgradeKeys(ctx); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// Close finishes the writes under way and disconnects.
func (s *Store) Close() error { return s.data.Close() }

// Now reads the store's clock.
func (s *Store) Now() time.Time { return s.data.Now() }

// Ready reports whether the database answers.
func (s *Store) Ready(ctx context.Context) error {
	return s.read(ctx, func(*tx) error { return nil })
}

// LoadIndex builds the index without holding the write lock. A server calls it
// once before it takes requests; elsewhere the index is built when first needed.
func (s *Store) LoadIndex(ctx context.Context) error { return s.data.Read(ctx, (*claims.Tx).NeedIndex) }

// Delivered counts the deliveries that this process has committed.
func (s *Store) Delivered() int64 { return s.data.Delivered.Load() }

// BaseURL returns the address that a server last served at, or "".
func (s *Store) BaseURL(ctx context.Context) (url string, err error) {
	_, err = s.data.Lookup(ctx, `SELECT base_url FROM counter`, nil, &url)
	return url, err
}

// SetBaseURL records where the server can be reached.
func (s *Store) SetBaseURL(ctx context.Context, url string) error {
	return s.write(ctx, func(t *tx) error { return t.Exec(`UPDATE counter SET base_url = ?`, url) })
}

// Directory returns the current people, teams and repositories.
func (s *Store) Directory(ctx context.Context) (*review.Directory, error) {
	return view(ctx, s, func(t *tx) (*review.Directory, error) { return t.Dir, nil })
}

// Claim returns a claim that a signed-in person may see.
func (s *Store) Claim(ctx context.Context, viewer review.PersonID, id review.ClaimID) (*review.Claim, error) {
	return view(ctx, s, func(t *tx) (*review.Claim, error) { return t.Readable(viewer, id) })
}

// tx is a transaction as one use case has it.
type tx struct{ *changes.Tx }

func (s *Store) read(ctx context.Context, fn func(*tx) error) error {
	return s.data.Read(ctx, func(t *claims.Tx) error { return fn(&tx{changes.In(t)}) })
}

// write may run fn more than once, so fn must only assign its results.
func (s *Store) write(ctx context.Context, fn func(*tx) error) error {
	return s.data.Write(ctx, func(t *claims.Tx) error { return fn(&tx{changes.In(t)}) })
}

func (s *Store) writeRecall(ctx context.Context, fn func(*tx) error) error {
	return s.data.WriteRecall(ctx, func(t *claims.Tx) error { return fn(&tx{changes.In(t)}) })
}

func view[T any](ctx context.Context, s *Store, fn func(*tx) (T, error)) (T, error) {
	return db.Result(ctx, s.read, fn)
}

func update[T any](ctx context.Context, s *Store, fn func(*tx) (T, error)) (T, error) {
	return db.Result(ctx, s.write, fn)
}

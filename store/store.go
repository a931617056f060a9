// Package store remembers. Each change is one transaction that loads what a
// rule in package review needs, asks the rule, and writes the new standing with
// its event and its mail. The same code runs on SQLite and PostgreSQL.
package store

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"hearsay/review"
	"hearsay/review/search"
)

// Options says where a store lives.
type Options struct {
	// Dir holds the SQLite file, unless URL names a PostgreSQL database.
	Dir, URL string
	// Now is the clock. It dates things and never orders them.
	Now func() time.Time
	Log *slog.Logger
}

// Store is safe for concurrent use, also beside other processes on its database.
type Store struct {
	engine  *engine
	readers *sql.DB
	// lookups runs the few statements that precede every API call.
	lookups *statements
	writer  *writer
	now     func() time.Time
	log     *slog.Logger

	// index only proposes claims; a transaction decides who gets them.
	index *search.Index
	// indexed is the last event on a claim that the index holds, or unindexed.
	indexed   atomic.Int64
	directory atomic.Pointer[snapshot]
	delivered atomic.Int64
	// graph is nil until a server has read the log.
	graph  atomic.Pointer[graph]
	logins waitingLogins
}

// Open connects to the database, creating or migrating it as needed.
func Open(ctx context.Context, o Options) (*Store, error) {
	s := &Store{now: o.Now, log: o.Log, index: search.New()}
	if s.now == nil {
		s.now = time.Now
	}
	if s.log == nil {
		s.log = slog.New(slog.DiscardHandler)
	}
	s.indexed.Store(unindexed)

	var writers *sql.DB
	var err error
	if s.engine, writers, s.readers, err = connect(ctx, o); err != nil {
		return nil, err
	}
	if err := s.migrate(ctx, writers); err != nil {
		return nil, errors.Join(err, writers.Close(), s.readers.Close())
	}
	s.lookups = &statements{on: s.readers}
	s.writer = startWriter(s, writers)
	return s, nil
}

// Close finishes the writes under way and disconnects.
func (s *Store) Close() error {
	// The last connection to close folds SQLite's log back into its file.
	return errors.Join(s.readers.Close(), s.writer.stop())
}

// Now reads the store's clock.
func (s *Store) Now() time.Time { return s.now().UTC().Truncate(time.Millisecond) }

// Ready reports whether the database answers.
func (s *Store) Ready(ctx context.Context) error {
	return s.read(ctx, func(*tx) error { return nil })
}

// BaseURL returns the address that a server last served at, or "".
func (s *Store) BaseURL(ctx context.Context) (url string, err error) {
	err = s.read(ctx, func(t *tx) error {
		_, err := t.one(`SELECT base_url FROM counter`, nil, &url)
		return err
	})
	return url, err
}

// SetBaseURL records where the server can be reached.
func (s *Store) SetBaseURL(ctx context.Context, url string) error {
	return s.write(ctx, func(t *tx) error { return t.exec(`UPDATE counter SET base_url = ?`, url) })
}

// read runs fn on one consistent snapshot of the database.
func (s *Store) read(ctx context.Context, fn func(*tx) error) error {
	sqlTx, err := s.readers.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: s.engine.snapshot})
	if err != nil {
		return s.failure(err)
	}
	defer sqlTx.Rollback()
	t := &tx{s: s, ctx: ctx, on: sqlTx, now: s.Now()}
	_, err = t.one(`SELECT seq, claims_seq, directory_seq FROM counter`, nil, &t.seq, &t.claimsSeq, &t.directorySeq)
	if err == nil {
		err = t.useDirectory()
	}
	if err == nil {
		err = fn(t)
	}
	return s.failure(err)
}

// glance is read without a snapshot, for one statement. It is much cheaper, and
// fn has neither the clock nor the directory.
func (s *Store) glance(ctx context.Context, fn func(*tx) error) error {
	// Watching a context costs a goroutine, which a local read is not worth.
	ctx = context.WithoutCancel(ctx)
	if s.engine.patience > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.engine.patience)
		defer cancel()
	}
	return s.failure(fn(&tx{s: s, ctx: ctx, on: s.lookups}))
}

// lookup glances at one row.
func (s *Store) lookup(ctx context.Context, query string, values args, targets ...any) (found bool, err error) {
	err = s.glance(ctx, func(t *tx) (err error) {
		found, err = t.one(query, values, targets...)
		return err
	})
	return found, err
}

// write runs fn in a write transaction and returns once that is on disk. fn
// may share the transaction with others and may be run again, so it must only
// assign its results, never accumulate into them.
func (s *Store) write(ctx context.Context, fn func(*tx) error) error {
	return s.failure(s.writer.do(&job{ctx: ctx, run: fn}))
}

// writeRecall is write for work that reads no session's log but its own.
func (s *Store) writeRecall(ctx context.Context, fn func(*tx) error) error {
	return s.failure(s.writer.do(&job{ctx: ctx, run: fn, recall: true}))
}

// view and update are read and write for a function with a result.
func view[T any](ctx context.Context, s *Store, fn func(*tx) (T, error)) (T, error) {
	return result(ctx, s.read, fn)
}

func update[T any](ctx context.Context, s *Store, fn func(*tx) (T, error)) (T, error) {
	return result(ctx, s.write, fn)
}

func result[T any](ctx context.Context, run func(context.Context, func(*tx) error) error, fn func(*tx) (T, error)) (T, error) {
	var out, none T
	err := run(ctx, func(t *tx) (err error) {
		out, err = fn(t)
		return err
	})
	if err != nil {
		return none, err
	}
	return out, nil
}

// failure passes refusals on, and marks a database that is away, busy or full
// as something to retry.
func (s *Store) failure(err error) error {
	if err == nil || review.CodeOf(err) != "" || !s.engine.passing(err) {
		return err
	}
	refusal := review.Refuse(review.Unavailable, "The database is unreachable, busy or full.").Try("Try again in a moment.")
	refusal.Err = err
	return refusal
}

// Package db runs transactions on SQLite or PostgreSQL. It has the one writer,
// the readers and all that differs between the engines, and knows no claim.
package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"hearsay/migrations"
	"hearsay/review"
)

// Options says where a database lives.
type Options struct {
	// Dir holds the SQLite file, unless URL names a PostgreSQL database.
	Dir, URL string
	// Now is the clock. It dates things and never orders them.
	Now func() time.Time
	Log *slog.Logger
}

// DB is safe for concurrent use, also beside other processes on its database.
type DB struct {
	Log              *slog.Logger
	engine           *engine
	writers, readers *sql.DB
	// lookups runs the few statements that precede every API call.
	lookups *statements
	now     func() time.Time
	// checkpointing is held while SQLite's log is folded back into its file.
	checkpointing sync.Mutex
}

// Open connects to the database, creating or migrating it as needed.
func Open(ctx context.Context, o Options) (*DB, error) {
	all, err := migrations.All()
	if err != nil {
		return nil, err
	}
	return OpenAt(ctx, o, all)
}

// OpenAt is Open for the schema that some migrations make.
func OpenAt(ctx context.Context, o Options, steps []migrations.Migration) (*DB, error) {
	d := &DB{now: o.Now, Log: o.Log}
	if d.now == nil {
		d.now = time.Now
	}
	if d.Log == nil {
		d.Log = slog.New(slog.DiscardHandler)
	}
	var err error
	if d.engine, d.writers, d.readers, err = connect(ctx, o); err != nil {
		return nil, err
	}
	if err := d.migrate(ctx, steps); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	d.lookups = &statements{on: d.readers}
	return d, nil
}

// Close disconnects. The last connection to close folds SQLite's log back into its file.
func (d *DB) Close() error {
	d.checkpointing.Lock()
	defer d.checkpointing.Unlock()
	return errors.Join(d.readers.Close(), d.writers.Close())
}

// Now reads the clock.
func (d *DB) Now() time.Time { return d.now().UTC().Truncate(time.Millisecond) }

// File is the SQLite file, or "" on PostgreSQL.
func (d *DB) File() string { return d.engine.file }

// Snapshot runs fn on one consistent view of the database.
func (d *DB) Snapshot(ctx context.Context, fn func(*Tx) error) error {
	sqlTx, err := d.readers.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: d.engine.snapshot})
	if err != nil {
		return d.failure(err)
	}
	defer sqlTx.Rollback()
	return d.failure(fn(&Tx{engine: d.engine, ctx: ctx, on: sqlTx, Now: d.Now()}))
}

// ReadOne is Snapshot for one statement. It is much cheaper, and fn has no clock.
func (d *DB) ReadOne(ctx context.Context, fn func(*Tx) error) error {
	// Watching a context costs a goroutine, which a local read is not worth.
	ctx, cancel := d.engine.bounded(context.WithoutCancel(ctx))
	defer cancel()
	return d.failure(fn(&Tx{engine: d.engine, ctx: ctx, on: d.lookups}))
}

// Lookup reads one row.
func (d *DB) Lookup(ctx context.Context, query string, values Args, targets ...any) (bool, error) {
	return Result(ctx, d.ReadOne, func(t *Tx) (bool, error) { return t.One(query, values, targets...) })
}

// WriteAlone runs one long write transaction outside the writer and its time limit.
func (d *DB) WriteAlone(ctx context.Context, fn func(*Tx) error) error {
	sqlTx, err := d.writers.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer sqlTx.Rollback()
	if err := fn(&Tx{engine: d.engine, ctx: ctx, on: &statements{on: sqlTx}}); err != nil {
		return err
	}
	return sqlTx.Commit()
}

// Scrub removes the deleted text that lingers in free pages and in the write-ahead log.
func (d *DB) Scrub(ctx context.Context) error {
	d.checkpointing.Lock()
	defer d.checkpointing.Unlock()
	for _, statement := range d.engine.scrub {
		if _, err := d.writers.ExecContext(ctx, statement); err != nil {
			return d.failure(fmt.Errorf("scrub the database's files: %w", err))
		}
	}
	return nil
}

// Result runs a function that has a result in a transaction of run's.
func Result[T, R any](ctx context.Context, run func(context.Context, func(T) error) error, fn func(T) (R, error)) (R, error) {
	var out, none R
	err := run(ctx, func(t T) (err error) {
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
func (d *DB) failure(err error) error {
	if err == nil || review.CodeOf(err) != "" || !d.engine.temporary(err) {
		return err
	}
	refusal := review.Refuse(review.Unavailable, "The database is unreachable, busy or full.").Try("Try again in a moment.")
	refusal.Err = err
	return refusal
}

// bounded limits a transaction where a lost peer could hang it.
func (e *engine) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if e.timeout == 0 {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, e.timeout)
}

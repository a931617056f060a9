// Package claims stores claims with their events, and keeps a cache and a search
// index in step with them. It decides nothing.
package claims

import (
	"context"
	"sync/atomic"
	"time"

	"hearsay/review"
	"hearsay/review/search"
	"hearsay/store/internal/db"
)

// DB is a database with what one process keeps of it in memory.
type DB struct {
	*db.DB
	// Index only proposes claims; a transaction decides who gets them.
	Index *search.Index
	// Delivered counts the deliveries that this process has committed.
	Delivered atomic.Int64

	writer *db.Writer[*Tx]
	cache  *cache
	model  *modelRunner
	// indexed is the last event on a claim that the index holds, or unindexed.
	indexed   atomic.Int64
	directory atomic.Pointer[snapshot]
	// tallied is when reach was last counted up, busy when a batch was last
	// large, and idle fires if some counting is owed. They are the writer's.
	tallied, busy time.Time
	idle          *time.Timer
}

// Open connects to the database, creating or migrating it as needed.
func Open(ctx context.Context, o db.Options) (*DB, error) {
	base, err := db.Open(ctx, o)
	if err != nil {
		return nil, err
	}
	d := &DB{DB: base, Index: search.New(), cache: newCache(), model: newModelRunner()}
	d.indexed.Store(unindexed)
	d.writer = db.NewWriter(base, d.beginWrite)
	d.idle = time.AfterFunc(time.Hour, func() {
		_ = d.Write(context.Background(), func(*Tx) error { return nil }) // The next write makes up for it.
	})
	d.idle.Stop()
	return d, nil
}

// Close finishes the writes under way and disconnects.
func (d *DB) Close() error {
	d.writer.Stop()
	d.idle.Stop()
	return d.DB.Close()
}

// Tx is one transaction, with one reading of the clock and of the directory.
type Tx struct {
	*db.Tx
	DB  *DB
	Dir *review.Directory
	// Seq is the position in the server-wide sequence, and the others those of
	// the last event on a claim and on the directory.
	Seq, ClaimsSeq, DirectorySeq review.Seq
	// DraftVector is what the model made of the text of the write that a read transaction proposes for.
	DraftVector search.Vector

	// Writing is set in a write transaction, to which the rest belongs.
	Writing bool
	Log     PendingLog
	// bumped holds the claims whose version this piece of work has raised.
	bumped map[review.ClaimID]bool
	// adopted holds the claims that were preloaded for the current job.
	adopted Preloaded
}

// Next takes the next position in the sequence.
func (t *Tx) Next() review.Seq {
	t.Seq++
	return t.Seq
}

// Read runs fn on one consistent snapshot of the database.
func (d *DB) Read(ctx context.Context, fn func(*Tx) error) error {
	return d.Snapshot(ctx, func(base *db.Tx) error {
		t := &Tx{Tx: base, DB: d}
		if err := t.start(`SELECT seq, claims_seq, directory_seq FROM counter`); err != nil {
			return err
		}
		return fn(t)
	})
}

func (t *Tx) start(counter string) error {
	if _, err := t.One(counter, nil, &t.Seq, &t.ClaimsSeq, &t.DirectorySeq); err != nil {
		return err
	}
	return t.useDirectory()
}

// Write runs fn in the writer, under the terms of db.Writer.Do.
func (d *DB) Write(ctx context.Context, fn func(*Tx) error) error {
	return d.WriteRecall(ctx, func(t *Tx) error {
		if err := t.FlushLog(); err != nil {
			return err
		}
		t.Writes = 0
		return fn(t)
	})
}

// WriteRecall is Write for work that reads no session's log but its own.
func (d *DB) WriteRecall(ctx context.Context, fn func(*Tx) error) error {
	return d.writer.Do(ctx, func(t *Tx) error {
		t.bumped = nil
		return fn(t)
	})
}

// View is Read for a function with a result.
func View[T any](ctx context.Context, d *DB, fn func(*Tx) (T, error)) (T, error) {
	return db.Result(ctx, d.Read, fn)
}

// Update is Write for a function with a result.
func Update[T any](ctx context.Context, d *DB, fn func(*Tx) (T, error)) (T, error) {
	return db.Result(ctx, d.Write, fn)
}

// beginWrite advances the counter and holds it, which makes the sequence the commit order.
func (d *DB) beginWrite(base *db.Tx) (*Tx, error) {
	t := &Tx{Tx: base, DB: d, Writing: true, Log: PendingLog{Sessions: map[review.SessionID]bool{}, Gained: Gains{}}}
	if err := t.start(`UPDATE counter SET seq = seq + 1 RETURNING seq, claims_seq, directory_seq`); err != nil {
		return nil, err
	}
	t.Now = d.Now()
	return t, t.follow()
}

// Finish writes what the batch's jobs left pending, and the counter.
func (t *Tx) Finish(jobs int) error {
	d := t.DB
	// Even a busy server has small batches between its large ones.
	if jobs >= busyBatch {
		d.busy = time.Now()
	}
	putOff := time.Since(d.busy) < tallyIdle && time.Since(d.tallied) < tallyEvery
	if putOff {
		d.idle.Reset(tallyIdle)
	} else {
		d.idle.Stop()
		d.tallied = time.Now()
	}
	if err := t.FlushLog(); err != nil {
		return err
	}
	if err := t.tally(putOff); err != nil {
		return err
	}
	return t.Exec(`UPDATE counter SET seq = ?, claims_seq = ?, directory_seq = ?`, t.Seq, t.ClaimsSeq, t.DirectorySeq)
}

// Committed publishes what the transaction changed.
func (t *Tx) Committed() {
	t.followed()
	t.DB.model.wake(t.ClaimsSeq)
	t.DB.Delivered.Add(int64(t.Log.Delivered))
	t.DB.publish(&snapshot{Directory: t.Dir, seq: t.DirectorySeq})
}

// DirectoryAt returns a directory that is no older than seq.
func (d *DB) DirectoryAt(ctx context.Context, seq review.Seq) (*review.Directory, error) {
	if last := d.directory.Load(); last != nil && last.seq >= seq {
		return last.Directory, nil
	}
	return View(ctx, d, func(t *Tx) (*review.Directory, error) { return t.Dir, nil })
}

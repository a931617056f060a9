package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"hearsay/review"
)

// A batch ends at whichever limit comes first, which bounds how long it holds
// the write lock. Past the queue's length, requests are shed.
const (
	batchJobs   = 64
	batchTime   = 50 * time.Millisecond
	queueLength = 512
)

// Batch is what the jobs of one write transaction share.
type Batch interface {
	// Finish runs after the last of some jobs, and Committed once they are on disk.
	Finish(jobs int) error
	Committed()
}

// Writer runs all of a process's writes on one connection, and commits the ones
// that wait together, so that they share one flush to disk.
type Writer[B Batch] struct {
	db           *DB
	newBatch     func(*Tx) (B, error)
	conn         *sql.Conn
	stmts        *statements
	checkpointed time.Time

	mu      sync.RWMutex
	stopped bool
	jobs    chan *job[B]
	done    chan struct{}
}

type job[B Batch] struct {
	ctx  context.Context
	run  func(B) error
	err  error
	done chan struct{}
}

// NewWriter starts a writer, which calls newBatch as each transaction begins.
func NewWriter[B Batch](d *DB, newBatch func(*Tx) (B, error)) *Writer[B] {
	w := &Writer[B]{db: d, newBatch: newBatch, checkpointed: time.Now(), jobs: make(chan *job[B], queueLength), done: make(chan struct{})}
	go func() {
		defer close(w.done)
		for j := range w.jobs {
			w.commit(j, true)
		}
		w.disconnect()
	}()
	return w
}

// Stop finishes the writes under way.
func (w *Writer[B]) Stop() {
	w.mu.Lock()
	if !w.stopped {
		w.stopped = true
		close(w.jobs)
	}
	w.mu.Unlock()
	<-w.done
}

// Do runs fn in a write transaction and returns once that is on disk, even if
// ctx ends meanwhile. fn may share the transaction with others and may be run
// again, so it must only assign its results, never accumulate into them.
func (w *Writer[B]) Do(ctx context.Context, fn func(B) error) error {
	j := &job[B]{ctx: ctx, run: fn, done: make(chan struct{})}
	if !w.enqueue(j) {
		return review.Refuse(review.Unavailable, "The server has more work than it can take.").Try("Try again in a moment.")
	}
	<-j.done
	return w.db.failure(j.err)
}

func (w *Writer[B]) enqueue(j *job[B]) bool {
	w.mu.RLock()
	defer w.mu.RUnlock()
	if w.stopped {
		return false
	}
	select {
	case w.jobs <- j:
		return true
	default:
		return false
	}
}

// commit runs a job, with others that are waiting if it may gather, and
// answers them all. A job that fails halfway spoils the transaction, and then
// each job runs again alone.
func (w *Writer[B]) commit(first *job[B], gather bool) {
	ctx, cancel := w.db.engine.bounded(context.Background())
	defer cancel()
	jobs := []*job[B]{first}
	t, batch, err := w.begin(ctx)
	if err != nil && w.conn != nil && w.db.engine.file == "" {
		// The connection may have died while idle.
		w.disconnect()
		t, batch, err = w.begin(ctx)
	}
	if err != nil && gather {
		// Those who waited behind a database that is away would each wait again.
		for j := w.waiting(); j != nil; j = w.waiting() {
			jobs = append(jobs, j)
		}
	}
	spoiled := false
	for j, started := first, time.Now(); err == nil; jobs = append(jobs, j) {
		if spoiled = !j.runIn(t, batch); spoiled {
			err = j.err
			break
		}
		if !gather || len(jobs) == batchJobs || time.Since(started) > batchTime {
			break
		}
		if j = w.waiting(); j == nil {
			break
		}
	}
	if err == nil {
		err = w.finish(t, batch, len(jobs))
	}
	if err != nil {
		w.rollback(ctx)
	}
	for _, j := range jobs {
		if spoiled && len(jobs) > 1 {
			w.commit(j, false)
			continue
		}
		if err != nil {
			j.err = err
		}
		close(j.done)
	}
}

func (w *Writer[B]) waiting() *job[B] {
	select {
	case j := <-w.jobs:
		return j
	default:
		return nil
	}
}

// runIn reports whether the transaction can still be committed.
func (j *job[B]) runIn(t *Tx, batch B) (sound bool) {
	if j.err = j.ctx.Err(); j.err != nil {
		return true
	}
	defer func() {
		if p := recover(); p != nil {
			j.err, sound = fmt.Errorf("panic in a write: %v\n%s", p, debug.Stack()), false
		}
	}()
	t.Writes = 0
	j.err = review.FirstError(j.run(batch), t.failed)
	return j.err == nil || t.Writes == 0 && t.failed == nil && review.CodeOf(j.err) != ""
}

func (w *Writer[B]) begin(ctx context.Context) (t *Tx, batch B, err error) {
	if w.conn == nil {
		if w.conn, err = w.db.writers.Conn(ctx); err != nil {
			return nil, batch, err
		}
		w.stmts = &statements{on: w.conn}
	}
	t = &Tx{engine: w.db.engine, ctx: ctx, on: w.stmts}
	if err = t.Exec(w.db.engine.begin); err == nil {
		batch, err = w.newBatch(t)
	}
	return t, batch, err
}

func (w *Writer[B]) finish(t *Tx, batch B, jobs int) error {
	if err := batch.Finish(jobs); err != nil {
		return err
	}
	if err := t.Exec("COMMIT"); err != nil {
		return err
	}
	batch.Committed()
	w.checkpoint()
	return nil
}

// checkpoint works beside the writer, so that SQLite's own checkpoints, which
// stall a commit, find little left to do.
func (w *Writer[B]) checkpoint() {
	const every = 400 * time.Millisecond
	if w.db.engine.checkpoint == "" || time.Since(w.checkpointed) < every || !w.db.checkpointing.TryLock() {
		return
	}
	w.checkpointed = time.Now()
	go func() {
		defer w.db.checkpointing.Unlock()
		_, _ = w.db.writers.Exec(w.db.engine.checkpoint) // The next one makes up for it.
	}()
}

func (w *Writer[B]) rollback(ctx context.Context) {
	if w.conn == nil {
		return
	}
	if _, err := w.conn.ExecContext(ctx, "ROLLBACK"); err != nil {
		w.disconnect()
	}
}

// disconnect discards the connection, whatever state it is in.
func (w *Writer[B]) disconnect() {
	if w.conn != nil {
		w.stmts.close()
		_ = w.conn.Raw(func(any) error { return driver.ErrBadConn }) // This error is how a pool is told to drop it.
		w.conn.Close()
		w.conn = nil
	}
}

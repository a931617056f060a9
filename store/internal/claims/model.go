package claims

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"hearsay/review"
	"hearsay/review/search"
)

// A Model turns text into vectors. It is safe for concurrent use.
type Model interface {
	// ID changes whenever the vectors would.
	ID() string
	// Document reads a claim's passages.
	Document(ctx context.Context, passages []string) (search.Vectors, error)
	// Query reads a query's passages. It returns nil for a language that it does not know.
	Query(ctx context.Context, passages []string) (*search.Meaning, error)
}

const (
	// queryTime is how long a search waits for the model before it goes by words.
	queryTime = 400 * time.Millisecond
	// queriesPerSlot may be running or waiting. More would not be served in time.
	queriesPerSlot = 4
	// restTime is how long all searches go by words after one was turned away. A
	// server with more than its model can serve needs its processors for the rest.
	restTime = 250 * time.Millisecond
)

// modelRunner is a server's model, and the queries under way on it.
type modelRunner struct {
	status atomic.Pointer[review.ModelStatus]
	ready  atomic.Pointer[Model]
	// slots leaves half of the processors to other work.
	slots   chan struct{}
	queries atomic.Int64
	resting atomic.Bool
	// written wakes the reader of new claims.
	written chan struct{}
	// wokenAt is the last event on a claim that it was woken for. It is the writer's.
	wokenAt review.Seq
}

func newModelRunner() *modelRunner {
	m := &modelRunner{slots: make(chan struct{}, max(runtime.GOMAXPROCS(0)/2, 1)), written: make(chan struct{}, 1)}
	m.status.Store(&review.ModelStatus{State: review.ModelOff})
	return m
}

func (m *modelRunner) wake(claimsSeq review.Seq) {
	if claimsSeq == m.wokenAt {
		return
	}
	m.wokenAt = claimsSeq
	select {
	case m.written <- struct{}{}:
	default:
	}
}

// SetModelStatus records what has become of a model that is not ready.
func (d *DB) SetModelStatus(status review.ModelStatus) { d.model.status.Store(&status) }

// ModelStatus counts as pending the claims that other processes have written, too.
func (d *DB) ModelStatus(ctx context.Context) (review.ModelStatus, error) {
	status := *d.model.status.Load()
	if status.State == review.ModelOff {
		return status, nil
	}
	err := d.followOthers(ctx)
	status.Pending = d.Index.Pending()
	return status, err
}

// Meaning has the model read a query. It returns nil if there is no model, or
// the model cannot do it in time. It must not be called inside a transaction.
func (d *DB) Meaning(ctx context.Context, query string) *search.Meaning {
	m := d.model
	model := m.ready.Load()
	if model == nil || m.resting.Load() {
		return nil
	}
	defer m.queries.Add(-1)
	if m.queries.Add(1) > int64(queriesPerSlot*cap(m.slots)) {
		if m.resting.CompareAndSwap(false, true) {
			time.AfterFunc(restTime, func() { m.resting.Store(false) })
		}
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, queryTime)
	defer cancel()
	select {
	case m.slots <- struct{}{}:
		defer func() { <-m.slots }()
	case <-ctx.Done():
		return nil
	}
	meaning, err := (*model).Query(ctx, search.Passages(query))
	if err != nil {
		d.Log.Debug("a search went by words", "cause", err)
		return nil
	}
	return meaning
}

// TextVector has the model read a new claim's text, under the terms of Meaning.
func (d *DB) TextVector(ctx context.Context, text string) search.Vector {
	if meaning := d.Meaning(ctx, review.ClipBytes(text, search.LongQueryBytes)); meaning != nil {
		return meaning.Vectors[0]
	}
	return nil
}

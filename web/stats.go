package web

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store"
)

const (
	// A log up to shortLog is counted for each request, in under a fifth of a second.
	shortLog review.Seq = 10_000
	// A longer one's figures are renewed once they are restFactor times as old as they took to count.
	restFactor   = 20
	keptStats    = 4
	countTimeout = 5 * time.Minute
)

// stats keeps the figures of a long log, and counts them apart from any request.
type stats struct {
	mu   sync.Mutex
	kept []*countedStats
	// counting is held by the one count that runs, so that Insights cannot crowd out recalls.
	counting sync.Mutex
}

type countedStats struct {
	key     string
	latest  *readmodel.Stats
	err     error
	renewAt time.Time
	// running is nil unless a count is under way, and is closed when that ends.
	running chan struct{}
}

// get returns the latest figures, which for a long log may be some minutes old. If
// there are none yet, it waits for them until giveUp fires, and then returns nil.
func (cache *stats) get(ctx context.Context, db *store.Store, teams []review.TeamID, weeks int, giveUp <-chan time.Time) (*readmodel.Stats, error) {
	count := func(ctx context.Context) (*readmodel.Stats, error) { return db.Reports.Stats(ctx, teams, weeks) }
	if length, err := db.Reports.LogLength(ctx); err != nil || length <= shortLog {
		return count(ctx)
	}
	return cache.latest(ctx, fmt.Sprint(teams, weeks), count, giveUp)
}

func (cache *stats) latest(ctx context.Context, key string, count func(context.Context) (*readmodel.Stats, error), giveUp <-chan time.Time) (*readmodel.Stats, error) {
	cache.mu.Lock()
	defer cache.mu.Unlock()
	c := cache.entry(key)
	if c.running == nil && !time.Now().Before(c.renewAt) {
		c.running = make(chan struct{})
		go cache.renew(context.WithoutCancel(ctx), c, count)
	}
	if running := c.running; c.latest == nil && running != nil {
		cache.mu.Unlock()
		select {
		case <-running:
		case <-giveUp:
		case <-ctx.Done():
		}
		cache.mu.Lock()
	}
	if c.latest == nil {
		return nil, review.FirstError(c.err, ctx.Err())
	}
	return c.latest, nil
}

// entry finds or adds a key's figures, and drops those that were asked for longest ago.
func (cache *stats) entry(key string) *countedStats {
	c := &countedStats{key: key}
	if i := slices.IndexFunc(cache.kept, func(k *countedStats) bool { return k.key == key }); i >= 0 {
		c = cache.kept[i]
		cache.kept = slices.Delete(cache.kept, i, i+1)
	}
	if i := slices.IndexFunc(cache.kept, func(k *countedStats) bool { return k.running == nil }); i >= 0 && len(cache.kept) >= keptStats {
		cache.kept = slices.Delete(cache.kept, i, i+1)
	}
	cache.kept = append(cache.kept, c)
	return c
}

func (cache *stats) renew(ctx context.Context, c *countedStats, count func(context.Context) (*readmodel.Stats, error)) {
	cache.counting.Lock()
	defer cache.counting.Unlock()
	ctx, cancel := context.WithTimeout(ctx, countTimeout)
	defer cancel()
	began := time.Now()
	counted, err := count(ctx)

	cache.mu.Lock()
	defer cache.mu.Unlock()
	if c.err, c.renewAt = err, time.Now().Add(restFactor*time.Since(began)); err == nil {
		c.latest = counted
	}
	close(c.running)
	c.running = nil
}

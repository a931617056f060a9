package web

import (
	"context"
	"testing"
	"time"

	"hearsay/review/readmodel"
)

func TestASlowCountHoldsUpNoPage(t *testing.T) {
	var cache stats
	results := make(chan *readmodel.Stats)
	count := func(context.Context) (*readmodel.Stats, error) { return <-results, nil }
	first, second := &readmodel.Stats{}, &readmodel.Stats{}
	if got := must(cache.latest(t.Context(), "a", count, time.After(0))); got != nil {
		t.Fatal("figures before any count")
	}
	results <- first
	if got := must(cache.latest(t.Context(), "a", count, nil)); got != first {
		t.Fatal("the count that the first visit began was not used")
	}
	cache.mu.Lock()
	cache.kept[0].renewAt = time.Time{}
	cache.mu.Unlock()
	if got := must(cache.latest(t.Context(), "a", count, nil)); got != first {
		t.Fatal("the old figures were not shown during the next count")
	}
	results <- second
}

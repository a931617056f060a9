package api

import (
	"sync"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"hearsay/review"
)

// Limits on a request's body.
const (
	MaxBody       = 256 << 10
	MaxImportBody = 4 << 20
)

// Requests under way may claim this much memory between them, each its body
// and a fixed overhead. Past that they are shed, which bounds memory under overload.
const (
	memoryBudget    = 48 << 20
	requestOverhead = 64 << 10
)

// limits are kept by each server for itself.
type limits struct {
	perSecond int
	tokens    sync.Map
	memory    *semaphore.Weighted
}

func newLimits(perSecond int) *limits {
	return &limits{perSecond: perSecond, memory: semaphore.NewWeighted(memoryBudget)}
}

func (l *limits) allow(token review.TokenID) error {
	if l.perSecond <= 0 {
		return nil
	}
	limiter, known := l.tokens.Load(token)
	if !known {
		limiter, _ = l.tokens.LoadOrStore(token, rate.NewLimiter(rate.Limit(l.perSecond), l.perSecond))
	}
	if limiter.(*rate.Limiter).Allow() {
		return nil
	}
	return review.Refuse(review.RateLimited, "This token has made more than %d requests a second.", l.perSecond).Try("Wait a second and try again.")
}

// reserve claims memory for a body of some size, until release is called.
func (l *limits) reserve(size int64) (release func(), err error) {
	size += requestOverhead
	if !l.memory.TryAcquire(size) {
		return nil, review.Refuse(review.Unavailable, "The server has more work than it can take.").Try("Try again in a moment.")
	}
	return func() { l.memory.Release(size) }, nil
}

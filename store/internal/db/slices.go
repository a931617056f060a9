package db

import (
	"context"
	"time"
)

// A job's transaction ends after sliceTime, and the next waits for Pause, in
// which requests and other processes get the write lock.
const (
	sliceTime = 15 * time.Millisecond
	Pause     = 5 * time.Millisecond
)

// InSlices calls slice, which returns how far it got, until n steps are done.
func InSlices(n int, slice func(from int) (int, error)) (err error) {
	for done := 0; err == nil && done < n; {
		if done > 0 {
			time.Sleep(Pause)
		}
		done, err = slice(done)
	}
	return err
}

// ForOneSlice takes at least one step, and further ones until sliceTime has passed.
func ForOneSlice(from, n int, step func(i int) error) (done int, err error) {
	started := time.Now()
	for done = from; err == nil && done < n && (done == from || time.Since(started) < sliceTime); done++ {
		err = step(done)
	}
	return done, err
}

// InBatches applies fn to each item, over as many short write transactions as
// that takes. The items were chosen earlier, so fn must look again.
func InBatches[T, I any](ctx context.Context, write func(context.Context, func(T) error) error, items []I, fn func(T, I) error) error {
	return InSlices(len(items), func(from int) (int, error) {
		return Result(ctx, write, func(t T) (int, error) {
			return ForOneSlice(from, len(items), func(i int) error { return fn(t, items[i]) })
		})
	})
}

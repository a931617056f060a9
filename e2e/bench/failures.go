package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"hearsay/review"
	"hearsay/review/deadend"
	"hearsay/store"
)

const (
	failuresPerClaim   = 2
	failuresPerSession = 4
)

// deadEnds times the Dead ends page and Insights on the largest store, after adding failures to it.
func (b *bench) deadEnds() error {
	failures := failuresPerClaim * b.large
	backup := filepath.Join(b.Dir, fmt.Sprintf("failures-%d.db", failures))
	if _, err := os.Stat(backup); err != nil {
		fmt.Printf("Adding %d failures…\n", failures)
		if err := b.addFailures(context.Background(), failures, backup); err != nil {
			return err
		}
	}
	return with(b.hearsay(backup))(func(s *server) error {
		if err := s.signIn(admin); err != nil {
			return err
		}
		var listed struct {
			DeadEnds []struct{ Sessions int } `json:"dead_ends"`
		}
		if err := s.getInto("/dead-ends", "application/json", &listed); err != nil || len(listed.DeadEnds) == 0 {
			return fmt.Errorf("the page lists no dead end: %w", err)
		}
		t, err := timed(100, nil, func(i int) error { return s.get(fmt.Sprint("/dead-ends?page=", 1+i%2), "text/html") })
		if err != nil {
			return err
		}
		b.atMost(fmt.Sprintf("Dead ends page p95 with %d failures, ms", failures), t.percentile(95), 50)
		return b.insightsPage(s)
	})
}

func (b *bench) insightsPage(s *server) error {
	open := func(path string) func(int) error { return func(int) error { return s.get(path, "text/html") } }
	first, err := timed(1, nil, open("/insights"))
	if err != nil {
		return err
	}
	b.atMost("Insights, first opened, ms", first[0], 300)
	// A measure's own page waits for the count.
	counted, err := timed(1, nil, open("/insights/funnel"))
	if err != nil {
		return err
	}
	b.note("  its figures from the log are there after, ms", first[0]+counted[0])
	t, err := timed(40, nil, open("/insights"))
	if err == nil {
		b.atMost("Insights p95 from then on, ms", t.percentile(95), 300)
	}
	return err
}

// addFailures plays failing sessions through the store. A third of the errors are
// one of a kind; of the rest, a few in each repository are very common.
func (b *bench) addFailures(ctx context.Context, failures int, backup string) error {
	dir, err := os.MkdirTemp(b.work, "failures-")
	if err == nil {
		err = copyFile(b.backup(b.large), filepath.Join(dir, store.FileName))
	}
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var begun atomic.Int64
	sessions, start := failures/failuresPerSession, time.Now().Add(-historyLength)
	db, err := store.Open(ctx, store.Options{Dir: dir, Now: func() time.Time {
		return start.Add(historyLength / time.Duration(sessions) * time.Duration(begun.Load()))
	}})
	if err != nil {
		return err
	}
	defer db.Close()
	err = inParallel(clients, sessions, func(n int) error {
		g, repo := seeded(20, n), 0
		if begun.Add(1); n%20 != 0 {
			repo = g.IntN(teams * reposPerTeam)
		}
		caller, err := db.Accounts.Authenticate(ctx, b.Tokens[repo/reposPerTeam][g.IntN(peoplePerTeam)])
		r := store.Recall{Call: store.Call{Caller: caller, Session: fmt.Sprint("failing-", n), Repo: repoKey(repo)}, Trigger: review.TriggerFailure, Command: "make test"}
		for kind := 0; err == nil && kind < failuresPerSession; kind++ {
			words := g
			if g.IntN(3) > 0 {
				words = seeded(21+kind, repo*100+g.IntN(1+g.IntN(30)))
			}
			var got store.Recalled
			r.Query = "error: " + words.sentence(10) + "\nerror: " + words.sentence(6)
			if got, err = db.Recall(ctx, r); err == nil {
				r.Recovered = []deadend.Recovered{{Failure: got.Failure.ID, Steps: 1 + g.IntN(12)}}
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return db.Backups.Backup(ctx, backup)
}

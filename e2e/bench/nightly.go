package main

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"time"

	"hearsay/review"
	"hearsay/store"
)

// lastJob is the one that the server runs last.
const lastJob = "common-rules"

// nightly times the first night on a store that has never had one. Shorter
// policies make the log's first week overdue for expiry and for dropping its queries.
func (b *bench) nightly() error {
	dir, err := os.MkdirTemp(b.work, "nightly-")
	if err != nil {
		return err
	}
	file := filepath.Join(dir, store.FileName)
	if err := errors.Join(copyFile(b.backup(b.large), file), shortenPolicies(dir)); err != nil {
		return err
	}
	return with(b.start(file, []string{b.binary, "serve", "--model", "none"}))(func(s *server) error {
		db, err := s.openDatabase()
		if err != nil {
			return err
		}
		defer db.Close()
		began := time.Now()
		held, err := longestLock(db, func() (done bool, err error) {
			err = db.QueryRow("SELECT EXISTS (SELECT 1 FROM jobs WHERE name = ? AND done_at > 0)", lastJob).Scan(&done)
			return done, err
		})
		if err != nil {
			return err
		}
		b.atMost("nightly work, s", time.Since(began).Seconds(), 60)
		b.atMost("  longest hold of the write lock, ms", held.Seconds()*1000, 100)
		for _, work := range [][2]string{
			{"claims expired", "SELECT count(*) FROM events WHERE kind = 'expired'"},
			{"queries dropped", "SELECT count(*) FROM responses WHERE channel = 'pull' AND query = ''"},
		} {
			var n float64
			if err := db.QueryRow(work[1]).Scan(&n); err != nil {
				return err
			}
			b.note("  "+work[0], n)
		}
		return b.insights(s)
	})
}

func shortenPolicies(dir string) error {
	ctx := context.Background()
	s, err := store.Open(ctx, store.Options{Dir: dir})
	if err != nil {
		return err
	}
	directory, err := s.Directory(ctx)
	if err == nil {
		for id := range directory.Teams {
			err = errors.Join(err, s.Accounts.SetPolicy(ctx, review.Operator(), id, map[string]string{"candidate_days": "18", "idle_days": "18", "query_days": "18"}))
		}
	}
	return errors.Join(err, s.Close())
}

// openDatabase connects to a server's SQLite file, on one connection.
func (s *server) openDatabase() (*sql.DB, error) {
	db, err := sql.Open("sqlite", filepath.Join(s.dir, store.FileName))
	if err == nil {
		db.SetMaxOpenConns(1)
	}
	return db, err
}

// longestLock tries for the write lock every millisecond until some work is
// finished, and returns the longest time between two tries that got it.
func longestLock(db *sql.DB, finished func() (bool, error)) (longest time.Duration, err error) {
	var refused bool
	for began, free := time.Now(), time.Now(); time.Since(began) < 10*time.Minute; time.Sleep(time.Millisecond) {
		if _, busy := db.Exec("BEGIN IMMEDIATE"); busy != nil {
			refused = true
			continue
		}
		if refused {
			longest = max(longest, time.Since(free))
		}
		done, err := finished()
		if _, failure := db.Exec("ROLLBACK"); done || err != nil || failure != nil {
			return longest, errors.Join(err, failure)
		}
		free, refused = time.Now(), false
	}
	return 0, errors.New("the work did not finish")
}

// insights times the pages that read the whole log, before anything is cached.
func (b *bench) insights(s *server) error {
	if err := s.signIn(admin); err != nil {
		return err
	}
	for _, page := range [][2]string{{"digest of one team", "/digest"}, {"counting Insights for one team", "/insights/funnel?team=team-0"}, {"counting Insights for every team", "/insights/funnel"}} {
		began := time.Now()
		if err := s.get(page[1], "text/html"); err != nil {
			return err
		}
		b.note(page[0]+", s", time.Since(began).Seconds())
	}
	return nil
}

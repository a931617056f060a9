// Command bench fills a store from a seeded generator, drives the built server
// over HTTP at full durability, and prints each figure beside its target and the
// baselines of the same run. It exits 1 if a target is missed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"hearsay/review"
	"hearsay/store/storetest"
)

type bench struct {
	*dataset
	binary, work string
	duration     time.Duration
	// small is a tenth of large, and medium a fifth.
	small, medium, large int
	// rate is the logged recalls a second on SQLite, once measured.
	rate   float64
	missed int
}

func main() {
	var err error
	if len(os.Args) > 2 && os.Args[1] == "baseline" {
		err = serveBaseline(os.Args[2], os.Args[3:])
	} else {
		err = run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	b := &bench{}
	flag.IntVar(&b.large, "claims", 100_000, "claims in the largest store, which has ten deliveries for each")
	flag.DurationVar(&b.duration, "duration", 15*time.Second, "how long each rate is measured")
	keep := flag.String("keep", "", "a folder in which to keep the filled store for the next run")
	only := flag.String("only", "", "run only these parts: medium, rate, baselines, latency, lineage, pages, failures, bulk, nightly, model, postgres")
	flag.Parse()
	b.small, b.medium = b.large/10, b.large/5

	if b.work, err = os.MkdirTemp("", "hearsay-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.work)
	b.binary = filepath.Join(b.work, "hearsay")
	build := exec.Command("go", "build", "-trimpath", "-o", b.binary, "./cmd/hearsay")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build hearsay from the repository's root: %w\n%s", err, out)
	}
	if *keep == "" {
		*keep = b.work
	}
	if b.dataset, err = load(context.Background(), *keep, []int{b.small, b.medium, b.large}); err != nil {
		return err
	}
	fmt.Printf("%d claims and %d deliveries in %d repositories\n\n", b.large, b.Deliveries[b.large], teams*reposPerTeam)

	for _, part := range []struct {
		name string
		run  func() error
	}{{"medium", b.mediumStore}, {"rate", b.rates}, {"baselines", b.baselines}, {"latency", b.latencies}, {"lineage", b.lineage}, {"pages", b.pageTimes}, {"failures", b.deadEnds}, {"bulk", b.bulk}, {"nightly", b.nightly}, {"model", b.meaning}, {"postgres", b.postgres}} {
		if *only != "" && !strings.Contains(*only, part.name) {
			continue
		}
		if err := part.run(); err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
	}
	if b.missed > 0 {
		return fmt.Errorf("%d targets missed", b.missed)
	}
	return nil
}

func (b *bench) note(measure string, value float64) { fmt.Printf("%-68s %9.2f\n", measure, value) }

func (b *bench) atLeast(measure string, value, target float64) {
	b.judge(measure, value, fmt.Sprint("at least ", target), value >= target)
}

func (b *bench) atMost(measure string, value, target float64) {
	b.judge(measure, value, fmt.Sprint("at most ", target), value <= target)
}

func (b *bench) judge(measure string, value float64, target string, met bool) {
	if !met {
		b.missed++
		target += "  MISSED"
	}
	fmt.Printf("%-68s %9.2f  %s\n", measure, value, target)
}

// with runs fn on a server that start has just returned, and stops it.
func with(s *server, err error) func(fn func(*server) error) error {
	return func(fn func(*server) error) error {
		if err != nil {
			return err
		}
		defer s.stop()
		return fn(s)
	}
}

// loaded measures a server's rate, and its memory afterwards.
func (b *bench) loaded(s *server, what string, megabytes float64) (float64, error) {
	rate, err := b.throughput(s)
	if err != nil {
		return 0, err
	}
	peak, err := s.peakMegabytes()
	b.atMost(what+": peak resident memory, MB", peak, megabytes)
	return rate, err
}

func (b *bench) mediumStore() error {
	return with(b.hearsay(b.backup(b.medium)))(func(s *server) error {
		what := fmt.Sprint(b.medium, " claims")
		rate, err := b.loaded(s, what, 200)
		b.atLeast(what+": logged recalls a second", rate, 500)
		return err
	})
}

func (b *bench) rates() error {
	return with(b.hearsay(b.backup(b.large)))(func(s *server) (err error) {
		b.atMost("start to ready, s", s.startup.Seconds(), 5)
		b.note("reading the log after that, s", s.reading.Seconds())
		b.rate, err = b.loaded(s, "SQLite", 400)
		b.note("SQLite: logged recalls a second, 32 clients", b.rate)
		return err
	})
}

func (b *bench) baselines() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	for _, baseline := range []struct {
		name   string
		target float64
	}{{"fts5", 10}, {"ceiling", 0.4}} {
		err := with(b.start(b.backup(b.large), []string{self, "baseline", baseline.name}))(func(s *server) error {
			rate, err := b.throughput(s)
			if b.note("baseline "+baseline.name+": requests a second", rate); b.rate > 0 {
				b.atLeast("  Hearsay's rate as a multiple of it", b.rate/rate, baseline.target)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) latencies() error {
	var small timings
	err := with(b.hearsay(b.backup(b.small)))(func(s *server) (err error) {
		small, err = b.recallLatency(s, "any", (*agent).anyRepo)
		return err
	})
	if err != nil {
		return err
	}
	return with(b.hearsay(b.backup(b.large)))(func(s *server) error {
		large, errLarge := b.recallLatency(s, "any", (*agent).anyRepo)
		busy, errBusy := b.recallLatency(s, "busy", func(*agent) int { return 0 })
		writes, errWrites := b.writeLatency(s)
		if err := errors.Join(errLarge, errBusy, errWrites); err != nil {
			return err
		}
		b.note(fmt.Sprintf("recall p50 at %d claims, ms", b.small), small.percentile(50))
		b.note(fmt.Sprintf("recall p50 at %d claims, ms", b.large), large.percentile(50))
		b.atMost("  as a multiple", large.percentile(50)/small.percentile(50), 2)
		b.note(fmt.Sprintf("write p50, with compare, in a repository of %d claims, ms", b.large/20), writes.percentile(50))
		b.atMost("  as a multiple of a recall there", writes.percentile(50)/busy.percentile(50), 3)
		return nil
	})
}

func (b *bench) lineage() error {
	return with(b.hearsay(b.backup(b.large)))(func(s *server) error {
		if err := s.signIn(admin); err != nil {
			return err
		}
		for i, id := range []review.ClaimID{b.DayOld, b.Spreading} {
			traces, sessions, err := b.trace(s, id)
			if err != nil {
				return err
			}
			which := []string{"a day-old claim", "the oldest organisation-wide claim"}[i]
			b.atMost(fmt.Sprintf("trace of %s (%d sessions), ms", which, sessions), traces.percentile(50), 1000)
		}
		if err := s.signIn(email(1, 0)); err != nil {
			return err
		}
		traces, _, err := b.trace(s, b.Spreading)
		if err != nil {
			return err
		}
		b.atMost("  the same for one team's owner, ms", traces.percentile(50), 1000)
		confirmations, independent, err := b.confirmations(s)
		if err == nil {
			b.atMost(fmt.Sprintf("confirmation p95 (%d of %d independent), ms", independent, len(confirmations)), confirmations.percentile(95), 20)
		}
		return err
	})
}

// pageTimes asks as the admin, who has every team's queue and claims.
func (b *bench) pageTimes() error {
	return with(b.hearsay(b.backup(b.large)))(func(s *server) error {
		if err := s.signIn(admin); err != nil {
			return err
		}
		for _, p := range b.pages() {
			t, err := timed(100, nil, func(i int) error { return s.get(p.path(i), "text/html") })
			if err != nil {
				return err
			}
			b.atMost(p.name+" page p95, ms", t.percentile(95), 50)
		}
		return nil
	})
}

func (b *bench) postgres() error {
	pg, err := storetest.StartPostgres(true)
	if errors.Is(err, storetest.ErrNoPostgres) {
		fmt.Println("SKIPPED:", err)
		return nil
	}
	if err != nil {
		return err
	}
	defer pg.Close()
	url, err := pg.CreateDatabase()
	if err != nil {
		return err
	}
	if out, err := exec.Command(b.binary, "admin", "restore", b.backup(b.large), "--database", url, "--data", b.work).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	if err := pg.Settle(url); err != nil {
		return err
	}
	return with(b.hearsay("", "--database", url))(func(s *server) error {
		rate, err := b.loaded(s, "PostgreSQL", 400)
		if b.note("PostgreSQL: logged recalls a second, 32 clients", rate); b.rate > 0 {
			b.atLeast("  as a multiple of SQLite's", rate/b.rate, 0.5)
		}
		return err
	})
}

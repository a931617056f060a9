package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"hearsay/review"
	"hearsay/review/search"
	"hearsay/store"
	"hearsay/store/model"
	"hearsay/web/wire"
)

// sampledModel stands in for the model while the store is filled, which would
// otherwise take the better part of an hour. It has the real model read a sample
// of the claims, each with three cues, and gives the others copies. A search costs
// the same whatever a vector holds, and the server reads every query itself.
type sampledModel struct {
	*model.Model
	mu      sync.Mutex
	sample  []search.Vectors
	asked   int
	reading time.Duration
}

const sampleSize = 200

func (m *sampledModel) Document(ctx context.Context, passages []string) (search.Vectors, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.asked++; len(m.sample) == sampleSize {
		return m.sample[m.asked%sampleSize], nil
	}
	g, began := seeded(10, m.asked), time.Now()
	vectors, err := m.Model.Document(ctx, append(passages, g.sentence(4), g.sentence(4), g.sentence(4)))
	if len(vectors) > 0 {
		m.sample, m.reading = append(m.sample, vectors), m.reading+time.Since(began)
	}
	return vectors, err
}

// withVectors returns a copy of the largest store that has every claim's vectors.
func (b *bench) withVectors(ctx context.Context, loaded *model.Model) (string, error) {
	file := filepath.Join(b.Dir, fmt.Sprintf("claims-%d-vectors-%s.db", b.large, loaded.ID()))
	if _, err := os.Stat(file); err == nil {
		return file, nil
	}
	dir, err := os.MkdirTemp(b.work, "vectors-")
	if err == nil {
		err = copyFile(b.backup(b.large), filepath.Join(dir, store.FileName))
	}
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	db, err := store.Open(ctx, store.Options{Dir: dir})
	if err != nil {
		return "", err
	}
	defer db.Close()
	sampled := &sampledModel{Model: loaded}
	running, stop := context.WithCancel(ctx)
	var done sync.WaitGroup
	done.Go(func() { db.RunModel(running, model.Default, sampled) })
	err = awaitModel(func() (wire.ModelStatus, error) {
		status, err := db.ModelStatus(ctx)
		return wire.ModelStatus{State: status.State, Pending: status.Pending}, err
	})
	stop()
	if done.Wait(); err != nil {
		return "", err
	}
	b.note("claims with three cues that the model reads in a second, on one core", float64(len(sampled.sample))/sampled.reading.Seconds())
	return file, db.Backups.Backup(ctx, file)
}

func awaitModel(status func() (wire.ModelStatus, error)) error {
	for deadline := time.Now().Add(10 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if got, err := status(); err != nil || got.State == review.ModelReady && got.Pending == 0 {
			return err
		} else if got.State == review.ModelFailed {
			break
		}
	}
	return errors.New("the model did not become ready")
}

// modelFigures are one server's, in milliseconds, recalls a second and megabytes.
type modelFigures struct{ prompt, busyPrompt, tool, library, rate, peak float64 }

// meaning measures one store with the model and without.
func (b *bench) meaning() error {
	ctx := context.Background()
	dir, err := model.UserHub().Fetch(ctx, model.Default)
	if err != nil {
		fmt.Println("SKIPPED: the figures with the model:", err)
		return nil
	}
	loaded, err := model.Load(ctx, dir)
	if err != nil {
		return err
	}
	file, err := b.withVectors(ctx, loaded)
	if err != nil {
		return err
	}
	off, err := b.measureModel(file, "none")
	if err != nil {
		return err
	}
	on, err := b.measureModel(file, dir)
	if err != nil {
		return err
	}
	const without = "  without the model"
	b.atMost("a prompt's recall with the model, p50, ms", on.prompt, 25)
	b.note(without, off.prompt)
	b.atMost(fmt.Sprintf("the same in a repository of %d claims, ms", b.large/20), on.busyPrompt, 25)
	b.note(without, off.busyPrompt)
	b.note("a tool's recall with the model, p50, ms", on.tool)
	b.atMost("  as a multiple of that without", on.tool/off.tool, 1.5)
	b.atMost("a search of the library with the model, p95, ms", on.library, 50)
	b.note(without, off.library)
	b.note("logged recalls a second with the model, most of them by words", on.rate)
	b.note(without, off.rate)
	b.atMost("peak resident memory with the model, MB", on.peak, 600)
	b.atMost(without, off.peak, 400)
	return nil
}

func (b *bench) measureModel(file, which string) (f modelFigures, err error) {
	err = with(b.start(file, []string{b.binary, "serve", "--rate-limit", "0", "--no-jobs", "--model", which}))(func(s *server) error {
		var errs [7]error
		if which != "none" {
			errs[0] = awaitModel(func() (wire.ModelStatus, error) {
				var got wire.Status
				err := s.call(http.MethodGet, "/status", b.Tokens[0][0], nil, &got)
				return got.Model, err
			})
		}
		// The load comes first, so that the log has been read by the time of the rest.
		f.rate, errs[1] = b.throughput(s)
		a := b.agent("model", 0)
		f.prompt, errs[2] = a.pushLatency(s, a.anyRepo, review.TriggerPrompt)
		f.busyPrompt, errs[3] = a.pushLatency(s, func() int { return 0 }, review.TriggerPrompt)
		f.tool, errs[4] = a.pushLatency(s, a.anyRepo, review.TriggerTool)
		f.library, errs[5] = b.libraryLatency(s)
		f.peak, errs[6] = s.peakMegabytes()
		return errors.Join(errs[:]...)
	})
	return f, err
}

func (a *agent) pushLatency(s *server, repo func() int, trigger review.Trigger) (float64, error) {
	t, err := timed(300, nil, func(i int) error {
		if i%recallsPerSession == 0 {
			a.moveTo(repo())
		}
		req := wire.RecallRequest{Call: a.call, Trigger: trigger, Query: a.prompt()}
		if trigger == review.TriggerTool {
			req.Query, req.Paths = "", []string{a.name() + "/" + a.name() + ".go"}
		}
		return s.call(http.MethodPost, "/recall", a.token, req, nil)
	})
	if err != nil {
		return 0, err
	}
	return t.percentile(50), nil
}

func (b *bench) libraryLatency(s *server) (float64, error) {
	if err := s.signIn(admin); err != nil {
		return 0, err
	}
	g := seeded(11, 0)
	t, err := timed(50, nil, func(int) error { return s.get("/claims?q="+g.name()+"+"+g.name()+"+"+g.name(), "text/html") })
	if err != nil {
		return 0, err
	}
	return t.percentile(95), nil
}

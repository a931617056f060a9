package main

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/model"
)

// noModel is the --model that leaves searches to words.
const noModel = "none"

// modelName is what people and agents are told. A folder's place is the operator's business.
func (s *server) modelName() string {
	if model.OnHub(s.model) {
		return s.model
	}
	return filepath.Base(s.model)
}

// runModel loads the model and then keeps it at work, until ctx ends. The server
// goes by words meanwhile, and a failed download is tried again, ever less often.
func (s *server) runModel(ctx context.Context, db *store.Store, log *slog.Logger) {
	for wait := time.Minute; ; wait = min(4*wait, 24*time.Hour) {
		loaded, err := s.loadModel(ctx, db, log)
		if ctx.Err() != nil {
			return
		}
		if err == nil {
			db.RunModel(ctx, s.modelName(), loaded)
			return
		}
		db.SetModelStatus(review.ModelStatus{Name: s.modelName(), State: review.ModelFailed, Detail: err.Error()})
		log.Warn("the model is not available, so searches go by words", "error", err, "next_try_in", wait)
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return
		}
	}
}

func (s *server) loadModel(ctx context.Context, db *store.Store, log *slog.Logger) (_ *model.Model, err error) {
	dir := s.model
	if model.OnHub(s.model) {
		const logEvery, megabyte = 3 * time.Second, 1e6
		var logged time.Time
		hub := model.UserHub(filepath.Join(s.dir, "models"))
		hub.Progress = func(file string, done, total int64) {
			if done < megabyte || time.Since(logged) < logEvery && done != total {
				return
			}
			progress := fmt.Sprintf("%.0f MB", float64(done)/megabyte)
			if logged = time.Now(); total > 0 {
				progress = fmt.Sprintf("%.0f of %.0f MB", float64(done)/megabyte, float64(total)/megabyte)
			}
			db.SetModelStatus(review.ModelStatus{Name: s.model, State: review.ModelLoading, Detail: "Downloaded " + progress + "."})
			log.Info("downloading the model, once", "model", s.model, "file", file, "progress", progress)
		}
		if dir, err = hub.Fetch(ctx, s.model); err != nil {
			return nil, err
		}
	}
	m, err := model.Load(ctx, dir)
	if err != nil && dir != s.model {
		err = fmt.Errorf("%w; if the download was damaged, delete that folder", err)
	}
	return m, err
}

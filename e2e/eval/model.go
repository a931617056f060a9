package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"hearsay/review"
	"hearsay/web/wire"
)

const noModel = "none"

// withAndWithout measures on a server with the model and on one without, and
// sets the figures side by side. Targets apply to the first.
func (r *run) withAndWithout(measure func(*server) ([]figure, error)) ([]figure, error) {
	on := func(model string) ([]figure, error) {
		s, err := r.serve("--model", model)
		if err != nil {
			return nil, err
		}
		defer s.stop()
		_, _ = fmt.Fprintf(r.mistakes, "--- with --model %s\n", model)
		return measure(s)
	}
	figures, err := on(r.model)
	if err != nil || r.model == noModel {
		return figures, err
	}
	byWords, err := on(noModel)
	for i := range byWords {
		figures[i].byWords = byWords[i].value
	}
	return figures, err
}

// awaitModel returns once the server's model, if it has one, has read every claim.
func (s *server) awaitModel() error {
	return waitFor(15*time.Minute, func() (bool, error) {
		var status wire.Status
		err := s.call(owner, http.MethodGet, "/status", nil, &status)
		if status.Model.State == review.ModelFailed {
			log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
			err = fmt.Errorf("the model did not load; -model none measures without it. The server's log ends:\n%s", log[max(len(log)-1000, 0):])
		}
		return status.Model.State != review.ModelLoading && status.Model.Pending == 0, err
	})
}

// Package report reads what the pages show, for one viewer at a time.
package report

import (
	"context"
	"time"

	"hearsay/store/internal/claims"
	"hearsay/store/internal/lineage"
)

// Service reads one database.
type Service struct {
	data  *claims.DB
	graph lineage.Cache
}

// New returns the service for a database.
func New(data *claims.DB) *Service { return &Service{data: data} }

// KeepGraph keeps what makes traces quick in step with the log, until ctx ends.
func (s *Service) KeepGraph(ctx context.Context) {
	const deliveries, every = 2_000_000, 5 * time.Second
	for {
		if err := s.RefreshGraph(ctx, deliveries); err != nil && ctx.Err() == nil {
			s.data.Log.Warn("cannot read the log for traces", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(every):
		}
	}
}

// RefreshGraph catches up with the log once, keeping about size deliveries in memory.
func (s *Service) RefreshGraph(ctx context.Context, size int) error {
	return s.data.Read(ctx, func(t *claims.Tx) error { return s.graph.Refresh(t, size) })
}

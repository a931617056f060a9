package store

import (
	"context"

	"hearsay/review"
	"hearsay/store/internal/claims"
)

// Model is an embedding model, such as package model loads.
type Model = claims.Model

// RunModel makes searches go by meaning as well as words, and has the model
// read every claim, until ctx ends. A store runs one model in its life.
func (s *Store) RunModel(ctx context.Context, name string, model Model) {
	s.data.RunModel(ctx, name, model)
}

// SetModelStatus records that a model is loading or has failed.
func (s *Store) SetModelStatus(status review.ModelStatus) { s.data.SetModelStatus(status) }

// ModelStatus says whether this server searches by meaning.
func (s *Store) ModelStatus(ctx context.Context) (review.ModelStatus, error) {
	return s.data.ModelStatus(ctx)
}

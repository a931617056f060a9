// Package erase removes a claim's words, or words that an admin names, from everywhere in the database.
package erase

import (
	"hearsay/store/internal/changes"
	"hearsay/store/internal/claims"
)

// Service works on one database.
type Service struct{ data changes.DB }

// New returns the service for a database.
func New(data *claims.DB) *Service { return &Service{data: changes.DB{DB: data}} }

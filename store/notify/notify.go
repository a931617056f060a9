// Package notify keeps the outbox. A message is queued in the transaction that
// caused it, holds only ids, and is filled in for its recipient when it is sent.
package notify

import "hearsay/store/internal/claims"

// Service keeps the outbox of one database.
type Service struct{ data *claims.DB }

// New returns the service for a database.
func New(data *claims.DB) *Service { return &Service{data} }

// Package changes saves a change to a claim and sees to all that follows from it:
// flags, conflicts, corroboration, folds and notices. A decision, an undo, a write
// and a job therefore have the same consequences.
package changes

import (
	"context"

	"hearsay/store/internal/claims"
)

// Tx is a transaction that works off the effects of its changes.
type Tx struct {
	*claims.Tx
	// owed lists the changes whose effects are being worked off.
	owed []transition
}

// In starts to track the changes in a transaction.
func In(t *claims.Tx) *Tx { return &Tx{Tx: t} }

// Rows returns the transaction for code that changes no claim.
func (t *Tx) Rows() *claims.Tx { return t.Tx }

// DB is a database whose transactions are Tx.
type DB struct{ *claims.DB }

// Read runs fn on a snapshot.
func (d DB) Read(ctx context.Context, fn func(*Tx) error) error {
	return d.DB.Read(ctx, func(t *claims.Tx) error { return fn(In(t)) })
}

// Write may run fn more than once, so fn must only assign its results.
func (d DB) Write(ctx context.Context, fn func(*Tx) error) error {
	return d.DB.Write(ctx, func(t *claims.Tx) error { return fn(In(t)) })
}

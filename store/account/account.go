// Package account keeps people, teams, tokens and sign-ins.
package account

import "hearsay/store/internal/claims"

// Service keeps the accounts of one database.
type Service struct {
	data   *claims.DB
	logins waitingLogins
}

// New returns the service for a database.
func New(data *claims.DB) *Service { return &Service{data: data} }

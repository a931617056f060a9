// Package backup copies, exports and restores a whole store.
package backup

import (
	"context"
	"errors"
	"fmt"
	"os"

	"hearsay/store/internal/db"
)

// Service backs up one database.
type Service struct{ data *db.DB }

// New returns the service for a database.
func New(data *db.DB) *Service { return &Service{data} }

// Backup writes a consistent copy of a SQLite store while it is in use.
func (s *Service) Backup(ctx context.Context, path string) error {
	if s.data.File() == "" {
		return errors.New("backup copies a SQLite file, and this store is on PostgreSQL; use `hearsay admin export`, or pg_dump")
	}
	if err := s.mayOverwrite(path); err != nil {
		return err
	}
	return s.data.Copy(ctx, path)
}

func (s *Service) mayOverwrite(path string) error {
	target, err := os.Stat(path)
	if err != nil {
		return nil //nolint:nilerr // Nothing is there to protect; writing reports any other fault.
	}
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if live, err := os.Stat(s.data.File() + suffix); err == nil && os.SameFile(live, target) {
			return fmt.Errorf("%s is the live database; name another file", path)
		}
	}
	if !target.Mode().IsRegular() {
		return fmt.Errorf("%s is not a file; name the file to write", path)
	}
	return nil
}

package db

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Copy writes a consistent copy of a live SQLite database.
func (d *DB) Copy(ctx context.Context, path string) error {
	return WriteWhole(path, func(f *os.File) error {
		_, err := d.writers.ExecContext(ctx, "VACUUM INTO ?", f.Name())
		return err
	})
}

// WriteWhole makes a private file that appears complete or not at all.
func WriteWhole(path string, fill func(*os.File) error) error {
	f, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w; name a file in a folder that you can write to", path, errors.Unwrap(err))
	}
	defer os.Remove(f.Name())
	defer f.Close()
	if err = fill(f); err == nil {
		err = errors.Join(f.Sync(), f.Close())
	}
	if OutOfSpace(err) {
		return fmt.Errorf("the disk is full, so %s was not written; free some space, or use another disk", path)
	}
	if err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

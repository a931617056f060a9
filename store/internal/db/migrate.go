package db

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"hearsay/migrations"
)

// migrate brings the schema up to date, after copying a SQLite file aside.
func (d *DB) migrate(ctx context.Context, all []migrations.Migration) error {
	provider, err := d.engine.migrator(d.writers, all)
	if err != nil {
		return err
	}
	// SQLite has no lock to migrate under. Of two processes that start at
	// once one fails, and finds the work done when it looks again.
	for range 3 {
		var have, want int64
		if have, want, err = provider.GetVersions(ctx); err != nil {
			continue
		}
		switch {
		case have == want:
			return nil
		case have > want:
			return fmt.Errorf("the database has schema %d, written by a newer Hearsay; this one knows schemas up to %d. "+
				"Run the newer version, or restore a backup made by this one", have, want)
		case have > 0 && d.engine.file != "":
			aside := fmt.Sprintf("%s.schema-%d.bak", d.engine.file, have)
			if err := d.Copy(ctx, aside); err != nil {
				return fmt.Errorf("cannot copy the database before migrating it: %w; free some space and start again", err)
			}
			d.Log.Info("copied the database before migrating", "copy", aside, "from", have, "to", want)
		}
		if _, err = provider.Up(ctx); err == nil {
			return nil
		}
	}
	return fmt.Errorf("cannot migrate the database: %w", err)
}

func (e *engine) migrator(db *sql.DB, all []migrations.Migration) (*goose.Provider, error) {
	steps := make([]*goose.Migration, len(all))
	for i, m := range all {
		steps[i] = goose.NewGoMigration(m.Version, &goose.GoFunc{RunTx: func(ctx context.Context, t *sql.Tx) error {
			_, err := t.ExecContext(ctx, e.schema.Replace(m.SQL))
			return err
		}}, nil)
	}
	options := []goose.ProviderOption{goose.WithGoMigrations(steps...), goose.WithDisableGlobalRegistry(true)}
	if e.dialect == goose.DialectPostgres {
		locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
		if err != nil {
			return nil, err
		}
		options = append(options, goose.WithSessionLocker(locker))
	}
	return goose.NewProvider(e.dialect, db, nil, options...)
}

package store_test

import (
	"fmt"
	"os"
	"testing"

	"hearsay/migrations"
	"hearsay/store"
	"hearsay/store/backup"
	"hearsay/store/internal/db"
	"hearsay/store/storetest"
)

func TestTheDatabaseIsCopiedBeforeItMigrates(t *testing.T) {
	o := store.Options{Dir: t.TempDir()}
	w := &storetest.World{T: t, Store: storetest.Open(t, o)}
	w.AddTeam("payments")
	all, err := migrations.All()
	w.Must(err)
	current := all[len(all)-1].Version
	migrated, err := db.OpenAt(t.Context(), o, append(all, migrations.Migration{Version: current + 1, SQL: "UPDATE teams SET slug = 'changed'"}))
	w.Must(err)
	defer migrated.Close()

	aside, err := os.Open(fmt.Sprintf("%s.schema-%d.bak", migrated.File(), current))
	w.Must(err)
	defer aside.Close()
	restored := store.Options{Dir: t.TempDir()}
	w.Must(backup.Restore(t.Context(), restored, aside))
	equal(t, "the copy", storetest.Open(t, restored).Column(t, `SELECT slug FROM teams`), []string{"payments"})
	equal(t, "the store", w.Store.Column(t, `SELECT slug FROM teams`), []string{"changed"})
}

package store_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"hearsay/migrations"
	"hearsay/review"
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

func TestAnUpgradeFindsWhenLinesLeftTheirFiles(t *testing.T) {
	w := newWorld(t)
	ann := w.Ann.Begin("a", billing)
	lines := importLines(ann, "AGENTS.md", "The build requires Node 16", "Keep commits small").Claims
	exportedID := ann.Write(observed("broker", "port", "1111")).ID
	w.Owner.Approve(exportedID, review.ScopeRepo)
	w.Must(second(w.Store.Export(t.Context(), store.Export{Call: ann.Call(), Files: []review.ExportFile{{Path: "AGENTS.md"}}})))
	w.Bob.Begin("during", billing)
	importLines(ann, "AGENTS.md", "Keep commits small")
	w.Bob.Begin("after", billing)

	all, err := migrations.All()
	w.Must(err)
	again := all[slices.IndexFunc(all, func(m migrations.Migration) bool { return strings.Contains(m.SQL, "CREATE TABLE file_spans") })]
	again.Version, again.SQL = all[len(all)-1].Version+1, "DROP TABLE file_spans;\n"+again.SQL
	migrated, err := db.OpenAt(t.Context(), w.Options, append(all, again))
	w.Must(err)
	defer migrated.Close()

	for id, want := range map[review.ClaimID]int{lines[0]: 1, lines[1]: 2, exportedID: 2} {
		w.Owner.Do(review.ActionRevoke, id)
		equal(t, "sessions misled by "+w.Claim(id).Text, len(misledOn(w.Bob)[id]), want)
	}
}

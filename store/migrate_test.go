package store

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"hearsay/migrations"
	"hearsay/review"
)

func TestTheDatabaseIsCopiedBeforeItMigrates(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	s, err := Open(t.Context(), Options{Dir: t.TempDir()})
	check(err)
	defer s.Close()
	_, err = s.AddTeam(t.Context(), review.Operator(), "payments")
	check(err)
	all, err := migrations.All()
	check(err)
	current := all[len(all)-1].Version
	check(s.migrateWith(t.Context(), s.writer.db, append(all, migrations.Migration{Version: current + 1, SQL: "UPDATE teams SET slug = 'changed'"})))

	aside, err := os.Open(fmt.Sprintf("%s.schema-%d.bak", s.engine.file, current))
	check(err)
	defer aside.Close()
	o := Options{Dir: t.TempDir()}
	check(Restore(t.Context(), o, aside))
	before, err := Open(t.Context(), o)
	check(err)
	defer before.Close()
	if was, is := before.Column(t, `SELECT slug FROM teams`)[0], s.Column(t, `SELECT slug FROM teams`)[0]; was != "payments" || is != "changed" {
		t.Errorf("the copy has %q and the store %q", was, is)
	}
}

// MarkWarningsAgain forgets which notices were warnings, and has the migration work that out.
func (s *Store) MarkWarningsAgain(t testing.TB) {
	t.Helper()
	all, err := migrations.All()
	for _, m := range all {
		if _, rest, found := strings.Cut(m.SQL, "UPDATE notices SET warning"); found {
			rest, _, _ = strings.Cut(rest, ";")
			err = s.write(t.Context(), func(tx *tx) error {
				return tx.execAll(statement{query: `UPDATE notices SET warning = FALSE`}, statement{query: `UPDATE notices SET warning` + rest})
			})
			if err == nil {
				return
			}
		}
	}
	t.Fatalf("the migration did not run: %v", err)
}

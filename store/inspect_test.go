package store

import (
	"context"
	"strings"
	"sync"
	"testing"

	"hearsay/migrations"
	"hearsay/review"
	"hearsay/review/exposure"
	"hearsay/store/internal/db"
	"hearsay/store/internal/lineage"
)

// These let the tests outside the package look at what no method shows.

func (s *Store) Witnesses(t testing.TB, id review.ClaimID) []review.Confirmation {
	t.Helper()
	return inspect(t, s, func(tx *tx) ([]review.Confirmation, error) { return tx.Witnesses(id) })
}

func (s *Store) ConfirmationsOf(t testing.TB, id review.ClaimID) []review.Confirmation {
	t.Helper()
	return inspect(t, s, func(tx *tx) ([]review.Confirmation, error) { return tx.ConfirmationsWhere(`f.claim_id = ?`, id) })
}

func (s *Store) Column(t testing.TB, query string, values ...any) []string {
	t.Helper()
	return inspect(t, s, func(tx *tx) ([]string, error) { return db.Column[string](tx, query, values...) })
}

// Break runs a statement that the store itself never would.
func (s *Store) Break(t testing.TB, statement string) {
	t.Helper()
	if err := s.data.WriteAlone(t.Context(), func(tx *db.Tx) error { return tx.Exec(statement) }); err != nil {
		t.Fatal(err)
	}
}

func inspect[T any](t testing.TB, s *Store, fn func(*tx) (T, error)) T {
	t.Helper()
	out, err := view(context.Background(), s, fn)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// graphs gives each store a second graph, which the tests can look into.
var graphs sync.Map

func (s *Store) graph() *lineage.Cache {
	g, _ := graphs.LoadOrStore(s, &lineage.Cache{})
	return g.(*lineage.Cache)
}

// RefreshGraph does what a server does every so often, keeping about size deliveries.
func (s *Store) RefreshGraph(t testing.TB, size int) {
	t.Helper()
	inspect(t, s, func(tx *tx) (bool, error) { return true, s.graph().Refresh(tx.Rows(), size) })
	if err := s.Reports.RefreshGraph(context.Background(), size); err != nil {
		t.Fatal(err)
	}
}

// GraphSize counts the deliveries in memory.
func (s *Store) GraphSize() int { return s.graph().Size() }

// TraceAcross traces a claim in a transaction that began before meanwhile ran.
func (s *Store) TraceAcross(t testing.TB, id review.ClaimID, meanwhile func()) exposure.Trace {
	t.Helper()
	return inspect(t, s, func(tx *tx) (exposure.Trace, error) {
		c, err := tx.Claim(id)
		if err != nil {
			return exposure.Trace{}, err
		}
		meanwhile()
		return s.graph().Trace(tx.Rows(), c)
	})
}

// Traces follows a claim as a page does, and again by the database alone.
func (s *Store) Traces(t testing.TB, id review.ClaimID) (usual, plain exposure.Trace) {
	t.Helper()
	return s.TraceAcross(t, id, func() {}), inspect(t, s, func(tx *tx) (exposure.Trace, error) {
		c, err := tx.Claim(id)
		if err != nil {
			return exposure.Trace{}, err
		}
		return lineage.Trace(tx.Rows(), c, 0)
	})
}

// PreloadAcross reads a claim as a recall does, and offers it to the writer
// after meanwhile ran. It returns the claim as the writer then has it.
func (s *Store) PreloadAcross(t testing.TB, id review.ClaimID, meanwhile func()) *review.Claim {
	t.Helper()
	ctx := context.Background()
	evict := func(*tx) error {
		s.data.Forget()
		return nil
	}
	errBefore := s.write(ctx, evict)
	early, errEarly := s.data.Preload(ctx, []review.ClaimID{id}, inspect(t, s, func(tx *tx) (review.Seq, error) { return tx.ClaimsSeq, nil }))
	meanwhile()
	errAfter := s.write(ctx, evict)
	c, err := update(ctx, s, func(tx *tx) (*review.Claim, error) {
		tx.Adopt(early)
		return tx.Claim(id)
	})
	if err := review.FirstError(errBefore, errEarly, errAfter, err); err != nil || early.Claims[id] == nil {
		t.Fatalf("preloaded %v: %v", early.Claims, err)
	}
	return c
}

// MarkWarningsAgain forgets which notices were warnings, and has the migration work that out.
func (s *Store) MarkWarningsAgain(t testing.TB) {
	t.Helper()
	all, err := migrations.All()
	for _, m := range all {
		if _, rest, found := strings.Cut(m.SQL, "UPDATE notices SET warning"); found {
			rest, _, _ = strings.Cut(rest, ";")
			s.Break(t, `UPDATE notices SET warning = FALSE`)
			s.Break(t, `UPDATE notices SET warning`+rest)
			return
		}
	}
	t.Fatalf("the migration did not run: %v", err)
}

// BeginSweep records a sweep and stops there, as a server that dies would.
func (s *Store) BeginSweep(t testing.TB, by review.PersonID, w Writes) {
	t.Helper()
	_, err := s.beginBulk(t.Context(), func(tx *tx) (*bulkPlan, error) {
		plan, err := tx.planSweep(tx.Dir.Person(by), w)
		plan.Reason = "interrupted"
		return plan, err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// BeginImport stores the first line of an import and stops there.
func (s *Store) BeginImport(t testing.TB, im Import) {
	t.Helper()
	errClean := im.clean()
	p, errAccept := s.acceptImport(t.Context(), im)
	err := s.inFile(t.Context(), p, 1, func(f *instructionFile, i int) error {
		c, err := f.newClaim(&p.Drafts[i])
		if err == nil {
			_, err = f.line(c, nil)
		}
		return err
	})
	if err := review.FirstError(errClean, errAccept, err); err != nil {
		t.Fatal(err)
	}
}

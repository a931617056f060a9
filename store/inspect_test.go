package store

import (
	"context"
	"testing"

	"hearsay/review"
)

// These let the tests outside the package look at what no method shows.

func (s *Store) Witnesses(t testing.TB, id review.ClaimID) []review.Confirmation {
	t.Helper()
	return inspect(t, s, func(tx *tx) ([]review.Confirmation, error) { return tx.witnesses(id) })
}

func (s *Store) ConfirmationsOf(t testing.TB, id review.ClaimID) []review.Confirmation {
	t.Helper()
	return inspect(t, s, func(tx *tx) ([]review.Confirmation, error) { return tx.confirmations(id) })
}

func (s *Store) Column(t testing.TB, query string, values ...any) []string {
	t.Helper()
	return inspect(t, s, func(tx *tx) ([]string, error) { return column[string](tx, query, values...) })
}

// Break runs a statement that the store itself never would.
func (s *Store) Break(t testing.TB, statement string) {
	t.Helper()
	if _, err := s.writer.db.Exec(statement); err != nil {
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

// RefreshGraph does what a server does every so often, keeping about size deliveries.
func (s *Store) RefreshGraph(t testing.TB, size int) {
	t.Helper()
	if err := s.refreshGraph(context.Background(), size); err != nil {
		t.Fatal(err)
	}
}

// TraceAcross traces a claim in a transaction that began before meanwhile ran.
func (s *Store) TraceAcross(t testing.TB, id review.ClaimID, meanwhile func()) review.Trace {
	t.Helper()
	return inspect(t, s, func(tx *tx) (review.Trace, error) {
		c, err := tx.claim(id)
		if err != nil {
			return review.Trace{}, err
		}
		meanwhile()
		return tx.trace(c, 0)
	})
}

// PreloadAcross reads a claim as a recall does, and offers it to the writer
// after meanwhile ran. It returns the claim as the writer then has it.
func (s *Store) PreloadAcross(t testing.TB, id review.ClaimID, meanwhile func()) *review.Claim {
	t.Helper()
	ctx, cache := context.Background(), s.writer.cache
	evict := func(*tx) error {
		cache.mu.Lock()
		defer cache.mu.Unlock()
		cache.drop(id)
		return nil
	}
	errBefore := s.write(ctx, evict)
	early, errEarly := s.preload(ctx, []review.ClaimID{id}, inspect(t, s, func(tx *tx) (review.Seq, error) { return tx.claimsSeq, nil }))
	meanwhile()
	errAfter := s.write(ctx, evict)
	c, err := update(ctx, s, func(tx *tx) (*review.Claim, error) {
		cache.adopt(early)
		return tx.claim(id)
	})
	if err := review.FirstError(errBefore, errEarly, errAfter, err); err != nil || early.claims[id] == nil {
		t.Fatalf("preloaded %v: %v", early.claims, err)
	}
	return c
}

// Traces follows a claim as a page does, and again by the database alone.
func (s *Store) Traces(t testing.TB, id review.ClaimID) (usual, plain review.Trace) {
	t.Helper()
	return s.TraceAcross(t, id, func() {}), inspect(t, s, func(tx *tx) (review.Trace, error) {
		c, err := tx.claim(id)
		if err != nil {
			return review.Trace{}, err
		}
		log, family, err := tx.traceStart(c)
		if err != nil {
			return review.Trace{}, err
		}
		return review.Follow(log, family, 0)
	})
}

// GraphSize counts the deliveries in memory.
func (s *Store) GraphSize() int { return s.graph.Load().size() }

// MayConcern is the thinning that only a long trace gets.
func (s *Store) MayConcern(t testing.TB, viewer review.PersonID, ids ...review.ClaimID) []review.ClaimID {
	t.Helper()
	return inspect(t, s, func(tx *tx) ([]review.ClaimID, error) { return tx.mayConcern(tx.dir.Person(viewer), ids) })
}

// BeginSweep records a sweep and stops there, as a server that dies would.
func (s *Store) BeginSweep(t testing.TB, by review.PersonID, w Writes) {
	t.Helper()
	_, err := s.beginBulk(t.Context(), func(tx *tx) (*bulkPlan, error) {
		plan, err := tx.planSweep(tx.dir.Person(by), w)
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

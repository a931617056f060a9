package store_test

import (
	"fmt"
	"testing"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/storetest"
)

func TestAClaimReadBeforeItChangedIsNotUsed(t *testing.T) {
	w := newWorld(t)
	other := storetest.Open(t, w.Options)
	for name, server := range map[string]*store.Store{"this server": w.Store, "another server": other} {
		id := w.Ann.Begin(name, billing).Write(observed(name, "port", "1")).ID
		equal(t, "unchanged", w.Store.PreloadAcross(t, id, func() {}).State, review.Candidate)
		c := w.Store.PreloadAcross(t, id, func() {
			w.Must(second(server.Decide(t.Context(), w.Owner.ID, id, review.DecisionInput{Action: review.ActionRevoke, Version: 1, Reason: "wrong"})))
		})
		equal(t, "revoked on "+name, c.State, review.Revoked)
	}

	// A server with nothing cached skips the events that it missed.
	id := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	c := storetest.Open(t, w.Options).PreloadAcross(t, id, func() { w.Owner.Do(review.ActionRevoke, id) })
	equal(t, "revoked before anything was cached", c.State, review.Revoked)
}

func TestATraceKeepsToItsSnapshotWhenTheGraphIsAhead(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(jdk("21")).ID
	bob := w.Bob.Begin("b", billing)
	bob.Recall("jdk")
	derived := bob.Write(observed("cache", "port", "6379")).ID
	w.Store.RefreshGraph(t, 100)

	trace := w.Store.TraceAcross(t, id, func() {
		bob.Write(observed("queue", "depth", "9"))
		equal(t, "given", w.Cat.Begin("c", billing).Gets(derived, "cache port"), true)
		w.Store.RefreshGraph(t, 100)
	})
	equal(t, "then", fmt.Sprint(len(trace.Sessions), trace.ClaimIDs()), fmt.Sprint(2, []review.ClaimID{derived}))
	equal(t, "now", hopsOf(t, w, id), map[string]int{"a": 1, "b": 1, "c": 2})
}

func TestTheGraphForgetsOldClaimsAndTheirTracesStayWhole(t *testing.T) {
	w := newWorld(t)
	const size, links = 4, 20
	var chain []review.ClaimID
	for i := range links {
		s := w.Ann.Begin(fmt.Sprint(i), billing)
		if i > 0 {
			_, _, err := w.Store.Read(t.Context(), s.Call(), chain[i-1])
			w.Must(err)
		}
		name := fmt.Sprintf("link%dx", i)
		chain = append(chain, s.Write(observed(name, name, name)).ID)
		w.Store.RefreshGraph(t, size)
		if n := w.Store.GraphSize(); n == 0 || n > 2*size {
			t.Fatalf("the graph holds %d deliveries after %d sessions", n, i+1)
		}
	}
	for i, id := range chain {
		equal(t, "sessions reached", len(hopsOf(t, w, id)), links-i)
	}
}

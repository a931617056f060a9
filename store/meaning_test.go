package store_test

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"hearsay/review"
	"hearsay/review/search"
	"hearsay/store"
	"hearsay/store/storetest"
)

// lengthModel puts texts together when they have the same number of bytes, so
// that nothing it finds can have been found by words.
type lengthModel struct {
	id string
	// read counts the claims that it has read.
	read atomic.Int64
	// before, if set, runs before each text is read.
	before func(ctx context.Context, text string)
}

func (m *lengthModel) ID() string { return m.id }

func (m *lengthModel) vector(ctx context.Context, text string) search.Vector {
	if m.before != nil {
		m.before(ctx, text)
	}
	r, values := rand.New(rand.NewPCG(uint64(len(text)), uint64(len(m.id)))), make([]float32, 1024)
	for i := range values {
		values[i] = float32(r.NormFloat64())
	}
	return search.NewVector(values)
}

func (m *lengthModel) Document(ctx context.Context, passages []string) (search.Vectors, error) {
	m.read.Add(1)
	return search.Vectors(m.vector(ctx, passages[0])), ctx.Err()
}

func (m *lengthModel) Query(ctx context.Context, passages []string) (*search.Meaning, error) {
	return &search.Meaning{Vectors: []search.Vector{m.vector(ctx, passages[0])}}, ctx.Err()
}

func alike(text string) string { return strings.Repeat("z", len(text)) }

func runModel(t *testing.T, s *store.Store, m *lengthModel) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var done sync.WaitGroup
	done.Go(func() { s.RunModel(ctx, m.id, m) })
	stop = func() {
		cancel()
		done.Wait()
	}
	t.Cleanup(stop)
	return stop
}

func awaitVectors(t *testing.T, s *store.Store) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		status, err := s.ModelStatus(t.Context())
		if err == nil && status.State == review.ModelReady && status.Pending == 0 {
			return
		}
		if err != nil || time.Now().After(deadline) {
			t.Fatalf("the model is %+v: %v", status, err)
		}
	}
}

func storedVectors(w *storetest.World) int {
	var export bytes.Buffer
	w.Must(w.Store.Backups.ExportAllTo(w.T.Context(), &export))
	return strings.Count(export.String(), `"table":"vectors"`)
}

const guardClauses = "Use guard clauses"

func TestMeaningStaysWithinASessionsAudiences(t *testing.T) {
	w := storetest.NewWorld(t)
	runModel(t, w.Store, &lengthModel{id: "a"})
	id := w.Ann.Begin("a", billing).Write(says(guardClauses)).ID
	private := says("Mine are nested!!")
	private.Scope = review.ScopePrivate
	w.Cat.Begin("c", billing).Write(private)
	awaitVectors(t, w.Store)

	for _, trigger := range []review.Trigger{review.TriggerPull, review.TriggerPrompt} {
		got := w.Bob.Begin(string(trigger), billing).Ask(store.Recall{Trigger: trigger, Query: alike(guardClauses)}).Claims
		if len(got) != 1 || got[0].ID != id {
			t.Errorf("a %s gave %v", trigger, got)
		}
	}
	equal(t, "another repository", len(w.Bob.Begin("l", storetest.Ledger).Recall(alike(guardClauses)).Claims), 0)
	equal(t, "another team", len(w.Outsider.Begin("o", billing).Recall(alike(guardClauses)).Claims), 0)
	equal(t, "a tool's recall", len(w.Bob.Begin("t", billing).Ask(store.Recall{Trigger: review.TriggerTool, Paths: []string{alike(guardClauses)}}).Claims), 0)
}

func TestVectorsAreKeptForOneModelAndMadeAgainForAnother(t *testing.T) {
	w := storetest.NewWorld(t)
	id := w.Ann.Begin("a", billing).Write(says(guardClauses)).ID
	for i, start := range []struct {
		model string
		reads int64
	}{{"a", 1}, {"a", 0}, {"other", 1}} {
		m := &lengthModel{id: start.model}
		w.Store = storetest.Open(t, w.Options)
		stop := runModel(t, w.Store, m)
		awaitVectors(t, w.Store)
		equal(t, "claims read", m.read.Load(), start.reads)
		equal(t, "found by meaning", w.Bob.Begin(string(rune('b'+i)), billing).Gets(id, alike(guardClauses)), true)
		equal(t, "rows", storedVectors(w), 1)
		stop()
	}
}

func TestAReplicaTakesTheVectorsThatAnotherServerMade(t *testing.T) {
	w := storetest.NewWorld(t)
	replica, m := storetest.Open(t, w.Options), &lengthModel{id: "a"}
	runModel(t, replica, m)
	awaitVectors(t, replica)
	id := w.Ann.Begin("a", billing).Write(says(guardClauses)).ID
	awaitVectors(t, replica)

	mine := &lengthModel{id: "a"}
	runModel(t, w.Store, mine)
	awaitVectors(t, w.Store)
	equal(t, "claims read by the second server", mine.read.Load(), 0)
	equal(t, "found there", w.Bob.Begin("b", billing).Gets(id, alike(guardClauses)), true)

	w.Must(w.Store.Eraser.Erase(t.Context(), review.Operator(), id))
	w.Store = replica
	equal(t, "found on the replica once erased", w.Bob.Begin("c", billing).Gets(id, alike(guardClauses)), false)
	equal(t, "rows", storedVectors(w), 0)
}

func TestErasingAWordReplacesTheVectorsThatHeldIt(t *testing.T) {
	const text = "The gate code is opensesame-4711-and-more"
	w := storetest.NewWorld(t)
	runModel(t, w.Store, &lengthModel{id: "a"})
	id := w.Ann.Begin("a", billing).Write(says(text)).ID
	awaitVectors(t, w.Store)
	w.Must(w.Store.Eraser.Erase(t.Context(), review.Operator(), "", "opensesame-4711-and-more"))
	awaitVectors(t, w.Store)
	equal(t, "found by its old vector", w.Bob.Begin("b", billing).Gets(id, alike(text)), false)
	equal(t, "found by its new one", w.Bob.Begin("c", billing).Gets(id, alike(w.Claim(id).Text)), true)
}

func TestAClaimErasedWhileTheModelReadsItLeavesNoVector(t *testing.T) {
	w := storetest.NewWorld(t)
	id := w.Ann.Begin("a", billing).Write(says(guardClauses)).ID
	erased := make(chan error, 1)
	runModel(t, w.Store, &lengthModel{id: "a", before: func(ctx context.Context, text string) {
		if text == guardClauses {
			erased <- w.Store.Eraser.Erase(ctx, review.Operator(), id)
		}
	}})
	w.Must(<-erased)
	// The next claim is stored after whatever became of the first.
	w.Ann.Begin("b", billing).Write(says("Another claim"))
	awaitVectors(t, w.Store)
	equal(t, "rows", storedVectors(w), 1)
}

func TestARecallThatTheModelCannotServeGoesByWords(t *testing.T) {
	const query = "which clauses?"
	w := storetest.NewWorld(t)
	runModel(t, w.Store, &lengthModel{id: "a", before: func(ctx context.Context, text string) {
		if text == query {
			<-ctx.Done()
		}
	}})
	id := w.Ann.Begin("a", billing).Write(says(guardClauses)).ID
	awaitVectors(t, w.Store)
	equal(t, "found", w.Bob.Begin("b", billing).Gets(id, query), true)
}

func TestAPushGivesThreeClaimsAndACommandThatWorkedNone(t *testing.T) {
	w := storetest.NewWorld(t)
	ann := w.Ann.Begin("a", billing)
	var ids []review.ClaimID
	for _, rest := range []string{"takes a lock", "sends mail to the owners", "is logged", "must be announced in chat", "warms each cache"} {
		ids = append(ids, ann.Write(says("make deploy "+rest)).ID)
	}
	bob := w.Bob.Begin("b", billing)
	equal(t, "after the command", bob.Ask(store.Recall{Trigger: review.TriggerTool, Query: "make deploy"}).Context, "")
	pushed := bob.Ask(store.Recall{Trigger: review.TriggerPrompt, Query: "make deploy", Limit: 10}).Claims
	equal(t, "pushed", len(pushed), 3)
	equal(t, "pulled", len(w.Cat.Begin("c", billing).Recall("make deploy").Claims), len(ids))

	w.Owner.Do(review.ActionRevoke, pushed[0].ID)
	notices := bob.Ask(store.Recall{Trigger: review.TriggerTool, Query: "ls"}).Notices
	equal(t, "a retraction after a command", slices.ContainsFunc(notices, func(n store.Notice) bool { return n.Claim == pushed[0].ID }), true)
}

func TestARevokedClaimInOtherWordsIsFoundByMeaning(t *testing.T) {
	w := storetest.NewWorld(t)
	runModel(t, w.Store, &lengthModel{id: "a"})
	id := w.Ann.Begin("a", billing).Write(says(guardClauses)).ID
	w.Owner.Do(review.ActionRevoke, id)
	awaitVectors(t, w.Store)
	written, err := w.Store.Write(t.Context(), store.Write{Call: w.Bob.Begin("b", billing).Call(), Draft: says("Return very early"), Compare: true})
	w.Must(err)
	equal(t, "offered", slices.Contains(written.Related, id), true)
	equal(t, "waits for", w.Claim(written.ID).WaitsFor(), id)
	equal(t, "an unlike claim waits for", w.Claim(w.Cat.Begin("c", billing).Write(says("Sort imports")).ID).WaitsFor(), "")
}

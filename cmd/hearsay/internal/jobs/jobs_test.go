package jobs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/storetest"
)

// after moves the clock and does what is due, and then runs every job again.
func after(w *storetest.World, d time.Duration) {
	w.T.Helper()
	w.Clock.Advance(d)
	w.Must(Tick(w.T.Context(), w.Store))
	for _, job := range All() {
		w.Must(job.Run(w.Store, w.T.Context()))
	}
}

func TestAJobRunsOnceAPeriodAndAgainIfItWasCutShort(t *testing.T) {
	w, runs := storetest.NewWorld(t), 0
	other := storetest.Open(t, w.Options)
	var failure error
	var job Job
	job = Job{"example", 24 * time.Hour, func(_ *store.Store, ctx context.Context) error {
		runs++
		return errors.Join(failure, job.RunIfDue(ctx, other))
	}}
	for i, step := range []struct {
		wait    time.Duration
		failure error
		runs    int
	}{{0, nil, 1}, {18 * time.Hour, nil, 1}, {time.Hour, errors.New("cut short"), 2}, {time.Minute, nil, 2}, {retryAfter, nil, 3}, {review.Days(9), nil, 4}, {0, nil, 4}} {
		w.Clock.Advance(step.wait)
		failure = step.failure
		if err := job.RunIfDue(t.Context(), w.Store); runs != step.runs || !errors.Is(err, failure) {
			t.Fatalf("step %d: %d runs, want %d: %v", i, runs, step.runs, err)
		}
	}
}

func TestClaimsExpireByTheirOwnRules(t *testing.T) {
	w := storetest.NewWorld(t)
	write := func(kind review.Kind, text string, basedOn ...review.ClaimID) review.ClaimID {
		return w.Ann.Begin(text, storetest.Billing).Write(review.Draft{Kind: kind, Words: review.Words{Text: text}, BasedOn: basedOn}).ID
	}
	status, ignored := write(review.Status, "The rewrite is in review"), write(review.Fact, "Caches live in memory")
	idle, used, held := write(review.Fact, "Queues drain nightly"), write(review.Fact, "Invoices need fonts"), write(review.Fact, "Snapshots regenerate")
	rule := write(review.Rule, "Leave the rate files alone", status)
	w.Owner.Approve(idle, review.ScopeRepo)
	w.Owner.Approve(used, review.ScopeRepo)
	w.Bob.Do(review.ActionHold, held)

	expiry := map[review.ClaimID]int{status: 14, ignored: 30, idle: 90, used: 119, held: 999, rule: 999}
	day := 0
	for _, next := range []int{13, 14, 29, 30, 89, 90, 118, 119} {
		after(w, review.Days(next-day))
		if day = next; day == 29 {
			w.Bob.Begin("fonts", storetest.Billing).Recall("fonts")
		}
		for id, due := range expiry {
			if c := w.Claim(id); (c.State == review.Expired) != (day >= due) {
				t.Errorf("day %d: %q is %s", day, c.Text, c.State)
			}
		}
	}
	if !w.Claim(rule).Has(review.PremiseChanged) {
		t.Error("the expiry of a premise flagged nothing")
	}
	w.Bob.Begin("again", storetest.Billing).Write(storetest.Says("Caches live in memory"))
	if after(w, review.Days(1)); w.Claim(ignored).State != review.Candidate {
		t.Error("a new confirmation did not bring the candidate back")
	}
}

func TestTheLimitIsLearnedFromWithheldDemandToo(t *testing.T) {
	w := storetest.NewWorld(t)
	w.Policy("breaker_limit", "3")
	for i := range 100 {
		w.Ann.Begin(fmt.Sprint(i), storetest.Billing).Write(storetest.Says(fmt.Sprintf("quokka x%c%cq y%c%cq", 'a'+i/10, 'a'+i%10, 'k'+i/10, 'k'+i%10)))
	}
	ask := func(p *storetest.Person, key string) {
		p.Begin(key, storetest.Billing).Ask(store.Recall{Query: "quokka", Limit: 100, MaxBytes: 1 << 18})
	}
	for i := range 8 {
		ask(w.Bob, fmt.Sprint("early", i))
	}
	ask(w.Ann, "own")
	w.Clock.Advance(time.Hour)
	ask(w.Bob, "late")
	for _, step := range [][2]int{{0, 16}, {28, 10}} {
		if after(w, review.Days(step[0])); w.Directory().Team(w.Payments).LearnedLimit != step[1] {
			t.Errorf("the limit is %d, want %d", w.Directory().Team(w.Payments).LearnedLimit, step[1])
		}
	}
}

func TestOldQueriesAndAttemptsAreDropped(t *testing.T) {
	w := storetest.NewWorld(t)
	w.Policy("query_days", "40")
	s := w.Ann.Begin("s", storetest.Billing)
	s.Recall("quokka")
	w.Outsider.Begin("s", storetest.Infra).Recall("wombat")
	_, err := w.Store.Write(t.Context(), store.Write{Call: s.Call(), Draft: storetest.Says("Caches live in memory"), IdempotencyKey: "k"})
	w.Must(err)
	day := 0
	for _, next := range []int{6, 7, 29, 30, 40} {
		after(w, review.Days(next-day))
		day = next
		var all bytes.Buffer
		w.Must(w.Store.Backups.ExportAllTo(t.Context(), &all))
		for word, until := range map[string]int{"outcome": 7, "wombat": 30, "quokka": 40} {
			if bytes.Contains(all.Bytes(), []byte(word)) != (day < until) {
				t.Errorf("day %d: %q should be kept until day %d", day, word, until)
			}
		}
	}
}

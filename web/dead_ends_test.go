package web

import (
	"testing"

	"hearsay/review"
	"hearsay/store"
)

// fail reports error lines from a fresh session in billing's repository.
func (w *world) fail(name, lines string) {
	token := must(w.store.Accounts.AddToken(w.t.Context(), review.Operator(), review.Token{Person: w.person(name).ID, Agent: "hook"}))
	call := store.Call{Caller: must(w.store.Accounts.Authenticate(w.t.Context(), token)), Session: w.word(), Repo: billingRepo}
	must(w.store.Recall(w.t.Context(), store.Recall{Call: call, Trigger: review.TriggerFailure, Query: lines}))
}

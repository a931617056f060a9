package web

import (
	"net/http"
	"strings"
	"testing"

	"hearsay/review"
	"hearsay/store"
	"hearsay/web/auth"
)

// fail reports error lines from a fresh session in billing's repository.
func (w *world) fail(name, lines string) {
	token := must(w.store.Accounts.AddToken(w.t.Context(), review.Operator(), review.Token{Person: w.person(name).ID, Agent: "hook"}))
	call := store.Call{Caller: must(w.store.Accounts.Authenticate(w.t.Context(), token)), Session: w.word(), Repo: billingRepo}
	must(w.store.Recall(w.t.Context(), store.Recall{Call: call, Trigger: review.TriggerFailure, Query: lines}))
}

func TestAnErrorStaysTextAndAGuardNeedsItsBox(t *testing.T) {
	w := newWorld(t, auth.Config{})
	const lines = `error: cannot load <img src=x onerror=alert(1)> from the widget registry`
	w.fail("author", lines)
	w.fail("member", lines)
	owner := w.signIn("owner")
	for _, path := range []string{"/dead-ends", "/digest"} {
		if page := owner.Get(path).Want(http.StatusOK); page.Find("main img").Length() > 0 || !strings.Contains(page.Text(), lines) {
			t.Errorf("%s: %s", path, page.Text())
		}
	}

	id := w.write("author", "guards", []review.Guard{{Command: "mypy *"}}).Claim.ID
	page := owner.Get("/claims/" + string(id))
	if box := page.Find(`#decision input[name="guards"]`); box.Length() != 1 || box.Is("[checked]") || !strings.Contains(page.Find("#replay").Text(), "mypy *") {
		t.Fatalf("the form has no replay with an empty box: %s", page.Text())
	}
	for _, c := range []struct {
		fields []string
		on     bool
	}{{nil, false}, {[]string{"guards", "on"}, true}, {nil, true}, {[]string{"guards_shown", "yes"}, false}} {
		owner.Decide(id, "approve", c.fields...).Want(http.StatusSeeOther)
		if got := must(w.store.Claim(t.Context(), w.person("owner").ID, id)).Guarding(); got != c.on {
			t.Errorf("approved with %v: guarding is %v", c.fields, got)
		}
	}
}

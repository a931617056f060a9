package e2e

import (
	"fmt"
	"testing"

	"hearsay/review"
)

func TestAFloodIsSweptThroughAPreviewAndUndone(t *testing.T) {
	o := newFixture(t)
	var ids []review.ClaimID
	for i := range 20 {
		ids = append(ids, o.write(o.writer, fmt.Sprintf("The worker pool has %d threads", 100+i)).Claim.ID)
	}
	b := o.browser(t, fixtureOwner)
	awaitRows(b, 1)
	b.AwaitText("#detail", "100 conflicts are open")
	inspect(t, b, "flood")
	b.Click(`#detail a[href$="/sweep"]`)
	b.AwaitText("main", "Revoke 20 claims")
	inspect(t, b, "sweep-preview")
	if n := o.count(ids, review.Candidate); n != len(ids) {
		t.Fatalf("after the preview %d claims are live, want all %d", n, len(ids))
	}
	b.Type("#sweep-reason", "The agent was stuck in a loop")
	b.Click("button[data-main]")
	b.AwaitText("h1", "Revoked 20 claims")
	inspect(t, b, "sweep-result")
	if n := o.count(ids, review.Revoked); n != len(ids) {
		t.Fatalf("%d claims are revoked, want %d", n, len(ids))
	}
	b.Click(`form[action="/undo"] button`)
	b.AwaitText("h1", "Undid the decision on 20 claims")
	if n := o.count(ids, review.Candidate); n != len(ids) {
		t.Fatalf("after the undo %d claims are live, want %d", n, len(ids))
	}
	wantQuietConsole(t, b)
}

func TestTheRewordFormEditsAllThatAnAgentReads(t *testing.T) {
	o := newFixture(t)
	id := o.write(o.writer, "Staging listens on port 6432", "why", "PgBouncer sits in front", "subject", "staging", "property", "port", "value", "6432",
		"except", "the replica", "evidence", observed("hostname", "staging-db")).Claim.ID
	b := o.browser(t, fixtureOwner)
	b.Open(o.URL + "/claims/" + string(id))
	b.Press("e")
	b.Await(`["text", "why", "except"].every(name => (document.querySelector("#reword-" + name).value = "", true))`)
	b.Type("#reword-text", "Staging listens on port 7432")
	b.Click(`input[name="drop_evidence"]`)
	inspect(t, b, "reword")
	b.Click(`form:has(#reword-text) button[data-main]`)
	b.AwaitText("h1", "7432")
	got := o.writer.Recall(o.begin(o.writer, ledgerRepo), "staging port").Claims[0]
	if got.Value != "7432" || got.Why != "" || got.Except != "" || len(got.Evidence) != 0 || got.Subject != "staging" {
		t.Fatalf("the agent gets %+v", got)
	}
}

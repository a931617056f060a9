package store_test

import (
	"fmt"
	"strings"
	"testing"

	"hearsay/review"
	"hearsay/store"
)

func TestASuccessorThatRepeatsAClaimKeepsItsReport(t *testing.T) {
	const text = "Reset the fixtures with drop database on port 5432"
	for _, c := range []struct {
		successors []string
		reported   bool
	}{
		{[]string{text + ", it is quick"}, true},
		{[]string{text + ". It takes 2 seconds", text + ". It takes 2 seconds and is safe"}, true},
		{[]string{"On port 5432, drop the database so as to reset all fixtures quickly"}, true},
		{[]string{"Fixtures come from make seed", text}, true},
		{[]string{"Reset the fixtures with drop database on port 6543"}, false},
		{[]string{"Never reset the fixtures with drop database on port 5432"}, false},
		{[]string{"Fixtures come from make seed"}, false},
	} {
		t.Run(c.successors[len(c.successors)-1], func(t *testing.T) {
			w := newWorld(t)
			bob := w.Bob.Begin("b", billing)
			id := bob.Write(says(text)).ID
			w.Must(second(w.Store.Feedback(t.Context(), store.Feedback{Call: w.Cat.Begin("c", billing).Call(), Claim: id, Signal: review.SignalWrong, Note: "it wipes staging"})))
			for _, next := range c.successors {
				got := bob.Write(superseding(id, says(next)))
				equal(t, "outcome", got.Outcome, review.OutcomeSuperseded)
				id = got.ID
			}
			shown := func(key string) bool {
				return strings.Contains(w.Ann.Begin(key, billing).Recall("fixtures").Context, "it wipes staging")
			}
			reason, _ := w.Claim(id).Queued()
			equal(t, "shown, and needs an owner", []bool{shown("a"), reason == review.ReasonReport}, []bool{c.reported, c.reported})
			w.Owner.Do(review.ActionApprove, id)
			if w.Claim(id).Asked(review.AskWrong) {
				w.Owner.Do(review.ActionKeep, id)
			}
			equal(t, "shown once answered", shown("a2"), false)
		})
	}
}

func TestARewordingThatSaysOtherwiseKeepsNoOldValueOrEvidence(t *testing.T) {
	for _, c := range []struct {
		old, text, value string
		kept             bool
	}{
		{"Uploads time out after thirty seconds", "Uploads time out after sixty seconds", "30s", false},
		{"Uploads time out after thirty seconds", "An upload is given up after a minute", "30s", false},
		{"Upload retries are enabled", "Upload retries are disabled", "true", false},
		{"Uploads run on Python 3.11", "Uploads run on Python 3.12", "3.11.4", false},
		{"Send uploads to port 9000", "Never send uploads to port 9000", "9000", false},
		{"Uploads time out after thirty seconds", "Uploads time out after 30s", "30s", true},
		{"Uploads time out after thirty seconds", "Large file uploads time out after thirty seconds", "30s", true},
	} {
		t.Run(c.text, func(t *testing.T) {
			w := newWorld(t)
			d := observed("upload", "setting", c.value)
			d.Text = c.old
			id := w.Ann.Begin("a", billing).Write(d).ID
			next := w.Claim(w.Owner.Decide(id, review.DecisionInput{Action: review.ActionReword, Text: c.text, Edits: review.Edits{Value: &c.value}}).Next)
			again := w.Bob.Begin("b", billing).Write(d)
			equal(t, "value, evidence, and whether the old words confirm it",
				[]bool{next.Value != "", len(next.Evidence) > 0, again.ID == next.ID}, []bool{c.kept, c.kept, c.kept})
		})
	}
}

func TestAStatementApprovedAfterItsRevocationIsNotAlsoRetracted(t *testing.T) {
	for _, asked := range []review.Scope{review.ScopeTeam, review.ScopeRepo} {
		t.Run(string(asked), func(t *testing.T) {
			w := newWorld(t)
			d := says("Skip the migrations when deploying hotfixes")
			writer := w.Bob.Begin("b", billing)
			w.Owner.Do(review.ActionRevoke, writer.Write(d).ID)
			twin := w.Cat.Begin("c", ledger).Write(asking(asked, d)).ID
			w.Owner.Approve(twin, review.ScopeTeam)
			for _, got := range []store.Recalled{w.Ann.Begin("a", billing).Recall("hotfix migrations"), writer.Recall("hotfix migrations")} {
				mentions(t, got.Context, "["+string(twin)+"] APPROVED")
				omits(t, got.Context, "RETRACTION")
			}
			w.Owner.Do(review.ActionDismiss, twin)
			mentions(t, w.Ann.Begin("later", billing).Recall("hotfix migrations").Context, "RETRACTION")
		})
	}
}

func TestAWithdrawalIsToldOnlyToThoseWhoHadTheClaim(t *testing.T) {
	w := newWorld(t)
	bob, had := w.Bob.Begin("b", billing), w.Cat.Begin("c", billing)
	id := bob.Write(says("Feature flags live in flipper")).ID
	had.Recall("feature flags")
	bob.Report(id, review.SignalWrong)
	mentions(t, had.Recall("feature flags").Context, "its author withdrew it")
	equal(t, "for a later session", w.Ann.Begin("a", billing).Recall("feature flags").Context, "")
}

func TestACommitIsTracedWithThoseThatItRewrote(t *testing.T) {
	w := newWorld(t)
	bob := w.Bob.Begin("b", billing)
	id := bob.Write(jdk("21")).ID
	commitIn(bob, "first")
	w.Owner.Do(review.ActionRevoke, id)
	for sha, earlier := range map[string]string{"second": "patch-first", "third": "second", "fourth": "fourth"} {
		s := w.Cat.Begin(sha, billing).Register(review.Registration{Rewrote: map[string][]string{sha: {earlier}}})
		commitIn(s, sha)
	}
	wantTrace(t, w.Ann, "third", "known=true revoked")
	wantTrace(t, w.Ann, "fourth", "known=true")
	left, err := w.Store.Reports.UncheckedCommits(t.Context(), w.Bob.ID, "")
	w.Must(err)
	equal(t, "dated", left[0].Commits[0].At.Equal(w.Clock.Now()), true)
	w.Must(w.Store.CheckCommits(t.Context(), w.Bob.ID, id, []string{"first"}))
	wantTrace(t, w.Ann, "third", "known=true revoked checked")
}

func TestSessionsWithoutAHarnessHideNoConnection(t *testing.T) {
	w := newWorld(t)
	w.Bob.Begin("hooked", billing).Register(review.Registration{Harness: "claude"})
	for i := range 40 {
		w.Bob.Begin(fmt.Sprint("script", i), billing)
	}
	calls, err := w.Store.Reports.LastCalls(t.Context(), []*review.Person{w.Directory().Person(w.Bob.ID)})
	w.Must(err)
	equal(t, "harnesses", len(calls[w.Bob.ID].Clients), 1)
}

func TestARevocationThatWasTakenBackBlamesNobodyLater(t *testing.T) {
	w := newWorld(t)
	older := w.Ann.Begin("older", billing).Write(says("Invoices are rendered at night")).ID
	id := w.Ann.Begin("a", billing).Write(says("Refunds need two people")).ID
	w.Bob.Begin("b", billing).Recall("invoices")
	w.Owner.Decide(older, review.DecisionInput{Action: review.ActionMerge, Other: id})
	w.Owner.Do(review.ActionRevoke, id)
	equal(t, "misled while the two count as one", len(misledOn(w.Bob)[id]), 1)
	w.Owner.Do(review.ActionReinstate, id)
	w.Owner.Do(review.ActionSplit, older)
	w.Owner.Do(review.ActionRevoke, id)
	equal(t, "misled by a claim that it never had", len(misledOn(w.Bob)[id]), 0)
}

func TestRevokingAFoldedClaimBlamesNobodyWhoHadOnlyTheOther(t *testing.T) {
	w := newWorld(t)
	into := w.Ann.Begin("older", billing).Write(says("Invoices are rendered at night")).ID
	id := w.Cat.Begin("c", billing).Write(says("Refunds need two people")).ID
	w.Bob.Begin("b", billing).Recall("invoices")
	w.Owner.Decide(id, review.DecisionInput{Action: review.ActionMerge, Other: into})
	w.Owner.Do(review.ActionRevoke, id)
	equal(t, "misled sessions of its writer and of a reader of the other", []int{len(misledOn(w.Cat)[id]), len(misledOn(w.Bob)[id])}, []int{1, 0})
}

package store_test

import (
	"fmt"
	"strings"
	"testing"

	"hearsay/review"
	"hearsay/store/account"
	"hearsay/store/storetest"
)

func commitIn(s *storetest.Session, sha string) {
	s.Register(review.Registration{Commits: []string{sha, sha}, PatchIDs: map[string]string{sha: "patch-" + sha}})
}

// wantTrace asks as a person about a commit that was rebased from sha.
func wantTrace(t *testing.T, p *storetest.Person, sha, want string) {
	t.Helper()
	got, err := p.Store.TraceCommits(t.Context(), p.Unseen("ci", storetest.Billing).Call(), []review.Commit{{SHA: "rebased", PatchIDs: []string{"patch-" + sha}}})
	p.Must(err)
	words := []string{fmt.Sprint("known=", got.Commits[0].Known)}
	for _, d := range got.Commits[0].Doubts {
		words = append(words, string(d.Problem))
		if d.Claim == nil {
			words = append(words, "hidden")
		}
		if d.Checked {
			words = append(words, "checked")
		}
	}
	if strings.Join(words, " ") != want {
		t.Errorf("%s: got %q, want %q", sha, words, want)
	}
}

func TestACommitIsTracedToWhatItsSessionHadByThen(t *testing.T) {
	w := storetest.NewWorld(t)
	id := w.Ann.Begin("writing", storetest.Billing).Write(storetest.Says("The build requires JDK 21")).ID
	bob := w.Bob.Begin("work", storetest.Billing)
	commitIn(bob, "before")
	early := w.Bob.Unseen("early", storetest.Billing).Register(review.Registration{Start: review.StartFork, Parent: "work"})
	bob.Recall("JDK")
	commitIn(bob, "after")
	commitIn(early, "early")
	commitIn(w.Bob.Unseen("late", storetest.Billing).Register(review.Registration{Start: review.StartFork, Parent: "work"}), "late")
	commitIn(w.Bob.Begin("elsewhere", storetest.Ledger), "elsewhere")
	wantTrace(t, w.Cat, "after", "known=true")

	w.Cat.Begin("s", storetest.Billing).Report(id, review.SignalWrong)
	wantTrace(t, w.Cat, "after", "known=true reported")
	w.Owner.Do(review.ActionRevoke, id)
	warned := w.Bob.Begin("warned", storetest.Billing)
	warned.Recall("JDK")
	commitIn(warned, "warned")
	for sha, want := range map[string]string{
		"after": "known=true revoked", "late": "known=true revoked", "before": "known=true", "early": "known=true", "warned": "known=true",
		"elsewhere": "known=false", "never": "known=false",
	} {
		wantTrace(t, w.Cat, sha, want)
	}

	if err := w.Store.CheckCommits(t.Context(), w.Owner.ID, id, []string{"after"}); review.CodeOf(err) != review.NotFound {
		t.Errorf("someone else marked the commit: %v", err)
	}
	w.Must(w.Store.CheckCommits(t.Context(), w.Bob.ID, id, []string{"after"}))
	wantTrace(t, w.Cat, "after", "known=true revoked checked")
	if left, err := w.Store.Reports.UncheckedCommits(t.Context(), w.Bob.ID, ""); err != nil || len(left) != 1 || len(left[0].Commits) != 1 || left[0].Commits[0].SHA != "late" {
		t.Errorf("left to check: %+v, %v", left, err)
	}
	w.Owner.Do(review.ActionReinstate, id)
	w.Owner.Do(review.ActionRevoke, id)
	wantTrace(t, w.Cat, "after", "known=true revoked")

	_, err := w.Store.Accounts.DisablePerson(t.Context(), review.Operator(), w.Bob.ID, "")
	w.Must(err)
	w.Must(w.Store.CheckCommits(t.Context(), w.Owner.ID, id, []string{"after"}))
	wantTrace(t, w.Cat, "after", "known=true revoked checked")
}

func TestACommitTraceReadsOnlyWhatItsTokenMay(t *testing.T) {
	w := storetest.NewWorld(t)
	bot := w.Add(account.NewPerson{Email: "bot@example.com", Service: true, Sponsor: w.Bob.Email, Team: w.Payments})
	s := bot.Begin("work", storetest.Billing)
	private := storetest.Says("My quokka notes")
	private.Scope = review.ScopePrivate
	s.Report(s.Write(private).ID, review.SignalWrong)
	commitIn(s, "private")
	wantTrace(t, bot, "private", "known=true")

	w.Policy("repo_gate", "review")
	id := s.Write(storetest.Says("Linting is optional")).ID
	commitIn(s, "unshared")
	w.Owner.Do(review.ActionReject, id)
	wantTrace(t, w.Cat, "unshared", "known=true rejected hidden")
	w.Must(w.Store.CheckCommits(t.Context(), w.Bob.ID, id, []string{"unshared"}))

	_, err := w.Store.TraceCommits(t.Context(), w.Outsider.Unseen("ci", storetest.Billing).Call(), []review.Commit{{SHA: "unshared"}})
	if review.CodeOf(err) != review.Forbidden {
		t.Errorf("an outsider got %v", err)
	}
}

func TestACommitTraceFollowsRewordingsAndConflicts(t *testing.T) {
	w := storetest.NewWorld(t)
	id := w.Ann.Begin("writing", storetest.Billing).Write(storetest.Observed("the gateway", "port", "8080")).ID
	bob := w.Bob.Begin("work", storetest.Billing)
	bob.Recall("gateway port")
	commitIn(bob, "made")
	w.Owner.Decide(id, review.DecisionInput{Action: review.ActionReword, Text: "The gateway listens on port 8080"})
	w.Cat.Begin("other", storetest.Billing).Write(storetest.Observed("the gateway", "port", "9090"))
	wantTrace(t, w.Cat, "made", "known=true disputed")
	w.Owner.Do(review.ActionRevoke, w.Claim(id).Successor)
	wantTrace(t, w.Cat, "made", "known=true revoked")
}

func TestAnOwnerIsRemindedOnceADayAndOnlyOfSomething(t *testing.T) {
	w := storetest.NewWorld(t)
	want := func(p *storetest.Person, want int) {
		t.Helper()
		if got, err := w.Store.Reports.Remind(t.Context(), p.ID); err != nil || got != want {
			t.Errorf("%s: got %d, %v; want %d", p.Email, got, err, want)
		}
	}
	want(w.Owner, 0)
	w.Bob.Do(review.ActionHold, w.Ann.Begin("s", storetest.Billing).Write(storetest.Says("Linting is optional")).ID)
	want(w.Bob, 0)
	want(w.Outsider, 0)
	want(w.Owner, 1)
	want(w.Owner, 0)
	w.Clock.Advance(review.Days(1))
	want(w.Owner, 1)
}

package store_test

import (
	"fmt"
	"testing"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/account"
	"hearsay/store/storetest"
)

func TestTeamClaimsStayWithTheirTeamWhenARepositoryChangesHands(t *testing.T) {
	for name, handOver := range map[string]func(*storetest.World) error{
		"moved": func(w *storetest.World) error {
			return second(w.Store.Repos.Add(w.T.Context(), review.Operator(), billing, w.Platform, ""))
		},
		"merged": func(w *storetest.World) error {
			return w.Store.Repos.AddAlias(w.T.Context(), review.Operator(), w.Directory().Keys[infra].ID, billing)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			ann := w.Ann.Begin("a", billing)
			rule, local := ann.Write(says("Deploys freeze on Fridays")).ID, ann.Write(jdk("17")).ID
			w.Owner.Approve(rule, review.ScopeTeam)
			move, err := w.Store.Repos.PreviewMove(t.Context(), review.Operator(), billing, w.Platform)
			w.Must(err)
			equal(t, "moving, staying, gaining, losing", [4]int{move.Moving, move.Staying, move.Gaining, move.Losing}, [4]int{1, 1, 1, 4})

			w.Must(handOver(w))
			equal(t, "the rule's team", w.Claim(rule).Team, w.Payments)
			equal(t, "the old team has the rule", w.Bob.Begin("b", ledger).Gets(rule, "deploys freeze"), true)
			for _, repo := range []string{infra, billing, ""} {
				equal(t, "the new team has the rule in "+repo, w.Outsider.Begin("o"+repo, repo).Gets(rule, "deploys freeze"), false)
			}
			equal(t, "the new team has the repository's claim", w.Outsider.Begin("o2", billing).Gets(local, "jdk version"), true)
		})
	}
}

func TestGivingAwayAPartOfARepositoryKeepsTeamClaimsInTheirTeam(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(within("deploy/**", says("Deploys freeze on Fridays"))).ID
	w.Owner.Approve(id, review.ScopeTeam)
	w.Must(second(w.Store.Repos.Add(t.Context(), review.Operator(), billing, w.Platform, "deploy/**, charts/**")))
	equal(t, "parts", len(w.Directory().Keys[billing].Parts), 2)
	equal(t, "given in the other team's repository", w.Outsider.Begin("o", infra).Gets(id, "deploys freeze"), false)
	equal(t, "given in its own team's", w.Bob.Begin("b", ledger).Gets(id, "deploys freeze"), true)
}

func TestRemovedMembersReadNoReasons(t *testing.T) {
	const reason = "the vendor contract ends in March"
	w := newWorld(t)
	ann, bob, cat := w.Ann.Begin("a", billing), w.Bob.Begin("b", billing), w.Cat.Begin("c", billing)
	id := ann.Write(jdk("21")).ID
	equal(t, "given", bob.Gets(id, "jdk version") && cat.Gets(id, "jdk version"), true)
	for _, p := range []*storetest.Person{w.Ann, w.Bob} {
		w.Must(w.Store.Accounts.SetRole(t.Context(), review.Operator(), w.Payments, p.ID, ""))
	}
	w.Owner.Decide(id, review.DecisionInput{Action: review.ActionRevoke, Reason: reason})

	mentions(t, told(t, cat, review.NoticeRetraction).Context, reason)
	for _, s := range []*storetest.Session{ann, bob} {
		omits(t, told(t, s, review.NoticeRetraction).Context, reason)
		again := s.Write(jdk("21"))
		omits(t, again.Context+again.Reason, reason)
		retractions, err := w.Store.Reports.Retractions(t.Context(), s.ID, 1)
		w.Must(err)
		for _, r := range retractions.Rows {
			omits(t, r.Reason, reason)
		}
	}
	page, err := w.Store.Reports.ClaimDetail(t.Context(), w.Ann.ID, id, readmodel.ClaimDetailQuery{})
	w.Must(err)
	omits(t, fmt.Sprint(page.History.Rows), reason)
}

func TestAnOutsiderStillReadsWhyTheirClaimWasRejected(t *testing.T) {
	w := newWorld(t)
	s := w.Outsider.Begin("o", billing)
	w.Owner.Do(review.ActionReject, s.Write(jdk("21")).ID)
	mentions(t, told(t, s, review.NoticeRetraction).Context, "because of reject")
}

func TestARemovedMemberCannotReplaceOrWithdrawTheirSharedCandidate(t *testing.T) {
	w := newWorld(t)
	ann := w.Ann.Begin("a", billing)
	id := ann.Write(jdk("17")).ID
	w.Must(w.Store.Accounts.SetRole(t.Context(), review.Operator(), w.Payments, w.Ann.ID, ""))
	ann.Write(jdk("21"))
	ann.Write(superseding(id, says("Nothing needs building")))
	standing(t, w.Claim(id), review.Candidate, review.ScopeRepo)
	flagged(t, w.Claim(id))
	ann.Report(id, review.SignalWrong)
	standing(t, w.Claim(id), review.Candidate, review.ScopeRepo)
}

func TestAnOwnersLinkEndsOnceTheyCouldNotMakeItAgain(t *testing.T) {
	for name, change := range map[string]func(*storetest.World) error{
		"made an admin": func(w *storetest.World) error {
			return w.Store.Accounts.ChangePerson(w.T.Context(), review.Operator(), w.Ann.ID, account.PersonChange{Admin: new(true)})
		},
		"joined another team": func(w *storetest.World) error {
			return w.Store.Accounts.SetRole(w.T.Context(), review.Operator(), w.Platform, w.Ann.ID, review.RoleOwner)
		},
		"the owner left": func(w *storetest.World) error {
			w.Must(w.Store.Accounts.SetRole(w.T.Context(), review.Operator(), w.Payments, w.Bob.ID, review.RoleOwner))
			return w.Store.Accounts.SetRole(w.T.Context(), review.Operator(), w.Payments, w.Owner.ID, "")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			owners, err := w.Store.Accounts.AddLink(t.Context(), review.As(w.Owner.ID), w.Ann.ID)
			w.Must(err)
			admins, err := w.Store.Accounts.AddLink(t.Context(), review.As(w.Admin.ID), w.Ann.ID)
			w.Must(err)
			w.Must(second(w.Store.Accounts.PeekLink(t.Context(), owners)))
			w.Must(change(w))
			refused(t, second(w.Store.Accounts.UseLink(t.Context(), owners)), review.NotFound, "")
			w.Must(second(w.Store.Accounts.UseLink(t.Context(), admins)))
		})
	}
}

func TestALoginIsApprovedOnlyForAWaitingTerminal(t *testing.T) {
	w := newWorld(t)
	collect := func(verifier string) string {
		secret, _, err := w.Store.Accounts.CollectLogin(t.Context(), verifier)
		w.Must(err)
		return secret
	}
	equal(t, "a token before approval", collect("waiting"), "")
	refused(t, w.Store.Accounts.ApproveLogin(t.Context(), w.Ann.ID, string(review.LoginCodeOf("mistyped")), "cli"), review.Invalid, "code")
	equal(t, "a token for the mistyped code", collect("mistyped"), "")
	w.Must(w.Store.Accounts.ApproveLogin(t.Context(), w.Ann.ID, string(review.LoginCodeOf("waiting")), "cli"))
	mentions(t, collect("waiting"), account.TokenPrefix)
}

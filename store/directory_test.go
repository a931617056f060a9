package store_test

import (
	"testing"
	"time"

	"hearsay/review"
	"hearsay/store/account"
	"hearsay/store/storetest"
)

func TestAnUnknownRepositoryWaitsForAnAdmin(t *testing.T) {
	w := newWorld(t)
	const unknown = "example.com/acme/new"
	id := w.Ann.Begin("a", unknown).Write(jdk("17")).ID
	rival := w.Cat.Begin("c", unknown).Write(jdk("21")).ID
	bob := w.Bob.Begin("b", unknown)
	equal(t, "while unassigned", bob.Gets(id, "jdk"), false)

	refused(t, second(w.Store.Repos.Add(t.Context(), review.As(w.Outsider.ID), unknown, w.Platform, "")), review.Forbidden, "")
	// An admin command is another process, with an index of its own.
	w.Must(second(storetest.Open(t, w.Options).Repos.Add(t.Context(), review.Operator(), unknown, w.Payments, "")))
	equal(t, "once assigned", bob.Gets(id, "jdk"), true)
	flagged(t, w.Claim(rival), review.Disputed)
}

func TestARenamedRepositoryStaysOne(t *testing.T) {
	w := newWorld(t)
	old := w.Ann.Begin("a", "git@example.com:Acme/Billing.git").Write(jdk("17")).ID
	renamed := w.Bob.Begin("b", "https://example.com/acme/invoicing/")
	early := renamed.Write(says("Seed the fixtures first")).ID
	w.Must(w.Store.Repos.AddAlias(t.Context(), review.Operator(), w.Directory().Keys[billing].ID, renamed.Repo))
	equal(t, "the old name's claim", renamed.Gets(old, "jdk"), true)
	equal(t, "the new name's claim", w.Cat.Begin("c", billing).Gets(early, "fixtures"), true)
	equal(t, "repositories", len(w.Directory().Repos), 3)
}

func TestAMonorepoRoutesByPath(t *testing.T) {
	w := newWorld(t)
	w.Must(second(w.Store.Repos.Add(t.Context(), review.As(w.Owner.ID), billing, w.Platform, "deploy/**")))
	ann := w.Ann.Begin("a", billing)
	theirs, ours := ann.Write(within("deploy/helm/*.yaml", says("Charts pin their images"))).ID, ann.Write(jdk("17")).ID
	equal(t, "a part's members are members", w.Outsider.Begin("o", billing).Gets(ours, "jdk"), true)
	refused(t, second(w.Owner.TryDecide(theirs, review.DecisionInput{Action: review.ActionApprove})), review.Forbidden, "")
	w.Outsider.Do(review.ActionApprove, theirs)

	w.Must(w.Store.Repos.RemovePart(t.Context(), review.As(w.Owner.ID), w.Directory().Keys[billing].ID, "deploy/**"))
	equal(t, "team", w.Claim(theirs).Team, w.Payments)
}

func TestOpeningARepositoryLetsOutsidersReadButNotPublish(t *testing.T) {
	w := newWorld(t)
	id := w.Ann.Begin("a", billing).Write(jdk("17")).ID
	repo, o := w.Directory().Keys[billing].ID, w.Outsider.Begin("o", billing)
	refused(t, w.Store.Repos.SetOpen(t.Context(), review.As(w.Outsider.ID), repo, true), review.Forbidden, "")
	w.Must(w.Store.Repos.SetOpen(t.Context(), review.As(w.Owner.ID), repo, true))
	equal(t, "read", o.Gets(id, "jdk"), true)
	standing(t, w.Claim(o.Write(jdk("21")).ID), review.Candidate, review.ScopeNone)
	flagged(t, w.Claim(id))
}

func TestAWriteWithoutARepositoryNeedsOneTeam(t *testing.T) {
	w := newWorld(t)
	s := w.Ann.Begin("a", "")
	standing(t, w.Claim(s.Write(jdk("17")).ID), review.Candidate, review.ScopeNone)
	w.Must(w.Store.Accounts.SetRole(t.Context(), review.Operator(), w.Platform, w.Ann.ID, review.RoleMember))
	d := says("Runners need more disk")
	refused(t, second(s.TryWrite(d)), review.Invalid, "team")
	d.Team = "platform"
	equal(t, "team", w.Claim(s.Write(d).ID).Team, w.Platform)
}

func TestDisablingEndsAccessAndHandsClaimsOn(t *testing.T) {
	w := newWorld(t)
	ctx, operator := t.Context(), review.Operator()
	id := w.Ann.Begin("a", billing).Write(jdk("17")).ID
	link, err := w.Store.Accounts.AddLink(ctx, operator, w.Ann.ID)
	w.Must(err)
	refused(t, second(w.Store.Accounts.DisablePerson(ctx, review.As(w.Owner.ID), w.Ann.ID, "")), review.Forbidden, "")
	w.Must(second(w.Store.Accounts.DisablePerson(ctx, operator, w.Ann.ID, "")))
	refused(t, second(w.Store.Accounts.Authenticate(ctx, w.Ann.Token)), review.Unauthenticated, "")
	refused(t, second(w.Store.Accounts.UseLink(ctx, link)), review.NotFound, "")
	equal(t, "owner", w.Claim(id).Owner, w.Owner.ID)

	refused(t, second(w.Store.Accounts.DisablePerson(ctx, operator, w.Owner.ID, "")), review.Invalid, "role")
	refused(t, w.Store.Accounts.SetRole(ctx, operator, w.Payments, w.Owner.ID, review.RoleMember), review.Invalid, "role")
	refused(t, second(w.Store.Accounts.DisablePerson(ctx, operator, w.Admin.ID, "")), review.Invalid, "admin")
	refused(t, w.Store.Accounts.ChangePerson(ctx, operator, w.Admin.ID, account.PersonChange{Admin: new(false)}), review.Invalid, "admin")
}

func TestLinksAndTokensCannotBorrowAnIdentity(t *testing.T) {
	w := newWorld(t)
	ctx, owner := t.Context(), review.As(w.Owner.ID)
	link, err := w.Store.Accounts.AddLink(ctx, owner, w.Bob.ID)
	w.Must(err)
	w.Must(second(w.Store.Accounts.PeekLink(ctx, link)))
	w.Must(second(w.Store.Accounts.UseLink(ctx, link)))
	refused(t, second(w.Store.Accounts.UseLink(ctx, link)), review.NotFound, "")
	for _, p := range []*storetest.Person{w.Bob, w.Admin, w.Outsider} {
		refused(t, second(w.Store.Accounts.AddLink(ctx, owner, p.ID)), review.Forbidden, "")
	}
	refused(t, second(w.Store.Accounts.AddToken(ctx, review.As(w.Admin.ID), review.Token{Person: w.Bob.ID, Agent: "a"})), review.Forbidden, "")
	refused(t, second(w.Store.Accounts.AddToken(ctx, review.As(w.Bob.ID), review.Token{Person: w.Bob.ID, Agent: "a", Checks: true})), review.Forbidden, "")
	refused(t, second(w.Store.Accounts.AddTeam(ctx, review.Actor{}, "nobody")), review.Forbidden, "")

	w.Bob.Token, err = w.Store.Accounts.AddToken(ctx, review.As(w.Bob.ID), review.Token{Person: w.Bob.ID, Agent: "a", ReadOnly: true, ExpiresAt: w.Clock.Now().Add(time.Hour)})
	w.Must(err)
	refused(t, second(w.Bob.Begin("b", billing).TryWrite(jdk("17"))), review.Forbidden, "")
	w.Clock.Advance(time.Hour)
	refused(t, second(w.Store.Accounts.Authenticate(ctx, w.Bob.Token)), review.Unauthenticated, "")
}

func TestTheSetUpLinkWorksOnce(t *testing.T) {
	t.Parallel()
	s, _ := storetest.New(t)
	link, err := s.Accounts.AddSetupLink(t.Context())
	equal(t, "error", err, nil)
	setUp := func(email string) error {
		_, _, err := s.Accounts.SetUp(t.Context(), link, account.Setup{Email: email, Team: "payments", Gate: review.GateReview, Agent: "curl"})
		return err
	}
	refused(t, second(s.Accounts.UseLink(t.Context(), link)), review.NotFound, "")
	refused(t, setUp("not an address"), review.Invalid, "email")
	equal(t, "teams after a refusal", len(s.Column(t, `SELECT slug FROM teams`)), 0)
	equal(t, "error", setUp("first@example.com"), nil)
	refused(t, setUp("second@example.com"), review.NotFound, "")
}

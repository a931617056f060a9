package writing

import (
	"testing"
	"time"

	"hearsay/review"
	"hearsay/review/match"
)

var noon = time.Date(2027, time.January, 4, 12, 0, 0, 0, time.UTC)

const anAuthor, aMember review.PersonID = 1, 2

func exampleDirectory() *review.Directory {
	roles := map[review.TeamID]review.Role{1: review.RoleMember}
	return &review.Directory{
		People: map[review.PersonID]*review.Person{anAuthor: {ID: anAuthor, Roles: roles}, aMember: {ID: aMember, Roles: roles}},
		Teams:  map[review.TeamID]*review.Team{1: {ID: 1, Policy: review.DefaultPolicy()}},
		Repos:  map[review.RepoID]*review.Repo{1: {ID: 1, Team: 1}},
	}
}

func exampleClaim(state review.State, scope review.Scope, flags ...review.Flag) *review.Claim {
	c := &review.Claim{ID: "c1", Kind: review.Fact, Author: anAuthor, Repo: 1, CreatedAt: noon, Words: review.Words{Text: "JDK 17"}}
	c.State, c.Scope, c.Requested, c.Team, c.Flags = state, scope, review.ScopeRepo, 1, flags
	return c
}

func TestWhenALikeClaimWaits(t *testing.T) {
	d, held := exampleDirectory(), review.Flag{Name: review.Held}
	rejected := exampleClaim(review.Rejected, review.ScopeRepo)
	rejected.Reviewed = true
	for name, c := range map[string]struct {
		other Neighbour
		want  bool
	}{
		"closely like a revoked one":        {Neighbour{Claim: exampleClaim(review.Revoked, review.ScopeRepo), Likeness: 0.6}, true},
		"closely like a rejected one":       {Neighbour{Claim: rejected, Likeness: 0.6}, true},
		"closely like a held one":           {Neighbour{Claim: exampleClaim(review.Candidate, review.ScopeRepo, held), Likeness: 0.6}, true},
		"held, then withdrawn":              {Neighbour{Claim: exampleClaim(review.Rejected, review.ScopeRepo, held), Likeness: 0.6}, true},
		"another spelling of its value":     {Neighbour{Claim: exampleClaim(review.Revoked, review.ScopeRepo), Relation: match.Suspected, TwoSpellings: true}, true},
		"only somewhat like it":             {Neighbour{Claim: exampleClaim(review.Revoked, review.ScopeRepo), Likeness: 0.3}, false},
		"another value":                     {Neighbour{Claim: exampleClaim(review.Revoked, review.ScopeRepo), Likeness: 0.9, Relation: match.Definite}, false},
		"like one that its author withdrew": {Neighbour{Claim: exampleClaim(review.Rejected, review.ScopeRepo), Likeness: 0.6}, false},
		"like one that stands":              {Neighbour{Claim: exampleClaim(review.Approved, review.ScopeRepo), Likeness: 0.6}, false},
	} {
		plan := PlanWrite(d, Writer{Person: d.Person(aMember)}, exampleClaim(review.Candidate, review.ScopeRepo), []Neighbour{c.other}, noon)
		if got := plan.WaitsFor != nil; got != c.want {
			t.Errorf("%s: waits is %v", name, got)
		}
	}
}

func TestWhatAVerdictOfSameFoldsInto(t *testing.T) {
	d := exampleDirectory()
	same := func(id review.ClaimID, state review.State, relation match.Relation) Judged {
		c := exampleClaim(state, review.ScopeRepo)
		c.ID = id
		return Judged{Neighbour{Claim: c, Relation: relation}, review.RelationSame}
	}
	for name, c := range map[string]struct {
		judged   []Judged
		disputes []review.Dispute
		want     review.ClaimID
	}{
		"the more trusted":            {[]Judged{same("a", review.Candidate, 0), same("b", review.Approved, 0)}, nil, "b"},
		"a refuted one before all":    {[]Judged{same("a", review.Approved, 0), same("b", review.Revoked, 0)}, nil, "b"},
		"not one with another value":  {[]Judged{same("a", review.Approved, match.Definite)}, []review.Dispute{{Rival: "a"}}, ""},
		"not to drop another dispute": {[]Judged{same("a", review.Approved, 0)}, []review.Dispute{{Rival: "b"}}, ""},
	} {
		written := exampleClaim(review.Candidate, review.ScopeRepo)
		written.Disputes = c.disputes
		var got review.ClaimID
		if plan := PlanVerdicts(d, Writer{Person: d.Person(aMember)}, written, c.judged, noon); plan.Into != nil {
			got = plan.Into.ID
		}
		if got != c.want {
			t.Errorf("%s: it folds into %q", name, got)
		}
	}
}

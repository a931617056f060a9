package review

import (
	"testing"

	"hearsay/review/match"
)

func TestWhenALikeClaimWaits(t *testing.T) {
	d, held := exampleDirectory(), Flag{Name: Held}
	rejected := exampleClaim(Rejected, ScopeRepo)
	rejected.Reviewed = true
	for name, c := range map[string]struct {
		other Neighbour
		want  bool
	}{
		"closely like a revoked one":        {Neighbour{Claim: exampleClaim(Revoked, ScopeRepo), Likeness: 0.6}, true},
		"closely like a rejected one":       {Neighbour{Claim: rejected, Likeness: 0.6}, true},
		"closely like a held one":           {Neighbour{Claim: exampleClaim(Candidate, ScopeRepo, held), Likeness: 0.6}, true},
		"held, then withdrawn":              {Neighbour{Claim: exampleClaim(Rejected, ScopeRepo, held), Likeness: 0.6}, true},
		"another spelling of its value":     {Neighbour{Claim: exampleClaim(Revoked, ScopeRepo), Relation: match.Suspected, TwoSpellings: true}, true},
		"only somewhat like it":             {Neighbour{Claim: exampleClaim(Revoked, ScopeRepo), Likeness: 0.3}, false},
		"another value":                     {Neighbour{Claim: exampleClaim(Revoked, ScopeRepo), Likeness: 0.9, Relation: match.Definite}, false},
		"like one that its author withdrew": {Neighbour{Claim: exampleClaim(Rejected, ScopeRepo), Likeness: 0.6}, false},
		"like one that stands":              {Neighbour{Claim: exampleClaim(Approved, ScopeRepo), Likeness: 0.6}, false},
	} {
		plan := d.PlanWrite(Writer{Person: d.Person(aMember)}, exampleClaim(Candidate, ScopeRepo), []Neighbour{c.other}, noon)
		if got := plan.WaitsFor != nil; got != c.want {
			t.Errorf("%s: waits is %v", name, got)
		}
	}
}

func TestWhatAVerdictOfSameFoldsInto(t *testing.T) {
	d := exampleDirectory()
	same := func(id ClaimID, state State, relation match.Relation) Judged {
		c := exampleClaim(state, ScopeRepo)
		c.ID = id
		return Judged{Neighbour{Claim: c, Relation: relation}, RelationSame}
	}
	for name, c := range map[string]struct {
		judged   []Judged
		disputes []Dispute
		want     ClaimID
	}{
		"the more trusted":            {[]Judged{same("a", Candidate, 0), same("b", Approved, 0)}, nil, "b"},
		"a refuted one before all":    {[]Judged{same("a", Approved, 0), same("b", Revoked, 0)}, nil, "b"},
		"not one with another value":  {[]Judged{same("a", Approved, match.Definite)}, []Dispute{{Rival: "a"}}, ""},
		"not to drop another dispute": {[]Judged{same("a", Approved, 0)}, []Dispute{{Rival: "b"}}, ""},
	} {
		written := exampleClaim(Candidate, ScopeRepo)
		written.Disputes = c.disputes
		var got ClaimID
		if plan := d.PlanVerdicts(Writer{Person: d.Person(aMember)}, written, c.judged, noon); plan.Into != nil {
			got = plan.Into.ID
		}
		if got != c.want {
			t.Errorf("%s: it folds into %q", name, got)
		}
	}
}

package review

import (
	"slices"
	"testing"
	"time"
)

var noon = time.Date(2027, time.January, 4, 12, 0, 0, 0, time.UTC)

// The people of exampleDirectory. All but the admin and the stranger are in team 1, which owns repository 1.
const (
	anAdmin PersonID = iota + 1
	anOwner
	anAuthor
	aMember
	aStranger
	aService
)

func exampleDirectory() *Directory {
	member := map[TeamID]Role{1: RoleMember}
	return &Directory{
		People: map[PersonID]*Person{
			anAdmin: {ID: anAdmin, Admin: true}, anOwner: {ID: anOwner, Roles: map[TeamID]Role{1: RoleOwner}},
			anAuthor: {ID: anAuthor, Roles: member}, aMember: {ID: aMember, Roles: member}, aStranger: {ID: aStranger},
			aService: {ID: aService, Roles: member, Service: true, Sponsor: aMember},
		},
		Teams: map[TeamID]*Team{1: {ID: 1, Policy: DefaultPolicy()}},
		Repos: map[RepoID]*Repo{1: {ID: 1, Team: 1}},
	}
}

func exampleClaim(state State, scope Scope, flags ...Flag) *Claim {
	return &Claim{
		ID: "c1", Kind: Fact, Author: anAuthor, Repo: 1, CreatedAt: noon, Words: Words{Text: "JDK 17", Subject: "build", Property: "jdk", Value: "17"},
		Standing: Standing{State: state, Scope: scope, Requested: ScopeRepo, Team: 1, Marks: Marks{Flags: flags}},
	}
}

func TestWhenAPremiseHasChanged(t *testing.T) {
	live, ended, next := exampleClaim(Candidate, ScopeRepo), exampleClaim(Superseded, ScopeRepo), exampleClaim(Candidate, ScopeRepo)
	for name, c := range map[string]struct {
		premise Premise
		want    bool
	}{
		"live":                              {Premise{Claim: live, Declared: true}, false},
		"overtaken unseen":                  {Premise{Claim: live, Declared: true, Next: next}, true},
		"overtaken by a claim it was given": {Premise{Claim: live, Declared: true, Next: next, NextKnown: true}, false},
		"declared, ended and told":          {Premise{Claim: ended, Declared: true, Told: true, Next: next, NextKnown: true}, true},
		"undeclared and ended":              {Premise{Claim: ended}, true},
		"undeclared, ended and told":        {Premise{Claim: ended, Told: true}, false},
		"undeclared, with a known follower": {Premise{Claim: ended, Next: next, NextKnown: true}, false},
	} {
		if got := exampleDirectory().PremiseChanged(c.premise, noon); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestWhatARecallPicks(t *testing.T) {
	live, revoked, expired := exampleClaim(Candidate, ScopeRepo), exampleClaim(Revoked, ScopeRepo), exampleClaim(Expired, ScopeRepo)
	p := Picker{Limit: 2}
	for i, hit := range []struct {
		claim     *Claim
		admission Admission
		known     bool
		want      Pick
	}{
		{live, Outside, false, PickNothing}, {expired, Ended, false, PickNothing}, {live, Admitted, true, PickNothing},
		{live, Withheld, false, PickWithheld}, {live, Withheld, false, PickNothing},
		{revoked, Ended, true, PickNothing}, {revoked, Ended, false, PickWarning}, {revoked, Ended, false, PickWarning}, {revoked, Ended, false, PickNothing},
		{live, Admitted, false, PickClaim}, {live, Admitted, false, PickNothing},
	} {
		if got := p.Next(hit.claim, hit.admission, hit.known); got != hit.want {
			t.Errorf("hit %d: got %d, want %d", i, got, hit.want)
		}
	}
}

func TestWhoMaySeeAndNameAnEndedClaim(t *testing.T) {
	d := exampleDirectory()
	in := func(p PersonID) Reader { return Reader{Person: d.People[p], Repo: 1} }
	revoked, held := exampleClaim(Revoked, ScopeRepo), exampleClaim(Candidate, ScopeRepo, Flag{Name: Held})
	for name, c := range map[string]struct {
		reader       Reader
		claim, next  *Claim
		history      History
		repeat, name bool
	}{
		"a member":                       {in(aMember), revoked, nil, History{}, true, true},
		"a stranger":                     {in(aStranger), revoked, nil, History{}, false, false},
		"a stranger who once had it":     {in(aStranger), revoked, nil, History{Any: true, Live: true}, true, true},
		"a blind session":                {Reader{Person: d.People[anAuthor], Repo: 1, Blind: true}, revoked, nil, History{}, false, true},
		"replaced by a held claim":       {in(aMember), exampleClaim(Superseded, ScopeRepo), held, History{}, false, true},
		"only warned, and now held":      {in(aMember), held, nil, History{Any: true}, false, true},
		"a claim that never had a scope": {in(aMember), exampleClaim(Rejected, ScopeNone), nil, History{}, false, false},
	} {
		if repeat, named := d.MayRepeat(c.reader, c.claim, c.next, &c.history, noon), d.MayName(c.reader, c.claim, &c.history); repeat != c.repeat || named != c.name {
			t.Errorf("%s: may be shown %t, may name %t", name, repeat, named)
		}
	}
}

func TestWhoMayUndoAndAdminister(t *testing.T) {
	d := exampleDirectory()
	c, approval := exampleClaim(Approved, ScopeRepo), Event{Kind: EventKind(ActionApprove), Actor: anOwner, Decision: 7}
	for name, rule := range map[string]struct {
		allows func(PersonID) bool
		want   []PersonID
	}{
		"undo":                 {func(p PersonID) bool { return d.MayUndo(d.People[p], c, approval) == nil }, []PersonID{anAdmin, anOwner}},
		"undo nothing":         {func(p PersonID) bool { return d.MayUndo(d.People[p], c, Event{}) == nil }, nil},
		"administer":           {func(p PersonID) bool { return d.NeedAdmin(As(p)) == nil }, []PersonID{anAdmin}},
		"run the team":         {func(p PersonID) bool { return d.NeedOwner(As(p), 1) == nil }, []PersonID{anAdmin, anOwner}},
		"make a person's key":  {func(p PersonID) bool { return d.MayAddToken(As(p), d.People[aMember], false) == nil }, []PersonID{aMember}},
		"make a service's key": {func(p PersonID) bool { return d.MayAddToken(As(p), d.People[aService], true) == nil }, []PersonID{anAdmin, anOwner}},
		"invite":               {func(p PersonID) bool { return d.MayHoldLink(As(p), d.People[aMember], false) }, []PersonID{anAdmin, anOwner}},
		"invite again":         {func(p PersonID) bool { return d.MayHoldLink(As(p), d.People[aMember], true) }, []PersonID{anAdmin}},
		"stop being an owner":  {func(p PersonID) bool { return d.KeepAnOwner(1, d.People[p]) == nil }, []PersonID{anAdmin, anAuthor, aMember, aStranger}},
	} {
		got := slices.DeleteFunc([]PersonID{anAdmin, anOwner, anAuthor, aMember, aStranger}, func(p PersonID) bool { return !rule.allows(p) })
		if !slices.Equal(got, rule.want) {
			t.Errorf("%s: got %v, want %v", name, got, rule.want)
		}
	}
}

func TestWhichClaimsAreOpenQuestions(t *testing.T) {
	d, candidate := exampleDirectory(), exampleClaim(Candidate, ScopeRepo)
	vouched := Confirmation{Person: aMember, Evidence: []Evidence{{Output: "17"}}}
	for name, c := range map[string]struct {
		asked PersonID
		claim *Claim
		filed bool
		own   []Confirmation
		want  bool
	}{
		"a candidate":           {aMember, candidate, false, nil, true},
		"one that seeks none":   {aMember, exampleClaim(Candidate, ScopeNone), false, nil, false},
		"an approved claim":     {aMember, exampleClaim(Approved, ScopeRepo), false, nil, false},
		"one's own":             {anAuthor, candidate, false, nil, false},
		"another team's":        {aStranger, candidate, false, nil, false},
		"in the file":           {aMember, candidate, true, nil, false},
		"vouched for":           {aMember, candidate, false, []Confirmation{vouched}, false},
		"confirmed with no use": {aMember, candidate, false, []Confirmation{{Person: aMember}}, true},
	} {
		if got := d.OpenQuestion(Reader{Person: d.People[c.asked], Repo: 1}, c.claim, c.filed, c.own, noon); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

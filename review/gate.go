package review

import (
	"cmp"
	"slices"
	"time"
)

var grantable = []Scope{ScopeRepo, ScopeTeam, ScopeOrg}

// NewClaim makes a candidate of a clean draft, with the scope that it gets
// without anyone's approval. The store adds its id and lineage.
func (d *Directory) NewClaim(draft *Draft, author *Person, repo RepoID, now time.Time) (*Claim, error) {
	team, err := d.route(draft, author, repo)
	if err != nil {
		return nil, err
	}
	if !draft.ExpiresAt.IsZero() && !draft.ExpiresAt.After(now) {
		return nil, BadField("expires_at", "expires_at has passed.").Try("Give a time in the future, or leave it out.")
	}
	c := &Claim{
		Kind: draft.Kind, Words: draft.Words, Author: author.ID, Repo: repo,
		BasedOn: draft.BasedOn, Supersedes: draft.Supersedes, Origin: draft.Origin,
		Standing: Standing{
			State: Candidate, Requested: draft.Scope, Team: team, Owner: author.ID, ExpiresAt: draft.ExpiresAt,
			Marks: Marks{Bounds: Bounds{Paths: draft.Paths, ExceptPaths: draft.ExceptPaths}},
		},
	}
	if c.Kind == Status && c.ExpiresAt.IsZero() {
		c.ExpiresAt = now.Add(Days(d.Team(team).Policy.StatusDays))
	}
	c.Outsider = !d.Belongs(author, c)
	c.Standing = d.unreviewed(c)
	return c, nil
}

// Belongs reports whether the person is a member where the claim was written.
func (d *Directory) Belongs(p *Person, c *Claim) bool {
	if c.Repo == 0 {
		return p.In(c.Team)
	}
	return d.Repo(c.Repo).Has(p)
}

// route finds the team that reviews a draft.
func (d *Directory) route(draft *Draft, author *Person, repo RepoID) (TeamID, error) {
	r := d.Repo(repo)
	if draft.Team != "" {
		team, err := d.FindTeam("team", draft.Team)
		switch {
		case err != nil:
			return 0, err
		case repo == 0:
			return team.ID, nil
		case r.Team != 0 && !r.Of(team.ID):
			return 0, BadField("team", "Team %s has no part in this repository.", team.Slug).Try("Leave team out; the repository settles it.")
		case r.Team != 0 && len(draft.Paths) == 0:
			return team.ID, nil
		}
	}
	if repo != 0 {
		return r.Route(draft.Paths), nil
	}
	for team := range author.Roles {
		if len(author.Roles) == 1 {
			return team, nil
		}
	}
	if team := d.OnlyTeam(); team != 0 || draft.Scope == ScopePrivate {
		return team, nil
	}
	return 0, BadField("team", "Nothing says which team should review this claim.").Try("Send repo, or team with a team's slug.")
}

// unreviewed is the standing of a candidate that nobody has vouched for.
func (d *Directory) unreviewed(c *Claim) Standing {
	s := c.Standing
	switch {
	case s.Requested == ScopePrivate:
		s.Scope = ScopePrivate
	case c.Repo != 0 && c.Team != 0 && !c.Outsider && !c.Asked(AskLike) && d.Team(c.Team).Policy.RepoGate == GateOpen:
		s.Scope = ScopeRepo
	default:
		s.Scope = ScopeNone
	}
	s.Seek()
	return s
}

// Seek keeps the request open exactly while it is not granted.
func (s *Standing) Seek() {
	if s.Requested.Wider(s.Scope) {
		s.Ask(Ask{Kind: AskWider})
	} else {
		s.Answer(AskWider)
	}
}

// Reroute hands a claim to the team that its repository has joined. A claim
// that was only waiting for that gets what it would have been granted.
func (d *Directory) Reroute(c *Claim) *Claim {
	if c.StaysWithTeam() {
		return d.keptByTeam(c)
	}
	next := *c
	next.Team = d.Repo(c.Repo).Route(c.Paths)
	if c.Team == 0 {
		next.Outsider = !d.Belongs(d.Person(c.Author), c)
		if c.State == Candidate && !c.Scoped {
			next.Standing = d.unreviewed(&next)
		}
	}
	return &next
}

// Moved is the claim after one repository was merged into another, or c itself
// if that does not concern it.
func (d *Directory) Moved(c *Claim, from, into RepoID) *Claim {
	if c.Repo != from && !slices.Contains(c.Repos, from) {
		return c
	}
	next := *c
	if slices.Contains(c.Repos, from) {
		next.Repos = With(Without(c.Repos, func(r RepoID) bool { return r == from }), into)
	}
	if c.Repo != from {
		return &next
	}
	next.Repo = into
	return d.Reroute(&next)
}

// Requirement is one condition of a grant, as it stands beside the button.
type Requirement struct {
	Field, Label, Remedy string
	Met                  bool
	// Authority marks a condition that only another person can meet.
	Authority bool
}

// Proposed is the claim as an approve or scope decision would leave it, whether
// or not the requirements are met. The audience preview shows this claim.
func (d *Directory) Proposed(p *Person, c *Claim, v DecisionInput, now time.Time) (*Claim, error) {
	next := *c
	next.Scope = cmp.Or(v.Scope, c.Scope)
	if v.Scope == "" && (v.Action != ActionScope || !c.Scope.Shared()) {
		next.Scope = c.DefaultGrant()
	}
	if err := OneOf("scope", next.Scope, grantable); err != nil {
		return nil, err
	}
	if v.Bounds != nil {
		next.Bounds = *v.Bounds
	}
	if err := d.assign(&next.Standing, c, v, now); err != nil {
		return nil, err
	}
	next.Scoped = true
	next.Answer(AskWider)
	// Whoever sends a claim further vouches for it; narrowing approves nothing.
	if v.Action == ActionScope && !Widened(&c.Standing, &next.Standing) {
		next.GuardsOn = c.State == Approved && c.guardsAfter(&next.Standing, v.Guards)
		return &next, nil
	}
	if c.State != Approved {
		next.Pinned = c.Kind == Rule && !next.PathRule()
	}
	if v.Pin != nil {
		next.Pinned = *v.Pin
	}
	next.State, next.ApprovedBy = Approved, p.ID
	next.GuardsOn = c.guardsAfter(&next.Standing, v.Guards)
	next.Clear(Held)
	next.Answer(AskRefuted, AskFlood, AskLike)
	return &next, nil
}

// DefaultGrant is the scope that approving gives unless the reviewer picks one.
func (c *Claim) DefaultGrant() Scope {
	switch {
	case c.Sought().Wider(ScopeRepo):
		return c.Sought()
	case c.Repo == 0 && len(c.Repos) == 0:
		return ScopeTeam
	}
	return ScopeRepo
}

// Requirements lists what it takes to move a claim from c to next, which
// Proposed made of the same decision. The gate grows with the blast radius.
func (d *Directory) Requirements(p *Person, c, next *Claim, v DecisionInput) []Requirement {
	list := []Requirement{{
		Field: "scope", Label: "Decided by an owner or an admin", Met: p.Governs(c.Team), Authority: true,
		Remedy: "Ask an owner of the claim's team.",
	}}
	need := func(field, label, remedy string, met bool) {
		list = append(list, Requirement{Field: field, Label: label, Remedy: remedy, Met: met})
	}
	if c.Team == 0 {
		need("scope", "The repository belongs to a team", "Assign it in Settings first.", false)
	}
	if added := Without(next.Repos, func(r RepoID) bool { return slices.Contains(c.Repos, r) }); len(added) > 0 {
		foreign := slices.ContainsFunc(added, func(r RepoID) bool { return d.Repos[r] == nil || !p.Governs(d.Repos[r].Team) })
		need("repos", "You decide for each added repository", "Remove other teams' repositories, or ask an admin.", !foreign)
	}
	if next.Scope == ScopeOrg && next.Guarding() && !c.Guarding() {
		list = append(list, Requirement{
			Field: "guards", Label: "An admin switches on a guard for everyone", Met: p.Admin, Authority: true, Remedy: "Ask an admin, or leave the guards off.",
		})
	}
	// What was met for this audience need not be met again to keep or narrow it.
	vouches := Widened(&c.Standing, &next.Standing) || next.State == Approved && c.State != Approved
	evidence := len(c.Evidence) > 0
	switch {
	case next.Scope == ScopeRepo:
		need("scope", "The claim has a repository", "Add a repository, or approve it for the team.", c.Repo != 0 || len(next.Repos) > 0)
	case !vouches && next.Scope == c.Scope:
	case next.Scope == ScopeTeam:
		need("reason", "Evidence, or your reason", "The claim has no evidence: say why the whole team should be told.",
			evidence || v.Reason != "" || !vouches)
	case next.Scope == ScopeOrg:
		list = append(list, d.orgAuthority(p, c)...)
		need("evidence", "Evidence", "The claim has no evidence: approve it for the team, or write it again with an observation.", evidence)
		need("reason", "Your reason", "Say why every session in the organisation should be told.", v.Reason != "")
		need("owner", "A named owner", "Name the person who will answer for this claim.", v.Owner != "" || c.Scope == ScopeOrg)
		if !c.Kind.Normative() {
			need("expires_on", "An expiry", "Pick the date by which someone should look again.", !next.ExpiresAt.IsZero())
		}
	}
	return list
}

func (d *Directory) orgAuthority(p *Person, c *Claim) []Requirement {
	list := []Requirement{{
		Field: "scope", Label: "Decided by an admin", Met: p.Admin, Authority: true,
		Remedy: "Ask an admin, or approve it for the team.",
	}}
	if d.Person(c.Author).Admin && slices.ContainsFunc(d.Admins(), func(a *Person) bool { return a.ID != c.Author }) {
		list = append(list, Requirement{
			Field: "scope", Label: "An admin other than the author", Met: p.ID != c.Author, Authority: true,
			Remedy: "Ask another admin, or approve it for the team.",
		})
	}
	return list
}

func (d *Directory) grant(p *Person, c *Claim, v DecisionInput, now time.Time) (Standing, error) {
	next, err := d.Proposed(p, c, v, now)
	if err != nil {
		return Standing{}, err
	}
	for _, r := range d.Requirements(p, c, next, v) {
		if r.Met {
			continue
		}
		refusal := BadField(r.Field, "A requirement is not met: %s.", r.Label).Try("%s", r.Remedy)
		if r.Authority {
			refusal.Code = Forbidden
		}
		return Standing{}, refusal
	}
	return next.Standing, nil
}

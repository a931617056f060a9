package review

import (
	"slices"
	"time"
)

// Reader is a session asking for claims.
type Reader struct {
	Person *Person
	// Repo is where the session is working, or zero.
	Repo  RepoID
	Blind bool
	// Files are the paths that a recall named.
	Files []string
	// Reached holds the BreakerKeys that the session was given before they were held.
	Reached map[ClaimID]bool
}

// Admission is the answer to whether a session may be given a claim.
type Admission int

// The admissions. Only Admitted shows a claim as true.
const (
	// Outside the audience, a claim is at most an id.
	Outside Admission = iota
	// Ended claims were for this reader but are no longer live.
	Ended
	// Withheld claims would be given but for the breaker.
	Withheld
	Admitted
)

// Admit is the one function that decides whether a session may be given a
// claim. Recall, reads, answers to writes, notices and previews all ask it.
func (d *Directory) Admit(r Reader, c *Claim, now time.Time) Admission {
	switch {
	case r.Blind || r.Person.Disabled || c.Erased || !d.Reaches(c, c.Scope, r.Person, r.Repo) || !c.Cover(r.Files):
		return Outside
	case d.Importing[c.Import] != 0 && c.Seq > d.Importing[c.Import]:
		return Outside
	case !d.StateAt(c, now).Live():
		return Ended
	case r.KeptFrom(c):
		return Withheld
	}
	return Admitted
}

// KeptFrom reports whether a hold on the claim applies to this session.
func (r Reader) KeptFrom(c *Claim) bool {
	return c.Has(Held) && c.Author != r.Person.ID && !r.Reached[c.BreakerKey]
}

// Reaches reports whether the claim, at the given scope, is for this person's
// sessions in this repository. Each scope includes the narrower ones, so that
// widening never takes a claim away from its own repository.
func (d *Directory) Reaches(c *Claim, scope Scope, p *Person, repo RepoID) bool {
	own := c.Author == p.ID
	switch {
	case !scope.Shared():
		return own
	case !own && !c.forGroupsOf(p):
		return false
	case scope == ScopeOrg:
		return true
	case repo != 0 && (repo == c.Repo || slices.Contains(c.Repos, repo)) && (own || d.Repo(repo).ReadBy(p)):
		return true
	}
	return scope == ScopeTeam && p.In(c.Team) && (repo == 0 || d.Repo(repo).Of(c.Team))
}

func (b Bounds) forGroupsOf(p *Person) bool {
	return len(b.Groups) == 0 || slices.ContainsFunc(b.Groups, func(g string) bool { return slices.Contains(p.Groups, g) })
}

// MayRead reports whether a signed-in person may see the claim on a page: its
// reviewers may, and whoever has a session somewhere that it reaches.
func (d *Directory) MayRead(p *Person, c *Claim) bool {
	switch {
	case c.Author == p.ID:
		return true
	case c.Private():
		return false
	case c.Owner == p.ID || p.Governs(c.Team):
		return true
	}
	return slices.ContainsFunc(append([]RepoID{0, c.Repo}, c.Repos...), func(repo RepoID) bool {
		return d.Reaches(c, c.Scope, p, repo)
	})
}

// ReposAt lists the repositories in which the claim is given at a scope.
func (d *Directory) ReposAt(c *Claim, scope Scope) []*Repo {
	return slices.DeleteFunc(d.AllRepos(), func(r *Repo) bool { return !c.PlacedIn(scope, r) })
}

// PlacedIn reports whether the claim, at some scope, applies in a repository.
func (c *Claim) PlacedIn(scope Scope, r *Repo) bool {
	return scope == ScopeOrg || scope == ScopeTeam && r.Of(c.Team) ||
		scope.Shared() && (r.ID == c.Repo || slices.Contains(c.Repos, r.ID))
}

// Overlap reports whether one session could be given both claims, counting
// what b still asks for.
func (d *Directory) Overlap(a, b *Claim) bool {
	as, bs := a.Scope, b.MatchScope()
	switch {
	case !a.PathsOverlap(b.Bounds):
		return false
	case a.Private() || b.Private():
		return a.Private() && b.Private() && a.Author == b.Author && SamePlace(a, b)
	case !as.Shared():
		as = a.Sought().AtMost(ScopeRepo)
	}
	if as == ScopeOrg && bs.Shared() || bs == ScopeOrg && as.Shared() || as == ScopeTeam && bs == ScopeTeam && a.Team == b.Team {
		return true
	}
	for _, r := range d.Repos {
		if a.PlacedIn(as, r) && b.PlacedIn(bs, r) {
			return true
		}
	}
	return false
}

// Apart reports whether two claims that were paired can no longer meet. Claims
// that wait for their first audience are never apart.
func (d *Directory) Apart(a, b *Claim) bool {
	return !a.PathsOverlap(b.Bounds) || a.Scope.Shared() && b.Scope.Shared() && !d.Overlap(a, b) && !d.Overlap(b, a)
}

// Absorbs reports whether other adds nothing to c, which says the same with as
// much trust to at least its audience.
func (d *Directory) Absorbs(c, other *Claim) bool {
	return !c.Private() && !other.Scope.Wider(c.Scope) && Precedence(c.State) >= Precedence(other.State) &&
		len(c.Groups)+len(c.ExceptPaths) == 0 && narrows(other.Paths, c.Paths) && c.PlacedIn(c.Scope, d.Repo(other.Repo))
}

// MaySeeSession reports whether a page may name someone's session in a repository.
func (d *Directory) MaySeeSession(viewer *Person, person PersonID, repo RepoID) bool {
	if viewer.Admin || viewer.ID == person || repo != 0 && d.Repo(repo).Has(viewer) {
		return true
	}
	for team := range d.Person(person).Roles {
		if repo == 0 && viewer.In(team) {
			return true
		}
	}
	return false
}

// SamePlace reports whether two of one person's claims can be about the same
// code. Notes on two repositories do not contradict each other.
func SamePlace(a, b *Claim) bool { return a.Repo == b.Repo || a.Repo == 0 || b.Repo == 0 }

// Widened reports whether after may reach a session that before did not.
func Widened(before, after *Standing) bool {
	return after.Scope.Wider(before.Scope) || after.Team != before.Team ||
		!subset(after.Repos, before.Repos) || !subset(before.ExceptPaths, after.ExceptPaths) ||
		!narrows(after.Paths, before.Paths) || !narrows(after.Groups, before.Groups)
}

// narrows compares lists in which empty means everything.
func narrows(after, before []string) bool {
	return len(before) == 0 || len(after) > 0 && subset(after, before)
}

func subset[T comparable](part, whole []T) bool {
	return !slices.ContainsFunc(part, func(item T) bool { return !slices.Contains(whole, item) })
}

// FlagsFor lists the flags that a session sees, given the rivals that it may be
// given. Of any other conflict it learns only if that is definite.
func (c *Claim) FlagsFor(rivals []ClaimID) []FlagName {
	names := c.FlagNames()
	if slices.ContainsFunc(c.Disputes, func(d Dispute) bool { return !d.Quiet && (d.Definite || slices.Contains(rivals, d.Rival)) }) {
		return names
	}
	return slices.DeleteFunc(names, func(name FlagName) bool { return name == Disputed })
}

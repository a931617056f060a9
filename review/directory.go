package review

import (
	"cmp"
	"maps"
	"net/mail"
	"slices"
	"strings"
	"time"
)

// Directory is an unchanging snapshot of who and what a server knows. Most
// rules are its methods, because most rules ask who belongs where.
type Directory struct {
	People map[PersonID]*Person
	Teams  map[TeamID]*Team
	Repos  map[RepoID]*Repo
	// Emails and Keys find people by lower-case address, and repositories by
	// key or alias.
	Emails map[string]*Person
	Keys   map[string]*Repo
	// Deciding holds the claims of the bulk decisions that are being carried out.
	Deciding map[ClaimID]PendingStep
	// Importing holds the files that are being imported, each with when that began.
	Importing map[ImportID]Seq
	// SubjectPairs finds a pair of subjects by either key.
	SubjectPairs map[string][]SubjectPair
}

// Role is a person's part in one team.
type Role string

// The roles in a team.
const (
	RoleOwner  Role = "owner"
	RoleMember Role = "member"
)

// Person is a human or a service account.
type Person struct {
	ID       PersonID
	Email    string
	Name     string
	Admin    bool
	Service  bool
	Sponsor  PersonID
	Disabled bool
	Roles    map[TeamID]Role
	Groups   []string
}

// Label is the name to show.
func (p *Person) Label() string { return cmp.Or(p.Name, p.Email) }

// Mention is the name with the address, where a sentence must leave no doubt.
func (p *Person) Mention() string {
	if p.Name == "" || p.Email == "" {
		return p.Label()
	}
	return p.Name + " (" + p.Email + ")"
}

// Reviews reports whether the person decides for any team.
func (p *Person) Reviews() bool {
	return p.CanSignIn() && (p.Admin || slices.Contains(slices.Collect(maps.Values(p.Roles)), RoleOwner))
}

// In reports whether the person is a member or owner of the team.
func (p *Person) In(team TeamID) bool { return p.Roles[team] != "" }

// CanSignIn reports whether the person may use the pages.
func (p *Person) CanSignIn() bool { return !p.Service && !p.Disabled }

// Governs reports whether the person decides for the team.
func (p *Person) Governs(team TeamID) bool {
	return p.CanSignIn() && (p.Admin || p.Roles[team] == RoleOwner)
}

// Team owns repositories and reviews their claims.
type Team struct {
	ID     TeamID
	Slug   string
	Policy Policy
	// LearnedLimit is the breaker's hourly limit as last computed from the log.
	LearnedLimit int
}

// Repo is a repository. Team is zero until an admin assigns it.
type Repo struct {
	ID      RepoID
	Key     string
	Aliases []string
	Team    TeamID
	// Open lets the whole organisation read the repository's claims.
	Open  bool
	Parts []Part
}

// Part is the share of a monorepo that another team owns.
type Part struct {
	Team TeamID
	Glob string
}

// Of reports whether the team owns the repository or a part of it.
func (r *Repo) Of(team TeamID) bool {
	return team != 0 && (r.Team == team || slices.ContainsFunc(r.Parts, func(p Part) bool { return p.Team == team }))
}

// Has reports whether the person is a member of the repository.
func (r *Repo) Has(p *Person) bool {
	return p.In(r.Team) || slices.ContainsFunc(r.Parts, func(part Part) bool { return p.In(part.Team) })
}

// ReadBy reports whether the person may read the repository's claims.
func (r *Repo) ReadBy(p *Person) bool { return r.Open || r.Has(p) }

// Route picks the team that reviews a claim about these paths: the owner of
// the narrowest part that holds them all, or else the repository's own team.
func (r *Repo) Route(paths []string) TeamID {
	var team TeamID
	for _, path := range paths {
		best := Part{Team: r.Team}
		for _, part := range r.Parts {
			if covers(part.Glob, path) && len(part.Glob) > len(best.Glob) {
				best = part
			}
		}
		if team != 0 && team != best.Team {
			return r.Team
		}
		team = best.Team
	}
	return cmp.Or(team, r.Team)
}

// Token is an agent's credential, without its secret.
type Token struct {
	ID       TokenID
	Person   PersonID
	Agent    string
	ReadOnly bool
	// Checks marks a token whose check results count, which only an owner grants.
	Checks    bool
	CreatedAt time.Time
	ExpiresAt time.Time
	RevokedAt time.Time
}

// Person never returns nil: the server itself, id zero, has a name too.
func (d *Directory) Person(id PersonID) *Person {
	if p := d.People[id]; p != nil {
		return p
	}
	return &Person{Name: "Hearsay"}
}

// Team never returns nil: claims without a team follow the default policy.
func (d *Directory) Team(id TeamID) *Team {
	if t := d.Teams[id]; t != nil {
		return t
	}
	return &Team{Policy: DefaultPolicy()}
}

// Repo never returns nil: no repository is one that nobody belongs to.
func (d *Directory) Repo(id RepoID) *Repo {
	if r := d.Repos[id]; r != nil {
		return r
	}
	return &Repo{}
}

// FindPerson looks a person up by what a user typed into field.
func (d *Directory) FindPerson(field, email string) (*Person, error) {
	if p := d.Emails[strings.ToLower(strings.TrimSpace(email))]; p != nil {
		return p, nil
	}
	return nil, BadField(field, "Nobody has the address %q.", Clip(email, 100)).
		Try("Check the spelling, or add them in Settings or with `hearsay admin person add`.")
}

// FindTeam looks a team up by what a user typed into field.
func (d *Directory) FindTeam(field, slug string) (*Team, error) {
	for _, t := range d.Teams {
		if strings.EqualFold(t.Slug, strings.TrimSpace(slug)) {
			return t, nil
		}
	}
	return nil, BadField(field, "There is no team %q.", Clip(slug, 100)).
		Try("Check the slug, or add the team in Settings or with `hearsay admin team add`.")
}

// FindRepo looks a repository up by any form of its remote.
func (d *Directory) FindRepo(field, remote string) (*Repo, error) {
	key, err := RepoKey(remote)
	if err != nil {
		return nil, err
	}
	if r := d.Keys[key]; r != nil {
		return r, nil
	}
	return nil, BadField(field, "There is no repository %s.", key).
		Try("Check the remote, or add it in Settings or with `hearsay admin repo add`.")
}

// AllPeople lists everyone by address.
func (d *Directory) AllPeople() []*Person {
	return slices.SortedFunc(maps.Values(d.People), func(a, b *Person) int { return cmp.Compare(a.Email, b.Email) })
}

// AllTeams lists the teams by slug.
func (d *Directory) AllTeams() []*Team {
	return slices.SortedFunc(maps.Values(d.Teams), func(a, b *Team) int { return cmp.Compare(a.Slug, b.Slug) })
}

// AllRepos lists the repositories by key.
func (d *Directory) AllRepos() []*Repo {
	return slices.SortedFunc(maps.Values(d.Repos), func(a, b *Repo) int { return cmp.Compare(a.Key, b.Key) })
}

// ReposOf lists the repositories that a team owns, wholly or in part.
func (d *Directory) ReposOf(team TeamID) []*Repo {
	return slices.DeleteFunc(d.AllRepos(), func(r *Repo) bool { return !r.Of(team) })
}

// Admins lists the admins who can sign in.
func (d *Directory) Admins() []*Person {
	return slices.DeleteFunc(d.AllPeople(), func(p *Person) bool { return !p.Admin || !p.CanSignIn() })
}

// Owners lists a team's owners who can sign in.
func (d *Directory) Owners(team TeamID) []*Person {
	return slices.DeleteFunc(d.AllPeople(), func(p *Person) bool { return p.Roles[team] != RoleOwner || !p.CanSignIn() })
}

// Reviewers lists who is told when a team's claim needs a decision.
func (d *Directory) Reviewers(team TeamID) []*Person {
	if owners := d.Owners(team); len(owners) > 0 {
		return owners
	}
	return d.Admins()
}

// OnlyTeam returns the team of a server that has exactly one, or zero.
func (d *Directory) OnlyTeam() TeamID {
	if len(d.Teams) != 1 {
		return 0
	}
	return d.AllTeams()[0].ID
}

// CleanEmail returns a bare address in lower case.
func CleanEmail(field, s string) (string, error) {
	s = strings.ToLower(strings.TrimSpace(s))
	if a, err := mail.ParseAddress(s); err != nil || a.Address != s || len(s) > 254 {
		return "", BadField(field, "%q is not an email address.", Clip(s, 100)).Try("Write it like name@example.com.")
	}
	return s, nil
}

// CleanSlug returns a team's name in lower case.
func CleanSlug(field, s string) (string, error) {
	s = strings.ToLower(strings.TrimSpace(s))
	if s == "" || len(s) > 63 || s[0] == '-' || strings.Trim(s, "abcdefghijklmnopqrstuvwxyz0123456789-_.") != "" {
		return "", BadField(field, "%q cannot be used as a name here.", Clip(s, 100)).
			Try("Use up to 63 letters, digits and dashes, like platform-core.")
	}
	return s, nil
}

// CleanGroups tidies group names, which compare without regard to case.
func CleanGroups(groups *[]string) error {
	if err := CleanLabels("groups", groups); err != nil {
		return err
	}
	for i, g := range *groups {
		(*groups)[i] = strings.ToLower(g)
	}
	slices.Sort(*groups)
	*groups = slices.Compact(*groups)
	return nil
}

package store

import (
	"context"
	"fmt"

	"hearsay/review"
)

// snapshot is the directory as of one of its events.
type snapshot struct {
	*review.Directory
	seq review.Seq
}

// Directory returns the current people, teams and repositories.
func (s *Store) Directory(ctx context.Context) (*review.Directory, error) {
	return view(ctx, s, func(t *tx) (*review.Directory, error) { return t.dir, nil })
}

func (s *Store) publish(next *snapshot) {
	for {
		last := s.directory.Load()
		if last != nil && last.seq >= next.seq || s.directory.CompareAndSwap(last, next) {
			return
		}
	}
}

// useDirectory gives a new transaction its directory, from memory if the
// counter shows that nothing has changed.
func (t *tx) useDirectory() error {
	if last := t.s.directory.Load(); last != nil && last.seq == t.directorySeq {
		t.dir = last.Directory
		return nil
	}
	if err := t.loadDirectory(); err != nil {
		return err
	}
	t.s.publish(&snapshot{Directory: t.dir, seq: t.directorySeq})
	return nil
}

// amended records a change to the directory's tables and reloads it. Every
// such change must end here, or servers would not notice it.
func (t *tx) amended(by review.Actor, kind review.EventKind, team review.TeamID, format string, values ...any) error {
	if err := t.audit(by, kind, team, format, values...); err != nil {
		return err
	}
	return t.reloadDirectory()
}

// reloadDirectory makes this transaction, and after it every server, read the directory again.
func (t *tx) reloadDirectory() error {
	t.directorySeq = t.next()
	return t.loadDirectory()
}

// audit records an event that concerns no claim.
func (t *tx) audit(by review.Actor, kind review.EventKind, team review.TeamID, format string, values ...any) error {
	return t.record(review.Event{Kind: kind, Actor: by.ID, Team: team, Note: fmt.Sprintf(format, values...)})
}

func (t *tx) loadDirectory() error {
	d := &review.Directory{
		People: map[review.PersonID]*review.Person{}, Teams: map[review.TeamID]*review.Team{}, Repos: map[review.RepoID]*review.Repo{},
		Emails: map[string]*review.Person{}, Keys: map[string]*review.Repo{},
	}
	for _, load := range []func(*review.Directory) error{t.loadPeople, t.loadTeams, t.loadRepos, t.loadBulkDecisions, t.loadPendingImports} {
		if err := load(d); err != nil {
			return err
		}
	}
	t.dir = d
	return nil
}

func (t *tx) loadPeople(d *review.Directory) error {
	people, err := list(t, func(p *review.Person) args {
		return args{&p.ID, &p.Email, &p.Name, &p.Admin, &p.Service, &p.Sponsor, &p.Disabled, asJSON(&p.Groups)}
	}, `SELECT id, email, name, admin, service, sponsor_id, disabled, group_names FROM people`)
	for i := range people {
		p := &people[i]
		p.Roles = map[review.TeamID]review.Role{}
		d.People[p.ID], d.Emails[p.Email] = p, p
	}
	return err
}

func (t *tx) loadTeams(d *review.Directory) error {
	// A setting that was added after a team was stored keeps its default.
	team := review.Team{Policy: review.DefaultPolicy()}
	err := t.each(`SELECT id, slug, policy, learned_limit FROM teams`, nil, func() {
		d.Teams[team.ID], team = new(team), review.Team{Policy: review.DefaultPolicy()}
	}, &team.ID, &team.Slug, asJSON(&team.Policy), &team.LearnedLimit)
	if err != nil {
		return err
	}
	var person review.PersonID
	var role review.Role
	return t.each(`SELECT team_id, person_id, role FROM roles`, nil, func() { d.People[person].Roles[team.ID] = role }, &team.ID, &person, &role)
}

func (t *tx) loadRepos(d *review.Directory) error {
	var r review.Repo
	err := t.each(`SELECT id, key, team_id, is_open FROM repos`, nil, func() {
		d.Repos[r.ID] = new(r)
		d.Keys[r.Key] = d.Repos[r.ID]
	}, &r.ID, &r.Key, &r.Team, &r.Open)
	if err != nil {
		return err
	}
	err = t.each(`SELECT repo_id, key FROM repo_aliases ORDER BY key`, nil, func() {
		repo := d.Repos[r.ID]
		repo.Aliases, d.Keys[r.Key] = append(repo.Aliases, r.Key), repo
	}, &r.ID, &r.Key)
	if err != nil {
		return err
	}
	var part review.Part
	return t.each(`SELECT repo_id, pattern, team_id FROM repo_parts ORDER BY pattern`, nil, func() {
		d.Repos[r.ID].Parts = append(d.Repos[r.ID].Parts, part)
	}, &r.ID, &part.Glob, &part.Team)
}

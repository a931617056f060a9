package claims

import (
	"fmt"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/store/internal/db"
)

// UnfinishedBulks lists the bulk decisions under way that began before a time, or with zero all.
func (t *Tx) UnfinishedBulks(before time.Time) ([]review.Bulk, error) {
	return db.List(t, func(b *review.Bulk) db.Args { return db.Args{&b.ID, &b.Actor, &b.Action, &b.Reason, db.JSON(&b.Steps)} },
		`SELECT id, actor_id, action, reason, steps FROM bulk_decisions WHERE NOT done AND (? OR at < ?) ORDER BY id`, before.IsZero(), before)
}

func (t *Tx) loadBulkDecisions(d *review.Directory) error {
	bulks, err := t.UnfinishedBulks(time.Time{})
	d.Deciding = map[review.ClaimID]review.PendingStep{}
	for i := range bulks {
		for n, step := range slices.Backward(bulks[i].Steps) {
			d.Deciding[step.Claim] = review.PendingStep{Bulk: &bulks[i], N: n}
		}
	}
	return err
}

// snapshot is the directory as of one of its events.
type snapshot struct {
	*review.Directory
	seq review.Seq
}

func (d *DB) publish(next *snapshot) {
	for {
		last := d.directory.Load()
		if last != nil && last.seq >= next.seq || d.directory.CompareAndSwap(last, next) {
			return
		}
	}
}

// useDirectory gives a new transaction its directory, from memory if the
// counter shows that nothing has changed.
func (t *Tx) useDirectory() error {
	if last := t.DB.directory.Load(); last != nil && last.seq == t.DirectorySeq {
		t.Dir = last.Directory
		return nil
	}
	if err := t.loadDirectory(); err != nil {
		return err
	}
	t.DB.publish(&snapshot{Directory: t.Dir, seq: t.DirectorySeq})
	return nil
}

// DirectoryChanged records a change to the directory's tables and reloads it. Every
// such change must end here, or servers would not notice it.
func (t *Tx) DirectoryChanged(by review.Actor, kind review.EventKind, team review.TeamID, format string, values ...any) error {
	if err := t.Audit(by, kind, team, format, values...); err != nil {
		return err
	}
	return t.ReloadDirectory()
}

// ReloadDirectory makes this transaction, and after it every server, read the directory again.
func (t *Tx) ReloadDirectory() error {
	t.DirectorySeq = t.Next()
	return t.loadDirectory()
}

// Audit records an event that concerns no claim.
func (t *Tx) Audit(by review.Actor, kind review.EventKind, team review.TeamID, format string, values ...any) error {
	return t.record(review.Event{Kind: kind, Actor: by.ID, Team: team, Note: fmt.Sprintf(format, values...)})
}

func (t *Tx) loadDirectory() error {
	d := &review.Directory{
		People: map[review.PersonID]*review.Person{}, Teams: map[review.TeamID]*review.Team{}, Repos: map[review.RepoID]*review.Repo{},
		Emails: map[string]*review.Person{}, Keys: map[string]*review.Repo{},
	}
	for _, load := range []func(*review.Directory) error{t.loadPeople, t.loadTeams, t.loadRepos, t.loadBulkDecisions, t.loadPendingImports, t.loadSubjectPairs} {
		if err := load(d); err != nil {
			return err
		}
	}
	t.Dir = d
	return nil
}

func (t *Tx) loadPeople(d *review.Directory) error {
	people, err := db.List(t, func(p *review.Person) db.Args {
		return db.Args{&p.ID, &p.Email, &p.Name, &p.Admin, &p.Service, &p.Sponsor, &p.Disabled, db.JSON(&p.Groups)}
	}, `SELECT id, email, name, admin, service, sponsor_id, disabled, group_names FROM people`)
	for i := range people {
		p := &people[i]
		p.Roles = map[review.TeamID]review.Role{}
		d.People[p.ID], d.Emails[p.Email] = p, p
	}
	return err
}

func (t *Tx) loadTeams(d *review.Directory) error {
	// A setting that was added after a team was stored keeps its default.
	team := review.Team{Policy: review.DefaultPolicy()}
	err := t.Each(`SELECT id, slug, policy, learned_limit FROM teams`, nil, func() {
		d.Teams[team.ID], team = new(team), review.Team{Policy: review.DefaultPolicy()}
	}, &team.ID, &team.Slug, db.JSON(&team.Policy), &team.LearnedLimit)
	if err != nil {
		return err
	}
	var person review.PersonID
	var role review.Role
	return t.Each(`SELECT team_id, person_id, role FROM roles`, nil, func() { d.People[person].Roles[team.ID] = role }, &team.ID, &person, &role)
}

func (t *Tx) loadRepos(d *review.Directory) error {
	var r review.Repo
	err := t.Each(`SELECT id, key, team_id, is_open FROM repos`, nil, func() {
		d.Repos[r.ID] = new(r)
		d.Keys[r.Key] = d.Repos[r.ID]
	}, &r.ID, &r.Key, &r.Team, &r.Open)
	if err != nil {
		return err
	}
	err = t.Each(`SELECT repo_id, key FROM repo_aliases ORDER BY key`, nil, func() {
		repo := d.Repos[r.ID]
		repo.Aliases, d.Keys[r.Key] = append(repo.Aliases, r.Key), repo
	}, &r.ID, &r.Key)
	if err != nil {
		return err
	}
	var part review.Part
	return t.Each(`SELECT repo_id, pattern, team_id FROM repo_parts ORDER BY pattern`, nil, func() {
		d.Repos[r.ID].Parts = append(d.Repos[r.ID].Parts, part)
	}, &r.ID, &part.Glob, &part.Team)
}

func (t *Tx) loadPendingImports(d *review.Directory) error {
	d.Importing = map[review.ImportID]review.Seq{}
	var file review.ImportID
	var seq review.Seq
	return t.Each(`SELECT import_id, seq FROM pending_imports`, nil, func() { d.Importing[file] = seq }, &file, &seq)
}

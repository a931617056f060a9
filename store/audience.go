package store

import (
	"context"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/desk"
	"hearsay/review/search"
)

// triedQueries is how many of the audience's latest queries a preview tries.
const triedQueries = 100

// triedFileLists is how many of the sessions' latest recalls a preview takes files from.
const triedFileLists = 20_000

// preview compares who is given a claim now with who would be given next.
type preview struct {
	t       *tx
	viewer  *review.Person
	c, next *review.Claim
	// early lists the sessions that got the claim before it was held.
	early []review.SessionID
	// files holds what each session worked on, if either claim has paths.
	files map[review.SessionID][]string
	desk.Audience
}

// Audience says who would gain, keep or lose a claim if it became next. It asks
// the same rule as a recall does. Sessions are named only on a page from one up.
func (s *Store) Audience(ctx context.Context, viewer review.PersonID, c, next *review.Claim, page int) (*desk.Audience, error) {
	return view(ctx, s, func(t *tx) (*desk.Audience, error) {
		p := &preview{t: t, viewer: t.dir.Person(viewer), c: c, next: next}
		p.Proposed = next
		repos := p.countRepos()
		p.countPeople()
		sessions, err := p.recentSessions(repos)
		if err == nil {
			p.Checkups, err = t.checkups([]review.ClaimID{c.ID})
		}
		if err == nil && (hasPaths(c) || hasPaths(next)) {
			err = p.loadFiles(sessions)
		}
		if err == nil && c.Has(review.Held) {
			p.early, err = column[review.SessionID](t, `SELECT session_id FROM spread WHERE line_id = ?`, c.Line)
		}
		if err != nil {
			return nil, err
		}
		audience, named := p.countSessions(sessions)
		if page > 0 {
			err = p.nameSessions(desk.Cut(named, page))
		}
		return &p.Audience, review.FirstError(err, p.tryQueries(audience))
	})
}

func hasPaths(c *review.Claim) bool { return len(c.Paths)+len(c.ExceptPaths) > 0 }

func fileLines(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == '\n' })
}

func (p *preview) loadFiles(sessions []review.Session) error {
	ids := make([]review.SessionID, len(sessions))
	for i := range sessions {
		ids[i] = sessions[i].ID
	}
	p.files = map[review.SessionID][]string{}
	var id review.SessionID
	var files string
	return p.t.each(`SELECT DISTINCT session_id, files FROM
		(SELECT session_id, files FROM responses WHERE session_id IN (?) AND files <> '' ORDER BY seq DESC LIMIT ?) AS latest`,
		args{ids, triedFileLists}, func() { p.files[id] = append(p.files[id], fileLines(files)...) }, &id, &files)
}

// shift asks the rule about a person who works on some files in some
// repositories. had is set for a session that got the claim before it was held.
func (p *preview) shift(person *review.Person, had bool, files []string, repos ...review.RepoID) desk.Shift {
	var reached map[review.ClaimID]bool
	if had {
		reached = map[review.ClaimID]bool{p.c.Line: true}
	}
	given := func(c *review.Claim) bool {
		return slices.ContainsFunc(repos, func(repo review.RepoID) bool {
			return p.t.dir.Admit(review.Reader{Person: person, Repo: repo, Files: files, Reached: reached}, c, p.t.now) == review.Admitted
		})
	}
	return desk.ShiftOf(given(p.c), given(p.next))
}

// countRepos returns the repositories in which either version of the claim is given.
func (p *preview) countRepos() []review.RepoID {
	before, after := p.t.dir.ReposAt(p.c, p.c.Scope), p.t.dir.ReposAt(p.next, p.next.Scope)
	var touched []review.RepoID
	for _, r := range p.t.dir.AllRepos() {
		shift := desk.ShiftOf(slices.Contains(before, r), slices.Contains(after, r))
		if shift == desk.Untouched {
			continue
		}
		p.Repos[shift]++
		if touched = append(touched, r.ID); desk.MaySeeRepo(p.viewer, r) {
			p.RepoList = append(p.RepoList, desk.Shifted[*review.Repo]{Who: r, Shift: shift})
		}
	}
	return touched
}

func (p *preview) countPeople() {
	places := slices.Concat([]review.RepoID{0, p.c.Repo}, p.c.Repos, p.next.Repos)
	for _, person := range p.t.dir.AllPeople() {
		shift := p.shift(person, false, nil, places...)
		if shift == desk.Untouched {
			continue
		}
		if p.People[shift]++; desk.MaySeePerson(p.viewer, person) {
			p.PeopleList = append(p.PeopleList, desk.Shifted[*review.Person]{Who: person, Shift: shift})
		}
	}
}

// recentSessions lists the sessions of the window that might be concerned,
// newest first, and no more than desk.AudienceSample of them.
func (p *preview) recentSessions(repos []review.RepoID) ([]review.Session, error) {
	var w where
	switch next, now := p.next.Scope, p.c.Scope; {
	case next == review.ScopeOrg || now == review.ScopeOrg:
		w = w.and(`id > 0`)
	case !next.Shared():
		w = w.and(`person_id = ?`, p.c.Author)
	case next == review.ScopeTeam || now == review.ScopeTeam:
		w = w.and(`repo_id IN (?)`, append(repos, 0))
	default:
		w = w.and(`repo_id IN (?)`, repos)
	}
	sessions, err := list(p.t, func(s *review.Session) args { return args{&s.ID, &s.Person, &s.Repo, &s.SeenAt, &s.Ended} },
		`SELECT id, person_id, repo_id, seen_at, ended FROM sessions WHERE id IN (SELECT id FROM sessions WHERE `+w.sql+` ORDER BY id DESC LIMIT ?)
		AND seen_at > ? AND NOT blind AND NOT unattributed ORDER BY id DESC`, append(w.values, desk.AudienceSample, p.t.now.Add(-desk.AudienceWindow))...)
	if err != nil {
		return nil, err
	}
	// The sample fell short if the first session beyond it is in the window too.
	_, err = p.t.one(`SELECT seen_at > ? FROM sessions WHERE id = (SELECT id FROM sessions WHERE `+w.sql+` ORDER BY id DESC LIMIT 1 OFFSET ?)`,
		slices.Concat(args{p.t.now.Add(-desk.AudienceWindow)}, w.values, args{desk.AudienceSample}), &p.Sampled)
	return sessions, err
}

// countSessions returns the sessions that would have the claim, and all that
// are concerned and that the viewer may see.
func (p *preview) countSessions(sessions []review.Session) (audience []review.SessionID, named []desk.Shifted[review.SessionID]) {
	for i := range sessions {
		s := &sessions[i]
		person := p.t.dir.Person(s.Person)
		if hasPaths(p.next) && p.t.dir.Reaches(p.next, p.next.Scope, person, s.Repo) {
			p.countFiles(p.files[s.ID])
		}
		shift := p.shift(person, slices.Contains(p.early, s.ID), p.files[s.ID], s.Repo)
		if shift == desk.Untouched {
			continue
		}
		if p.Recent[shift]++; s.Open(p.t.now) {
			p.Open[shift]++
		}
		if shift != desk.Loses {
			audience = append(audience, s.ID)
		}
		if p.t.dir.MaySeeSession(p.viewer, s.Person, s.Repo) {
			named = append(named, desk.Shifted[review.SessionID]{Who: s.ID, Shift: shift})
		}
	}
	return audience, named
}

func (p *preview) countFiles(files []string) {
	switch {
	case len(files) == 0:
		p.NoFiles++
	case p.next.Cover(files):
		p.InPaths++
	default:
		p.OutsidePaths++
	}
}

func (p *preview) nameSessions(page desk.Page[desk.Shifted[review.SessionID]]) error {
	ids := make([]review.SessionID, len(page.Rows))
	for i, row := range page.Rows {
		ids[i] = row.Who
	}
	sessions, err := p.t.sessions(ids)
	p.SessionList.Number, p.SessionList.More = page.Number, page.More
	for _, row := range page.Rows {
		p.SessionList.Rows = append(p.SessionList.Rows, desk.Shifted[*review.Session]{Who: sessions[row.Who], Shift: row.Shift})
	}
	return err
}

// tryQueries runs the audience's latest queries on an index of this claim alone.
func (p *preview) tryQueries(audience []review.SessionID) error {
	index, doc := search.New(), p.next.Doc()
	doc.Shelves = []search.Shelf{""}
	index.Put(doc)
	var query, files string
	var channel review.Channel
	return p.t.each(`SELECT query, files, channel FROM responses WHERE seq IN (SELECT seq FROM responses WHERE session_id IN (?) ORDER BY seq DESC LIMIT ?)
		AND query <> '' AND at > ?`, args{audience[:min(len(audience), triedQueries)], triedQueries, p.t.now.Add(-desk.AudienceWindow)}, func() {
		if p.Queries++; p.next.Cover(fileLines(files)) && len(index.Search(search.Query{Text: query, Shelves: doc.Shelves, Push: channel.Pushed()})) > 0 {
			p.Matched++
		}
	}, &query, &files, &channel)
}

package report

import (
	"context"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/partition"
	"hearsay/review/readmodel"
	"hearsay/review/search"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// triedQueries is how many of the audience's latest queries a preview tries.
const triedQueries = 100

// triedFileLists is how many of the sessions' latest recalls a preview takes files from.
const triedFileLists = 20_000

// preview compares who is given a claim now with who would be given next.
type preview struct {
	t       *claims.Tx
	viewer  *review.Person
	c, next *review.Claim
	// early lists the sessions that got the claim before it was held.
	early []review.SessionID
	// files holds what each session worked on, if either claim has paths.
	files map[review.SessionID][]string
	readmodel.Audience
}

// Audience says who would gain, keep or lose a claim if it became next. It asks
// the same rule as a recall does. Sessions are named only on a page from one up.
func (s *Service) Audience(ctx context.Context, viewer review.PersonID, c, next *review.Claim, page int) (*readmodel.Audience, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (*readmodel.Audience, error) {
		p := &preview{t: t, viewer: t.Dir.Person(viewer), c: c, next: next}
		p.Proposed = next
		repos := p.countRepos()
		p.countPeople()
		sessions, err := p.recentSessions(repos)
		if err == nil {
			p.CheckRuns, err = t.CheckRuns([]review.ClaimID{c.ID})
		}
		if err == nil && (hasPaths(c) || hasPaths(next)) {
			err = p.loadFiles(sessions)
		}
		if err == nil && c.Has(review.Held) {
			p.early, err = db.Column[review.SessionID](t, `SELECT session_id FROM spread WHERE line_id = ?`, c.BreakerKey)
		}
		if err != nil {
			return nil, err
		}
		audience, named := p.countSessions(sessions)
		if page > 0 {
			err = p.nameSessions(readmodel.Cut(named, page))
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
	return p.t.Each(`SELECT DISTINCT session_id, files FROM
		(SELECT session_id, files FROM responses WHERE session_id IN (?) AND files <> '' ORDER BY seq DESC LIMIT ?) AS latest`,
		db.Args{ids, triedFileLists}, func() { p.files[id] = append(p.files[id], fileLines(files)...) }, &id, &files)
}

// shift asks the rule about a person who works on some files in some
// repositories. had is set for a session that got the claim before it was held.
func (p *preview) shift(person *review.Person, had bool, files []string, repos ...review.RepoID) readmodel.Shift {
	var reached map[review.ClaimID]bool
	if had {
		reached = map[review.ClaimID]bool{p.c.BreakerKey: true}
	}
	given := func(c *review.Claim) bool {
		return slices.ContainsFunc(repos, func(repo review.RepoID) bool {
			return p.t.Dir.Admit(review.Reader{Person: person, Repo: repo, Files: files, Reached: reached}, c, p.t.Now) == review.Admitted
		})
	}
	return readmodel.ShiftOf(given(p.c), given(p.next))
}

// countRepos returns the repositories in which either version of the claim is given.
func (p *preview) countRepos() []review.RepoID {
	before, after := p.t.Dir.ReposAt(p.c, p.c.Scope), p.t.Dir.ReposAt(p.next, p.next.Scope)
	var touched []review.RepoID
	for _, r := range p.t.Dir.AllRepos() {
		shift := readmodel.ShiftOf(slices.Contains(before, r), slices.Contains(after, r))
		if shift == readmodel.Untouched {
			continue
		}
		p.Repos[shift]++
		if touched = append(touched, r.ID); readmodel.MaySeeRepo(p.viewer, r) {
			p.RepoList = append(p.RepoList, readmodel.Shifted[*review.Repo]{Who: r, Shift: shift})
		}
	}
	return touched
}

func (p *preview) countPeople() {
	places := slices.Concat([]review.RepoID{0, p.c.Repo}, p.c.Repos, p.next.Repos)
	for _, person := range p.t.Dir.AllPeople() {
		shift := p.shift(person, false, nil, places...)
		if shift == readmodel.Untouched {
			continue
		}
		if p.People[shift]++; readmodel.MaySeePerson(p.viewer, person) {
			p.PeopleList = append(p.PeopleList, readmodel.Shifted[*review.Person]{Who: person, Shift: shift})
		}
	}
}

// recentSessions lists the sessions of the window that might be concerned,
// newest first, and no more than readmodel.AudienceSample of them.
func (p *preview) recentSessions(repos []review.RepoID) ([]review.Session, error) {
	var w db.Where
	switch next, now := p.next.Scope, p.c.Scope; {
	case next == review.ScopeOrg || now == review.ScopeOrg:
		w = w.And(`id > 0`)
	case !next.Shared():
		w = w.And(`person_id = ?`, p.c.Author)
	case next == review.ScopeTeam || now == review.ScopeTeam:
		w = w.And(`repo_id IN (?)`, append(repos, 0))
	default:
		w = w.And(`repo_id IN (?)`, repos)
	}
	sessions, err := db.List(p.t, func(s *review.Session) db.Args { return db.Args{&s.ID, &s.Person, &s.Repo, &s.SeenAt, &s.Ended} },
		`SELECT id, person_id, repo_id, seen_at, ended FROM sessions WHERE id IN (SELECT id FROM sessions WHERE `+w.SQL+` ORDER BY id DESC LIMIT ?)
		AND seen_at > ? AND NOT blind AND NOT unattributed ORDER BY id DESC`, append(w.Values, readmodel.AudienceSample, p.t.Now.Add(-readmodel.AudienceWindow))...)
	if err != nil {
		return nil, err
	}
	// The sample fell short if the first session beyond it is in the window too.
	_, err = p.t.One(`SELECT seen_at > ? FROM sessions WHERE id = (SELECT id FROM sessions WHERE `+w.SQL+` ORDER BY id DESC LIMIT 1 OFFSET ?)`,
		slices.Concat(db.Args{p.t.Now.Add(-readmodel.AudienceWindow)}, w.Values, db.Args{readmodel.AudienceSample}), &p.Sampled)
	return sessions, err
}

// countSessions returns the sessions that would have the claim, and all that
// are concerned and that the viewer may see.
func (p *preview) countSessions(sessions []review.Session) (audience []review.SessionID, named []readmodel.Shifted[review.SessionID]) {
	for i := range sessions {
		s := &sessions[i]
		person := p.t.Dir.Person(s.Person)
		if hasPaths(p.next) && p.t.Dir.Reaches(p.next, p.next.Scope, person, s.Repo) {
			p.countFiles(p.files[s.ID])
		}
		shift := p.shift(person, slices.Contains(p.early, s.ID), p.files[s.ID], s.Repo)
		if shift == readmodel.Untouched {
			continue
		}
		if p.Recent[shift]++; s.Open(p.t.Now) {
			p.Open[shift]++
		}
		if shift != readmodel.Loses {
			audience = append(audience, s.ID)
		}
		if p.t.Dir.MaySeeSession(p.viewer, s.Person, s.Repo) {
			named = append(named, readmodel.Shifted[review.SessionID]{Who: s.ID, Shift: shift})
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

func (p *preview) nameSessions(page readmodel.Page[readmodel.Shifted[review.SessionID]]) error {
	ids := make([]review.SessionID, len(page.Rows))
	for i, row := range page.Rows {
		ids[i] = row.Who
	}
	sessions, err := p.t.Sessions(ids)
	p.SessionList.Number, p.SessionList.More = page.Number, page.More
	for _, row := range page.Rows {
		p.SessionList.Rows = append(p.SessionList.Rows, readmodel.Shifted[*review.Session]{Who: sessions[row.Who], Shift: row.Shift})
	}
	return err
}

// tryQueries runs the audience's latest queries on an index of this claim alone.
func (p *preview) tryQueries(audience []review.SessionID) error {
	index, doc := search.New(), partition.Doc(p.next)
	doc.Partitions = []search.Partition{""}
	index.Put(doc)
	var query, files string
	var channel review.Channel
	return p.t.Each(`SELECT query, files, channel FROM responses WHERE seq IN (SELECT seq FROM responses WHERE session_id IN (?) ORDER BY seq DESC LIMIT ?)
		AND query <> '' AND channel <> 'command' AND at > ?`, db.Args{audience[:min(len(audience), triedQueries)], triedQueries, p.t.Now.Add(-readmodel.AudienceWindow)}, func() {
		if p.Queries++; p.next.Cover(fileLines(files)) && len(index.Search(search.Query{Text: query, Partitions: doc.Partitions, Push: channel.Pushed()})) > 0 {
			p.Matched++
		}
	}, &query, &files, &channel)
}

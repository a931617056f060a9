package report

import (
	"context"
	"maps"
	"slices"

	"hearsay/review"
	"hearsay/review/exposure"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// Traced is a claim's trace as one person may see it. What they may not is
// only counted.
type Traced struct {
	Directory *review.Directory
	Claim     *review.Claim
	Sessions  []TracedSession
	Claims    []exposure.Derived

	HiddenSessions, HiddenClaims int
}

// TracedSession is a session that the claim reached. Its Step may name a claim
// or a session that the viewer may not see.
type TracedSession struct {
	exposure.Reached
	Person  review.PersonID
	Key     string
	Repo    review.RepoID
	Commits []string
}

// Trace follows a claim through the whole log.
func (s *Service) Trace(ctx context.Context, viewer review.PersonID, id review.ClaimID) (Traced, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (Traced, error) { return s.loadTrace(t, viewer, id) })
}

func (s *Service) loadTrace(t *claims.Tx, viewer review.PersonID, id review.ClaimID) (Traced, error) {
	c, err := t.Readable(viewer, id)
	if err != nil {
		return Traced{}, err
	}
	trace, err := s.graph.Trace(t, c)
	if err != nil {
		return Traced{}, err
	}
	p, out := t.Dir.Person(viewer), Traced{Directory: t.Dir, Claim: c}
	if out.Sessions, err = tracedSessions(t, p, c, trace); err != nil {
		return Traced{}, err
	}
	out.Claims, err = visibleInTrace(t, p, trace)
	out.HiddenSessions, out.HiddenClaims = len(trace.Sessions)-len(out.Sessions), len(trace.Claims)-len(out.Claims)
	return out, err
}

func tracedSessions(t *claims.Tx, p *review.Person, c *review.Claim, trace exposure.Trace) ([]TracedSession, error) {
	// A claim's reviewers must know whom it reached directly, wherever that was.
	direct := func(s exposure.Reached) bool { return s.Hops == 1 && p.Governs(c.Team) }
	all := make([]TracedSession, len(trace.Sessions))
	places := make(map[review.SessionID]int, len(all))
	var owed []review.SessionID
	for i, reached := range trace.Sessions {
		if all[i].Reached, places[reached.Session] = reached, i; direct(reached) {
			owed = append(owed, reached.Session)
		}
	}
	// These can be all the sessions that there are, so those that are surely
	// hidden stay in the database.
	w := db.Where{}.And(`id IN (?)`, slices.Sorted(maps.Keys(places)))
	if !p.Admin {
		w = w.And(`(person_id + 0 = ? OR repo_id + 0 IN (?) OR id + 0 IN (?))`, p.ID, append(reposReadBy(t, p), 0), owed)
	}
	var s TracedSession
	var sha string
	err := t.Each(`SELECT id, person_id, repo_id, key, coalesce(sha, '') FROM sessions LEFT JOIN commits ON session_id = id
		WHERE `+w.SQL+` ORDER BY id, seq`, w.Values, func() {
		found := &all[places[s.Session]]
		if found.Person, found.Repo, found.Key = s.Person, s.Repo, s.Key; sha != "" {
			found.Commits = append(found.Commits, sha)
		}
	}, &s.Session, &s.Person, &s.Repo, &s.Key, &sha)
	return slices.DeleteFunc(all, func(s TracedSession) bool {
		return s.Person == 0 || !direct(s.Reached) && !t.Dir.MaySeeSession(p, s.Person, s.Repo)
	}), err
}

func reposReadBy(t *claims.Tx, p *review.Person) (repos []review.RepoID) {
	for _, r := range t.Dir.Repos {
		if r.ReadBy(p) {
			repos = append(repos, r.ID)
		}
	}
	return repos
}

// visibleInTrace picks from what may be most of the store. An admin may read all
// but other people's private claims, and those have an index.
func visibleInTrace(t *claims.Tx, p *review.Person, trace exposure.Trace) ([]exposure.Derived, error) {
	if !p.Admin {
		const long = 10_000
		ids := trace.ClaimIDs()
		if len(ids) > long {
			var err error
			if ids, err = mayConcern(t, p, ids); err != nil {
				return nil, err
			}
		}
		visible, err := t.Visible(p, ids)
		return slices.DeleteFunc(trace.Claims, func(d exposure.Derived) bool { return !visible[d.Claim] }), err
	}
	hidden := map[review.ClaimID]bool{}
	var id review.ClaimID
	err := t.Each(`SELECT id FROM claims WHERE scope = 'private' AND scope <> 'repo' AND author_id <> ?`, db.Args{p.ID}, func() { hidden[id] = true }, &id)
	return slices.DeleteFunc(trace.Claims, func(d exposure.Derived) bool { return hidden[d.Claim] }), err
}

// mayConcern thins out a long list of claims in one pass over the table, which
// is quicker than looking each up. It keeps all that the person may read.
func mayConcern(t *claims.Tx, p *review.Person, ids []review.ClaimID) ([]review.ClaimID, error) {
	near := map[review.ClaimID]bool{}
	var id review.ClaimID
	w := perhapsReadable(t, p)
	err := t.Each(`SELECT id FROM claims WHERE `+w.SQL, w.Values, func() { near[id] = true }, &id)
	return slices.DeleteFunc(ids, func(id review.ClaimID) bool { return !near[id] }), err
}

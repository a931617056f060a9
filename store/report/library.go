package report

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"hearsay/review"
	"hearsay/review/match"
	"hearsay/review/partition"
	"hearsay/review/readmodel"
	"hearsay/review/search"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// searchDepth is how many of the best matches a search pages through.
const searchDepth = 1000

// Library returns a page of the claims that the viewer may read: the best
// matches of the text first, or without one the newest.
func (s *Service) Library(ctx context.Context, viewer review.PersonID, q readmodel.LibraryQuery) (readmodel.Page[readmodel.Row], error) {
	hits, err := s.libraryHits(ctx, viewer, q)
	if err != nil {
		return readmodel.Page[readmodel.Row]{}, err
	}
	return claims.View(ctx, s.data, func(t *claims.Tx) (readmodel.Page[readmodel.Row], error) {
		p, number := t.Dir.Person(viewer), max(q.Page, 1)
		w, want := libraryWhere(t, p, q), number*readmodel.PageSize+1
		var ids []review.ClaimID
		var err error
		if hits != nil {
			ids, err = matchingReadable(t, p, w, q.Text, hits, want)
		} else {
			ids, err = newestReadable(t, p, w, want)
		}
		if err != nil {
			return readmodel.Page[readmodel.Row]{}, err
		}
		return rowPage(t, readmodel.Cut(ids, number))
	})
}

// libraryHits proposes claims for the query's text, which may also name ids.
// It returns nil if there is no text.
func (s *Service) libraryHits(ctx context.Context, viewer review.PersonID, q readmodel.LibraryQuery) ([]review.ClaimID, error) {
	text := review.CleanQuery(q.Text)
	if text == "" {
		return nil, nil
	}
	query, seq := search.Query{Text: text, Limit: searchDepth, Meaning: s.data.Meaning(ctx, text), EveryMatch: true}, review.Seq(0)
	if q.Author != 0 {
		query.Require = append(query.Require, []string{partition.AuthorTag(q.Author)})
	}
	if q.Agent != "" {
		query.Require = append(query.Require, []string{partition.AgentTag(q.Agent)})
	}
	if q.Team != 0 || q.Repo != 0 || q.State != "" || q.Kind != "" || q.Scope != "" {
		query.Limit *= 5 // The index cannot apply these, so most hits may fall away.
	}
	err := s.data.Read(ctx, func(t *claims.Tx) error {
		query.Partitions, seq = partition.ReadBy(t.Dir, t.Dir.Person(viewer), partition.Classes...), t.ClaimsSeq
		return nil
	})
	if err != nil {
		return nil, err
	}
	hits, err := s.data.Search(ctx, seq, query)
	// Agents print an id in brackets, and people paste it in a link or a sentence.
	named := []review.ClaimID{}
	for _, word := range searchWords(text) {
		if id := review.ClaimID(word); !slices.Contains(named, id) {
			named = append(named, id)
		}
	}
	return append(named, slices.DeleteFunc(hits, func(id review.ClaimID) bool { return slices.Contains(named, id) })...), err
}

// searchWords returns the first words of a search, in lower case.
func searchWords(text string) []string {
	const most = 16
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	return words[:min(len(words), most)]
}

// matchingReadable follows the index's hits with the claims that hold each word
// of the search as a part of one of theirs, since the index knows only whole words.
func matchingReadable(t *claims.Tx, p *review.Person, w db.Where, text string, hits []review.ClaimID, want int) ([]review.ClaimID, error) {
	found, err := bestReadable(t, p, w, hits, want)
	words := searchWords(review.CleanQuery(text))
	// This reads every claim, which a longer search that has hits does not need.
	if err != nil || len(found) >= want || len(words) == 0 || len(words) > 2 && len(found) > 0 {
		return found, err
	}
	if len(found) > 0 {
		w = w.And(`id NOT IN (?)`, found)
	}
	for _, word := range words {
		w = w.And(`lower(text || ' ' || why || ' ' || subject || ' ' || property || ' ' || value) LIKE ?`, "%"+word+"%")
	}
	partial, err := newestReadable(t, p, w, want-len(found))
	return append(found, partial...), err
}

// perhapsReadable narrows the claims cheaply. MayRead still decides each one.
func perhapsReadable(t *claims.Tx, p *review.Person) db.Where {
	w := db.Where{}.And(`(scope <> 'private' OR author_id = ?)`, p.ID)
	if p.Admin {
		return w
	}
	return w.And(`(team_id + 0 IN (?) OR repo_id + 0 IN (?) OR author_id = ? OR owner_id = ? OR roams AND (scope = 'org' OR marks LIKE '%"repos"%'))`,
		slices.Collect(maps.Keys(p.Roles)), reposReadBy(t, p), p.ID, p.ID)
}

func libraryWhere(t *claims.Tx, p *review.Person, q readmodel.LibraryQuery) db.Where {
	w := matching(perhapsReadable(t, p), q.Filter, "")
	// The extra terms admit the partial indexes that find a rare value quickly.
	if q.Team != 0 {
		w = w.And(`team_id = ? AND team_id <> 0`, q.Team)
	}
	if q.NotLearned {
		w = w.And(`NOT `+learnedBy, q.Author)
	}
	if q.State != "" && q.State != review.Approved {
		w = w.And(`state <> 'approved'`)
	}
	if q.Kind != "" && q.Kind != review.Fact {
		w = w.And(`kind <> 'fact'`)
	}
	if q.Scope != "" && q.Scope != review.ScopeRepo {
		w = w.And(`scope <> 'repo'`)
	}
	for _, term := range [][2]string{{"state", string(q.State)}, {"kind", string(q.Kind)}, {"scope", string(q.Scope)}, {"subject_key", match.Key(q.Subject)}} {
		if term[1] != "" {
			w = w.And(term[0]+` = ?`, term[1])
		}
	}
	return w
}

func keepReadable(t *claims.Tx, p *review.Person, ids []review.ClaimID) ([]review.ClaimID, error) {
	visible, err := t.Visible(p, ids)
	return slices.DeleteFunc(ids, func(id review.ClaimID) bool { return !visible[id] }), err
}

func bestReadable(t *claims.Tx, p *review.Person, w db.Where, hits []review.ClaimID, want int) ([]review.ClaimID, error) {
	var found []review.ClaimID
	for size := want; len(hits) > 0 && len(found) < want; size *= 4 {
		chunk := hits[:min(size, len(hits))]
		hits = hits[len(chunk):]
		ids, err := db.Column[review.ClaimID](t, `SELECT id FROM claims WHERE id IN (?) AND (`+w.SQL+`) IS TRUE`, slices.Concat(db.Args{chunk}, w.Values)...)
		if err == nil {
			ids, err = keepReadable(t, p, ids)
		}
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(chunk, func(id review.ClaimID) bool { return !slices.Contains(ids, id) })...)
	}
	return found, nil
}

func newestReadable(t *claims.Tx, p *review.Person, w db.Where, want int) ([]review.ClaimID, error) {
	var found []review.ClaimID
	for before, size := t.Seq+1, want; len(found) < want; size *= 2 {
		var ids []review.ClaimID
		var id review.ClaimID
		err := t.Each(`SELECT id, seq FROM claims WHERE seq < ? AND `+w.SQL+` ORDER BY seq DESC LIMIT ?`,
			slices.Concat(db.Args{before}, w.Values, db.Args{size}), func() { ids = append(ids, id) }, &id, &before)
		exhausted := len(ids) < size
		if err == nil {
			ids, err = keepReadable(t, p, ids)
		}
		if found = append(found, ids...); err != nil || exhausted {
			return found, err
		}
	}
	return found, nil
}

// Commits finds the sessions that made a commit, named by six or more of its
// first digits, among those that the viewer may see.
func (s *Service) Commits(ctx context.Context, viewer review.PersonID, sha string) ([]readmodel.Commit, error) {
	sha = strings.ToLower(strings.TrimSpace(sha))
	if len(sha) < 6 || len(sha) > 64 || strings.Trim(sha, "0123456789abcdef") != "" {
		return nil, nil
	}
	// A session may have reported a shorter form than the one asked for.
	var shorter []string
	for n := 6; n < len(sha); n++ {
		shorter = append(shorter, sha[:n])
	}
	return claims.View(ctx, s.data, func(t *claims.Tx) ([]readmodel.Commit, error) {
		var commits []readmodel.Commit
		var ids []review.SessionID
		var c readmodel.Commit
		var id review.SessionID
		err := t.Each(`SELECT sha, session_id FROM commits WHERE sha >= ? AND sha < ? UNION ALL SELECT sha, session_id FROM commits WHERE sha IN (?) LIMIT ?`,
			db.Args{sha, sha + "g", shorter, readmodel.PageSize}, func() { commits, ids = append(commits, c), append(ids, id) }, &c.SHA, &id)
		if err != nil {
			return nil, err
		}
		known, err := loadKnown(t, t.Dir.Person(viewer), nil, ids)
		for i := range commits {
			commits[i].Session = known.Sessions[ids[i]]
		}
		return slices.DeleteFunc(commits, func(c readmodel.Commit) bool { return c.Session == nil }), err
	})
}

// Agents lists the agents of the people whom the viewer works with.
func (s *Service) Agents(ctx context.Context, viewer review.PersonID) ([]string, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) ([]string, error) {
		var people []review.PersonID
		for _, p := range t.Dir.People {
			if readmodel.MaySeePerson(t.Dir.Person(viewer), p) {
				people = append(people, p.ID)
			}
		}
		return db.Column[string](t, `SELECT DISTINCT agent FROM tokens WHERE person_id IN (?) ORDER BY agent LIMIT 100`, people)
	})
}

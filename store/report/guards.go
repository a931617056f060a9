package report

import (
	"context"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/review/shell"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// ownExamples is how many of the viewer's own commands a replay shows.
const ownExamples = 3

// Guards counts what a claim's guards have stopped. With replay, it also tries them on
// the recent commands of the repositories that the claim reaches.
func (s *Service) Guards(ctx context.Context, viewer review.PersonID, c *review.Claim, replay bool) (*readmodel.Guards, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (*readmodel.Guards, error) {
		g := &readmodel.Guards{}
		_, err := t.One(`SELECT count(*), count(*) FILTER (WHERE insisted) FROM guard_stops WHERE family_id = ?`, db.Args{c.Family}, &g.Stopped, &g.Insisted)
		if err != nil || !replay {
			return g, err
		}
		const recent = ` p.channel = 'command' AND p.repo_id IN (?) AND p.at > ? `
		where := db.Args{t.Dir.ReachedRepos(t.Dir.Person(viewer), c), t.Now.Add(-readmodel.ReplayWindow)}
		if _, err := t.One(`SELECT count(*) FROM responses p WHERE`+recent+`AND p.query <> ''`, where, &g.Commands); err != nil {
			return nil, err
		}
		for _, guard := range c.Guards {
			r, matches, sessions := readmodel.Replay{Guard: guard}, map[string]bool{}, map[review.SessionID]bool{}
			var command string
			var session review.SessionID
			var person review.PersonID
			err := t.Each(`SELECT p.query, s.id, s.person_id FROM responses p CROSS JOIN sessions s WHERE`+recent+`AND p.query LIKE ? AND s.id = p.session_id ORDER BY p.at DESC`,
				append(slices.Clone(where), "%"+longestWord(guard.Command)+"%"), func() {
					if _, tried := matches[command]; !tried {
						line, _ := shell.Parse(command) // A line that does not parse matches nothing.
						matches[command] = guard.Matches(line)
					}
					if !matches[command] {
						return
					}
					r.Commands, sessions[session] = r.Commands+1, true
					if person == viewer && len(r.Own) < ownExamples && !slices.Contains(r.Own, command) {
						r.Own = append(r.Own, command)
					}
				}, &command, &session, &person)
			if err != nil {
				return nil, err
			}
			r.Sessions = len(sessions)
			g.Replays = append(g.Replays, r)
		}
		return g, nil
	})
}

// longestWord is a part of a pattern that every match holds, which spares parsing the other commands.
func longestWord(pattern string) (longest string) {
	for word := range strings.FieldsFuncSeq(pattern, func(r rune) bool { return strings.ContainsRune(`* \%_`, r) }) {
		if len(word) > len(longest) {
			longest = word
		}
	}
	return longest
}

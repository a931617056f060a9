package notify

import (
	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// unansweredDeadEnds lists the costliest of a team's dead ends that were hit this week and have no lesson.
func unansweredDeadEnds(t *claims.Tx, p *review.Person, team review.TeamID) (found []readmodel.DeadEnd, err error) {
	const looked = 200
	var repos []review.RepoID
	for _, r := range t.Dir.Repos {
		if r.Of(team) && r.ShowsFailuresTo(p) {
			repos = append(repos, r.ID)
		}
	}
	all, err := db.List(t, claims.DeadEndFields, `SELECT `+claims.DeadEndColumns+` FROM dead_ends
		WHERE lines <> '' AND repo_id IN (?) AND last_at > ? ORDER BY cost DESC, id LIMIT ?`, repos, t.Now.Add(-readmodel.Week), looked)
	if err == nil && len(all) > 0 {
		err = t.FreshIndex()
	}
	for i := 0; err == nil && i < len(all) && len(found) < digestLines; i++ {
		var d readmodel.DeadEnd
		if d, err = t.DeadEnd(p, all[i]); !d.Answered() {
			found = append(found, d)
		}
	}
	return found, err
}

package claims

import (
	"hearsay/review"
)

// AddRepo records a repository that the server has not seen before.
func (t *Tx) AddRepo(by review.Actor, key string, team review.TeamID) error {
	if err := t.Exec(`INSERT INTO repos (id, key, team_id, is_open) VALUES (?, ?, ?, FALSE)`, t.Next(), key, team); err != nil {
		return err
	}
	return t.DirectoryChanged(by, review.EventRepoAdded, team, "added repository %s", key)
}

// RepoFor finds the repository that a client named. An unknown one joins the
// only team if there is just one, and otherwise waits for an admin.
func (t *Tx) RepoFor(key string, namedBy review.PersonID) (review.RepoID, error) {
	if t.Dir.Keys[key] == nil {
		if err := t.AddRepo(review.As(namedBy), key, t.Dir.OnlyTeam()); err != nil {
			return 0, err
		}
	}
	return t.Dir.Keys[key].ID, nil
}

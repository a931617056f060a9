package changes

import (
	"hearsay/review"
)

// PairSubjects makes the subjects of two claims count as one in their team.
func (t *Tx) PairSubjects(c, other *review.Claim) error {
	a, b := c.Question().Subject, other.Question().Subject
	if a == "" || b == "" || a == b || c.Private() || c.Team != other.Team {
		return nil
	}
	if err := t.Exec(`INSERT INTO subject_pairs (claim_id, other_id) VALUES (?, ?) ON CONFLICT DO NOTHING`, c.ID, other.ID); err != nil {
		return err
	}
	return t.ReloadDirectory()
}

// UnpairSubjects takes back PairSubjects.
func (t *Tx) UnpairSubjects(id, other review.ClaimID) error {
	n, err := t.Affected(`DELETE FROM subject_pairs WHERE claim_id = ? AND other_id = ?`, id, other)
	if err != nil || n == 0 {
		return err
	}
	return t.ReloadDirectory()
}

package store

import (
	"context"

	"hearsay/review"
	"hearsay/review/match"
)

// pairSubjects makes the subjects of two claims count as one in their team.
func (t *tx) pairSubjects(c, other *review.Claim) error {
	a, b := c.Question().Subject, other.Question().Subject
	if a == "" || b == "" || a == b || c.Private() || c.Team != other.Team {
		return nil
	}
	if err := t.Exec(`INSERT INTO subject_pairs (claim_id, other_id) VALUES (?, ?) ON CONFLICT DO NOTHING`, c.ID, other.ID); err != nil {
		return err
	}
	return t.ReloadDirectory()
}

func (t *tx) unpairSubjects(id, other review.ClaimID) error {
	n, err := t.Affected(`DELETE FROM subject_pairs WHERE claim_id = ? AND other_id = ?`, id, other)
	if err != nil || n == 0 {
		return err
	}
	return t.ReloadDirectory()
}

// SeparateSubject stops counting a subject as one with any other in a team.
// The merges and conflicts that came of it stay.
func (s *Store) SeparateSubject(ctx context.Context, by review.PersonID, team review.TeamID, subject string) error {
	return s.write(ctx, func(t *tx) error {
		if err := t.Dir.NeedOwner(review.As(by), team); err != nil {
			return err
		}
		for _, pair := range t.Dir.SubjectPairs[match.Key(subject)] {
			if pair.Team != team {
				continue
			}
			if err := t.unpairSubjects(pair.Claim, pair.Other); err != nil {
				return err
			}
		}
		return nil
	})
}

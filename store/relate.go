package store

import (
	"cmp"
	"context"

	"hearsay/review"
	"hearsay/review/match"
	"hearsay/review/writing"
)

// relate carries out a reviewer's decision about two claims.
func (t *tx) relate(p *review.Person, id review.ClaimID, v review.DecisionInput, event review.Event) error {
	c, err := t.current(id)
	if err != nil {
		return err
	}
	if event.Other = cmp.Or(v.Other, c.MergeTarget()); event.Other == "" {
		return review.BadField("other", "The decision names no second claim.").Try("Pick one of the related claims on the page.")
	}
	other, err := t.Readable(p.ID, event.Other)
	if err != nil {
		return err
	}
	next, err := t.Dir.Relate(v.Action, c, other, t.Now)
	if err == nil {
		err = t.Change(c, next, event)
	}
	if err != nil || v.Action != review.ActionPair {
		return err
	}
	x, err := t.OpenConflict(id, writing.NewContradiction(c, writing.Neighbour{Claim: other, Relation: match.Definite}))
	if err == nil && x == nil {
		err = review.BadField("other", "A reviewer has said that both of these claims hold, or their writer has too many conflicts open.").
			Try("Revoke the one that is wrong instead.")
	}
	if err != nil {
		return err
	}
	return t.PairSubjects(c, other)
}

// unpair takes back the conflict that a reviewer opened, unless it was open before.
func (t *tx) unpair(paired review.Event) error {
	if err := t.UnpairSubjects(paired.Claim, paired.Other); err != nil || paired.Before.DisputesWith(paired.Other) {
		return err
	}
	if err := t.CloseConflicts(paired.Claim, func(rival *review.Claim) bool { return rival.ID == paired.Other }); err != nil {
		return err
	}
	both := []review.ClaimID{paired.Claim, paired.Other}
	return t.Exec(`DELETE FROM conflicts WHERE a IN (?) AND b IN (?) AND resolution = 'lapsed' AND seq > ?`, both, both, paired.Seq)
}

// revokeParaphrases revokes further claims in one decision, so that one undo brings them all back.
func (t *tx) revokeParaphrases(p *review.Person, v review.DecisionInput, correction review.ClaimID, event review.Event) error {
	for _, id := range v.Also {
		c, err := t.current(id)
		if err == nil {
			err = t.Dir.Entitled(p, c, review.ActionRevoke)
		}
		if err != nil {
			return err
		}
		if c.State.Refuted() || id == correction {
			continue
		}
		result, err := t.Dir.Decide(p, c, review.DecisionInput{Action: review.ActionRevoke, Reason: v.Reason}, t.Now)
		if err != nil {
			return err
		}
		result.Standing.Successor = cmp.Or(correction, result.Standing.Successor)
		if err := t.Change(c, result.Standing, event); err != nil {
			return err
		}
	}
	return nil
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
			if err := t.UnpairSubjects(pair.Claim, pair.Other); err != nil {
				return err
			}
		}
		return nil
	})
}

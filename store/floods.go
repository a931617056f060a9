package store

import (
	"slices"

	"hearsay/review"
)

// openConflicts counts those that the candidates of c's token have open in its repository.
func (t *tx) openConflicts(c *review.Claim) (n int, err error) {
	_, err = t.one(`SELECT count(*) FROM conflicts WHERE token_id = ? AND repo_id = ? AND resolution = ''`, args{c.Token, c.Repo}, &n)
	return n, err
}

// markFlood makes one queue item of the conflicts that c's token has open in its repository.
func (t *tx) markFlood(c *review.Claim) error {
	open, err := list(t, conflictFields, `SELECT `+conflictColumns+` FROM conflicts WHERE token_id = ? AND repo_id = ? AND resolution = ''`, c.Token, c.Repo)
	if err != nil {
		return err
	}
	var ids []review.ClaimID
	flood := map[review.ConflictID]bool{}
	for _, x := range open {
		ids, flood[x.ID] = append(ids, x.A, x.B), true
	}
	sides, err := t.claimList(ids)
	for _, side := range sides {
		if err != nil {
			break
		}
		err = t.amend(side.ID, review.Event{Kind: review.EventAsked}, func(s *review.Standing) {
			if side.FloodKey() == c.FloodKey() && s.State == review.Candidate {
				s.Ask(review.Ask{Kind: review.AskFlood})
				return
			}
			s.Disputes = slices.Clone(s.Disputes)
			for i, d := range s.Disputes {
				s.Disputes[i].Flood = d.Flood || flood[d.Conflict]
			}
		})
	}
	return err
}

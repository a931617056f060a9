package changes

import (
	"slices"

	"hearsay/review"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// markFlood makes one queue item of the conflicts that c's token has open in its repository.
func (t *Tx) markFlood(c *review.Claim) error {
	open, err := db.List(t, claims.ConflictFields, `SELECT `+claims.ConflictColumns+` FROM conflicts WHERE token_id = ? AND repo_id = ? AND resolution = ''`, c.Token, c.Repo)
	if err != nil {
		return err
	}
	var ids []review.ClaimID
	flood := map[review.ConflictID]bool{}
	for _, x := range open {
		ids, flood[x.ID] = append(ids, x.A, x.B), true
	}
	sides, err := t.ClaimList(ids)
	for _, side := range sides {
		if err != nil {
			break
		}
		err = t.Amend(side.ID, review.Event{Kind: review.EventAsked}, func(s *review.Standing) {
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

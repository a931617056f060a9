package store

import (
	"context"
	"slices"
	"time"

	"hearsay/review"
)

// leftOutFor is how long a pinned claim that did not fit is pointed out.
const leftOutFor = 7 * 24 * time.Hour

// LeftOutPins lists the pinned claims that a person decides for, and that have
// not fitted into the start of a session since they were last given.
func (s *Store) LeftOutPins(ctx context.Context, viewer review.PersonID) ([]*review.Claim, error) {
	return view(ctx, s, func(t *tx) ([]*review.Claim, error) { return t.leftOutPins(t.dir.Person(viewer)) })
}

func (t *tx) leftOutPins(p *review.Person) ([]*review.Claim, error) {
	var teams []review.TeamID
	for id := range t.dir.Teams {
		if p.Governs(id) {
			teams = append(teams, id)
		}
	}
	// The + 0 and the order of the join keep the planner on the pinned claims.
	ids, err := column[review.ClaimID](t, `SELECT c.id FROM claims c CROSS JOIN reach r WHERE c.pinned AND c.team_id + 0 IN (?) AND r.claim_id = c.id
		AND EXISTS (SELECT 1 FROM withheld w WHERE w.claim_id = c.id AND w.cause = ? AND w.at >= r.given_at AND w.at > ?) ORDER BY c.seq + 0`,
		teams, byPins, t.now.Add(-leftOutFor))
	if err != nil {
		return nil, err
	}
	claims, err := t.claimList(ids)
	return slices.DeleteFunc(claims, func(c *review.Claim) bool {
		return !c.PushedAtStart() || !t.dir.StateAt(c, t.now).Live() || !t.dir.MayRead(p, c)
	}), err
}

func (t *tx) leftOutLeads(p *review.Person, team review.TeamID) (leads []lead, err error) {
	pins, err := t.leftOutPins(p)
	for _, c := range pins {
		if c.Team == team {
			leads = append(leads, lead{id: c.ID})
		}
	}
	return leads, err
}

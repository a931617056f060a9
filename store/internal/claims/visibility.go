package claims

import (
	"slices"
	"time"

	"hearsay/review"
	"hearsay/store/internal/db"
)

// LiveSuccessor returns what stands in a claim's place now, or nil if nothing
// does or the person may not read it.
func (t *Tx) LiveSuccessor(p *review.Person, c *review.Claim) (*review.Claim, error) {
	last, err := t.LastSuccessor(c)
	if err != nil || last == nil || !t.Dir.StateAt(last, t.Now).Live() || !t.Dir.MayRead(p, last) {
		return nil, err
	}
	return last, nil
}

// Readable loads a claim for a page. One that is hidden is not found.
func (t *Tx) Readable(viewer review.PersonID, id review.ClaimID) (*review.Claim, error) {
	c, err := t.Claim(id)
	if err == nil && !t.Dir.MayRead(t.Dir.Person(viewer), c) {
		return nil, review.NoSuchClaim(id)
	}
	return c, err
}

// Governed lists the teams that a person decides for, or of them just only.
// Team zero holds the claims of unassigned repositories.
func (t *Tx) Governed(p *review.Person, only review.TeamID) []review.TeamID {
	teams := []review.TeamID{0}
	for id := range t.Dir.Teams {
		teams = append(teams, id)
	}
	return slices.DeleteFunc(teams, func(id review.TeamID) bool { return !p.Governs(id) || only != 0 && id != only })
}

// leftOutFor is how long a pinned claim that did not fit is pointed out.
const leftOutFor = 7 * 24 * time.Hour

// LeftOutPins lists the pins that a person decides for and that have lately not fitted into a session's start.
func (t *Tx) LeftOutPins(p *review.Person) ([]*review.Claim, error) {
	var teams []review.TeamID
	for id := range t.Dir.Teams {
		if p.Governs(id) {
			teams = append(teams, id)
		}
	}
	// The + 0 and the order of the join keep the planner on the pinned claims.
	ids, err := db.Column[review.ClaimID](t, `SELECT c.id FROM claims c CROSS JOIN reach r WHERE c.pinned AND c.team_id + 0 IN (?) AND r.claim_id = c.id
		AND EXISTS (SELECT 1 FROM withheld w WHERE w.claim_id = c.id AND w.cause = ? AND w.at >= r.given_at AND w.at > ?) ORDER BY c.seq + 0`,
		teams, ByPins, t.Now.Add(-leftOutFor))
	if err != nil {
		return nil, err
	}
	claims, err := t.ClaimList(ids)
	return slices.DeleteFunc(claims, func(c *review.Claim) bool {
		return !c.PushedAtStart() || !t.Dir.StateAt(c, t.Now).Live() || !t.Dir.MayRead(p, c)
	}), err
}

// Visible says which claims a person may read, without loading their words.
func (t *Tx) Visible(p *review.Person, ids []review.ClaimID) (map[review.ClaimID]bool, error) {
	visible := make(map[review.ClaimID]bool, len(ids))
	var c review.Claim
	var marks string
	var bad error
	err := t.Each(`SELECT id, scope, team_id, owner_id, author_id, repo_id, marks FROM claims WHERE id IN (?)`, db.Args{ids}, func() {
		if c.Marks = (review.Marks{}); !c.Private() && p.Governs(c.Team) {
			visible[c.ID] = true
			return
		}
		bad = review.FirstError(bad, db.JSON(&c.Marks).Scan(marks))
		visible[c.ID] = t.Dir.MayRead(p, &c)
	}, &c.ID, &c.Scope, &c.Team, &c.Owner, &c.Author, &c.Repo, &marks)
	return visible, review.FirstError(err, bad)
}

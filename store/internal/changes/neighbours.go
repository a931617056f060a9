package changes

import (
	"maps"
	"slices"

	"hearsay/review"
	"hearsay/review/match"
	"hearsay/review/search"
	"hearsay/review/writing"
	"hearsay/store/internal/db"
)

// NeighbourCount is how many of the most alike claims a statement is compared with.
const NeighbourCount = 30

// Neighbours compares a claim with the most alike on some partitions, and with
// those of the same subject and property, however they are worded, and with
// those that likeness names.
func (t *Tx) Neighbours(c *review.Claim, partitions []search.Partition, everywhere bool, likeness map[review.ClaimID]float64) ([]writing.Neighbour, error) {
	ids, err := t.Similar(c.Text, partitions, NeighbourCount)
	if s := c.Statement(); err == nil && s.Subject != "" && s.Property != "" {
		var alike []review.ClaimID
		alike, err = t.sameProperty(c, everywhere)
		ids = append(ids, alike...)
	}
	if err != nil {
		return nil, err
	}
	others, err := t.ClaimList(slices.Concat(ids, []review.ClaimID{c.Supersedes}, slices.Sorted(maps.Keys(likeness))))
	return t.CompareWith(c, others, nil, likeness), err
}

// CompareWith keeps the claims that have some relation or likeness to c, which for some is known already.
func (t *Tx) CompareWith(c *review.Claim, others []*review.Claim, known map[review.ClaimID]writing.Neighbour, likeness map[review.ClaimID]float64) (near []writing.Neighbour) {
	for _, other := range others {
		n, found := known[other.ID]
		if !found {
			n = t.Neighbour(c, other)
		}
		n.Claim, n.Likeness = other, max(n.Likeness, likeness[other.ID])
		if other.ID != c.ID && (n.Relation != match.Unrelated || n.Likeness > 0 || other.ID == c.Supersedes) {
			near = append(near, n)
		}
	}
	return near
}

// sameProperty lists the claims with c's subject and property: those that are
// promoted or have its value, and of the others the newest.
func (t *Tx) sameProperty(c *review.Claim, everywhere bool) ([]review.ClaimID, error) {
	const others = 100
	const rows = `SELECT id FROM claims WHERE subject_key IN (?) AND property_key = ? AND (repo_id = ? OR roams OR ?) AND `
	key := db.Args{t.Dir.SubjectKeys(c.Team, match.Key(c.Subject)), match.Key(c.Property), c.Repo, everywhere}
	return db.Column[review.ClaimID](t, rows+`(state IN ('approved', 'corroborated') OR state <> 'superseded' AND lower(replace(value, ' ', '')) = lower(replace(?, ' ', '')))
		UNION ALL SELECT id FROM (`+rows+`state <> 'superseded' ORDER BY repo_id <> ?, state <> 'candidate', seq DESC LIMIT ?) AS newest`,
		slices.Concat(key, db.Args{c.Value}, key, db.Args{c.Repo, others})...)
}

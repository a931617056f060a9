package report

import (
	"cmp"
	"maps"
	"slices"

	"hearsay/review"
	"hearsay/review/partition"
	"hearsay/review/readmodel"
	"hearsay/review/search"
	"hearsay/review/writing"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// addRelated lists the claims that a reviewer may want to merge, pair or part with a live one.
// Beside a refuted one they are the live claims that may be its paraphrases.
func addRelated(t *claims.Tx, p *review.Person, d *readmodel.ClaimDetail) error {
	own := t.Dir.StateAt(d.Claim, t.Now)
	if !own.Live() && !own.Refuted() || d.Erased {
		return nil
	}
	near, err := likeClaims(t, d.Claim)
	if err != nil {
		return err
	}
	verdicts, err := verdictsOn(t, d.ID)
	for _, n := range near {
		state := t.Dir.StateAt(n.Claim, t.Now)
		apart := n.Family == d.Family || d.DisputesWith(n.ID) || review.Parted(d.Claim, n.Claim) || !t.Dir.Meet(d.Claim, n.Claim)
		apart = apart || own.Refuted() && (!state.Live() || n.ID == d.Successor || n.Differs())
		if len(d.Related) == readmodel.MostRelated || apart || !state.Live() && !state.Refuted() && n.ID != d.WaitsFor() || !t.Dir.MayRead(p, n.Claim) {
			continue
		}
		d.Related = append(d.Related, readmodel.Related{
			Neighbour: n, Verdict: verdicts[n.ID], Merge: mergeable(t, p, d.Claim, n.Claim),
			MayPair: mayRelate(t, p, review.ActionPair, d.Claim, n.Claim), MayPart: mayRelate(t, p, review.ActionPart, d.Claim, n.Claim),
			MayRevoke: state.Live() && t.Dir.Entitled(p, n.Claim, review.ActionRevoke) == nil,
		})
	}
	return err
}

// likeClaims puts first the claims that c is queued for, then the most alike.
func likeClaims(t *claims.Tx, c *review.Claim) ([]writing.Neighbour, error) {
	likeness, err := t.Likeness(c, func(classes ...partition.Class) []search.Partition {
		return partition.Around(t.Dir, c.AsRequested(), classes...)
	}, nil)
	if err != nil {
		return nil, err
	}
	offered, err := db.Column[review.ClaimID](t, `SELECT other_id FROM offers WHERE claim_id = ?
		UNION ALL SELECT claim_id FROM (SELECT claim_id FROM queue WHERE item = ? ORDER BY seq LIMIT ?) AS clustered`,
		c.ID, review.ItemCluster.Key(string(c.Cluster)), readmodel.MostRelated+1)
	if err != nil {
		return nil, err
	}
	queuedFor := []review.ClaimID{c.WaitsFor(), c.MergeTarget()}
	others, err := t.ClaimList(slices.Concat(queuedFor, slices.Sorted(maps.Keys(likeness)), offered))
	var near []writing.Neighbour
	for _, other := range others {
		n := t.Neighbour(c, other)
		n.Likeness = likeness[other.ID]
		named := slices.Contains(queuedFor, other.ID) || slices.Contains(offered, other.ID)
		if other.ID != c.ID && !other.Erased && (named || writing.Worth(n.Likeness, other.State.Refuted())) {
			near = append(near, n)
		}
	}
	rank := func(n writing.Neighbour) float64 {
		if slices.Contains(queuedFor, n.ID) {
			return 2
		}
		return n.Likeness
	}
	slices.SortStableFunc(near, func(a, b writing.Neighbour) int { return cmp.Compare(rank(b), rank(a)) })
	return near, err
}

// verdictsOn returns what writers have said of a claim and others, by the other's id.
func verdictsOn(t *claims.Tx, id review.ClaimID) (map[review.ClaimID]review.Relation, error) {
	const most = 200
	offers, err := t.OffersWhere(`(claim_id = ? OR other_id = ?) AND verdict <> '' ORDER BY seq DESC LIMIT ?`, id, id, most)
	verdicts := map[review.ClaimID]review.Relation{}
	for _, o := range offers {
		verdicts[o.Claim], verdicts[o.Other] = o.Verdict, o.Verdict
	}
	return verdicts, err
}

func mayRelate(t *claims.Tx, p *review.Person, action review.Action, c, other *review.Claim) bool {
	return slices.Contains(t.Dir.Actions(p, c, t.Now), action) && t.Dir.MayRelate(action, c, other, t.Now) == nil
}

// mergeable returns the one of two claims that a person can fold into the other, or nil.
func mergeable(t *claims.Tx, p *review.Person, a, b *review.Claim) *review.Claim {
	if from, into := review.MergeOrder(a, b); mayRelate(t, p, review.ActionMerge, from, into) {
		return from
	}
	return nil
}

// addFolded lists the newest claims that were folded into this one or an earlier wording of it.
func addFolded(t *claims.Tx, p *review.Person, d *readmodel.ClaimDetail) error {
	if d.Folded() {
		return nil
	}
	ids, err := db.Column[review.ClaimID](t, `SELECT id FROM claims WHERE family_id = ? AND id <> ? AND state = 'superseded' ORDER BY seq DESC LIMIT ?`,
		d.Family, d.ID, 2*shortPage)
	if err != nil {
		return err
	}
	family, err := t.ClaimList(ids)
	for _, c := range family {
		if c.Folded() && t.Dir.MayRead(p, c) {
			d.FoldedIn = append(d.FoldedIn, readmodel.Folded{Claim: c, MaySplit: slices.Contains(t.Dir.Actions(p, c, t.Now), review.ActionSplit)})
		}
	}
	return err
}

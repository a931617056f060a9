package claims

import (
	"hearsay/review"
	"hearsay/review/match"
	"hearsay/review/partition"
	"hearsay/review/search"
	"hearsay/review/writing"
	"hearsay/store/internal/db"
)

// likeCount is how many live claims, and how many refuted ones, are weighed for likeness.
const likeCount = 6

// Likeness scores the live and the refuted claims most like c, leaving out those
// that would not be worth a look even if refuted. partitions says where to look for some classes.
// With only set, it scores just those claims.
func (t *Tx) Likeness(c *review.Claim, partitions func(...partition.Class) []search.Partition, only []review.ClaimID) (map[review.ClaimID]float64, error) {
	if err := t.FreshIndex(); err != nil {
		return nil, err
	}
	q := search.Comparison{Doc: partition.Doc(c), Text: t.DraftVector, Limit: likeCount, Groups: [][]search.Partition{
		partitions(partition.Live, partition.Sought), partitions(partition.Refuted),
	}}
	for _, id := range only {
		q.Only = append(q.Only, string(id))
	}
	scores := map[review.ClaimID]float64{}
	for _, hit := range t.DB.Index.Like(q) {
		if writing.Worth(hit.Score, true) {
			scores[review.ClaimID(hit.ID)] = hit.Score
		}
	}
	return scores, nil
}

// Neighbour compares another claim with c by the rules.
func (t *Tx) Neighbour(c, other *review.Claim) writing.Neighbour {
	a, b := t.forms(c, other)
	n := writing.Neighbour{Claim: other, Relation: match.Compare(a, b), OtherNumber: match.OtherNumber(a, b)}
	n.TwoSpellings = n.Relation == match.Suspected && match.TwoSpellings(a, b)
	return n
}

// Relation compares two claims' statements.
func (t *Tx) Relation(a, b *review.Claim) match.Relation { return match.Compare(t.forms(a, b)) }

func (t *Tx) forms(a, b *review.Claim) (*match.Form, *match.Form) {
	other := b.Statement()
	if t.Dir.PairedSubjects(a, b) {
		other.Subject = a.Subject
	}
	return t.DB.form(a.Statement()), t.DB.form(other)
}

// OffersWhere lists the offers that meet a condition.
func (t *Tx) OffersWhere(condition string, values ...any) ([]review.Offer, error) {
	return db.List(t, func(o *review.Offer) db.Args { return db.Args{&o.Claim, &o.Other, &o.Seq, &o.Verdict} },
		`SELECT claim_id, other_id, seq, verdict FROM offers WHERE `+condition, values...)
}

// Unfolded returns what a folded claim now stands as, or c itself if it is not folded.
func (t *Tx) Unfolded(c *review.Claim) (*review.Claim, error) {
	if !c.Folded() {
		return c, nil
	}
	return t.LatestWording(c)
}

func (t *Tx) loadSubjectPairs(d *review.Directory) error {
	d.SubjectPairs = map[string][]review.SubjectPair{}
	var p review.SubjectPair
	return t.Each(`SELECT a.team_id, a.subject_key, b.subject_key, a.id, b.id FROM subject_pairs p CROSS JOIN claims a CROSS JOIN claims b
		WHERE a.id = p.claim_id AND b.id = p.other_id AND a.subject_key <> '' AND b.subject_key <> '' ORDER BY a.seq`, nil, func() {
		d.SubjectPairs[p.A], d.SubjectPairs[p.B] = append(d.SubjectPairs[p.A], p), append(d.SubjectPairs[p.B], p)
	}, &p.Team, &p.A, &p.B, &p.Claim, &p.Other)
}

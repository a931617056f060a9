package report

import (
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/lineage"
)

// recentCommits bounds the commits that are looked at unasked.
const recentCommits = 200

// UncheckedCommits lists the commits that await the viewer's check, among their
// latest and those that have the hash asked for, which come first.
func (s *Service) UncheckedCommits(ctx context.Context, viewer review.PersonID, asked string) ([]readmodel.UncheckedCommits, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (out []readmodel.UncheckedCommits, err error) {
		p := t.Dir.Person(viewer)
		made, err := checkableCommits(t, p, asked)
		if err != nil {
			return nil, err
		}
		doubts, err := lineage.Doubts(t, made)
		for _, d := range doubts {
			if d.Checked || !d.Claim.State.Refuted() || err != nil {
				continue
			}
			if len(out) == 0 || out[len(out)-1].ID != d.Claim.ID {
				entry := readmodel.UncheckedCommits{ID: d.Claim.ID}
				if t.Dir.MayRead(p, d.Claim) {
					entry.Claim = d.Claim
					entry.Correction, err = t.LiveSuccessor(p, d.Claim)
				}
				out = append(out, entry)
			}
			// One check covers a change under all the hashes that it has had.
			entry := &out[len(out)-1]
			if !slices.ContainsFunc(entry.Commits, func(c review.SessionCommit) bool {
				return c.Person == d.Person && (c.SHA == d.SHA || c.PatchID != "" && c.PatchID == d.PatchID)
			}) {
				entry.Commits = append(entry.Commits, d.SessionCommit)
			}
		}
		return out, err
	})
}

func checkableCommits(t *claims.Tx, p *review.Person, asked string) ([]review.SessionCommit, error) {
	people := []review.PersonID{p.ID}
	for _, other := range t.Dir.People {
		if other.Service && other.Sponsor == p.ID {
			people = append(people, other.ID)
		}
	}
	named, err := lineage.Commits(t, `c.sha = ?`, asked)
	if err != nil {
		return nil, err
	}
	recent, err := lineage.Commits(t, `s.person_id IN (?) ORDER BY c.seq DESC LIMIT ?`, people, recentCommits)
	return append(slices.DeleteFunc(named, func(c review.SessionCommit) bool { return !t.Dir.MayCheck(p, c) }), recent...), err
}

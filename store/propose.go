package store

import (
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/partition"
	"hearsay/review/search"
	"hearsay/review/writing"
	"hearsay/store/internal/db"
)

// mostNewer is how many claims may have changed since a proposal before searching again is quicker.
const mostNewer = 100

// proposal is what a write found before its transaction. The zero proposal found nothing and is never current.
type proposal struct {
	near map[review.ClaimID]writing.Neighbour
	ids  []review.ClaimID
	repo review.RepoID
	// It holds for the directory and the claims as of these events.
	directorySeq, claimsSeq review.Seq
}

// propose finds and compares a draft's neighbours without the write lock.
func (s *Store) propose(ctx context.Context, call Call, draft *review.Draft) (proposal, error) {
	vector := s.data.TextVector(ctx, draft.Text)
	return view(ctx, s, func(t *tx) (p proposal, err error) {
		t.DraftVector = vector
		if p.repo, err = knownRepo(t.Rows().Tx, t.Dir, call); err != nil {
			return p, err
		}
		author := t.Dir.Person(call.Caller.Person)
		c, refusal := t.Dir.NewClaim(draft, author, p.repo, t.Now)
		if refusal != nil {
			return p, nil //nolint:nilerr // The transaction refuses it, with the repository that it really has.
		}
		near, err := t.neighboursOfWrite(author, c)
		p.near, p.directorySeq, p.claimsSeq = map[review.ClaimID]writing.Neighbour{}, t.DirectorySeq, t.ClaimsSeq
		for _, n := range near {
			p.ids, p.near[n.ID] = append(p.ids, n.ID), n
		}
		return p, err
	})
}

// currentNeighbours brings a proposal up to date by comparing only what has
// changed since, which is how two racing contradictions meet.
func (t *tx) currentNeighbours(author *review.Person, c *review.Claim, p proposal) ([]writing.Neighbour, error) {
	if p.near == nil || p.directorySeq != t.DirectorySeq || p.repo != c.Repo {
		return t.neighboursOfWrite(author, c)
	}
	var newer []review.ClaimID
	var err error
	if t.ClaimsSeq > p.claimsSeq {
		if newer, err = db.Column[review.ClaimID](t, `SELECT claim_id FROM events WHERE seq > ? LIMIT ?`, p.claimsSeq, mostNewer+1); err != nil {
			return nil, err
		}
	}
	if len(newer) > mostNewer {
		return t.neighboursOfWrite(author, c)
	}
	others, err := t.ClaimList(slices.Concat(p.ids, newer))
	others = slices.DeleteFunc(others, func(other *review.Claim) bool {
		return other.Repo != c.Repo && !other.Roams() && !c.Roams() && !slices.Contains(p.ids, other.ID)
	})
	var likeness map[review.ClaimID]float64
	if err == nil && len(newer) > 0 {
		likeness, err = t.Likeness(c, t.audiencesOf(author, c), newer)
	}
	return t.CompareWith(c, others, p.near, likeness), err
}

func (t *tx) audiencesOf(author *review.Person, c *review.Claim) func(...partition.Class) []search.Partition {
	return func(classes ...partition.Class) []search.Partition {
		return partition.Of(t.Dir, author, c.Repo, classes...)
	}
}

// neighboursOfWrite searches the audiences of the writer, and the refuted claims
// of every audience that the claim asks for. An outsider's write is compared for the reviewers too.
func (t *tx) neighboursOfWrite(author *review.Person, c *review.Claim) ([]writing.Neighbour, error) {
	around := []partition.Class{partition.Refuted}
	if c.Outsider {
		around = partition.Classes
	}
	partitions := slices.Concat(partition.Of(t.Dir, author, c.Repo, partition.Classes...), partition.Around(t.Dir, c.AsRequested(), around...))
	likeness, err := t.Likeness(c, t.audiencesOf(author, c), nil)
	if err != nil {
		return nil, err
	}
	return t.Neighbours(c, slices.Compact(slices.Sorted(slices.Values(partitions))), c.MatchScope() == review.ScopeTeam, likeness)
}

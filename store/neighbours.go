package store

import (
	"context"
	"maps"
	"slices"

	"hearsay/review"
	"hearsay/review/match"
	"hearsay/review/search"
	"hearsay/store/internal/db"
)

const (
	// neighbourCount is how many of the most alike claims a statement is compared with.
	neighbourCount = 30
	// mostNewer is how many claims may have changed since a proposal before searching again is quicker.
	mostNewer = 100
)

// proposal is what a write found before its transaction. The zero proposal found nothing and is never current.
type proposal struct {
	near map[review.ClaimID]review.Neighbour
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
		if p.repo, err = knownRepo(t.Tx.Tx, t.Dir, call); err != nil {
			return p, err
		}
		author := t.Dir.Person(call.Caller.Person)
		c, refusal := t.Dir.NewClaim(draft, author, p.repo, t.Now)
		if refusal != nil {
			return p, nil //nolint:nilerr // The transaction refuses it, with the repository that it really has.
		}
		near, err := t.neighboursOfWrite(author, c)
		p.near, p.directorySeq, p.claimsSeq = map[review.ClaimID]review.Neighbour{}, t.DirectorySeq, t.ClaimsSeq
		for _, n := range near {
			p.ids, p.near[n.ID] = append(p.ids, n.ID), n
		}
		return p, err
	})
}

// currentNeighbours brings a proposal up to date by comparing only what has
// changed since, which is how two racing contradictions meet.
func (t *tx) currentNeighbours(author *review.Person, c *review.Claim, p proposal) ([]review.Neighbour, error) {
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
	return t.compare(c, others, p.near, likeness), err
}

func (t *tx) audiencesOf(author *review.Person, c *review.Claim) func(...review.StateClass) []search.Partition {
	return func(classes ...review.StateClass) []search.Partition {
		return t.Dir.PartitionsOf(author, c.Repo, classes...)
	}
}

// neighboursOfWrite searches the audiences of the writer, and the refuted claims
// of every audience that the claim asks for. An outsider's write is compared for the reviewers too.
func (t *tx) neighboursOfWrite(author *review.Person, c *review.Claim) ([]review.Neighbour, error) {
	around := []review.StateClass{review.ClassRefuted}
	if c.Outsider {
		around = review.StateClasses
	}
	partitions := slices.Concat(t.Dir.PartitionsOf(author, c.Repo, review.StateClasses...), t.Dir.PartitionsAround(c.AsRequested(), around...))
	likeness, err := t.Likeness(c, t.audiencesOf(author, c), nil)
	if err != nil {
		return nil, err
	}
	return t.neighbours(c, slices.Compact(slices.Sorted(slices.Values(partitions))), c.MatchScope() == review.ScopeTeam, likeness)
}

// neighbours compares a claim with the most alike on some partitions, and with
// those of the same subject and property, however they are worded, and with
// those that likeness names.
func (t *tx) neighbours(c *review.Claim, partitions []search.Partition, everywhere bool, likeness map[review.ClaimID]float64) ([]review.Neighbour, error) {
	ids, err := t.Similar(c.Text, partitions, neighbourCount)
	if s := c.Statement(); err == nil && s.Subject != "" && s.Property != "" {
		var alike []review.ClaimID
		alike, err = t.sameProperty(c, everywhere)
		ids = append(ids, alike...)
	}
	if err != nil {
		return nil, err
	}
	others, err := t.ClaimList(slices.Concat(ids, []review.ClaimID{c.Supersedes}, slices.Sorted(maps.Keys(likeness))))
	return t.compare(c, others, nil, likeness), err
}

// compare keeps the claims that have some relation or likeness to c, which for some is known already.
func (t *tx) compare(c *review.Claim, others []*review.Claim, known map[review.ClaimID]review.Neighbour, likeness map[review.ClaimID]float64) (near []review.Neighbour) {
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
func (t *tx) sameProperty(c *review.Claim, everywhere bool) ([]review.ClaimID, error) {
	const others = 100
	const rows = `SELECT id FROM claims WHERE subject_key IN (?) AND property_key = ? AND (repo_id = ? OR roams OR ?) AND `
	key := db.Args{t.Dir.SubjectKeys(c.Team, match.Key(c.Subject)), match.Key(c.Property), c.Repo, everywhere}
	return db.Column[review.ClaimID](t, rows+`(state IN ('approved', 'corroborated') OR state <> 'superseded' AND lower(replace(value, ' ', '')) = lower(replace(?, ' ', '')))
		UNION ALL SELECT id FROM (`+rows+`state <> 'superseded' ORDER BY repo_id <> ?, state <> 'candidate', seq DESC LIMIT ?) AS newest`,
		slices.Concat(key, db.Args{c.Value}, key, db.Args{c.Repo, others})...)
}

package store

import (
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/match"
	"hearsay/review/search"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

const (
	mergeProgress = "merges"
	mergeChunk    = 1000
	// A claim is compared with the few most alike, if they share enough of its words.
	mergeNeighbours = 4
	mergeLikeness   = 0.6
)

// twins are two claims that say nearly the same.
type twins struct{ older, newer review.ClaimID }

// ProposeMerges compares each claim that is new since the last run with the
// older ones most like it, and queues near-duplicates for a reviewer. A pair is
// thus looked at once, and an interrupted run goes on where it stopped.
func (s *Store) ProposeMerges(ctx context.Context) error {
	for {
		var last review.Seq
		var found []twins
		err := s.read(ctx, func(t *tx) (err error) {
			found, last, err = t.nextTwins()
			return err
		})
		if err == nil {
			err = db.InBatches(ctx, s.write, found, (*tx).proposeTwins)
		}
		if err != nil || last == 0 {
			return err
		}
		if err := s.write(ctx, func(t *tx) error { return t.setProgress(mergeProgress, last) }); err != nil {
			return err
		}
	}
}

// nextTwins looks at the next chunk of claims, and returns the last of them, or zero.
func (t *tx) nextTwins() (found []twins, last review.Seq, err error) {
	done, err := t.progress(mergeProgress)
	if err != nil {
		return nil, 0, err
	}
	chunk, err := db.List(t, claims.Fields, `SELECT `+claims.Columns+` FROM claims WHERE seq > ? ORDER BY seq LIMIT ?`, done, mergeChunk)
	if err == nil && len(chunk) > 0 {
		err = t.FreshIndex()
	}
	if err != nil || len(chunk) == 0 {
		return nil, 0, err
	}
	near := make([][]review.ClaimID, len(chunk))
	for i := range chunk {
		if c := &chunk[i]; t.Dir.Mergeable(c, t.Now) {
			hits := t.DB.Index.Similar(c.Text, t.Dir.PartitionsAround(c, review.ClassLive, review.ClassSought), mergeNeighbours+1)
			near[i] = claims.HitIDs(slices.DeleteFunc(hits, func(h search.Hit) bool { return h.Score < mergeLikeness || h.ID == string(c.ID) }))
		}
	}
	others, err := t.ClaimsByID(slices.Concat(near...))
	for i, ids := range near {
		if older := t.twinOf(&chunk[i], ids, others); older != "" {
			found = append(found, twins{older, chunk[i].ID})
		}
	}
	return found, chunk[len(chunk)-1].Seq, err
}

func (t *tx) twinOf(c *review.Claim, near []review.ClaimID, loaded map[review.ClaimID]*review.Claim) review.ClaimID {
	var form *match.Form
	for _, id := range near {
		older := loaded[id]
		if older == nil || older.Seq > c.Seq {
			continue
		}
		if form == nil {
			form = match.Parse(c.Statement())
		}
		if r := match.Compare(form, match.Parse(older.Statement())); r != match.Alike && r != match.Same {
			continue
		}
		if from, _ := t.Dir.MergeOf(older, c, t.Now); from != nil {
			return id
		}
	}
	return ""
}

// proposeTwins asks for a merge, unless a person has been shown the pair before.
func (t *tx) proposeTwins(pair twins) error {
	both, err := t.ClaimList([]review.ClaimID{pair.older, pair.newer})
	if err != nil {
		return err
	}
	from, into := t.Dir.MergeOf(both[0], both[1], t.Now)
	if from == nil {
		return nil
	}
	ids, families := claims.IDs(both), []review.ClaimID{from.Family, into.Family}
	var shown bool
	_, err = t.One(`SELECT EXISTS (SELECT 1 FROM conflicts WHERE a IN (?) AND b IN (?) AND resolution <> 'lapsed')
		OR EXISTS (SELECT 1 FROM claims c JOIN events e ON e.claim_id = c.id WHERE c.family_id IN (?) AND (e.became LIKE ? OR e.became LIKE ?))`,
		db.Args{ids, ids, families, `%"merge","other":"` + pair.older + `"%`, `%"merge","other":"` + pair.newer + `"%`}, &shown)
	if err != nil || shown {
		return err
	}
	return t.proposeMerge(from.ID, into.ID)
}

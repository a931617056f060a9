package claims

import (
	"context"
	"maps"
	"slices"

	"hearsay/review"
	"hearsay/review/partition"
	"hearsay/review/search"
	"hearsay/store/internal/db"
)

const (
	unindexed  = -1
	indexChunk = 4000
)

// remember makes a saved claim visible to the rest of the transaction, so that
// two contradictions in one batch meet.
func (t *Tx) remember(c *review.Claim) {
	cache := t.DB.cache
	cache.unsure[c.ID] = true
	cache.outdate(c.ID, t.Seq+1) // Its event comes next.
	cache.put(c)
	if t.DB.indexed.Load() != unindexed {
		t.DB.Index.Put(partition.Doc(c))
	}
}

// follow catches the cache and the index up with other processes' events, and
// takes back what a failed transaction left in them.
func (t *Tx) follow() error {
	cache, indexed := t.DB.cache, review.Seq(t.DB.indexed.Load())
	since := cache.followed
	if since == unindexed {
		since, cache.forgotten = t.ClaimsSeq, t.ClaimsSeq
	}
	if indexed != unindexed {
		since = min(since, indexed)
	}
	changed := slices.Collect(maps.Keys(cache.unsure))
	if since < t.ClaimsSeq {
		others, err := db.Column[review.ClaimID](t, `SELECT claim_id FROM events WHERE seq > ?`, since)
		if err != nil {
			return err
		}
		changed = slices.Compact(slices.Sorted(slices.Values(append(changed, others...))))
	}
	for _, id := range changed {
		cache.outdate(id, t.ClaimsSeq)
	}
	if indexed != unindexed {
		if err := t.reindex(changed); err != nil {
			return err
		}
	}
	t.followed()
	return nil
}

func (t *Tx) reindex(ids []review.ClaimID) error {
	for chunk := range slices.Chunk(ids, indexChunk) {
		claims, err := t.ClaimsByID(chunk)
		if err != nil {
			return err
		}
		docs := make([]search.Doc, len(chunk))
		for i, id := range chunk {
			if docs[i] = (search.Doc{ID: string(id)}); claims[id] != nil {
				docs[i] = partition.Doc(claims[id])
			}
		}
		t.DB.Index.PutAll(docs)
	}
	return nil
}

func (t *Tx) followed() {
	t.DB.cache.followed = t.ClaimsSeq
	clear(t.DB.cache.unsure)
	if t.DB.indexed.Load() != unindexed {
		t.DB.indexed.Store(int64(t.ClaimsSeq))
	}
}

// NeedIndex builds the index if there is none yet.
func (t *Tx) NeedIndex() error {
	if t.DB.indexed.Load() != unindexed {
		return nil
	}
	// The next chunk is read while the last is analysed.
	chunks, analysed := make(chan []search.Doc, 1), make(chan struct{})
	go func() {
		defer close(analysed)
		for docs := range chunks {
			t.DB.Index.PutAll(docs)
		}
	}()
	var c review.Claim
	var docs []search.Doc
	err := t.Each(`SELECT id, kind, state, scope, requested, team_id, pinned, marks, erased, author_id, agent, repo_id, outsider,
			subject, property, value, text, why, notes, grounds FROM claims ORDER BY seq`, nil,
		func() {
			if docs, c = append(docs, partition.Doc(&c)), (review.Claim{}); len(docs) == indexChunk {
				chunks <- docs
				docs = nil
			}
		},
		&c.ID, &c.Kind, &c.State, &c.Scope, &c.Requested, &c.Team, &c.Pinned, db.JSON(&c.Marks), &c.Erased, &c.Author, &c.Agent, &c.Repo, &c.Outsider,
		&c.Subject, &c.Property, &c.Value, &c.Text, &c.Why, db.JSON(&c.Notes), db.JSON(&c.Grounds))
	chunks <- docs
	close(chunks)
	<-analysed
	if err != nil {
		return err
	}
	if t.Writing {
		// This transaction's own events are not committed yet.
		t.DB.indexed.Store(int64(t.DB.cache.followed))
	} else {
		t.DB.indexed.Store(int64(t.ClaimsSeq))
	}
	return nil
}

// CatchUp waits until the index holds every event up to seq, which is a
// ClaimsSeq that the caller read. It must not be called inside a write transaction.
func (d *DB) CatchUp(ctx context.Context, seq review.Seq) error {
	if d.indexed.Load() >= int64(seq) {
		return nil
	}
	return d.Write(ctx, (*Tx).NeedIndex)
}

// Search ranks claims after CatchUp. It only proposes: the caller decides who may see each hit.
func (d *DB) Search(ctx context.Context, seq review.Seq, q search.Query) ([]review.ClaimID, error) {
	if err := d.CatchUp(ctx, seq); err != nil {
		return nil, err
	}
	return HitIDs(d.Index.Search(q)), nil
}

// Similar proposes the claims that are worded most like a text.
func (t *Tx) Similar(text string, partitions []search.Partition, limit int) ([]review.ClaimID, error) {
	if err := t.FreshIndex(); err != nil {
		return nil, err
	}
	return HitIDs(t.DB.Index.Similar(text, partitions, limit)), nil
}

// FreshIndex makes the index hold all that the transaction sees.
func (t *Tx) FreshIndex() error {
	if t.Writing {
		return t.NeedIndex()
	}
	return t.DB.CatchUp(t.Context(), t.ClaimsSeq)
}

// HitIDs lists the claims that a search found.
func HitIDs(hits []search.Hit) []review.ClaimID {
	ids := make([]review.ClaimID, len(hits))
	for i, hit := range hits {
		ids[i] = review.ClaimID(hit.ID)
	}
	return ids
}

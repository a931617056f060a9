package store

import (
	"context"
	"maps"
	"slices"

	"hearsay/review"
	"hearsay/review/search"
)

const (
	unindexed  = -1
	indexChunk = 4000
)

// remember makes a saved claim visible to the rest of the transaction, so that
// two contradictions in one batch meet.
func (t *tx) remember(c *review.Claim) {
	cache := t.w.cache
	cache.unsure[c.ID] = true
	cache.outdate(c.ID, t.seq+1) // Its event comes next.
	cache.put(c)
	if t.s.indexed.Load() != unindexed {
		t.s.index.Put(c.Doc())
	}
}

// follow catches the cache and the index up with other processes' events, and
// takes back what a failed transaction left in them.
func (t *tx) follow() error {
	cache, indexed := t.w.cache, review.Seq(t.s.indexed.Load())
	since := cache.followed
	switch {
	case indexed != unindexed && (indexed < since || len(cache.entries) == 0):
		since = indexed
	case len(cache.entries) == 0:
		since = t.claimsSeq
	}
	if since > cache.followed {
		cache.forgotten = since
	}
	changed := slices.Collect(maps.Keys(cache.unsure))
	if since < t.claimsSeq {
		others, err := column[review.ClaimID](t, `SELECT claim_id FROM events WHERE seq > ?`, since)
		if err != nil {
			return err
		}
		changed = slices.Compact(slices.Sorted(slices.Values(append(changed, others...))))
	}
	for _, id := range changed {
		cache.outdate(id, t.claimsSeq)
	}
	if indexed != unindexed {
		if err := t.reindex(changed); err != nil {
			return err
		}
	}
	t.followed()
	return nil
}

func (t *tx) reindex(ids []review.ClaimID) error {
	for chunk := range slices.Chunk(ids, indexChunk) {
		claims, err := t.claims(chunk)
		if err != nil {
			return err
		}
		docs := make([]search.Doc, len(chunk))
		for i, id := range chunk {
			if docs[i] = (search.Doc{ID: string(id)}); claims[id] != nil {
				docs[i] = claims[id].Doc()
			}
		}
		t.s.index.PutAll(docs)
	}
	return nil
}

func (t *tx) followed() {
	t.w.cache.followed = t.claimsSeq
	clear(t.w.cache.unsure)
	if t.s.indexed.Load() != unindexed {
		t.s.indexed.Store(int64(t.claimsSeq))
	}
}

// committed publishes what the transaction changed.
func (t *tx) committed() {
	t.followed()
	t.s.delivered.Add(int64(t.book.delivered))
	t.s.publish(&snapshot{Directory: t.dir, seq: t.directorySeq})
}

// LoadIndex builds the index without holding the write lock. A server calls it
// once before it takes requests; elsewhere the index is built when first needed.
func (s *Store) LoadIndex(ctx context.Context) error {
	return s.read(ctx, (*tx).needIndex)
}

func (t *tx) needIndex() error {
	if t.s.indexed.Load() != unindexed {
		return nil
	}
	// The next chunk is read while the last is analysed.
	chunks, analysed := make(chan []search.Doc, 1), make(chan struct{})
	go func() {
		defer close(analysed)
		for docs := range chunks {
			t.s.index.PutAll(docs)
		}
	}()
	var c review.Claim
	var docs []search.Doc
	err := t.each(`SELECT id, kind, state, scope, requested, team_id, pinned, marks, erased, author_id, agent, repo_id, outsider,
			subject, property, value, text, why, notes FROM claims ORDER BY seq`, nil,
		func() {
			if docs, c = append(docs, c.Doc()), (review.Claim{}); len(docs) == indexChunk {
				chunks <- docs
				docs = nil
			}
		},
		&c.ID, &c.Kind, &c.State, &c.Scope, &c.Requested, &c.Team, &c.Pinned, asJSON(&c.Marks), &c.Erased, &c.Author, &c.Agent, &c.Repo, &c.Outsider,
		&c.Subject, &c.Property, &c.Value, &c.Text, &c.Why, asJSON(&c.Notes))
	chunks <- docs
	close(chunks)
	<-analysed
	if err != nil {
		return err
	}
	if t.w != nil {
		// This transaction's own events are not committed yet.
		t.s.indexed.Store(int64(t.w.cache.followed))
	} else {
		t.s.indexed.Store(int64(t.claimsSeq))
	}
	return nil
}

// search ranks claims once the index holds every event up to seq, which is a
// claimsSeq that the caller read. It only proposes: the caller decides who may
// see each hit. It must not be called inside a write transaction.
func (s *Store) search(ctx context.Context, seq review.Seq, q search.Query) ([]review.ClaimID, error) {
	if s.indexed.Load() < int64(seq) {
		if err := s.write(ctx, (*tx).needIndex); err != nil {
			return nil, err
		}
	}
	return hitIDs(s.index.Search(q)), nil
}

func hitIDs(hits []search.Hit) []review.ClaimID {
	ids := make([]review.ClaimID, len(hits))
	for i, hit := range hits {
		ids[i] = review.ClaimID(hit.ID)
	}
	return ids
}

// similar proposes the claims that are worded most like a text.
func (t *tx) similar(text string, shelves []search.Shelf, limit int) ([]review.ClaimID, error) {
	if err := t.needIndex(); err != nil {
		return nil, err
	}
	return hitIDs(t.s.index.Similar(text, shelves, limit)), nil
}

package store

import (
	"context"
	"slices"
	"sync"

	"hearsay/review"
	"hearsay/review/match"
)

const (
	cacheBytes = 32 << 20
	// changesKept bounds the record of which claims changed lately.
	changesKept = 10_000
)

// claimCache spares write transactions from reading the same claims again.
// Every change to a claim has an event, and each transaction starts by dropping
// what the events since the last one touched, so the cache never differs from
// the database, whichever process wrote to it.
type claimCache struct {
	// Only the writer changes entries, so it reads them without mu.
	mu      sync.RWMutex
	entries map[review.ClaimID]*cached
	bytes   int
	// followed is the last event on a claim that the cache reflects.
	followed review.Seq
	// unsure holds claims saved by a transaction that has not committed.
	unsure map[review.ClaimID]bool
	// changed says from when on a copy of a claim is current. For a claim that
	// it lacks, that is forgotten.
	changed   map[review.ClaimID]review.Seq
	forgotten review.Seq
}

type cached struct {
	claim *review.Claim
	bytes int
	form  *match.Form
	// spread is the breaker's total as last counted, at spreadAt.
	spread   int
	spreadAt review.Seq
}

func newClaimCache() *claimCache {
	return &claimCache{entries: map[review.ClaimID]*cached{}, unsure: map[review.ClaimID]bool{}, changed: map[review.ClaimID]review.Seq{}}
}

func (c *claimCache) put(claim *review.Claim) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(claim.ID)
	if c.bytes > cacheBytes {
		// Map order is random, which is eviction policy enough.
		for id := range c.entries {
			if c.drop(id); c.bytes <= cacheBytes {
				break
			}
		}
	}
	entry := &cached{claim: claim, bytes: footprint(claim)}
	c.entries[claim.ID] = entry
	c.bytes += entry.bytes
}

// drop needs mu.
func (c *claimCache) drop(id review.ClaimID) {
	if entry := c.entries[id]; entry != nil {
		c.bytes -= entry.bytes
		delete(c.entries, id)
	}
}

// outdate drops a claim, and refuses from now on any copy read before seq.
func (c *claimCache) outdate(id review.ClaimID, seq review.Seq) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(id)
	if len(c.changed) == changesKept {
		c.forgotten = seq
		clear(c.changed)
	}
	c.changed[id] = seq
}

// footprint estimates a claim's memory.
func footprint(c *review.Claim) int {
	n := 900 + len(c.Text) + len(c.Why) + len(c.AppliesTo) + len(c.Except)
	for _, e := range c.Evidence {
		n += 128 + len(e.Command) + len(e.Output) + len(e.Quote) + len(e.WouldDiffer)
	}
	return n
}

// preloaded claims were read outside the writer, no earlier than the event asOf.
type preloaded struct {
	claims map[review.ClaimID]*review.Claim
	asOf   review.Seq
}

// preload reads the claims that the cache lacks, so that the one writer need not.
// asOf is a claimsSeq that the caller has read.
func (s *Store) preload(ctx context.Context, ids []review.ClaimID, asOf review.Seq) (preloaded, error) {
	cache := s.writer.cache
	cache.mu.RLock()
	missing := slices.DeleteFunc(slices.Clone(ids), func(id review.ClaimID) bool { return cache.entries[id] != nil })
	cache.mu.RUnlock()
	p := preloaded{asOf: asOf}
	err := s.glance(ctx, func(t *tx) (err error) {
		p.claims, err = t.claims(missing)
		return err
	})
	return p, err
}

// adopt takes in those of the claims that no event has touched since they were read.
func (c *claimCache) adopt(p preloaded) {
	for id, claim := range p.claims {
		if c.entries[id] == nil && max(c.forgotten, c.changed[id]) <= p.asOf {
			c.put(claim)
		}
	}
}

// form returns a claim's parsed statement.
func (t *tx) form(c *review.Claim) *match.Form {
	if t.w == nil {
		return match.Parse(c.Statement())
	}
	entry := t.w.cache.entries[c.ID]
	if entry == nil {
		return match.Parse(c.Statement())
	}
	if entry.form == nil {
		// A form takes about this much for each byte of text.
		const expansion = 16
		entry.form = match.Parse(c.Statement())
		entry.bytes += expansion * len(c.Text)
		t.w.cache.bytes += expansion * len(c.Text)
	}
	return entry.form
}

// relation compares two claims' statements.
func (t *tx) relation(a, b *review.Claim) match.Relation { return match.Compare(t.form(a), t.form(b)) }

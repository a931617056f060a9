package claims

import (
	"context"
	"slices"

	"github.com/maypok86/otter/v2"

	"hearsay/review"
	"hearsay/review/match"
	"hearsay/store/internal/db"
)

const (
	claimBytes = 24 << 20
	formBytes  = 16 << 20
	// changesKept bounds the record of which claims changed lately.
	changesKept = 10_000
)

// cache spares write transactions from reading the same claims again. Every
// change to a claim has an event, and each transaction starts by dropping what
// the events since the last one touched, so the cache never differs from the
// database, whichever process wrote to it. Only the writer changes it, forms aside.
type cache struct {
	claims *otter.Cache[review.ClaimID, *cached]
	forms  *otter.Cache[match.Statement, *match.Form]
	// followed is the last event on a claim that the cache reflects, or unindexed before the first write.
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
	count BreakerTotal
}

// BreakerTotal is how many sessions the breaker held against a claim at some position.
type BreakerTotal struct {
	Sessions int
	At       review.Seq
}

func newCache() *cache {
	// Evicting on the caller's goroutine is cheaper than starting another.
	inline := func(fn func()) { fn() }
	return &cache{
		claims: otter.Must(&otter.Options[review.ClaimID, *cached]{MaximumWeight: claimBytes, Weigher: footprint, Executor: inline}),
		forms: otter.Must(&otter.Options[match.Statement, *match.Form]{MaximumWeight: formBytes, Executor: inline, Weigher: func(s match.Statement, _ *match.Form) uint32 {
			return uint32(400 + 16*len(s.Text))
		}}),
		followed: unindexed, unsure: map[review.ClaimID]bool{}, changed: map[review.ClaimID]review.Seq{},
	}
}

// footprint estimates a claim's memory.
func footprint(_ review.ClaimID, entry *cached) uint32 {
	c := entry.claim
	n := 1000 + len(c.Text) + len(c.Why) + len(c.AppliesTo) + len(c.Except)
	for _, e := range c.Evidence {
		n += 128 + len(e.Command) + len(e.Output) + len(e.Quote) + len(e.WouldDiffer)
	}
	return uint32(n)
}

func (c *cache) put(claim *review.Claim) { c.claims.Set(claim.ID, &cached{claim: claim}) }

// outdate drops a claim, and refuses from now on any copy read before seq.
func (c *cache) outdate(id review.ClaimID, seq review.Seq) {
	c.claims.Invalidate(id)
	if len(c.changed) == changesKept {
		c.forgotten = seq
		clear(c.changed)
	}
	c.changed[id] = seq
}

// cachedClaim returns nil in a read transaction, whose snapshot may be older than the cache.
func (t *Tx) cachedClaim(id review.ClaimID) *cached {
	if !t.Writing {
		return nil
	}
	entry, _ := t.DB.cache.claims.GetIfPresent(id)
	return entry
}

// LastTotal is where the writer may note a claim's breaker count, until the claim changes.
func (t *Tx) LastTotal(id review.ClaimID) *BreakerTotal {
	if entry := t.cachedClaim(id); entry != nil {
		return &entry.count
	}
	return &BreakerTotal{}
}

// Preloaded claims were read outside the writer, no earlier than the event asOf.
type Preloaded struct {
	Claims map[review.ClaimID]*review.Claim
	asOf   review.Seq
}

// Preload reads the claims that the cache lacks, so that the one writer need not.
// asOf is a ClaimsSeq that the caller has read.
func (d *DB) Preload(ctx context.Context, ids []review.ClaimID, asOf review.Seq) (Preloaded, error) {
	missing := slices.DeleteFunc(slices.Clone(ids), func(id review.ClaimID) bool {
		_, present := d.cache.claims.GetEntryQuietly(id)
		return present
	})
	found, err := db.Result(ctx, d.ReadOne, func(base *db.Tx) (map[review.ClaimID]*review.Claim, error) {
		return (&Tx{Tx: base, DB: d}).ClaimsByID(missing)
	})
	return Preloaded{found, asOf}, err
}

// Adopt caches those of the claims that no event has touched since they were read.
func (t *Tx) Adopt(p Preloaded) {
	t.adopted = p
	for id := range p.Claims {
		if claim := t.adoptedClaim(id); claim != nil {
			t.DB.cache.claims.SetIfAbsent(id, &cached{claim: claim})
		}
	}
}

// adoptedClaim returns a preloaded claim that is still current, since a full cache may decline to keep one.
func (t *Tx) adoptedClaim(id review.ClaimID) *review.Claim {
	if claim, c := t.adopted.Claims[id], t.DB.cache; claim != nil && !c.unsure[id] && max(c.forgotten, c.changed[id]) <= t.adopted.asOf {
		return claim
	}
	return nil
}

func (d *DB) form(statement match.Statement) *match.Form {
	form, found := d.cache.forms.GetIfPresent(statement)
	if !found {
		form = match.Parse(statement)
		d.cache.forms.Set(statement, form)
	}
	return form
}

// Forget empties the caches, so that erased words leave memory too.
func (d *DB) Forget() {
	d.cache.claims.InvalidateAll()
	d.cache.forms.InvalidateAll()
}

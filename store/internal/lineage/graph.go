package lineage

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"

	"hearsay/review"
	"hearsay/review/exposure"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

const sessionsAtOnce = 2000

// graph holds who wrote each recent claim and who was given it live. A popular
// claim's closure is most of the log, which takes seconds to read through SQL.
// All of these rows are append-only, so the graph only has to catch up.
type graph struct {
	mu sync.RWMutex
	// It knows the claims written after from, and what happened to them up to upTo.
	from, upTo review.Seq
	deliveries int
	// Claims and sessions refer to each other by their places in these lists.
	// Place zero is nobody's.
	claims    []graphClaim
	sessions  []graphSession
	claimAt   map[review.ClaimID]place
	sessionAt map[review.SessionID]place
}

type place uint32

type graphClaim struct {
	id review.ClaimID
	// source is when its session wrote it. A rewording is created later than that.
	source, created review.Seq
	// before is the claim that its session wrote before it.
	before place
	// given packs two varints for each recipient: its place, and how long after
	// created it was given the claim.
	given []byte
}

type graphSession struct {
	id review.SessionID
	// person is zero for a session that began before the graph.
	person review.PersonID
	// wrote is its latest claim.
	wrote place
}

func newGraph(from review.Seq) *graph {
	return &graph{
		from: from, upTo: from, claims: make([]graphClaim, 1), sessions: make([]graphSession, 1),
		claimAt: map[review.ClaimID]place{}, sessionAt: map[review.SessionID]place{},
	}
}

// placeOf gives a session a place if it has none.
func (g *graph) placeOf(id review.SessionID) place {
	at := g.sessionAt[id]
	if at == 0 {
		at = place(len(g.sessions))
		g.sessionAt[id], g.sessions = at, append(g.sessions, graphSession{id: id})
	}
	return at
}

// catchUp takes in what the transaction sees and the graph lacks. After a
// failure it can be run again: a recipient listed twice changes no trace.
func (g *graph) catchUp(t *claims.Tx) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.Seq <= g.upTo {
		return nil
	}
	for _, add := range []func(*claims.Tx) error{g.addSessions, g.addClaims, g.addDeliveries} {
		if err := add(t); err != nil {
			return err
		}
	}
	g.upTo = t.Seq
	return nil
}

func (g *graph) addSessions(t *claims.Tx) error {
	var id review.SessionID
	var person review.PersonID
	return t.Each(`SELECT id, person_id FROM sessions WHERE id > ?`, db.Args{g.upTo}, func() {
		at := g.placeOf(id)
		g.sessions[at].person = person
	}, &id, &person)
}

func (g *graph) addClaims(t *claims.Tx) error {
	var c graphClaim
	var writer review.SessionID
	// The + 0 keeps the planner on the claims that are new.
	return t.Each(`SELECT id, seq, source_seq, source_session FROM claims WHERE seq > ? AND source_seq + 0 > ?`, db.Args{g.upTo, g.from}, func() {
		if g.claimAt[c.id] != 0 {
			return
		}
		at, by := place(len(g.claims)), g.placeOf(writer)
		c.before, g.sessions[by].wrote = g.sessions[by].wrote, at
		g.claimAt[c.id], g.claims = at, append(g.claims, c)
	}, &c.id, &c.created, &c.source, &writer)
}

func (g *graph) addDeliveries(t *claims.Tx) error {
	// A response that named no session is also logged for its person's open ones.
	sessions, err := db.Column[review.SessionID](t, `SELECT session_id FROM responses WHERE seq > ?
		UNION SELECT id FROM sessions WHERE seen_seq > ? AND person_id IN
			(SELECT s.person_id FROM responses r CROSS JOIN sessions s WHERE r.seq > ? AND s.id = r.session_id AND s.unattributed)`, g.upTo, g.upTo, g.upTo)
	if err != nil {
		return err
	}
	var claim string
	var session, seq int64
	for some := range slices.Chunk(sessions, sessionsAtOnce) {
		err := t.Each(`SELECT claim_id, session_id, seq FROM deliveries d WHERE session_id IN (?) AND seq > ? AND live AND (is_first OR seq =
			(SELECT seq FROM deliveries e WHERE e.session_id = d.session_id AND e.claim_id = d.claim_id AND e.live ORDER BY seq LIMIT 1))`, db.Args{some, g.upTo}, func() {
			if at := g.claimAt[review.ClaimID(claim)]; at != 0 {
				c := &g.claims[at]
				c.given = binary.AppendUvarint(c.given, uint64(g.placeOf(review.SessionID(session))))
				c.given = binary.AppendUvarint(c.given, uint64(review.Seq(seq)-c.created))
				g.deliveries++
			}
		}, &claim, &session, &seq)
		if err != nil {
			return err
		}
	}
	return nil
}

// Cache keeps the recent log in memory. Without it a trace gives the same answer from the database.
type Cache struct{ graph atomic.Pointer[graph] }

// Trace follows a claim to the end, in a read transaction.
func (c *Cache) Trace(t *claims.Tx, claim *review.Claim) (exposure.Trace, error) {
	log, family, err := traceStart(t, claim)
	if err != nil {
		return exposure.Trace{}, err
	}
	if g := c.graph.Load(); g != nil && family.Since >= g.from {
		return g.follow(log, family, 0)
	}
	return exposure.Follow(log, family, 0)
}

// Refresh catches up with the log, keeping about size deliveries, the newest.
// A graph that has grown by half is replaced, which bounds its memory.
func (c *Cache) Refresh(t *claims.Tx, size int) error {
	if t.ClaimsSeq == 0 {
		return nil // A restore may yet fill in the positions that have passed.
	}
	if g := c.graph.Load(); g != nil && c.Size() <= size*3/2 {
		return g.catchUp(t)
	}
	// A session's id is a position in the sequence.
	var from review.Seq
	if _, err := t.One(`SELECT session_id FROM deliveries ORDER BY session_id DESC LIMIT 1 OFFSET ?`, db.Args{size}, &from); err != nil {
		return err
	}
	g := newGraph(from)
	err := g.catchUp(t)
	if err == nil {
		t.DB.Log.Info("read the log for traces", "deliveries", g.deliveries)
		c.graph.Store(g)
	}
	return err
}

// Size counts the deliveries in memory, once there has been a Refresh.
func (c *Cache) Size() int {
	g := c.graph.Load()
	g.mu.RLock()
	defer g.mu.RUnlock()
	return g.deliveries
}

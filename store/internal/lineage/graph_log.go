package lineage

import (
	"encoding/binary"
	"maps"
	"slices"

	"hearsay/review"
	"hearsay/review/exposure"
	"hearsay/store/internal/db"
)

// follow is review.Follow over the log as the transaction sees it.
func (g *graph) follow(log traceLog, family exposure.Family, maxHops int) (exposure.Trace, error) {
	if err := g.catchUp(log.t); err != nil {
		return exposure.Trace{}, err
	}
	g.mu.RLock()
	defer g.mu.RUnlock()
	return exposure.Follow(&graphLog{traceLog: log, g: g, since: family.Since}, family, maxHops)
}

// graphLog serves one walk, and answers from the graph what would be many rows.
// The graph may be ahead of the transaction, so each answer stops at the
// transaction's position.
type graphLog struct {
	traceLog
	g     *graph
	since review.Seq
	// filed holds the claims that stand in an instruction file.
	filed map[review.ClaimID]bool
	// forks holds the children that have a parent.
	forks []exposure.ChildSession
	// first holds each session's earliest delivery in this walk, by its place.
	first []firstGiven
}

type firstGiven struct {
	seq review.Seq
	// claim is zero once the walk has been told.
	claim place
}

// deepen readies a walk that goes past its first hop.
func (l *graphLog) deepen() (err error) {
	if l.first != nil {
		return nil
	}
	l.first, l.filed = make([]firstGiven, len(l.g.sessions)), map[review.ClaimID]bool{}
	if l.forks, err = l.children(`parent_id > 0 AND seq > ?`, l.since); err != nil {
		return err
	}
	var id review.ClaimID
	return l.t.Each(`SELECT claim_id FROM filings WHERE seq > ?`, db.Args{l.since}, func() { l.filed[id] = true }, &id)
}

func (l *graphLog) Children(sessions []review.SessionID) ([]exposure.ChildSession, error) {
	if l.first == nil {
		return l.deliveryLog.Children(sessions)
	}
	sessions = slices.Sorted(slices.Values(sessions))
	return slices.DeleteFunc(slices.Clone(l.forks), func(h exposure.ChildSession) bool {
		_, asked := slices.BinarySearch(sessions, h.Parent)
		return !asked
	}), nil
}

func (l *graphLog) Recipients(claims []review.ClaimID, each func(exposure.Contact)) error {
	if err := l.deepen(); err != nil {
		return err
	}
	var filed []review.ClaimID
	var moved []place
	for _, id := range claims {
		if l.filed[id] {
			filed = append(filed, id)
		}
		moved = l.give(l.g.claimAt[id], moved)
	}
	for _, at := range moved {
		first := &l.first[at]
		each(exposure.Contact{Moment: review.Moment{Session: l.g.sessions[at].id, Seq: first.seq}, Claim: l.g.claims[first.claim].id, Via: review.ViaGiven})
		first.claim = 0
	}
	return l.fileReaders(haveRead, filed, each)
}

// give adds to moved the sessions for which the claim is the earliest so far.
func (l *graphLog) give(claim place, moved []place) []place {
	c := &l.g.claims[claim]
	for given := c.given; len(given) > 0; {
		at, n := binary.Uvarint(given)
		after, m := binary.Uvarint(given[n:])
		given = given[n+m:]
		first, seq := &l.first[at], c.created+review.Seq(after)
		// One response gives several claims, of which the walk names the lowest id.
		earlier := first.seq == 0 || seq < first.seq || seq == first.seq && c.id < l.g.claims[first.claim].id
		if !earlier || seq > l.t.Seq {
			continue
		}
		if first.claim == 0 {
			moved = append(moved, place(at))
		}
		*first = firstGiven{seq, claim}
	}
	return moved
}

func (l *graphLog) Written(sessions []review.SessionID, since review.Seq) ([]exposure.Writing, error) {
	var written []exposure.Writing
	for _, session := range sessions {
		for at := l.g.sessions[l.g.sessionAt[session]].wrote; at != 0; at = l.g.claims[at].before {
			if c := &l.g.claims[at]; c.source > since && c.created <= l.t.Seq {
				written = append(written, exposure.Writing{Moment: review.Moment{Session: session, Seq: c.source}, Claim: c.id})
			}
		}
	}
	return written, nil
}

func (l *graphLog) People(sessions []review.SessionID) (map[review.SessionID]review.PersonID, error) {
	people := make(map[review.SessionID]review.PersonID, len(sessions))
	var older []review.SessionID
	for _, id := range sessions {
		person := l.g.sessions[l.g.sessionAt[id]].person
		if people[id] = person; person == 0 {
			older = append(older, id)
		}
	}
	others, err := l.deliveryLog.People(older)
	maps.Copy(people, others)
	return people, err
}

package exposure

import (
	"cmp"
	"maps"
	"slices"

	"hearsay/review"
)

// Trace is everything that was exposed to a claim, nearest first.
type Trace struct {
	Sessions []Reached
	Claims   []Derived
}

// SessionIDs lists the trace's sessions.
func (t *Trace) SessionIDs() []review.SessionID {
	ids := make([]review.SessionID, len(t.Sessions))
	for i, s := range t.Sessions {
		ids[i] = s.Session
	}
	return ids
}

// Holders lists the sessions of a first hop that surely had the claim. That leaves
// out those that are exposed only for want of a known ancestry, and their forks.
func (t *Trace) Holders() []review.SessionID {
	var ids []review.SessionID
	sure := map[review.SessionID]bool{}
	for _, s := range t.Sessions {
		if s.Via != review.ViaPerson && (s.Via != review.ViaParent || sure[s.From]) {
			ids, sure[s.Session] = append(ids, s.Session), true
		}
	}
	return ids
}

// ClaimIDs lists the trace's claims.
func (t *Trace) ClaimIDs() []review.ClaimID {
	ids := make([]review.ClaimID, len(t.Claims))
	for i, c := range t.Claims {
		ids[i] = c.Claim
	}
	return ids
}

// Reached is a session in a trace, with the step that first reached it.
type Reached struct {
	review.Step
	Seq  review.Seq
	Hops int
}

// Derived is a claim written after its session was exposed. Its hops are those
// of the shortest path that had reached the session by then.
type Derived struct {
	Writing
	Hops int
}

// forwardWalk follows a claim outward, one hop at a time. A session comes up
// again at a later hop only if that path reached it earlier.
type forwardWalk struct {
	log    Log
	family Family
	trace  Trace
	hops   int
	// exposed holds each session's earliest exposure so far.
	exposed map[review.SessionID]*Reached
	// writers has every tainted claim; the family's own have no writer.
	writers map[review.ClaimID]review.SessionID
	// orphans holds each person's children that have not been reached yet.
	orphans map[review.PersonID][]ChildSession
	// fresh and derived hold the sessions that the last hop moved, and what they wrote.
	fresh   map[review.SessionID]bool
	derived []review.ClaimID
}

func newForwardWalk(log Log, family Family) *forwardWalk {
	w := &forwardWalk{
		log: log, family: family,
		exposed: map[review.SessionID]*Reached{}, writers: map[review.ClaimID]review.SessionID{}, orphans: map[review.PersonID][]ChildSession{},
	}
	for _, id := range family.Claims {
		w.writers[id] = 0
	}
	return w
}

// Follow traces a claim for at most maxHops, or with zero to the end.
func Follow(log Log, family Family, maxHops int) (Trace, error) {
	w := newForwardWalk(log, family)
	err := w.hop()
	for err == nil && len(w.derived) > 0 && w.hops != maxHops {
		err = w.hop()
	}
	slices.SortFunc(w.trace.Sessions, func(a, b Reached) int {
		return cmp.Or(cmp.Compare(a.Hops, b.Hops), cmp.Compare(a.Seq, b.Seq), cmp.Compare(a.Session, b.Session))
	})
	slices.SortFunc(w.trace.Claims, func(a, b Derived) int {
		if order := cmp.Or(cmp.Compare(a.Hops, b.Hops), cmp.Compare(a.Seq, b.Seq)); order != 0 {
			return order
		}
		return cmp.Compare(a.Claim, b.Claim)
	})
	return w.trace, err
}

// hop exposes the next sessions and their children, and finds what they then wrote.
func (w *forwardWalk) hop() error {
	w.hops++
	earliest, err := w.contacts()
	w.fresh, w.derived = map[review.SessionID]bool{}, nil
	for _, c := range earliest {
		w.expose(review.Step{Via: c.Via, Session: c.Session, Claim: c.Claim, From: w.writers[c.Claim]}, c.Seq)
	}
	for moved := slices.Sorted(maps.Keys(earliest)); err == nil && len(moved) > 0; {
		moved, err = w.toChildren(moved)
	}
	if err != nil || len(w.fresh) == 0 {
		return err
	}
	writings, err := w.log.Written(slices.Sorted(maps.Keys(w.fresh)), w.family.Since)
	w.trace.Claims, w.derived = slices.Grow(w.trace.Claims, len(writings)), make([]review.ClaimID, 0, len(writings))
	for _, writing := range writings {
		if _, tainted := w.writers[writing.Claim]; !tainted && writing.Seq > w.exposed[writing.Session].Seq {
			w.writers[writing.Claim] = writing.Session
			w.trace.Claims = append(w.trace.Claims, Derived{Writing: writing, Hops: w.hops})
			w.derived = append(w.derived, writing.Claim)
		}
	}
	return err
}

// contacts finds each session's first contact of this hop, if that is earlier
// than any before.
func (w *forwardWalk) contacts() (map[review.SessionID]Contact, error) {
	earliest := map[review.SessionID]Contact{}
	consider := func(c Contact) {
		if known := w.exposed[c.Session]; known != nil && known.Seq <= c.Seq {
			return
		}
		if best, found := earliest[c.Session]; !found || c.Seq < best.Seq || c.Seq == best.Seq && c.Claim < best.Claim {
			earliest[c.Session] = c
		}
	}
	if w.hops > 1 {
		return earliest, w.log.Recipients(w.derived, consider)
	}
	first, err := w.log.Contacts(w.family.Claims, nil)
	for _, c := range first {
		consider(c)
	}
	return earliest, err
}

// expose reports whether the step moved the session's exposure earlier.
func (w *forwardWalk) expose(step review.Step, seq review.Seq) bool {
	known := w.exposed[step.Session]
	if known != nil && known.Seq <= seq {
		return false
	}
	reached := &Reached{Step: step, Seq: seq, Hops: w.hops}
	if known == nil {
		w.trace.Sessions = append(w.trace.Sessions, *reached)
	}
	w.exposed[step.Session], w.fresh[step.Session] = reached, true
	return true
}

// path leads from an exposed session to the claim. Each step is earlier than the last.
func (w *forwardWalk) path(session review.SessionID) (path []review.Step) {
	for ; session != 0; session = w.exposed[session].From {
		path = append(path, w.exposed[session].Step)
	}
	return path
}

// toChildren passes the sessions' exposure on, and returns the children that it moved.
func (w *forwardWalk) toChildren(sessions []review.SessionID) (moved []review.SessionID, err error) {
	children, err := w.log.Children(sessions)
	if err != nil {
		return nil, err
	}
	for _, h := range children {
		if h.Seq > w.exposed[h.Parent].Seq && w.expose(review.Step{Via: review.ViaParent, Session: h.Session, From: h.Parent}, h.Seq) {
			moved = append(moved, h.Session)
		}
	}
	people, err := w.log.People(sessions)
	if err != nil {
		return nil, err
	}
	for _, session := range sessions {
		person := people[session]
		left, loaded := w.orphans[person]
		if !loaded {
			if left, err = w.log.Orphans(person, w.family.Since); err != nil {
				return nil, err
			}
		}
		for ; len(left) > 0 && left[len(left)-1].Seq > w.exposed[session].Seq; left = left[:len(left)-1] {
			if h := left[len(left)-1]; w.expose(review.Step{Via: review.ViaPerson, Session: h.Session, From: session}, h.Seq) {
				moved = append(moved, h.Session)
			}
		}
		w.orphans[person] = left
	}
	return moved, nil
}

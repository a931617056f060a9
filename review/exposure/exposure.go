package exposure

import (
	"maps"
	"slices"

	"hearsay/review"
)

// forwardCost is how much more a session costs to follow forward than back.
const forwardCost = 3

// Path returns a path by which a session was exposed to a claim before the
// moment, or nil if it was not. It searches back from the session and forward
// from the claim, whichever is cheaper, until the two meet or one runs out:
// either alone would cover most of a busy log.
func Path(log Log, at review.Moment, family Family) ([]review.Step, error) {
	start := &trail{before: at.Seq}
	back := &backWalk{
		log: log, family: family, people: map[review.PersonID]review.Seq{},
		trails: map[review.SessionID]*trail{at.Session: start}, next: map[review.SessionID]*trail{at.Session: start},
	}
	forward := newForwardWalk(log, family)
	if path, err := back.touch(); path != nil || err != nil {
		return path, err
	}
	for ahead := 1 + family.Reach; len(back.next) > 0 && ahead > 0; {
		var moved []review.SessionID
		if len(back.next) <= ahead*forwardCost {
			if err := back.hop(); err != nil {
				return nil, err
			}
			if path, err := back.touch(); path != nil || err != nil {
				return path, err
			}
			moved = slices.Sorted(maps.Keys(back.next))
		} else {
			if err := forward.hop(); err != nil {
				return nil, err
			}
			moved, ahead = slices.Sorted(maps.Keys(forward.fresh)), len(forward.derived)
		}
		for _, s := range moved {
			if e, t := forward.exposed[s], back.trails[s]; e != nil && t != nil && e.Seq < t.before {
				return append(t.path(), forward.path(s)...), nil
			}
		}
	}
	return nil, nil
}

// trail is how far back a session is searched, and the way that led to it.
type trail struct {
	before review.Seq
	step   review.Step
	prior  *trail
}

func (t *trail) path() (path []review.Step) {
	for ; t.prior != nil; t = t.prior {
		path = append(path, t.step)
	}
	slices.Reverse(path)
	return path
}

// backWalk searches from a session toward a claim. Each step leads to an
// earlier moment, so it ends even where parents form a cycle.
type backWalk struct {
	log    Log
	family Family
	people map[review.PersonID]review.Seq
	// next holds those of the trails that have yet to be followed.
	trails, next map[review.SessionID]*trail
}

// touch looks for a session among the next that met the claim itself in time.
func (w *backWalk) touch() ([]review.Step, error) {
	if len(w.next) == 0 {
		return nil, nil
	}
	contacts, err := w.log.Contacts(w.family.Claims, slices.Sorted(maps.Keys(w.next)))
	for _, c := range contacts {
		if t := w.next[c.Session]; c.Seq < t.before {
			return append(t.path(), review.Step{Via: c.Via, Session: c.Session, Claim: c.Claim}), nil
		}
	}
	return nil, err
}

func (w *backWalk) hop() error {
	level := w.next
	w.next = map[review.SessionID]*trail{}
	sessions := slices.Sorted(maps.Keys(level))
	return review.FirstError(w.toWriters(level, sessions), w.toAncestors(level, sessions))
}

func (w *backWalk) visit(at review.Moment, step review.Step, prior *trail) {
	if known := w.trails[at.Session]; known == nil || at.Seq > known.before {
		t := &trail{before: at.Seq, step: step, prior: prior}
		w.trails[at.Session], w.next[at.Session] = t, t
	}
}

func (w *backWalk) toWriters(level map[review.SessionID]*trail, sessions []review.SessionID) error {
	received, err := w.log.Received(sessions, w.family.Since)
	for _, c := range received {
		if t := level[c.Session]; c.Seq < t.before {
			w.visit(c.Source, review.Step{Via: c.Via, Session: c.Session, Claim: c.Claim, From: c.Source.Session}, t)
		}
	}
	return err
}

func (w *backWalk) toAncestors(level map[review.SessionID]*trail, sessions []review.SessionID) error {
	children, err := w.log.Inheritances(sessions, w.family.Since)
	if err != nil {
		return err
	}
	// The latest first, since it covers the same person's earlier ones.
	slices.SortFunc(children, func(a, b ChildSession) int { return int(b.Seq - a.Seq) })
	for _, h := range children {
		t := level[h.Session]
		switch {
		case h.Seq >= t.before:
		case h.Parent != 0:
			w.visit(review.Moment{Session: h.Parent, Seq: h.Seq}, review.Step{Via: review.ViaParent, Session: h.Session, From: h.Parent}, t)
		case h.Seq > w.people[h.Person]:
			w.people[h.Person] = h.Seq
			others, err := w.log.Active(h.Person, w.family.Since, h.Seq)
			if err != nil {
				return err
			}
			for _, other := range others {
				w.visit(review.Moment{Session: other, Seq: h.Seq}, review.Step{Via: review.ViaPerson, Session: h.Session, From: other}, t)
			}
		}
	}
	return nil
}

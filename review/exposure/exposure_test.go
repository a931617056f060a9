package exposure

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"hearsay/review"
)

// randomLog is a larger and deeper history than the store's tests can afford.
// Beside it runs the naive account: every session carries all of its exposure.
type randomLog struct {
	given, wrote []Contact
	children     []ChildSession
	people       map[review.SessionID]review.PersonID
	exposed      map[review.SessionID]map[review.ClaimID]bool
	end          review.Seq
}

func newRandomLog(r *rand.Rand) *randomLog {
	l := &randomLog{people: map[review.SessionID]review.PersonID{}, exposed: map[review.SessionID]map[review.ClaimID]bool{}}
	carries := map[review.ClaimID]map[review.ClaimID]bool{}
	var sessions []review.SessionID
	for l.end = 1; l.end < 700; l.end++ {
		if len(sessions) == 0 || r.IntN(5) == 0 {
			sessions = append(sessions, l.begin(r, sessions))
			continue
		}
		// Recent sessions do most of the work, as they do in life.
		at := review.Moment{Session: sessions[max(0, len(sessions)-1-r.IntN(8))], Seq: l.end}
		if len(l.wrote) == 0 || r.IntN(3) == 0 {
			id := review.ClaimID(rune('一' + len(l.wrote)))
			l.wrote, l.exposed[at.Session][id] = append(l.wrote, Contact{Moment: at, Claim: id, Via: review.ViaWrote}), true
			carries[id] = maps.Clone(l.exposed[at.Session])
			continue
		}
		c := l.wrote[r.IntN(len(l.wrote))]
		l.given = append(l.given, Contact{Moment: at, Claim: c.Claim, Via: review.ViaGiven, Source: c.Moment})
		maps.Copy(l.exposed[at.Session], carries[c.Claim])
	}
	return l
}

func (l *randomLog) begin(r *rand.Rand, earlier []review.SessionID) review.SessionID {
	id, person := review.SessionID(l.end), review.PersonID(r.IntN(12))
	l.exposed[id] = map[review.ClaimID]bool{}
	own := where(earlier, func(s review.SessionID) bool { return l.people[s] == person })
	if l.people[id] = person; len(own) == 0 || r.IntN(4) > 0 {
		return id
	}
	heir := ChildSession{Moment: review.Moment{Session: id, Seq: l.end}, Person: person}
	if r.IntN(2) == 0 {
		own = own[len(own)-1:]
		heir.Parent = own[0]
	}
	for _, s := range own {
		maps.Copy(l.exposed[id], l.exposed[s])
	}
	l.children = append(l.children, heir)
	return id
}

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

func (l *randomLog) Contacts(claims []review.ClaimID, sessions []review.SessionID) ([]Contact, error) {
	return where(slices.Concat(l.wrote, l.given), func(c Contact) bool {
		return slices.Contains(claims, c.Claim) && (sessions == nil || slices.Contains(sessions, c.Session))
	}), nil
}

func (l *randomLog) Recipients(claims []review.ClaimID, each func(Contact)) error {
	for _, c := range where(l.given, func(c Contact) bool { return slices.Contains(claims, c.Claim) }) {
		each(c)
	}
	return nil
}

func (l *randomLog) Received(sessions []review.SessionID, since review.Seq) ([]Contact, error) {
	return where(l.given, func(c Contact) bool { return slices.Contains(sessions, c.Session) && c.Source.Seq > since }), nil
}

func (l *randomLog) Written(sessions []review.SessionID, since review.Seq) (written []Writing, _ error) {
	for _, c := range where(l.wrote, func(c Contact) bool { return slices.Contains(sessions, c.Session) && c.Seq > since }) {
		written = append(written, Writing{c.Moment, c.Claim})
	}
	return written, nil
}

func (l *randomLog) Inheritances(sessions []review.SessionID, since review.Seq) ([]ChildSession, error) {
	return where(l.children, func(h ChildSession) bool { return slices.Contains(sessions, h.Session) && h.Seq > since }), nil
}

func (l *randomLog) Children(sessions []review.SessionID) ([]ChildSession, error) {
	return where(l.children, func(h ChildSession) bool { return slices.Contains(sessions, h.Parent) }), nil
}

func (l *randomLog) People([]review.SessionID) (map[review.SessionID]review.PersonID, error) {
	return l.people, nil
}

func (l *randomLog) Orphans(person review.PersonID, since review.Seq) ([]ChildSession, error) {
	return where(l.children, func(h ChildSession) bool { return h.Parent == 0 && h.Person == person && h.Seq > since }), nil
}

func (l *randomLog) Active(person review.PersonID, _, until review.Seq) ([]review.SessionID, error) {
	return where(slices.Sorted(maps.Keys(l.people)), func(s review.SessionID) bool { return l.people[s] == person && review.Seq(s) < until }), nil
}

func TestBothWalksAgreeWithTheNaiveAccount(t *testing.T) {
	for seed := range uint64(3) {
		r := rand.New(rand.NewPCG(seed, 0))
		l := newRandomLog(r)
		sessions := slices.Sorted(maps.Keys(l.people))
		for range 25 {
			c := l.wrote[r.IntN(len(l.wrote)/2)]
			// Reach decides which way the search goes, and must not change its answer.
			family := Family{Claims: []review.ClaimID{c.Claim}, Since: c.Seq, Reach: []int{0, 1, 1000}[r.IntN(3)]}
			trace, _ := Follow(l, family, 0)
			want := where(sessions, func(s review.SessionID) bool { return l.exposed[s][c.Claim] })
			if got := slices.Sorted(slices.Values(trace.SessionIDs())); !slices.Equal(got, want) {
				t.Fatalf("seed %d: the trace has %v, want %v", seed, got, want)
			}
			for _, s := range sessions[len(sessions)-25:] {
				path, _ := Path(l, review.Moment{Session: s, Seq: l.end}, family)
				if (path != nil) != l.exposed[s][c.Claim] || path != nil && !leads(path, s, c.Claim) {
					t.Fatalf("seed %d: session %d, exposed: %t, has the path %+v", seed, s, l.exposed[s][c.Claim], path)
				}
			}
		}
	}
}

func leads(path []review.Step, from review.SessionID, to review.ClaimID) bool {
	for _, step := range path {
		if step.Session != from {
			return false
		}
		from = step.From
	}
	return from == 0 && path[len(path)-1].Claim == to
}

package store_test

import (
	"cmp"
	"maps"
	"slices"

	"hearsay/review"
)

// model is lineage done naively: it lists every step, and replays them all to
// follow one claim. It learns only from what responses show.
type model struct {
	sessions map[string]*modelSession
	claims   map[review.ClaimID]*modelClaim
	order    []review.ClaimID
	steps    []step
	// aliases maps a repository to the one that it was merged into.
	aliases map[string]string
	state   func(review.ClaimID) review.State
}

// step is one thing that can pass a claim on. Its fields say which.
type step struct {
	session *modelSession
	// met is a claim that the session was shown or, with own, wrote or confirmed.
	// With warned, it had ended by then.
	met         review.ClaimID
	own, warned bool
	// wrote is a new claim: the session's, or without one a rewording of reworded.
	wrote, reworded review.ClaimID
	// file is an instruction file of repo, and lines all that it says from now on.
	file  review.ImportID
	lines []review.ClaimID
	// began is set for a session's start in repo. from are its ancestors: its
	// parent, or with guessed all of its person's sessions.
	began, guessed bool
	repo           string
	from           []*modelSession
}

type modelSession struct {
	key       string
	person    review.PersonID
	ended     bool
	delivered map[review.ClaimID]bool
}

type modelClaim struct {
	// marker is a word that only this claim's text holds.
	marker string
	family review.ClaimID
	// foldedInto is what it was last folded into.
	foldedInto review.ClaimID
	// refutedAt counts the steps before event, its latest refutation.
	refutedAt int
	event     string
}

func (m *model) record(s step) { m.steps = append(m.steps, s) }

func (m *model) begin(key string, person review.PersonID, repo string, guessed bool, from ...*modelSession) {
	m.sessions[key] = &modelSession{key: key, person: person, delivered: map[review.ClaimID]bool{}}
	m.record(step{session: m.sessions[key], began: true, guessed: guessed, repo: repo, from: from})
}

func (m *model) sessionsOf(person review.PersonID) []*modelSession {
	return slices.DeleteFunc(slices.Collect(maps.Values(m.sessions)), func(s *modelSession) bool { return s.person != person })
}

func (m *model) deliver(s *modelSession, id review.ClaimID) {
	m.record(step{session: s, met: id, warned: !m.state(id).Live()})
	s.delivered[id] = true
}

func (m *model) add(id review.ClaimID, c *modelClaim) {
	m.claims[id], m.order = c, append(m.order, id)
}

func (m *model) family(id review.ClaimID) []review.ClaimID {
	return slices.DeleteFunc(slices.Clone(m.order), func(other review.ClaimID) bool { return m.claims[other].family != m.claims[id].family })
}

// exposed reports whether a claim has reached a session in any way, warnings included.
func (m *model) exposed(key string, id review.ClaimID) bool {
	return m.exposedWithin(len(m.steps), key, id)
}

// exposedWithin is exposed for the first n steps. An old checkout may hold any line that a file ever had.
func (m *model) exposedWithin(n int, key string, id review.ClaimID) bool {
	sessions, _ := m.replay(m.family(id), true, func(i int, _ step) bool { return i < n })
	return sessions[key] > 0
}

// trace gives the hops of the sessions that may have believed a claim, and of
// what they then wrote.
func (m *model) trace(c *review.Claim) (sessions map[string]int, claims map[review.ClaimID]int) {
	family := m.family(c.ID)
	if c.Replacement != "" {
		family = slices.DeleteFunc(family[:slices.Index(family, c.ID)+1], func(other review.ClaimID) bool {
			return other != c.ID && m.state(other) != review.Superseded
		})
	}
	return m.replay(family, false, func(i int, s step) bool {
		return !s.warned && (!s.guessed || !c.State.Refuted() || i < m.claims[c.ID].refutedAt)
	})
}

// replay follows a family through the steps. Where counts is false, nothing is
// passed on, but a session that begins still reads its instruction files.
func (m *model) replay(family []review.ClaimID, oldCheckouts bool, counts func(int, step) bool) (sessions map[string]int, claims map[review.ClaimID]int) {
	sessions, claims = map[string]int{}, map[review.ClaimID]int{}
	reach := func(s *modelSession, hops int) {
		if known := sessions[s.key]; hops > 0 && (known == 0 || hops < known) {
			sessions[s.key] = hops
		}
	}
	meet := func(s *modelSession, id review.ClaimID, own bool) {
		if slices.Contains(family, id) {
			reach(s, 1)
		} else if claims[id] > 0 && !own {
			reach(s, claims[id]+1)
		}
	}
	filed := map[string]map[review.ImportID][]review.ClaimID{}
	for i, s := range m.steps {
		repo := cmp.Or(m.aliases[s.repo], s.repo)
		if s.began {
			for _, id := range slices.Concat(slices.Collect(maps.Values(filed[repo]))...) {
				meet(s.session, id, false)
			}
		}
		switch {
		case !counts(i, s), slices.Contains(family, s.wrote):
		case s.file != 0:
			if filed[repo] == nil {
				filed[repo] = map[review.ImportID][]review.ClaimID{}
			}
			if !oldCheckouts {
				delete(filed[repo], s.file)
			}
			filed[repo][s.file] = append(filed[repo][s.file], s.lines...)
		case s.met != "":
			meet(s.session, s.met, s.own)
		case claims[s.reworded] > 0:
			claims[s.wrote] = claims[s.reworded]
		case s.wrote != "" && s.session != nil && sessions[s.session.key] > 0:
			claims[s.wrote] = sessions[s.session.key]
		default:
			for _, ancestor := range s.from {
				reach(s.session, sessions[ancestor.key])
			}
		}
	}
	return sessions, claims
}

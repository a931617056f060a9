package store_test

import (
	"maps"
	"slices"

	"hearsay/review"
)

// exposure holds the claims that have reached something, warnings included.
type exposure map[review.ClaimID]bool

func (e exposure) toAny(family []review.ClaimID) bool {
	return slices.ContainsFunc(family, func(id review.ClaimID) bool { return e[id] })
}

// model is lineage done naively: every session carries its whole exposure, and
// every claim a copy of its writer's. It learns only from what responses show.
// A trace is found by replaying all the steps for one claim.
type model struct {
	sessions map[string]*modelSession
	claims   map[review.ClaimID]*modelClaim
	order    []review.ClaimID
	filed    map[string][]review.ClaimID
	steps    []step
	state    func(review.ClaimID) review.State
}

// step is one thing that can pass a belief on. Its other fields say which.
type step struct {
	session *modelSession
	// believed was shown as standing, confirmed, imported, or read in a file.
	believed  review.ClaimID
	firstHand bool
	// wrote is a new claim: the session's, or without one a rewording of reworded.
	wrote, reworded review.ClaimID
	// from are the session's ancestors: its parent, or with guessed all of its person's sessions.
	from    []*modelSession
	guessed bool
}

type modelSession struct {
	key       string
	person    review.PersonID
	ended     bool
	exposed   exposure
	delivered map[review.ClaimID]bool
}

type modelClaim struct {
	// marker is a word that only this claim's text holds.
	marker  string
	family  review.ClaimID
	carries exposure
	// refutedAt counts the steps before its latest refutation, which is that event.
	refutedAt int
	event     string
}

func (m *model) begin(key string, person review.PersonID, repo string, guessed bool, from ...*modelSession) {
	s := &modelSession{key: key, person: person, exposed: exposure{}, delivered: map[review.ClaimID]bool{}}
	for _, ancestor := range from {
		maps.Copy(s.exposed, ancestor.exposed)
	}
	m.steps = append(m.steps, step{session: s, from: from, guessed: guessed})
	for _, id := range m.filed[repo] {
		m.expose(s, id, true)
	}
	m.sessions[key] = s
}

func (m *model) sessionsOf(person review.PersonID) []*modelSession {
	return slices.DeleteFunc(slices.Collect(maps.Values(m.sessions)), func(s *modelSession) bool { return s.person != person })
}

func (m *model) expose(s *modelSession, id review.ClaimID, believed bool) {
	maps.Copy(s.exposed, m.claims[id].carries)
	if s.exposed[id] = true; believed {
		m.steps = append(m.steps, step{session: s, believed: id})
	}
}

func (m *model) deliver(s *modelSession, id review.ClaimID, live bool) {
	m.expose(s, id, live)
	s.delivered[id] = true
}

// own records that a session wrote or confirmed a claim, which tells it nothing
// of what that claim's writer knew.
func (m *model) own(s *modelSession, id review.ClaimID, believed bool) {
	if s.exposed[id] = true; believed {
		m.steps = append(m.steps, step{session: s, believed: id, firstHand: true})
	}
}

func (m *model) add(id review.ClaimID, c *modelClaim) {
	m.claims[id], m.order = c, append(m.order, id)
}

func (m *model) family(id review.ClaimID) []review.ClaimID {
	return slices.DeleteFunc(slices.Clone(m.order), func(other review.ClaimID) bool { return m.claims[other].family != m.claims[id].family })
}

// trace gives the hops of the sessions that may have believed a claim, and of
// what they then wrote.
func (m *model) trace(c *review.Claim) (sessions map[string]int, claims map[review.ClaimID]int) {
	family := m.family(c.ID)
	sessions, claims = map[string]int{}, map[review.ClaimID]int{}
	if c.Replacement != "" {
		family = m.earlierWordings(c.ID)
	}
	reach := func(s *modelSession, hops int) {
		if known := sessions[s.key]; hops > 0 && (known == 0 || hops < known) {
			sessions[s.key] = hops
		}
	}
	for i, s := range m.steps {
		switch {
		case slices.Contains(family, s.believed):
			reach(s.session, 1)
		case claims[s.believed] > 0 && !s.firstHand:
			reach(s.session, claims[s.believed]+1)
		case slices.Contains(family, s.wrote):
		case claims[s.reworded] > 0:
			claims[s.wrote] = claims[s.reworded]
		case s.wrote != "" && s.session != nil && sessions[s.session.key] > 0:
			claims[s.wrote] = sessions[s.session.key]
		case s.guessed && c.State.Refuted() && i >= m.claims[c.ID].refutedAt:
		default:
			for _, ancestor := range s.from {
				reach(s.session, sessions[ancestor.key])
			}
		}
	}
	return sessions, claims
}

// earlierWordings lists a claim and those of its family that came before it and are superseded.
func (m *model) earlierWordings(id review.ClaimID) []review.ClaimID {
	family := m.family(id)
	return slices.DeleteFunc(family[:slices.Index(family, id)+1], func(other review.ClaimID) bool {
		return other != id && m.state(other) != review.Superseded
	})
}

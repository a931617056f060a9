package report

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// reviewActions are the decisions that count as a claim's review.
var reviewActions = []review.Action{
	review.ActionApprove, review.ActionScope, review.ActionReject, review.ActionDismiss, review.ActionRevoke, review.ActionKeep,
	review.ActionRelease, review.ActionReword, review.ActionMerge, review.Action(review.EventResolved),
}

// recalls are the triggers that look for claims. Asking about a guard or at the close does not.
var recalls = slices.DeleteFunc(slices.Clone(review.Triggers), func(t review.Trigger) bool { return t == review.TriggerCommand || t == review.TriggerClosing })

// statsQuery is a Stats being counted.
type statsQuery struct {
	readmodel.Stats
	t     *claims.Tx
	teams []review.TeamID

	claims   map[review.ClaimID]*tallied
	sessions map[review.SessionID]reader
	// first is where the period's recalls start in the sequence.
	first review.Seq
}

// tallied is shared by a claim's wordings, which count as one claim.
type tallied struct {
	readmodel.ClaimTally
	author review.PersonID
	family review.ClaimID
	// rewordings lists every wording's id, if there are several.
	rewordings []review.ClaimID
}

type reader struct {
	person review.PersonID
	agent  string
	blind  bool
}

// meeting is a claim and a session.
type meeting struct {
	claim   *tallied
	session review.SessionID
}

// Stats counts the last weeks of the log for the teams' shared claims. The
// caller has checked that its viewer belongs to them.
func (s *Service) Stats(ctx context.Context, teams []review.TeamID, weeks int) (*readmodel.Stats, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (*readmodel.Stats, error) {
		l := &statsQuery{t: t, teams: teams, claims: map[review.ClaimID]*tallied{}, sessions: map[review.SessionID]reader{}, first: math.MaxInt64}
		l.From, l.To = t.Now.Add(-time.Duration(weeks)*readmodel.Week), t.Now
		for i := range weeks {
			l.Weeks = append(l.Weeks, readmodel.WeekTally{Start: l.From.Add(time.Duration(i) * readmodel.Week)})
		}
		for _, count := range []func() error{l.loadClaims, l.loadSessions, l.countRecalls, l.countDeliveries, l.countConfirmations, l.countDecisions, l.recountReach} {
			if err := count(); err != nil {
				return nil, err
			}
		}
		out := l.Stats
		out.Claims = slices.DeleteFunc(out.Claims, func(c *readmodel.ClaimTally) bool {
			return !c.New && !c.Undecided && c.RevokedAt.IsZero() && c.DecidedAt.IsZero() && c.Served+c.Withheld+c.Independent+c.Echoes+c.Restated == 0
		})
		return &out, nil
	})
}

// loadClaims leaves a folded claim's write to be counted as the confirmation that it became.
func (l *statsQuery) loadClaims() error {
	var c tallied
	var earlier review.ClaimID
	var byAgent, rewording bool
	return l.t.Each(`SELECT c.id, c.agent, c.author_id, c.state, c.created_at, c.notes LIKE '%"against_default":true%', r.sessions,
			c.session_id <> 0 AND c.import_id = 0 AND NOT (c.state = 'superseded' AND c.marks LIKE '%"fold":%'), c.source_seq <> c.seq, c.supersedes, c.family_id,
			EXISTS (SELECT 1 FROM queue q WHERE q.claim_id = c.id)
		FROM claims c JOIN reach r ON r.claim_id = c.id WHERE c.team_id IN (?) AND c.scope <> 'private' ORDER BY c.seq`,
		db.Args{l.teams}, func() {
			if old := l.claims[earlier]; old != nil && rewording && old.family == c.family {
				l.claims[c.ID] = old
				old.addWording(&c)
				return
			}
			claim := new(c)
			if claim.New = byAgent && !c.CreatedAt.Before(l.From); claim.New {
				l.WeekOf(c.CreatedAt).Writes++
			}
			l.claims[c.ID], l.Claims = claim, append(l.Claims, &claim.ClaimTally)
		}, &c.ID, &c.Agent, &c.author, &c.State, &c.CreatedAt, &c.AgainstDefault, &c.Reach, &byAgent, &rewording, &earlier, &c.family, &c.Undecided)
}

// addWording lets the later wording stand for the claim, unless it was undone.
func (c *tallied) addWording(later *tallied) {
	if c.rewordings == nil {
		c.rewordings = []review.ClaimID{c.ID}
	}
	c.rewordings = append(c.rewordings, later.ID)
	if c.State == review.Superseded {
		c.ID, c.State, c.Undecided = later.ID, later.State, later.Undecided
	}
}

// recountReach counts a session once, however many wordings of a revoked claim it was given.
func (l *statsQuery) recountReach() error {
	for id, c := range l.claims {
		if id != c.ID || c.rewordings == nil || c.RevokedAt.IsZero() {
			continue
		}
		_, err := l.t.One(`SELECT count(DISTINCT f.session_id) FROM claims c CROSS JOIN deliveries f
			WHERE c.id IN (?) AND f.claim_id = c.id AND f.is_first AND f.session_id <> c.session_id
			AND EXISTS (SELECT 1 FROM deliveries d CROSS JOIN responses p WHERE d.session_id = f.session_id AND d.claim_id = f.claim_id
				AND d.live AND NOT d.doubtful AND p.seq = d.seq AND p.channel <> 'check')`, db.Args{c.rewordings}, &c.Reach)
		if err != nil {
			return err
		}
	}
	return nil
}

func (l *statsQuery) loadSessions() error {
	var id review.SessionID
	var r reader
	return l.t.Each(`SELECT id, person_id, agent, blind FROM sessions WHERE seen_at >= ?`, db.Args{l.From},
		func() { l.sessions[id] = r }, &id, &r.person, &r.agent, &r.blind)
}

// countRecalls counts those made in the teams' repositories, or by their members in none.
func (l *statsQuery) countRecalls() error {
	var repos []review.RepoID
	var members []review.PersonID
	for _, r := range l.t.Dir.Repos {
		if slices.ContainsFunc(l.teams, r.Of) {
			repos = append(repos, r.ID)
		}
	}
	for _, p := range l.t.Dir.People {
		if slices.ContainsFunc(l.teams, p.In) {
			members = append(members, p.ID)
		}
	}
	var week, count int
	var first review.Seq
	return l.t.Each(`SELECT (p.at - ?) / ?, min(p.seq),
			count(*) FILTER (WHERE p.repo_id IN (?) OR p.repo_id = 0 AND p.session_id IN (SELECT id FROM sessions WHERE person_id IN (?)))
		FROM responses p WHERE p.at >= ? AND p.channel IN (?) GROUP BY 1`,
		db.Args{l.From, readmodel.Week.Milliseconds(), repos, members, l.From, recalls}, func() {
			l.Weeks[min(week, len(l.Weeks)-1)].Recalls += count
			l.first = min(l.first, first)
		}, &week, &first, &count)
}

// reports lists, for each claim and session, the funnel's signals that the session sent.
func (l *statsQuery) reports() (map[meeting][]review.Signal, error) {
	reports := map[meeting][]review.Signal{}
	var id review.ClaimID
	var session review.SessionID
	var signal review.Signal
	err := l.t.Each(`SELECT claim_id, session_id, signal FROM feedback WHERE at >= ?`, db.Args{l.From}, func() {
		m := meeting{l.claims[id], session}
		reports[m] = append(reports[m], signal)
	}, &id, &session, &signal)
	return reports, err
}

func (l *statsQuery) countDeliveries() error {
	reports, err := l.reports()
	if err != nil {
		return err
	}
	withheld := map[meeting]bool{}
	var id review.ClaimID
	var session review.SessionID
	err = l.t.Each(`SELECT claim_id, session_id FROM withheld WHERE at >= ?`, db.Args{l.From},
		func() { withheld[meeting{l.claims[id], session}] = true }, &id, &session)
	if err != nil {
		return err
	}
	served, counted := l.served(), map[meeting]bool{}
	err = l.t.Each(served.Query, served.Values, func() {
		if m := (meeting{l.claims[id], session}); m.claim != nil && !counted[m] {
			if m.claim.rewordings != nil {
				counted[m] = true
			}
			delete(withheld, m)
			m.claim.serve(l.sessions[session], reports[m])
		}
	}, &session, &id)
	for m := range withheld {
		if m.claim != nil {
			m.claim.Withheld++
		}
	}
	return err
}

// served selects each session and claim that a recall of the period brought
// together. For a few of many teams it starts from their claims; otherwise one
// pass over the log is cheaper, result out the few responses that are no recalls.
func (l *statsQuery) served() db.Statement {
	if 3*len(l.teams) < len(l.t.Dir.Teams) {
		return db.Stmt(`SELECT f.session_id, f.claim_id FROM claims c CROSS JOIN deliveries f WHERE c.team_id IN (?) AND f.claim_id = c.id AND f.is_first
			AND EXISTS (SELECT 1 FROM deliveries d CROSS JOIN responses p WHERE d.session_id = f.session_id AND d.claim_id = f.claim_id
				AND d.seq >= ? AND d.live AND NOT d.doubtful AND p.seq = d.seq AND p.channel IN (?))`, db.Args{l.teams, l.first, recalls})
	}
	return db.Stmt(`SELECT DISTINCT session_id, claim_id FROM deliveries WHERE seq >= ? AND live AND NOT doubtful
		AND NOT seq IN (SELECT seq FROM responses WHERE seq >= ? AND channel NOT IN (?))`, db.Args{l.first, l.first, recalls})
}

func (c *tallied) serve(to reader, signals []review.Signal) {
	c.Served++
	if to.person != c.author {
		c.OtherPerson++
	} else if to.agent != c.Agent {
		c.OtherAgent++
	}
	for i, signal := range readmodel.FunnelSignals {
		if slices.Contains(signals, signal) {
			c.Signals[i]++
		}
	}
	if slices.Contains(signals, review.SignalFollowed) || slices.Contains(signals, review.SignalExecuted) {
		c.Acted++
	}
}

// countConfirmations leaves out the copies that a rewording or a merge carried over.
func (l *statsQuery) countConfirmations() error {
	var id review.ClaimID
	var session review.SessionID
	var at time.Time
	var refuted, independent bool
	return l.t.Each(`SELECT claim_id, session_id, at, refuted, independent FROM confirmations WHERE at >= ? AND carried_by = 0`, db.Args{l.From}, func() {
		c, week := l.claims[id], l.WeekOf(at)
		if c == nil {
			return
		}
		switch week.Writes++; {
		case refuted:
			c.Restated++
		case !independent:
			c.Echoes++
			week.Echoes++
		default:
			c.Independent++
			week.Independent++
			if !l.sessions[session].blind {
				c.Rediscovered++
			}
		}
	}, &id, &session, &at, &refuted, &independent)
}

// countDecisions leaves out each decision that was undone. An undo always
// reverses the claim's latest.
func (l *statsQuery) countDecisions() error {
	type decision struct {
		action  review.Action
		at      time.Time
		entered review.State
	}
	standing := map[review.ClaimID][]decision{}
	var id review.ClaimID
	var d decision
	err := l.t.Each(`SELECT claim_id, kind, at, entered FROM events WHERE decision <> 0 ORDER BY seq`, nil, func() {
		switch made := standing[id]; {
		case l.claims[id] == nil:
		case d.action == review.ActionUndo:
			standing[id] = made[:max(0, len(made)-1)]
		default:
			standing[id] = append(made, d)
		}
	}, &id, &d.action, &d.at, &d.entered)
	first := map[*tallied]time.Time{}
	for id, made := range standing {
		c := l.claims[id]
		for _, d := range made {
			revokes := d.entered == review.Revoked
			if at, reviewed := first[c]; (revokes || slices.Contains(reviewActions, d.action)) && (!reviewed || d.at.Before(at)) {
				first[c] = d.at
			}
			if revokes && id == c.ID && c.State == review.Revoked && !d.at.Before(l.From) {
				c.RevokedAt = d.at
			}
		}
	}
	for c, at := range first {
		if c.Undecided = false; !at.Before(l.From) {
			c.DecidedAt = at
		}
	}
	return err
}

// ReadableClaims loads those of the claims that a person may see on a page.
func (s *Service) ReadableClaims(ctx context.Context, viewer review.PersonID, ids []review.ClaimID) (map[review.ClaimID]*review.Claim, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (map[review.ClaimID]*review.Claim, error) {
		claims, err := t.ClaimsByID(ids)
		p := t.Dir.Person(viewer)
		maps.DeleteFunc(claims, func(_ review.ClaimID, c *review.Claim) bool { return !t.Dir.MayRead(p, c) })
		return claims, err
	})
}

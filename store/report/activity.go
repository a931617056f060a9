package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/review/exposure"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
	"hearsay/store/internal/lineage"
)

// Activity returns a page of what a session was given and what it wrote, and
// one of what it inherited.
func (s *Service) Activity(ctx context.Context, viewer review.PersonID, id review.SessionID, page, inheritedPage int) (readmodel.Activity, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (readmodel.Activity, error) {
		p, ids := t.Dir.Person(viewer), []review.SessionID{id}
		known, err := loadKnown(t, p, nil, ids)
		a := readmodel.Activity{Session: known.Sessions[id]}
		if err != nil {
			return a, err
		}
		if a.Session == nil {
			return a, review.Refuse(review.NotFound, "There is no such session that you may see.").Try("Check the link.")
		}
		commits, err := t.Commits(ids)
		if a.Commits = commits[id]; err == nil {
			a.Moves, err = loadSteps(t, p, a.Session, page)
		}
		if err == nil {
			err = addInheritance(t, p, &a, inheritedPage)
		}
		return a, err
	})
}

// addInheritance lists the session's parents, and the claims that they and
// their own ancestors had at the time, the refuted ones first.
func addInheritance(t *claims.Tx, p *review.Person, a *readmodel.Activity, page int) error {
	var parents []review.SessionID
	var ids []review.ClaimID
	// Each step leads to an earlier moment, so the walk ends even where parents form a cycle.
	walked := map[review.SessionID]review.Seq{}
	for next := []review.Moment{{Session: a.ID, Seq: t.Seq + 1}}; len(next) > 0; next = next[1:] {
		children, err := lineage.Parents(t, next[0])
		if err != nil {
			return err
		}
		for _, h := range children {
			if h.Session == a.ID && !slices.Contains(parents, h.Parent) {
				parents = append(parents, h.Parent)
			}
			if walked[h.Parent] >= h.Seq {
				continue
			}
			had, err := db.Column[review.ClaimID](t, `SELECT claim_id FROM deliveries WHERE session_id = ? AND seq < ? AND live
				UNION SELECT id FROM claims WHERE session_id = ? AND seq < ?
				UNION SELECT claim_id FROM confirmations WHERE session_id = ? AND seq < ? AND NOT refuted AND carried_by = 0`,
				h.Parent, h.Seq, h.Parent, h.Seq, h.Parent, h.Seq)
			if err != nil {
				return err
			}
			ids, walked[h.Parent], next = append(ids, had...), h.Seq, append(next, review.Moment{Session: h.Parent, Seq: h.Seq})
		}
	}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	known, err := loadKnown(t, p, ids, parents)
	for _, id := range parents {
		a.Parents = append(a.Parents, known.Sessions[id])
	}
	rank := func(c *review.Claim) review.Seq {
		if c.State.Refuted() {
			return c.Seq - t.Seq
		}
		return c.Seq
	}
	claims := slices.SortedFunc(maps.Values(known.Claims), func(x, y *review.Claim) int { return cmp.Compare(rank(x), rank(y)) })
	a.Inherited, a.HiddenInherited = readmodel.Cut(claims, page), len(ids)-len(claims)
	return err
}

// loadSteps merges a session's responses, writes and confirmations in the order of
// the log. A response that named no session counts for each that was open.
func loadSteps(t *claims.Tx, p *review.Person, s *review.Session, number int) (readmodel.Page[readmodel.Move], error) {
	page, err := paged(t, number, shortPage*2, func(m *readmodel.Move) db.Args { return db.Args{&m.Seq, &m.At, &m.Via, &m.Channel, &m.Query, &m.Own} },
		`SELECT seq, at, 'given', channel, query, '' FROM responses WHERE session_id = ?
		UNION ALL SELECT seq, at, 'given', channel, query, '' FROM responses WHERE seq IN (SELECT seq FROM deliveries WHERE session_id = ? AND doubtful)
		UNION ALL SELECT seq, created_at, 'wrote', '', '', id FROM claims WHERE session_id = ?
		UNION ALL SELECT seq, at, CASE WHEN refuted THEN 'restated' ELSE 'confirmed' END, '', '', claim_id FROM confirmations WHERE session_id = ? AND carried_by = 0
		ORDER BY 1`, s.ID, s.ID, s.ID, s.ID)
	if err != nil || len(page.Rows) == 0 {
		return page, err
	}
	given, warned, ids, err := givenBetween(t, s.ID, page.Rows[0].Seq, page.Rows[len(page.Rows)-1].Seq)
	if err != nil {
		return page, err
	}
	for _, m := range page.Rows {
		ids = append(ids, m.Own)
	}
	known, err := loadKnown(t, p, ids, nil)
	var last review.ClaimID
	for i := range page.Rows {
		m := &page.Rows[i]
		shown := given[m.Seq]
		if m.Via != review.ViaGiven {
			shown, last = []review.ClaimID{m.Own}, m.Own
		} else if !m.Channel.Recall() {
			// The answer to a write shows the claim just listed.
			shown = slices.DeleteFunc(shown, func(id review.ClaimID) bool { return id == last && m.Channel != review.ChannelRead })
		}
		m.Claims, m.Warned = m.Readable(shown, known.Claims), m.Readable(warned[m.Seq], known.Claims)
		if s.Person != p.ID {
			m.Query = ""
		}
	}
	page.Rows = slices.DeleteFunc(page.Rows, func(m readmodel.Move) bool {
		return m.Empty() && m.Channel != review.Channel(review.TriggerPull)
	})
	return page, err
}

// givenBetween lists, by response, the claims shown as standing and those shown as ended.
func givenBetween(t *claims.Tx, session review.SessionID, from, to review.Seq) (given, warned map[review.Seq][]review.ClaimID, all []review.ClaimID, err error) {
	given, warned = map[review.Seq][]review.ClaimID{}, map[review.Seq][]review.ClaimID{}
	var seq review.Seq
	var id review.ClaimID
	var live bool
	err = t.Each(`SELECT seq, claim_id, live FROM deliveries WHERE session_id = ? AND seq BETWEEN ? AND ?`, db.Args{session, from, to}, func() {
		if all = append(all, id); live {
			given[seq] = append(given[seq], id)
		} else {
			warned[seq] = append(warned[seq], id)
		}
	}, &seq, &id, &live)
	return given, warned, all, err
}

// Sessions lists a person's own sessions, newest first.
func (s *Service) Sessions(ctx context.Context, person review.PersonID, page int) (readmodel.Page[review.Session], error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (readmodel.Page[review.Session], error) {
		return paged(t, page, shortPage/2, claims.SessionFields, `SELECT `+claims.SessionColumns+` FROM sessions WHERE person_id = ? ORDER BY id DESC`, person)
	})
}

// LastCalls says when each person's agents were last heard from, going by their
// newest sessions. Someone who has had none is absent.
func (s *Service) LastCalls(ctx context.Context, people []*review.Person) (map[review.PersonID]readmodel.LastCall, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (map[review.PersonID]readmodel.LastCall, error) {
		calls := map[review.PersonID]readmodel.LastCall{}
		for _, p := range people {
			var call readmodel.LastCall
			var seen time.Time
			var client readmodel.Client
			// Sessions of programs, which have no harness, may outnumber the others by far.
			const newest = `SELECT id, seen_at, harness, client_version FROM sessions WHERE person_id = ?`
			err := t.Each(`SELECT seen_at, harness, client_version FROM (
				SELECT * FROM (`+newest+` ORDER BY id DESC LIMIT 30) AS anyhow
				UNION SELECT * FROM (`+newest+` AND harness <> '' ORDER BY id DESC LIMIT 30) AS hooked) AS newest
				ORDER BY seen_at DESC, id DESC`, db.Args{p.ID, p.ID}, func() {
				call.Any = cmp.Or(call.Any, seen)
				if client.Harness != "" && !slices.ContainsFunc(call.Clients, func(c readmodel.Client) bool { return c.Harness == client.Harness }) {
					call.Hook, call.Clients = cmp.Or(call.Hook, seen), append(call.Clients, client)
				}
			}, &seen, &client.Harness, &client.Version)
			if err != nil {
				return nil, err
			}
			calls[p.ID] = call
		}
		return calls, nil
	})
}

// ofThisRefutation keeps the notices n of a claim's latest refutation. One that was taken back may have reached other sessions.
const ofThisRefutation = `n.kind = 'retraction' AND NOT n.warning
	AND n.seq > (SELECT max(e.seq) FROM events e WHERE e.claim_id = n.claim_id AND e.entered IN ('rejected', 'revoked'))`

// Retractions lists the refuted claims that misled a person's sessions, the
// latest first.
func (s *Service) Retractions(ctx context.Context, person review.PersonID, page int) (readmodel.Page[readmodel.Retraction], error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (readmodel.Page[readmodel.Retraction], error) {
		ids, err := paged(t, page, shortPage/2, claims.IDField, `SELECT n.claim_id FROM sessions s CROSS JOIN notices n CROSS JOIN claims c
			WHERE s.person_id = ? AND n.session_id = s.id AND `+ofThisRefutation+` AND c.id = n.claim_id AND c.state IN ('rejected', 'revoked')
			GROUP BY n.claim_id ORDER BY max(n.seq) DESC`, person)
		out := readmodel.Page[readmodel.Retraction]{Number: ids.Number, More: ids.More, Rows: make([]readmodel.Retraction, len(ids.Rows))}
		for i, id := range ids.Rows {
			if err == nil {
				out.Rows[i], err = loadRetraction(t, t.Dir.Person(person), id)
			}
		}
		return out, err
	})
}

func loadRetraction(t *claims.Tx, p *review.Person, id review.ClaimID) (readmodel.Retraction, error) {
	c, err := t.Claim(id)
	if err != nil {
		return readmodel.Retraction{}, err
	}
	e, err := t.CauseOf(c)
	if err != nil {
		return readmodel.Retraction{}, err
	}
	r := readmodel.Retraction{ID: id, By: e.Actor, At: e.At}
	if t.Dir.MayRead(p, c) {
		r.Claim = c
	}
	if t.Dir.MayReadReasons(p, c) {
		r.Reason = e.Note
	}
	if r.Correction, err = t.LiveSuccessor(p, c); err != nil {
		return r, err
	}
	// Those with commits come first, since that is where harm can last.
	sessions, err := db.Column[review.SessionID](t, `SELECT id FROM sessions WHERE person_id + 0 = ?
		AND id IN (SELECT session_id FROM notices n WHERE n.claim_id = ? AND `+ofThisRefutation+`)
		ORDER BY EXISTS (SELECT 1 FROM commits WHERE session_id = sessions.id) DESC, id DESC`, p.ID, id)
	if err != nil {
		return r, err
	}
	for _, session := range sessions[:min(len(sessions), shortPage)] {
		r.Sessions = append(r.Sessions, readmodel.Exposed{Reached: exposure.Reached{Step: review.Step{Session: session}}})
	}
	r.MoreSessions = len(sessions) - len(r.Sessions)
	return r, describeExposed(t, c, r.Sessions)
}

package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"hearsay/review"
	"hearsay/review/desk"
)

// Activity returns a page of what a session was given and what it wrote, and
// one of what it inherited.
func (s *Store) Activity(ctx context.Context, viewer review.PersonID, id review.SessionID, page, inheritedPage int) (desk.Activity, error) {
	return view(ctx, s, func(t *tx) (desk.Activity, error) {
		p, ids := t.dir.Person(viewer), []review.SessionID{id}
		known, err := t.known(p, nil, ids)
		a := desk.Activity{Session: known.Sessions[id]}
		if err != nil {
			return a, err
		}
		if a.Session == nil {
			return a, review.Refuse(review.NotFound, "There is no such session that you may see.").Try("Check the link.")
		}
		commits, err := t.commits(ids)
		if a.Commits = commits[id]; err == nil {
			a.Moves, err = t.moves(p, a.Session, page)
		}
		if err == nil {
			err = t.addInheritance(p, &a, inheritedPage)
		}
		return a, err
	})
}

// addInheritance lists the session's parents, and the claims that they and
// their own ancestors had at the time, the refuted ones first.
func (t *tx) addInheritance(p *review.Person, a *desk.Activity, page int) error {
	var parents []review.SessionID
	var ids []review.ClaimID
	// Each step leads to an earlier moment, so the walk ends even where parents form a cycle.
	walked := map[review.SessionID]review.Seq{}
	for next := []review.Moment{{Session: a.ID, Seq: t.seq + 1}}; len(next) > 0; next = next[1:] {
		heirs, err := deliveryLog{t}.heirs(`session_id = ? AND parent_id + 0 <> 0 AND seq < ?`, next[0].Session, next[0].Seq)
		if err != nil {
			return err
		}
		for _, h := range heirs {
			if h.Session == a.ID && !slices.Contains(parents, h.Parent) {
				parents = append(parents, h.Parent)
			}
			if walked[h.Parent] >= h.Seq {
				continue
			}
			had, err := column[review.ClaimID](t, `SELECT claim_id FROM deliveries WHERE session_id = ? AND seq < ? AND live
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
	known, err := t.known(p, ids, parents)
	for _, id := range parents {
		a.Parents = append(a.Parents, known.Sessions[id])
	}
	rank := func(c *review.Claim) review.Seq {
		if c.State.Refuted() {
			return c.Seq - t.seq
		}
		return c.Seq
	}
	claims := slices.SortedFunc(maps.Values(known.Claims), func(x, y *review.Claim) int { return cmp.Compare(rank(x), rank(y)) })
	a.Inherited, a.HiddenInherited = desk.Cut(claims, page), len(ids)-len(claims)
	return err
}

// moves merges a session's responses, writes and confirmations in the order of
// the log. A response that named no session counts for each that was open.
func (t *tx) moves(p *review.Person, s *review.Session, number int) (desk.Page[desk.Move], error) {
	page, err := paged(t, number, shortPage*2, func(m *desk.Move) args { return args{&m.Seq, &m.At, &m.Via, &m.Channel, &m.Query, &m.Own} },
		`SELECT seq, at, 'given', channel, query, '' FROM responses WHERE session_id = ?
		UNION ALL SELECT seq, at, 'given', channel, query, '' FROM responses WHERE seq IN (SELECT seq FROM deliveries WHERE session_id = ? AND doubtful)
		UNION ALL SELECT seq, created_at, 'wrote', '', '', id FROM claims WHERE session_id = ?
		UNION ALL SELECT seq, at, CASE WHEN refuted THEN 'restated' ELSE 'confirmed' END, '', '', claim_id FROM confirmations WHERE session_id = ? AND carried_by = 0
		ORDER BY 1`, s.ID, s.ID, s.ID, s.ID)
	if err != nil || len(page.Rows) == 0 {
		return page, err
	}
	given, warned, ids, err := t.givenBetween(s.ID, page.Rows[0].Seq, page.Rows[len(page.Rows)-1].Seq)
	if err != nil {
		return page, err
	}
	for _, m := range page.Rows {
		ids = append(ids, m.Own)
	}
	known, err := t.known(p, ids, nil)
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
	page.Rows = slices.DeleteFunc(page.Rows, func(m desk.Move) bool {
		return m.Empty() && m.Channel != review.Channel(review.TriggerPull)
	})
	return page, err
}

// givenBetween lists, by response, the claims shown as standing and those shown as ended.
func (t *tx) givenBetween(session review.SessionID, from, to review.Seq) (given, warned map[review.Seq][]review.ClaimID, all []review.ClaimID, err error) {
	given, warned = map[review.Seq][]review.ClaimID{}, map[review.Seq][]review.ClaimID{}
	var seq review.Seq
	var id review.ClaimID
	var live bool
	err = t.each(`SELECT seq, claim_id, live FROM deliveries WHERE session_id = ? AND seq BETWEEN ? AND ?`, args{session, from, to}, func() {
		if all = append(all, id); live {
			given[seq] = append(given[seq], id)
		} else {
			warned[seq] = append(warned[seq], id)
		}
	}, &seq, &id, &live)
	return given, warned, all, err
}

// Sessions lists a person's own sessions, newest first.
func (s *Store) Sessions(ctx context.Context, person review.PersonID, page int) (desk.Page[review.Session], error) {
	return view(ctx, s, func(t *tx) (desk.Page[review.Session], error) {
		return paged(t, page, shortPage/2, sessionFields, `SELECT `+sessionColumns+` FROM sessions WHERE person_id = ? ORDER BY id DESC`, person)
	})
}

// LastCalls says when each person's agents were last heard from, going by their
// newest sessions. Someone who has had none is absent.
func (s *Store) LastCalls(ctx context.Context, people []*review.Person) (map[review.PersonID]desk.LastCall, error) {
	return view(ctx, s, func(t *tx) (map[review.PersonID]desk.LastCall, error) {
		calls := map[review.PersonID]desk.LastCall{}
		for _, p := range people {
			var call desk.LastCall
			_, err := t.one(`SELECT coalesce(max(seen_at), 0), coalesce(max(seen_at) FILTER (WHERE harness <> ''), 0)
				FROM (SELECT seen_at, harness FROM sessions WHERE person_id = ? ORDER BY id DESC LIMIT 30) AS newest`, args{p.ID}, &call.Any, &call.Hook)
			if err != nil {
				return nil, err
			}
			calls[p.ID] = call
		}
		return calls, nil
	})
}

// Retractions lists the refuted claims that misled a person's sessions, the
// latest first.
func (s *Store) Retractions(ctx context.Context, person review.PersonID, page int) (desk.Page[desk.Retraction], error) {
	return view(ctx, s, func(t *tx) (desk.Page[desk.Retraction], error) {
		ids, err := paged(t, page, shortPage/2, idField, `SELECT n.claim_id FROM sessions s CROSS JOIN notices n CROSS JOIN claims c
			WHERE s.person_id = ? AND n.session_id = s.id AND n.kind = 'retraction' AND NOT n.warning AND c.id = n.claim_id AND c.state IN ('rejected', 'revoked')
			GROUP BY n.claim_id ORDER BY max(n.seq) DESC`, person)
		out := desk.Page[desk.Retraction]{Number: ids.Number, More: ids.More, Rows: make([]desk.Retraction, len(ids.Rows))}
		for i, id := range ids.Rows {
			if err == nil {
				out.Rows[i], err = t.retraction(t.dir.Person(person), id)
			}
		}
		return out, err
	})
}

func (t *tx) retraction(p *review.Person, id review.ClaimID) (desk.Retraction, error) {
	c, err := t.claim(id)
	if err != nil {
		return desk.Retraction{}, err
	}
	e, err := t.causeOf(c)
	if err != nil {
		return desk.Retraction{}, err
	}
	r := desk.Retraction{ID: id, By: e.Actor, At: e.At}
	if t.dir.MayRead(p, c) {
		r.Claim = c
	}
	if t.dir.MayReadReasons(p, c) {
		r.Reason = e.Note
	}
	if r.Correction, err = t.liveSuccessor(p, c); err != nil {
		return r, err
	}
	// Those with commits come first, since that is where harm can last.
	sessions, err := column[review.SessionID](t, `SELECT id FROM sessions WHERE person_id + 0 = ?
		AND id IN (SELECT session_id FROM notices WHERE claim_id = ? AND kind = 'retraction' AND NOT warning)
		ORDER BY EXISTS (SELECT 1 FROM commits WHERE session_id = sessions.id) DESC, id DESC`, p.ID, id)
	if err != nil {
		return r, err
	}
	for _, session := range sessions[:min(len(sessions), shortPage)] {
		r.Sessions = append(r.Sessions, desk.Exposed{Reached: review.Reached{Step: review.Step{Session: session}}})
	}
	r.MoreSessions = len(sessions) - len(r.Sessions)
	return r, t.describeExposed(c, r.Sessions)
}

// liveSuccessor returns what stands in a claim's place now, or nil if nothing
// does or the person may not read it.
func (t *tx) liveSuccessor(p *review.Person, c *review.Claim) (*review.Claim, error) {
	last, err := t.heir(c)
	if err != nil || last == nil || !t.dir.StateAt(last, t.now).Live() || !t.dir.MayRead(p, last) {
		return nil, err
	}
	return last, nil
}

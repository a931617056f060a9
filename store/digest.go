package store

import (
	"cmp"
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/desk"
)

const digestLines = 5

// Digest returns a team's week as it stands now.
func (s *Store) Digest(ctx context.Context, viewer review.PersonID, team review.TeamID) (*desk.Digest, error) {
	return view(ctx, s, func(t *tx) (*desk.Digest, error) {
		p := t.dir.Person(viewer)
		if !slices.Contains(t.dir.TeamsOf(p), t.dir.Teams[team]) {
			return nil, noSuchTeam()
		}
		return t.digest(p, t.dir.Team(team))
	})
}

func noSuchTeam() error {
	return review.Refuse(review.NotFound, "There is no such team among yours.").Try("Check the link, or ask an owner to add you.")
}

func (t *tx) fillDigest(l *desk.Letter) (worth bool, err error) {
	if wanted, err := t.subscribed(l.To, l.Team); err != nil || !wanted {
		return false, err
	}
	if l.Digest, err = t.digest(l.To, t.dir.Team(l.Team)); err != nil {
		return false, err
	}
	_, err = t.one(`SELECT secret FROM subscriptions WHERE person_id = ? AND team_id = ?`, args{l.Person, l.Team}, &l.Secret)
	return !l.Digest.Empty(), err
}

// lead is a digest's line before its claim is loaded.
type lead struct {
	desk.DigestLine
	id, rival review.ClaimID
	item      string
}

func (t *tx) digest(p *review.Person, team *review.Team) (*desk.Digest, error) {
	d := &desk.Digest{Team: team}
	lapsing, err := t.lapsing(t.now.Add(desk.Week), `c.team_id = ? AND c.scope <> 'private'`, team.ID)
	if err != nil {
		return nil, err
	}
	expiring, expired := t.expiringLeads(lapsing)
	since := t.now.Add(-desk.Week)
	for _, section := range []struct {
		into  *desk.Shortlist
		leads func() ([]lead, error)
	}{
		{&d.Waiting, func() ([]lead, error) { return t.waitingLeads(p, team.ID, expired) }},
		{&d.Conflicts, func() ([]lead, error) { return t.conflictLeads(team.ID, expired) }},
		{&d.Unreviewed, func() ([]lead, error) { return t.unreviewedLeads(team.ID, expired) }},
		{&d.Expiring, func() ([]lead, error) { return expiring, nil }},
		{&d.LeftOut, func() ([]lead, error) { return t.leftOutLeads(p, team.ID) }},
		{&d.Misled, func() ([]lead, error) {
			return list(t, func(l *lead) args { return args{&l.id, &l.Reach, &l.At} }, `SELECT c.id, r.sessions, max(e.at)
				FROM claims c JOIN reach r ON r.claim_id = c.id JOIN events e ON e.claim_id = c.id AND e.entered = c.state
				WHERE c.team_id = ? AND c.state IN ('rejected', 'revoked') AND c.scope <> 'private' AND r.sessions > 0 AND e.at > ?
				GROUP BY c.id, r.sessions ORDER BY r.sessions DESC, c.id`, team.ID, since)
		}},
		{&d.Helped, func() ([]lead, error) {
			return list(t, func(l *lead) args { return args{&l.id, &l.Reach, &l.Count} }, `SELECT c.id, r.sessions, count(*)
				FROM feedback f CROSS JOIN claims c JOIN reach r ON r.claim_id = c.id
				WHERE c.id = f.claim_id AND f.signal = 'helped' AND f.at > ? AND f.session_id <> c.session_id
					AND c.team_id = ? AND c.state NOT IN ('rejected', 'revoked') AND c.scope <> 'private' AND NOT c.erased
				GROUP BY c.id, r.sessions ORDER BY count(*) DESC, c.id`, since, team.ID)
		}},
	} {
		leads, err := section.leads()
		if err == nil {
			*section.into, err = t.shortlist(p, leads)
		}
		if err != nil {
			return nil, err
		}
	}
	return d, nil
}

// expiringLeads sorts out what has expired already, whatever its row says. Of
// the rest, what has reached most sessions would be missed most.
func (t *tx) expiringLeads(lapsing []lapsingClaim) (leads []lead, expired []review.ClaimID) {
	for _, l := range lapsing {
		if l.expired {
			expired = append(expired, l.id)
		} else {
			leads = append(leads, lead{id: l.id, DigestLine: desk.DigestLine{Row: desk.Row{Reach: l.reach}, At: l.at}})
		}
	}
	slices.SortFunc(leads, func(a, b lead) int {
		return cmp.Or(cmp.Compare(b.Reach, a.Reach), a.At.Compare(b.At), cmp.Compare(a.id, b.id))
	})
	return leads, expired
}

// waitingLeads has one lead for each queue item, conflicts aside, that is the person's to decide.
func (t *tx) waitingLeads(p *review.Person, team review.TeamID, expired []review.ClaimID) ([]lead, error) {
	if !p.Governs(team) {
		return nil, nil
	}
	queued, err := list(t, func(l *lead) args { return args{&l.id, &l.item, &l.Reach, &l.At} },
		`SELECT q.claim_id, q.item, r.sessions, q.since FROM queue q JOIN reach r ON r.claim_id = q.claim_id
		WHERE q.team_id = ? AND q.reason < ? AND q.reason <> ? AND q.claim_id NOT IN (?) ORDER BY q.reason, r.sessions DESC, q.since, q.claim_id`,
		team, review.ReasonUnreviewed, review.ReasonConflict, expired)
	return byItem(queued), err
}

// byItem keeps the first claim of each queue item, and counts the item's claims.
func byItem(queued []lead) []lead {
	var leads []lead
	place := map[string]int{}
	for _, l := range queued {
		if _, listed := place[l.item]; !listed {
			place[l.item], leads = len(leads), append(leads, l)
		}
		leads[place[l.item]].Count++
	}
	return leads
}

func (t *tx) conflictLeads(team review.TeamID, expired []review.ClaimID) ([]lead, error) {
	return list(t, func(l *lead) args { return args{&l.Conflict, &l.id, &l.rival, &l.At} },
		`SELECT x.id, CASE WHEN a.team_id = ? THEN x.a ELSE x.b END, CASE WHEN a.team_id = ? THEN x.b ELSE x.a END, x.opened_at
		FROM conflicts x JOIN claims a ON a.id = x.a JOIN claims b ON b.id = x.b
		WHERE x.resolution = '' AND ? IN (a.team_id, b.team_id) AND a.scope <> 'private' AND x.a NOT IN (?) AND x.b NOT IN (?) ORDER BY x.seq`,
		team, team, team, expired, expired)
}

func (t *tx) unreviewedLeads(team review.TeamID, expired []review.ClaimID) ([]lead, error) {
	queued, err := list(t, func(l *lead) args { return args{&l.id, &l.item, &l.Reach, &l.At} },
		`SELECT q.claim_id, q.item, r.sessions, q.since FROM queue q JOIN reach r ON r.claim_id = q.claim_id
		WHERE q.team_id = ? AND q.reason = ? AND q.claim_id NOT IN (?) ORDER BY r.sessions DESC, q.since DESC, q.seq`,
		team, review.ReasonUnreviewed, expired)
	return byItem(queued), err
}

// shortlist loads the first few leads that the person may read. The others are only counted.
func (t *tx) shortlist(p *review.Person, leads []lead) (desk.Shortlist, error) {
	short := desk.Shortlist{Total: len(leads)}
	for chunk := range slices.Chunk(leads, 4*digestLines) {
		var ids []review.ClaimID
		for _, l := range chunk {
			ids = append(ids, l.id, l.rival)
		}
		claims, err := t.claims(ids)
		if err != nil {
			return short, err
		}
		for _, l := range chunk {
			if l.Claim = claims[l.id]; !t.dir.MayRead(p, l.Claim) {
				continue
			}
			if rival := claims[l.rival]; rival != nil && t.dir.MayRead(p, rival) {
				l.Rival = rival
			}
			if short.Lines = append(short.Lines, l.DigestLine); len(short.Lines) == digestLines {
				return short, nil
			}
		}
	}
	return short, nil
}

package notify

import (
	"cmp"
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

const digestLines = 5

// Digest returns a team's week as it stands now.
func (s *Service) Digest(ctx context.Context, viewer review.PersonID, team review.TeamID) (*readmodel.Digest, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (*readmodel.Digest, error) {
		p := t.Dir.Person(viewer)
		if !slices.Contains(t.Dir.TeamsOf(p), t.Dir.Teams[team]) {
			return nil, noSuchTeam()
		}
		return loadDigest(t, p, t.Dir.Team(team))
	})
}

func noSuchTeam() error {
	return review.Refuse(review.NotFound, "There is no such team among yours.").Try("Check the link, or ask an owner to add you.")
}

func fillDigest(t *claims.Tx, l *readmodel.MailContent) (worth bool, err error) {
	if wanted, err := subscribed(t, l.To, l.Team); err != nil || !wanted {
		return false, err
	}
	if l.Digest, err = loadDigest(t, l.To, t.Dir.Team(l.Team)); err != nil {
		return false, err
	}
	_, err = t.One(`SELECT secret FROM subscriptions WHERE person_id = ? AND team_id = ?`, db.Args{l.Person, l.Team}, &l.Secret)
	return !l.Digest.Empty(), err
}

// digestRow is a digest's line before its claim is loaded.
type digestRow struct {
	readmodel.DigestLine
	id, rival review.ClaimID
	item      string
}

func loadDigest(t *claims.Tx, p *review.Person, team *review.Team) (*readmodel.Digest, error) {
	d := &readmodel.Digest{Team: team}
	lapsing, err := t.Lapsing(t.Now.Add(readmodel.Week), `c.team_id = ? AND c.scope <> 'private'`, team.ID)
	if err != nil {
		return nil, err
	}
	expiring, expired := expiringRows(lapsing)
	if d.DeadEnds, err = unansweredDeadEnds(t, p, team.ID); err != nil {
		return nil, err
	}
	_, err = t.One(`SELECT count(DISTINCT item) FROM queue WHERE team_id = ? AND reason < ? AND claim_id NOT IN (?)`,
		db.Args{team.ID, review.ReasonUnreviewed, expired}, &d.NeedsOwner)
	if err != nil {
		return nil, err
	}
	since := t.Now.Add(-readmodel.Week)
	for _, section := range []struct {
		into  *readmodel.Shortlist
		leads func() ([]digestRow, error)
	}{
		{&d.Waiting, func() ([]digestRow, error) { return waitingRows(t, p, team.ID, expired) }},
		{&d.Conflicts, func() ([]digestRow, error) { return conflictRows(t, team.ID, expired) }},
		{&d.Unreviewed, func() ([]digestRow, error) { return unreviewedRows(t, team.ID, expired) }},
		{&d.Expiring, func() ([]digestRow, error) { return expiring, nil }},
		{&d.LeftOut, func() ([]digestRow, error) { return leftOutRows(t, p, team.ID) }},
		{&d.Misled, func() ([]digestRow, error) {
			return db.List(t, func(l *digestRow) db.Args { return db.Args{&l.id, &l.Reach, &l.At} }, `SELECT c.id, r.sessions, max(e.at)
				FROM claims c JOIN reach r ON r.claim_id = c.id JOIN events e ON e.claim_id = c.id AND e.entered = c.state
				WHERE c.team_id = ? AND c.state IN ('rejected', 'revoked') AND c.scope <> 'private' AND r.sessions > 0 AND e.at > ?
				GROUP BY c.id, r.sessions ORDER BY r.sessions DESC, c.id`, team.ID, since)
		}},
		{&d.Helped, func() ([]digestRow, error) {
			return db.List(t, func(l *digestRow) db.Args { return db.Args{&l.id, &l.Reach, &l.Count} }, `SELECT c.id, r.sessions, count(*)
				FROM feedback f CROSS JOIN claims c JOIN reach r ON r.claim_id = c.id
				WHERE c.id = f.claim_id AND f.signal = 'helped' AND f.at > ? AND f.session_id <> c.session_id
					AND c.team_id = ? AND c.state NOT IN ('rejected', 'revoked') AND c.scope <> 'private' AND NOT c.erased
				GROUP BY c.id, r.sessions ORDER BY count(*) DESC, c.id`, since, team.ID)
		}},
	} {
		leads, err := section.leads()
		if err == nil {
			*section.into, err = loadShortlist(t, p, leads)
		}
		if err != nil {
			return nil, err
		}
	}
	return d, nil
}

// expiringRows sorts out what has expired already, whatever its row says. Of
// the rest, what has reached most sessions would be missed most.
func expiringRows(lapsing []claims.LapsingClaim) (leads []digestRow, expired []review.ClaimID) {
	for _, l := range lapsing {
		if l.Expired {
			expired = append(expired, l.ID)
		} else {
			leads = append(leads, digestRow{id: l.ID, DigestLine: readmodel.DigestLine{Row: readmodel.Row{Reach: l.Reach}, At: l.At}})
		}
	}
	slices.SortFunc(leads, func(a, b digestRow) int {
		return cmp.Or(cmp.Compare(b.Reach, a.Reach), a.At.Compare(b.At), cmp.Compare(a.id, b.id))
	})
	return leads, expired
}

// waitingRows has one lead for each queue item, conflicts aside, that is the person's to decide.
func waitingRows(t *claims.Tx, p *review.Person, team review.TeamID, expired []review.ClaimID) ([]digestRow, error) {
	if !p.Governs(team) {
		return nil, nil
	}
	queued, err := db.List(t, func(l *digestRow) db.Args { return db.Args{&l.id, &l.item, &l.Reach, &l.At} },
		`SELECT q.claim_id, q.item, r.sessions, q.since FROM queue q JOIN reach r ON r.claim_id = q.claim_id
		WHERE q.team_id = ? AND q.reason < ? AND q.reason <> ? AND q.claim_id NOT IN (?) ORDER BY q.reason, r.sessions DESC, q.since, q.claim_id`,
		team, review.ReasonUnreviewed, review.ReasonConflict, expired)
	return byItem(queued), err
}

// byItem keeps the first claim of each queue item, and counts the item's claims.
func byItem(queued []digestRow) []digestRow {
	var leads []digestRow
	place := map[string]int{}
	for _, l := range queued {
		if _, listed := place[l.item]; !listed {
			place[l.item], leads = len(leads), append(leads, l)
		}
		leads[place[l.item]].Count++
	}
	return leads
}

func conflictRows(t *claims.Tx, team review.TeamID, expired []review.ClaimID) ([]digestRow, error) {
	return db.List(t, func(l *digestRow) db.Args { return db.Args{&l.Conflict, &l.id, &l.rival, &l.At} },
		`SELECT x.id, CASE WHEN a.team_id = ? THEN x.a ELSE x.b END, CASE WHEN a.team_id = ? THEN x.b ELSE x.a END, x.opened_at
		FROM conflicts x JOIN claims a ON a.id = x.a JOIN claims b ON b.id = x.b
		WHERE x.resolution = '' AND ? IN (a.team_id, b.team_id) AND a.scope <> 'private' AND x.a NOT IN (?) AND x.b NOT IN (?) ORDER BY x.seq`,
		team, team, team, expired, expired)
}

func unreviewedRows(t *claims.Tx, team review.TeamID, expired []review.ClaimID) ([]digestRow, error) {
	queued, err := db.List(t, func(l *digestRow) db.Args { return db.Args{&l.id, &l.item, &l.Reach, &l.At} },
		`SELECT q.claim_id, q.item, r.sessions, q.since FROM queue q JOIN reach r ON r.claim_id = q.claim_id
		WHERE q.team_id = ? AND q.reason = ? AND q.claim_id NOT IN (?) ORDER BY r.sessions DESC, q.since DESC, q.seq`,
		team, review.ReasonUnreviewed, expired)
	return byItem(queued), err
}

// loadShortlist loads the first few leads that the person may read. The others are only counted.
func loadShortlist(t *claims.Tx, p *review.Person, leads []digestRow) (readmodel.Shortlist, error) {
	short := readmodel.Shortlist{Total: len(leads)}
	for chunk := range slices.Chunk(leads, 4*digestLines) {
		var ids []review.ClaimID
		for _, l := range chunk {
			ids = append(ids, l.id, l.rival)
		}
		claims, err := t.ClaimsByID(ids)
		if err != nil {
			return short, err
		}
		for _, l := range chunk {
			if l.Claim = claims[l.id]; !t.Dir.MayRead(p, l.Claim) {
				continue
			}
			if rival := claims[l.rival]; rival != nil && t.Dir.MayRead(p, rival) {
				l.Rival = rival
			}
			if short.Lines = append(short.Lines, l.DigestLine); len(short.Lines) == digestLines {
				return short, nil
			}
		}
	}
	return short, nil
}

func leftOutRows(t *claims.Tx, p *review.Person, team review.TeamID) (leads []digestRow, err error) {
	pins, err := t.LeftOutPins(p)
	for _, c := range pins {
		if c.Team == team {
			leads = append(leads, digestRow{id: c.ID})
		}
	}
	return leads, err
}

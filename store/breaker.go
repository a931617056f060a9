package store

import (
	"slices"

	"hearsay/review"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// applyBreaker counts this session toward each unapproved claim that it was
// just given, and holds those that thereby reach a limit. Writers take turns,
// so the next new session finds the flag set, however many ask at once.
func (resp *response) applyBreaker() error {
	t := resp.t
	var rows []db.Args
	var near []*review.Claim
	var lines []review.ClaimID
	for _, d := range resp.shown {
		c := d.claim
		if !d.live || !c.UnderBreaker() || c.Author == resp.session.Person || c.Has(review.Held) || slices.Contains(resp.offered, c.ID) {
			continue
		}
		rows = append(rows, db.Args{c.BreakerKey, resp.session.ID, resp.reader.Repo, t.Now})
		if !t.farFromLimits(c) {
			near, lines = append(near, c), append(lines, c.BreakerKey)
		}
	}
	added, err := t.InsertCounted("spread (line_id, session_id, repo_id, at)", rows, "ON CONFLICT DO NOTHING")
	if err != nil || len(near) == 0 || added == 0 {
		return err
	}
	spreads := map[review.ClaimID]review.BreakerCount{}
	var line review.ClaimID
	var s review.BreakerCount
	err = t.Each(`SELECT line_id, count(*) FILTER (WHERE at > ?), count(*) FROM spread WHERE line_id IN (?) GROUP BY line_id`,
		db.Args{t.Now.Add(-review.BreakerWindow), lines}, func() { spreads[line] = s }, &line, &s.Sessions, &s.Total)
	for _, c := range near {
		s := spreads[c.BreakerKey]
		*t.LastTotal(c.ID) = claims.BreakerTotal{Sessions: s.Total, At: t.Seq}
		if s.Repos = c.Ceiling(s.Sessions).Repos; err == nil && s.Trip(t.Dir.Limits(c)) != "" {
			err = t.HoldIfTripped(c)
		}
	}
	return err
}

// farFromLimits spares a count where a team's limits are very high. Each
// session counted since the last count, on any server, took a position in the
// sequence; the margin covers positions that a failed batch gave back.
func (t *tx) farFromLimits(c *review.Claim) bool {
	const margin = 1000
	last := t.LastTotal(c.ID)
	return last.At != 0 && c.Ceiling(last.Sessions+int(max(0, t.Seq-last.At))+margin).Trip(t.Dir.Limits(c)) == ""
}

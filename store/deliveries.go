package store

import (
	"hearsay/review"
	"hearsay/store/internal/db"
)

// close logs the response. If that fails, so does the request, and nothing is shown.
func (resp *response) close() error {
	if len(resp.shown)+len(resp.withheld) == 0 && !resp.channel.Recall() {
		return nil
	}
	t, session := resp.t, resp.session.ID
	seq := t.Next()
	t.Writes++
	t.Log.Delivered += len(resp.shown)
	t.Log.Sessions[session] = true
	t.Log.Responses = append(t.Log.Responses, db.Args{seq, session, resp.reader.Repo, resp.channel, t.Now, resp.query, resp.files})
	t.Log.Withheld = append(t.Log.Withheld, resp.withheld...)
	for _, d := range resp.shown {
		id, h := d.claim.ID, resp.history[d.claim.ID]
		t.Log.Deliveries = append(t.Log.Deliveries, db.Args{session, id, seq, !h.Any, d.live, false, resp.subagent})
		switch {
		case !d.live || resp.uncounted || d.claim.Session == session && resp.channel == review.ChannelWrite:
		case h.Live || d.claim.Session == session:
			t.Log.Gained[id] += 0
		default:
			t.Log.Gained[id]++
		}
	}
	if resp.session.Unattributed {
		if err := review.FirstError(t.FlushLog(), resp.exposeOpenSessions(seq)); err != nil {
			return err
		}
	}
	if resp.uncounted {
		return nil
	}
	return resp.applyBreaker()
}

// exposeOpenSessions logs an unattributed response for each session that may
// have been behind it.
func (resp *response) exposeOpenSessions(seq review.Seq) error {
	t := resp.t
	open, err := db.Column[review.SessionID](t.Changing(), `UPDATE sessions SET seen_seq = ? WHERE person_id = ? AND NOT ended AND NOT unattributed AND seen_at > ? RETURNING id`,
		seq, resp.session.Person, t.Now.Add(-review.SessionSilence))
	if err != nil {
		return err
	}
	return t.Exec(`INSERT INTO deliveries (session_id, claim_id, seq, is_first, live, doubtful)
		SELECT s.id, d.claim_id, d.seq, NOT EXISTS (SELECT 1 FROM deliveries e WHERE e.session_id = s.id AND e.claim_id = d.claim_id), d.live, TRUE
		FROM sessions s CROSS JOIN deliveries d WHERE s.id IN (?) AND d.session_id = ? AND d.seq = ?`, open, resp.session.ID, seq)
}

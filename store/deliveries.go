package store

import (
	"hearsay/review"
)

// logbook holds the log rows of a batch's recalls, so that one statement can
// write those of many. Anything that may read the log writes them out first.
type logbook struct {
	responses, deliveries, withheld []args
	sessions                        map[review.SessionID]bool
	gained                          gains
	// delivered counts all of the transaction's deliveries.
	delivered int
}

func (t *tx) flushLog() error {
	if len(t.book.responses) == 0 {
		return nil
	}
	err := t.insert("responses (seq, session_id, repo_id, channel, at, query, files)", t.book.responses, "")
	if err == nil {
		err = t.insert("deliveries (session_id, claim_id, seq, is_first, live, doubtful, subagent)", t.book.deliveries, "")
	}
	if err == nil {
		err = t.insert("withheld (claim_id, session_id, cause, at)", t.book.withheld, "ON CONFLICT DO NOTHING")
	}
	t.book.responses, t.book.deliveries, t.book.withheld = nil, nil, nil
	clear(t.book.sessions)
	return err
}

// close logs the response. If that fails, so does the request, and nothing is shown.
func (o *door) close() error {
	if len(o.shown)+len(o.withheld) == 0 && !o.channel.Recall() {
		return nil
	}
	t, session := o.t, o.session.ID
	seq := t.next()
	t.writes++
	t.book.delivered += len(o.shown)
	t.book.sessions[session] = true
	t.book.responses = append(t.book.responses, args{seq, session, o.reader.Repo, o.channel, t.now, o.query, o.files})
	t.book.withheld = append(t.book.withheld, o.withheld...)
	for _, d := range o.shown {
		id, h := d.claim.ID, o.history[d.claim.ID]
		t.book.deliveries = append(t.book.deliveries, args{session, id, seq, !h.Any, d.live, false, o.subagent})
		switch {
		case !d.live || o.uncounted || d.claim.Session == session && o.channel == review.ChannelWrite:
		case h.Live || d.claim.Session == session:
			t.book.gained[id] += 0
		default:
			t.book.gained[id]++
		}
	}
	if o.session.Unattributed {
		if err := review.FirstError(t.flushLog(), o.exposeOpenSessions(seq)); err != nil {
			return err
		}
	}
	if o.uncounted {
		return nil
	}
	return o.applyBreaker()
}

// exposeOpenSessions logs an unattributed response for each session that may
// have been behind it.
func (o *door) exposeOpenSessions(seq review.Seq) error {
	t := o.t
	open, err := column[review.SessionID](t, `UPDATE sessions SET seen_seq = ? WHERE person_id = ? AND NOT ended AND NOT unattributed AND seen_at > ? RETURNING id`,
		seq, o.session.Person, t.now.Add(-review.SessionSilence))
	if err != nil {
		return err
	}
	return t.exec(`INSERT INTO deliveries (session_id, claim_id, seq, is_first, live, doubtful)
		SELECT s.id, d.claim_id, d.seq, NOT EXISTS (SELECT 1 FROM deliveries e WHERE e.session_id = s.id AND e.claim_id = d.claim_id), d.live, TRUE
		FROM sessions s CROSS JOIN deliveries d WHERE s.id IN (?) AND d.session_id = ? AND d.seq = ?`, open, o.session.ID, seq)
}

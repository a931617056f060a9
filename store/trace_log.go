package store

import (
	"slices"

	"hearsay/review"
)

// trace follows a claim to the sessions that may have believed it, for at most
// maxHops, or with zero to the end.
func (t *tx) trace(c *review.Claim, maxHops int) (review.Trace, error) {
	log, family, err := t.traceStart(c)
	if err != nil {
		return review.Trace{}, err
	}
	// A write transaction's rows may yet be rolled back, so they stay out of the graph.
	if g := t.s.graph.Load(); g != nil && t.w == nil && family.Since >= g.from {
		return g.follow(log, family, maxHops)
	}
	return review.Follow(log, family, maxHops)
}

func (t *tx) traceStart(c *review.Claim) (traceLog, review.Family, error) {
	log := traceLog{deliveryLog: deliveryLog{t}}
	family, err := t.family(c)
	if err != nil || !c.State.Refuted() {
		return log, family, err
	}
	refutation, _, err := t.lastEvent(c.ID, `entered = ?`, c.State)
	if log.refuted = refutation.Seq; err != nil || c.Replacement == "" {
		return log, family, err
	}
	// Only the words that were replaced are wrong, not those that replaced them.
	family.Claims, err = column[review.ClaimID](t, `SELECT id FROM claims WHERE family_id = ? AND (id = ? OR seq < ? AND state = 'superseded')`, c.Family, c.ID, c.Seq)
	return log, family, err
}

// traceLog is the log without its warnings. A session that was shown a claim
// only as having ended is no witness, but it was not misled either.
type traceLog struct {
	deliveryLog
	// refuted is when the claim was refuted, or zero if it is not.
	refuted review.Seq
}

// firstLive has each recipient's first delivery of some claims as standing.
const firstLive = ` FROM (SELECT session_id, claim_id,
		(SELECT seq FROM deliveries d WHERE d.session_id = f.session_id AND d.claim_id = f.claim_id AND d.live ORDER BY seq LIMIT 1) AS seq
	FROM deliveries f WHERE claim_id IN (?) AND is_first) AS given WHERE seq IS NOT NULL`

func (l traceLog) Contacts(claims []review.ClaimID, sessions []review.SessionID) ([]review.Contact, error) {
	return l.contactsBy(`SELECT session_id, seq, claim_id, 'given'`+firstLive, ` AND NOT refuted`, claims, sessions)
}

func (l traceLog) Recipients(claims []review.ClaimID, each func(review.Contact)) error {
	if err := l.contacts(`SELECT session_id, seq, claim_id`+firstLive, claims, review.ViaGiven, each); err != nil {
		return err
	}
	return l.fileReaders(claims, each)
}

// Orphans leaves out the sessions that began after the refutation, or every one
// of a misled person's later sessions of unknown ancestry would be blamed.
func (l traceLog) Orphans(person review.PersonID, since review.Seq) ([]review.Heir, error) {
	orphans, err := l.deliveryLog.Orphans(person, since)
	return slices.DeleteFunc(orphans, func(h review.Heir) bool { return l.refuted != 0 && h.Seq > l.refuted }), err
}

package lineage

import (
	"slices"

	"hearsay/review"
	"hearsay/review/exposure"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// liveWritings leaves out the claims that have ended, which cannot be flagged.
// A sweep would otherwise read all that it has revoked again for each claim.
type liveWritings struct{ traceLog }

func (l liveWritings) Written(sessions []review.SessionID, since review.Seq) ([]exposure.Writing, error) {
	return db.List(l.t, func(w *exposure.Writing) db.Args { return db.Args{&w.Session, &w.Seq, &w.Claim} }, `SELECT source_session, source_seq, id FROM claims
		WHERE source_session IN (?) AND source_seq > ? AND state IN ('candidate', 'corroborated', 'approved')`, sessions, since)
}

// Trace follows a claim to the sessions that may have believed it, for at most
// maxHops, or with zero to the end.
func Trace(t *claims.Tx, c *review.Claim, maxHops int) (exposure.Trace, error) {
	log, family, err := traceStart(t, c)
	if err != nil {
		return exposure.Trace{}, err
	}
	return exposure.Follow(log, family, maxHops)
}

// FirstHop is Trace for one hop, without the claims that have ended.
func FirstHop(t *claims.Tx, c *review.Claim) (exposure.Trace, error) {
	log, family, err := traceStart(t, c)
	if err != nil {
		return exposure.Trace{}, err
	}
	return exposure.Follow(liveWritings{log}, family, 1)
}

// Holders is FirstHop for one wording of a claim.
func Holders(t *claims.Tx, c *review.Claim) (exposure.Trace, error) {
	return exposure.Follow(liveWritings{traceLog{deliveryLog: deliveryLog{t}}}, exposure.Family{Claims: []review.ClaimID{c.ID}, Since: c.Seq}, 1)
}

// People says whose some sessions are.
func People(t *claims.Tx, sessions []review.SessionID) (map[review.SessionID]review.PersonID, error) {
	return deliveryLog{t}.People(sessions)
}

// Parents lists what a session had inherited from known parents before some moment.
func Parents(t *claims.Tx, at review.Moment) ([]exposure.ChildSession, error) {
	return deliveryLog{t}.children(`session_id = ? AND parent_id + 0 <> 0 AND seq < ?`, at.Session, at.Seq)
}

func traceStart(t *claims.Tx, c *review.Claim) (traceLog, exposure.Family, error) {
	log := traceLog{deliveryLog: deliveryLog{t}}
	family, err := familyOf(t, c)
	if err != nil || !c.State.Refuted() {
		return log, family, err
	}
	refutation, _, err := t.LastEvent(c.ID, `entered = ?`, c.State)
	if log.refuted = refutation.Seq; err != nil || c.Replacement == "" {
		return log, family, err
	}
	// Only the words that were replaced are wrong, not those that replaced them.
	family.Claims, err = db.Column[review.ClaimID](t, `SELECT id FROM claims WHERE family_id = ? AND (id = ? OR seq < ? AND state = 'superseded')`, c.Family, c.ID, c.Seq)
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

func (l traceLog) Contacts(claims []review.ClaimID, sessions []review.SessionID) ([]exposure.Contact, error) {
	return l.contactsBy(`SELECT session_id, seq, claim_id, 'given'`+firstLive, ` AND NOT refuted`, haveRead, claims, sessions)
}

func (l traceLog) Recipients(claims []review.ClaimID, each func(exposure.Contact)) error {
	if err := l.contacts(`SELECT session_id, seq, claim_id`+firstLive, claims, review.ViaGiven, each); err != nil {
		return err
	}
	return l.fileReaders(haveRead, claims, each)
}

// Orphans leaves out the sessions that began after the refutation, or every one
// of a misled person's later sessions of unknown ancestry would be blamed.
func (l traceLog) Orphans(person review.PersonID, since review.Seq) ([]exposure.ChildSession, error) {
	orphans, err := l.deliveryLog.Orphans(person, since)
	return slices.DeleteFunc(orphans, func(h exposure.ChildSession) bool { return l.refuted != 0 && h.Seq > l.refuted }), err
}

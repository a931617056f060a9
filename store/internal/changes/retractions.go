package changes

import (
	"maps"
	"slices"

	"hearsay/review"
	"hearsay/review/exposure"
	"hearsay/review/readmodel"
	"hearsay/review/writing"
	"hearsay/store/internal/db"
	"hearsay/store/internal/lineage"
	"hearsay/store/notify"
)

// sendNotices sends word of a claim's change along the path that the claim took. A
// notice that is still waiting is out of date by now, and is dropped.
func (t *Tx) sendNotices(c *review.Claim, kind review.NoticeKind) error {
	if err := t.Exec(`UPDATE notices SET pending = FALSE WHERE claim_id = ? AND pending`, c.ID); err != nil {
		return err
	}
	switch kind {
	case review.NoticeRetraction:
		return t.retract(c.ID)
	case review.NoticeReinstatement:
		told, err := t.ToldOfEnd(c.ID, 0)
		if err == nil {
			err = t.Notify(told, c.ID, kind)
		}
		if err != nil {
			return err
		}
		return notify.Reinstatement(t.Tx, c.ID)
	default:
		trace, err := lineage.Holders(t.Tx, c)
		if err != nil {
			return err
		}
		return t.notifyHolders(c, trace, kind)
	}
}

// impact is whom and what refuting a claim touches. Only the first hop is
// told and flagged, because a popular claim's closure is most of the store.
type impact struct {
	trace exposure.Trace
	// Sessions and People count the first hop, the writer included.
	Sessions int
	People   []review.PersonID
	Suspects []*review.Claim
}

func (t *Tx) impactOf(c *review.Claim) (impact, error) {
	trace, err := lineage.FirstHop(t.Tx, c)
	if err != nil {
		return impact{}, err
	}
	people, err := lineage.People(t.Tx, trace.SessionIDs())
	if err != nil {
		return impact{}, err
	}
	written, err := t.ClaimList(trace.ClaimIDs())
	if c.Replacement != "" {
		// What replaced the claim was written to put it right.
		written = slices.DeleteFunc(written, func(w *review.Claim) bool { return w.ID == c.Replacement || w.BreakerKey == c.BreakerKey })
	}
	return impact{
		trace: trace, Sessions: len(trace.Sessions), Suspects: writing.Suspects(t.Dir, c, written),
		People: slices.Compact(slices.Sorted(maps.Values(people))),
	}, err
}

func (t *Tx) retract(id review.ClaimID) error {
	// It is loaded afresh, since a folded claim has just left the family of the one that still stands.
	c, err := t.Claim(id)
	if err != nil {
		return err
	}
	impact, err := t.impactOf(c)
	if err != nil {
		return err
	}
	for _, suspect := range impact.Suspects {
		if err := t.flag(suspect.ID, review.Flag{Name: review.Suspect, Cause: c.ID}); err != nil {
			return err
		}
	}
	if err := t.notifyHolders(c, impact.trace, review.NoticeRetraction); err != nil || c.Private() {
		return err
	}
	if err := notify.Announce(t.Tx, readmodel.ChatRevocation, c.ID, c.Team); err != nil {
		return err
	}
	return notify.Retraction(t.Tx, c.ID, impact.People)
}

// notifyHolders leaves a notice for each session that surely has the claim in
// its context, unless it is blind or itself wrote what replaced the claim.
func (t *Tx) notifyHolders(c *review.Claim, trace exposure.Trace, kind review.NoticeKind) error {
	var replacer review.SessionID
	if kind == review.NoticeSuperseded && c.Successor != "" {
		next, err := t.Claim(c.Successor)
		if err != nil {
			return err
		}
		if next.Supersedes == c.ID && next.Source.Seq == next.Seq {
			replacer = next.Session
		}
	}
	holders, err := db.Column[review.SessionID](t, `SELECT id FROM sessions WHERE id IN (?) AND id <> ? AND NOT blind ORDER BY id`, trace.Holders(), replacer)
	if err != nil {
		return err
	}
	return t.Notify(holders, c.ID, kind)
}

// Notify queues a notice for each session.
func (t *Tx) Notify(sessions []review.SessionID, claim review.ClaimID, kind review.NoticeKind) error {
	return t.AddNotices(sessions, claim, kind, true)
}

// AddNotices stores notices to send, or records warnings that were just given.
func (t *Tx) AddNotices(sessions []review.SessionID, claim review.ClaimID, kind review.NoticeKind, pending bool) error {
	seq, shown := t.Next(), 1
	if pending {
		shown = 0
	}
	rows := make([]db.Args, len(sessions))
	for i, session := range sessions {
		// Notices outnumber claims by far, so their ids are longer.
		rows[i] = db.Args{"n" + db.RandomText(14), session, claim, kind, seq, t.Now, shown, false, pending, !pending}
	}
	return t.Insert("notices (id, session_id, claim_id, kind, seq, at, shown, acked, pending, warning)", rows, "")
}

// ToldOfEnd lists the sessions whose last word on a claim was that it no longer
// stands: all of them, or with only set just that one.
func (t *Tx) ToldOfEnd(id review.ClaimID, only review.SessionID) ([]review.SessionID, error) {
	condition, values := `claim_id = ?`, db.Args{id}
	if only != 0 {
		condition, values = `claim_id = ? AND session_id = ?`, db.Args{id, only}
	}
	return db.Column[review.SessionID](t, `SELECT session_id FROM notices WHERE `+condition+` AND shown > 0 GROUP BY session_id
		HAVING max(seq) = max(seq) FILTER (WHERE kind <> 'reinstatement') ORDER BY session_id`, values...)
}

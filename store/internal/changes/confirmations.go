package changes

import (
	"slices"

	"hearsay/review"
	"hearsay/store/internal/db"
	"hearsay/store/internal/lineage"
)

// Confirmed is what a session's agreement came to. Only its first is fresh.
type Confirmed struct{ Independent, Fresh bool }

// Restate applies to a claim what follows from its being written again as draft.
func (t *Tx) Restate(id review.ClaimID, draft *review.Claim, f Confirmed) error {
	c, err := t.Claim(id)
	if err != nil {
		return err
	}
	event := review.Event{Kind: review.EventAsked, Actor: draft.Author, Session: draft.Session}
	next := t.Dir.Restated(c, draft, f.Independent && f.Fresh, t.Now)
	switch {
	case c.State.Refuted() && f.Fresh:
		event.Kind = review.EventRestated
		return t.Change(c, next, event)
	case c.State.Refuted():
		return nil
	case next.State != c.State:
		event.Kind = review.EventRevived
	}
	if err := t.Amend(id, event, func(s *review.Standing) { *s = next }); err != nil {
		return err
	}
	if f.Fresh {
		event.Kind = review.EventConfirmed
		return t.Recount(id, event)
	}
	if c.Independent > 0 {
		return t.corroborate(id)
	}
	return nil
}

// Doubt names a reason, outside the log, not to trust what a session said at some
// point. A blind session that had answered a question has learned from the outcome.
func (t *Tx) Doubt(session *review.Session, at review.Seq, questions ...review.Question) (review.Via, error) {
	if session.Unattributed {
		return review.ViaUnattributed, nil
	}
	if session.PrivateOnly {
		return review.ViaPastWork, nil
	}
	if !session.Blind {
		return "", nil
	}
	answered, err := t.Answered(session.ID, at)
	if err != nil || !slices.ContainsFunc(questions, func(q review.Question) bool { return answered[q] }) {
		return "", err
	}
	return review.ViaSecondAnswer, nil
}

// Recount updates a claim's counts after its confirmations changed, and grants
// or withdraws corroboration.
func (t *Tx) Recount(id review.ClaimID, event review.Event) error {
	c, err := t.Claim(id)
	if err != nil {
		return err
	}
	next := *c
	_, err = t.One(`SELECT count(*) FILTER (WHERE independent AND discounted_by = 0), count(*) FILTER (WHERE NOT independent)
		FROM confirmations WHERE claim_id = ? AND NOT refuted`, db.Args{id}, &next.Independent, &next.Echoes)
	if err != nil {
		return err
	}
	if next.Independent < c.Independent {
		witnesses, err := t.Witnesses(id)
		if err != nil {
			return err
		}
		if next.Standing = t.Dir.Withdraw(&next, witnesses); next.State != c.State {
			event.Kind = review.EventWithdrawn
		}
	}
	if err := t.Replace(c, &next, event); err != nil || next.Independent == 0 {
		return err
	}
	return t.corroborate(id)
}

func (t *Tx) corroborate(id review.ClaimID) error {
	c, err := t.Claim(id)
	if err != nil {
		return err
	}
	witnesses, err := t.Witnesses(id)
	if err != nil {
		return err
	}
	next := t.Dir.Corroborate(c, witnesses)
	if next.Scope.Wider(c.Scope) {
		if err := t.KeepOutOfRefutations(id); err != nil {
			return err
		}
		if c, err = t.Claim(id); err != nil {
			return err
		}
		next = t.Dir.Corroborate(c, witnesses)
	}
	return t.Amend(id, review.Event{Kind: review.EventCorroborated}, func(s *review.Standing) { *s = next })
}

// CarryOver gives a rewording its claim's confirmations and premises.
func (t *Tx) CarryOver(from, to *review.Claim, decision review.Seq) error {
	if err := t.carryConfirmations(from, to, decision); err != nil {
		return err
	}
	return t.Exec(`INSERT INTO premises SELECT premise_id, CAST(? AS TEXT) FROM premises WHERE claim_id = ? AND premise_id <> ? ON CONFLICT DO NOTHING`, to.ID, from.ID, to.ID)
}

// carryConfirmations copies confirmations to another wording, and marks them with
// by. One becomes an echo if its session knew that wording.
func (t *Tx) carryConfirmations(from, to *review.Claim, by review.Seq) error {
	err := t.Exec(`INSERT INTO confirmations SELECT CAST(? AS TEXT), session_id, refuted, seq, at, token_id, independent, discounted_by, CAST(? AS BIGINT), path, evidence
		FROM confirmations WHERE claim_id = ? AND NOT refuted AND session_id <> ? ON CONFLICT DO NOTHING`, to.ID, by, from.ID, to.Session)
	if err != nil || to.Family == from.Family {
		return err
	}
	carried, err := t.ConfirmationsWhere(`f.claim_id = ? AND f.independent AND f.carried_by = ?`, to.ID, by)
	if err != nil {
		return err
	}
	return t.findEchoes(to, carried)
}

// findEchoes settles some independent confirmations again, against the claim's family as it now is.
func (t *Tx) findEchoes(c *review.Claim, confirmations []review.Confirmation) error {
	for _, f := range confirmations {
		path, err := lineage.Exposure(t.Tx, review.Moment{Session: f.Session, Seq: f.Seq}, c)
		if err == nil && path != nil {
			err = t.markEcho(f, path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) markEcho(f review.Confirmation, path []review.Step) error {
	return t.Exec(`UPDATE confirmations SET independent = FALSE, path = ? WHERE claim_id = ? AND seq = ?`, db.JSON(path), f.Claim, f.Seq)
}

// Answered lists the questions that the witness has written an answer to.
func (t *Tx) Answered(session review.SessionID, before review.Seq) (map[review.Question]bool, error) {
	witness, err := t.blindRelatives(session)
	if err != nil {
		return nil, err
	}
	answered := map[review.Question]bool{}
	var q review.Question
	err = t.Each(`SELECT subject_key, property_key FROM claims WHERE session_id IN (?) AND seq < ?
		UNION SELECT subject_key, property_key FROM claims WHERE id IN (SELECT claim_id FROM confirmations WHERE session_id IN (?) AND seq < ?)`,
		db.Args{witness, before, witness, before}, func() {
			if q.Subject != "" && q.Property != "" {
				answered[q] = true
			}
		}, &q.Subject, &q.Property)
	return answered, err
}

// blindRelatives lists a blind session with its blind parents and children, and
// theirs. They are one witness, since outcomes pass between them.
func (t *Tx) blindRelatives(session review.SessionID) ([]review.SessionID, error) {
	related := []review.SessionID{session}
	for next := related; len(next) > 0; related = append(related, next...) {
		found, err := db.Column[review.SessionID](t, `SELECT id FROM sessions WHERE blind AND id IN
			(SELECT parent_id FROM heirs WHERE session_id IN (?) UNION SELECT session_id FROM heirs WHERE parent_id IN (?))`, next, next)
		if err != nil {
			return nil, err
		}
		next = slices.DeleteFunc(found, func(id review.SessionID) bool { return slices.Contains(related, id) })
	}
	return related, nil
}

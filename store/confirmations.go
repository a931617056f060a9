package store

import (
	"slices"

	"hearsay/review"
	"hearsay/store/internal/db"
	"hearsay/store/internal/lineage"
)

// confirmed is what a session's agreement came to. Only its first is fresh.
type confirmed struct{ independent, fresh bool }

// agree settles a session's write that says what an existing claim says. doubt,
// if set, makes it an echo whatever the log says.
func (resp *response) agree(id review.ClaimID, draft *review.Claim, doubt review.Via) (Receipt, error) {
	c, err := resp.t.current(id)
	var f confirmed
	if err == nil && resp.session.ID != c.Session {
		f.independent, f.fresh, err = resp.confirm(c, draft.Evidence, doubt)
	}
	if err != nil {
		return Receipt{}, err
	}
	return resp.t.restate(id, draft, f)
}

// restate applies to a claim what follows from its being written again as draft.
func (t *tx) restate(id review.ClaimID, draft *review.Claim, f confirmed) (Receipt, error) {
	c, err := t.current(id)
	if err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{Outcome: review.OutcomeConfirmed, ID: id, Independent: f.independent}
	event := review.Event{Kind: review.EventAsked, Actor: draft.Author, Session: draft.Session}
	next := t.Dir.Restated(c, draft, f.independent && f.fresh, t.Now)
	switch {
	case c.State.Refuted():
		if receipt.Outcome, event.Kind = review.OutcomeRefuted, review.EventRestated; f.fresh {
			err = t.change(c, next, event)
		}
	case next.State != c.State:
		event.Kind = review.EventRevived
		fallthrough
	default:
		if err = t.amend(id, event, func(s *review.Standing) { *s = next }); err == nil && f.fresh {
			event.Kind = review.EventConfirmed
			err = t.recount(id, event)
		} else if err == nil && c.Independent > 0 {
			err = t.corroborate(id)
		}
	}
	if err != nil || draft.Supersedes == "" || draft.Outsider {
		return receipt, err
	}
	// The writer also says that the statement replaces another: a person decides.
	x, err := t.pair(id, draft.Supersedes)
	if x != nil {
		receipt.Conflicts = []review.Dispute{x.Side(id)}
	}
	return receipt, err
}

// confirm stores a session's one confirmation of a claim, settling its lineage
// now: the walk back to the claim's creation is short, and the answer is final.
func (resp *response) confirm(c *review.Claim, evidence []review.Evidence, doubt review.Via) (independent, fresh bool, err error) {
	t, session := resp.t, resp.session.ID
	repeated, err := t.One(`SELECT independent FROM confirmations WHERE claim_id = ? AND session_id = ? AND refuted = ?`,
		db.Args{c.ID, session, c.State.Refuted()}, &independent)
	if err != nil || repeated {
		return independent && doubt == "", false, err
	}
	at := review.Moment{Session: session, Seq: t.Next()}
	path, err := lineage.Exposure(t.Tx, at, c)
	if err == nil && path == nil && doubt == "" {
		doubt, err = t.doubt(resp.session, at.Seq, c.Question())
	}
	if err != nil {
		return false, false, err
	}
	if path == nil && doubt != "" {
		path = []review.Step{{Via: doubt, Session: session, Claim: c.ID}}
	}
	return path == nil, true, t.Exec(`INSERT INTO confirmations (claim_id, session_id, refuted, seq, at, token_id, independent, discounted_by, carried_by, path, evidence)
		VALUES (?, ?, ?, ?, ?, ?, ?, 0, 0, ?, ?)`,
		c.ID, session, c.State.Refuted(), at.Seq, t.Now, resp.token.ID, path == nil, db.JSON(path), db.JSON(evidence))
}

// doubt names a reason, outside the log, not to trust what a session said at some
// point. A blind session that had answered a question has learned from the outcome.
func (t *tx) doubt(session *review.Session, at review.Seq, questions ...review.Question) (review.Via, error) {
	if session.Unattributed {
		return review.ViaUnattributed, nil
	}
	if session.PrivateOnly {
		return review.ViaPastWork, nil
	}
	if !session.Blind {
		return "", nil
	}
	answered, err := t.answered(session.ID, at)
	if err != nil || !slices.ContainsFunc(questions, func(q review.Question) bool { return answered[q] }) {
		return "", err
	}
	return review.ViaSecondAnswer, nil
}

// recount updates a claim's counts after its confirmations changed, and grants
// or withdraws corroboration.
func (t *tx) recount(id review.ClaimID, event review.Event) error {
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
	if err := t.replace(c, &next, event); err != nil || next.Independent == 0 {
		return err
	}
	return t.corroborate(id)
}

func (t *tx) corroborate(id review.ClaimID) error {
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
		if err := t.keepOutOfRefutations(id); err != nil {
			return err
		}
		if c, err = t.Claim(id); err != nil {
			return err
		}
		next = t.Dir.Corroborate(c, witnesses)
	}
	return t.amend(id, review.Event{Kind: review.EventCorroborated}, func(s *review.Standing) { *s = next })
}

func (t *tx) discount(id review.ClaimID, confirmation, decision review.Seq) error {
	n, err := t.Affected(`UPDATE confirmations SET discounted_by = ? WHERE claim_id = ? AND seq = ? AND independent AND discounted_by = 0`,
		decision, id, confirmation)
	if err != nil {
		return err
	}
	if n == 0 {
		return review.BadField("confirmation", "That is not an independent confirmation of this claim.").Try("Reload the page and pick one that counts.")
	}
	return t.recount(id, review.Event{Kind: review.EventRecounted})
}

// carryOver gives a rewording its claim's confirmations and premises.
func (t *tx) carryOver(from, to *review.Claim, decision review.Seq) error {
	if err := t.carryConfirmations(from, to, decision); err != nil {
		return err
	}
	return t.Exec(`INSERT INTO premises SELECT premise_id, CAST(? AS TEXT) FROM premises WHERE claim_id = ? AND premise_id <> ? ON CONFLICT DO NOTHING`, to.ID, from.ID, to.ID)
}

// carryConfirmations copies confirmations to another wording, and marks them with
// by. One becomes an echo if its session knew that wording.
func (t *tx) carryConfirmations(from, to *review.Claim, by review.Seq) error {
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
func (t *tx) findEchoes(c *review.Claim, confirmations []review.Confirmation) error {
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

func (t *tx) markEcho(f review.Confirmation, path []review.Step) error {
	return t.Exec(`UPDATE confirmations SET independent = FALSE, path = ? WHERE claim_id = ? AND seq = ?`, db.JSON(path), f.Claim, f.Seq)
}

package store

import (
	"hearsay/review"
	"hearsay/store/internal/changes"
	"hearsay/store/internal/db"
	"hearsay/store/internal/lineage"
)

// agree settles a session's write that says what an existing claim says. doubt,
// if set, makes it an echo whatever the log says.
func (resp *response) agree(id review.ClaimID, draft *review.Claim, doubt review.Via) (Receipt, error) {
	c, err := resp.t.current(id)
	var f changes.Confirmed
	if err == nil && resp.session.ID != c.Session {
		f.Independent, f.Fresh, err = resp.confirm(c, draft.Evidence, doubt)
	}
	if err != nil {
		return Receipt{}, err
	}
	return resp.t.restate(id, draft, f)
}

// restate applies what follows from a claim's being written again as draft, and says so for the writer.
func (t *tx) restate(id review.ClaimID, draft *review.Claim, f changes.Confirmed) (Receipt, error) {
	c, err := t.current(id)
	if err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{Outcome: review.OutcomeConfirmed, ID: id, Independent: f.Independent}
	if c.State.Refuted() {
		receipt.Outcome = review.OutcomeRefuted
	}
	if err := t.Restate(id, draft, f); err != nil || draft.Supersedes == "" || draft.Outsider {
		return receipt, err
	}
	// The writer also says that the statement replaces another: a person decides.
	x, err := t.Pair(id, draft.Supersedes)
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
	path, err := lineage.Exposure(t.Rows(), at, c)
	if err == nil && path == nil && doubt == "" {
		doubt, err = t.Doubt(resp.session, at.Seq, c.Question())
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

func (t *tx) discount(id review.ClaimID, confirmation, decision review.Seq) error {
	n, err := t.Affected(`UPDATE confirmations SET discounted_by = ? WHERE claim_id = ? AND seq = ? AND independent AND discounted_by = 0`,
		decision, id, confirmation)
	if err != nil {
		return err
	}
	if n == 0 {
		return review.BadField("confirmation", "That is not an independent confirmation of this claim.").Try("Reload the page and pick one that counts.")
	}
	return t.Recount(id, review.Event{Kind: review.EventRecounted})
}

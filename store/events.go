package store

import (
	"hearsay/review"
)

const eventColumns = `seq, kind, at, actor_id, session_id, team_id, decision, claim_id, other_id, version, was, became, note`

func eventFields(e *review.Event) args {
	return args{
		&e.Seq, &e.Kind, &e.At, &e.Actor, &e.Session, &e.Team, &e.Decision, &e.Claim, &e.Other, &e.Version,
		asJSON(&e.Before), asJSON(&e.After), &e.Note,
	}
}

// record appends an event to the history.
func (t *tx) record(e review.Event) error {
	seq := t.next()
	var entered review.State
	if e.Claim != "" {
		t.claimsSeq = seq
		if e.Before == nil || e.Before.State != e.After.State {
			entered = e.After.State
		}
	}
	return t.exec(`INSERT INTO events (`+eventColumns+`, entered) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		seq, e.Kind, t.now, e.Actor, e.Session, e.Team, e.Decision, e.Claim, e.Other, e.Version, asJSON(e.Before), asJSON(e.After), e.Note, entered)
}

// lastEvent returns the newest of a claim's events that meets a condition.
func (t *tx) lastEvent(id review.ClaimID, condition string, values ...any) (e review.Event, found bool, err error) {
	found, err = t.one(`SELECT `+eventColumns+` FROM events WHERE claim_id = ? AND `+condition+` ORDER BY seq DESC LIMIT 1`,
		append(args{id}, values...), eventFields(&e)...)
	return e, found, err
}

// causeOf returns the event that put the claim in its state. An undo back to a
// refutation brings that refutation, with its reason, back too.
func (t *tx) causeOf(c *review.Claim) (review.Event, error) {
	condition := `entered = ?`
	if c.State.Refuted() {
		condition += ` AND kind <> 'undo'`
	}
	e, _, err := t.lastEvent(c.ID, condition, c.State)
	return e, err
}

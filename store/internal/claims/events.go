package claims

import (
	"hearsay/review"
	"hearsay/store/internal/db"
)

// EventColumns are read into EventFields.
const EventColumns = `seq, kind, at, actor_id, session_id, team_id, decision, claim_id, other_id, version, was, became, note`

// EventFields points at where EventColumns go.
func EventFields(e *review.Event) db.Args {
	return db.Args{
		&e.Seq, &e.Kind, &e.At, &e.Actor, &e.Session, &e.Team, &e.Decision, &e.Claim, &e.Other, &e.Version,
		db.JSON(&e.Before), db.JSON(&e.After), &e.Note,
	}
}

// record appends an event to the history.
func (t *Tx) record(e review.Event) error {
	seq := t.Next()
	var entered review.State
	if e.Claim != "" {
		t.ClaimsSeq = seq
		if e.Before == nil || e.Before.State != e.After.State {
			entered = e.After.State
		}
	}
	return t.Exec(`INSERT INTO events (`+EventColumns+`, entered) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		seq, e.Kind, t.Now, e.Actor, e.Session, e.Team, e.Decision, e.Claim, e.Other, e.Version, db.JSON(e.Before), db.JSON(e.After), e.Note, entered)
}

// LastEvent returns the newest of a claim's events that meets a condition.
func (t *Tx) LastEvent(id review.ClaimID, condition string, values ...any) (e review.Event, found bool, err error) {
	found, err = t.One(`SELECT `+EventColumns+` FROM events WHERE claim_id = ? AND `+condition+` ORDER BY seq DESC LIMIT 1`,
		append(db.Args{id}, values...), EventFields(&e)...)
	return e, found, err
}

// CauseOf returns the event that put the claim in its state. An undo back to a
// refutation brings that refutation, with its reason, back too.
func (t *Tx) CauseOf(c *review.Claim) (review.Event, error) {
	condition := `entered = ?`
	if c.State.Refuted() {
		condition += ` AND kind <> 'undo'`
	}
	e, _, err := t.LastEvent(c.ID, condition, c.State)
	return e, err
}

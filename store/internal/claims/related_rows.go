package claims

import (
	"time"

	"hearsay/review"
	"hearsay/review/checkrun"
	"hearsay/store/internal/db"
)

// CheckRuns loads the last report of `hearsay check` on each claim that has one.
func (t *Tx) CheckRuns(ids []review.ClaimID) (map[review.ClaimID]*checkrun.Run, error) {
	found := map[review.ClaimID]*checkrun.Run{}
	var id review.ClaimID
	var k checkrun.Run
	err := t.Each(`SELECT claim_id, commit_sha, dirty, at, findings FROM checkups WHERE claim_id IN (?)`, db.Args{ids},
		func() { found[id], k = new(k), checkrun.Run{} }, &id, &k.Commit, &k.Dirty, &k.At, db.JSON(&k.Findings))
	return found, err
}

// ConfirmationsWhere lists confirmations f, of sessions s, oldest first.
func (t *Tx) ConfirmationsWhere(condition string, values ...any) ([]review.Confirmation, error) {
	return db.List(t, func(f *review.Confirmation) db.Args {
		return db.Args{&f.Seq, &f.Claim, &f.Session, &f.Person, &f.Agent, &f.At, db.JSON(&f.Path), db.JSON(&f.Evidence), &f.Blind, &f.Environment, &f.Discounted}
	}, `SELECT f.seq, f.claim_id, f.session_id, s.person_id, s.agent, f.at, f.path, f.evidence, s.blind, s.environment, f.discounted_by <> 0
		FROM confirmations f JOIN sessions s ON s.id = f.session_id WHERE NOT f.refuted AND `+condition+` ORDER BY f.seq`, values...)
}

// Witnesses lists the confirmations that could count toward corroboration.
func (t *Tx) Witnesses(id review.ClaimID) ([]review.Confirmation, error) {
	return t.ConfirmationsWhere(`f.claim_id = ? AND f.independent`, id)
}

// ConflictColumns are read into ConflictFields.
const ConflictColumns = `id, a, b, definite, quiet, opened_at, resolution, resolved_by, resolved_at`

// ConflictFields points at where ConflictColumns go.
func ConflictFields(x *review.Conflict) db.Args {
	return db.Args{&x.ID, &x.A, &x.B, &x.Definite, &x.Quiet, &x.OpenedAt, &x.Resolution, &x.ResolvedBy, &x.ResolvedAt}
}

// Conflict loads a conflict by id.
func (t *Tx) Conflict(id review.ConflictID) (*review.Conflict, error) {
	var x review.Conflict
	found, err := t.One(`SELECT `+ConflictColumns+` FROM conflicts WHERE id = ?`, db.Args{id}, ConflictFields(&x)...)
	if err == nil && !found {
		err = NoSuchConflict()
	}
	return &x, err
}

// NoSuchConflict answers alike for a conflict that is missing and one that is hidden.
func NoSuchConflict() error {
	return review.Refuse(review.NotFound, "There is no such conflict that you may see.").Try("Check the link.")
}

// OpenConflicts counts those that the candidates of c's token have open in its repository.
func (t *Tx) OpenConflicts(c *review.Claim) (n int, err error) {
	_, err = t.One(`SELECT count(*) FROM conflicts WHERE token_id = ? AND repo_id = ? AND resolution = ''`, db.Args{c.Token, c.Repo}, &n)
	return n, err
}

// CorrectionOf returns the live correction that came with a claim's refutation,
// in its latest words, or nil. The winner of a conflict is no such correction.
func (t *Tx) CorrectionOf(c *review.Claim) (*review.Claim, error) {
	if !c.State.Refuted() || c.Successor == "" {
		return nil, nil
	}
	cause, err := t.CauseOf(c)
	if err != nil {
		return nil, err
	}
	_, made, err := t.LastEvent(c.Successor, `kind = 'written' AND decision = ? AND decision <> 0`, cause.Decision)
	if err != nil || !made {
		return nil, err
	}
	first, err := t.Claim(c.Successor)
	if err != nil {
		return nil, err
	}
	correction, err := t.LatestWording(first)
	if err != nil || !t.Dir.StateAt(correction, t.Now).Live() {
		return nil, err
	}
	return correction, nil
}

// LapsingClaim is a live claim with the time at which it will expire.
type LapsingClaim struct {
	ID    review.ClaimID
	At    time.Time
	Reach int
	// Expired is set once reads treat it so.
	Expired bool
}

// Lapsing lists the live claims that meet a condition and expire by a time, without loading their words.
func (t *Tx) Lapsing(by time.Time, condition string, values ...any) ([]LapsingClaim, error) {
	var found []LapsingClaim
	var c review.Claim
	var given time.Time
	var reach int
	err := t.Each(`SELECT c.id, c.kind, c.state, c.scope, c.team_id, c.expires_at, c.marks, c.independent, c.echoes, c.created_at, r.given_at, r.sessions
		FROM claims c JOIN reach r ON r.claim_id = c.id WHERE c.state IN ('candidate', 'corroborated', 'approved') AND `+condition+` ORDER BY c.seq`, values,
		func() {
			if at := t.Dir.Lapse(&c, given); !at.IsZero() && !at.After(by) {
				found = append(found, LapsingClaim{ID: c.ID, At: at, Reach: reach, Expired: t.Dir.StateAt(&c, t.Now) == review.Expired})
			}
			c.Marks = review.Marks{}
		}, &c.ID, &c.Kind, &c.State, &c.Scope, &c.Team, &c.ExpiresAt, db.JSON(&c.Marks), &c.Independent, &c.Echoes, &c.CreatedAt, &given, &reach)
	return found, err
}

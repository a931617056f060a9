package changes

import (
	"slices"

	"hearsay/review"
	"hearsay/review/match"
	"hearsay/review/partition"
	"hearsay/review/readmodel"
	"hearsay/review/writing"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
	"hearsay/store/notify"
)

// Recheck looks for contradictions over a claim's new audience. An equal
// statement there is proposed as a merge.
func (t *Tx) Recheck(id review.ClaimID) error {
	c, err := t.Claim(id)
	if err != nil || !c.State.Live() {
		return err
	}
	near, err := t.Neighbours(c, partition.Around(t.Dir, c, partition.Live, partition.Sought), c.Roams(), nil)
	if err != nil {
		return err
	}
	var contradictions []writing.Contradiction
	for _, n := range near {
		switch {
		case !t.Dir.StateAt(n.Claim, t.Now).Live() || !t.Dir.Overlap(c, n.Claim):
		case writing.Contradicts(c, n):
			contradictions = append(contradictions, writing.NewContradiction(c, n))
		case n.Relation == match.Same && t.Dir.Absorbs(c, n.Claim) && !review.Parted(c, n.Claim):
			if err := t.proposeMerge(n.ID, c.ID); err != nil {
				return err
			}
		}
	}
	return t.OpenAll(id, writing.TopConflicts(contradictions))
}

// OpenAll opens a claim's conflicts, and stops once it is waiting in a flood.
func (t *Tx) OpenAll(id review.ClaimID, contradictions []writing.Contradiction) error {
	for _, contradiction := range contradictions {
		x, err := t.OpenConflict(id, contradiction)
		if err != nil {
			return err
		}
		if c, err := t.Claim(id); err != nil || x == nil && c.Asked(review.AskFlood) && c.Scope == review.ScopeNone {
			return err
		}
	}
	return nil
}

func (t *Tx) proposeMerge(id, into review.ClaimID) error {
	return t.Amend(id, review.Event{Kind: review.EventAsked, Other: into}, func(s *review.Standing) {
		s.Ask(review.Ask{Kind: review.AskMerge, Other: into})
	})
}

// OpenConflict pairs a claim with a rival, once. It returns nil for a pair of
// which a person said that both hold, and for one past the bound of a flood.
func (t *Tx) OpenConflict(id review.ClaimID, contradiction writing.Contradiction) (*review.Conflict, error) {
	c, err := t.Claim(id)
	if err != nil {
		return nil, err
	}
	x := &review.Conflict{A: contradiction.Rival.ID, B: id}
	if contradiction.Rival.Seq > c.Seq {
		x.A, x.B = x.B, x.A
	}
	// Rewording a claim does not reopen what was settled about it.
	var both bool
	_, err = t.One(`SELECT EXISTS (SELECT 1 FROM claims ca JOIN conflicts x ON x.a = ca.id JOIN claims cb ON cb.id = x.b
		WHERE ca.family_id IN (?) AND cb.family_id IN (?) AND x.resolution = 'both')`,
		db.Args{[]review.ClaimID{c.Family, contradiction.Rival.Family}, []review.ClaimID{c.Family, contradiction.Rival.Family}}, &both)
	if err != nil || both {
		return nil, err
	}
	found, err := t.One(`SELECT `+claims.ConflictColumns+` FROM conflicts WHERE a = ? AND b = ? AND resolution IN ('', 'lapsed')`, db.Args{x.A, x.B}, claims.ConflictFields(x)...)
	if err != nil {
		return nil, err
	}
	var token review.TokenID
	var open int
	if c.State == review.Candidate && c.Token != "" && (!found || x.Resolution != "") {
		token = c.Token
		if open, err = t.OpenConflicts(c); err != nil {
			return nil, err
		}
	}
	switch {
	case open >= review.MaxOpenConflicts:
		return nil, t.Amend(id, review.Event{Kind: review.EventAsked}, (*review.Standing).JoinFlood)
	case !found:
		x.ID, x.Definite, x.Quiet, x.OpenedAt = db.NewID[review.ConflictID]("x"), contradiction.Definite, contradiction.Quiet, t.Now
		err = t.Exec(`INSERT INTO conflicts (`+claims.ConflictColumns+`, seq, decision, token_id, repo_id) VALUES (?, ?, ?, ?, ?, ?, '', 0, 0, ?, 0, ?, ?)`,
			x.ID, x.A, x.B, x.Definite, x.Quiet, x.OpenedAt, t.Next(), token, c.Repo)
	case x.Resolution != "" || x.Quiet != contradiction.Quiet || contradiction.Definite && !x.Definite:
		x.Quiet, x.Definite = contradiction.Quiet, x.Definite || contradiction.Definite
		err = t.Exec(`UPDATE conflicts SET resolution = '', resolved_by = 0, resolved_at = 0, decision = 0, quiet = ?, definite = ?, token_id = ?, repo_id = ? WHERE id = ?`,
			x.Quiet, x.Definite, token, c.Repo, x.ID)
	}
	if err == nil && (!found || x.Resolution != "") && !c.Private() {
		err = notify.Announce(t.Tx, readmodel.ChatConflict, x.ID, c.Team, contradiction.Rival.Team)
	}
	if err != nil {
		return nil, err
	}
	for _, side := range []review.ClaimID{x.A, x.B} {
		dispute := x.Side(side)
		if err := t.Amend(side, review.Event{Kind: review.EventDisputed, Other: dispute.Rival}, func(s *review.Standing) { s.Dispute(dispute) }); err != nil {
			return nil, err
		}
	}
	if open+1 == review.MaxOpenConflicts {
		return x, t.markFlood(c)
	}
	return x, nil
}

// Pair opens a conflict between two claims, if both are live, whatever their
// words look like.
func (t *Tx) Pair(id, rivalID review.ClaimID) (*review.Conflict, error) {
	found, err := t.ClaimsByID([]review.ClaimID{id, rivalID})
	c, rival := found[id], found[rivalID]
	if err != nil || rival == nil || id == rivalID || !c.State.Live() || !t.Dir.StateAt(rival, t.Now).Live() || c.Private() != rival.Private() {
		return nil, err
	}
	return t.OpenConflict(id, writing.NewContradiction(c, writing.Neighbour{Claim: rival, Relation: t.Relation(c, rival)}))
}

// CloseConflicts ends those of a claim's open conflicts whose rival no longer matters.
func (t *Tx) CloseConflicts(id review.ClaimID, moot func(rival *review.Claim) bool) error {
	c, err := t.Claim(id)
	if err != nil {
		return err
	}
	for _, d := range c.Disputes {
		rival, err := t.Claim(d.Rival)
		if err != nil {
			return err
		}
		if !moot(rival) {
			continue
		}
		if err := t.Exec(`UPDATE conflicts SET resolution = 'lapsed', resolved_at = ? WHERE id = ? AND resolution = ''`, t.Now, d.Conflict); err != nil {
			return err
		}
		if err := t.settle(d.Conflict, id, d.Rival); err != nil {
			return err
		}
	}
	return nil
}

// settle takes a conflict that has ended off both of its claims.
func (t *Tx) settle(x review.ConflictID, a, b review.ClaimID) error {
	for _, side := range [][2]review.ClaimID{{a, b}, {b, a}} {
		if err := t.Amend(side[0], review.Event{Kind: review.EventSettled, Other: side[1]}, func(s *review.Standing) { s.Settle(x) }); err != nil {
			return err
		}
	}
	return nil
}

// reopenConflicts pairs a claim that has come back with the rivals that it had,
// and with whatever took its place. ended is the claim before it came back.
func (t *Tx) reopenConflicts(ended *review.Claim) error {
	lapsed, err := db.List(t, claims.ConflictFields, `SELECT `+claims.ConflictColumns+` FROM conflicts WHERE (a = ? OR b = ?) AND resolution = 'lapsed' ORDER BY seq`, ended.ID, ended.ID)
	if err != nil {
		return err
	}
	for _, x := range lapsed {
		side := x.Side(ended.ID)
		stands, err := t.stillStands(ended, side)
		if err == nil && stands {
			_, err = t.Pair(ended.ID, side.Rival)
		}
		if err != nil {
			return err
		}
	}
	successor, err := t.LastSuccessor(ended)
	if err != nil || successor == nil || ended.Folded() {
		return err
	}
	// Claims that say the same, as after an undone merge, are no rivals.
	back, err := t.Claim(ended.ID)
	if err == nil && back.MergeTarget() != successor.ID && t.Relation(back, successor) != match.Same {
		_, err = t.Pair(ended.ID, successor.ID)
	}
	return err
}

// stillStands reports whether a lapsed conflict comes back with its claim. One
// that was inherited or asked for can pair claims that no session meets
// together; it returns if it was open to the end and nobody decided the rival since.
func (t *Tx) stillStands(ended *review.Claim, side review.Dispute) (bool, error) {
	rival, err := t.Claim(side.Rival)
	if err != nil || !t.Dir.Apart(ended, rival) {
		return true, err
	}
	end, found, err := t.LastEvent(ended.ID, `entered = ?`, ended.State)
	if err != nil || !found || end.Before == nil || !slices.Contains(end.Before.Disputes, side) {
		return false, err
	}
	_, decided, err := t.LastEvent(rival.ID, `seq > ? AND decision <> 0`, end.Seq)
	return !decided, err
}

// Move is one claim's part in a decision about several.
type Move struct {
	Claim *review.Claim
	Next  review.Standing
	Other review.ClaimID
}

// ChangeTogether saves every claim before any consequence follows, so that no
// check sees the decision half made.
func (t *Tx) ChangeTogether(event review.Event, moves ...Move) error {
	changes := make([]transition, len(moves))
	for i, m := range moves {
		after := *m.Claim
		after.Standing, event.Other = m.Next, m.Other
		if err := t.Save(m.Claim, &after, event); err != nil {
			return err
		}
		changes[len(moves)-1-i] = transition{m.Claim, &after}
	}
	return t.followUp(changes...)
}

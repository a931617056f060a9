package store

import (
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/match"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
	"hearsay/store/notify"
)

// recheck looks for contradictions over a claim's new audience. An equal
// statement there is proposed as a merge.
func (t *tx) recheck(id review.ClaimID) error {
	c, err := t.Claim(id)
	if err != nil || !c.State.Live() {
		return err
	}
	near, err := t.neighbours(c, t.Dir.PartitionsAround(c, review.ClassLive, review.ClassSought), c.Roams(), nil)
	if err != nil {
		return err
	}
	var contradictions []review.Contradiction
	for _, n := range near {
		switch {
		case !t.Dir.StateAt(n.Claim, t.Now).Live() || !t.Dir.Overlap(c, n.Claim):
		case review.Contradicts(c, n):
			contradictions = append(contradictions, review.NewContradiction(c, n))
		case n.Relation == match.Same && t.Dir.Absorbs(c, n.Claim) && !review.Parted(c, n.Claim):
			if err := t.proposeMerge(n.ID, c.ID); err != nil {
				return err
			}
		}
	}
	return t.openAll(id, review.TopConflicts(contradictions))
}

// openAll opens a claim's conflicts, and stops once it is waiting in a flood.
func (t *tx) openAll(id review.ClaimID, contradictions []review.Contradiction) error {
	for _, contradiction := range contradictions {
		x, err := t.openConflict(id, contradiction)
		if err != nil {
			return err
		}
		if c, err := t.Claim(id); err != nil || x == nil && c.Asked(review.AskFlood) && c.Scope == review.ScopeNone {
			return err
		}
	}
	return nil
}

func (t *tx) proposeMerge(id, into review.ClaimID) error {
	return t.amend(id, review.Event{Kind: review.EventAsked, Other: into}, func(s *review.Standing) {
		s.Ask(review.Ask{Kind: review.AskMerge, Other: into})
	})
}

// openConflict pairs a claim with a rival, once. It returns nil for a pair of
// which a person said that both hold, and for one past the bound of a flood.
func (t *tx) openConflict(id review.ClaimID, contradiction review.Contradiction) (*review.Conflict, error) {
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
		return nil, t.amend(id, review.Event{Kind: review.EventAsked}, (*review.Standing).JoinFlood)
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
		if err := t.amend(side, review.Event{Kind: review.EventDisputed, Other: dispute.Rival}, func(s *review.Standing) { s.Dispute(dispute) }); err != nil {
			return nil, err
		}
	}
	if open+1 == review.MaxOpenConflicts {
		return x, t.markFlood(c)
	}
	return x, nil
}

// pair opens a conflict between two claims, if both are live, whatever their
// words look like.
func (t *tx) pair(id, rivalID review.ClaimID) (*review.Conflict, error) {
	found, err := t.ClaimsByID([]review.ClaimID{id, rivalID})
	c, rival := found[id], found[rivalID]
	if err != nil || rival == nil || id == rivalID || !c.State.Live() || !t.Dir.StateAt(rival, t.Now).Live() || c.Private() != rival.Private() {
		return nil, err
	}
	return t.openConflict(id, review.NewContradiction(c, review.Neighbour{Claim: rival, Relation: t.Relation(c, rival)}))
}

// closeConflicts ends those of a claim's open conflicts whose rival no longer matters.
func (t *tx) closeConflicts(id review.ClaimID, moot func(rival *review.Claim) bool) error {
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
func (t *tx) settle(x review.ConflictID, a, b review.ClaimID) error {
	for _, side := range [][2]review.ClaimID{{a, b}, {b, a}} {
		if err := t.amend(side[0], review.Event{Kind: review.EventSettled, Other: side[1]}, func(s *review.Standing) { s.Settle(x) }); err != nil {
			return err
		}
	}
	return nil
}

// reopenConflicts pairs a claim that has come back with the rivals that it had,
// and with whatever took its place. ended is the claim before it came back.
func (t *tx) reopenConflicts(ended *review.Claim) error {
	lapsed, err := db.List(t, claims.ConflictFields, `SELECT `+claims.ConflictColumns+` FROM conflicts WHERE (a = ? OR b = ?) AND resolution = 'lapsed' ORDER BY seq`, ended.ID, ended.ID)
	if err != nil {
		return err
	}
	for _, x := range lapsed {
		side := x.Side(ended.ID)
		stands, err := t.stillStands(ended, side)
		if err == nil && stands {
			_, err = t.pair(ended.ID, side.Rival)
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
		_, err = t.pair(ended.ID, successor.ID)
	}
	return err
}

// stillStands reports whether a lapsed conflict comes back with its claim. One
// that was inherited or asked for can pair claims that no session meets
// together; it returns if it was open to the end and nobody decided the rival since.
func (t *tx) stillStands(ended *review.Claim, side review.Dispute) (bool, error) {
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

// Resolve decides a conflict, changing both sides in one transaction. Undoing
// either side's decision reverses it whole.
func (s *Store) Resolve(ctx context.Context, by review.PersonID, id review.ConflictID, settlement review.Settlement) error {
	if err := settlement.Clean(); err != nil {
		return err
	}
	return s.write(ctx, func(t *tx) error {
		x, a, b, err := t.resolvable(t.Dir.Person(by), id, settlement)
		if err != nil {
			return err
		}
		nextA, nextB, err := t.Dir.Resolve(t.Dir.Person(by), a, b, settlement, t.Now)
		if err != nil {
			return err
		}
		event := review.Event{Kind: review.EventResolved, Actor: by, Decision: t.Next(), Note: settlement.Reason}
		err = t.Exec(`UPDATE conflicts SET resolution = ?, resolved_by = ?, resolved_at = ?, decision = ? WHERE id = ?`,
			settlement.Resolution, by, t.Now, event.Decision, x.ID)
		if err != nil {
			return err
		}
		nextA.Settle(x.ID)
		nextB.Settle(x.ID)
		return t.changeTogether(event, move{a, nextA, b.ID}, move{b, nextB, a.ID})
	})
}

func (t *tx) resolvable(p *review.Person, id review.ConflictID, s review.Settlement) (x *review.Conflict, a, b *review.Claim, err error) {
	if x, err = t.Conflict(id); err != nil {
		return nil, nil, nil, err
	}
	sides, err := t.ClaimsByID([]review.ClaimID{x.A, x.B})
	if err != nil {
		return nil, nil, nil, err
	}
	a, b = sides[x.A], sides[x.B]
	if a.Private() && a.Author != p.ID {
		return nil, nil, nil, claims.NoSuchConflict()
	}
	if err := t.Dir.MayResolve(p, a, b, s.Resolution); err != nil {
		return nil, nil, nil, err
	}
	switch {
	case a.Version != s.VersionA || !t.Dir.StateAt(a, t.Now).Live():
		err = t.changedMeanwhile(p, a)
	case b.Version != s.VersionB || !t.Dir.StateAt(b, t.Now).Live() || x.Resolution != "":
		err = t.changedMeanwhile(p, b)
	}
	return x, a, b, err
}

// upheldBy returns the claim that a conflict's resolution approved, or nil for
// any other decision.
func (t *tx) upheldBy(resolution review.Event) (*review.Claim, error) {
	if resolution.Kind != review.EventResolved {
		return nil, nil
	}
	events, err := db.List(t, claims.EventFields, `SELECT `+claims.EventColumns+` FROM events WHERE decision = ? AND decision <> 0`, resolution.Decision)
	if i := slices.IndexFunc(events, review.Event.Upholds); err == nil && i >= 0 {
		return t.Claim(events[i].Claim)
	}
	return nil, err
}

// move is one claim's part in a decision about several.
type move struct {
	claim *review.Claim
	next  review.Standing
	other review.ClaimID
}

// changeTogether saves every claim before any consequence follows, so that no
// check sees the decision half made.
func (t *tx) changeTogether(event review.Event, moves ...move) error {
	changes := make([]transition, len(moves))
	for i, m := range moves {
		after := *m.claim
		after.Standing, event.Other = m.next, m.other
		if err := t.Save(m.claim, &after, event); err != nil {
			return err
		}
		changes[len(moves)-1-i] = transition{m.claim, &after}
	}
	return t.followUp(changes...)
}

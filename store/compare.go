package store

import (
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/writing"
	"hearsay/store/internal/db"
)

// Comparison is a writer's verdicts on the claims that it was offered.
type Comparison struct {
	Call
	Claim    review.ClaimID
	Verdicts []review.Verdict
}

// Compare applies verdicts, and answers as a write would with things as they
// now stand. Verdicts that were given before change nothing.
func (s *Store) Compare(ctx context.Context, in Comparison) (Written, error) {
	if err := review.FirstError(in.mayWrite(), in.clean(), review.CheckVerdicts(in.Verdicts)); err != nil {
		return Written{}, err
	}
	return respond(ctx, s, in.Call, review.ChannelWrite, func(resp *response) (Written, error) {
		c, err := resp.ownClaim(in.Claim)
		if err != nil {
			return Written{}, err
		}
		fresh, err := resp.t.freshVerdicts(c, in.Verdicts)
		if err == nil && len(fresh) > 0 {
			err = resp.applyVerdicts(c.ID, fresh)
		}
		if err != nil {
			return Written{}, err
		}
		receipt, err := resp.t.receiptOf(c.ID)
		if err != nil {
			return Written{}, err
		}
		return resp.written(receipt)
	})
}

// ownClaim loads a claim that this session wrote. Calls without a session cannot be told apart.
func (resp *response) ownClaim(id review.ClaimID) (*review.Claim, error) {
	c, err := resp.load(id)
	if err != nil || c.Session == resp.session.ID {
		return c, err
	}
	if !resp.t.Dir.MayName(resp.reader, c, resp.history[id]) {
		return nil, review.NoSuchClaim(id)
	}
	var unattributed bool
	if _, err := resp.t.One(`SELECT unattributed FROM sessions WHERE id = ?`, db.Args{c.Session}, &unattributed); err != nil {
		return nil, err
	}
	if unattributed && resp.session.Unattributed && c.Author == resp.session.Person {
		return c, nil
	}
	return nil, review.Refuse(review.Forbidden, "Claim %s was written by another session, and only that one can compare it.", id).
		Try("Give the id of the claim that you just wrote, and the same session.")
}

// freshVerdicts returns the offers that these verdicts answer for the first time.
func (t *tx) freshVerdicts(c *review.Claim, verdicts []review.Verdict) (fresh []review.Offer, err error) {
	offers, err := t.OffersWhere(`claim_id = ?`, c.ID)
	if err != nil {
		return nil, err
	}
	for _, v := range verdicts {
		i := slices.IndexFunc(offers, func(o review.Offer) bool { return o.Other == v.Claim })
		switch {
		case i < 0:
			return nil, review.BadField("verdicts", "Claim %q was not offered with %s.", review.Clip(string(v.Claim), 40), c.ID).
				Try("Answer only for the related claims that came with the write.")
		case offers[i].Verdict == "":
			offers[i].Verdict = v.Relation
			fresh = append(fresh, offers[i])
		case offers[i].Verdict != v.Relation:
			return nil, review.Refuse(review.Changed, "This session has already answered %s for claim %s.", offers[i].Verdict, v.Claim).
				Try("If that was wrong, say so with feedback, and a reviewer will look.")
		}
	}
	return fresh, nil
}

func (resp *response) applyVerdicts(id review.ClaimID, offers []review.Offer) error {
	t := resp.t
	c, err := t.unchanged(id, offers[0].Seq)
	if err != nil {
		return err
	}
	acts := slices.ContainsFunc(offers, func(o review.Offer) bool { return o.Verdict != review.RelationDifferent })
	if c.State != review.Candidate && (acts || !c.Folded()) {
		return changedSinceOffer(c, c.State)
	}
	w := resp.writer()
	judged := make([]writing.Judged, len(offers))
	for i, o := range offers {
		other, err := resp.offeredClaim(c, o)
		if err != nil {
			return err
		}
		judged[i], w.Given[other.ID] = writing.Judged{Neighbour: t.Neighbour(c, other), Verdict: o.Verdict}, other.ID == o.Other
	}
	for _, o := range offers {
		if err := t.Exec(`UPDATE offers SET verdict = ? WHERE claim_id = ? AND other_id = ?`, o.Verdict, id, o.Other); err != nil {
			return err
		}
	}
	return t.carryOutVerdicts(c, writing.PlanVerdicts(t.Dir, w, c, judged, t.Now))
}

// unchanged loads a claim about which no person has decided anything since an offer.
func (t *tx) unchanged(id review.ClaimID, offered review.Seq) (*review.Claim, error) {
	c, err := t.Claim(id)
	if err != nil {
		return nil, err
	}
	_, decided, err := t.LastEvent(id, `seq > ? AND decision <> 0`, offered)
	state := t.Dir.StateAt(c, t.Now)
	if err == nil && (decided || c.Erased || state != c.State || t.Dir.Deciding[id].Bulk != nil) {
		err = changedSinceOffer(c, state)
	}
	return c, err
}

// offeredClaim loads an offered claim, or what its own writer has folded it into meanwhile.
func (resp *response) offeredClaim(c *review.Claim, o review.Offer) (*review.Claim, error) {
	t := resp.t
	offered, err := t.unchanged(o.Other, o.Seq)
	if err != nil {
		return nil, err
	}
	other, err := t.Unfolded(offered)
	if err != nil {
		return nil, err
	}
	_, refutedSince, err := t.LastEvent(other.ID, `seq > ? AND entered IN ('rejected', 'revoked')`, o.Seq)
	state := t.Dir.StateAt(other, t.Now)
	if err == nil && (refutedSince || other.ID == c.ID || !state.Live() && !state.Refuted() || !writing.Matchable(t.Dir, resp.reader.Person, c, other)) {
		err = changedSinceOffer(offered, offered.State)
	}
	return other, err
}

func changedSinceOffer(c *review.Claim, state review.State) error {
	return review.Refuse(review.Changed, "Claim %s has changed since the write, and is now %s.", c.ID, state).
		Try("Leave it out; reviewers see the pair anyway.")
}

func (t *tx) carryOutVerdicts(c *review.Claim, plan writing.VerdictPlan) error {
	event := review.Event{Kind: review.EventFolded, Actor: c.Author, Session: c.Session}
	if plan.Into != nil {
		event.Other = plan.Into.ID
		if err := t.Change(c, c.FoldInto(plan.Into.ID, true), event); err != nil {
			return err
		}
		return t.OpenAll(plan.Into.ID, plan.Contradictions)
	}
	if len(plan.Replaces) > 0 {
		next := *c
		writing.TakeOver(&next, plan.Replaces)
		event.Kind, event.Other = review.EventReplaced, plan.Replaces[0].ID
		if err := t.Replace(c, &next, event); err != nil {
			return err
		}
		if _, err := t.supersede(&next, plan.Replaces); err != nil {
			return err
		}
	}
	_, err := t.contest(c, writing.Plan{Replaces: plan.Replaces, Contradictions: plan.Contradictions})
	return err
}

// receiptOf says what has become of a written claim.
func (t *tx) receiptOf(id review.ClaimID) (Receipt, error) {
	c, err := t.Claim(id)
	if err != nil {
		return Receipt{}, err
	}
	into, err := t.Unfolded(c)
	if err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{Outcome: review.OutcomeCreated, ID: into.ID}
	if into != c || c.State.Refuted() {
		if receipt.Outcome = review.OutcomeConfirmed; into.State.Refuted() {
			receipt.Outcome = review.OutcomeRefuted
		}
		_, err = t.One(`SELECT independent FROM confirmations WHERE claim_id = ? AND session_id = ? ORDER BY seq DESC`, db.Args{into.ID, c.Session}, &receipt.Independent)
		return receipt, err
	}
	receipt.Superseded, err = db.Column[review.ClaimID](t, `SELECT claim_id FROM events WHERE other_id = ? AND other_id <> '' AND kind = ? ORDER BY seq`, id, review.EventSuperseded)
	if err != nil {
		return Receipt{}, err
	}
	if len(receipt.Superseded) > 0 {
		receipt.Outcome = review.OutcomeSuperseded
	}
	if receipt.Conflicts, err = t.knownDisputes(id); len(receipt.Conflicts) > 0 {
		receipt.Outcome = review.OutcomeConflict
	}
	return receipt, err
}

package store

import (
	"context"
	"encoding/json"
	"slices"

	"hearsay/review"
	"hearsay/review/brief"
)

// Write is an agent's claim.
type Write struct {
	Call
	Draft          review.Draft
	IdempotencyKey string
}

// Receipt is what a write did, in ids alone.
type Receipt struct {
	Outcome     review.Outcome   `json:"outcome"`
	ID          review.ClaimID   `json:"id"`
	Independent bool             `json:"independent,omitempty"`
	Conflicts   []review.Dispute `json:"conflicts,omitempty"`
	Superseded  []review.ClaimID `json:"superseded,omitempty"`
}

// Written is the answer to a write or to feedback.
type Written struct {
	Answer
	Receipt
	Claim Shown
	// Reason is why the claim was refuted, if the session may know.
	Reason string
	// Stale is set, and nothing was written, if a premise had changed.
	Stale *Stale
}

// Write runs the write path: validate and redact, then premises, the same
// statement, contradiction, and only then a new candidate.
func (s *Store) Write(ctx context.Context, w Write) (Written, error) {
	if err := review.FirstError(w.mayWrite(), w.clean(), w.Draft.Clean()); err != nil {
		return Written{}, err
	}
	attempt, err := attemptOf(w)
	if err != nil {
		return Written{}, err
	}
	found, err := s.propose(ctx, w.Call, &w.Draft)
	if err != nil {
		return Written{}, err
	}
	return enter(ctx, s, w.Call, review.ChannelWrite, func(o *door) (Written, error) {
		receipt, retried, err := o.recallAttempt(attempt)
		if err != nil {
			return Written{}, err
		}
		if !retried {
			var changed []review.Premise
			if receipt, changed, err = o.write(&w.Draft, found); len(changed) > 0 {
				return o.refuse(changed)
			}
			if err == nil {
				err = o.keepAttempt(attempt, receipt)
			}
		}
		if err != nil {
			return Written{}, err
		}
		return o.written(receipt)
	})
}

// WriteAs is Write for a signed-in person, who has no session and so has no
// premises, confirms nothing and is not logged. remote may be "".
func (s *Store) WriteAs(ctx context.Context, by review.PersonID, remote string, draft review.Draft) (Receipt, error) {
	call := Call{Caller: Caller{Token: review.Token{Person: by}}, Repo: remote, Unattributed: true}
	if err := review.FirstError(draft.Clean(), call.clean()); err != nil {
		return Receipt{}, err
	}
	found, err := s.propose(ctx, call, &draft)
	if err != nil {
		return Receipt{}, err
	}
	return update(ctx, s, func(t *tx) (Receipt, error) {
		repo, err := t.repoOf(call)
		if err != nil {
			return Receipt{}, err
		}
		writer := review.Writer{Person: t.dir.Person(by)}
		c, err := t.dir.NewClaim(&draft, writer.Person, repo, t.now)
		if err != nil {
			return Receipt{}, err
		}
		near, err := t.latestNeighbours(writer.Person, c, found)
		if err != nil {
			return Receipt{}, err
		}
		plan := t.dir.PlanWrite(writer, c, near, t.now)
		if plan.Same == nil {
			return t.add(c, plan, nil)
		}
		return t.restate(plan.Same.ID, c, confirmed{})
	})
}

// newClaim makes the candidate that a draft would become.
func (o *door) newClaim(draft *review.Draft) (*review.Claim, error) {
	c, err := o.t.dir.NewClaim(draft, o.reader.Person, o.reader.Repo, o.t.now)
	if err == nil {
		c.Agent, c.Token, c.Session = o.token.Agent, o.token.ID, o.session.ID
	}
	return c, err
}

// write stores a draft, unless it returns premises that have changed.
func (o *door) write(draft *review.Draft, found proposal) (receipt Receipt, changed []review.Premise, err error) {
	c, err := o.newClaim(draft)
	if err == nil && o.session.Lasting() && !o.newcomer {
		err = o.t.inherit(o.session, nil)
	}
	if err != nil {
		return receipt, nil, err
	}
	premises, changed, err := o.premises(c)
	if err != nil || len(changed) > 0 {
		return receipt, changed, err
	}
	if c.Origin != nil {
		receipt, err = o.writeLine(c, premises)
		return receipt, nil, err
	}
	plan, err := o.plan(c, found)
	switch {
	case err != nil:
	case plan.Same != nil:
		receipt, err = o.agree(plan.Same.ID, c, "")
	default:
		for _, refuted := range o.untoldRetractions() {
			c.Raise(review.Flag{Name: review.Suspect, Cause: refuted})
		}
		receipt, err = o.t.add(c, plan, premises)
	}
	return receipt, nil, err
}

func (o *door) plan(c *review.Claim, found proposal) (review.Plan, error) {
	near, err := o.t.latestNeighbours(o.reader.Person, c, found)
	if err != nil {
		return review.Plan{}, err
	}
	w := review.Writer{Person: o.reader.Person, Session: o.session.ID, Unattributed: o.session.Unattributed, Given: map[review.ClaimID]bool{}}
	for _, n := range near {
		if n.State == review.Candidate && (n.Author == w.Person.ID || n.Kind == review.Status) {
			if err := o.study(n.Claim); err != nil {
				return review.Plan{}, err
			}
			w.Given[n.ID] = o.history[n.ID].Given
		}
	}
	return o.t.dir.PlanWrite(w, c, near, o.t.now), nil
}

// latestNeighbours puts each neighbour's latest wording in its place, unless that says otherwise.
func (t *tx) latestNeighbours(author *review.Person, c *review.Claim, found proposal) ([]review.Neighbour, error) {
	near, err := t.currentNeighbours(author, c, found)
	for i := 0; err == nil && i < len(near); i++ {
		var latest *review.Claim
		if latest, err = t.latestWording(near[i].Claim); err == nil && latest != near[i].Claim && !latest.Reverses(near[i].Claim) {
			near[i].Claim = latest
		}
	}
	return near, err
}

// latestWording follows a claim through its rewordings, so that restating the
// old words confirms the new.
func (t *tx) latestWording(c *review.Claim) (*review.Claim, error) {
	for seen := []review.ClaimID{c.ID}; c.State == review.Superseded && c.Successor != "" && !slices.Contains(seen, c.Successor); {
		next, err := t.claim(c.Successor)
		if err != nil || next.Family != c.Family {
			return c, err
		}
		c, seen = next, append(seen, next.ID)
	}
	return c, nil
}

// add stores a new claim, replacing and pairing what the plan says.
func (t *tx) add(c *review.Claim, plan review.Plan, premises []review.ClaimID) (Receipt, error) {
	for _, old := range plan.Replaces {
		c.Inherit(old)
	}
	if plan.Twin != nil {
		c.Ask(review.Ask{Kind: review.AskMerge, Other: plan.Twin.ID})
	}
	for _, refuted := range plan.Refuted {
		c.Standing = t.dir.KeepOut(c, refuted)
	}
	event := review.Event{Kind: review.EventWritten, Actor: c.Author, Session: c.Session}
	if err := t.create(c, event); err != nil {
		return Receipt{}, err
	}
	var rows []args
	for _, premise := range premises {
		if !plan.Opposes(premise) {
			rows = append(rows, args{premise, c.ID})
		}
	}
	if err := t.insert("premises (premise_id, claim_id)", rows, "ON CONFLICT DO NOTHING"); err != nil {
		return Receipt{}, err
	}

	receipt := Receipt{Outcome: review.OutcomeCreated, ID: c.ID}
	event.Kind, event.Other = review.EventSuperseded, c.ID
	for _, old := range plan.Replaces {
		if err := t.amend(old.ID, event, func(s *review.Standing) { s.End(review.Superseded, c.ID) }); err != nil {
			return Receipt{}, err
		}
		receipt.Outcome, receipt.Superseded = review.OutcomeSuperseded, append(receipt.Superseded, old.ID)
	}
	var err error
	if receipt.Conflicts, err = t.contest(c, plan); len(receipt.Conflicts) > 0 {
		receipt.Outcome = review.OutcomeConflict
	}
	return receipt, err
}

// contest opens a new claim's conflicts, its own and those that it inherits,
// and returns the ones that its writer may know of.
func (t *tx) contest(c *review.Claim, plan review.Plan) ([]review.Dispute, error) {
	if err := t.openAll(c.ID, plan.Clashes); err != nil {
		return nil, err
	}
	for _, old := range plan.Replaces {
		if err := t.inheritConflicts(old.Claim, c.ID); err != nil {
			return nil, err
		}
	}
	c, err := t.claim(c.ID)
	if err != nil {
		return nil, err
	}
	var known []review.Dispute
	for _, d := range c.Disputes {
		rival, err := t.claim(d.Rival)
		if err != nil {
			return nil, err
		}
		if t.dir.Matchable(t.dir.Person(c.Author), c, rival) {
			known = append(known, d)
		}
	}
	return known, nil
}

// written renders a receipt for the session as things stand now. Rivals are
// named and not shown, so that contradicting a claim does not expose one to it.
func (o *door) written(receipt Receipt) (Written, error) {
	c, err := o.load(receipt.ID)
	if err != nil {
		return Written{}, err
	}
	out := Written{Receipt: receipt, Claim: Shown{ID: c.ID}}
	words := brief.Receipt{Outcome: receipt.Outcome, ID: c.ID, Scope: c.Scope, Independent: receipt.Independent, Superseded: receipt.Superseded}
	for _, d := range receipt.Conflicts {
		words.Rivals = append(words.Rivals, d.Rival)
	}
	text := words.String()

	admission := o.admit(c)
	if receipt.Outcome != review.OutcomeRecorded && (o.reader.Owns(c) || admission == review.Admitted || admission == review.Ended) {
		if out.Claim, err = o.showAlone(c); err != nil {
			return Written{}, err
		}
		if c.State.Refuted() {
			a, err := o.account(c, review.NoticeRetraction)
			if err == nil {
				err = o.markTold(c.ID, review.NoticeRetraction)
			}
			if err != nil {
				return Written{}, err
			}
			o.deliver(a)
			out.Reason, text = a.Reason, text+a.text
		}
	}
	out.Answer, err = o.answer(text)
	return out, err
}

// attempt identifies a write that may be retried. It holds no text.
type attempt struct{ key, body string }

func attemptOf(w Write) (attempt, error) {
	if w.IdempotencyKey == "" {
		return attempt{}, nil
	}
	body, err := json.Marshal(struct {
		Repo  string
		Draft review.Draft
	}{w.Repo, w.Draft})
	return attempt{key: hashOf(w.IdempotencyKey), body: hashOf(string(body))}, err
}

func (o *door) recallAttempt(a attempt) (receipt Receipt, found bool, err error) {
	if a.key == "" {
		return receipt, false, nil
	}
	var body string
	found, err = o.t.one(`SELECT body_hash, receipt FROM idempotency WHERE session_id = ? AND key_hash = ?`, args{o.session.ID, a.key}, &body, asJSON(&receipt))
	if err == nil && found && body != a.body {
		err = review.BadField("Idempotency-Key", "This Idempotency-Key was used with another body.").Try("Use a new key for a new claim.")
	}
	return receipt, found, err
}

func (o *door) keepAttempt(a attempt, receipt Receipt) error {
	if a.key == "" {
		return nil
	}
	return o.t.exec(`INSERT INTO idempotency (session_id, key_hash, body_hash, receipt, at) VALUES (?, ?, ?, ?, ?)`,
		o.session.ID, a.key, a.body, asJSON(receipt), o.t.now)
}

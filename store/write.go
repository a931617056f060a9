package store

import (
	"context"
	"encoding/json"

	"hearsay/review"
	"hearsay/review/brief"
	"hearsay/store/account"
	"hearsay/store/internal/db"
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
	return respond(ctx, s, w.Call, review.ChannelWrite, func(resp *response) (Written, error) {
		receipt, retried, err := resp.findAttempt(attempt)
		if err != nil {
			return Written{}, err
		}
		if !retried {
			var changed []review.Premise
			if receipt, changed, err = resp.write(&w.Draft, found); len(changed) > 0 {
				return resp.refuse(changed)
			}
			if err == nil {
				err = resp.saveAttempt(attempt, receipt)
			}
		}
		if err != nil {
			return Written{}, err
		}
		return resp.written(receipt)
	})
}

// WriteAs is Write for a signed-in person, who has no session and so has no
// premises, confirms nothing and is not logged. remote may be "".
func (s *Store) WriteAs(ctx context.Context, by review.PersonID, remote string, draft review.Draft) (Receipt, error) {
	call := Call{Caller: account.Caller{Token: review.Token{Person: by}}, Repo: remote, Unattributed: true}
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
		writer := review.Writer{Person: t.Dir.Person(by)}
		c, err := t.Dir.NewClaim(&draft, writer.Person, repo, t.Now)
		if err != nil {
			return Receipt{}, err
		}
		near, err := t.latestNeighbours(writer.Person, c, found)
		if err != nil {
			return Receipt{}, err
		}
		plan := t.Dir.PlanWrite(writer, c, near, t.Now)
		if plan.Same == nil {
			return t.add(c, plan, nil)
		}
		return t.restate(plan.Same.ID, c, confirmed{})
	})
}

// newClaim makes the candidate that a draft would become.
func (resp *response) newClaim(draft *review.Draft) (*review.Claim, error) {
	c, err := resp.t.Dir.NewClaim(draft, resp.reader.Person, resp.reader.Repo, resp.t.Now)
	if err == nil {
		c.Agent, c.Token, c.Session = resp.token.Agent, resp.token.ID, resp.session.ID
	}
	return c, err
}

// write stores a draft, unless it returns premises that have changed.
func (resp *response) write(draft *review.Draft, found proposal) (receipt Receipt, changed []review.Premise, err error) {
	c, err := resp.newClaim(draft)
	if err == nil && resp.session.Lasting() && !resp.newcomer {
		err = resp.t.inherit(resp.session, nil)
	}
	if err != nil {
		return receipt, nil, err
	}
	premises, changed, err := resp.premises(c)
	if err != nil || len(changed) > 0 {
		return receipt, changed, err
	}
	if c.Origin != nil {
		receipt, err = resp.writeLine(c, premises)
		return receipt, nil, err
	}
	plan, err := resp.plan(c, found)
	switch {
	case err != nil:
	case plan.Same != nil:
		receipt, err = resp.agree(plan.Same.ID, c, "")
	default:
		for _, refuted := range resp.untoldRetractions() {
			c.Raise(review.Flag{Name: review.Suspect, Cause: refuted})
		}
		receipt, err = resp.t.add(c, plan, premises)
	}
	return receipt, nil, err
}

func (resp *response) plan(c *review.Claim, found proposal) (review.Plan, error) {
	near, err := resp.t.latestNeighbours(resp.reader.Person, c, found)
	if err != nil {
		return review.Plan{}, err
	}
	w := review.Writer{Person: resp.reader.Person, Session: resp.session.ID, Unattributed: resp.session.Unattributed, Given: map[review.ClaimID]bool{}}
	for _, n := range near {
		if n.State == review.Candidate && (n.Author == w.Person.ID || n.Kind == review.Status) {
			if err := resp.loadHistory(n.Claim); err != nil {
				return review.Plan{}, err
			}
			w.Given[n.ID] = resp.history[n.ID].Given
		}
	}
	return resp.t.Dir.PlanWrite(w, c, near, resp.t.Now), nil
}

// latestNeighbours puts each neighbour's latest wording in its place, unless that says otherwise.
func (t *tx) latestNeighbours(author *review.Person, c *review.Claim, found proposal) ([]review.Neighbour, error) {
	near, err := t.currentNeighbours(author, c, found)
	for i := 0; err == nil && i < len(near); i++ {
		var latest *review.Claim
		if latest, err = t.LatestWording(near[i].Claim); err == nil && latest != near[i].Claim && !latest.Reverses(near[i].Claim) {
			near[i].Claim = latest
		}
	}
	return near, err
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
		c.Standing = t.Dir.KeepOut(c, refuted)
	}
	event := review.Event{Kind: review.EventWritten, Actor: c.Author, Session: c.Session}
	if err := t.Create(c, event); err != nil {
		return Receipt{}, err
	}
	var rows []db.Args
	for _, premise := range premises {
		if !plan.Opposes(premise) {
			rows = append(rows, db.Args{premise, c.ID})
		}
	}
	if err := t.Insert("premises (premise_id, claim_id)", rows, "ON CONFLICT DO NOTHING"); err != nil {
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
	if err := t.openAll(c.ID, plan.Contradictions); err != nil {
		return nil, err
	}
	for _, old := range plan.Replaces {
		if err := t.inheritConflicts(old.Claim, c.ID); err != nil {
			return nil, err
		}
	}
	c, err := t.Claim(c.ID)
	if err != nil {
		return nil, err
	}
	var known []review.Dispute
	for _, d := range c.Disputes {
		rival, err := t.Claim(d.Rival)
		if err != nil {
			return nil, err
		}
		if t.Dir.Matchable(t.Dir.Person(c.Author), c, rival) {
			known = append(known, d)
		}
	}
	return known, nil
}

// written renders a receipt for the session as things stand now. Rivals are
// named and not shown, so that contradicting a claim does not expose one to it.
func (resp *response) written(receipt Receipt) (Written, error) {
	c, err := resp.load(receipt.ID)
	if err != nil {
		return Written{}, err
	}
	out := Written{Receipt: receipt, Claim: Shown{ID: c.ID}}
	words := brief.Receipt{Outcome: receipt.Outcome, ID: c.ID, Scope: c.Scope, Independent: receipt.Independent, Superseded: receipt.Superseded}
	for _, d := range receipt.Conflicts {
		words.Rivals = append(words.Rivals, d.Rival)
	}
	text := words.String()

	admission := resp.admit(c)
	if receipt.Outcome != review.OutcomeRecorded && (resp.reader.Owns(c) || admission == review.Admitted || admission == review.Ended) {
		if out.Claim, err = resp.showAlone(c); err != nil {
			return Written{}, err
		}
		if c.State.Refuted() {
			a, err := resp.wordChange(c, review.NoticeRetraction)
			if err == nil {
				err = resp.markTold(c.ID, review.NoticeRetraction)
			}
			if err != nil {
				return Written{}, err
			}
			resp.deliver(a)
			out.Reason, text = a.Reason, text+a.text
		}
	}
	out.Answer, err = resp.answer(text)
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
	return attempt{key: db.HashOf(w.IdempotencyKey), body: db.HashOf(string(body))}, err
}

func (resp *response) findAttempt(a attempt) (receipt Receipt, found bool, err error) {
	if a.key == "" {
		return receipt, false, nil
	}
	var body string
	found, err = resp.t.One(`SELECT body_hash, receipt FROM idempotency WHERE session_id = ? AND key_hash = ?`, db.Args{resp.session.ID, a.key}, &body, db.JSON(&receipt))
	if err == nil && found && body != a.body {
		err = review.BadField("Idempotency-Key", "This Idempotency-Key was used with another body.").Try("Use a new key for a new claim.")
	}
	return receipt, found, err
}

func (resp *response) saveAttempt(a attempt, receipt Receipt) error {
	if a.key == "" {
		return nil
	}
	return resp.t.Exec(`INSERT INTO idempotency (session_id, key_hash, body_hash, receipt, at) VALUES (?, ?, ?, ?, ?)`,
		resp.session.ID, a.key, a.body, db.JSON(receipt), resp.t.Now)
}

package store

import (
	"cmp"
	"context"

	"hearsay/review"
	"hearsay/review/brief"
	"hearsay/review/writing"
	"hearsay/store/account"
	"hearsay/store/internal/changes"
	"hearsay/store/internal/db"
)

// Write is an agent's claim.
type Write struct {
	Call
	Draft          review.Draft
	IdempotencyKey string
	// Compare asks for the related claims, if the write makes a new one.
	Compare bool
}

// Receipt is what a write did, in ids alone.
type Receipt struct {
	Outcome     review.Outcome   `json:"outcome"`
	ID          review.ClaimID   `json:"id"`
	Independent bool             `json:"independent,omitempty"`
	Conflicts   []review.Dispute `json:"conflicts,omitempty"`
	Superseded  []review.ClaimID `json:"superseded,omitempty"`
	Related     []review.ClaimID `json:"related,omitempty"`
	// returned is set for an expired line that is back in its file.
	returned bool
}

// Written is the answer to a write or to feedback.
type Written struct {
	Answer
	Receipt
	Claim Shown
	// Offered holds the related claims that the writer is asked about.
	Offered []Shown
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
			if receipt, changed, err = resp.write(&w.Draft, found, w.Compare); len(changed) > 0 {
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
		writer := writing.Writer{Person: t.Dir.Person(by)}
		c, err := t.Dir.NewClaim(&draft, writer.Person, repo, t.Now)
		if err != nil {
			return Receipt{}, err
		}
		near, err := t.latestNeighbours(writer.Person, c, found)
		if err != nil {
			return Receipt{}, err
		}
		plan := writing.PlanWrite(t.Dir, writer, c, near, t.Now)
		if plan.Same == nil {
			return t.add(c, plan, nil)
		}
		return t.restate(plan.Same.ID, c, changes.Confirmed{})
	})
}

// newClaim makes the candidate that a draft would become.
func (resp *response) newClaim(draft *review.Draft) (*review.Claim, error) {
	if resp.session.PrivateOnly {
		private := *draft
		private.Scope, draft = review.ScopePrivate, &private
	}
	c, err := resp.t.Dir.NewClaim(draft, resp.reader.Person, resp.reader.Repo, resp.t.Now)
	if err == nil {
		c.Agent, c.Token, c.Session = resp.token.Agent, resp.token.ID, resp.session.ID
	}
	return c, err
}

// write stores a draft, unless it returns premises that have changed.
func (resp *response) write(draft *review.Draft, found proposal, compare bool) (receipt Receipt, changed []review.Premise, err error) {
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
		if receipt, err = resp.t.add(c, plan, premises); err == nil && compare {
			receipt.Related, err = resp.offer(c.ID, plan.Related)
		}
	}
	return receipt, nil, err
}

func (resp *response) writer() writing.Writer {
	// What is retold from past work may be older than what it contradicts.
	unattributed := resp.session.Unattributed || resp.session.PrivateOnly
	return writing.Writer{Person: resp.reader.Person, Session: resp.session.ID, Unattributed: unattributed, Given: map[review.ClaimID]bool{}}
}

func (resp *response) plan(c *review.Claim, found proposal) (writing.Plan, error) {
	near, err := resp.t.latestNeighbours(resp.reader.Person, c, found)
	if err != nil {
		return writing.Plan{}, err
	}
	w := resp.writer()
	for _, n := range near {
		if n.State == review.Candidate && (n.Differs() || n.ID == c.Supersedes) && (n.Author == w.Person.ID || n.Kind == review.Status) {
			if err := resp.loadHistory(n.Claim); err != nil {
				return writing.Plan{}, err
			}
			w.Given[n.ID] = resp.history[n.ID].Given
		}
	}
	return writing.PlanWrite(resp.t.Dir, w, c, near, resp.t.Now), nil
}

// latestNeighbours puts each neighbour's latest wording in its place, unless that says otherwise.
func (t *tx) latestNeighbours(author *review.Person, c *review.Claim, found proposal) ([]writing.Neighbour, error) {
	near, err := t.currentNeighbours(author, c, found)
	if err != nil {
		return nil, err
	}
	for i, n := range near {
		latest, err := t.LatestWording(n.Claim)
		switch {
		case err != nil:
			return nil, err
		case n.Folded() && n.ID == c.Supersedes && writing.Matchable(t.Dir, author, c, latest):
			near[i], c.Supersedes = t.Neighbour(c, latest), latest.ID
		case n.Fold.ByWriter && n.Author != author.ID && !latest.State.Refuted():
			// One agent's verdict must not turn another's claim into a confirmation of something else.
		case latest != n.Claim && (n.Folded() && !t.Neighbour(n.Claim, latest).Differs() || !latest.Reverses(n.Claim)):
			near[i].Claim = latest
		}
	}
	return near, nil
}

// add stores a new claim, replacing and pairing what the plan says.
func (t *tx) add(c *review.Claim, plan writing.Plan, premises []review.ClaimID) (Receipt, error) {
	for _, old := range plan.Replaces {
		writing.Inherit(c, old)
		if err := t.inheritEarlierReports(c, old.Claim); err != nil {
			return Receipt{}, err
		}
	}
	if err := t.place(c, plan); err != nil {
		return Receipt{}, err
	}
	if err := t.Create(c, review.Event{Kind: review.EventWritten, Actor: c.Author, Session: c.Session}); err != nil {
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
	var err error
	if receipt.Superseded, err = t.supersede(c, plan.Replaces); err != nil {
		return Receipt{}, err
	}
	if len(receipt.Superseded) > 0 {
		receipt.Outcome = review.OutcomeSuperseded
	}
	if receipt.Conflicts, err = t.contest(c, plan); len(receipt.Conflicts) > 0 {
		receipt.Outcome = review.OutcomeConflict
	}
	return receipt, err
}

// place marks a claim that is about to be saved with what the plan found like it.
func (t *tx) place(c *review.Claim, plan writing.Plan) error {
	if plan.Twin != nil {
		c.Ask(review.Ask{Kind: review.AskMerge, Other: plan.Twin.ID})
	}
	for _, refuted := range plan.Refuted {
		c.Standing = writing.KeepOut(t.Dir, c, refuted)
	}
	if plan.WaitsFor != nil {
		c.WaitFor(plan.WaitsFor.ID)
	}
	if like := plan.Cluster; like != nil {
		c.Cluster = cmp.Or(like.Cluster, like.ID)
		if err := t.Amend(like.ID, review.Event{Kind: review.EventRelated}, func(s *review.Standing) { s.Cluster = c.Cluster }); err != nil {
			return err
		}
	}
	return nil
}

// supersede ends the claims that c replaces.
func (t *tx) supersede(c *review.Claim, replaced []writing.Neighbour) (ids []review.ClaimID, err error) {
	event := review.Event{Kind: review.EventSuperseded, Actor: c.Author, Session: c.Session, Other: c.ID}
	for _, old := range replaced {
		if err := t.Amend(old.ID, event, func(s *review.Standing) { s.End(review.Superseded, c.ID) }); err != nil {
			return nil, err
		}
		ids = append(ids, old.ID)
	}
	return ids, nil
}

// contest opens a new claim's conflicts, its own and those that it inherits,
// and returns the ones that its writer may know of.
func (t *tx) contest(c *review.Claim, plan writing.Plan) ([]review.Dispute, error) {
	if err := t.OpenAll(c.ID, plan.Contradictions); err != nil {
		return nil, err
	}
	for _, old := range plan.Replaces {
		if err := t.inheritConflicts(old.Claim, c.ID); err != nil {
			return nil, err
		}
	}
	return t.knownDisputes(c.ID)
}

// knownDisputes lists the open conflicts of a claim that its writer may know of.
func (t *tx) knownDisputes(id review.ClaimID) ([]review.Dispute, error) {
	c, err := t.Claim(id)
	if err != nil {
		return nil, err
	}
	var known []review.Dispute
	for _, d := range c.Disputes {
		rival, err := t.Claim(d.Rival)
		if err != nil {
			return nil, err
		}
		if writing.Matchable(t.Dir, t.Dir.Person(c.Author), c, rival) {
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
	words := brief.Receipt{Outcome: receipt.Outcome, ID: c.ID, Scope: c.Scope, Independent: receipt.Independent, Superseded: receipt.Superseded, Waits: c.Asked(review.AskLike)}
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
	var question string
	if out.Offered, question, err = resp.showOffers(c.ID, receipt.Related); err != nil {
		return Written{}, err
	}
	out.Answer, err = resp.answer(text + question)
	return out, err
}

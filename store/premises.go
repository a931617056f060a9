package store

import (
	"slices"

	"hearsay/review"
	"hearsay/review/writing"
	"hearsay/store/internal/db"
)

// Stale is a write's refusal because what it rests on has changed.
type Stale struct {
	Refusal *review.Error
	Changed []review.ClaimID
}

// premises returns the live claims that a new claim rests on, and those that have changed.
func (resp *response) premises(c *review.Claim) (live []review.ClaimID, changed []review.Premise, err error) {
	declared, err := resp.declaredPremises(c)
	if err != nil {
		return nil, nil, err
	}
	undeclared, err := resp.undeclaredPremises(c)
	if err != nil {
		return nil, nil, err
	}
	for i, claim := range append(declared, undeclared...) {
		p, err := resp.loadPremise(claim, i < len(declared))
		switch {
		case err != nil:
			return nil, nil, err
		case resp.t.Dir.PremiseChanged(p, resp.t.Now):
			changed = append(changed, p)
		case resp.t.Dir.StateAt(p.Claim, resp.t.Now).Live():
			live = append(live, p.ID)
		}
	}
	return live, changed, nil
}

// declaredPremises answers alike for an id that is unknown and one that is hidden.
func (resp *response) declaredPremises(c *review.Claim) ([]*review.Claim, error) {
	ids := slices.Clone(c.BasedOn)
	if c.Supersedes != "" {
		ids = append(ids, c.Supersedes)
	}
	premises, err := resp.t.ClaimList(ids)
	if err == nil {
		err = resp.loadHistory(premises...)
	}
	if err != nil {
		return nil, err
	}
	for i, id := range ids {
		field := "supersedes"
		if i < len(c.BasedOn) {
			field = "based_on"
		}
		at := slices.IndexFunc(premises, func(p *review.Claim) bool { return p.ID == id })
		switch {
		case at < 0 || !resp.t.Dir.MayName(resp.reader, premises[at], resp.history[id]):
			return nil, review.BadField(field, "%s names %q, which is no claim that this session may see.", field, review.Clip(string(id), 40)).
				Try("Use the id of a claim that it was given.")
		case field == "supersedes" && !writing.Matchable(resp.t.Dir, resp.reader.Person, c, premises[at]):
			return nil, review.BadField(field, "This claim cannot replace %s, which has another audience.", id).
				Try("Write in that claim's repository, and keep a private claim's successor private.")
		}
	}
	return premises, nil
}

// undeclaredPremises finds the claims that this session was given and whose
// subject a status or decision mentions.
func (resp *response) undeclaredPremises(c *review.Claim) ([]*review.Claim, error) {
	if !c.RestsOnContext() || resp.session.Unattributed {
		return nil, nil
	}
	// A fork holds claims that the log has under its parent, and is due their notices.
	var untold []review.ClaimID
	for _, n := range resp.notices {
		if n.shown == 0 && n.kind != review.NoticeReinstatement {
			untold = append(untold, n.claim)
		}
	}
	var ids []review.ClaimID
	var id review.ClaimID
	var subject string
	err := resp.t.Each(`SELECT c.id, c.subject, c.seq FROM deliveries d CROSS JOIN claims c
		WHERE c.id = d.claim_id AND d.session_id = ? AND d.live AND NOT d.doubtful AND c.subject_key <> ''
		UNION SELECT id, subject, seq FROM claims WHERE id IN (?) ORDER BY 3`, db.Args{resp.session.ID, untold}, func() {
		if id != c.Supersedes && !slices.Contains(c.BasedOn, id) && c.Mentions(subject) {
			ids = append(ids, id)
		}
	}, &id, &subject, new(review.Seq))
	if err != nil {
		return nil, err
	}
	premises, err := resp.t.ClaimList(ids)
	if err != nil {
		return nil, err
	}
	return premises, resp.loadHistory(premises...)
}

// loadPremise finds what has become of a claim, and what the session knows of that.
func (resp *response) loadPremise(c *review.Claim, declared bool) (p review.Premise, err error) {
	if c, err = resp.t.Unfolded(c); err == nil {
		err = resp.loadHistory(c)
	}
	if err != nil {
		return p, err
	}
	p = review.Premise{Claim: c, Declared: declared}
	live := resp.t.Dir.StateAt(c, resp.t.Now).Live()
	if live {
		p.Next, err = resp.unseenSuccessor(c)
	} else if p.Next, err = resp.t.LastSuccessor(c); err == nil {
		err = resp.loadHistory(p.Next)
	}
	if err != nil || live && p.Next == nil {
		return p, err
	}
	p.NextKnown = p.Next != nil && resp.history[p.Next.ID].Given
	p.Told, err = resp.toldOfEnd(c.ID)
	return p, err
}

func (resp *response) unseenSuccessor(p *review.Claim) (*review.Claim, error) {
	for _, d := range p.Disputes {
		rival, err := resp.load(d.Rival)
		if err != nil {
			return nil, err
		}
		seen := resp.history[rival.ID].Given || rival.Session == resp.session.ID
		if !seen && review.Overtakes(rival, p, d) && resp.t.Dir.StateAt(rival, resp.t.Now).Live() {
			return rival, nil
		}
	}
	return nil, nil
}

// refuse says what changed. That is a delivery like any other, and it tells the
// session, so that a write which still holds can be sent again.
func (resp *response) refuse(changed []review.Premise) (Written, error) {
	stale := &Stale{Refusal: resp.t.Dir.RefusePremises(changed, resp.t.Now)}
	resp.channel = review.ChannelError
	answer, err := resp.answer("")
	if err != nil {
		return Written{}, err
	}
	answer.Context, resp.printed = "", nil
	for _, change := range changed {
		text, err := resp.describe(change)
		if err != nil {
			return Written{}, err
		}
		answer.Context, stale.Changed = answer.Context+text, append(stale.Changed, change.ID)
	}
	return Written{Answer: answer, Stale: stale}, nil
}

func (resp *response) describe(change review.Premise) (string, error) {
	state := resp.t.Dir.StateAt(change.Claim, resp.t.Now)
	if state.Live() {
		if resp.admit(change.Next) != review.Admitted {
			return "", resp.markTold(change.ID, review.NoticeExpired)
		}
		shown := resp.show(change.Next, change.ID)
		return resp.page().Claim(change.Next, shown.Flags, []review.ClaimID{change.ID}), nil
	}
	kind := review.NoticeOf(state)
	a, err := resp.wordChange(change.Claim, kind)
	if err != nil {
		return "", err
	}
	resp.deliver(a)
	return a.text, resp.markTold(change.ID, kind)
}

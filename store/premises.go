package store

import (
	"slices"

	"hearsay/review"
)

// Stale is a write's refusal because what it rests on has changed.
type Stale struct {
	Refusal *review.Error
	Changed []review.ClaimID
}

// premises returns the live claims that a new claim rests on, and those that have changed.
func (o *door) premises(c *review.Claim) (live []review.ClaimID, changed []review.Premise, err error) {
	declared, err := o.declaredPremises(c)
	if err != nil {
		return nil, nil, err
	}
	undeclared, err := o.undeclaredPremises(c)
	if err != nil {
		return nil, nil, err
	}
	for i, claim := range append(declared, undeclared...) {
		p, err := o.loadPremise(claim, i < len(declared))
		switch {
		case err != nil:
			return nil, nil, err
		case o.t.dir.PremiseChanged(p, o.t.now):
			changed = append(changed, p)
		case o.t.dir.StateAt(claim, o.t.now).Live():
			live = append(live, p.ID)
		}
	}
	return live, changed, nil
}

// declaredPremises answers alike for an id that is unknown and one that is hidden.
func (o *door) declaredPremises(c *review.Claim) ([]*review.Claim, error) {
	ids := slices.Clone(c.BasedOn)
	if c.Supersedes != "" {
		ids = append(ids, c.Supersedes)
	}
	premises, err := o.t.claimList(ids)
	if err == nil {
		err = o.study(premises...)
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
		case at < 0 || !o.t.dir.MayName(o.reader, premises[at], o.history[id]):
			return nil, review.BadField(field, "%s names %q, which is no claim that this session may see.", field, review.Clip(string(id), 40)).
				Try("Use the id of a claim that it was given.")
		case field == "supersedes" && !o.t.dir.Matchable(o.reader.Person, c, premises[at]):
			return nil, review.BadField(field, "This claim cannot replace %s, which has another audience.", id).
				Try("Write in that claim's repository, and keep a private claim's successor private.")
		}
	}
	return premises, nil
}

// undeclaredPremises finds the claims that this session was given and whose
// subject a status or decision mentions.
func (o *door) undeclaredPremises(c *review.Claim) ([]*review.Claim, error) {
	if !c.RestsOnContext() || o.session.Unattributed {
		return nil, nil
	}
	// A fork holds claims that the log has under its parent, and is due their notices.
	var untold []review.ClaimID
	for _, n := range o.notices {
		if n.shown == 0 && n.kind != review.NoticeReinstatement {
			untold = append(untold, n.claim)
		}
	}
	var ids []review.ClaimID
	var id review.ClaimID
	var subject string
	err := o.t.each(`SELECT c.id, c.subject, c.seq FROM deliveries d CROSS JOIN claims c
		WHERE c.id = d.claim_id AND d.session_id = ? AND d.live AND NOT d.doubtful AND c.subject_key <> ''
		UNION SELECT id, subject, seq FROM claims WHERE id IN (?) ORDER BY 3`, args{o.session.ID, untold}, func() {
		if id != c.Supersedes && !slices.Contains(c.BasedOn, id) && c.Mentions(subject) {
			ids = append(ids, id)
		}
	}, &id, &subject, new(review.Seq))
	if err != nil {
		return nil, err
	}
	premises, err := o.t.claimList(ids)
	if err != nil {
		return nil, err
	}
	return premises, o.study(premises...)
}

// loadPremise finds what has become of a claim, and what the session knows of that.
func (o *door) loadPremise(c *review.Claim, declared bool) (p review.Premise, err error) {
	p = review.Premise{Claim: c, Declared: declared}
	live := o.t.dir.StateAt(c, o.t.now).Live()
	if live {
		p.Next, err = o.unseenSuccessor(c)
	} else if p.Next, err = o.t.heir(c); err == nil {
		err = o.study(p.Next)
	}
	if err != nil || live && p.Next == nil {
		return p, err
	}
	p.NextKnown = p.Next != nil && o.history[p.Next.ID].Given
	p.Told, err = o.toldOfEnd(c.ID)
	return p, err
}

func (o *door) unseenSuccessor(p *review.Claim) (*review.Claim, error) {
	for _, d := range p.Disputes {
		rival, err := o.load(d.Rival)
		if err != nil {
			return nil, err
		}
		seen := o.history[rival.ID].Given || rival.Session == o.session.ID
		if !seen && review.Overtakes(rival, p, d) && o.t.dir.StateAt(rival, o.t.now).Live() {
			return rival, nil
		}
	}
	return nil, nil
}

// refuse says what changed. That is a delivery like any other, and it tells the
// session, so that a write which still holds can be sent again.
func (o *door) refuse(changed []review.Premise) (Written, error) {
	stale := &Stale{Refusal: o.t.dir.RefusePremises(changed, o.t.now)}
	o.channel = review.ChannelError
	answer, err := o.answer("")
	if err != nil {
		return Written{}, err
	}
	answer.Context, o.printed = "", nil
	for _, change := range changed {
		text, err := o.describe(change)
		if err != nil {
			return Written{}, err
		}
		answer.Context, stale.Changed = answer.Context+text, append(stale.Changed, change.ID)
	}
	return Written{Answer: answer, Stale: stale}, nil
}

func (o *door) describe(change review.Premise) (string, error) {
	state := o.t.dir.StateAt(change.Claim, o.t.now)
	if state.Live() {
		if o.admit(change.Next) != review.Admitted {
			return "", o.markTold(change.ID, review.NoticeExpired)
		}
		shown := o.show(change.Next, change.ID)
		return o.page().Claim(change.Next, shown.Flags, []review.ClaimID{change.ID}), nil
	}
	kind := review.NoticeOf(state)
	a, err := o.account(change.Claim, kind)
	if err != nil {
		return "", err
	}
	o.deliver(a)
	return a.text, o.markTold(change.ID, kind)
}

package store

import (
	"fmt"
	"slices"
	"strings"

	"hearsay/review"
)

// Stale is a write's refusal because what it rests on has changed.
type Stale struct {
	Refusal *review.Error
	Changed []review.ClaimID
	changes []premiseChange
}

// premiseChange is a premise that ended, or a live one and its successor.
type premiseChange struct {
	premise, successor *review.Claim
}

// premises returns what a new claim rests on, or how that has changed.
func (o *door) premises(c *review.Claim) ([]review.ClaimID, *Stale, error) {
	declared, err := o.declaredPremises(c)
	if err != nil {
		return nil, nil, err
	}
	undeclared, err := o.undeclaredPremises(c)
	if err != nil {
		return nil, nil, err
	}
	var live []review.ClaimID
	var changes []premiseChange
	for i, p := range append(declared, undeclared...) {
		change, err := o.changeOf(p, i < len(declared))
		switch {
		case err != nil:
			return nil, nil, err
		case change != nil:
			changes = append(changes, *change)
		case o.t.dir.StateAt(p, o.t.now).Live():
			live = append(live, p.ID)
		}
	}
	if len(changes) == 0 {
		return live, nil, nil
	}
	return nil, o.stale(changes), nil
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
		case at < 0 || !o.knowsOf(premises[at]):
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
	if !c.RestsOnContext() || o.session.ID == 0 || o.session.Unattributed {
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

// changeOf returns what the session has missed about a premise, or nil. Being
// told of a change lifts an undeclared premise.
func (o *door) changeOf(p *review.Claim, declared bool) (*premiseChange, error) {
	change := &premiseChange{premise: p}
	live := o.t.dir.StateAt(p, o.t.now).Live()
	var err error
	if live {
		change.successor, err = o.unseenSuccessor(p)
	} else if change.successor, err = o.t.heir(p); err == nil {
		err = o.study(change.successor)
	}
	switch {
	case err != nil || live && change.successor == nil:
		return nil, err
	case declared:
		return change, nil
	case change.successor != nil && o.history[change.successor.ID].given():
		return nil, nil
	}
	if told, err := o.toldOfEnd(p.ID); err != nil || told {
		return nil, err
	}
	return change, nil
}

func (o *door) unseenSuccessor(p *review.Claim) (*review.Claim, error) {
	for _, d := range p.Disputes {
		rival, err := o.load(d.Rival)
		if err != nil {
			return nil, err
		}
		seen := o.history[rival.ID].given() || rival.Session == o.session.ID || o.session.ID == 0
		if !seen && review.Overtakes(rival, p, d) && o.t.dir.StateAt(rival, o.t.now).Live() {
			return rival, nil
		}
	}
	return nil, nil
}

func (o *door) stale(changes []premiseChange) *Stale {
	s := &Stale{changes: changes}
	var causes []string
	for _, c := range changes {
		cause := fmt.Sprintf("claim %s is now %s", c.premise.ID, o.t.dir.StateAt(c.premise, o.t.now))
		if o.t.dir.StateAt(c.premise, o.t.now).Live() {
			cause = fmt.Sprintf("claim %s has a successor, %s, that this session was not given", c.premise.ID, c.successor.ID)
		}
		s.Changed, causes = append(s.Changed, c.premise.ID), append(causes, cause)
	}
	s.Refusal = review.Refuse(review.Changed, "Nothing was stored, because this write rests on something that has changed: %s.", strings.Join(causes, "; ")).
		Try("Check whether your statement still holds, then write it again, based on what stands now.")
	return s
}

// refuse says what changed. That is a delivery like any other, and it tells the
// session, so that a write which still holds can be sent again.
func (o *door) refuse(stale *Stale) (Written, error) {
	o.channel = review.ChannelError
	answer, err := o.answer("")
	if err != nil {
		return Written{}, err
	}
	answer.Context, o.printed = "", nil
	for _, change := range stale.changes {
		text, err := o.describe(change)
		if err != nil {
			return Written{}, err
		}
		answer.Context += text
	}
	return Written{Answer: answer, Stale: stale}, nil
}

func (o *door) describe(change premiseChange) (string, error) {
	state := o.t.dir.StateAt(change.premise, o.t.now)
	if state.Live() {
		if o.admit(change.successor) != review.Admitted {
			return "", o.markTold(change.premise.ID, review.NoticeExpired)
		}
		shown := o.show(change.successor, change.premise.ID)
		return o.page().Claim(change.successor, shown.Flags, []review.ClaimID{change.premise.ID}), nil
	}
	kind := review.NoticeOf(state)
	a, err := o.account(change.premise, kind)
	if err != nil {
		return "", err
	}
	o.deliver(a)
	return a.text, o.markTold(change.premise.ID, kind)
}

package store

import (
	"slices"

	"hearsay/review"
	"hearsay/review/brief"
	"hearsay/review/search"
	"hearsay/store/internal/claims"
)

// picker fills one recall from its hits.
type picker struct {
	*response
	review.Picker
	push   bool
	text   contextBuffer
	claims []Shown
	// due holds the claims that were dealt with before the hits.
	due []review.ClaimID
}

func (resp *response) atStart() bool { return resp.channel == review.Channel(review.TriggerStart) }

// approvedOnly reports whether a claim is pushed here whatever the session is
// doing. Words that nobody approved must not ride along with such a claim.
func (resp *response) approvedOnly(c *review.Claim) bool {
	return resp.atStart() || resp.channel.Pushed() && len(resp.reader.Files) > 0 && c.State == review.Approved && c.PathRule()
}

// fill gives the claims that are due, then the best hits, and says how many of
// the first did not fit.
func (p *picker) fill(due, hits []review.ClaimID, q search.Query) error {
	left, err := p.giveDue(due)
	if err == nil && left > 0 {
		p.text.add(brief.LeftOut(left, p.atStart()))
	}
	if err != nil || p.atStart() {
		return err
	}
	p.due = due
	return p.pick(hits, q)
}

// giveDue counts the claims for which there was no room.
func (p *picker) giveDue(ids []review.ClaimID) (left int, err error) {
	found, err := p.t.ClaimList(ids)
	if err == nil {
		err = p.loadHistory(found...)
	}
	found = slices.DeleteFunc(found, func(c *review.Claim) bool {
		return err != nil || c.State != review.Approved || p.atStart() && !c.PushedAtStart() || p.admit(c) != review.Admitted || p.repeated(c)
	})
	budget, cause := p.text.budget, claims.ByBudget
	if p.atStart() {
		cause = claims.ByPins
	}
	for i, c := range found {
		// Room is kept for the count, until it is sure that there will be none.
		if p.text.budget = budget; left > 0 || i < len(found)-1 {
			p.text.budget -= brief.LeftOutBytes
		}
		given := p.listed(c.ID)
		if !given && (!p.atStart() || len(p.claims) < p.Limit) {
			if given, err = p.give(c); err != nil {
				return 0, err
			}
		}
		if !given {
			left++
			p.withhold(c, cause)
		}
	}
	p.text.budget = budget
	return left, err
}

// repeated reports whether a push would tell the agent what it already has.
func (p *picker) repeated(c *review.Claim) bool {
	return p.push && (p.history[c.ID].InContext(p.session, true) || p.session.ReadsFile(c, p.reader.Repo))
}

func (p *picker) pick(hits []review.ClaimID, q search.Query) error {
	const deepest = 2000
	for done := 0; ; {
		for done < len(hits) && p.Room() > 0 {
			// Most recalls need no more than the first few hits loaded.
			end := min(len(hits), done+max(p.Room(), done/2))
			if err := p.consider(hits[done:end]); err != nil {
				return err
			}
			done = end
		}
		if p.Room() == 0 || len(hits) < q.Limit || q.Limit >= deepest {
			return nil
		}
		// Paths, groups or holds ruled out nearly all; look further down.
		q.Limit = deepest
		seen := hits
		hits, done = slices.DeleteFunc(claims.HitIDs(p.t.DB.Index.Search(q)), func(id review.ClaimID) bool { return slices.Contains(seen, id) }), 0
	}
}

func (p *picker) consider(hits []review.ClaimID) error {
	found, err := p.t.ClaimList(hits)
	if err == nil {
		err = p.loadHistory(found...)
	}
	for _, c := range found {
		if err != nil || p.listed(c.ID) || slices.Contains(p.due, c.ID) {
			continue
		}
		switch p.Next(c, p.admit(c), p.known(c)) {
		case review.PickWithheld:
			p.withhold(c, claims.ByBreaker)
		case review.PickWarning:
			err = p.warn(c)
		case review.PickClaim:
			var fitted bool
			if fitted, err = p.give(c); !fitted {
				p.withhold(c, claims.ByBudget)
			}
		case review.PickNothing:
		}
	}
	return err
}

// known reports whether the agent has a live claim already, or has been warned of a refuted one.
func (p *picker) known(c *review.Claim) bool {
	if !c.State.Refuted() {
		return p.repeated(c)
	}
	return p.history[c.ID].InContext(p.session, false) && !p.session.Unattributed || slices.ContainsFunc(p.shown, func(d delivery) bool { return d.claim.ID == c.ID })
}

func (p *picker) listed(id review.ClaimID) bool {
	return slices.ContainsFunc(p.claims, func(s Shown) bool { return s.ID == id })
}

// give adds a claim together with its rivals, and never without one of them.
// It reports whether they fitted.
func (p *picker) give(c *review.Claim) (bool, error) {
	group, err := p.sides(c)
	if err != nil {
		return false, err
	}
	texts := make([]string, len(group))
	for i, s := range group {
		texts[i] = s.text
	}
	// A flood of contradictions must not crowd the claim itself out.
	for n := len(group); n >= min(2, len(group)); n-- {
		if p.text.add(texts[:n]...) {
			for _, s := range group[:n] {
				p.claims, p.printed = append(p.claims, p.show(s.claim, s.rivals...)), append(p.printed, s.claim.ID)
			}
			return true, nil
		}
	}
	return false, nil
}

// side is a claim as it will be shown.
type side struct {
	claim  *review.Claim
	rivals []review.ClaimID
	text   string
}

// sides lists a claim, its rivals and theirs, nearest first.
func (p *picker) sides(c *review.Claim) ([]side, error) {
	group := []side{{claim: c}}
	for i := 0; i < len(group); i++ {
		rivals, err := p.rivals(group[i].claim)
		if err != nil {
			return nil, err
		}
		if p.approvedOnly(c) {
			rivals = slices.DeleteFunc(rivals, func(r *review.Claim) bool { return r.State != review.Approved })
		}
		for _, r := range rivals {
			if len(group) < maxSides && !p.listed(r.ID) && !slices.ContainsFunc(group, func(s side) bool { return s.claim.ID == r.ID }) {
				group = append(group, side{claim: r})
			}
		}
		s := &group[i]
		s.rivals = claims.IDs(rivals)
		// A notice may have printed it, though not with the names of its rivals.
		if !slices.Contains(p.printed, s.claim.ID) || len(rivals) > 0 {
			s.text = p.page().Claim(s.claim, s.claim.FlagsFor(s.rivals), s.rivals)
		}
	}
	return group, nil
}

// warn tells a session that asks about a refuted claim what was once believed.
// An author's withdrawal is no reviewer's word, and passes no breaker, so it is only for those who had the claim.
func (p *picker) warn(c *review.Claim) error {
	a, err := p.wordChange(c, review.NoticeRetraction)
	if err != nil || a.OverruledBy != "" || a.ByAuthor && !p.history[c.ID].Live || !p.text.add(a.text) {
		return err
	}
	p.deliver(a)
	return p.markTold(c.ID, review.NoticeRetraction)
}

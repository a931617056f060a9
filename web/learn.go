package web

import (
	"cmp"
	"errors"
	"strings"

	"hearsay/review"
	"hearsay/views"
	"hearsay/views/accounts"
)

// addLearned fills in the viewer's learned claims, and those that the URL says were just shared.
func (s *Server) addLearned(r *request, p *accounts.Me) (err error) {
	var ids []review.ClaimID
	for id := range strings.FieldsSeq(r.Param("shared")) {
		ids = append(ids, review.ClaimID(review.Storable(id)))
	}
	if p.Shared, err = s.store.Reports.Shared(r.ctx, r.Viewer.ID, ids); err != nil {
		return err
	}
	p.Learned, err = s.store.Reports.Learned(r.ctx, r.Viewer.ID, r.page("learned"))
	return err
}

// decideLearned shares or discards the ticked claims. One that is refused stops no other.
func (s *Server) decideLearned(r *request) error {
	action, ticked := review.Action(r.field("action")), r.form["claim"]
	refusal := review.OneOf("action", action, []review.Action{review.ActionPropose, review.ActionDismiss})
	if len(ticked) == 0 || len(ticked) > review.MaxEpisodes {
		refusal = review.BadField("claim", "Tick at least one claim, and at most %d.", review.MaxEpisodes).Try("Nothing was changed.")
	}
	if refusal != nil {
		return s.showAgain(r, "learned", refusal, "/me", s.mePage)
	}
	var done []string
	for _, value := range ticked {
		seen, _ := readDone(value)
		err := s.decidePrivate(r, seen.ID, review.DecisionInput{Action: action, Version: seen.Version})
		if _, refused := errors.AsType[*review.Error](err); err == nil {
			done = append(done, string(seen.ID))
		} else if !refused {
			return err
		}
		refusal = cmp.Or(refusal, err)
	}
	to := views.Link("/me", "saved", "discarded")
	if action == review.ActionPropose {
		to = views.Link("/me", "shared", strings.Join(done, " "))
	}
	if refusal != nil {
		return s.showAgain(r, "learned", refusal, to, s.mePage)
	}
	return r.redirect(to)
}

// decidePrivate decides one of the viewer's private claims. A shared one is for the repository that it came from.
func (s *Server) decidePrivate(r *request, id review.ClaimID, v review.DecisionInput) error {
	c, err := s.store.Claim(r.ctx, r.Viewer.ID, id)
	if err != nil {
		return err
	}
	if !c.Private() {
		return review.Refuse(review.Changed, "Claim %s is shared already.", id).Try("Open it to see what became of it.")
	}
	if c.Repo != 0 && v.Action == review.ActionPropose {
		v.Scope = review.ScopeRepo
	}
	_, err = s.store.Decide(r.ctx, r.Viewer.ID, id, v)
	return err
}

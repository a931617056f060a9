package web

import (
	"cmp"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/brief"
	"hearsay/review/readmodel"
	"hearsay/store"
	"hearsay/views"
)

// actionPreview redraws the decision form without deciding.
const actionPreview review.Action = "preview"

// staying lists the actions after which the queue stays on the same claim.
var staying = []review.Action{
	review.ActionPin, review.ActionUnpin, review.ActionAssign, review.ActionDiscount, review.ActionHold, review.ActionReword, review.ActionUndo,
}

func (r *request) claimID() review.ClaimID { return review.ClaimID(r.c.Param("id")) }

func (s *Server) claimPage(r *request) error {
	// The audience page hands back the scope that was tried there.
	if !r.posted() && r.Param("scope") != "" {
		r.Form = views.Form{Name: views.FormOf(review.ActionApprove), Values: scopeFields(r.c.QueryParams())}
	}
	p, err := s.claim(r, r.claimID(), views.Return{})
	if err != nil {
		return err
	}
	return r.render(p.Page())
}

// claim loads a claim's page, previewing the scope in the form if one came back.
func (s *Server) claim(r *request, id review.ClaimID, back views.Return) (views.Claim, error) {
	d, err := s.store.Reports.ClaimDetail(r.ctx, r.Viewer.ID, id, readmodel.ClaimDetailQuery{
		Confirmations: r.page("confirmations"), History: r.page("history"), Impact: r.Param("impact") != "",
	})
	if err != nil {
		return views.Claim{}, err
	}
	r.refreshScope(d)
	p := views.Claim{Frame: r.Frame, Return: back, ClaimDetail: d, Actions: r.Dir.Actions(r.Viewer, d.Claim, r.Now)}
	switch {
	case slices.Contains(p.Actions, review.ActionApprove):
		p.Gate, err = s.gate(r, d.Claim, r.Named(views.FormOf(review.ActionApprove)).Values, 0)
	case r.Dir.StateAt(d.Claim, r.Now).Live():
		p.Gate, err = s.describe(r, d.Claim, d.Claim, 0)
	}
	if err == nil && len(d.Guards) > 0 {
		replayed, decides := d.Claim, slices.Contains(p.Actions, review.ActionApprove)
		if decides {
			replayed = p.Gate.Audience.Proposed
		}
		p.Guarded, err = s.store.Reports.Guards(r.ctx, r.Viewer.ID, replayed, decides)
	}
	return p, err
}

// gate previews approving a claim as a form has it. What cannot be read from
// the form is reported, and the rest is still previewed.
func (s *Server) gate(r *request, c *review.Claim, form url.Values, sessionPage int) (views.Gate, error) {
	v, fault := readDecision(form)
	v.Action = review.ActionApprove
	var next *review.Claim
	if fault = review.FirstError(fault, v.Clean()); fault == nil {
		next, fault = r.Dir.Proposed(r.Viewer, c, v, r.Now)
	}
	for _, scope := range []review.Scope{v.Scope, ""} {
		if next == nil {
			next, _ = r.Dir.Proposed(r.Viewer, c, review.DecisionInput{Action: v.Action, Scope: scope}, r.Now) // The default scope cannot fail.
		}
	}
	gate, err := s.describe(r, c, next, sessionPage)
	gate.Requirements = r.Dir.Requirements(r.Viewer, c, next, v)
	gate.Fault, _ = errors.AsType[*review.Error](fault)
	return gate, err
}

func (s *Server) describe(r *request, c, next *review.Claim, sessionPage int) (views.Gate, error) {
	audience, err := s.store.Reports.Audience(r.ctx, r.Viewer.ID, c, next, sessionPage)
	if err != nil {
		return views.Gate{}, err
	}
	text := brief.Page{Directory: r.Dir, Now: r.Now, CheckRuns: audience.CheckRuns}.Claim(next, next.FlagsFor(nil), nil)
	return views.Gate{Audience: audience, Brief: strings.TrimSpace(text)}, nil
}

func (s *Server) audiencePage(r *request) error {
	c, err := s.store.Claim(r.ctx, r.Viewer.ID, r.claimID())
	if err != nil {
		return err
	}
	p := views.Audience{Frame: r.Frame, Claim: c, RepoPage: r.page("repo_page"), PeoplePage: r.page("people_page")}
	p.Decides = slices.Contains(r.Dir.Actions(r.Viewer, c, r.Now), review.ActionApprove)
	if c.Private() {
		p.Gate, err = s.describe(r, c, c, r.page("page"))
	} else {
		p.Gate, err = s.gate(r, c, r.c.QueryParams(), r.page("page"))
	}
	if err != nil {
		return err
	}
	if p.Fault != nil && !r.htmx() {
		r.status = http.StatusUnprocessableEntity
	}
	return r.render(p.Page())
}

func (s *Server) decide(r *request) error {
	id := r.claimID()
	v, err := readDecision(r.form)
	if v.Action == actionPreview {
		return s.preview(r)
	}
	if err == nil && !r.form.Has("version") {
		err = review.BadField("version", "The decision does not say which version it is about.").Try("Send the version that the claim's page holds.")
	}
	var decided store.Decided
	if err == nil {
		decided, err = s.store.Decide(r.ctx, r.Viewer.ID, id, v)
	} else {
		err = review.FirstError(s.entitled(r, v.Action), err)
	}
	if err != nil {
		return s.showClaimAgain(r, views.FormOf(v.Action), err)
	}

	return r.redirect(views.Link(r.pageAfter(v.Action, decided), "done", doneParam(store.Seen{ID: id, Version: decided.Claim.Version})))
}

// pageAfter is where a decision leads. A form about a related claim names the claim to stay on.
func (r *request) pageAfter(action review.Action, decided store.Decided) string {
	stay, back := review.ClaimID(r.field("stay")), r.queueBack()
	shown := cmp.Or(stay, decided.Claim.ID)
	if action == review.ActionReword || action == review.ActionMerge && stay == "" {
		shown = decided.Claim.Successor
	}
	switch {
	case back == "":
		return views.ClaimURL(shown)
	case action == review.ActionPair:
		return r.whereIs(decided.Claim)
	case stay != "":
		return back
	case slices.Contains(staying, action):
		return views.Link(back, "item", review.ItemClaim.Key(string(shown)))
	}
	return r.onward(back)
}

// entitled puts "not yours to decide" before any fault in the form.
func (s *Server) entitled(r *request, action review.Action) error {
	c, err := s.store.Claim(r.ctx, r.Viewer.ID, r.claimID())
	if err != nil {
		return err
	}
	return r.Dir.Entitled(r.Viewer, c, action)
}

func (s *Server) showClaimAgain(r *request, form string, err error) error {
	if back := r.queueBack(); back != "" {
		return s.showAgain(r, form, err, back, s.queuePage)
	}
	return s.showAgain(r, form, err, views.ClaimURL(r.claimID()), s.claimPage)
}

func (s *Server) preview(r *request) error {
	form := views.FormOf(review.ActionApprove)
	if r.target() == "" {
		return s.showClaimAgain(r, form, nil)
	}
	r.Form = views.Form{Name: form, Values: r.form}
	p, err := s.claim(r, r.claimID(), views.Return{})
	if err != nil {
		return err
	}
	// If the claim has changed, the decision itself will say so.
	if p.Version != number[int](r.field("version")) || !slices.Contains(p.Actions, review.ActionApprove) {
		return r.c.NoContent(http.StatusNoContent)
	}
	return r.render(p.Preview())
}

func (s *Server) eraseClaim(r *request) error {
	if err := s.erase(r, r.claimID()); err != nil {
		return s.showClaimAgain(r, "erase", err)
	}
	return s.showErased(r, r.claimID())
}

// showErased leads to what is left of a claim, unless it is someone's private one.
func (s *Server) showErased(r *request, id review.ClaimID) error {
	to := views.ClaimURL(id)
	if _, err := s.store.Claim(r.ctx, r.Viewer.ID, id); review.CodeOf(err) == review.NotFound {
		to = "/settings/erase"
	} else if err != nil {
		return err
	}
	return r.redirect(views.Link(to, "saved", "erased"))
}

func (s *Server) erase(r *request, id review.ClaimID) error {
	if err := onlyAdmins(r); err != nil {
		return err
	}
	if r.field("confirm") == "" {
		return review.BadField("confirm", "Erasing cannot be undone.").Try("Tick the box to go ahead.")
	}
	return s.store.Eraser.Erase(r.ctx, r.actor(), id, strings.Split(r.field("words"), "\n")...)
}

func (s *Server) conflictPage(r *request) error {
	dispute, err := s.store.Reports.Dispute(r.ctx, r.Viewer.ID, review.ConflictID(r.c.Param("id")))
	if err != nil {
		return err
	}
	return r.render(views.Conflict{Frame: r.Frame, Dispute: dispute}.Page())
}

func (s *Server) resolve(r *request) error {
	id, back := review.ConflictID(r.c.Param("id")), r.queueBack()
	settlement := review.Settlement{
		Resolution: review.Resolution(r.field("outcome")), Reason: r.field("reason"),
		VersionA: number[int](r.field("version_a")), VersionB: number[int](r.field("version_b")),
	}
	dispute, err := s.store.Reports.Dispute(r.ctx, r.Viewer.ID, id)
	if err == nil && settlement.Resolution == review.ResolveScoped {
		settlement.BoundsA, settlement.BoundsB = readSide(r.form, "_a", dispute.Sides[0]), readSide(r.form, "_b", dispute.Sides[1])
	}
	// The store decides between "not found" and "not yours".
	if err == nil || review.CodeOf(err) == review.NotFound {
		err = s.store.Resolve(r.ctx, r.Viewer.ID, id, settlement)
	}
	if review.CodeOf(err) == review.Changed {
		r.refreshSides(dispute)
	}
	switch {
	case err != nil && back != "":
		return s.showAgain(r, views.ConflictForm, err, back, s.queuePage)
	case err != nil:
		return s.showAgain(r, views.ConflictForm, err, views.ConflictURL(id), s.conflictPage)
	case back != "":
		back = r.onward(back)
	}
	// Undoing either side reverses the whole resolution.
	side := store.Seen{ID: dispute.B, Version: settlement.VersionB + 1}
	if a := dispute.Sides[0]; a != nil && r.Dir.Entitled(r.Viewer, a.Claim, review.ActionRevoke) == nil {
		side = store.Seen{ID: dispute.A, Version: settlement.VersionA + 1}
	}
	return r.redirect(views.Link(cmp.Or(back, views.ConflictURL(id)), "done", doneParam(side)))
}

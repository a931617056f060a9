package web

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"hearsay/review"
	"hearsay/views"
	"hearsay/web/auth"
)

func TestApproveStandsOutOnlyWhenNothingSpeaksAgainstIt(t *testing.T) {
	w := newWorld(t, auth.Config{})
	owner := w.signIn("owner")
	clean, held, reported, approved := w.claim(), w.claim(), w.claim(), w.claim()
	_, disputed, _ := w.conflict()
	owner.Decide(held.ID, "hold", "reason", "wait").Want(http.StatusSeeOther)
	owner.Decide(approved.ID, "approve").Want(http.StatusSeeOther)
	w.report(reported)
	for name, c := range map[string]*review.Claim{"clean": clean, "held": held, "reported": reported, "approved": approved, "disputed": disputed} {
		button := owner.Get(views.ClaimURL(c.ID)).Find(`#gate [value="approve"]`)
		if button.Length() != 1 || button.HasClass("primary") != (c == clean) || strings.Contains(button.Text(), "again") != (c == approved) {
			t.Errorf("the %s claim's button says %q, with the class %q", name, button.Text(), button.AttrOr("class", ""))
		}
	}
	wantText(t, owner.Get(views.ClaimURL(reported.ID)), "reported it wrong")
}

func TestAnOrganisationsGateNamesOneAuthority(t *testing.T) {
	w := newWorld(t, auth.Config{})
	page := w.signIn("owner").Get(views.ClaimURL(w.claim("scope", "org").ID))
	wantText(t, page, "Not met: Decided by an admin")
	wantNoText(t, page, "Decided by an owner")
}

func TestARefutedClaimSaysWhyAtItsTop(t *testing.T) {
	w := newWorld(t, auth.Config{})
	c, owner := w.claim(), w.signIn("owner")
	why := func() string { return owner.Get(views.ClaimURL(c.ID)).Find("#refutation").Text() }
	owner.Decide(c.ID, "revoke", "reason", "A first thought").Want(http.StatusSeeOther)
	owner.Decide(c.ID, "reinstate", "reason", "Too hasty").Want(http.StatusSeeOther)
	if said := why(); said != "" {
		t.Errorf("a reinstated claim says %q", said)
	}
	owner.Decide(c.ID, "revoke", "reason", "Production runs 17").Want(http.StatusSeeOther)
	if said := why(); !strings.Contains(said, "owner@example.com") || !strings.Contains(said, "Production runs 17") {
		t.Errorf("a revoked claim says %q", said)
	}
}

func TestAScopeTriedOnTheAudiencePageIsCarriedToTheDecision(t *testing.T) {
	w := newWorld(t, auth.Config{})
	owner := w.signIn("owner")
	for _, pin := range []string{"yes", ""} {
		rule := w.claim("kind", "rule")
		audience := owner.Get(views.Link(views.ClaimURL(rule.ID)+"/audience", "form_name", "audience", "scope", "team", "bounds", "yes", "except_paths", "api/**", "pin", pin))
		if said := strings.Contains(audience.Text(), "Pinned, it is pushed"); said != (pin != "") {
			t.Errorf("with pin=%q the audience says:\n%s", pin, audience.Text())
		}
		page := owner.Get(audience.Find("#decide").AttrOr("href", "") + "&reason=planted")
		if typed := page.Find("#decision-reason").Text(); typed != "" {
			t.Errorf("a link typed the reason %q", typed)
		}
		submit(t, owner, page, "#decision", "action", "approve", "reason", "Every service has one").Want(http.StatusSeeOther)
		if c := w.load(rule.ID); c.Scope != review.ScopeTeam || !slices.Equal(c.ExceptPaths, []string{"api/**"}) || c.Pinned != (pin != "") {
			t.Errorf("with pin=%q it was approved as %+v", pin, c.Standing)
		}
	}
}

func TestUndoNamesTheClaimByItsWords(t *testing.T) {
	w := newWorld(t, auth.Config{})
	c, owner := w.claim(), w.signIn("owner")
	page := owner.Follow(submit(t, owner, owner.Get("/queue"), "#decision", "action", "approve"))
	if toast := page.Find(".toast:has(form)").Text(); !strings.Contains(toast, c.Text) {
		t.Errorf("the toast says %q", toast)
	}
}

func TestWhatSomeoneElseEndedAsksForNothingAndCannotBeSnoozed(t *testing.T) {
	w := newWorld(t, auth.Config{})
	c, owner := w.claim("scope", "team"), w.signIn("owner")
	page := owner.Get("/queue")
	wantText(t, page, "it asks for the team", "Snooze")
	w.signIn("admin").Decide(c.ID, "dismiss").Want(http.StatusSeeOther)
	wantNoText(t, submit(t, owner, page, "#decision", "action", "approve").Want(http.StatusConflict), "it asks for the team", "/queue/snooze")
}

package web

import (
	"net/http"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/views"
	"hearsay/views/accounts"
	"hearsay/web/auth"
)

func TestWhatIsSetByHandLastsThroughSignIns(t *testing.T) {
	w := newSSOWorld(t, "example.com")
	if err := w.store.Accounts.SetGroupRule(t.Context(), review.Operator(), readmodel.GroupRule{Group: "leads", Team: w.billing, Role: review.RoleOwner}); err != nil {
		t.Fatal(err)
	}
	owner, team := w.signIn("owner"), accounts.TeamURL(w.billing)
	for _, step := range []struct {
		name, byHand string
		groups       []string
		want         review.Role
		shown        string
	}{
		{"kept", "", []string{"leads"}, review.RoleOwner, "From the group leads"},
		{"kept", "owner", []string{"leads"}, review.RoleOwner, "Set by hand, and in the group leads"},
		{"kept", "", nil, review.RoleOwner, "kept@example.com Owner Set by hand"},
		{"member", "", []string{"leads"}, review.RoleOwner, "From the group leads; a member without it"},
		{"member", "member", []string{"leads"}, review.RoleMember, "member@example.comFollow their groups again"},
		{"gone", "", []string{"leads"}, review.RoleOwner, "From the group leads"},
		{"gone", "none", []string{"leads"}, "", "gone@example.comFollow their groups again"},
		{"gone", "", nil, "", "Exceptions"},
		{"gone", "", []string{"leads"}, "", "Exceptions"},
		{"gone", "groups", []string{"leads"}, review.RoleOwner, "From the group leads"},
	} {
		email := step.name + "@example.com"
		if step.byHand != "" {
			owner.Post(team+"/members", rig.Form("email", email, "role", step.byHand)).Want(http.StatusSeeOther)
		}
		w.enter(verified(step.name, email, step.groups...))
		if got := w.person(step.name).Roles[w.billing]; got != step.want {
			t.Errorf("%+v: the role is %q", step, got)
		}
		wantText(t, owner.Get(team), step.shown)
	}
	w.signIn("author").Post(team+"/members", rig.Form("email", "member@example.com", "role", "groups")).Want(http.StatusForbidden)
}

func TestARefusedSignInKeepsThePageThatWasAskedFor(t *testing.T) {
	w := newSSOWorld(t)
	v := rig.NewVisitor(t, w.url)
	refused := v.Get(w.callback(v, verified("1", "new@example.com"), "/claims?q=jdk")).Want(http.StatusForbidden)
	again := v.Get(refused.Find("main a.button").AttrOr("href", "")).Find("main a.primary").AttrOr("href", "")
	if got := (views.Frame{URL: again}).Param("next"); got != "/claims?q=jdk" {
		t.Errorf("trying again leads to %q", got)
	}
	if got := v.Post(w.link("member"), nil).Header.Get("Location"); got != "/claims?q=jdk" {
		t.Errorf("an admin's link leads to %q", got)
	}
}

func TestTheIssuerMayDifferByItsLastSlash(t *testing.T) {
	w := newSSOWorld(t)
	w.world = newWorld(t, auth.Config{Issuer: w.provider.Issuer() + "/", ClientID: w.provider.ClientID, ClientSecret: w.provider.ClientSecret})
	_, res := w.enter(verified("1", "member@example.com"))
	res.Want(http.StatusSeeOther)
}

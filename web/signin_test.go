package web

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"

	"hearsay/e2e/rig"
	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/views"
	"hearsay/views/accounts"
	"hearsay/web/auth"
)

// account is a person at the provider, whose token can be made faulty.
type providerAccount struct {
	mockoidc.MockUser
	tamper func(*mockoidc.IDTokenClaims)
}

func (a *providerAccount) Claims(scopes []string, claims *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	if a.tamper != nil {
		a.tamper(claims)
	}
	return a.MockUser.Claims(scopes, claims)
}

func verified(subject, email string, groups ...string) *providerAccount {
	return &providerAccount{MockUser: mockoidc.MockUser{Subject: subject, Email: email, EmailVerified: true, Groups: groups}}
}

type ssoWorld struct {
	*world
	provider *mockoidc.MockOIDC
}

func newSSOWorld(t *testing.T, domains ...string) ssoWorld {
	t.Helper()
	provider := must(mockoidc.Run())
	t.Cleanup(func() { _ = provider.Shutdown() })
	config := auth.Config{Issuer: provider.Issuer(), ClientID: provider.ClientID, ClientSecret: provider.ClientSecret, AllowedDomains: domains}
	return ssoWorld{newWorld(t, config), provider}
}

// callback goes to the provider and returns where that sends the visitor back to.
func (w ssoWorld) callback(v *rig.Visitor, a *providerAccount, next string) string {
	w.provider.QueueUser(a)
	out := v.Get("/auth/oidc?next=" + url.QueryEscape(next)).Want(http.StatusFound).Header.Get("Location")
	if !strings.Contains(out, "code_challenge_method=S256") {
		w.t.Errorf("the request has no PKCE challenge: %s", out)
	}
	return v.Get(out).Want(http.StatusFound).Header.Get("Location")
}

func (w ssoWorld) enter(a *providerAccount) (*rig.Visitor, rig.Response) {
	v := rig.NewVisitor(w.t, w.url)
	return v, v.Get(w.callback(v, a, ""))
}

func TestSingleSignOnReturnsOnlyToLocalPages(t *testing.T) {
	w := newSSOWorld(t, "example.com")
	for next, want := range map[string]string{"/claims?q=a+b&state=revoked": "/claims?q=a+b&state=revoked", "//example.org/x": "/queue", "https://example.org": "/queue"} {
		v := rig.NewVisitor(t, w.url)
		if got := v.Get(w.callback(v, verified("1", "new@example.com"), next)).Want(http.StatusSeeOther).Header.Get("Location"); got != want {
			t.Errorf("asked for %s, went to %s", next, got)
		}
		wantText(t, v.Get("/me").Want(http.StatusOK), "new@example.com")
	}
}

func TestSingleSignOnRefusalsExplainThemselves(t *testing.T) {
	w := newSSOWorld(t, "example.com")
	faulty := func(tamper func(*mockoidc.IDTokenClaims)) *providerAccount {
		a := verified("1", "new@example.com")
		a.tamper = tamper
		return a
	}
	for reason, a := range map[string]*providerAccount{
		"nonce":            faulty(func(c *mockoidc.IDTokenClaims) { c.Nonce = "another" }),
		"audience":         faulty(func(c *mockoidc.IDTokenClaims) { c.Audience = jwt.ClaimStrings{"another"} }),
		"issuer":           faulty(func(c *mockoidc.IDTokenClaims) { c.Issuer = "https://example.org" }),
		"date":             faulty(func(c *mockoidc.IDTokenClaims) { c.ExpiresAt = jwt.NewNumericDate(time.Now().Add(-time.Hour)) }),
		"is not allowed":   verified("1", "new@example.org"),
		"has not verified": {MockUser: mockoidc.MockUser{Subject: "1", Email: "new@example.com"}},
	} {
		v, res := w.enter(a)
		wantText(t, res.Want(http.StatusForbidden), reason)
		v.Get("/me").Want(http.StatusSeeOther)
	}

	v := rig.NewVisitor(t, w.url)
	back := w.callback(v, verified("1", "new@example.com"), "")
	wantText(t, v.Get(views.Link(back, "state", "another")).Want(http.StatusBadRequest), "state")
	wantText(t, rig.NewVisitor(t, w.url).Get(back).Want(http.StatusBadRequest), "state")
	if w.person("new") != nil {
		t.Error("a refused sign-in made an account")
	}
	v.Get(back).Want(http.StatusSeeOther)
	v.Get(back).Want(http.StatusBadRequest)
}

func TestIdentityIsIssuerAndSubject(t *testing.T) {
	w := newSSOWorld(t)
	_, res := w.enter(verified("stranger", "new@example.com"))
	wantText(t, res.Want(http.StatusForbidden), "no account here")

	w.enter(verified("first", "Member@Example.com"))
	renamed, _ := w.enter(verified("first", "owner@example.com"))
	wantText(t, renamed.Get("/me"), "member@example.com")

	_, res = w.enter(verified("second", "member@example.com"))
	wantText(t, res.Want(http.StatusForbidden), "linked to another account")
	w.signIn("admin").Post(accounts.PersonURL(w.person("member").ID)+"/unlink", nil).Want(http.StatusSeeOther)
	renamed.Get("/me").Want(http.StatusSeeOther)
	_, res = w.enter(verified("second", "member@example.com"))
	res.Want(http.StatusSeeOther)

	must(w.store.Accounts.DisablePerson(t.Context(), review.Operator(), w.person("member").ID, ""))
	_, res = w.enter(verified("second", "member@example.com"))
	wantText(t, res.Want(http.StatusForbidden), "disabled")
}

func TestGroupsAreAppliedAtEachSignIn(t *testing.T) {
	w := newSSOWorld(t, "example.com")
	for group, role := range map[string]review.Role{"leads": review.RoleOwner, "staff": review.RoleMember} {
		if err := w.store.Accounts.SetGroupRule(t.Context(), review.Operator(), readmodel.GroupRule{Group: group, Team: w.billing, Role: role}); err != nil {
			t.Fatal(err)
		}
	}
	for _, step := range []struct {
		name   string
		groups []string
		want   review.Role
	}{
		{"new", []string{"staff", "leads"}, review.RoleOwner}, {"new", []string{"staff"}, review.RoleMember}, {"new", []string{"other"}, ""},
		{"member", []string{"leads"}, review.RoleOwner}, {"member", nil, review.RoleMember},
		{"owner", []string{"staff"}, review.RoleOwner}, {"new", []string{"leads"}, review.RoleOwner},
	} {
		w.enter(verified(step.name, step.name+"@example.com", step.groups...))
		if got := w.person(step.name).Roles[w.billing]; got != step.want {
			t.Errorf("%s in %v is %q, want %q", step.name, step.groups, got, step.want)
		}
	}

	if err := w.store.Accounts.SetRole(t.Context(), review.Operator(), w.billing, w.person("owner").ID, ""); err != nil {
		t.Fatal(err)
	}
	if w.enter(verified("new", "new@example.com")); len(w.dir().Owners(w.billing)) != 1 {
		t.Error("leaving a group took the team's last owner")
	}
}

func TestLinkSignsInOnceAndOnlyByItsButton(t *testing.T) {
	w := newWorld(t, auth.Config{})
	v, link := rig.NewVisitor(t, w.url), w.link("member")
	v.Follow(v.Get("/claims?q=jdk")).Want(http.StatusOK)
	v.Get(link).Want(http.StatusOK)
	v.Get("/me").Want(http.StatusSeeOther)

	res := v.Post(link, nil).Want(http.StatusSeeOther)
	if to := res.Header.Get("Location"); to != "/claims?q=jdk" {
		t.Errorf("the page asked for was lost: went to %s", to)
	}
	if cookies := strings.Join(res.Header.Values("Set-Cookie"), "\n"); strings.Count(cookies, "HttpOnly; SameSite=Lax") != 2 {
		t.Errorf("a cookie is open to scripts or other sites: %s", cookies)
	}
	wantText(t, rig.NewVisitor(t, w.url).Post(link, nil).Want(http.StatusNotFound), "has been used")
}

func TestSignInEnds(t *testing.T) {
	w := newWorld(t, auth.Config{})
	out, disabled := w.signIn("owner"), w.signIn("member")
	out.Post("/signout", nil)
	out.Get("/me").Want(http.StatusSeeOther)

	admin, member := w.signIn("admin"), accounts.PersonURL(w.person("member").ID)
	admin.Post(member+"/disable", nil).Want(http.StatusSeeOther)
	admin.Post(member+"/enable", nil).Want(http.StatusSeeOther)
	disabled.Get("/me").Want(http.StatusSeeOther)

	admin.Get("/me").Want(http.StatusOK)
	w.clock.Advance(signInLife + time.Minute)
	res := admin.Post("/claims/c1/decision", rig.Form("reason", "typed with care")).Want(http.StatusUnauthorized)
	wantText(t, res, "nothing was changed", "typed with care")
}

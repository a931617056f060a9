package server

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"hearsay/e2e/rig"
)

func TestUnverifiedAddressesAndTooManyGroupsAtARealProvider(t *testing.T) {
	node, provider := rig.Need(t, "sudo apt-get install nodejs", "node"), rig.NeedNPM(t, "oidc-provider")
	issuer := "http://" + rig.FreeAddr(t)
	s := serveTeam(t, "--oidc-issuer", issuer+"/", "--oidc-client-id", "hearsay", "--oidc-client-secret", "example-secret",
		"--oidc-allowed-domain", "example.com", "--oidc-trust-email")
	idp := rig.Background(t, exec.Command(node, "../testdata/provider.mjs", provider, issuer, s.URL+"/auth/callback"))
	s.mapGroup("billing-owners")
	s.Admin("person", "add", "unverified@example.com")
	rig.Eventually(t, "the provider", func() bool { return idp.Exited() || strings.Contains(idp.Output(), "provider ready") })
	signIn := func(name string) string {
		v := rig.NewVisitor(t, s.URL)
		form := v.Get(v.Get("/auth/oidc?next=/me").Want(http.StatusFound).Header.Get("Location")).Header.Get("Location")
		return v.Follow(v.Post(issuer+form, rig.Form("login", name))).Want(http.StatusOK).Find(".page-head").Text()
	}

	wantIn(t, signIn("unverified"), "Example unverified")
	wantIn(t, signIn("crowded"), "owner of billing")
	wantNotIn(t, s.Output(), "too many")
	wantIn(t, signIn("crowded"), "owner of billing")
	rig.Eventually(t, "the warning", func() bool { return strings.Contains(s.Output(), "too many") })
}

// mapGroup makes a group's members owners, and returns the team's page.
func (s team) mapGroup(group string) string {
	s.Admin("person", "add", "ada@example.com", "--admin")
	admin := s.SignIn("ada@example.com")
	page := admin.Get("/settings/teams").Find("tbody a").AttrOr("href", "")
	admin.Post(page+"/groups", rig.Form("group", group, "role", "owner")).Want(http.StatusSeeOther)
	return page
}

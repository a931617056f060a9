package e2e

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"hearsay/e2e/rig"
)

func TestSingleSignOnAgainstARealProvider(t *testing.T) {
	node, provider := rig.Need(t, "sudo apt-get install nodejs", "node"), rig.NeedNPM(t, "oidc-provider")
	// Another host name keeps the provider's cookies apart, as they are in use.
	issuer := "http://" + strings.Replace(rig.FreeAddr(t), "127.0.0.1", "localhost", 1)
	o := newFixture(t, "--oidc-issuer", issuer, "--oidc-client-id", "hearsay", "--oidc-client-secret", "example-secret",
		"--oidc-allowed-domain", "example.com")

	// The provider is not running yet.
	id := o.write(o.writer, "Refunds settle overnight").Claim.ID
	if page := rig.NewVisitor(t, o.URL).Get("/auth/oidc").Want(http.StatusServiceUnavailable); !strings.Contains(page.Text(), "could not be reached") {
		t.Errorf("the outage is not explained: %s", page.Text())
	}

	o.Admin("person", "add", "ada@example.com", "--admin")
	admin := o.SignIn("ada@example.com")
	team := admin.Get("/settings/teams").Find("tbody a").AttrOr("href", "")
	admin.Post(team+"/groups", rig.Form("group", "billing-owners", "role", "owner")).Want(http.StatusSeeOther)

	idp := rig.Background(t, exec.Command(node, "testdata/provider.mjs", provider, issuer, o.URL+"/auth/callback"))
	rig.Eventually(t, "the provider", func() bool { return idp.Exited() || strings.Contains(idp.Output(), "provider ready") })
	signIn := func(name string) *rig.Browser {
		b := rig.Chromium(t)
		b.Open(o.URL + "/claims/" + string(id))
		b.Click("main .primary")
		b.Type(`[name="login"]`, name+"\r")
		return b
	}

	b := signIn("nina")
	b.AwaitText("h1", "Refunds settle overnight")
	b.AwaitText(".account", "Example nina")
	b.Press("a")
	b.AwaitText(".toast", "Approved")
	wantQuietConsole(t, b)

	signIn("unverified").AwaitText(`[role="alert"]`, "--oidc-trust-email")
	signIn("nina@example.org").AwaitText(`[role="alert"]`, "not allowed")
}

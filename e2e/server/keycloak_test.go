//go:build keycloak

package server

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"hearsay/e2e/rig"
)

// startKeycloak serves the realm in testdata from memory, and returns its issuer.
func startKeycloak(t *testing.T) string {
	addr := rig.FreeAddr(t)
	script, err := filepath.EvalSymlinks(rig.Need(t, "e2e/tools.sh keycloak", "kc.sh"))
	if err != nil {
		t.Fatal(err)
	}
	realm, err := os.ReadFile("../testdata/keycloak-realm.json")
	imports := filepath.Join(filepath.Dir(script), "..", "data", "import")
	if err := errors.Join(err, os.MkdirAll(imports, 0o700), os.WriteFile(filepath.Join(imports, "acme-realm.json"), realm, 0o600)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(script, "start", "--import-realm", "--db=dev-mem", "--cache=local", "--http-enabled=true", "--hostname-strict=false",
		"--http-host=127.0.0.1", "--http-port="+strings.TrimPrefix(addr, "127.0.0.1:"))
	cmd.Env = append(os.Environ(), "JAVA_OPTS_APPEND=-XX:TieredStopAtLevel=1")
	keycloak := rig.Background(t, cmd)
	for deadline := time.Now().Add(10 * time.Minute); !strings.Contains(keycloak.Output(), "Listening on"); time.Sleep(time.Second) {
		if keycloak.Exited() || time.Now().After(deadline) {
			t.Fatal("Keycloak did not start")
		}
	}
	return "http://" + addr + "/realms/acme"
}

func TestSignInAgainstKeycloak(t *testing.T) {
	flags := []string{
		"--oidc-client-id=plain", "--oidc-trust-email=false", "--oidc-issuer", startKeycloak(t) + "/",
		"--oidc-client-secret", "example-secret", "--oidc-allowed-domain", "example.com",
	}
	s := serveTeam(t, flags...)
	restart := func(client, trust string) {
		s.Stop()
		flags[0], flags[1] = "--oidc-client-id="+client, "--oidc-trust-email="+trust
		s.Start()
	}
	const start = "/auth/oidc?next=/me"
	signIn := func(from, name string) rig.Response {
		v := rig.NewVisitor(t, s.URL)
		form := v.Follow(v.Get(from)).Want(http.StatusOK).Find("#kc-form-login").AttrOr("action", "")
		return v.Follow(v.Post(form, rig.Form("username", name, "password", "example-password")))
	}
	me := func(from, name string) string {
		return signIn(from, name).Want(http.StatusOK).Find(".page-head").Text()
	}
	teamPage := s.mapGroup("leads")
	s.Admin("person", "add", "nina@example.com")

	// The realm offers the groups scope, and this client lacks it.
	v := rig.NewVisitor(t, s.URL)
	refused := v.Follow(v.Get(start)).Want(http.StatusForbidden)
	wantIn(t, refused.Text(), "Invalid scopes: openid email profile groups", "--oidc-scopes")
	rig.Eventually(t, "the description in the log", func() bool { return strings.Contains(s.Output(), "Invalid scopes") })
	wantIn(t, me(refused.Find("a.primary").AttrOr("href", ""), "nina"), "Nina Example")

	restart("grouped", "false")
	wantIn(t, me(start, "nina"), "owner of billing")
	refused = signIn(start, "unverified").Want(http.StatusForbidden)
	wantIn(t, refused.Body, "--oidc-trust-email", "/signin?next=%2Fme")

	// This client sends Entra's mark for too many groups.
	restart("crowded", "true")
	wantIn(t, me(start, "unverified"), "unverified@example.com")
	wantIn(t, me(start+"&groups=no", "nina"), "owner of billing")
	rig.Eventually(t, "the warning", func() bool { return strings.Contains(s.Output(), "too many") })

	restart("grouped", "true")
	reviewer := s.SignIn(owner)
	wantIn(t, reviewer.Get(teamPage).Text(), "From the group leads")
	reviewer.Post(teamPage+"/members", rig.Form("email", "nina@example.com", "role", "none")).Want(http.StatusSeeOther)
	wantNotIn(t, me(start, "nina"), "billing")
	s.Admin("team", "member", "billing", "nina@example.com", "--role", "owner")
	wantIn(t, me(start+"&groups=no", "nina"), "owner of billing")
}

package auth

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestTrustedAddressesAreOnlyThoseOfTheAllowedDomains(t *testing.T) {
	config := Config{Issuer: "https://id.example.com", ClientID: "hearsay", TrustEmail: true}
	if err := config.Validate(); err == nil {
		t.Error("every domain may be trusted")
	}
	config.AllowedDomains = []string{"example.com"}
	for email, admitted := range map[string]bool{"a@example.com": true, "a@example.org": false} {
		if _, err := NewProvider(config, "").admit("", "s", parse(t, `{"email":"`+email+`","email_verified":false}`)); (err == nil) != admitted {
			t.Errorf("%s: got %v", email, err)
		}
	}
}

func TestGroupsThatAreWithheldAreNotNone(t *testing.T) {
	for text, want := range map[string]bool{
		`{"_claim_names":{"groups":"src1"}}`: true, `{"hasgroups":true}`: true,
		`{}`: false, `{"groups":[]}`: false, `{"_claim_names":{"address":"src1"}}`: false, `{"_claim_names":{"groups":"src1"},"groups":["a"]}`: false,
	} {
		if got := parse(t, text).withholds("groups"); got != want {
			t.Errorf("%s: got %t", text, got)
		}
	}
}

func TestAnotherIssuerIsNamed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"issuer":"http://%s/realms/acme"}`, r.Host)
	}))
	defer server.Close()
	_, _, err := NewProvider(Config{Issuer: server.URL}, "").Begin(t.Context(), "", false)
	if err == nil || !strings.Contains(err.Error(), "/realms/acme") || !strings.Contains(err.Error(), "--oidc-issuer") {
		t.Errorf("got %v", err)
	}
}

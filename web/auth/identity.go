package auth

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

const googleIssuer = "https://accounts.google.com"

// Identity is whom the provider vouches for. Its email is verified, or trusted.
type Identity struct {
	Issuer, Subject string
	Email, Name     string
	Groups          []string
	// GroupsUnknown reports that the provider has groups for the person and did not send them.
	GroupsUnknown bool
	// MayJoin reports that the email's domain earns an account on first sight.
	MayJoin bool
}

// claims is a token's or the user-info endpoint's JSON object.
type claims map[string]json.RawMessage

func (c claims) text(name string) string {
	var s string
	_ = json.Unmarshal(c[name], &s) // Anything but a string reads as absent.
	return strings.TrimSpace(s)
}

// truth accepts the spellings that providers use for a true boolean.
func (c claims) truth(name string) bool {
	value := strings.ToLower(strings.Trim(string(c[name]), `"`))
	return value == "true" || value == "1"
}

// list reads a list of strings, which some providers send bare when it has one.
func (c claims) list(name string) []string {
	var many []string
	if json.Unmarshal(c[name], &many) != nil && c.text(name) != "" {
		return []string{c.text(name)}
	}
	return many
}

func (c claims) has(name string) bool { return c[name] != nil }

// emailVerified falls back on xms_edov, which Entra sends in place of email_verified.
func (c claims) emailVerified() bool {
	if c.has("email_verified") {
		return c.truth("email_verified")
	}
	return c.truth("xms_edov")
}

// withholds reports whether a claim was left out for its size. Entra does that
// for someone in more than 200 groups, and says so in one of two ways.
func (c claims) withholds(name string) bool {
	var elsewhere claims
	_ = json.Unmarshal(c["_claim_names"], &elsewhere) // Anything but an object names nothing.
	return !c.has(name) && (elsewhere.has(name) || name == "groups" && c.truth("hasgroups"))
}

func (c claims) name() string {
	return cmp.Or(c.text("name"), strings.TrimSpace(c.text("given_name")+" "+c.text("family_name")))
}

func (p *Provider) identify(ctx context.Context, provider *oidc.Provider, token *oauth2.Token, id *oidc.IDToken) (Identity, error) {
	var c claims
	if err := id.Claims(&c); err != nil {
		return Identity{}, &RefusalError{Status: http.StatusForbidden, Cause: err, Reason: "The identity provider's token could not be read."}
	}
	// A provider may keep its token thin and serve the rest as user info.
	if (!c.emailVerified() || !c.has(p.config.GroupsClaim) && !c.withholds(p.config.GroupsClaim)) && provider.UserInfoEndpoint() != "" {
		info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(token))
		if err != nil {
			// Going on without the groups would take the person out of their teams.
			return Identity{}, unreachable(err)
		}
		var more claims
		if info.Subject == id.Subject && info.Claims(&more) == nil {
			c = merge(c, more)
		}
	}
	return p.admit(id.Issuer, id.Subject, c)
}

// merge fills the token's gaps from user info. A verification counts only for
// the address that it came with.
func merge(token, info claims) claims {
	merged := maps.Clone(info)
	if token.has("email") && !strings.EqualFold(token.text("email"), info.text("email")) {
		delete(merged, "email_verified")
		delete(merged, "xms_edov")
	}
	maps.Copy(merged, token)
	return merged
}

func (p *Provider) admit(issuer, subject string, c claims) (Identity, error) {
	refuse := func(format string, args ...any) (Identity, error) {
		return Identity{}, &RefusalError{Status: http.StatusForbidden, Reason: fmt.Sprintf(format, args...)}
	}
	email := strings.ToLower(c.text("email"))
	at := strings.LastIndexByte(email, '@')
	if at < 1 {
		return refuse("The identity provider sent no email address. An admin should let Hearsay read the email claim.")
	}
	domain := email[at+1:]
	// A personal Google account keeps a work address after its owner has left.
	if issuer == googleIssuer && !c.has("hd") && domain != "gmail.com" {
		return refuse("%s is a personal Google account. Sign in with the account that your organisation manages.", email)
	}
	allowed := slices.ContainsFunc(p.config.AllowedDomains, func(d string) bool {
		return strings.EqualFold(strings.TrimPrefix(strings.TrimSpace(d), "@"), domain)
	})
	if !allowed && len(p.config.AllowedDomains) > 0 {
		return refuse("The domain of %s is not allowed on this server. Use your work account, or ask an admin for a sign-in link.", email)
	}
	if !c.emailVerified() && (!allowed || !p.config.TrustEmail) {
		return refuse("The identity provider has not verified the email address %s. Verify it there, then sign in again. "+
			"If the provider verifies nobody's, an admin can start Hearsay with --oidc-trust-email and --oidc-allowed-domain.", email)
	}
	return Identity{
		Issuer: issuer, Subject: subject, Email: email, Name: c.name(),
		Groups: c.list(p.config.GroupsClaim), GroupsUnknown: c.withholds(p.config.GroupsClaim), MayJoin: allowed,
	}, nil
}

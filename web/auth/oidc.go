// Package auth proves who a visitor is through an OpenID Connect provider, by
// the authorization code flow with PKCE, state and nonce. Which person that
// identity is belongs to the store.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
)

// Config names a provider. Single sign-on is off while Issuer is empty.
type Config struct {
	Issuer       string
	ClientID     string
	ClientSecret string
	// AllowedDomains may sign in, and get an account on first sight. With none,
	// only people who already have an account may.
	AllowedDomains []string
	// GroupsClaim names the claim that lists a person's groups; "groups" if empty.
	GroupsClaim string
	// TrustEmail takes an address in AllowedDomains as verified, whatever the provider says.
	TrustEmail bool
	// Scopes, if set, are asked for in place of email, profile and groups.
	Scopes []string
}

// Validate reports a setting that could never work. It does not call the provider.
func (c Config) Validate() error {
	if c.Issuer == "" {
		if c.ClientID != "" || len(c.AllowedDomains)+len(c.Scopes) > 0 || c.TrustEmail {
			return errors.New("single sign-on needs --oidc-issuer as well")
		}
		return nil
	}
	if u, err := url.Parse(c.Issuer); err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http") {
		return fmt.Errorf("--oidc-issuer %q is not a URL; give it as the provider does, such as https://id.example.com", c.Issuer)
	}
	if c.ClientID == "" {
		return errors.New("single sign-on needs --oidc-client-id as well")
	}
	if c.TrustEmail && len(c.AllowedDomains) == 0 {
		return errors.New("--oidc-trust-email needs --oidc-allowed-domain, to say whose addresses the provider may be trusted with")
	}
	return nil
}

// RefusalError is a sign-in that did not succeed, worded for the visitor.
type RefusalError struct {
	Status int
	Reason string
	// Cause is for the server's log.
	Cause error
	// TryWithoutGroups is set when the provider may only have refused the groups scope.
	TryWithoutGroups bool
}

func (r *RefusalError) Error() string { return r.Reason }

// Provider is a client of one identity provider. It first calls the provider
// when someone signs in, so that an outage there stops nothing else.
type Provider struct {
	config     Config
	redirect   string
	client     *http.Client
	discovered atomic.Pointer[oidc.Provider]
}

// NewProvider returns a client whose visitors come back to redirectURL.
func NewProvider(config Config, redirectURL string) *Provider {
	if config.GroupsClaim == "" {
		config.GroupsClaim = "groups"
	}
	return &Provider{config: config, redirect: redirectURL, client: &http.Client{Timeout: 10 * time.Second}}
}

func unreachable(err error) *RefusalError {
	return &RefusalError{Status: http.StatusServiceUnavailable, Cause: err,
		Reason: "The identity provider could not be reached. Agents are not affected. Try again shortly, or ask an admin for a sign-in link."}
}

// fetch reads the discovery document. An issuer that the provider spells with
// or without a last slash is the same one, as the document's address is the same.
func (p *Provider) fetch(ctx context.Context) (*oidc.Provider, error) {
	ctx = oidc.ClientContext(ctx, p.client)
	provider, err := oidc.NewProvider(ctx, p.config.Issuer)
	if other, differs := errors.AsType[*oidc.IssuerMismatchError](err); differs {
		if strings.TrimSuffix(other.Discovered, "/") != strings.TrimSuffix(other.Provided, "/") {
			return nil, &RefusalError{Status: http.StatusServiceUnavailable, Cause: err, Reason: fmt.Sprintf(
				"The identity provider calls itself %.200s, and Hearsay was told %s. An admin should correct --oidc-issuer.", other.Discovered, other.Provided)}
		}
		provider, err = oidc.NewProvider(ctx, other.Discovered)
	}
	if err != nil {
		return nil, unreachable(err)
	}
	return provider, nil
}

const groupsScope = "groups"

func (p *Provider) scopes(provider *oidc.Provider) []string {
	scopes := strings.Fields(strings.Join(p.config.Scopes, " "))
	if len(scopes) == 0 {
		scopes = []string{"email", "profile"}
		// Providers refuse a scope that they do not know, so ask only where it is offered.
		var offered struct {
			Scopes []string `json:"scopes_supported"`
		}
		if provider.Claims(&offered) == nil && slices.Contains(offered.Scopes, groupsScope) {
			scopes = append(scopes, groupsScope)
		}
	}
	return append([]string{oidc.ScopeOpenID}, slices.DeleteFunc(scopes, func(s string) bool { return s == oidc.ScopeOpenID })...)
}

func (p *Provider) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	provider := p.discovered.Load()
	if provider == nil {
		var err error
		if provider, err = p.fetch(ctx); err != nil {
			return nil, nil, err
		}
		p.discovered.Store(provider)
	}
	return provider, &oauth2.Config{
		ClientID: p.config.ClientID, ClientSecret: p.config.ClientSecret,
		Endpoint: provider.Endpoint(), RedirectURL: p.redirect, Scopes: p.scopes(provider),
	}, nil
}

// Attempt holds the secrets of one round trip. The visitor's browser keeps it.
type Attempt struct {
	State, Nonce, Verifier string
	// Next is the local page to return to.
	Next string
	// WithoutGroups leaves the groups scope out.
	WithoutGroups bool
}

// Begin returns a new attempt and the provider's page to send the visitor to.
func (p *Provider) Begin(ctx context.Context, next string, withoutGroups bool) (Attempt, string, error) {
	_, client, err := p.discover(ctx)
	if err != nil {
		return Attempt{}, "", err
	}
	if withoutGroups {
		client.Scopes = slices.DeleteFunc(client.Scopes, func(s string) bool { return s == groupsScope })
	}
	a := Attempt{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier(), Next: LocalPath(next), WithoutGroups: withoutGroups}
	return a, client.AuthCodeURL(a.State, oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)), nil
}

// Finish checks the provider's answer against the attempt and returns whom it
// vouches for. Every error is a *RefusalError.
func (p *Provider) Finish(ctx context.Context, a Attempt, answer url.Values) (Identity, error) {
	if !same(a.State, answer.Get("state")) {
		return Identity{}, &RefusalError{Status: http.StatusBadRequest,
			Reason: "This sign-in was not started in this browser, or it took too long: its state does not match. Start again."}
	}
	provider, client, err := p.discover(ctx)
	if err != nil {
		return Identity{}, err
	}
	if code := answer.Get("error"); code != "" {
		return Identity{}, refusedBy(code, answer.Get("error_description"), !a.WithoutGroups && slices.Contains(client.Scopes, groupsScope))
	}
	ctx = oidc.ClientContext(ctx, p.client)
	token, err := client.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(a.Verifier))
	if answer, refused := errors.AsType[*oauth2.RetrieveError](err); refused {
		return Identity{}, &RefusalError{Status: http.StatusForbidden, Cause: err,
			Reason: "The identity provider did not accept the sign-in code" + quoted(answer.ErrorCode, answer.ErrorDescription) +
				". Start again; if it recurs, an admin should check the client id and secret."}
	} else if err != nil {
		return Identity{}, unreachable(err)
	}
	id, err := p.verify(ctx, provider, token, a.Nonce)
	if err != nil {
		return Identity{}, err
	}
	return p.identify(ctx, provider, token, id)
}

// refusedBy words the provider's own refusal.
func refusedBy(code, description string, askedForGroups bool) *RefusalError {
	refusal := &RefusalError{Status: http.StatusForbidden, Reason: "The identity provider refused the sign-in" + quoted(code, description) + ". "}
	if code == "invalid_scope" {
		refusal.Reason += "An admin should give Hearsay's client these scopes there, or list those that it has in --oidc-scopes."
		refusal.TryWithoutGroups = askedForGroups
	} else {
		refusal.Reason += "Ask whoever runs it to give you access to Hearsay."
	}
	return refusal
}

// quoted puts a provider's error in brackets, if it gave one.
func quoted(code, description string) string {
	switch {
	case code == "":
		return ""
	case description == "":
		return fmt.Sprintf(" (%.60s)", code)
	}
	return fmt.Sprintf(" (%.60s: “%.500s”)", code, strings.Join(strings.Fields(description), " "))
}

func (p *Provider) verify(ctx context.Context, provider *oidc.Provider, token *oauth2.Token, nonce string) (*oidc.IDToken, error) {
	raw, _ := token.Extra("id_token").(string)
	// The audience is checked below, where it can be explained.
	id, err := provider.Verifier(&oidc.Config{SkipClientIDCheck: true}).Verify(ctx, raw)
	switch {
	case err != nil || id.Subject == "":
		return nil, &RefusalError{Status: http.StatusForbidden, Cause: err,
			Reason: "The identity provider's token has a wrong signature, issuer or date. An admin will find the cause in the server's log."}
	case !slices.Contains(id.Audience, p.config.ClientID):
		return nil, &RefusalError{Status: http.StatusForbidden,
			Reason: "The identity provider's token is meant for another application: its audience is not this server. An admin should check the client id."}
	case !same(nonce, id.Nonce):
		return nil, &RefusalError{Status: http.StatusForbidden,
			Reason: "The identity provider's token belongs to another sign-in: its nonce does not match. Start again."}
	}
	return id, nil
}

func same(want, got string) bool {
	return want != "" && subtle.ConstantTimeCompare([]byte(want), []byte(got)) == 1
}

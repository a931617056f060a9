package mailer

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"hearsay/cmd/hearsay/internal/client"
)

// ExchangeScope is what Exchange Online's tokens are asked for with.
const ExchangeScope = "https://outlook.office365.com/.default"

// OAuth is an application whose tokens log in to the mail server, by XOAUTH2.
type OAuth struct{ TokenURL, ClientID, ClientSecret, Scope string }

func (o OAuth) given() bool { return o.TokenURL+o.ClientID+o.ClientSecret != "" }

// tokens gets access tokens by the client credentials grant, and keeps one while it is good.
type tokens struct {
	config clientcredentials.Config
	kept   atomic.Pointer[oauth2.Token]
}

func newTokens(o OAuth) (*tokens, error) {
	if o.TokenURL == "" || o.ClientID == "" || o.ClientSecret == "" {
		return nil, errors.New("XOAUTH2 needs all of --smtp-oauth-token-url, --smtp-oauth-client-id and --smtp-oauth-client-secret")
	}
	u, err := url.Parse(o.TokenURL)
	if err != nil || u.Host == "" || u.Scheme != "https" && (u.Scheme != "http" || !client.Loopback(u.Hostname())) {
		return nil, errors.New("--smtp-oauth-token-url must be an https URL, such as https://login.microsoftonline.com/TENANT-ID/oauth2/v2.0/token")
	}
	return &tokens{config: clientcredentials.Config{TokenURL: o.TokenURL, ClientID: o.ClientID, ClientSecret: o.ClientSecret, Scopes: strings.Fields(o.Scope)}}, nil
}

func (t *tokens) get(ctx context.Context) (string, error) {
	token := t.kept.Load()
	if !token.Valid() {
		var err error
		if token, err = t.config.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Timeout: greetingTimeout})); err != nil {
			return "", fmt.Errorf("got no token for the mail server; check the --smtp-oauth settings: %w", err)
		}
		t.kept.Store(token)
	}
	return token.AccessToken, nil
}

// forget drops a token that was refused: a permission granted since is only in a new one.
func (t *tokens) forget() {
	if t != nil {
		t.kept.Store(nil)
	}
}

package mailer

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-sasl"
	"github.com/emersion/go-smtp"
)

// exchange is a mail server that takes only XOAUTH2, and only the second token issued.
type exchange struct{ *delivery }

func (exchange) AuthMechanisms() []string           { return []string{"XOAUTH2"} }
func (e exchange) Auth(string) (sasl.Server, error) { return e, nil }

func (exchange) Next(response []byte) ([]byte, bool, error) {
	if string(response) != "user=hearsay@example.com\x01auth=Bearer token-2\x01\x01" {
		return nil, true, smtp.ErrAuthFailed
	}
	return nil, true, nil
}

func TestXOAUTH2KeepsAGoodTokenAndDropsARefusedOne(t *testing.T) {
	w := newWorld(t)
	var issued atomic.Int32
	issuer := httptest.NewServer(http.HandlerFunc(func(res http.ResponseWriter, req *http.Request) {
		if _, secret, _ := req.BasicAuth(); secret != "example-secret" || req.FormValue("grant_type") != "client_credentials" || req.FormValue("scope") != ExchangeScope {
			res.WriteHeader(http.StatusUnauthorized)
			return
		}
		res.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(res, `{"access_token":"token-%d","token_type":"Bearer","expires_in":3600}`, issued.Add(1))
	}))
	defer issuer.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.Must(err)
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return exchange{&delivery{world: w}}, nil }))
	server.AllowInsecureAuth = true
	go func() { _ = server.Serve(listener) }() // It ends with the test.
	defer server.Close()
	w.sender, err = New(Options{
		SMTP: "smtp://" + listener.Addr().String(), From: "hearsay@example.com", BaseURL: base, Dir: t.TempDir(),
		OAuth: OAuth{TokenURL: issuer.URL, ClientID: "hearsay", ClientSecret: "example-secret", Scope: ExchangeScope},
	})
	w.Must(err)

	w.Must(w.Store.Outbox.MailTest(t.Context(), w.Owner.ID))
	w.expect(0)
	wantIn(t, w.status().Mails.Rows[0].Fault, "535")
	w.Must(w.Store.Outbox.MailTest(t.Context(), w.Owner.ID))
	w.expect(time.Minute, w.Owner, w.Owner)
	if issued.Load() != 2 {
		t.Errorf("%d tokens were issued, want 2", issued.Load())
	}
}

func TestMailSettingsThatCannotWorkAreRefused(t *testing.T) {
	app := OAuth{TokenURL: "https://id.example.com/token", ClientID: "hearsay", ClientSecret: "hunter2"}
	for want, o := range map[string]Options{
		"need --smtp":   {OAuth: app},
		"needs all of":  {SMTP: "smtp://mail.example.com", OAuth: OAuth{ClientID: "hearsay"}},
		"an https URL":  {SMTP: "smtp://mail.example.com", OAuth: OAuth{TokenURL: "http://id.example.com", ClientID: "hearsay", ClientSecret: "hunter2"}},
		"one way":       {SMTP: "smtp://user:hunter2@mail.example.com", OAuth: app},
		"need TLS":      {SMTP: "smtp://mail.example.com", OAuth: app, NoTLS: true},
		"with smtps://": {SMTP: "smtps://mail.example.com", NoTLS: true},
	} {
		if _, err := New(o); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

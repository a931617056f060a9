// Package mailer is the outbox's channel for mail: it renders each message, and
// hands it to an SMTP server or writes it to a folder.
package mailer

import (
	"context"
	"errors"
	"fmt"
	netmail "net/mail"
	"net/url"
	"strings"

	gomail "github.com/wneessen/go-mail"

	"hearsay/cmd/hearsay/internal/outbox"
	"hearsay/review/readmodel"
	"hearsay/store"
	"hearsay/views/mail"
)

// claimsHeader lists the claims that a mail quotes.
const claimsHeader = "X-Hearsay-Claims"

// Options says where mail goes.
type Options struct {
	// SMTP is a URL. Without one, mail is written to Dir.
	SMTP, Dir string
	From      string
	// NoTLS is for a relay that has none.
	NoTLS bool
	OAuth OAuth
	// BaseURL starts every link.
	BaseURL string
}

// transport delivers one message. An error is temporary unless it is an outbox.RefusedError.
type transport interface {
	deliver(ctx context.Context, m readmodel.Mail, msg *gomail.Msg) error
	fmt.Stringer
}

// Sender is an outbox.Channel.
type Sender struct {
	base, host string
	from       *netmail.Address
	transport  transport
	folder     *folder
}

// New checks the options. It connects to nothing.
func New(o Options) (*Sender, error) {
	base, err := url.Parse(o.BaseURL)
	if err != nil {
		return nil, err
	}
	s := &Sender{base: o.BaseURL, host: base.Hostname(), folder: &folder{dir: o.Dir}}
	if strings.Trim(s.host, "0123456789.") == "" || strings.Contains(s.host, ":") {
		s.host = "localhost" // An address is no domain.
	}
	s.transport, s.from = s.folder, &netmail.Address{Address: "hearsay@" + s.host}
	if o.From != "" {
		if s.from, err = netmail.ParseAddress(o.From); err != nil {
			return nil, fmt.Errorf("--mail-from cannot be %q; write it like hearsay@example.com or \"Hearsay <hearsay@example.com>\"", o.From)
		}
	}
	if s.from.Name == "" {
		s.from.Name = "Hearsay"
	}
	if o.SMTP != "" {
		s.transport, err = newRelay(o, s.from.Address)
	} else if o.NoTLS || o.OAuth.given() {
		err = errors.New("--smtp-no-tls and the --smtp-oauth settings need --smtp, to name the mail server")
	}
	return s, err
}

// Route says where mail goes and from whom, without any password.
func (s *Sender) Route() readmodel.MailRoute {
	return readmodel.MailRoute{From: s.from.Address, To: s.transport.String(), Files: s.transport == transport(s.folder)}
}

// Carries reports that every message goes by mail.
func (s *Sender) Carries(readmodel.Mail) bool { return true }

// Send makes one attempt at a mail.
func (s *Sender) Send(ctx context.Context, content *readmodel.MailContent) error {
	msg, err := s.encode(ctx, content)
	if err != nil {
		return outbox.RefusedError{Err: err}
	}
	return s.transport.deliver(ctx, content.Mail, msg)
}

// Tidy removes the mail files that quote an erased claim.
func (s *Sender) Tidy(ctx context.Context, db *store.Store) error { return s.folder.sweep(ctx, db) }

func (s *Sender) encode(ctx context.Context, l *readmodel.MailContent) (*gomail.Msg, error) {
	words := mail.Compose(l, s.base)
	var html strings.Builder
	msg := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	if err := errors.Join(words.HTML().Render(ctx, &html), msg.From(s.from.String()), msg.To(l.To.Email)); err != nil {
		return nil, err
	}
	msg.Subject(words.Subject)
	msg.SetDateWithValue(l.Now)
	// It is the same in every attempt, so that a mailbox can tell a repeat.
	msg.SetMessageIDWithValue(l.ID + "@" + s.host)
	msg.SetGenHeader("Auto-Submitted", "auto-generated")
	if ids := words.Claims(); len(ids) > 0 {
		msg.SetGenHeader(claimsHeader, strings.Join(ids, " "))
	}
	if words.Unsubscribe != "" {
		// Some mailboxes do not read this header once it is folded.
		msg.SetGenHeaderPreformatted(gomail.HeaderListUnsubscribe, "<"+words.Unsubscribe+">")
		msg.SetListUnsubscribePost()
	}
	msg.SetBodyString(gomail.TypeTextPlain, words.Text())
	msg.AddAlternativeString(gomail.TypeTextHTML, html.String())
	return msg, nil
}

// Package mailer empties the outbox: it renders each mail when it is due, and
// hands it to an SMTP server or writes it to a folder.
package mailer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	netmail "net/mail"
	"net/url"
	"strings"
	"sync"
	"time"

	gomail "github.com/wneessen/go-mail"
	"golang.org/x/sync/semaphore"

	"hearsay/cmd/hearsay/internal/jobs"
	"hearsay/review/desk"
	"hearsay/store"
	"hearsay/views/mail"
)

const (
	// workers keeps one slow recipient from holding up the others.
	workers = 4
	poll    = 500 * time.Millisecond
	// grace is how long a mail under way gets when the server stops.
	grace = 5 * time.Second
	// claimsHeader lists the claims that a mail quotes.
	claimsHeader = "X-Hearsay-Claims"
)

// Options says where mail goes.
type Options struct {
	// SMTP is a URL. Without one, mail is written to Dir.
	SMTP, Dir string
	From      string
	// BaseURL starts every link.
	BaseURL string
	Log     *slog.Logger
}

// transport delivers one message. An error is temporary unless it is a refusedError.
type transport interface {
	deliver(ctx context.Context, m desk.Mail, msg *gomail.Msg) error
	fmt.Stringer
}

// refusedError is a mail server's final no to one mail.
type refusedError struct{ error }

// Sender sends a store's mail. Several may serve one database.
type Sender struct {
	base, host string
	from       *netmail.Address
	transport  transport
	folder     *folder
	log        *slog.Logger
}

// New checks the options. It connects to nothing.
func New(o Options) (*Sender, error) {
	base, err := url.Parse(o.BaseURL)
	if err != nil {
		return nil, err
	}
	s := &Sender{base: o.BaseURL, host: base.Hostname(), folder: &folder{dir: o.Dir}, log: o.Log}
	if s.log == nil {
		s.log = slog.New(slog.DiscardHandler)
	}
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
		s.transport, err = newRelay(o.SMTP)
	}
	return s, err
}

// Route says where mail goes and from whom, without any password.
func (s *Sender) Route() desk.MailRoute {
	return desk.MailRoute{From: s.from.Address, To: s.transport.String(), Files: s.transport == transport(s.folder)}
}

// Run sends mail until ctx ends.
func (s *Sender) Run(ctx context.Context, db *store.Store) {
	// A restart often follows a repair, so nothing waits out its backoff.
	s.logError(ctx, db.HurryMail(ctx))
	var busy sync.WaitGroup
	defer busy.Wait()
	free := semaphore.NewWeighted(workers)
	for free.Acquire(ctx, 1) == nil {
		m, found, err := db.TakeMail(ctx)
		if found {
			busy.Go(func() {
				s.logError(ctx, s.send(ctx, db, m))
				free.Release(1)
			})
			continue
		}
		free.Release(1)
		wait := poll
		if err = errors.Join(err, s.folder.sweep(ctx, db)); err != nil {
			s.logError(ctx, err)
			wait *= 10
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
}

func (s *Sender) logError(ctx context.Context, err error) {
	if err != nil && ctx.Err() == nil {
		s.log.Error("cannot work on the outbox", "error", err)
	}
}

// Flush makes one attempt at each mail that is due.
func (s *Sender) Flush(ctx context.Context, db *store.Store) error {
	for {
		m, found, err := db.TakeMail(ctx)
		if !found {
			return errors.Join(err, s.folder.sweep(ctx, db))
		}
		if err := s.send(ctx, db, m); err != nil {
			return err
		}
	}
}

// send makes one attempt, and records how it ended even if ctx has.
func (s *Sender) send(ctx context.Context, db *store.Store, m desk.Mail) error {
	lasting := context.WithoutCancel(ctx)
	attempt, abort := context.WithCancel(lasting)
	defer abort()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, abort) })()

	stop := jobs.Renew(func() error { return db.RenewMail(lasting, m) })
	state, err := s.attempt(attempt, db, m)
	stop()
	fault := ""
	if err != nil {
		fault = err.Error()
		s.log.Warn("mail was not sent", "mail", m.ID, "kind", m.Kind, "attempt", m.Attempts, "state", state, "error", err)
	}
	return db.SettleMail(lasting, m, state, fault)
}

func (s *Sender) attempt(ctx context.Context, db *store.Store, m desk.Mail) (desk.MailState, error) {
	message, err := db.Letter(ctx, m)
	if err != nil {
		return desk.MailQueued, err
	}
	if message == nil {
		return desk.MailDropped, nil
	}
	msg, err := s.encode(ctx, message)
	if err != nil {
		return desk.MailFailed, err
	}
	err = s.transport.deliver(ctx, m, msg)
	if _, refused := errors.AsType[refusedError](err); refused {
		return desk.MailFailed, err
	}
	if err != nil {
		return desk.MailQueued, err
	}
	return desk.MailSent, nil
}

func (s *Sender) encode(ctx context.Context, l *desk.Letter) (*gomail.Msg, error) {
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

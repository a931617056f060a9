package mailer

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	gomail "github.com/wneessen/go-mail"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/outbox"
	"hearsay/review/readmodel"
)

const (
	greetingTimeout = 30 * time.Second
	// messageTimeout is long, because to give up on a server that has the message is to send it twice.
	messageTimeout = 5 * time.Minute
)

// loginCodes are the answers of RFC 4954 that fault the settings, and not the mail.
var loginCodes = []int{530, 534, 535, 538}

// relay is an SMTP server.
type relay struct {
	host, address string
	// implicit TLS starts with the connection, and not with STARTTLS.
	implicit bool
	noTLS    bool
	// tokens is nil unless the login is by XOAUTH2.
	tokens  *tokens
	options []gomail.Option
}

// newRelay logs in as mailbox by XOAUTH2, unless the URL names a user.
func newRelay(o Options, mailbox string) (*relay, error) {
	// No error repeats the URL, which may hold a password.
	bad := errors.New("--smtp is not a mail server's URL; write it as smtp://user:password@host:587 or smtps://host:465, " +
		"and percent-encode special characters in the user and password")
	u, err := url.Parse(strings.TrimSuffix(strings.TrimSpace(o.SMTP), "/"))
	if err != nil || u.Scheme != "smtp" && u.Scheme != "smtps" || u.Hostname() == "" || u.Path+u.RawQuery+u.Fragment != "" {
		return nil, bad
	}
	port := cmp.Or(u.Port(), map[string]string{"smtp": "587", "smtps": "465"}[u.Scheme])
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return nil, bad
	}
	r := &relay{host: u.Hostname(), address: net.JoinHostPort(u.Hostname(), port), implicit: u.Scheme == "smtps", noTLS: o.NoTLS}
	r.options = r.security()
	switch password, _ := u.User.Password(); {
	case o.NoTLS && (r.implicit || o.OAuth.given()):
		return nil, errors.New("--smtp-no-tls cannot go with smtps:// or XOAUTH2, which need TLS; leave it out")
	case o.OAuth.given() && password != "":
		return nil, errors.New("--smtp has a password, and the --smtp-oauth settings are given too; keep one way to log in")
	case o.OAuth.given():
		r.options = append(r.options, gomail.WithUsername(cmp.Or(u.User.Username(), mailbox)), gomail.WithSMTPAuth(gomail.SMTPAuthXOAUTH2))
		r.tokens, err = newTokens(o.OAuth)
	case u.User != nil:
		// These send the password as it is, which security allows only over TLS, on loopback or when told to.
		r.options = append(r.options, gomail.WithUsername(u.User.Username()), gomail.WithPassword(password), gomail.WithOpportunisticSMTPAuth(
			gomail.SMTPAuthPlainNoEnc, gomail.SMTPAuthLoginNoEnc, gomail.SMTPAuthSCRAMSHA256, gomail.SMTPAuthSCRAMSHA1, gomail.SMTPAuthCramMD5))
	}
	return r, err
}

func (r *relay) security() []gomail.Option {
	switch {
	case r.implicit:
		return []gomail.Option{gomail.WithSSL()}
	case r.noTLS:
		return []gomail.Option{gomail.WithTLSPolicy(gomail.NoTLS)}
	case client.Loopback(r.host):
		// Plain text would do here, so a local relay's own certificate does too.
		return []gomail.Option{gomail.WithTLSPolicy(gomail.TLSOpportunistic), gomail.WithTLSConfig(&tls.Config{InsecureSkipVerify: true})}
	}
	return []gomail.Option{gomail.WithTLSPolicy(gomail.TLSMandatory)}
}

func (r *relay) String() string { return r.address }

func (r *relay) deliver(ctx context.Context, _ readmodel.Mail, msg *gomail.Msg) error {
	options := slices.Clone(r.options)
	if r.tokens != nil {
		token, err := r.tokens.get(ctx)
		if err != nil {
			return err
		}
		options = append(options, gomail.WithPassword(token))
	}
	// The library neither closes a connection that it fails to greet nor watches a context.
	conn, err := r.dial(ctx)
	if err != nil {
		return fmt.Errorf("cannot reach the mail server: %w", err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	options = append(options,
		gomail.WithTimeout(greetingTimeout), gomail.WithoutNoop(), gomail.WithoutRset(),
		gomail.WithDialContextFunc(func(context.Context, string, string) (net.Conn, error) { return conn, nil }),
	)
	greeter, err := gomail.NewClient(r.host, options...)
	if err != nil {
		return err
	}
	// A refusal here concerns the settings, and would stop every mail, so it is not final.
	session, err := greeter.DialToSMTPClientWithContext(ctx)
	if err != nil {
		r.tokens.forget()
		if strings.Contains(err.Error(), "does not support STARTTLS") { // The library has no error value for it.
			return fmt.Errorf("the mail server %s offers no STARTTLS; if mail may go to it in the clear, start Hearsay with --smtp-no-tls", r.address)
		}
		return fmt.Errorf("the mail server %s did not accept the connection: %w", r.address, err)
	}
	sender, err := gomail.NewClient(r.host, append(options, gomail.WithTimeout(messageTimeout))...)
	if err != nil {
		return err
	}
	if err = sender.SendWithSMTPClient(session, msg); msg.IsDelivered() {
		time.AfterFunc(time.Second, func() { conn.Close() })
		_ = session.Quit() // The server has the mail, however it takes its leave.
		return nil
	}
	switch e, ok := errors.AsType[*gomail.SendError](err); {
	case ok && slices.Contains(loginCodes, e.ErrorCode()):
		r.tokens.forget()
		return fmt.Errorf("the mail server wants a login or TLS, so mail waits until --smtp is mended: %w", err)
	case ok && e.ErrorCode()/100 == 5:
		return outbox.RefusedError{Err: err}
	}
	return err
}

func (r *relay) dial(ctx context.Context) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: greetingTimeout}
	if r.implicit {
		return (&tls.Dialer{NetDialer: dialer}).DialContext(ctx, "tcp", r.address)
	}
	return dialer.DialContext(ctx, "tcp", r.address)
}

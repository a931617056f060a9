// Package webhook is the outbox's channel for chat: it posts each message to a
// team's webhook. A webhook's URL is a secret, so no error here repeats any of it.
package webhook

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"hearsay/cmd/hearsay/internal/outbox"
	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/views/chat"
)

const (
	// SignatureHeader holds "sha256=" and the hex HMAC-SHA256 of the body.
	SignatureHeader = "X-Hearsay-Signature-256"
	timeout         = 30 * time.Second
	longestWait     = 24 * time.Hour
)

var errNotPublic = errors.New("the webhook's host is not at a public address; only `hearsay admin webhook add` may name such a one")

// Sender is an outbox.ChatChannel.
type Sender struct {
	base string
	// public serves the webhooks that were entered in the browser, and trusted the operator's.
	public, trusted *http.Client
}

// New returns a sender whose links start with baseURL.
func New(baseURL string) *Sender {
	client := func(transport *http.Transport) *http.Client {
		transport.DisableKeepAlives = true
		stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		return &http.Client{Transport: transport, Timeout: timeout, CheckRedirect: stay}
	}
	return &Sender{
		base: baseURL, trusted: client(&http.Transport{Proxy: http.ProxyFromEnvironment}),
		// Through a proxy the address could not be checked.
		public: client(&http.Transport{DialContext: (&net.Dialer{Control: onlyPublic}).DialContext}),
	}
}

// onlyPublic sees the very address that is about to be connected to, so a name cannot change after the check.
func onlyPublic(_, address string, _ syscall.RawConn) error {
	if to, err := netip.ParseAddrPort(address); err != nil || !review.PublicAddress(to.Addr()) {
		return errNotPublic
	}
	return nil
}

// Send makes one attempt at a message.
func (s *Sender) Send(ctx context.Context, c *readmodel.ChatContent) error {
	body, err := chat.Body(c, s.base)
	if err != nil {
		return outbox.RefusedError{Err: err}
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(body))
	if err != nil {
		return outbox.RefusedError{Err: errors.New("the webhook's URL cannot be read; remove it and add it again")}
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "hearsay")
	if c.Secret != "" {
		mac := hmac.New(sha256.New, []byte(c.Secret))
		mac.Write(body)
		req.Header.Set(SignatureHeader, "sha256="+hex.EncodeToString(mac.Sum(nil)))
	}
	client := s.public
	if c.To.Trusted {
		client = s.trusted
	}
	res, err := client.Do(req)
	if err != nil {
		return unanswered(err)
	}
	defer res.Body.Close()
	return answered(res, c)
}

// unanswered uses its own words, since the library's hold the URL.
func unanswered(err error) error {
	_, unknown := errors.AsType[*net.DNSError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch slow, ok := errors.AsType[net.Error](err); {
	case errors.Is(err, errNotPublic):
		return outbox.RefusedError{Err: errNotPublic}
	case unknown:
		return errors.New("the webhook's host name could not be looked up")
	case untrusted:
		return errors.New("the webhook's certificate is not valid, or not from an authority that this server trusts")
	case ok && slow.Timeout():
		return fmt.Errorf("the webhook did not answer within %s", timeout)
	case errors.Is(err, syscall.ECONNREFUSED):
		return errors.New("the webhook's host refused the connection")
	}
	return errors.New("the connection to the webhook failed")
}

func answered(res *http.Response, c *readmodel.ChatContent) error {
	status := res.StatusCode
	if status/100 == 2 {
		return nil
	}
	said := strings.TrimSpace(fmt.Sprintf("the webhook answered %d %s", status, http.StatusText(status)))
	// Slack names its reason in a few joined words. Any other body may repeat the URL.
	body, _ := io.ReadAll(io.LimitReader(res.Body, 60)) // The status says enough without it.
	if reason := string(body); regexp.MustCompile(`^[a-z]+(_[a-z]+)+$`).MatchString(reason) && !strings.Contains(c.URL, reason) {
		said += " (" + reason + ")"
	}
	switch {
	case status/100 == 3:
		return outbox.RefusedError{Err: errors.New(said + ", and no redirect is followed; add the URL that it leads to")}
	case status/100 == 4 && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout:
		return outbox.RefusedError{Err: errors.New(said + "; check that it still exists, and takes this format")}
	}
	return outbox.WaitError{Err: errors.New(said), Wait: retryAfter(res.Header.Get("Retry-After"), c.Now)}
}

// retryAfter reads seconds or a date.
func retryAfter(header string, now time.Time) time.Duration {
	var wait time.Duration
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(header); err == nil {
		wait = date.Sub(now)
	}
	return min(max(wait, 0), longestWait)
}

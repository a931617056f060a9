package mailer

import (
	"io"
	"log/slog"
	"mime"
	"mime/multipart"
	"net"
	netmail "net/mail"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"hearsay/cmd/hearsay/internal/jobs"
	"hearsay/cmd/hearsay/internal/outbox"
	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store"
	"hearsay/store/storetest"
)

const base = "https://hearsay.example.com"

// world is a store on an injected clock, whose mail goes over SMTP to an inbox.
type world struct {
	*storetest.World
	sender *Sender

	mu    sync.Mutex
	inbox []message
	// answer is the mail server's to a recipient.
	answer func(to string) error
}

type message struct {
	netmail.Header
	to, text, html string
}

func newWorld(t *testing.T) *world {
	w := &world{World: storetest.NewWorld(t), answer: func(string) error { return nil }}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.Must(err)
	server := smtp.NewServer(smtp.BackendFunc(func(*smtp.Conn) (smtp.Session, error) { return &delivery{world: w}, nil }))
	go func() { _ = server.Serve(listener) }() // It ends with the test.
	t.Cleanup(func() { server.Close() })
	w.sender, err = New(Options{SMTP: "smtp://" + listener.Addr().String(), BaseURL: base, Dir: t.TempDir()})
	w.Must(err)
	return w
}

type delivery struct {
	*world
	to string
}

func (*delivery) Reset()                               {}
func (*delivery) Logout() error                        { return nil }
func (*delivery) Mail(string, *smtp.MailOptions) error { return nil }

func (d *delivery) Rcpt(to string, _ *smtp.RcptOptions) error {
	d.mu.Lock()
	answer := d.answer
	d.mu.Unlock()
	d.to = to
	return answer(to)
}

func (d *delivery) Data(r io.Reader) error {
	msg, err := netmail.ReadMessage(r)
	if err != nil {
		return err
	}
	_, params, err := mime.ParseMediaType(msg.Header.Get("Content-Type"))
	if err != nil {
		return err
	}
	l, parts := message{Header: msg.Header, to: d.to}, multipart.NewReader(msg.Body, params["boundary"])
	for _, into := range []*string{&l.text, &l.html} {
		part, err := parts.NextPart()
		if err != nil {
			return err
		}
		content, err := io.ReadAll(part)
		if *into = string(content); err != nil {
			return err
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.inbox = append(d.inbox, l)
	return nil
}

func (w *world) answerWith(answer func(to string) error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.answer = answer
}

// after moves the clock, does what is due, and returns the mail that arrived.
func (w *world) after(d time.Duration) []message {
	w.T.Helper()
	w.Clock.Advance(d)
	w.Must(jobs.Tick(w.T.Context(), w.Store))
	w.Must(w.runner(w.Store).Flush(w.T.Context()))
	w.mu.Lock()
	defer w.mu.Unlock()
	arrived := w.inbox
	w.inbox = nil
	return arrived
}

// expect is after for mail that must go to exactly these people, in this order.
func (w *world) expect(d time.Duration, people ...*storetest.Person) []message {
	w.T.Helper()
	arrived := w.after(d)
	var got, want []string
	for _, l := range arrived {
		got = append(got, l.to)
	}
	for _, p := range people {
		want = append(want, p.Email)
	}
	if strings.Join(got, " ") != strings.Join(want, " ") {
		w.T.Fatalf("mail went to %v, want %v:\n%v", got, want, arrived)
	}
	return arrived
}

func (w *world) claim(text string) review.ClaimID {
	return w.Ann.Begin(text[:min(len(text), 8)], storetest.Billing).Write(storetest.Says(text)).ID
}

func (w *world) status() readmodel.MailStatus {
	status, err := w.Store.Outbox.MailStatus(w.T.Context(), w.Admin.ID, 1)
	w.Must(err)
	return status
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func (w *world) runner(db *store.Store) *outbox.Runner {
	return &outbox.Runner{Store: db, Channels: []outbox.Channel{w.sender}, Log: slog.New(slog.DiscardHandler)}
}

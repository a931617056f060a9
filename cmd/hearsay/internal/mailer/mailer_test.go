package mailer

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"hearsay/cmd/hearsay/internal/jobs"
	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store"
	"hearsay/store/account"
	"hearsay/store/notify"
	"hearsay/store/storetest"
)

func TestHoldsGoAtOnceThenInABatchThenToAdmins(t *testing.T) {
	w := newWorld(t)
	w.Policy("digest_day", "friday")
	w.Bob.Do(review.ActionHold, w.claim("Snapshots can be regenerated"))
	wantIn(t, w.expect(0, w.Owner)[0].text, "Snapshots can be regenerated", "Held by bob@example.com")

	decided := w.claim("Deploys happen on Fridays")
	for _, id := range []review.ClaimID{w.claim("Caches live in memory"), w.claim("Queues are drained nightly"), decided} {
		w.Bob.Do(review.ActionHold, id)
	}
	w.Owner.Do(review.ActionRelease, decided)
	w.expect(readmodel.MailBatch - time.Second)
	wantIn(t, w.expect(time.Second, w.Owner)[0].text, "2 claims are held", "Caches", "Queues")
	w.expect(23 * time.Hour)
	wantIn(t, w.expect(time.Hour, w.Admin)[0].text, "3 claims have been held for over a day")
	w.expect(24 * time.Hour)
}

func TestARetractionNamesOnlyTheReadersOwnSessions(t *testing.T) {
	w := newWorld(t)
	bot := w.Add(account.NewPerson{Email: "bot@example.com", Service: true, Sponsor: w.Cat.Email, Team: w.Payments})
	id, second := w.claim("The build requires JDK 21"), w.claim("Linting is optional")
	w.Bob.Begin("bobs-session", storetest.Billing).Register(review.Registration{Branch: "toolchain", Commits: []string{"abc1234"}}).Recall("JDK")
	bot.Begin("bots-session", storetest.Billing).Recall("JDK")
	w.Owner.Decide(id, review.DecisionInput{Action: review.ActionRevoke, Reason: "Production runs 17", Correction: "The build requires JDK 17"})
	got := w.expect(0, w.Ann, w.Bob, w.Cat)
	wantIn(t, got[1].text, "[Correction] The build requires JDK 17", "Was believed: The build requires JDK 21", "Production runs 17", "bobs-session", "toolchain", "abc1234")
	wantIn(t, got[2].text, "bots-session", "as bot@example.com")
	if strings.Contains(got[1].text, "bots-session") || got[1].Get("List-Unsubscribe") != "" {
		t.Errorf("%+v", got[1])
	}

	// The second retraction waits for its batch, and is taken back meanwhile.
	w.Owner.Do(review.ActionRevoke, second)
	w.Owner.Do(review.ActionReinstate, second)
	w.Owner.Do(review.ActionReinstate, id)
	wantIn(t, w.expect(0, w.Ann, w.Bob, w.Cat)[0].text, "A retracted claim was reinstated", "JDK 21")
	w.expect(readmodel.MailBatch)
}

func TestATemporaryRefusalIsRetriedAndAFinalOneStopsOneMail(t *testing.T) {
	w := newWorld(t)
	id := w.claim("The build requires JDK 21")
	w.Bob.Begin("s", storetest.Billing).Recall("JDK")
	w.Cat.Begin("s", storetest.Billing).Recall("JDK")
	w.answerWith(func(to string) error {
		return map[string]error{w.Ann.Email: &smtp.SMTPError{Code: 550, Message: "no such user"}, w.Bob.Email: &smtp.SMTPError{Code: 451, Message: "greylisted"}}[to]
	})
	w.Owner.Do(review.ActionRevoke, id)
	w.expect(0, w.Cat)
	w.expect(time.Second)
	status := w.status()
	if status.Failed != 1 || status.Retrying != 1 || status.Sent != 1 || status.Mails.Rows[0].Attempts != 1 {
		t.Fatalf("%+v", status)
	}
	wantIn(t, status.Mails.Rows[1].Fault, "550", "no such user")

	w.answerWith(func(string) error { return nil })
	wantIn(t, w.expect(time.Second, w.Bob)[0].Get("Message-ID"), status.Mails.Rows[0].ID)
	w.expect(10 * time.Minute)
	w.Must(w.Store.Outbox.RetryMail(t.Context(), w.Owner.ID, status.Mails.Rows[1].ID))
	w.expect(0, w.Ann)
}

func TestTwoServersSendOnceAndASlowMailDelaysNoWrite(t *testing.T) {
	w := newWorld(t)
	other := storetest.Open(t, w.Options)
	w.claim("Caches live in memory")
	w.Clock.Advance(2 * time.Hour)
	reached, release := make(chan struct{}, 8), make(chan struct{})
	w.answerWith(func(string) error {
		reached <- struct{}{}
		<-release
		return nil
	})
	var servers sync.WaitGroup
	for _, db := range []*store.Store{w.Store, other} {
		servers.Go(func() {
			if err := errors.Join(jobs.Tick(t.Context(), db), w.runner(db).Flush(t.Context())); err != nil {
				t.Error(err)
			}
		})
	}
	<-reached
	w.claim("Queues are drained nightly")
	close(release)
	servers.Wait()
	w.expect(time.Hour, w.Owner)
}

func TestMailThatADeadServerHadTakenIsSentByAnother(t *testing.T) {
	w := newWorld(t)
	w.Must(w.Store.Outbox.MailTest(t.Context(), w.Owner.ID))
	_, _, err := w.Store.Outbox.TakeMail(t.Context())
	w.Must(err)
	w.expect(notify.Lease - time.Second)
	w.expect(time.Second, w.Owner)
}

func TestTheDigestKeepsItsScheduleAndItsAudience(t *testing.T) {
	w := newWorld(t)
	w.Policy("time_zone", "America/New_York")
	w.Policy("candidate_days", "365")
	w.Must(w.Store.Outbox.SetMailSettings(t.Context(), w.Bob.ID, []review.TeamID{w.Payments, w.Platform}, false))
	w.claim("Caches live in memory")
	private := storetest.Says("My quokka notes")
	private.Scope = review.ScopePrivate
	w.Owner.Begin("own", storetest.Billing).Write(private)
	w.Outsider.Begin("visit", storetest.Billing).Write(storetest.Says("Runners are shared with the wombat fleet"))

	w.expect(6*time.Hour - time.Minute)
	got := w.expect(time.Minute, w.Bob, w.Owner)
	wantIn(t, got[1].text, "1 decision needs you", "wombat", "Caches live in memory")
	if strings.Contains(got[0].text+got[0].html, "wombat") || strings.Contains(got[1].text, "quokka") {
		t.Errorf("a digest shows too much:\n%s\n%s", got[0].text, got[1].text)
	}
	w.Policy("digest_day", "wednesday")
	w.expect(review.Days(3))
	w.expect(review.Days(22), w.Bob, w.Owner)
	w.expect(time.Hour)
}

func TestAClaimAddsNoHeaderMarkupOrLine(t *testing.T) {
	w := newWorld(t)
	w.Bob.Do(review.ActionHold, w.claim("Be aware\r\nBcc: eve@example.com\r\n\r\n.\r\n<img src=x> <a href=//example.org>\u202eapprove</a>"))
	got := w.expect(0, w.Owner)[0]
	wantIn(t, got.html, "&lt;img src=x&gt;", "[U+202E]")
	wantIn(t, got.text, "* Be aware Bcc: eve@example.com . <img")
	if got.Get("Bcc") != "" || strings.Contains(got.html, "<img") || strings.Contains(got.Get("Subject"), "aware") {
		t.Errorf("%+v", got)
	}
}

func TestErasingAClaimDeletesItsMailFiles(t *testing.T) {
	w, dir := newWorld(t), filepath.Join(t.TempDir(), "mail")
	var err error
	w.sender, err = New(Options{Dir: dir, BaseURL: base})
	w.Must(err)
	id := w.claim("The quokka lives here")
	w.Bob.Do(review.ActionHold, id)
	w.Must(w.Store.Outbox.MailTest(t.Context(), w.Owner.ID))
	for _, want := range []int{2, 1} {
		w.after(0)
		if files, err := os.ReadDir(dir); err != nil || len(files) != want {
			t.Fatalf("the folder holds %v, want %d files: %v", files, want, err)
		}
		w.Must(w.Store.Eraser.Erase(t.Context(), review.Operator(), id))
	}
}

func TestARemoteServerMustOfferSTARTTLS(t *testing.T) {
	w := newWorld(t)
	r, err := newRelay(Options{SMTP: "smtp://mail.example.com"}, "")
	w.Must(err)
	r.address = w.sender.transport.String() // The test's own server stands in for it.
	w.sender.transport = r
	w.Must(w.Store.Outbox.MailTest(t.Context(), w.Owner.ID))
	w.expect(0)
	wantIn(t, w.status().Mails.Rows[0].Fault, "STARTTLS", "--smtp-no-tls")

	plain, err := newRelay(Options{SMTP: "smtp://mail.example.com", NoTLS: true}, "")
	w.Must(err)
	plain.address, w.sender.transport = r.address, plain
	w.expect(time.Minute, w.Owner)
}

func TestThreeWhoOptedInAreAskedAboutTheirCommonRule(t *testing.T) {
	w := newWorld(t)
	optIn := func(p *storetest.Person) { w.Must(w.Store.Outbox.SetMailSettings(t.Context(), p.ID, nil, true)) }
	rule := review.Draft{Kind: review.Rule, Scope: review.ScopePrivate, Words: review.Words{Text: "Show the plan before editing"}}
	for _, p := range []*storetest.Person{w.Ann, w.Bob, w.Cat, w.Owner} {
		p.Begin("s", storetest.Billing).Write(rule)
	}
	w.Outsider.Begin("s", storetest.Infra).Write(rule)
	optIn(w.Ann)
	optIn(w.Bob)
	optIn(w.Outsider)
	w.expect(review.Days(1))
	optIn(w.Cat)
	wantIn(t, w.expect(review.Days(1), w.Ann, w.Bob, w.Cat)[0].text, rule.Text)
	w.expect(review.Days(1))
	if status := w.status(); len(status.Mails.Rows) > 0 {
		t.Errorf("an admin sees who holds the rule: %+v", status)
	}
	for _, want := range []int{1, 0} {
		settings, err := w.Store.Outbox.MailSettings(t.Context(), w.Ann.ID)
		if err != nil || len(settings.CommonRules) != want {
			t.Fatalf("%+v, want %d rules: %v", settings, want, err)
		}
		for _, c := range settings.CommonRules {
			w.Must(w.Store.DeclineCommonRule(t.Context(), w.Ann.ID, c.ID))
		}
	}
}

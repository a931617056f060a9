package server

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"hearsay/e2e/rig"
)

// mailpit is a real SMTP server whose mailbox outlasts a restart.
type mailpit struct {
	*rig.Process
	t             *testing.T
	smtp, api, db string
	options       []string
}

type received struct{ ID, Subject, Text, HTML string }

func startMailpit(t *testing.T, options ...string) *mailpit {
	m := &mailpit{t: t, smtp: rig.FreeAddr(t), api: rig.FreeAddr(t), db: filepath.Join(t.TempDir(), "mail.db"), options: options}
	m.start()
	return m
}

func (m *mailpit) start() {
	program := rig.Need(m.t, "e2e/tools.sh mailpit", "mailpit")
	m.Process = rig.Background(m.t, exec.Command(program, append([]string{
		"--smtp", m.smtp, "--listen", m.api, "--database", m.db, "--disable-version-check", "--smtp-disable-rdns", "--ignore-duplicate-ids=false",
	}, m.options...)...))
	rig.Eventually(m.t, "Mailpit", func() bool { return m.get("messages", &struct{}{}) })
}

func (m *mailpit) flags() []string {
	return []string{"--smtp", "smtp://" + m.smtp, "--mail-from", "hearsay@example.com"}
}

func (m *mailpit) get(path string, into any) bool {
	res, err := http.Get("http://" + m.api + "/api/v1/" + path)
	if err != nil {
		return false
	}
	defer res.Body.Close()
	return json.NewDecoder(res.Body).Decode(into) == nil
}

// await returns the mails with a word in their subject, once there is one.
func (m *mailpit) await(word string) (found []received) {
	m.t.Helper()
	rig.Eventually(m.t, "a mail about "+word, func() bool {
		var box struct{ Messages []received }
		m.get("messages", &box)
		for _, mail := range box.Messages {
			if strings.Contains(mail.Subject, word) && m.get("message/"+mail.ID, &mail) {
				found = append(found, mail)
			}
		}
		return len(found) > 0
	})
	return found
}

func linkIn(t *testing.T, text, path string) string {
	t.Helper()
	link := regexp.MustCompile(`http://[^/\s]+` + path + `\S*`).FindString(text)
	if link == "" {
		t.Fatalf("no link to %s in:\n%s", path, text)
	}
	return link
}

func TestADigestsLinkLeadsThroughSignInToAnApproval(t *testing.T) {
	pit := startMailpit(t)
	s := serveTeam(t, pit.flags()...)
	id := s.write("The tests need a running database", nil)
	wantIn(t, s.Admin("digest", "--team", "billing"), "queued for 1 recipient")
	digest := pit.await("digest")[0]
	claim := linkIn(t, digest.Text, "/claims/")
	wantIn(t, digest.HTML, `href="`+claim+`"`, "The tests need a running database")
	wantIn(t, s.Admin("digest"), "nothing has changed")

	b := rig.Chromium(t)
	b.Open(claim)
	b.Type("input[name=email]", owner+"\r")
	b.AwaitText("h1", "Check your mail")
	b.SignIn(linkIn(t, pit.await("sign in")[0].Text, "/signin/"))
	if b.Location() != claim {
		t.Fatalf("signing in led to %s, not to %s", b.Location(), claim)
	}
	b.Click("button[value=approve]")
	rig.Eventually(t, "the approval", func() bool { return s.agent.Read("work", id).State == "approved" })

	var headers map[string][]string
	pit.get("message/"+digest.ID+"/headers", &headers)
	leave, mailbox := strings.Trim(strings.Join(headers["List-Unsubscribe"], ""), "<>"), rig.NewVisitor(t, s.URL)
	wantIn(t, strings.Join(headers["List-Unsubscribe-Post"], ""), "List-Unsubscribe=One-Click")
	s.write("Invoices are rendered by a separate worker", nil)
	mailbox.Get(leave).Want(http.StatusOK)
	if s.SignIn(owner).Get("/me").Find("input[name=digest][checked]").Length() != 1 {
		t.Error("opening the link unsubscribed")
	}
	mailbox.Header.Set("Origin", "https://mail.example.org")
	mailbox.Post(leave, rig.Form("List-Unsubscribe", "One-Click")).Want(http.StatusOK)
	wantIn(t, s.Admin("digest"), "nobody gets its digest")
}

func TestAHoldIsMailedOnceAfterBothServersRestart(t *testing.T) {
	pit := startMailpit(t)
	s := serveTeam(t, pit.flags()...)
	pit.Stop()
	s.Admin("policy", "billing", "breaker_limit=1")
	id := s.write("Regenerate the snapshots when they differ", nil)
	reader := s.Agent(owner)
	reader.Begin("reading", remote)
	reader.Read("reading", id)
	reviewer := s.SignIn(owner)
	rig.Eventually(t, "the failure to show in Settings", func() bool {
		return strings.Contains(reviewer.Get("/settings/mail").Text(), "cannot reach the mail server")
	})

	s.Stop()
	pit.start()
	s.Start()
	wantIn(t, pit.await("held")[0].Text, "Regenerate the snapshots", s.URL+"/claims/"+string(id))
	s.Stop()
	s.Start()
	// The outbox is worked in order, so a second copy would come before this.
	reviewer.Post("/settings/mail/test", nil).Want(http.StatusSeeOther)
	pit.await("test")
	if n := len(pit.await("held")); n != 1 {
		t.Errorf("the hold arrived %d times", n)
	}
}

func TestTheSignInFormTellsNothingAboutAnAddress(t *testing.T) {
	s := serveTeam(t)
	v := rig.NewVisitor(t, s.URL)
	ask := func(email string) rig.Response {
		return v.Post("/signin", rig.Form("email", email, "next", "//example.org"))
	}
	unknown := ask("nobody@example.com").Want(http.StatusOK).Body
	for range 5 {
		if ask(" Olga@Example.com").Want(http.StatusOK).Body != unknown {
			t.Fatal("a known address gets another answer")
		}
	}
	if n := s.SignIn(owner).Get("/settings/mail").Find(".list li").Length(); n != 3 {
		t.Errorf("five requests queued %d mails, want 3", n)
	}
	wantIn(t, ask("olga").Want(http.StatusUnprocessableEntity).Text(), "not an email address")
	rig.Eventually(t, "the limit for one network", func() bool { return ask("nobody@example.com").Status == http.StatusTooManyRequests })
}

func TestBadMailSettingsStopTheServerWithARemedy(t *testing.T) {
	for _, flags := range [][]string{{"--smtp", "user:hunter2@127.0.0.1"}, {"--smtp", "smtp://user:hunter2@127.0.0.1:99999"}, {"--mail-from", "a\r\nBcc: b@example.com"}} {
		res := rig.Run(t, rig.Command(t, append([]string{"serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0"}, flags...)...))
		if res.Code != 1 || !strings.Contains(res.Stderr, flags[0]) || strings.Contains(res.Stderr, "hunter2") {
			t.Errorf("%q: %+v", flags, res)
		}
	}
}

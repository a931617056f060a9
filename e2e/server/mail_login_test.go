package server

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hearsay/e2e/rig"
)

func TestMailWaitsForALoginAndThenGoesOverSTARTTLS(t *testing.T) {
	logins := filepath.Join(t.TempDir(), "logins")
	if err := os.WriteFile(logins, []byte("hearsay:example-password\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	pit := startMailpit(t, "--smtp-tls-cert", "sans:localhost", "--smtp-tls-key", "sans:localhost", "--smtp-require-starttls", "--smtp-auth-file", logins)
	flags := pit.flags()
	s := serveTeam(t, flags...)
	reviewer := s.SignIn(owner)
	reviewer.Post("/settings/mail/test", nil).Want(http.StatusSeeOther)
	rig.Eventually(t, "the refusal to show in Settings", func() bool { return strings.Contains(reviewer.Get("/settings/mail").Text(), "530") })
	wantIn(t, reviewer.Get("/settings/mail").Find(".list").Text(), "Retrying", "wants a login")

	s.Stop()
	flags[1] = "smtp://hearsay:example-password@" + pit.smtp
	s.Start()
	pit.await("test")
}

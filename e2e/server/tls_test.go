package server

import (
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"hearsay/e2e/rig"
)

// loopbackCertificate writes the standard library's test certificate and its key.
func loopbackCertificate(t *testing.T) (cert, key string) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	private, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	write := func(kind string, content []byte) string {
		name := filepath.Join(t.TempDir(), "file.pem")
		if err := os.WriteFile(name, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content}), 0o600); err != nil {
			t.Fatal(err)
		}
		return name
	}
	return write("CERTIFICATE", server.Certificate().Raw), write("PRIVATE KEY", private)
}

func TestMailGoesOverTLSWithAPassword(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("SSL_CERT_FILE is how the test has its certificate trusted, and only Linux reads it")
	}
	cert, key := loopbackCertificate(t)
	t.Setenv("MP_SMTP_AUTH", "hearsay:p@ss/word")
	for _, c := range []struct{ scheme, require, password, trusted, fault string }{
		{"smtp", "--smtp-require-starttls", "p%40ss%2Fword", cert, ""},
		{"smtps", "--smtp-require-tls", "p%40ss%2Fword", cert, ""},
		{"smtps", "--smtp-require-tls", "p%40ss%2Fword", "", "certificate"},
		{"smtp", "--smtp-require-starttls", "mistyped", cert, "535"},
	} {
		t.Run(c.scheme+" "+c.fault, func(t *testing.T) {
			t.Setenv("SSL_CERT_FILE", c.trusted)
			pit := startMailpit(t, "--smtp-tls-cert", cert, "--smtp-tls-key", key, c.require)
			s := serveTeam(t, "--smtp", c.scheme+"://hearsay:"+c.password+"@"+pit.smtp)
			v := s.SignIn(owner)
			v.Post("/settings/mail/test", nil).Want(http.StatusSeeOther)
			if c.fault == "" {
				pit.await("test")
			} else {
				rig.Eventually(t, "the fault", func() bool { return strings.Contains(v.Get("/settings/mail").Find("p.fault").Text(), c.fault) })
				wantIn(t, v.Get("/settings/mail").Text(), "Retrying")
			}
			wantNotIn(t, v.Get("/settings/mail").Body+s.Output(), c.password, "p@ss")
		})
	}
}

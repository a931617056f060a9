package main

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"hearsay/store/storetest"
)

// A person is a member of the one team, named by email.
type person string

const (
	owner     person = "owner@example.com"
	author    person = "author@example.com"
	teammate  person = "teammate@example.com"
	bystander person = "bystander@example.com"
)

// A server is the built binary on a folder of its own, with one team, a token
// for each person and the owner signed in. Its breaker is out of the way.
type server struct {
	url, dir, binary string
	cmd              *exec.Cmd
	// client holds the owner's sign-in, which the API ignores.
	client   *http.Client
	tokens   map[person]string
	sessions int
}

// build compiles hearsay into dir.
func build(dir string) (string, error) {
	binary := filepath.Join(dir, "hearsay")
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-o", binary, "hearsay/cmd/hearsay")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build hearsay: %w\n%s", err, out)
	}
	return binary, nil
}

// serve starts an empty server, with more flags for `hearsay serve`. It has no model
// unless they name one. The caller stops it.
func (r *run) serve(flags ...string) (_ *server, err error) {
	if r.binary == "" {
		if r.binary, err = build(r.work); err != nil {
			return nil, err
		}
	}
	port, err := storetest.FreePort()
	if err != nil {
		return nil, err
	}
	address := fmt.Sprint("127.0.0.1:", port)
	jar, _ := cookiejar.New(nil) // It cannot fail without options.
	s := &server{url: "http://" + address, binary: r.binary, tokens: map[person]string{}, client: &http.Client{Jar: jar, Timeout: time.Minute}}
	if s.dir, err = os.MkdirTemp(r.work, "server-"); err != nil {
		return nil, err
	}
	if err := s.addTeam(); err != nil {
		return nil, err
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	s.cmd = s.command(append([]string{"serve", "--listen", address, "--rate-limit", "0", "--model", noModel}, flags...)...)
	s.cmd.Stdout, s.cmd.Stderr = log, log
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	if err := s.signIn(); err != nil {
		s.stop()
		said, _ := os.ReadFile(log.Name())
		return nil, fmt.Errorf("start the server: %w\n%s", err, said)
	}
	return s, nil
}

func (s *server) stop() {
	_ = s.cmd.Process.Signal(syscall.SIGTERM) // It may have ended already.
	_ = s.cmd.Wait()
}

// command prepares hearsay for this server's store, free of the caller's own settings.
func (s *server) command(args ...string) *exec.Cmd {
	cmd := exec.Command(s.binary, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "HEARSAY_") })
	cmd.Env = append(cmd.Env, "HEARSAY_DATA="+s.dir, "HEARSAY_URL="+s.url)
	return cmd
}

// admin runs `hearsay admin` and returns what it printed.
func (s *server) admin(args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := s.command(append([]string{"admin"}, args...)...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("admin %s: %w: %s", strings.Join(args, " "), err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}

// addTeam adds no repository, since each joins the only team on first sight.
func (s *server) addTeam() (err error) {
	admin := func(args ...string) (out string) {
		if err == nil {
			out, err = s.admin(args...)
		}
		return out
	}
	admin("team", "add", "example")
	admin("policy", "example", "breaker_limit=10000", "breaker_total=10000")
	for p, role := range map[person]string{owner: "owner", author: "member", teammate: "member", bystander: "member"} {
		admin("person", "add", string(p))
		admin("team", "member", "example", string(p), "--role", role)
		s.tokens[p] = admin("token", "add", string(p), "--agent", "claude-code")
	}
	return err
}

// signIn waits until the server is ready, and signs the owner in.
func (s *server) signIn() error {
	err := waitFor(time.Minute, func() (bool, error) {
		_, err := s.page("/readyz")
		return err == nil, nil
	})
	if err != nil {
		return err
	}
	link, err := s.admin("link", string(owner))
	if err != nil {
		return err
	}
	return s.submit(strings.TrimPrefix(link, s.url), nil)
}

func waitFor(limit time.Duration, done func() (bool, error)) error {
	for deadline := time.Now().Add(limit); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if ok, err := done(); ok || err != nil {
			return err
		}
	}
	return errors.New("it was not ready within " + limit.String())
}

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"hearsay/store"
	"hearsay/store/storetest"
)

// server is a process under test, with a copy of the data to itself.
type server struct {
	cmd    *exec.Cmd
	url    string
	dir    string
	flags  []string
	client *http.Client
	// startup is the time until it is ready, and reading the time after that until traces are quick.
	startup, reading time.Duration
}

// start runs a command that takes --data and --listen, until it is ready.
func (b *bench) start(backup string, argv []string, flags ...string) (*server, error) {
	dir, err := os.MkdirTemp(b.work, "server-")
	if err == nil && backup != "" {
		err = copyFile(backup, filepath.Join(dir, store.FileName))
	}
	if err != nil {
		return nil, err
	}
	port, err := storetest.FreePort()
	if err != nil {
		return nil, err
	}
	address := fmt.Sprint("127.0.0.1:", port)
	s := &server{url: "http://" + address, dir: dir, flags: append([]string{"--data", dir}, flags...)}
	s.client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 2 * clients}, Timeout: time.Minute}
	s.cmd = exec.Command(argv[0], append(append(argv[1:], s.flags...), "--listen", address)...)
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	s.cmd.Stdout, s.cmd.Stderr = log, log
	began := time.Now()
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	for s.get("/readyz", "") != nil {
		if time.Sleep(10 * time.Millisecond); time.Since(began) > 3*time.Minute {
			said, _ := os.ReadFile(log.Name())
			s.stop()
			return nil, fmt.Errorf("%s did not become ready: %s", argv, said)
		}
	}
	s.startup = time.Since(began)
	return s, nil
}

// hearsay also waits for the server to have read the log, as one that has been
// up for some seconds has.
func (b *bench) hearsay(backup string, flags ...string) (*server, error) {
	s, err := b.start(backup, []string{b.binary, "serve", "--rate-limit", "0", "--no-jobs", "--model", "none"}, flags...)
	if err != nil {
		return nil, err
	}
	for ready := time.Now(); s.reading < time.Minute; s.reading = time.Since(ready) {
		if said, _ := os.ReadFile(filepath.Join(s.dir, "log")); bytes.Contains(said, []byte("read the log for traces")) {
			return s, nil
		}
		time.Sleep(20 * time.Millisecond)
	}
	s.stop()
	return nil, errors.New("the server did not read its log within a minute")
}

// copyFile flushes the copy, so that writing it back does not fall into a measurement.
func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Sync(), out.Close())
}

func (s *server) stop() {
	_ = s.cmd.Process.Signal(syscall.SIGTERM) // It may have ended already.
	_ = s.cmd.Wait()                          // The baselines die of the signal.
	os.RemoveAll(s.dir)
}

// peakMegabytes is the most memory that the process has had resident. It needs Linux.
func (s *server) peakMegabytes() (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes float64
	_, err = fmt.Sscan(rest, &kilobytes)
	return kilobytes * 1024 / 1e6, err
}

// do fails on any answer but a success, and reads it into out if that is set.
func (s *server) do(req *http.Request, out any) error {
	res, err := s.client.Do(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	if res.StatusCode >= http.StatusMultipleChoices {
		body, _ := io.ReadAll(io.LimitReader(res.Body, 500))
		return fmt.Errorf("%s %s: %s: %s", req.Method, req.URL.Path, res.Status, body)
	}
	if out != nil {
		return json.NewDecoder(res.Body).Decode(out)
	}
	_, err = io.Copy(io.Discard, res.Body)
	return err
}

func (s *server) get(path, accept string) error { return s.getInto(path, accept, nil) }

func (s *server) getInto(path, accept string, out any) error {
	req, err := http.NewRequest(http.MethodGet, s.url+path, nil)
	if err != nil {
		return err
	}
	req.Header.Set("Accept", accept)
	return s.do(req, out)
}

func (s *server) call(method, path, token string, body, out any) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	req, err := http.NewRequest(method, s.url+"/api/v1"+path, bytes.NewReader(data))
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	return s.do(req, out)
}

// signIn makes the server's client a signed-in person.
func (s *server) signIn(email string) error {
	link, err := exec.Command(s.cmd.Path, append([]string{"admin", "link", email}, s.flags...)...).Output()
	if err != nil {
		return err
	}
	if s.client.Jar, err = cookiejar.New(nil); err != nil {
		return err
	}
	req, err := http.NewRequest(http.MethodPost, strings.TrimSpace(string(link)), nil)
	if err != nil {
		return err
	}
	return s.do(req, nil)
}

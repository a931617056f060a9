package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/PuerkitoBio/goquery"

	"hearsay/review"
	"hearsay/web/wire"
)

// send returns the body of a successful answer, and an error for any other.
func (s *server) send(method, path string, header http.Header, body []byte) ([]byte, error) {
	req, err := http.NewRequest(method, s.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = header
	res, err := s.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	if err == nil && res.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %.500s", method, path, res.Status, answer)
	}
	return answer, err
}

// page opens a page as the owner.
func (s *server) page(path string) ([]byte, error) {
	return s.send(http.MethodGet, path, http.Header{}, nil)
}

// submit posts a form as the owner.
func (s *server) submit(path string, form url.Values) error {
	_, err := s.send(http.MethodPost, path, http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, []byte(form.Encode()))
	return err
}

// decide takes an action on a claim as the owner, from the claim's page.
func (s *server) decide(id review.ClaimID, action, reason string) error {
	page, err := s.page("/claims/" + string(id))
	if err != nil {
		return err
	}
	doc, err := goquery.NewDocumentFromReader(bytes.NewReader(page))
	if err != nil {
		return err
	}
	version := doc.Find(`input[name="version"]`).AttrOr("value", "")
	return s.submit("/claims/"+string(id)+"/decision", url.Values{"action": {action}, "reason": {reason}, "version": {version}})
}

// call sends a body to a path under /api/v1 with a person's token, and reads the answer into out unless that is nil.
func (s *server) call(p person, method, path string, body, out any) (err error) {
	var data []byte
	if body != nil {
		if data, err = json.Marshal(body); err != nil {
			return err
		}
	}
	header := http.Header{"Authorization": {"Bearer " + s.tokens[p]}, "Content-Type": {"application/json"}}
	answer, err := s.send(method, "/api/v1"+path, header, data)
	if err != nil || out == nil {
		return err
	}
	return json.Unmarshal(answer, out)
}

// A session is one conversation of a person's agent.
type session struct {
	server *server
	person person
	id     string
}

// remote is the git remote of a repository that the data names.
func remote(repo string) string { return "git.example.com/eval/" + strings.ReplaceAll(repo, "/", "-") }

// begin registers a fresh session in a repository.
func (s *server) begin(p person, repo string) (session, error) {
	s.sessions++
	id := fmt.Sprint("session-", s.sessions)
	body := map[string]string{"repo": remote(repo), "start": string(review.StartFresh)}
	return session{s, p, id}, s.call(p, http.MethodPut, "/sessions/"+id, body, nil)
}

// post calls the API as the session's person. The body must name the session.
func (s session) post(path string, body, out any) error {
	return s.server.call(s.person, http.MethodPost, path, body, out)
}

func (s session) write(body wire.ClaimBody) (out wire.WriteResponse, err error) {
	err = s.post("/claims", wire.WriteRequest{Call: wire.Call{Session: s.id}, ClaimBody: body}, &out)
	return out, err
}

func (s session) recall(req wire.RecallRequest) (out wire.RecallResponse, err error) {
	req.Session = s.id
	err = s.post("/recall", req, &out)
	return out, err
}

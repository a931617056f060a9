//go:build agents

package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"hearsay/e2e/rig"
)

// subagentTask is what a subagent is told. Its requests hold this, and not a command that its parent ran.
const subagentTask = "Look around and report."

// model is a language model's API on loopback, played by the test: it reads each
// request with next, and answers it with say or call.
type model struct {
	t       *testing.T
	url     string
	harness harness
	// A subagent may ask while its parent does.
	main, subagent chan request
	calls          int
}

type request struct {
	body  string
	reply chan []object
}

func newModel(t *testing.T, h harness) *model {
	m := &model{t: t, harness: h, main: make(chan request), subagent: make(chan request)}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	// This is also the harness's proxy, so whatever it would send elsewhere ends here.
	routes := []string{"/responses", ":streamGenerateContent", "/messages", "/chat/completions"}
	if r.URL.IsAbs() || !slices.ContainsFunc(routes, func(route string) bool { return strings.HasSuffix(r.URL.Path, route) }) {
		http.NotFound(w, r)
		return
	}
	var offered struct{ Tools []json.RawMessage }
	req, queue := request{string(body), make(chan []object, 1)}, m.main
	if strings.Contains(req.body, subagentTask) && !strings.Contains(req.body, migrateFix) {
		queue = m.subagent
	}
	if json.Unmarshal(body, &offered) != nil || len(offered.Tools) == 0 {
		req.reply <- m.harness.say("A title") // Harnesses also ask a model for such things.
	} else {
		select {
		case queue <- req:
		case <-m.t.Context().Done():
		}
	}
	select {
	case events := <-req.reply:
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range events {
			if name, ok := event["type"]; ok {
				fmt.Fprintf(w, "event: %s\n", name)
			}
			data, _ := json.Marshal(event)
			fmt.Fprintf(w, "data: %s\n\n", data)
		}
		if strings.HasSuffix(r.URL.Path, "/chat/completions") {
			fmt.Fprint(w, "data: [DONE]\n\n")
		}
	case <-m.t.Context().Done():
	}
}

// conversation is one run of a harness against the model, or a subagent's part of it.
type conversation struct {
	*model
	process  *rig.Process
	requests chan request
	last     request
}

func (c *conversation) ofSubagent() *conversation {
	return &conversation{model: c.model, process: c.process, requests: c.subagent}
}

// next returns the harness's next request. It must hold each of the texts more
// often than the request before it did, since each repeats the conversation.
func (c *conversation) next(texts ...string) string {
	c.t.Helper()
	for deadline := time.Now().Add(3 * rig.Timeout); !c.process.Exited() && time.Now().Before(deadline); {
		select {
		case req := <-c.requests:
			for _, text := range texts {
				if strings.Count(req.body, text) <= strings.Count(c.last.body, text) {
					c.t.Fatalf("the model's request has no new %q. It differs from the last in:\n%s", text, difference(c.last.body, req.body))
				}
			}
			c.last = req
			return req.body
		case <-time.After(50 * time.Millisecond):
		}
	}
	c.t.Fatalf("the harness sent no request holding %q", texts)
	return ""
}

func difference(before, after string) string {
	start, end := 0, 0
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	for start+end < min(len(before), len(after)) && before[len(before)-1-end] == after[len(after)-1-end] {
		end++
	}
	return after[start : len(after)-end]
}

func (c *conversation) say(text string) { c.last.reply <- c.harness.say(text) }

func (c *conversation) call(tool string, args object) {
	c.calls++
	c.last.reply <- c.harness.call(fmt.Sprint("call_", c.calls), tool, args)
}

func (c *conversation) run(command string) { c.call(shell, object{"command": command}) }

// finish gives the last answer; the harness must then end well, asking no more.
func (c *conversation) finish() {
	c.t.Helper()
	c.say("Done.")
	rig.Eventually(c.t, "the harness to end", c.process.Exited)
	if code := c.process.Stop(); code != 0 {
		c.t.Fatalf("the harness exited %d", code)
	}
}

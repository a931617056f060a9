//go:build agents

package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"hearsay/e2e/rig"
)

// model is a language model's API on loopback, played by the test: it reads each
// request with next, and answers it with say or call.
type model struct {
	t        *testing.T
	url      string
	requests chan string
	replies  chan []object
	calls    int
}

func newModel(t *testing.T) *model {
	m := &model{t: t, requests: make(chan string), replies: make(chan []object)}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if !strings.HasSuffix(r.URL.Path, "/responses") && !strings.HasSuffix(r.URL.Path, ":streamGenerateContent") {
		http.NotFound(w, r)
		return
	}
	select {
	case m.requests <- string(body):
	case <-m.t.Context().Done():
		return
	}
	select {
	case events := <-m.replies:
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range events {
			data, _ := json.Marshal(event)
			fmt.Fprintf(w, "data: %s\n\n", data)
		}
	case <-m.t.Context().Done():
	}
}

// conversation is one run of a harness against the model.
type conversation struct {
	*model
	harness harness
	process *rig.Process
}

// next returns the harness's next request, which must hold each of the texts.
func (c conversation) next(texts ...string) string {
	c.t.Helper()
	for deadline := time.Now().Add(2 * rig.Timeout); !c.process.Exited() && time.Now().Before(deadline); {
		select {
		case request := <-c.requests:
			for _, text := range texts {
				if !strings.Contains(request, text) {
					c.t.Fatalf("the model's request lacks %q:\n%s", text, request)
				}
			}
			return request
		case <-time.After(50 * time.Millisecond):
		}
	}
	c.t.Fatalf("the harness sent no request holding %q", texts)
	return ""
}

func (c conversation) say(text string) { c.replies <- c.harness.say(text) }

func (c conversation) call(tool string, args object) {
	c.calls++
	c.replies <- c.harness.call(fmt.Sprint("call_", c.calls), tool, args)
}

// finish gives the last answer; the harness must then end well, asking no more.
func (c conversation) finish() {
	c.t.Helper()
	c.say("Done.")
	rig.Eventually(c.t, "the harness to end", c.process.Exited)
	if code := c.process.Stop(); code != 0 {
		c.t.Fatalf("the harness exited %d", code)
	}
}

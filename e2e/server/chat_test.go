package server

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/store/storetest"
)

// channel is a chat service's endpoint. Under /hangs it never answers.
type channel struct {
	sync.Mutex
	down bool
	text string
}

func (c *channel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if strings.HasPrefix(r.URL.Path, "/hangs") {
		<-r.Context().Done()
		return
	}
	c.Lock()
	defer c.Unlock()
	if c.down {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	c.text += string(body)
}

func (c *channel) count(words string) int {
	c.Lock()
	defer c.Unlock()
	return strings.Count(c.text, words)
}

func (c *channel) setDown(down bool) {
	c.Lock()
	defer c.Unlock()
	c.down = down
}

func TestAHoldReachesChatOnceAcrossARestartAndWithTwoReplicas(t *testing.T) {
	chat := &channel{down: true}
	endpoint := httptest.NewServer(chat)
	t.Cleanup(endpoint.Close)
	database := storetest.NewPostgres(t).NewDatabase(t)
	s := serveTeam(t, "--database", database)
	s.Admin("webhook", "add", "billing", endpoint.URL+"/quokka", "--format", "slack")
	await := func(words string) { rig.Eventually(t, words+" in chat", func() bool { return chat.count(words) > 0 }) }

	s.decide(s.write("Regenerate the snapshots when they differ", nil), "hold")
	reviewer := s.SignIn(owner)
	rig.Eventually(t, "the failure to show in Settings", func() bool { return strings.Contains(reviewer.Get("/settings/chat").Text(), "502") })
	s.Stop()
	wantNotIn(t, s.Output(), "quokka")
	chat.setDown(false)
	s.Start()
	replica := rig.Serve(t, "--database", database)
	defer replica.Kill()
	defer s.Kill()
	await("snapshots")

	for i := range 5 {
		s.Admin("webhook", "add", "billing", fmt.Sprint(endpoint.URL, "/hangs/", i), "--format", "teams")
	}
	s.decide(s.write("Invoices are rendered by a separate worker", nil), "hold")
	await("Invoices")
	// A channel's messages leave in order, so a second copy would come before this.
	s.Admin("webhook", "test", strings.Fields(s.Admin("webhook", "list"))[0])
	await("This is a test")
	if chat.count("snapshots") != 1 || chat.count("Invoices") != 1 {
		t.Errorf("the holds arrived %d and %d times", chat.count("snapshots"), chat.count("Invoices"))
	}
}

package server

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/review"
	"hearsay/store/model/modeltest"
	"hearsay/web/wire"
)

const modelRepo = "example.com/acme/shop"

func serveWithModel(t *testing.T, model string) (*rig.Server, *rig.Agent) {
	s := rig.Serve(t, "--model", model, "--rate-limit", "0")
	s.AddTeam("shop", modelRepo)
	s.Admin("person", "add", "ada@example.com", "--admin")
	s.Admin("team", "member", "shop", "ada@example.com", "--role", "owner")
	return s, s.Agent("ada@example.com")
}

func awaitModel(t *testing.T, a *rig.Agent, state review.ModelState) {
	t.Helper()
	rig.Eventually(t, "the model to be "+string(state), func() bool {
		var got wire.Status
		a.Call(http.MethodGet, "/status", nil).Want(http.StatusOK).Decode(&got)
		return got.Model.State == state && (state != review.ModelReady || got.Model.Pending == 0)
	})
}

// best returns the text of the first claim that a new session gets, or "".
func best(a *rig.Agent, trigger review.Trigger, query string) string {
	var got wire.RecallResponse
	call := wire.Call{Session: string(trigger) + query[max(len(query)-40, 0):], Repo: modelRepo}
	a.Call(http.MethodPost, "/recall", wire.RecallRequest{Call: call, Trigger: trigger, Query: query}).Want(http.StatusOK).Decode(&got)
	if len(got.Claims) == 0 {
		return ""
	}
	return got.Claims[0].Text
}

func TestTheRealModelFindsClaimsByMeaning(t *testing.T) {
	const (
		guards  = "Use guard clauses instead of nested conditionals"
		jdk     = "The build requires JDK 17"
		port    = "The staging database listens on port 5433"
		cents   = "Keep amounts as integer cents"
		chinese = "缓存目录必须手动清理"
		german  = "Die Migrationen müssen vor jeder Auslieferung ausgeführt werden"
	)
	s, agent := serveWithModel(t, modeltest.Dir(t))
	for text, cues := range map[string][]string{guards: nil, jdk: nil, port: nil, chinese: nil, german: nil, cents: {"calculating a price or a discount"}} {
		agent.Write(wire.WriteRequest{Call: wire.Call{Session: "writer", Repo: modelRepo}, ClaimBody: wire.ClaimBody{Text: text, Cues: cues}})
	}
	awaitModel(t, agent, review.ModelReady)
	paste := strings.Repeat("09:14:51 INFO served a request in 12 ms\n", 150)
	for trigger, cases := range map[review.Trigger]map[string]string{
		review.TriggerPull: {
			"add an early return": guards, "which Java version?": jdk, "JDK": jdk, "缓存": chinese,
			"how do penguins keep warm?": "", "who won the world cup in 1998?": "",
		},
		review.TriggerPrompt: {
			"Give subscribers 15% off at checkout": cents, "set up the JDK": jdk, "缓存目录要怎么清理": chinese,
			paste + "Which port does the staging database listen on?": port,
			"thanks, that looks good":                                 "", "git status": "", "what is the capital of Peru?": "", "Rename the variable in this loop": "",
			"今天天气怎么样": "", "Wie wird das Wetter morgen in Hamburg sein?": "",
		},
	} {
		for query, want := range cases {
			if got := best(agent, trigger, query); got != want {
				t.Errorf("%s %q gave %q, want %q", trigger, query[max(len(query)-60, 0):], got, want)
			}
		}
	}
	if page := s.SignIn("ada@example.com").Get("/claims?q=money").Want(http.StatusOK).Text(); !strings.Contains(page, cents) || strings.Contains(page, jdk) {
		t.Errorf("the library shows: %s", page)
	}
}

func TestAServerWithoutItsModelWorksByWordsAndSaysSo(t *testing.T) {
	hub := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	t.Cleanup(hub.Close)
	t.Setenv("HF_ENDPOINT", hub.URL)
	rig.Binary(t) // Go's build cache is in the user's cache folder too.
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for model, want := range map[string]struct {
		state        review.ModelState
		page, doctor string
	}{
		"none":          {review.ModelOff, "--model none", "off, so claims are found by words"},
		"example/model": {review.ModelLoading, "example/model is loading", "is loading"},
		t.TempDir():     {review.ModelFailed, "holds no model", "failed to load"},
	} {
		s, agent := serveWithModel(t, model)
		awaitModel(t, agent, want.state)
		agent.Write(wire.WriteRequest{Call: wire.Call{Session: "writer", Repo: modelRepo}, ClaimBody: wire.ClaimBody{Text: "The build requires JDK 17"}})
		if best(agent, review.TriggerPrompt, "which JDK does the build need?") == "" {
			t.Errorf("%s: words found nothing", want.state)
		}
		if page := s.SignIn("ada@example.com").Get("/settings/search").Want(http.StatusOK).Text(); !strings.Contains(page, want.page) {
			t.Errorf("%s: Settings shows: %s", want.state, page)
		}
		s.AddMember("shop", "eli@example.com", "member")
		if page := s.SignIn("eli@example.com").Get("/settings/search").Want(http.StatusOK).Text(); strings.Contains(page, "holds no model") {
			t.Errorf("a member is shown the server's folders: %s", page)
		}
		doctor := rig.Command(t, "doctor")
		doctor.Dir, doctor.Env = t.TempDir(), append(doctor.Env, "HOME="+t.TempDir(), "XDG_CONFIG_HOME=", "HEARSAY_URL="+s.URL, "HEARSAY_TOKEN="+agent.Token)
		if out := rig.Run(t, doctor).Stdout; !strings.Contains(out, want.doctor) {
			t.Errorf("%s: doctor printed:\n%s", want.state, out)
		}
		if code := s.Stop(); code != 0 {
			t.Errorf("%s: the server ended with %d", want.state, code)
		}
	}
}

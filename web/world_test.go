package web

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/review"
	"hearsay/store"
	"hearsay/store/account"
	"hearsay/store/storetest"
	"hearsay/web/auth"
	"hearsay/web/wire"
)

const (
	billingRepo = "example.com/acme/billing"
	searchRepo  = "example.com/acme/search"
)

// world is a server in this process with two teams. Billing has an owner, a
// member and an author; the rival owns search; the admin is in no team.
type world struct {
	t      *testing.T
	server *Server
	url    string
	store  *store.Store
	clock  *storetest.Clock
	log    logBuffer

	billing, search review.TeamID
	agents          map[string]*rig.Agent
	made            int
}

type logBuffer struct {
	sync.Mutex
	bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.Lock()
	defer b.Unlock()
	return b.Buffer.Write(p)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newWorld(t *testing.T, oidc auth.Config) *world {
	t.Helper()
	w := &world{t: t, agents: map[string]*rig.Agent{}}
	w.store, w.clock = storetest.New(t)
	listener := httptest.NewUnstartedServer(nil)
	w.url = "http://" + listener.Listener.Addr().String()
	log := slog.New(slog.NewTextHandler(&w.log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	w.server = must(New(Config{Store: w.store, BaseURL: w.url, OIDC: oidc, Log: log}))
	listener.Config.Handler = w.server
	listener.Start()
	t.Cleanup(listener.Close)

	ctx, operator := t.Context(), review.Operator()
	w.billing, w.search = must(w.store.Accounts.AddTeam(ctx, operator, "billing")).ID, must(w.store.Accounts.AddTeam(ctx, operator, "search")).ID
	must(w.store.Repos.Add(ctx, operator, billingRepo, w.billing, ""))
	must(w.store.Repos.Add(ctx, operator, searchRepo, w.search, ""))
	for _, n := range []account.NewPerson{
		{Email: "owner", Team: w.billing, Role: review.RoleOwner}, {Email: "member", Team: w.billing}, {Email: "author", Team: w.billing},
		{Email: "rival", Team: w.search, Role: review.RoleOwner}, {Email: "admin", Admin: true},
	} {
		n.Email += "@example.com"
		must(w.store.Accounts.AddPerson(ctx, operator, n))
	}
	return w
}

func (w *world) dir() *review.Directory { return must(w.store.Directory(w.t.Context())) }

func (w *world) person(name string) *review.Person { return w.dir().Emails[name+"@example.com"] }

func (w *world) link(name string) string {
	return SignInURL(w.url, must(w.store.Accounts.AddLink(w.t.Context(), review.Operator(), w.person(name).ID)))
}

func (w *world) signIn(name string) *rig.Visitor {
	v := rig.NewVisitor(w.t, w.url)
	v.Post(w.link(name), nil).Want(http.StatusSeeOther)
	return v
}

func (w *world) agent(name string) *rig.Agent {
	if w.agents[name] == nil {
		token := must(w.store.Accounts.AddToken(w.t.Context(), review.Operator(), review.Token{Person: w.person(name).ID, Agent: name + "-agent"}))
		w.agents[name] = rig.NewAgent(w.t, w.url, token)
	}
	return w.agents[name]
}

// word returns a word that no other claim has, made of letters so that it does
// not read as a value.
func (w *world) word() string {
	w.made++
	return "zq" + strings.Map(func(r rune) rune { return r - '0' + 'k' }, strconv.Itoa(w.made)) + "x"
}

// session begins a fresh session in billing's repository.
func (w *world) session(name string) string {
	key := "session-" + w.word()
	w.agent(name).Begin(key, billingRepo)
	return key
}

// write posts a claim from a fresh session. fields are name, value pairs.
func (w *world) write(name string, fields ...any) wire.WriteResponse {
	claim := map[string]any{"session": w.session(name), "text": fmt.Sprint(w.word(), " ", w.word(), " ", w.word())}
	for i := 0; i+1 < len(fields); i += 2 {
		claim[fields[i].(string)] = fields[i+1]
	}
	return w.agent(name).Write(claim)
}

// claim returns a new candidate of the author's.
func (w *world) claim(fields ...any) *review.Claim {
	return w.load(w.write("author", fields...).Claim.ID)
}

func (w *world) load(id review.ClaimID) *review.Claim {
	return must(w.store.Claim(w.t.Context(), w.person("author").ID, id))
}

// conflict returns a new conflict between the author's claim and the member's.
func (w *world) conflict() (review.ConflictID, *review.Claim, *review.Claim) {
	about := []any{"subject", w.word(), "property", "port", "value"}
	a := w.write("author", append(about, "1")...).Claim.ID
	b := w.write("member", append(about, "2")...)
	return b.Conflicts[0].ID, w.load(a), w.load(b.Claim.ID)
}

// give has n fresh sessions of the member read a claim.
func (w *world) give(id review.ClaimID, n int) {
	for range n {
		w.agent("member").Read(w.session("member"), id)
	}
}

func text[T ~int | ~int64](n T) string { return strconv.FormatInt(int64(n), 10) }

func wantText(t *testing.T, page rig.Response, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(page.Text(), phrase) {
			t.Errorf("the page does not say %q:\n%s", phrase, page.Text())
		}
	}
}

func wantNoText(t *testing.T, page rig.Response, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(page.Body, phrase) {
			t.Errorf("the page holds %q:\n%s", phrase, page.Text())
		}
	}
}

// submit sends a page's form as a browser would, with some fields changed.
func submit(t *testing.T, v *rig.Visitor, page rig.Response, selector string, fields ...string) rig.Response {
	t.Helper()
	form := page.Find(selector).First()
	if form.Length() == 0 {
		t.Fatalf("the page has no %s:\n%s", selector, page.Text())
	}
	values := rig.Form()
	for _, input := range form.Find("input[name]:not([type=checkbox], [type=radio]), input[checked]").EachIter() {
		values.Add(input.AttrOr("name", ""), input.AttrOr("value", ""))
	}
	for _, area := range form.Find("textarea").EachIter() {
		values.Add(area.AttrOr("name", ""), area.Text())
	}
	for _, list := range form.Find("select").EachIter() {
		values.Add(list.AttrOr("name", ""), list.Find("option[selected]").AttrOr("value", list.Find("option").AttrOr("value", "")))
	}
	for name, changed := range rig.Form(fields...) {
		values[name] = changed
	}
	return v.Post(form.AttrOr("action", ""), values)
}

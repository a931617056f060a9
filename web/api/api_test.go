package api_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/labstack/echo/v4"
	"golang.org/x/text/encoding/unicode"

	"hearsay/review"
	"hearsay/store/storetest"
	"hearsay/web/api"
	"hearsay/web/wire"
)

var document = sync.OnceValues(func() (*openapi3.T, error) {
	loader := openapi3.NewLoader()
	doc, err := loader.LoadFromData(api.OpenAPI())
	if err != nil {
		return nil, err
	}
	return doc, doc.Validate(loader.Context)
})

type server struct {
	*storetest.World
	t    *testing.T
	echo *echo.Echo
	doc  *openapi3.T
}

func newServer(t *testing.T, rateLimit int) *server {
	t.Helper()
	t.Parallel()
	s := &server{World: storetest.NewWorld(t), t: t, echo: echo.New()}
	var err error
	s.doc, err = document()
	s.Must(err)
	s.echo.HTTPErrorHandler = func(err error, c echo.Context) { s.Must(api.WriteProblem(c, err)) }
	api.NewService(s.Store, "https://hearsay.example.com", rateLimit).Mount(s.echo)
	return s
}

// operation finds a request's route in the OpenAPI document, or nil.
func (s *server) operation(r *http.Request) *routers.Route {
	c := s.echo.NewContext(r, nil)
	s.echo.Router().Find(r.Method, echo.GetPath(r), c)
	return s.documented(r.Method, c.Path())
}

func (s *server) documented(method, route string) *routers.Route {
	path := strings.ReplaceAll(strings.TrimPrefix(route, api.Prefix), ":id", "{id}")
	if item := s.doc.Paths.Value(path); item != nil && item.GetOperation(method) != nil {
		return &routers.Route{Spec: s.doc, Path: path, PathItem: item, Method: method, Operation: item.GetOperation(method)}
	}
	return nil
}

// call checks every answer against the document. line is a method and a path.
func (s *server) call(token, line, body string, want int, headers ...string) *httptest.ResponseRecorder {
	s.t.Helper()
	method, path, _ := strings.Cut(line, " ")
	r := httptest.NewRequest(method, api.Prefix+path, strings.NewReader(body))
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	w := httptest.NewRecorder()
	s.echo.ServeHTTP(w, r)
	if w.Code != want || w.Header().Get("Cache-Control") != "no-store" {
		s.t.Fatalf("%s %.200s: got %d %v %s, want %d, uncached", line, body, w.Code, w.Header(), w.Body, want)
	}
	if route := s.operation(r); route != nil {
		s.Must(openapi3filter.ValidateResponse(s.t.Context(), &openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: r, Route: route},
			Status:                 w.Code, Header: w.Header(), Body: io.NopCloser(bytes.NewReader(w.Body.Bytes())),
			Options: &openapi3filter.Options{IncludeResponseStatus: true},
		}))
	}
	return w
}

func decoded[T any](t *testing.T, w *httptest.ResponseRecorder) (out T) {
	t.Helper()
	if err := json.Unmarshal(w.Body.Bytes(), &out); err != nil {
		t.Fatal(err)
	}
	return out
}

func TestEveryRouteIsDocumented(t *testing.T) {
	s := newServer(t, 0)
	operations := 0
	for _, item := range s.doc.Paths.Map() {
		operations += len(item.Operations())
	}
	for _, route := range s.echo.Routes() {
		if s.documented(route.Method, route.Path) == nil {
			t.Errorf("%s %s is not in openapi.json", route.Method, route.Path)
		}
	}
	if operations != len(s.echo.Routes()) {
		t.Errorf("openapi.json has %d operations for %d routes", operations, len(s.echo.Routes()))
	}
}

const fullClaim = `{"session": "s1", "repo": "git@example.com:acme/billing.git", "kind": "fact", "scope": "team",
	"text": "Releases are built with Go 1.26", "why": "The toolchain line pins it", "subject": "release", "property": "go version", "value": "1.26",
	"topics": ["release"], "against_default": true, "paths": ["cmd/**"], "except_paths": ["cmd/tools/**"], "applies_to": "tags", "except": "nightlies",
	"evidence": [{"command": "go version", "output": "go1.26.8", "would_differ": "1.25 would say so"},
		{"path": "go.mod", "commit": "abc1234", "quote": "go 1.26"}, {"url": "https://example.com/notes", "quote": "1.26", "observed_at": "2026-12-01T09:00:00Z"}],
	"anchors": [{"path": "go.mod", "sha256": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}],
	"checks": [{"type": "contains", "glob": "go.mod", "pattern": "go 1\\.26"}], "expires_at": "2030-01-01T00:00:00Z", "revalidate_after": "the next Go release"}`

func TestAClaimComesBackWithEveryField(t *testing.T) {
	s := newServer(t, 0)
	written := decoded[wire.WriteResponse](t, s.call(s.Ann.Token, "POST /claims", fullClaim, 201))
	if want := "https://hearsay.example.com/claims/" + string(written.Claim.ID); written.ReviewURL != want {
		t.Errorf("review_url is %s, want %s", written.ReviewURL, want)
	}
	got := decoded[map[string]json.RawMessage](t, s.call(s.Bob.Token, "GET /claims/"+string(written.Claim.ID)+"?session=b&repo="+storetest.Billing, "", 200))
	var want map[string]json.RawMessage
	s.Must(json.Unmarshal([]byte(fullClaim), &want))
	delete(want, "session")
	for field, value := range map[string]string{
		"repo": `"example.com/acme/billing"`, "scope": `"repo"`, "requested_scope": `"team"`, "state": `"candidate"`, "version": `1`, "flags": `[]`,
		"author": `{"email":"ann@example.com","agent":"test-agent"}`, "confirmations": `{"independent":0,"echoes":0}`,
	} {
		want[field] = json.RawMessage(value)
	}
	for field, value := range want {
		var compact bytes.Buffer
		s.Must(json.Compact(&compact, value))
		if string(got[field]) != compact.String() {
			t.Errorf("%s is %s, want %s", field, got[field], &compact)
		}
	}
}

func TestEachOutcomeHasItsStatus(t *testing.T) {
	s := newServer(t, 0)
	write := func(p *storetest.Person, value, more string, status int, want review.Outcome) wire.WriteResponse {
		t.Helper()
		body := fmt.Sprintf(`{"session": "s", "repo": %q, "text": "JDK %s", "subject": "build", "property": "jdk", "value": %[2]q%s}`, storetest.Billing, value, more)
		got := decoded[wire.WriteResponse](t, s.call(p.Token, "POST /claims", body, status))
		if got.Outcome != want {
			t.Fatalf("outcome %s, want %s", got.Outcome, want)
		}
		return got
	}
	first := write(s.Ann, "20", `, "expires_at": null`, 201, review.OutcomeCreated).Claim.ID
	id := write(s.Ann, "21", "", 201, review.OutcomeSuperseded).Claim.ID
	if got := write(s.Bob, "21", "", 200, review.OutcomeConfirmed); !*got.Independent {
		t.Error("a session that was never given the claim is an echo")
	}
	if got := write(s.Cat, "17", "", 201, review.OutcomeConflict); got.Conflicts[0].ClaimID != id || !got.Conflicts[0].Definite {
		t.Errorf("conflicts: %+v", got.Conflicts)
	}
	s.call(s.Bob.Token, "POST /claims/"+string(id)+"/feedback", `{"session": "s", "signal": "helped"}`, 200)
	s.Owner.Do(review.ActionRevoke, id)
	if got := write(s.Bob, "21", "", 200, review.OutcomeRefuted); got.Reason == "" || got.Notices[0].Kind != review.NoticeRetraction {
		t.Errorf("reason %q, notices %+v", got.Reason, got.Notices)
	}
	stale := decoded[wire.Problem](t, s.call(s.Ann.Token, "POST /claims", `{"session": "s", "text": "Use records", "based_on": ["`+string(first)+`"]}`, 409))
	if len(stale.Changed) != 1 || !strings.Contains(stale.Detail, "superseded") || stale.Remedy == "" {
		t.Errorf("%+v", stale)
	}
	s.call(s.Ann.Token, "GET /claims/"+string(id)+"?session=s", "", 200)
	s.call(s.Bob.Token, "GET /claims/"+string(id)+"?session=s", "", 404)
	s.call(s.Bob.Token, "POST /recall", `{"session": "s", "query": "jdk"}`, 200)

	s.call(s.Bob.Token, "PUT /sessions/w", `{"blind": true, "repo": "`+storetest.Billing+`"}`, 200)
	s.call(s.Bob.Token, "GET /questions?session=w", "", 200)
	s.call(s.Bob.Token, "POST /claims", `{"session": "w", "text": "JDK 17"}`, 200)
	file := `{"session": "s", "claims": [{"text": "Prefer named exports", "imported_from": {"path": "AGENTS.md", "line": 3}}]}`
	s.call(s.Ann.Token, "POST /imports", file, 201)
	s.call(s.Ann.Token, "POST /imports", file, 200)
	s.call(s.Ann.Token, "GET /export?session=s", "", 200)
}

func TestARetryGetsTheFirstStatus(t *testing.T) {
	s := newServer(t, 0)
	first := s.call(s.Ann.Token, "POST /claims", `{"session": "s", "text": "Seed first"}`, 201, "Idempotency-Key", "k")
	again := s.call(s.Ann.Token, "POST /claims", "{\n\"text\":\"Seed first\",\"session\":\"s\"}", 201, "Idempotency-Key", "k")
	if first.Body.String() != again.Body.String() {
		t.Errorf("first %s\nagain %s", first.Body, again.Body)
	}
	s.call(s.Ann.Token, "POST /claims", `{"session": "s", "text": "Seed last"}`, 422, "Idempotency-Key", "k")
	s.call(s.Ann.Token, "POST /claims", `{"session": "other", "text": "Lint last"}`, 201, "Idempotency-Key", "k")
}

func TestBadInputNamesTheFieldAndTheRemedy(t *testing.T) {
	s := newServer(t, 0)
	claim := func(more string) string { return `{"session": "s", "text": "t", ` + more + `}` }
	for _, c := range []struct {
		line, body string
		status     int
		field      string
	}{
		{"POST /claims", `{"session": "s",`, 400, ""},
		{"POST /claims", `{'session': 's'}`, 400, ""},
		{"POST /claims", `[]`, 400, ""},
		{"POST /claims", `null`, 400, ""},
		{"POST /claims", claim(`"why": ""`) + `{}`, 400, ""},
		{"POST /claims", claim(`"why": "caf` + "\xe9" + `"`), 400, ""},
		{"POST /claims", claim(`"why": "` + strings.Repeat("x", api.MaxBody) + `"`), 413, ""},
		{"POST /claims", ``, 422, "session"},
		{"POST /claims", `{"session": "s", "text": " "}`, 422, "text"},
		{"POST /claims", `{"session": "s", "text": "` + strings.Repeat("é", 2001) + `"}`, 422, "text"},
		{"POST /claims", `{"session": "a\u0000b", "text": "t"}`, 422, "session"},
		{"POST /claims", claim(`"state": "approved"`), 422, "state"},
		{"POST /claims", claim(`"author": {"email": "owner@example.com"}`), 422, "author"},
		{"POST /claims", claim(`"value": 17`), 422, "value"},
		{"POST /claims", claim(`"evidence": [{"output": 1}]`), 422, "evidence.output"},
		{"POST /claims", claim(`"evidence": [{}]`), 422, "evidence[0]"},
		{"POST /claims", claim(`"evidence": [{"output": "` + strings.Repeat("x", 8193) + `"}]`), 422, "evidence[0]"},
		{"POST /claims", claim(`"evidence": [` + strings.Repeat(`{"output": "x"},`, 20) + `{"output": "x"}]`), 422, "evidence"},
		{"POST /claims", claim(`"subject": "` + strings.Repeat("ﷺ", 300) + `"`), 422, "subject"},
		{"POST /claims", claim(`"evidence": [{"quote": "q", "observed_at": "today"}]`), 422, "observed_at"},
		{"POST /claims", claim(`"kind": "opinion"`), 422, "kind"},
		{"POST /claims", claim(`"scope": "none"`), 422, "scope"},
		{"POST /claims", claim(`"team": "nobody"`), 422, "team"},
		{"POST /claims", claim(`"repo": "billing"`), 422, "repo"},
		{"POST /claims", claim(`"paths": ["src/{a"]`), 422, "paths"},
		{"POST /claims", claim(`"expires_at": "2020-01-01T00:00:00Z"`), 422, "expires_at"},
		{"POST /claims", claim(`"expires_at": "2030-01-01"`), 422, "expires_at"},
		{"POST /claims", claim(`"based_on": ["c\u0000"]`), 422, "based_on"},
		{"POST /claims", claim(`"anchors": [{"path": "a", "sha256": "abc"}]`), 422, "anchors[0].sha256"},
		{"POST /claims", claim(`"checks": [{"type": "run", "glob": "a"}]`), 422, "checks[0].type"},
		{"POST /claims", claim(`"checks": [{"type": "exists", "glob": "../a"}]`), 422, "checks[0].glob"},
		{"POST /claims", claim(`"checks": [{"type": "exists", "glob": "**/*"}]`), 422, "checks[0].glob"},
		{"POST /claims", claim(`"checks": [{"type": "contains", "glob": "a", "pattern": "x|"}]`), 422, "checks[0].pattern"},
		{"POST /claims", claim(`"checks": [{"type": "contains", "glob": "a", "pattern": "("}]`), 422, "checks[0].pattern"},
		{"POST /claims", claim(`"checks": [{"type": "lacks", "glob": "a", "pattern": "[^\\s\\S]"}]`), 422, "checks[0].pattern"},
		{"POST /recall", `{"session": "s", "trigger": "push"}`, 422, "trigger"},
		{"POST /recall", `{"session": "s", "limit": -1}`, 422, "limit"},
		{"PUT /sessions/s", `{"start": "new"}`, 422, "start"},
		{"PUT /sessions/s", `{"commits": ["HEAD"]}`, 422, "commits[0]"},
		{"POST /imports", `{"session": "s", "path": "AGENTS.md", "claims": [{"text": "a"}, {"text": ""}]}`, 422, "claims[1].text"},
		{"POST /claims/nothing/feedback", `{"session": "s", "signal": "approve"}`, 422, "signal"},
		{"GET /claims/nothing", "", 422, "session"},
		{"GET /claims/%00%ff?session=s", "", 404, ""},
		{"GET /questions?session=s", "", 403, ""},
		{"DELETE /claims", "", 405, ""},
		{"GET /nothing", "", 404, ""},
	} {
		w := s.call(s.Ann.Token, c.line, c.body, c.status)
		p := decoded[wire.Problem](t, w)
		if p.Field != c.field || p.Remedy == "" || !strings.Contains(p.Detail, p.Remedy) || w.Header().Get("Content-Type") != "application/problem+json" {
			t.Errorf("%s %.80s: got %+v, want a problem with field %q", c.line, c.body, p, c.field)
		}
	}
	if got := decoded[wire.RecallResponse](t, s.call(s.Ann.Token, "POST /recall", `{"session": "s"}`, 200)); len(got.Claims) > 0 {
		t.Errorf("a refused write was stored: %s", got.Context)
	}
}

func TestTextSurvivesHowItWasSent(t *testing.T) {
	s := newServer(t, 0)
	const body = `{"session": "s", "text": "Prüfung <b>缓存</b> \u0000 \ud800"}`
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(body)
	s.Must(err)
	s.call(s.Ann.Token, "POST /claims", body, 201)
	for _, form := range []string{"\uFEFF" + body, utf16, body + "\r\n"} {
		if got := decoded[wire.WriteResponse](t, s.call(s.Ann.Token, "POST /claims", form, 200)); got.Claim.Text != "Prüfung <b>缓存</b> \uFFFD \uFFFD" {
			t.Errorf("text is %q", got.Claim.Text)
		}
	}
	s.call(s.Ann.Token, "POST /recall", `{"session": "s", "query": "`+strings.Repeat("缓存 ", 20_000)+`"}`, 200)
}

func TestASessionIDMayHoldAnyPrintableCharacter(t *testing.T) {
	s := newServer(t, 0)
	for _, id := range []string{"a/b", "a b", "50%", "%2F", "a?b#c", "ünï:çode+", "a%2Fb/c"} {
		if got := decoded[wire.SessionResponse](t, s.call(s.Ann.Token, "PUT /sessions/"+url.PathEscape(id), "", 200)); got.ID != id {
			t.Errorf("%q became %q", id, got.ID)
		}
	}
}

func TestTokensAreCheckedAndLimitedEachByItself(t *testing.T) {
	s := newServer(t, 1)
	s.call("", "GET /openapi.json", "", 200)
	for _, token := range []string{"", "hsy_unknown"} {
		if s.call(token, "POST /recall", `{"session": "s"}`, 401).Header().Get("WWW-Authenticate") == "" {
			t.Error("a 401 has no challenge")
		}
	}
	limited := false
	for range 50 {
		r := httptest.NewRequest(http.MethodGet, api.Prefix+"/claims/c", nil)
		r.Header.Set("Authorization", "bearer "+s.Ann.Token)
		w := httptest.NewRecorder()
		s.echo.ServeHTTP(w, r)
		limited = limited || w.Code == http.StatusTooManyRequests && w.Header().Get("Retry-After") != ""
	}
	if !limited {
		t.Error("fifty requests at once were never limited")
	}
	s.call(s.Bob.Token, "POST /recall", `{"session": "s"}`, 200)
}

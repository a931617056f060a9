package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/review"
	"hearsay/store"
	"hearsay/store/account"
	"hearsay/views"
	"hearsay/web/auth"
)

// callers are the kinds of caller. The token is the team owner's own.
var callers = []string{"nobody", "token", "member", "owner", "rival", "admin"}

// statuses holds the answer that each of callers gets.
type statuses [6]int

func everyone(status int) statuses { return statuses{status, status, status, status, status, status} }

// A page sends strangers to sign in, and a form refuses them.
func page(member, owner, rival, admin int) statuses {
	return statuses{303, 303, member, owner, rival, admin}
}
func form(member, owner, rival, admin int) statuses {
	return statuses{401, 401, member, owner, rival, admin}
}

// served is any answer from behind the API's authentication, whose own tests
// say which.
const served = 0

// tokenOnly is an API route: a cookie opens none of them.
var tokenOnly = statuses{401, served, 401, 401, 401, 401}

// attempt makes what a request needs, all of it billing's, and returns the value
// for the route's parameter with the fields to send.
type attempt func(w *world, caller string) (param string, fields url.Values)

func sending(pairs ...string) attempt {
	return func(w *world, _ string) (string, url.Values) { return "none", w.fresh(pairs) }
}

// fresh makes a form in which each * is a new word.
func (w *world) fresh(pairs []string) url.Values {
	fields := rig.Form(pairs...)
	for name := range fields {
		fields.Set(name, strings.ReplaceAll(fields.Get(name), "*", w.word()))
	}
	return fields
}

func on(target func(*world) string, pairs ...string) attempt {
	return func(w *world, _ string) (string, url.Values) { return target(w), w.fresh(pairs) }
}

func aClaim(w *world) string   { return string(w.claim().ID) }
func aSession(w *world) string { return text(w.claim().Session) }
func theTeam(w *world) string  { return text(w.billing) }
func theRepo(w *world) string  { return text(w.dir().Keys[billingRepo].ID) }
func aLink(w *world) string    { return strings.TrimPrefix(w.link("author"), w.url+"/signin/") }

func aToken(w *world) string {
	delete(w.agents, "author")
	defer delete(w.agents, "author")
	return string(w.claim().Token)
}

func aConflict(w *world) string {
	id, _, _ := w.conflict()
	return string(id)
}

func aNewcomer(w *world) string {
	return text(must(w.store.Accounts.AddPerson(w.t.Context(), review.Operator(), account.NewPerson{Email: w.word() + "@example.com", Team: w.billing})).ID)
}

func aServiceAccount(w *world) string {
	n := account.NewPerson{Email: w.word() + "@example.com", Team: w.billing, Service: true, Sponsor: "author@example.com"}
	return text(must(w.store.Accounts.AddPerson(w.t.Context(), review.Operator(), n)).ID)
}

func anItem(pairs ...string) attempt {
	return func(w *world, _ string) (string, url.Values) {
		return "", rig.Form(append(pairs, "item", "claim:"+aClaim(w), "seen", "999999999")...)
	}
}

func anOwnersDecision(w *world, _ string) (string, url.Values) {
	done := w.signIn("owner").Decide(w.claim().ID, "approve").Header.Get("Location")
	return "", rig.Form("done", views.Frame{URL: done}.Param("done"))
}

func aBulkDecision(w *world) string {
	return text(must(w.store.Sweep(w.t.Context(), w.dir().Emails["owner@example.com"].ID, store.Writes{Token: review.TokenID(aToken(w))}, "leaked")))
}

func aDeadEnd(w *world) string {
	lines := "error: the " + w.word() + " service refused the connection"
	for _, name := range []string{"author", "member"} {
		w.fail(name, lines)
	}
	return text(must(w.store.Reports.DeadEnds(w.t.Context(), w.dir().Emails["owner@example.com"].ID, 0, 0, 1)).Rows[0].ID)
}

func anAttachment(w *world, _ string) (string, url.Values) {
	return aDeadEnd(w), rig.Form("claim", aClaim(w))
}

// access says who may do what. A nil attempt sends nothing.
var access = map[string]struct {
	attempt attempt
	want    statuses
}{
	"GET /healthz":             {nil, everyone(200)},
	"HEAD /healthz":            {nil, everyone(200)},
	"GET /readyz":              {nil, everyone(200)},
	"HEAD /readyz":             {nil, everyone(200)},
	"GET /static/:build/:file": {on(func(*world) string { return "base.css" }), everyone(200)},
	"GET /install.sh":          {nil, everyone(200)},
	"GET /install/:file":       {on(func(*world) string { return "SHA256SUMS" }), everyone(404)},

	"GET /api/v1/openapi.json":         {nil, everyone(200)},
	"POST /api/v1/login":               {nil, everyone(served)},
	"GET /api/v1/repos":                {nil, tokenOnly},
	"GET /api/v1/whoami":               {nil, tokenOnly},
	"GET /api/v1/status":               {nil, tokenOnly},
	"PUT /api/v1/sessions/:id":         {nil, tokenOnly},
	"POST /api/v1/claims":              {nil, tokenOnly},
	"GET /api/v1/claims/:id":           {nil, tokenOnly},
	"POST /api/v1/claims/:id/feedback": {nil, tokenOnly},
	"POST /api/v1/claims/:id/compare":  {nil, tokenOnly},
	"POST /api/v1/recall":              {nil, tokenOnly},
	"GET /api/v1/questions":            {nil, tokenOnly},
	"POST /api/v1/imports":             {nil, tokenOnly},
	"GET /api/v1/checks":               {nil, tokenOnly},
	"POST /api/v1/checks":              {nil, tokenOnly},
	"POST /api/v1/answered":            {nil, tokenOnly},
	"GET /api/v1/export":               {nil, tokenOnly},
	"POST /api/v1/trace":               {nil, tokenOnly},
	"POST /api/v1/reminder":            {nil, tokenOnly},
	"GET /mcp":                         {nil, tokenOnly},
	"POST /mcp":                        {nil, tokenOnly},
	"DELETE /mcp":                      {nil, tokenOnly},

	"GET /signin":          {nil, statuses{200, 200, 303, 303, 303, 303}},
	"GET /signin/:secret":  {on(aLink), everyone(200)},
	"POST /signin/:secret": {nil, everyone(404)},
	"POST /signout":        {nil, everyone(303)},
	"GET /auth/oidc":       {nil, everyone(404)},
	"GET /auth/callback":   {nil, everyone(404)},
	"GET /setup/:secret":   {on(aLink), everyone(404)},
	"POST /setup/:secret":  {on(aLink, "email", "*@example.com", "team", "*"), everyone(404)},

	"POST /signin":              {sending("email", "*@example.com"), everyone(200)},
	"GET /unsubscribe/:secret":  {on(aLink), everyone(404)},
	"POST /unsubscribe/:secret": {on(aLink), everyone(404)},

	"GET /dead-ends":             {nil, page(200, 200, 200, 200)},
	"GET /dead-ends/:id":         {on(aDeadEnd), page(200, 200, 404, 200)},
	"POST /dead-ends/:id/lesson": {on(aDeadEnd, "text", "Start the * first"), form(403, 303, 404, 303)},
	"POST /dead-ends/:id/link":   {anAttachment, form(403, 303, 404, 303)},
	"GET /digest":                {sending("team", "billing"), page(200, 200, 404, 200)},
	"GET /insights":              {sending("team", "billing"), page(200, 200, 404, 200)},
	"GET /insights/:measure":     {on(func(*world) string { return "funnel.csv" }, "team", "billing"), page(200, 200, 404, 200)},
	"POST /me/commits":           {aMisledCommit, form(303, 404, 404, 404)},
	"POST /me/mail":              {nil, form(303, 303, 303, 303)},
	"POST /me/learned":           {nil, form(422, 422, 422, 422)},
	"POST /me/rules/decline":     {nil, form(303, 303, 303, 303)},
	"GET /settings/search":       {nil, page(200, 200, 200, 200)},
	"GET /settings/mail":         {nil, page(403, 200, 200, 200)},
	"POST /settings/mail/test":   {nil, form(403, 303, 303, 303)},
	"POST /settings/mail/retry":  {nil, form(403, 303, 303, 303)},

	"GET /settings/chat":             {nil, page(403, 200, 200, 200)},
	"POST /settings/chat":            {sending("team", "billing", "format", "slack", "url", "https://chat.example.com/*"), form(403, 303, 403, 303)},
	"POST /settings/chat/:id/test":   {on(aWebhook), form(404, 303, 404, 303)},
	"POST /settings/chat/:id/remove": {on(aWebhook), form(404, 303, 404, 303)},

	"GET /":               {nil, everyone(303)},
	"GET /queue":          {nil, page(200, 200, 200, 200)},
	"GET /queue/arrivals": {nil, page(200, 200, 200, 200)},
	"POST /queue/bulk":    {anItem("action", "dismiss"), form(403, 303, 403, 303)},
	"POST /queue/snooze":  {anItem("days", "1"), form(404, 303, 404, 303)},
	"GET /decisions/:id":  {on(aBulkDecision), page(404, 200, 404, 200)},
	"POST /undo":          {anOwnersDecision, form(404, 303, 404, 404)},

	"GET /claims":                  {nil, page(200, 200, 200, 200)},
	"GET /claims/new":              {nil, page(200, 200, 200, 200)},
	"POST /claims":                 {sending("text", "*", "repo", billingRepo), form(303, 303, 303, 303)},
	"GET /claims/:id":              {on(aClaim), page(200, 200, 404, 200)},
	"GET /claims/:id/audience":     {on(aClaim, "scope", "team"), page(200, 200, 404, 200)},
	"GET /claims/:id/trace":        {on(aClaim), page(200, 200, 404, 200)},
	"POST /claims/:id/decision":    {on(aClaim, "action", "approve", "version", "1"), form(403, 303, 403, 303)},
	"POST /claims/:id/erase":       {on(aClaim, "confirm", "yes"), form(403, 403, 403, 303)},
	"GET /conflicts/:id":           {on(aConflict), page(200, 200, 404, 200)},
	"POST /conflicts/:id/decision": {on(aConflict, "outcome", "a", "version_a", "2", "version_b", "1"), form(403, 303, 403, 303)},
	"GET /subjects":                {sending("name", "build"), page(200, 200, 200, 200)},
	"POST /subjects/separate": {func(w *world, _ string) (string, url.Values) {
		return "", rig.Form("name", "build", "team", theTeam(w))
	}, form(403, 303, 403, 303)},
	"GET /sessions/:id":         {on(aSession), page(200, 200, 404, 200)},
	"GET /sessions/:id/revoke":  {on(aSession), page(403, 200, 404, 200)},
	"POST /sessions/:id/revoke": {on(aSession, "reason", "wrong"), form(403, 303, 404, 303)},

	"GET /me":     {nil, page(200, 200, 200, 200)},
	"GET /device": {nil, page(200, 200, 200, 200)},
	"POST /device": {func(w *world, _ string) (string, url.Values) {
		verifier := w.word()
		if _, _, err := w.store.Accounts.CollectLogin(w.t.Context(), verifier); err != nil {
			w.t.Fatal(err)
		}
		return "none", rig.Form("code", string(review.LoginCodeOf(verifier)), "agent", "cli")
	}, form(200, 200, 200, 200)},
	"POST /me/tokens":         {sending("agent", "codex"), form(200, 200, 200, 200)},
	"GET /tokens/:id":         {on(aToken), page(404, 200, 404, 200)},
	"POST /tokens/:id/revoke": {on(aToken), form(404, 404, 404, 303)},
	"GET /tokens/:id/sweep":   {on(aToken), page(404, 200, 404, 200)},
	"POST /tokens/:id/sweep":  {on(aToken, "reason", "leaked"), form(404, 303, 404, 303)},

	"GET /settings":                     {nil, page(200, 200, 200, 200)},
	"GET /settings/people":              {nil, page(200, 200, 200, 200)},
	"POST /settings/people":             {sending("email", "*@example.com", "team", "billing"), form(403, 200, 403, 200)},
	"GET /settings/people/:id":          {on(aNewcomer), page(404, 200, 404, 200)},
	"POST /settings/people/:id":         {on(aNewcomer, "admin", "yes"), form(403, 403, 403, 303)},
	"POST /settings/people/:id/link":    {on(aNewcomer), form(404, 200, 404, 200)},
	"POST /settings/people/:id/unlink":  {on(aNewcomer), form(403, 403, 403, 303)},
	"POST /settings/people/:id/tokens":  {on(aServiceAccount, "agent", "ci"), form(404, 200, 404, 200)},
	"POST /settings/people/:id/disable": {on(aNewcomer), form(403, 403, 403, 303)},
	"POST /settings/people/:id/enable":  {on(aNewcomer), form(403, 403, 403, 303)},
	"GET /settings/teams":               {nil, page(200, 200, 200, 200)},
	"POST /settings/teams":              {sending("slug", "*"), form(403, 403, 403, 303)},
	"GET /settings/teams/:id":           {on(theTeam), page(200, 200, 404, 200)},
	"POST /settings/teams/:id/members":  {on(theTeam, "email", "author@example.com", "role", "member"), form(403, 303, 403, 303)},
	"POST /settings/teams/:id/policy":   {on(theTeam, "status_days", "7"), form(403, 303, 403, 303)},
	"POST /settings/teams/:id/groups":   {on(theTeam, "group", "*", "role", "owner"), form(403, 403, 403, 303)},
	"GET /settings/repos":               {nil, page(200, 200, 200, 200)},
	"POST /settings/repos":              {sending("repo", "example.com/acme/*", "team", "billing"), form(403, 303, 403, 303)},
	"GET /settings/repos/:id":           {on(theRepo), page(403, 200, 404, 200)},
	"POST /settings/repos/:id":          {on(theRepo, "team", "billing"), form(403, 303, 404, 303)},
	"POST /settings/repos/:id/aliases":  {on(theRepo, "repo", "example.com/old/*"), form(403, 303, 404, 303)},
	"POST /settings/repos/:id/parts":    {on(theRepo, "team", "billing", "path", "*"), form(403, 303, 404, 303)},
	"GET /settings/tokens":              {nil, page(200, 200, 200, 200)},
	"GET /settings/audit":               {nil, page(403, 200, 200, 200)},
	"GET /settings/erase":               {nil, page(403, 403, 403, 200)},
	"POST /settings/erase": {
		func(w *world, _ string) (string, url.Values) {
			return "", rig.Form("claim", aClaim(w), "confirm", "yes")
		},
		form(403, 403, 403, 303),
	},
}

func (w *world) visitor(caller string) *rig.Visitor {
	if caller != "nobody" && caller != "token" {
		return w.signIn(caller)
	}
	v := rig.NewVisitor(w.t, w.url)
	if caller == "token" {
		v.Header.Set("Authorization", "Bearer "+w.agent("owner").Token)
	}
	return v
}

func TestEveryRouteAgainstEveryCaller(t *testing.T) {
	w := newWorld(t, auth.Config{})
	var routes []string
	for _, route := range w.server.echo.Routes() {
		routes = append(routes, route.Method+" "+route.Path)
	}
	for route := range access {
		if !slices.Contains(routes, route) {
			t.Errorf("the table has %s, which is no route", route)
		}
	}
	for _, route := range slices.Sorted(slices.Values(routes)) {
		row, listed := access[route]
		if !listed {
			t.Errorf("%s is missing from the table of who may do what", route)
			continue
		}
		var got statuses
		for i, caller := range callers {
			res := w.try(route, caller, row.attempt)
			if row.want[i] != served || res.Status == http.StatusUnauthorized || res.Status >= http.StatusInternalServerError {
				got[i] = res.Status
			}
			if _, path, _ := strings.Cut(route, " "); isPage(path) {
				wantPageHeaders(t, route, res)
			}
		}
		if got != row.want {
			t.Errorf("%s: %v get %v, want %v", route, callers, got, row.want)
		}
	}
}

func (w *world) try(route, caller string, prepare attempt) rig.Response {
	method, pattern, _ := strings.Cut(route, " ")
	if prepare == nil {
		prepare = sending()
	}
	param, fields := prepare(w, caller)
	path := strings.NewReplacer(":id", param, ":secret", param, ":build", param, ":file", param, ":measure", param).Replace(pattern)
	if method == http.MethodGet {
		path, fields = path+"?"+fields.Encode(), nil
	}
	return w.visitor(caller).Do(method, path, fields)
}

func wantPageHeaders(t *testing.T, route string, res rig.Response) {
	t.Helper()
	policy := res.Header.Get("Content-Security-Policy")
	if !strings.Contains(policy, "default-src 'self'") || !strings.Contains(policy, "frame-ancestors 'none'") || res.Header.Get("Cache-Control") != "no-store" {
		t.Errorf("%s: %d lacks a page's headers: %v", route, res.Status, res.Header)
	}
}

func TestFormsFromAnotherSiteChangeNothing(t *testing.T) {
	w := newWorld(t, auth.Config{})
	c := w.claim()
	for _, header := range [][2]string{{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "https://example.org"}} {
		owner := w.signIn("owner")
		owner.Header.Set(header[0], header[1])
		wantText(t, owner.Decide(c.ID, "approve").Want(http.StatusForbidden), "another site")
	}
	if state := w.load(c.ID).State; state != review.Candidate {
		t.Errorf("the claim is %s", state)
	}
}

func TestLogHoldsNoTextTokenOrLink(t *testing.T) {
	w := newWorld(t, auth.Config{})
	c, link := w.claim("text", "The quokka cache is warm"), w.link("owner")
	owner := rig.NewVisitor(t, w.url)
	owner.Get(link)
	owner.Get(link + "/mistyped")
	owner.Post(link, nil)
	owner.Get("/claims?q=quokka").Want(http.StatusOK)
	owner.Decide(c.ID, "revoke", "reason", "no quokka").Want(http.StatusSeeOther)
	w.agent("member").Recall(w.session("member"), "quokka")

	w.log.Lock()
	defer w.log.Unlock()
	log := w.log.String()
	for _, secret := range []string{"quokka", w.agent("member").Token, link[strings.LastIndex(link, "/")+1:]} {
		if strings.Contains(log, secret) {
			t.Errorf("the log holds %q", secret)
		}
	}
	if !strings.Contains(log, "route=/claims/:id/decision status=303") {
		t.Errorf("the log lacks the decision:\n%s", log)
	}
}

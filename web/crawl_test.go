package web

import (
	"net/http"
	"strings"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/views"
	"hearsay/web/auth"
	"hearsay/web/wire"
)

// secret marks every piece of billing's text, and hush its private claims.
const secret, hush = "walrus", "narwhal"

// entangle gives billing marked text of every sort, and ties it to the search
// team wherever the product can. It returns pages to start a crawl from.
func (w *world) entangle() []string {
	evidence := []review.Evidence{{Command: secret, Output: secret}}
	own := w.claim("text", "The "+secret+" cache is warm", "why", secret, "subject", "cache", "evidence", evidence, "topics", []string{secret})
	private := w.claim("text", "I keep a "+hush+" diary", "scope", "private", "subject", "cache")

	// One of the rival's claims reaches everyone, and billing reads, confirms,
	// reports, contradicts and builds on it.
	w.agent("rival").Begin("theirs", searchRepo)
	about := map[string]any{"session": "theirs", "text": "Deploys use port 80", "subject": "deploy", "property": "port", "value": "80"}
	about["evidence"], about["scope"] = []review.Evidence{{Command: "ss -ltn", Output: ":80"}}, "org"
	shared := w.agent("rival").Write(about).Claim.ID
	w.signIn("admin").Decide(shared, "approve", "reason", "everyone deploys", "owner", "rival@example.com", "expires_on", "2099-01-01").Want(http.StatusSeeOther)

	session, author := w.session("author"), w.agent("author")
	author.Call(http.MethodPut, "/sessions/"+session, map[string]any{"branch": secret}).Want(http.StatusOK)
	author.Recall(session, "deploy port "+secret+" "+hush)
	derived := author.Write(map[string]any{"session": session, "text": "Point the " + secret + " proxy there", "based_on": []review.ClaimID{shared}}).Claim.ID
	author.Write(map[string]any{"session": session, "text": "My " + hush + " notes on it", "scope": "private"})
	contradiction := w.write("member", "text", "The "+secret+" deploys on 443", "subject", "deploy", "property", "port", "value", "443", "evidence", evidence)
	author.Call(http.MethodPost, "/imports", wire.ImportRequest{
		Call: wire.Call{Session: session}, Path: secret + ".md", Claims: []wire.ClaimBody{{Text: "Feed the " + secret + " daily"}},
	}).Want(http.StatusCreated)
	w.signIn("owner").Decide(own.ID, "revoke", "reason", secret, "correction", "The "+secret+" cache is cold").Want(http.StatusSeeOther)

	conflict := contradiction.Conflicts[0].ID
	starts := []string{"/", "/claims?q=cache+port+daily+diary", "/subjects?name=cache", "/subjects?name=deploy", "/settings/audit?show=all",
		"/claims?author=author@example.com", "/queue?team=billing", views.ConflictURL(conflict), "/queue?item=conflict:" + string(conflict),
		views.SessionURL(w.load(derived).Session), views.SessionURL(private.Session), "/queue?item=followup:" + string(own.ID)}
	for _, id := range []review.ClaimID{own.ID, private.ID, derived, contradiction.Claim.ID, shared} {
		path := views.ClaimURL(id)
		starts = append(starts, path, path+"/trace", path+"/audience?scope=org", "/claims?q="+string(id), "/queue?item=claim:"+string(id))
	}
	return starts
}

// crawl opens every page that links lead to from the starts, and returns their bodies.
func crawl(t *testing.T, v *rig.Visitor, starts []string) map[string]string {
	t.Helper()
	bodies := map[string]string{}
	for pending := starts; len(pending) > 0; pending = pending[1:] {
		path, _, _ := strings.Cut(pending[0], "#")
		if _, seen := bodies[path]; seen || !strings.HasPrefix(path, "/") {
			continue
		}
		page := v.Get(path)
		if bodies[path] = page.Body; page.Status >= http.StatusInternalServerError || len(bodies) > 2000 {
			t.Fatalf("%s answers %d, as page %d of the crawl", path, page.Status, len(bodies))
		}
		pending = append(pending, page.Header.Get("Location"))
		for _, link := range page.Find("a[href]:not([download]), [hx-get]").EachIter() {
			pending = append(pending, link.AttrOr("href", link.AttrOr("hx-get", "")))
		}
	}
	return bodies
}

func pagesWith(bodies map[string]string, word string) (paths []string) {
	for path, body := range bodies {
		if strings.Contains(body, word) {
			paths = append(paths, path)
		}
	}
	return paths
}

func TestCrawlFindsNoOtherTeamsTextAndChangesNothing(t *testing.T) {
	w := newWorld(t, auth.Config{})
	starts := w.entangle()
	rival, admin, author := w.signIn("rival"), w.signIn("admin"), w.signIn("author")
	// Every write, of any kind, advances the sequence.
	sequence := func() review.Seq { return must(w.store.Reports.Queue(t.Context(), 0, readmodel.QueueQuery{})).Seen }
	before := sequence()

	theirs, admins, authors := crawl(t, rival, starts), crawl(t, admin, starts), crawl(t, author, starts)
	if leaks := append(pagesWith(theirs, secret), pagesWith(theirs, hush)...); len(leaks) > 0 {
		t.Errorf("another team's owner reads billing's text at %v", leaks)
	}
	if leaks := pagesWith(admins, hush); len(leaks) > 0 {
		t.Errorf("an admin reads a private claim or a query at %v", leaks)
	}
	if len(pagesWith(theirs, "Deploys use port")) < 5 || len(pagesWith(admins, secret)) < 10 || len(pagesWith(authors, hush)) < 3 {
		t.Error("the crawl misses text that its visitor may read, so it proves nothing")
	}
	if after := sequence(); after != before {
		t.Errorf("opening pages wrote to the store: the sequence went from %d to %d", before, after)
	}
}

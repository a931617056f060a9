package web

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/PuerkitoBio/goquery"

	"hearsay/e2e/rig"
	"hearsay/review"
	"hearsay/views"
	"hearsay/web/auth"
	"hearsay/web/wire"
)

func items(page rig.Response, within string) []string {
	return page.Find(within + " a[data-item]").Map(func(_ int, row *goquery.Selection) string { return row.AttrOr("data-item", "") })
}

func keys(claims ...*review.Claim) []string {
	var list []string
	for _, c := range claims {
		list = append(list, "claim:"+string(c.ID))
	}
	return list
}

func wantItems(t *testing.T, page rig.Response, want []string) {
	t.Helper()
	if got := items(page, ""); !slices.Equal(got, want) {
		t.Errorf("the queue lists %v, want %v", got, want)
	}
}

func (w *world) policy(key, value string) {
	if err := w.store.Accounts.SetPolicy(w.t.Context(), review.Operator(), w.billing, map[string]string{key: value}); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) report(c *review.Claim) {
	session := w.session("member")
	w.agent("member").Read(session, c.ID)
	w.agent("member").Call(http.MethodPost, "/claims/"+string(c.ID)+"/feedback", map[string]string{"session": session, "signal": "wrong"}).Want(http.StatusOK)
}

func TestQueueIsOrderedByReasonAndThenReach(t *testing.T) {
	w := newWorld(t, auth.Config{})
	owner := w.signIn("owner")
	premise := w.claim()
	w.claim("based_on", []review.ClaimID{premise.ID})
	owner.Decide(premise.ID, "dismiss").Want(http.StatusSeeOther)
	reported, near, far, quiet, popular, held := w.claim(), w.claim("scope", "team"), w.claim("scope", "team"), w.claim(), w.claim(), w.claim()
	conflict, _, _ := w.conflict()
	w.report(reported)
	w.give(far.ID, 2)
	w.give(popular.ID, 1)
	w.signIn("member").Decide(held.ID, "hold", "reason", "on call").Want(http.StatusSeeOther)
	w.policy("repo_gate", "review")
	gated := w.claim()
	w.claim("scope", "private")

	page := owner.Get("/queue")
	wantItems(t, page, slices.Concat(keys(held), []string{"conflict:" + string(conflict)}, keys(far, near, gated, reported), []string{"followup:" + string(premise.ID)}))
	wantText(t, page, "Needs you 7", "Unreviewed 2")
	wantItems(t, owner.Get("/queue?tab=unreviewed"), keys(popular, quiet))

	wantItems(t, owner.Get("/queue?reason=wider&team=billing&repo=git@example.com:acme/billing.git&agent=author-agent"), keys(far, near))
	page = owner.Get("/queue?author=member@example.com")
	wantItems(t, page, []string{"conflict:" + string(conflict)})
	wantText(t, page, "Needs you 1", "Unreviewed 0")
	wantItems(t, owner.Get("/queue?team=nonesuch"), nil)
	wantItems(t, w.signIn("member").Get("/queue"), nil)
}

func TestLongQueueFoldsLowReachAndPages(t *testing.T) {
	w := newWorld(t, auth.Config{})
	w.policy("breaker_limit", "100")
	reported, wide := w.claim(), w.claim("scope", "team")
	w.report(reported)
	w.give(wide.ID, 10)
	owner := w.signIn("owner")
	for range 18 {
		w.claim("scope", "team")
	}
	wantNoText(t, owner.Get("/queue"), "Low reach")

	for range 35 {
		w.claim("scope", "team")
	}
	first := owner.Get("/queue")
	if open := items(first, "#rows > ul"); !slices.Equal(open, keys(wide, reported)) {
		t.Errorf("outside the fold are %v", open)
	}
	wantText(t, first, "Needs you 55", "Low reach 53")
	all := append(items(first, ""), items(owner.Get(first.Find("#rows [rel=next]").AttrOr("href", "")), "")...)
	if n := len(slices.Compact(slices.Sorted(slices.Values(all)))); n != 55 || len(all) != 55 {
		t.Errorf("the two pages list %d items, %d of them different", len(all), n)
	}
}

func TestSnoozeIsPersonalAndEndsOnNews(t *testing.T) {
	w := newWorld(t, auth.Config{})
	given, confirmed, waited := w.claim("scope", "team"), w.claim("scope", "team"), w.claim("scope", "team")
	owner := w.signIn("owner")
	for _, item := range keys(given, confirmed, waited) {
		owner.Post("/queue/snooze", rig.Form("item", item, "days", "1")).Want(http.StatusSeeOther)
	}
	wantItems(t, owner.Get("/queue"), nil)
	wantItems(t, owner.Get("/queue?tab=snoozed"), keys(given, confirmed, waited))
	wantItems(t, w.signIn("admin").Get("/queue"), keys(given, confirmed, waited))

	w.give(given.ID, 1)
	wantItems(t, owner.Get("/queue"), keys(given))
	w.write("author", "text", confirmed.Text, "evidence", []review.Evidence{{Command: "make", Output: "ok"}})
	wantItems(t, owner.Get("/queue"), keys(given, confirmed))
	w.clock.Advance(review.Days(1))
	wantItems(t, owner.Get("/queue"), keys(given, confirmed, waited))
}

func (w *world) importLines(n int) {
	request := wire.ImportRequest{Call: wire.Call{Session: w.session("author")}, Path: "AGENTS.md"}
	for i := range n {
		request.Claims = append(request.Claims, wire.ClaimBody{Kind: review.Rule, Text: fmt.Sprintf("Follow zz%c%cx closely", 'a'+i/26, 'a'+i%26)})
	}
	w.agent("author").Call(http.MethodPost, "/imports", request).Want(http.StatusCreated)
}

func TestImportedFileIsDecidedSinglyOrTogether(t *testing.T) {
	w := newWorld(t, auth.Config{})
	w.importLines(60)
	owner := w.signIn("owner")
	page := owner.Get("/queue")
	wantText(t, page, "Unreviewed 1", "AGENTS.md: 60 lines")

	line := owner.Get(page.Find("#lines .entry a").AttrOr("href", ""))
	page = owner.Follow(submit(t, owner, line, "#decision", "action", "reject"))
	wantText(t, page, "Rejected", "59 lines to review")
	page = owner.Follow(submit(t, owner, page, "#lines", "action", "dismiss", "claim", page.Find(`[name="claim"]`).AttrOr("value", "")))
	wantText(t, page, "58 lines to review")

	// A line that arrives after the page was read is not waved through with the rest.
	w.importLines(61)
	page = owner.Follow(submit(t, owner, page, "#lines", "action", "approve"))
	wantText(t, page, "Approved 58 claims", "AGENTS.md: 1 line")
	wantText(t, owner.Follow(submit(t, owner, page, ".toast form")), "AGENTS.md: 59 lines")
}

func TestAnImportsLinkOpensItsOwnListAndCountsEveryLine(t *testing.T) {
	w := newWorld(t, auth.Config{})
	w.claim("text", "The build requires JDK 21")
	request := wire.ImportRequest{Call: wire.Call{Session: w.session("member")}, Path: "AGENTS.md"}
	for _, line := range []string{"The build requires JDK 17", "Squash before merging", "Prefer named exports"} {
		request.Claims = append(request.Claims, wire.ClaimBody{Text: line})
	}
	var imported wire.ImportResponse
	w.agent("member").Call(http.MethodPost, "/imports", request).Want(http.StatusCreated).Decode(&imported)
	owner := w.signIn("owner")
	opensOn := func(tab string) rig.Response {
		t.Helper()
		page := owner.Get(imported.ReviewURL)
		if current := page.Find(".tabs [aria-current]").Text(); !strings.Contains(current, tab) || page.Find("#rows [aria-current]").Length() != 1 {
			t.Errorf("the link opens on %q, want its own row on %s", current, tab)
		}
		return page
	}
	page := opensOn("Unreviewed")
	wantText(t, page, "2 lines to review", "1 more line waits apart")

	submit(t, owner, page, `form[action="/queue/snooze"]`, "days", "1").Want(http.StatusSeeOther)
	submit(t, owner, opensOn("Snoozed"), "#lines", "action", "dismiss").Want(http.StatusSeeOther)
	wantText(t, opensOn("Needs you"), "That item is not in your queue")
}

func TestBulkApprovesOnlyForTheRepositoryAndOnlyWhatWasSeen(t *testing.T) {
	w := newWorld(t, auth.Config{})
	a, b := w.claim("scope", "team"), w.claim("scope", "org")
	owner := w.signIn("owner")
	page := owner.Get("/queue")
	w.signIn("admin").Decide(b.ID, "hold", "reason", "wait").Want(http.StatusSeeOther)

	both := []string{"action", "approve", "item", keys(a)[0], "item", keys(b)[0], "scope", "org", "reason", "fine by me"}
	page = submit(t, owner, page, "#bulk", both...).Want(http.StatusConflict)
	if w.load(a.ID).State != review.Candidate || page.Find("#bulk-reason").AttrOr("value", "") != "fine by me" {
		t.Error("a refused bulk action decided a claim or lost its reason")
	}
	submit(t, owner, page, "#bulk", both...).Want(http.StatusSeeOther)
	for _, c := range []*review.Claim{w.load(a.ID), w.load(b.ID)} {
		if c.State != review.Approved || c.Scope != review.ScopeRepo {
			t.Errorf("the claim is %s at %s", c.State, c.Scope)
		}
	}
}

func TestConflictAcrossTeamsIsListedOnceAndCanBeUndone(t *testing.T) {
	w := newWorld(t, auth.Config{})
	w.entangle()
	admin := w.signIn("admin")
	page := admin.Get("/queue?reason=conflict")
	if n := len(items(page, "")); n != 1 {
		t.Fatalf("the conflict is listed %d times", n)
	}
	page = admin.Follow(submit(t, admin, page, ".settle", "outcome", "a"))
	wantItems(t, page, nil)
	page = admin.Follow(submit(t, admin, page, ".toast form"))
	if listed := items(admin.Get("/queue?reason=conflict"), ""); len(listed) != 1 || !strings.Contains(page.Text(), "Which of these holds?") {
		t.Errorf("after the undo the queue lists %v:\n%s", listed, page.Text())
	}
}

func TestOddParametersNeverBreakAPage(t *testing.T) {
	w := newWorld(t, auth.Config{})
	c, admin := w.claim("text", `Use foo"bar and a::b in a/b.go, don't`), w.signIn("admin")
	for _, odd := range []string{`foo"bar`, `"`, "don't", "a/b.go", "a::b", "NOT", "*", "%", "\x00", "\xff", "-1", "99999999999999999999", "9223372036854775807", "claim:", "import:x"} {
		for _, path := range []string{"/queue", "/claims", "/subjects", views.ClaimURL(c.ID), views.ClaimURL(c.ID) + "/trace", "/me", "/settings/people"} {
			var pairs []string
			for _, name := range []string{"q", "name", "page", "item", "asof", "tab", "done", "history", "claims", "lines"} {
				pairs = append(pairs, name, odd)
			}
			admin.Get(views.Link(path, pairs...)).Want(http.StatusOK)
		}
	}
	for _, term := range []string{`foo"bar`, "a::b", "a/b.go", string(c.ID)} {
		wantText(t, admin.Get(views.Link("/claims", "q", term)), c.Text)
	}
}

package e2e

import (
	"net/http"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"hearsay/e2e/rig"
	"hearsay/review"
)

func TestOnAPhoneTheNextClaimOpensAtItsStatement(t *testing.T) {
	o, _ := gatedFixture(t, 3)
	b := o.browser(t, fixtureOwner)
	b.Resize(390, 600)
	b.Click("a[data-item]")
	b.AwaitText("#detail.opened h1", unrelatedClaims[0])
	b.Await(`(document.querySelector('#gate [value="approve"]').scrollIntoView({block: "center"}), scrollY > 200)`)
	b.Click(`#gate [value="approve"]`)
	b.AwaitText("#detail h1", unrelatedClaims[1])
	if top := rig.Eval[float64](b, `document.querySelector("#detail h1").getBoundingClientRect().top`); top < 50 || top > 400 {
		t.Errorf("the statement starts %v pixels from the top of the screen", top)
	}
}

func TestTheScopeKeysStartFromTheChosenScope(t *testing.T) {
	o := newFixture(t)
	o.write(o.writer, "Refunds settle overnight", "scope", "team")
	b := o.browser(t, fixtureOwner)
	b.Press("s")
	if err := chromedp.Do(b.Ctx, chromedp.KeyEvent(kb.ArrowLeft)); err != nil {
		t.Fatal(err)
	}
	if scope := rig.Eval[string](b, `document.querySelector("[name=scope]:checked").value`); scope != "repo" {
		t.Errorf("Left from the team chose %s", scope)
	}
}

func TestASecondOwnersRetryKeepsWhatTheFirstSet(t *testing.T) {
	o := newFixture(t)
	o.AddMember("billing", "otto@example.com", "owner")
	id := o.write(o.writer, "Refunds settle overnight").Claim.ID
	b := o.browser(t, fixtureOwner)
	b.Type("#decision-reason", "I checked the ledger")
	b.Click("#decision summary")
	b.Type("#decision-except_paths", "db/old/**")

	o.SignIn("otto@example.com").Decide(id, "approve", "paths", "db/**", "groups", "dba").Want(http.StatusSeeOther)
	b.Click(`#gate [value="approve"]`)
	b.AwaitText(`[role="alert"]`, "otto@example.com")
	b.Click(`#gate [value="approve"]`)
	b.AwaitText(".toast", "Approved")
	b.Open(o.URL + "/claims/" + string(id))
	b.AwaitText("article .facts", "Paths db/** Except paths db/old/** Groups dba")
	b.AwaitText("#history", "I checked the ledger")
}

func TestTypedInputSurvivesTheAudiencePageWhichFollowsFiles(t *testing.T) {
	o := newFixture(t)
	id := o.write(o.writer, "Migrations run in a transaction").Claim.ID
	for session, file := range map[string]string{"on-db": "db/001.sql", "on-api": "api/routes.go", "on-web": "web/app.js"} {
		o.reader.Call(http.MethodPost, "/recall", map[string]any{"session": session, "repo": ledgerRepo, "trigger": "tool", "paths": []string{file}}).Want(http.StatusOK)
	}
	b := o.browser(t, fixtureOwner)
	b.Type("#decision-reason", "I read the runner")
	b.Click("#decision summary")
	b.Type("#decision-paths", "nowhere/**")
	b.Click("#audience header a")
	b.AwaitText("#preview", "no session of the last 7 days worked on a file within these paths")

	rig.Eval[bool](b, `(history.back(), true)`)
	b.Await(`document.querySelector("#decision-reason")?.value === "I read the runner" && document.querySelector("#decision-paths").value === "nowhere/**"`)
	b.AwaitText("#audience", "no session of the last 7 days worked")
	b.Click("#audience header a")
	b.Await(`document.querySelector("#audience-paths")`)
	rig.Eval[string](b, `document.querySelector("#audience-paths").value = ""`)
	b.Type("#audience-paths", "db/**, api/**")
	b.AwaitText("#preview", "Of 3 sessions that named files, 2 worked within these paths")
	b.Click("#decide")
	b.Await(`document.querySelector("#decision-reason")?.value === "I read the runner"`)
	b.Click(`#gate [value="approve"]`)
	b.AwaitText(".toast", "Approved")
	if paths := o.writer.Read("inspector", id).Paths; !slices.Equal(paths, []string{"db/**", "api/**"}) {
		t.Errorf("the claim's paths are %q", paths)
	}
	wantQuietConsole(t, b)
}

func TestOnesOwnRewordingKeepsItsRow(t *testing.T) {
	o, _ := gatedFixture(t, 3)
	b := o.browser(t, fixtureOwner)
	b.Press("e")
	b.Press("Always: ")
	b.Click("form:has(#reword-text) [data-main]")
	b.AwaitText(".toast", "Reworded")
	b.AwaitText("a[data-item]", "Always:")
	for _, key := range []string{"", "u"} {
		b.Press(key)
		b.AwaitText(".toast", map[string]string{"": "Reworded", "u": "Undid"}[key])
		awaitRows(b, 3)
		awaitOpen(b, 0)
		b.AwaitText(".queue .tabs", "Needs you 3")
		b.AwaitText(".bar nav", "Queue 3")
	}
}

func TestAConflictsOutcomesSayWhatTheyApprove(t *testing.T) {
	o := newFixture(t)
	about := []any{"subject", "ledger", "property", "port", "value"}
	first := o.write(o.writer, "The ledger listens on port 8080", append(about, "8080")...).Claim.ID
	o.write(o.reader, "The ledger listens on port 9090", append(about, "9090")...)
	b := o.browser(t, fixtureOwner)
	for outcome, side := range map[review.Resolution]string{review.ResolveA: "A", review.ResolveBReplacesA: "B"} {
		b.AwaitText(`label:has([value="`+string(outcome)+`"])`, side+" is approved for the repository")
	}
	b.Press("1\r")
	b.AwaitText(".toast", "approved The ledger listens on port 8080")
	b.Open(o.URL + "/claims/" + string(first))
	b.AwaitText("#history", "approved it for the repository")
}

func TestADiscountedConfirmationNoLongerLooksIndependent(t *testing.T) {
	o := newFixture(t)
	for _, agent := range []*rig.Agent{o.writer, o.reader} {
		o.write(agent, "The build requires JDK 17", "evidence", observed("java -version", "17"))
	}
	b := o.browser(t, fixtureOwner)
	b.AwaitText("li:has([value=discount]) .badge", "Independent")
	b.Click(`[value="discount"]`)
	b.AwaitText("article .list .badge", "Discounted")
	b.Await(`!document.querySelector("article .list .badge.good")`)
}

func TestInsightsCountsUnreviewedClaimsAsWaiting(t *testing.T) {
	o := newFixture(t)
	o.write(o.writer, unrelatedClaims[0])
	o.write(o.writer, unrelatedClaims[1])
	b := o.browser(t, fixtureOwner)
	b.Press("a")
	b.AwaitText(".toast", "Approved")
	b.Press("u")
	b.AwaitText(".toast", "Undid")
	b.Open(o.URL + "/insights")
	b.AwaitText("main", "2 claims still waiting")
}

// importLines imports a file of n unrelated lines.
func (o *fixture) importLines(n int) {
	var claims []map[string]any
	for i := range n {
		word := func(prefix string) string { return prefix + string(rune('a'+i/26)) + string(rune('a'+i%26)) + "x" }
		claims = append(claims, map[string]any{
			"text": word("zq") + " " + word("vk") + " " + word("wj"), "imported_from": map[string]any{"path": "AGENTS.md", "line": i + 1},
		})
	}
	o.writer.Call(http.MethodPost, "/imports", map[string]any{"session": "import", "repo": ledgerRepo, "path": "AGENTS.md", "claims": claims}).Want(http.StatusCreated)
}

func TestTicksOnAFilesLinesSurvivePaging(t *testing.T) {
	o := newFixture(t)
	o.importLines(53)
	b := o.browser(t, fixtureOwner)
	b.Click(`#lines li [name="claim"]`)
	b.Type("#batch-reason", "Both are out of date")
	b.Click(`#lines .pager [value="2"]`)
	b.AwaitText("#ticked-elsewhere", "1 line ticked on other pages")
	b.Click(`#lines li [name="claim"]`)
	b.Click(`#lines .pager [value="1"]`)
	b.AwaitText("#lines .pager", "Page 1")
	b.Await(`document.querySelector("#lines li [name=claim]").checked && document.querySelector("#batch-reason").value === "Both are out of date"`)
	b.Click(`#lines [value="reject"]`)
	b.AwaitText("#lines header", "51 lines to review")
	wantQuietConsole(t, b)
}

func TestTheSecondOwnerOfAFileIsToldWhoDecided(t *testing.T) {
	o := newFixture(t)
	o.AddMember("billing", "otto@example.com", "owner")
	o.importLines(3)
	b := o.browser(t, fixtureOwner)
	b.Type("#batch-reason", "I read them all")
	value := func(name string) string {
		return rig.Eval[string](b, `document.querySelector("#lines [name=`+name+`]").value`)
	}
	o.SignIn("otto@example.com").Post("/queue/bulk", rig.Form("item", value("item"), "seen", value("seen"), "action", "reject")).Want(http.StatusSeeOther)
	b.Click(`#lines [value="approve"]`)
	b.AwaitText(`[role="alert"]`, "otto@example.com decided first (reject)")
	b.Await(`document.querySelector("[name=reason]").value === "I read them all"`)
}

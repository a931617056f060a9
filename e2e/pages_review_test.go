package e2e

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"hearsay/e2e/rig"
	"hearsay/review"
)

func TestOwnerApprovesRevokesAndReinstatesInTheBrowser(t *testing.T) {
	o := newFixture(t)
	const query = "which JDK does the build need?"
	id := o.write(o.writer, "The build requires JDK 17", "scope", "team", "evidence", observed("java -version", "openjdk 17.0.15")).Claim.ID
	o.reader.Begin("shop-session", shopRepo)
	if o.given(shopRepo, query, id) {
		t.Fatal("the claim reached another repository before anyone approved it")
	}

	b := o.browser(t, fixtureOwner)
	b.AwaitText("#detail", "The build requires JDK 17")
	b.AwaitText("#detail .terminal", "openjdk 17.0.15")
	b.Click("#audience header a")
	b.AwaitText("#preview table", "shop-session reed@example.com acme/shop")
	b.Click(`[name="scope"][value="repo"]`)
	b.Await(`!document.querySelector("#preview").innerText.includes("shop-session")`)

	b.Open(o.URL + "/queue")
	b.AwaitText(`#gate [value="approve"]`, "Approve for 2 repositories")
	b.Click(`#gate [value="approve"]`)
	b.AwaitText(".toast", "Approved")
	if !o.given(shopRepo, query, id) {
		t.Fatal("the approved claim did not reach the team's other repository")
	}

	b.Open(o.URL + "/claims/" + string(id))
	b.Press("r")
	b.AwaitText(".more", "This touches 2 sessions of 2 people")
	b.Type("#revoke-reason", "Production moved to 21")
	b.Click(".more .danger")
	b.AwaitText(".toast", "Revoked")
	if o.given(shopRepo, query, id) {
		t.Fatal("the revoked claim is still given")
	}

	b.Click(`[value="reinstate"]`)
	b.AwaitText(".toast", "Reinstated")
	if !o.given(shopRepo, query, id) {
		t.Fatal("the reinstated claim did not come back")
	}
	wantQuietConsole(t, b)
}

func TestFirstStartFromTheLinkToAWorkingCurlLine(t *testing.T) {
	rig.Need(t, "sudo apt-get install curl", "curl")
	s := rig.Serve(t)
	link := s.PrintedLink()
	b := rig.Chromium(t)
	b.Open(link)
	b.Type("#setup-email", "first@example.com")
	b.Type("#setup-team", "platform\r")
	b.AwaitText("h1", "Hearsay is ready")

	curl := rig.Run(t, exec.Command("sh", "-c", rig.Eval[string](b, `document.querySelector("#curl pre").textContent`)))
	if !strings.Contains(curl.Stdout, `"created"`) {
		t.Fatalf("the curl line printed %+v", curl)
	}
	b.Click(".page-head a")
	b.AwaitText("#detail", "The tests need a running database")
	wantQuietConsole(t, b)

	if res := rig.NewVisitor(t, s.URL).Post(link, rig.Form("email", "second@example.com", "team", "other")); res.Status < 400 {
		t.Errorf("the set-up link worked twice: %d", res.Status)
	}
	if secret := link[strings.LastIndex(link, "/"):]; strings.Count(s.Output(), secret) != 1 {
		t.Errorf("the link's secret is in the request log:\n%s", s.Output())
	}
}

func TestApprovingWorksWithoutJavaScript(t *testing.T) {
	o := newFixture(t)
	id := o.write(o.writer, "Invoices are rounded half to even").Claim.ID
	b := rig.Chromium(t)
	b.DisableScripts()
	b.SignIn(o.Admin("link", fixtureOwner))
	b.Await(`!window.htmx`)

	b.Click(`[name="scope"][value="team"]`)
	b.Click(`#gate [value="preview"]`)
	b.AwaitText(".requirements .unmet", "Evidence, or your reason")
	b.Type("#decision-reason", "Finance confirmed it")
	b.Click(`#gate [value="approve"]`)
	b.AwaitText(".toast", "Approved")
	if c := o.writer.Read("inspector", id); c.State != review.Approved || c.Scope != review.ScopeTeam {
		t.Errorf("the claim is %s at %s", c.State, c.Scope)
	}
}

func TestOrganisationScopeDemandsItsRequirements(t *testing.T) {
	o := newFixture(t)
	o.Admin("person", "add", "ada@example.com", "--admin")
	id := o.write(o.writer, "Artifacts are signed with cosign", "scope", "org", "evidence", observed("cosign verify app", "Verified OK")).Claim.ID
	b := o.browser(t, "ada@example.com")

	b.Press("a")
	b.Await(`document.activeElement.id === "decision-reason" && document.querySelectorAll(".requirements .unmet").length === 3`)
	b.Press("Security asked for it")
	b.Click(`#gate [value="approve"]`)
	b.AwaitText(".fault", "A named owner")
	b.Await(`document.querySelector("#decision-reason").value === "Security asked for it"`)
	if state := o.state(id); state != review.Candidate {
		t.Fatalf("the claim is %s without its requirements", state)
	}

	b.Type("#decision-owner", fixtureOwner)
	rig.Eval[bool](b, fmt.Sprintf(`(e => (e.value = %q, e.dispatchEvent(new Event("change", {bubbles: true}))))(document.querySelector("#decision-expires_on"))`,
		time.Now().AddDate(0, 3, 0).Format(time.DateOnly)))
	b.Await(`!document.querySelector(".requirements .unmet")`)
	b.Click(`#gate [value="approve"]`)
	b.AwaitText(".toast", "Approved")
	if c := o.writer.Read("inspector", id); c.Scope != review.ScopeOrg {
		t.Errorf("the claim's scope is %s", c.Scope)
	}
}

func TestEachConflictOutcomeByKeyboard(t *testing.T) {
	o := newFixture(t)
	b := o.browser(t, fixtureOwner)
	for i, want := range [][2]review.State{
		{review.Approved, review.Revoked}, {review.Revoked, review.Approved},
		{review.Approved, review.Superseded}, {review.Superseded, review.Approved},
		{review.Candidate, review.Candidate}, {review.Candidate, review.Candidate}, {review.Revoked, review.Revoked},
	} {
		service := []string{"ledger", "mailer", "gateway", "indexer", "scheduler", "exporter", "resizer"}[i]
		about := []any{"subject", service, "property", "port", "value"}
		first := o.write(o.writer, "The "+service+" listens on port 8080", append(about, "8080")...).Claim.ID
		second := o.write(o.reader, "The "+service+" listens on port 9090", append(about, "9090")...).Claim.ID

		b.Open(o.URL + "/queue?reason=conflict")
		b.AwaitText(".sides", service)
		b.Await(`!document.querySelector("[name=outcome]:checked") && document.querySelector(".sides mark").innerText === "8080"`)
		b.Press(fmt.Sprint(i + 1))
		switch review.Resolutions[i] {
		case review.ResolveScoped:
			b.Type("#conflict-paths_a", "old/**")
			b.Type("#conflict-paths_b", "new/**")
			b.Type("#conflict-reason", "Two deployments")
		case review.ResolveNeither:
			b.Type("#conflict-reason", "It uses a socket")
		}
		b.Press("\r")
		b.AwaitText(".toast", "Resolved")
		a, z := o.writer.Read("inspector", first), o.reader.Read("inspector", second)
		if got := [2]review.State{a.State, z.State}; got != want || len(a.Flags)+len(z.Flags) > 0 {
			t.Errorf("%s left %v with flags %v and %v, want %v", review.Resolutions[i], got, a.Flags, z.Flags, want)
		}
	}
	wantQuietConsole(t, b)
}

func TestSecondReviewerIsToldAndKeepsTheirReason(t *testing.T) {
	o := newFixture(t)
	o.AddMember("billing", "otto@example.com", "owner")
	id := o.write(o.writer, "Refunds settle overnight").Claim.ID
	b := o.browser(t, fixtureOwner)
	b.Type("#decision-reason", "I checked the ledger")

	o.SignIn("otto@example.com").Decide(id, "reject", "reason", "They settle hourly").Want(http.StatusSeeOther)
	b.Click(`#gate [value="approve"]`)
	b.AwaitText(`[role="alert"]`, "otto@example.com")
	b.AwaitText(`[role="alert"]`, "reject")
	b.Await(`document.querySelector("#detail textarea[name=reason]").value === "I checked the ledger"`)
	if state := o.state(id); state != review.Rejected {
		t.Errorf("the claim is %s", state)
	}
}

func TestExpiredSignInLeavesThePageInsteadOfFillingAFragment(t *testing.T) {
	o := newFixture(t)
	o.write(o.writer, "Refunds settle overnight")
	o.write(o.writer, "Invoices are rounded half to even")
	b := o.browser(t, fixtureOwner)
	rig.Eval[bool](b, `fetch("/signout", {method: "POST"}).then(r => r.ok)`)

	b.Press("j")
	b.Await(`location.pathname === "/signin" && !document.querySelector(".queue")`)
	if !strings.Contains(b.Location(), "next=%2Fqueue") {
		t.Errorf("the page to return to was lost: %s", b.Location())
	}
}

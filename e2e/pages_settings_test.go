package e2e

import (
	"net/http"
	"strings"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/review"
)

func (o *fixture) teamOf(t *testing.T, key string) string {
	t.Helper()
	for line := range strings.Lines(o.Admin("repo", "list")) {
		if fields := strings.Fields(line); fields[0] == key {
			return fields[1]
		}
	}
	return ""
}

func reload(b *rig.Browser) { rig.Eval[bool](b, `(setTimeout(() => location.reload()), true)`) }

func TestMovingOrMergingARepositoryShowsWhatGoesAndAsks(t *testing.T) {
	o := newFixture(t)
	o.AddTeam("search", "example.com/acme/index")
	o.AddMember("search", "sam@example.com", "owner")
	o.Admin("person", "add", "ada@example.com", "--admin")
	o.write(o.writer, "Refunds settle overnight")
	rule := o.write(o.writer, "Deploys freeze on Fridays").Claim.ID
	o.SignIn(fixtureOwner).Decide(rule, "approve", "scope", "team", "reason", "Agreed").Want(http.StatusSeeOther)
	b := o.browser(t, "ada@example.com")

	b.Open(o.URL + "/settings/repos")
	b.Type("#repo-team", "search")
	b.Type("#repo-repo", ledgerRepo+"\r")
	b.AwaitText("#move", "1 live claim and 2 sessions go with it")
	b.AwaitText("#move", "1 team-wide claim stays with billing")
	if team := o.teamOf(t, "example.com/acme/ledger"); team != "billing" {
		t.Fatalf("the repository went to %s before anyone confirmed", team)
	}
	b.Click("#move .danger")
	b.AwaitText(".toast", "Saved")
	if team := o.teamOf(t, "example.com/acme/ledger"); team != "search" {
		t.Fatalf("the repository belongs to %s after the move", team)
	}

	b.Type("#repo-team", "billing")
	b.Click("form:has(#repo-team) .primary")
	b.AwaitText("#move", "This moves it to billing")
	b.Click("#move a")

	b.Type("#alias-repo", shopRepo+"\r")
	b.AwaitText("#move", "cannot be undone")
	if o.teamOf(t, "example.com/acme/shop") != "billing" {
		t.Fatal("the repository was merged before anyone confirmed")
	}
	b.Click("#move .danger")
	b.AwaitText(".toast", "Saved")
	if o.teamOf(t, "example.com/acme/shop") != "" {
		t.Fatal("the repository was not merged")
	}

	for _, command := range [][]string{{"add", ledgerRepo, "--team", "billing"}, {"alias", "example.com/acme/index", ledgerRepo}} {
		if out := o.Admin(append([]string{"repo"}, command...)...); !strings.Contains(out, "1 live claim and 2 sessions go with it") {
			t.Errorf("repo %s does not say what it moved:\n%s", command[0], out)
		}
	}
}

func TestReloadingANewTokenOrLinkMakesNoSecond(t *testing.T) {
	o := newFixture(t)
	b := o.browser(t, fixtureOwner)
	b.Open(o.URL + "/me")
	b.Click(`[name="read_only"]`)
	b.Type("#token-agent", "auditor\r")
	b.AwaitText(".page-head", "It can read claims, and nothing else")
	reload(b)
	b.AwaitText(`[role="alert"]`, "no second token was made")
	if n := strings.Count(o.Admin("token", "list"), "auditor"); n != 1 {
		t.Errorf("there are %d tokens, want 1", n)
	}
	b.Type("#token-agent", "\r")
	b.AwaitText("#token", "hsy_")

	b.Open(o.URL + "/settings/people?q=wren")
	b.Click("tbody a")
	b.Click(`form[action$="/link"] button`)
	b.AwaitText("#link", "/signin/")
	reload(b)
	b.AwaitText(`[role="alert"]`, "no second link was made")
}

func TestAMistypedLoginCodeIsNotApproved(t *testing.T) {
	o := newFixture(t)
	b := o.browser(t, fixtureOwner)
	b.Open(o.URL + "/device")
	b.Type("#device-code", string(review.LoginCodeOf("no terminal has this"))+"\r")
	b.AwaitText(".fault", "No terminal is waiting with this code")
}

func TestAPolicyErrorNamesTheFieldAsThePageDoes(t *testing.T) {
	o := newFixture(t)
	b := o.browser(t, fixtureOwner)
	b.Open(o.URL + "/settings/teams")
	b.Click("tbody a")
	b.Type("#policy-confirmations_needed", "x\r")
	b.AwaitText(".fault", "“Witnesses needed” cannot be")
	if text := b.Text(".policy"); strings.Contains(text, "confirmations_needed") {
		t.Errorf("the page shows the setting's key: %s", text)
	}
}

func TestTheWriteFormSaysWhatItReplacedAndTheLibraryFindsIt(t *testing.T) {
	o := newFixture(t)
	b := o.browser(t, fixtureOwner)
	for _, step := range [][2]string{{"1.8", "as a candidate"}, {"1.9", "It replaces your earlier claim"}} {
		b.Open(o.URL + "/claims/new?subject=terraform")
		b.Type("#write-text", "Terraform is pinned to "+step[0])
		b.Type("#write-property", "version")
		b.Type("#write-value", step[0]+"\r")
		b.AwaitText(".toast", step[1])
	}
	for _, text := range []string{"terra", "[" + b.Text("header .mono[href^='/claims/']") + "]"} {
		b.Open(o.URL + "/claims?q=nothing")
		rig.Eval[string](b, `document.querySelector("#search-q").value = ""`)
		b.Type("#search-q", text)
		b.AwaitText("#results", "Terraform is pinned to 1.9")
	}
}

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/review"
)

const jdkQuery = "which JDK does the build need?"

func wantAbsent(t *testing.T, b *rig.Browser, part string) {
	t.Helper()
	if text := b.Text("main"); strings.Contains(text, part) {
		t.Errorf("%s shows %q:\n%s", b.Location(), part, text)
	}
}

func TestOnlyMisledSessionsAreBlamed(t *testing.T) {
	o := newFixture(t, "--rate-limit", "0")
	id := o.write(o.writer, "The build requires JDK 21").Claim.ID
	o.reader.Begin("misled", ledgerRepo)
	o.reader.Recall("misled", jdkQuery)
	o.reader.Call(http.MethodPut, "/sessions/misled", map[string]any{"commits": []string{"abc1234"}}).Want(http.StatusOK)
	o.reader.Call(http.MethodPut, "/sessions/forked", map[string]any{"start": "fork", "parent": "misled", "commits": []string{"def5678"}}).Want(http.StatusOK)
	o.SignIn(fixtureOwner).Decide(id, "revoke", "reason", "Production runs 17", "correction", "The build requires JDK 17")
	for i := range 22 {
		o.reader.Begin(fmt.Sprint("warned-", i), ledgerRepo)
		o.reader.Recall(fmt.Sprint("warned-", i), jdkQuery)
	}

	b := o.browser(t, "reed@example.com")
	follow := func(key string) {
		b.Open(rig.Eval[string](b, fmt.Sprintf(`[...document.querySelectorAll("main a.mono")].find(a => a.textContent.trim() == %q).href`, key)))
	}
	b.Open(o.URL + "/me")
	b.AwaitText("#retractions .facts", "abc1234")
	if listed := b.Text("#retractions .facts"); strings.Contains(listed, "warned-") {
		t.Errorf("a warned session is listed as misled:\n%s", listed)
	}
	follow("warned-21")
	b.AwaitText(".warned", "Shown only as a warning")
	b.AwaitText(".warned", "JDK 21")

	b.Open(o.URL + "/claims/" + string(id) + "/trace")
	b.AwaitText("main table", "def5678")
	wantAbsent(t, b, "warned-")
	follow("forked")
	b.AwaitText("#inherited", "The build requires JDK 21")
	b.AwaitText(".facts", "misled")
	wantAbsent(t, b, "Nothing has happened")
	wantQuietConsole(t, b)
}

func TestReinstatingWithdrawsTheCorrectionUnlessItIsKept(t *testing.T) {
	o := newFixture(t)
	id := o.write(o.writer, "The build requires JDK 21").Claim.ID
	b := o.browser(t, fixtureOwner)
	for _, keep := range []bool{false, true} {
		o.SignIn(fixtureOwner).Decide(id, "revoke", "reason", "Production runs 17", "correction", "The build requires JDK 17")
		b.Open(o.URL + "/claims/" + string(id))
		if keep {
			b.Click(`[name="keep_correction"]`)
		}
		b.Click(`[value="reinstate"]`)
		b.AwaitText(".toast", "Reinstated")
		got := o.reader.Recall(o.begin(o.reader, ledgerRepo), jdkQuery).Context
		if strings.Contains(got, "JDK 17") != keep || strings.Contains(got, "disputed") != keep || !strings.Contains(got, "JDK 21") {
			t.Fatalf("with the box ticked %v, a session gets:\n%s", keep, got)
		}
	}
	wantQuietConsole(t, b)
}

func TestAReplacedClaimIsRevokedFromItsPage(t *testing.T) {
	o := newFixture(t)
	id := o.write(o.writer, "The build requires JDK 21").Claim.ID
	o.reader.Recall(o.begin(o.reader, ledgerRepo), jdkQuery)
	o.write(o.writer, "The build requires JDK 17", "supersedes", id)

	b := o.browser(t, fixtureOwner)
	b.Open(o.URL + "/claims/" + string(id))
	b.Press("r")
	b.Type("#revoke-reason", "It never needed 21")
	b.Click(".more .danger")
	b.AwaitText(".toast", "Revoked")
	if state := o.state(id); state != review.Revoked {
		t.Fatalf("it is %s", state)
	}
	wantQuietConsole(t, b)
}

func TestTheQueueSaysWhichPinsDoNotFit(t *testing.T) {
	o := newFixture(t, "--rate-limit", "0")
	owner := o.SignIn(fixtureOwner)
	for _, text := range []string{"Squash before merging", "Money is an integer of cents", "Never log card numbers"} {
		owner.Decide(o.write(o.writer, text+", in every service and in every script that the team maintains", "kind", "rule").Claim.ID, "approve")
	}
	o.write(o.writer, "The build requires JDK 21")
	o.reader.Call(http.MethodPost, "/recall", map[string]any{"session": o.begin(o.reader, ledgerRepo), "trigger": "start", "max_bytes": 520}).Want(http.StatusOK)

	b := o.browser(t, fixtureOwner)
	b.AwaitText("#left-out", "2 pinned claims do not fit")
	b.Click("#left-out summary")
	b.AwaitText("#left-out", "Squash before merging")
	wantQuietConsole(t, b)
}

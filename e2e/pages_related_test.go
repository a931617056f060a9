package e2e

import (
	"testing"

	"hearsay/review"
)

func TestAClusterIsMergedPairedAndPartedByKeyboard(t *testing.T) {
	o := newFixture(t)
	var ids []review.ClaimID
	for _, text := range []string{
		"Run `pnpm exec playwright install chromium` once before the browser tests in the dev image",
		"A fresh dev image has no Chromium for the browser tests until `pnpm exec playwright install chromium` fetches it",
		"Playwright cannot launch in our dev image, so browser tests want a `pnpm exec playwright install chromium`",
	} {
		ids = append(ids, o.write(o.writer, text).Claim.ID)
	}
	b := o.browser(t, fixtureOwner)
	awaitRows(b, 1)
	b.AwaitText("#rows", "3 claims alike")
	inspect(t, b, "cluster")

	b.Press("m")
	b.AwaitText("#folded", "matched by a reviewer")
	b.AwaitText("#rows", "2 claims alike")
	inspect(t, b, "cluster-merged")
	b.Press("p")
	b.AwaitText("#detail", "Which of these holds?")
	inspect(t, b, "cluster-paired")
	b.Press("u")
	b.AwaitText("#related", "This claim")
	b.Press("n")
	b.AwaitText(".toast", "Parted")
	b.Open(o.URL + "/queue")
	awaitRows(b, 2)

	b.Open(o.URL + "/claims/" + string(ids[0]))
	b.Click(`#folded button[value="split"]`)
	b.AwaitText(".toast", "Split off")
	if n := o.count(ids, review.Candidate); n != len(ids) {
		t.Fatalf("%d claims stand, want all %d", n, len(ids))
	}

	b.Open(o.URL + "/claims/" + string(ids[1]))
	b.Await(`document.querySelector("#revoke-reason").closest("details").open = true`)
	b.Type("#revoke-reason", "The image has Chromium now")
	b.Click(`input[name="also"]`)
	inspect(t, b, "revoke-paraphrases")
	b.Click(`form:has(#revoke-reason) button[data-main]`)
	b.AwaitText(".toast", "Revoked")
	if n := o.count(ids, review.Revoked); n != 2 {
		t.Fatalf("%d claims are revoked, want 2", n)
	}
	wantQuietConsole(t, b)
}

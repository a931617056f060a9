package e2e

import (
	"net/http"
	"testing"

	"hearsay/review"
	"hearsay/web/wire"
)

func TestARevertedFileIsOneEditInTheBrowser(t *testing.T) {
	o := newFixture(t)
	b := o.browser(t, fixtureOwner)
	var ids []review.ClaimID
	for i, version := range []string{"17", "25", "17"} {
		var got wire.ImportResponse
		o.writer.Call(http.MethodPost, "/imports", map[string]any{
			"session": o.begin(o.writer, ledgerRepo), "path": "AGENTS.md", "claims": []map[string]any{{"text": "The build requires JDK " + version}},
		}).Decode(&got)
		ids = append(ids, got.Claims[0].ID)
		b.Open(got.ReviewURL)
		if b.AwaitText("#detail", version); i == 2 {
			b.AwaitText("#detail", "Back in the file")
			inspect(t, b, "reverted-file")
		}
		b.Click(`#lines button[value="approve"]`)
		b.AwaitText("body", "Undo")
	}
	if old, edited := o.state(ids[0]), o.state(ids[1]); old != review.Approved || edited != review.Expired {
		t.Errorf("the line that came back is %s, and the one that left %s", old, edited)
	}
	b.Open(o.URL + "/claims/" + string(ids[0]))
	b.Await(`["retired it, as its line had left the file", "found it back in its file"].every(words => document.querySelector("main").textContent.includes(words))`)
	wantQuietConsole(t, b)
}

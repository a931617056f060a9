package e2e

import (
	"fmt"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"hearsay/e2e/rig"
	"hearsay/review"
)

var unrelatedClaims = []string{
	"Invoices are rounded half to even", "Refunds settle overnight", "The changelog is generated from commit subjects",
	"Feature flags live in flags.yaml", "Fixtures load alphabetically", "Webhook retries back off exponentially",
	"Currency codes follow ISO 4217", "The staging database resets on Sundays", "Translations come from the locales folder",
	"Preview deployments sleep when idle",
}

// gatedFixture has n claims waiting at the repository gate.
func gatedFixture(t *testing.T, n int) (*fixture, []review.ClaimID) {
	t.Helper()
	o := newFixture(t)
	o.Admin("policy", "billing", "repo_gate=review")
	var ids []review.ClaimID
	for _, text := range unrelatedClaims[:n] {
		ids = append(ids, o.write(o.writer, text).Claim.ID)
	}
	return o, ids
}

func (o *fixture) count(ids []review.ClaimID, state review.State) int {
	return len(slices.DeleteFunc(slices.Clone(ids), func(id review.ClaimID) bool { return o.state(id) != state }))
}

func awaitRows(b *rig.Browser, n int) {
	b.Await(fmt.Sprintf(`document.querySelectorAll("a[data-item]").length === %d`, n))
}

// awaitOpen waits until a row of the list is selected and its claim is in the pane.
func awaitOpen(b *rig.Browser, row int) {
	b.Await(fmt.Sprintf(`(row => row.ariaCurrent && document.querySelector("#detail h1").innerText === row.querySelector(".clamp").innerText)
		(document.querySelectorAll("a[data-item]")[%d])`, row))
}

func TestQueueOfTenIsClearedByKeyboardAlone(t *testing.T) {
	o, ids := gatedFixture(t, 10)
	b := o.browser(t, fixtureOwner)
	awaitRows(b, 10)

	b.Press("?")
	b.AwaitText("#keys:popover-open", "Approve")
	b.Press("?jj")
	awaitOpen(b, 2)
	b.Press("k")
	awaitOpen(b, 1)

	b.Press("r")
	awaitRows(b, 9)
	awaitOpen(b, 1)
	b.Press("u")
	awaitRows(b, 10)
	if n := o.count(ids, review.Candidate); n != 10 {
		t.Fatalf("%d candidates after the undo, want 10", n)
	}

	for i, key := range "aaaaaarrdd" {
		b.Press(string(key))
		awaitRows(b, 9-i)
	}
	b.AwaitText("#detail", "The queue is clear")
	got := [3]int{o.count(ids, review.Approved), o.count(ids, review.Rejected), o.count(ids, review.Expired)}
	if got != [3]int{6, 2, 2} {
		t.Errorf("approved, rejected and dismissed: %v, want [6 2 2]", got)
	}
	wantQuietConsole(t, b)
}

func TestHeldKeyAndDoubleClickEachDecideOneItem(t *testing.T) {
	o, ids := gatedFixture(t, 5)
	b := o.browser(t, fixtureOwner)
	for _, repeat := range []bool{false, true, true, true} {
		down := input.DispatchKeyEventParams{Type: "keyDown", Key: "a", Text: "a", AutoRepeat: &repeat}
		if _, err := chromedp.Call(b.Ctx, input.DispatchKeyEvent, down); err != nil {
			t.Fatal(err)
		}
		awaitRows(b, 4)
	}

	// The second click comes after the next item has taken the first one's place.
	for clicks := 1; clicks <= 2; clicks++ {
		at := rig.Eval[[2]float64](b, `(r => [r.x + 20, r.y + 10])(document.querySelector('#gate [value="approve"]').getBoundingClientRect())`)
		if err := chromedp.Do(b.Ctx, chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(clicks))); err != nil {
			t.Fatal(err)
		}
		awaitRows(b, 3)
	}
	if n := o.count(ids, review.Approved); n != 2 {
		t.Errorf("%d claims were approved, want 2", n)
	}
}

func TestNewItemsAreAnnouncedAndMoveNoRow(t *testing.T) {
	o, _ := gatedFixture(t, 3)
	b := o.browser(t, fixtureOwner)
	for _, text := range unrelatedClaims[3:6] {
		o.write(o.writer, text)
	}
	b.AwaitText("#arrivals", "3 new")
	awaitRows(b, 3)
	b.Press("a")
	awaitRows(b, 2)
	b.Click("#arrivals a")
	awaitRows(b, 5)
}

func TestBulkAndSnoozeByKeyboard(t *testing.T) {
	o, ids := gatedFixture(t, 4)
	b := o.browser(t, fixtureOwner)
	b.Press("h\r")
	awaitRows(b, 3)
	b.AwaitText(".tabs", "Snoozed 1")

	b.Press("xj")
	awaitOpen(b, 1)
	b.Press("xd\r")
	awaitRows(b, 1)
	if n := o.count(ids, review.Expired); n != 2 {
		t.Errorf("%d claims were dismissed, want 2", n)
	}
	wantQuietConsole(t, b)
}

package e2e

import (
	"strings"
	"testing"

	"hearsay/e2e/rig"
)

func TestAnAdminErasesNamedWordsInTheBrowser(t *testing.T) {
	s, b := rig.Demo(t), rig.Chromium(t)
	b.SignIn(s.PrintedLink())
	b.Open(s.URL + "/settings/erase")
	b.Type("#erase-words", "JDK")
	b.Click(`[name="confirm"]`)
	b.Click(".danger")
	b.AwaitText("main", "too short")
	inspect(t, b, "erase-refused")
	rig.Eval[string](b, `document.querySelector("#erase-words").value += " 21"`)
	b.Click(".danger")
	b.AwaitText(".toast", "erased")
	b.Open(s.URL + "/settings/audit")
	b.AwaitText("main", "rased named words")

	stop{"claim", "/claims?q=build", []string{"[erased]"}}.visit(t, b, s.URL)
	rig.Eval[int](b, `[...document.querySelectorAll(".more details:has(#erase-words)")].map(d => d.open = true).length`)
	inspect(t, b, "erase-on-claim")
	if text := b.Text("main"); strings.Contains(text, "JDK 21") {
		t.Errorf("the claim's page says:\n%s", text)
	}
}

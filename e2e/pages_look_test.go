package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/review"
)

// stop is a page on a tour: the one at path, or the one that its first link
// with the given words leads to, and so on.
type stop struct {
	name, path string
	links      []string
}

var demoTour = []stop{
	{"queue", "/queue", nil},
	{"queue-conflict", "/queue", []string{"JDK"}},
	{"queue-org", "/queue", []string{"Asks for the organisation"}},
	{"queue-change", "/queue", []string{"times out"}},
	{"queue-cluster", "/queue", []string{"claims alike"}},
	{"queue-waiting", "/queue", []string{"Like a stopped claim"}},
	{"queue-report", "/queue", []string{"Reported"}},
	{"queue-followup", "/queue", []string{"Follow-up"}},
	{"queue-file", "/queue?tab=unreviewed", []string{"AGENTS.md"}},
	{"queue-filtered", "/queue?team=platform&agent=cursor", nil},
	{"claim", "/claims?q=JDK", []string{"JDK 21"}},
	{"claim-revoked", "/claims?state=revoked", []string{"skip-lock"}},
	{"claim-private", "/claims?scope=private", []string{"the plan"}},
	{"conflict", "/claims?q=JDK", []string{"JDK 21", "Compare"}},
	{"audience", "/claims?q=JDK", []string{"JDK 21", "Who would receive it"}},
	{"trace", "/claims?state=revoked", []string{"skip-lock", "Trace"}},
	{"session", "/claims?q=parallel", []string{"in parallel", "example-"}},
	{"dead-end", "/dead-ends", []string{"Write the lesson"}},
	{"claim-guard", "/claims?q=mypy", []string{"mypy"}},
	{"subject", "/subjects?name=build", nil},
	{"person", "/settings/people", []string{"Ben Example"}},
	{"service-account", "/settings/people", []string{"witness"}},
	{"team", "/settings/teams", []string{"payments"}},
	{"repository", "/settings/repos", []string{"acme/billing"}},
	{"token", "/settings/tokens", []string{"codex"}},
}

// everyServer has these pages, full or empty.
var everyServer = []stop{
	{"library", "/claims", nil}, {"write", "/claims/new", nil}, {"me", "/me", nil}, {"people", "/settings/people", nil},
	{"teams", "/settings/teams", nil}, {"repositories", "/settings/repos", nil}, {"tokens", "/settings/tokens", nil},
	{"audit", "/settings/audit", nil}, {"erase", "/settings/erase", nil}, {"outbox", "/settings/mail", nil},
	{"dead-ends", "/dead-ends", nil}, {"chat", "/settings/chat", nil}, {"search", "/settings/search", nil},
	{"digest", "/digest", nil}, {"insights", "/insights", nil}, {"measure", "/insights/repeats", nil}, {"device", "/device", nil},
}

func (s stop) visit(t *testing.T, b *rig.Browser, base string) {
	t.Helper()
	b.Open(base + s.path)
	for _, words := range s.links {
		href := rig.Eval[string](b, fmt.Sprintf(`[...document.querySelectorAll("main a")].find(a => a.textContent.includes(%q))?.href ?? ""`, words))
		if href == "" {
			t.Fatalf("%s: %s has no link that says %q", s.name, b.Location(), words)
		}
		b.Open(href)
	}
}

// inspect checks the open page in both schemes and at both widths. With
// HEARSAY_GALLERY set to a folder it saves a picture of each instead.
func inspect(t *testing.T, b *rig.Browser, name string) {
	t.Helper()
	for _, look := range []struct {
		scheme        string
		width, height int64
	}{{"light", 1440, 900}, {"dark", 1440, 900}, {"light", 390, 844}} {
		b.Scheme(look.scheme)
		b.Resize(look.width, look.height)
		where := fmt.Sprintf("%s-%s-%d", name, look.scheme, look.width)
		if dir := os.Getenv("HEARSAY_GALLERY"); dir != "" {
			b.Resize(look.width, min(2400, max(look.height, rig.Eval[int64](b, `document.documentElement.scrollHeight`))))
			b.Screenshot(filepath.Join(dir, where+".png"))
			continue
		}
		for _, violation := range b.Violations() {
			t.Errorf("%s: %s", where, violation)
		}
		if spills := rig.Eval[[]string](b, `[...document.querySelectorAll("html, #detail, #rows, .card")]
			.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.tagName + "#" + e.id + "." + e.className)`); len(spills) > 0 {
			t.Errorf("%s is wider than its frame: %v", where, spills)
		}
	}
	b.Resize(1440, 900)
}

func tour(t *testing.T, b *rig.Browser, base, prefix string, stops []stop) {
	t.Helper()
	for _, s := range stops {
		s.visit(t, b, base)
		inspect(t, b, prefix+s.name)
	}
	wantQuietConsole(t, b)
}

func TestFullPagesAreAccessibleAndFit(t *testing.T) {
	s, b := rig.Demo(t), rig.Chromium(t)
	b.Open(s.PrintedLink())
	inspect(t, b, "link")
	b.SignIn(s.PrintedLink())
	tour(t, b, s.URL, "", demoTour)
	tour(t, b, s.URL, "", everyServer)

	b.Open(s.URL + "/queue")
	b.Press("d")
	b.AwaitText(".toast", "Dismissed")
	rig.Eval[int](b, `[...document.querySelectorAll("details")].map(d => d.open = true).length`)
	inspect(t, b, "queue-unfolded")
	b.Press("?")
	inspect(t, b, "keys")
}

func TestEmptyPagesAreAccessibleAndFit(t *testing.T) {
	s, b := rig.Serve(t), rig.Chromium(t)
	b.Open(s.URL + "/queue")
	inspect(t, b, "sign-in")
	b.Open(s.PrintedLink())
	inspect(t, b, "set-up")
	b.Type("#setup-email", "first@example.com")
	b.Type("#setup-team", "platform\r")
	b.AwaitText("h1", "ready")
	inspect(t, b, "welcome")
	tour(t, b, s.URL, "empty-", append([]stop{{"queue", "/queue", nil}, {"subject", "/subjects?name=build", nil}}, everyServer...))

	b.Open(s.URL + "/settings/people")
	b.Type("#invite-email", "first@example.com\r")
	b.AwaitText(".fault", "already here")
	inspect(t, b, "refused-form")
	b.Open(s.URL + "/claims/missing")
	inspect(t, b, "not-found")
}

func TestAwkwardTextNeitherRunsNorBreaksALayout(t *testing.T) {
	o := newFixture(t)
	const markup = `<img src="/x" onerror="document.title='ran'"><script>document.title='ran'</script>`
	long := strings.Repeat("W", 2000)
	evidence := []review.Evidence{{Command: markup, Output: strings.Repeat("0123456789abcdef", 480), WouldDiffer: long[:200]}}
	about := []any{"subject", long[:300], "property", markup, "evidence", evidence, "why", "\u202Eهذا نص من اليمين إلى اليسار " + markup, "value"}
	id := o.write(o.writer, long, append(about, long[:300])...).Claim.ID
	o.write(o.reader, "يتطلب البناء JDK 17 "+markup, append(about, markup)...)
	o.reader.Call(http.MethodPut, "/sessions/"+long[:400], map[string]string{"repo": ledgerRepo, "branch": long[:300]}).Want(http.StatusOK)
	o.reader.Recall(long[:400], markup+" JDK 17 "+long)

	b, claim := o.browser(t, fixtureOwner), "/claims/"+string(id)
	for _, s := range []stop{
		{"queue", "/queue", nil}, {"claim", claim, nil}, {"audience", claim + "/audience", nil}, {"trace", claim + "/trace", nil},
		{"session", claim + "/audience", []string{"WWW…"}}, {"library", "/claims", nil}, {"subject", "/subjects?name=" + long[:300], nil},
	} {
		s.visit(t, b, o.URL)
		inspect(t, b, "awkward-"+s.name)
		if rig.Eval[bool](b, `document.title === "ran" || !!document.querySelector("main img, main script") || document.body.innerText.includes("\u202E")`) {
			t.Errorf("%s took an agent's text for markup", s.name)
		}
	}
	wantQuietConsole(t, b)
}

// TestScreenshotsForDocs is what `make screenshots` runs.
func TestScreenshotsForDocs(t *testing.T) {
	dir := os.Getenv("HEARSAY_SCREENSHOTS")
	if dir == "" {
		dir = t.TempDir()
	}
	s, b := rig.Demo(t), rig.Chromium(t)
	b.SignIn(s.PrintedLink())
	for _, shot := range []struct {
		stop
		scheme string
		height int64
	}{
		{stop{"claim", "/queue", nil}, "dark", 860},
		{stop{"queue", "/queue", []string{"JDK"}}, "light", 900},
		{stop{"trace", "/claims?state=revoked", []string{"skip-lock", "Trace"}}, "light", 900},
	} {
		b.Scheme(shot.scheme)
		b.Resize(1400, shot.height)
		shot.visit(t, b, s.URL)
		b.Screenshot(filepath.Join(dir, shot.name+".png"))
	}
	wantQuietConsole(t, b)
}

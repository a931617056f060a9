package web

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"hearsay/e2e/rig"
	"hearsay/review"
	"hearsay/store/account"
	"hearsay/views"
	"hearsay/views/accounts"
	"hearsay/web/auth"
)

func TestRefusedDecisionComesBackAsTyped(t *testing.T) {
	w := newWorld(t, auth.Config{})
	c, owner := w.claim(), w.signIn("owner")
	page := owner.Get(views.ClaimURL(c.ID))
	for field, typed := range map[string]string{"paths": "src/[a", "expires_on": "31/02/2030", "owner": "nobody@example.com"} {
		res := submit(t, owner, page, "#decision", "action", "approve", "reason", "seen it", field, typed).Want(http.StatusUnprocessableEntity)
		input := res.Find(`#decision [aria-invalid][name="` + field + `"]`)
		if input.AttrOr("value", input.Text()) != typed || res.Find("#decision-reason").Text() != "seen it" || res.Find("#decision-"+field+"-note.fault").Length() != 1 {
			t.Errorf("%s is not explained in place, or what was typed is gone:\n%s", field, res.Text())
		}
	}
	owner.Decide(c.ID, "revoke").Want(http.StatusUnprocessableEntity)
	owner.Decide(c.ID, "nonsense").Want(http.StatusUnprocessableEntity)
	owner.Post(views.ClaimURL(c.ID)+"/decision", rig.Form("action", "approve")).Want(http.StatusUnprocessableEntity)
	owner.Decide(c.ID, "approve", "reason", strings.Repeat("x", 300<<10)).Want(http.StatusRequestEntityTooLarge)
	if w.load(c.ID).Version != c.Version {
		t.Error("a refused decision changed the claim")
	}
}

func TestClaimIsNarrowedRewordedPinnedAndHandedOver(t *testing.T) {
	w := newWorld(t, auth.Config{})
	c, owner := w.claim("text", "The build requires JDK 21"), w.signIn("owner")
	page := owner.Get(views.ClaimURL(c.ID))
	panel := func(name string) string { return `form:has([name="action"][value="` + name + `"][type="hidden"])` }

	page = owner.Follow(submit(t, owner, page, "#decision", "action", "approve", "paths", "services/**\r\n\r\nlib/{a,b}/**"))
	page = owner.Follow(submit(t, owner, page, "#decision", "action", "pin"))
	page = owner.Follow(submit(t, owner, page, panel("assign"), "owner", "member@example.com", "expires_on", "2099-06-30"))
	page = owner.Follow(submit(t, owner, page, panel("reword"), "text", "The build requires JDK 17"))
	if del, ins := page.Find("del").Text(), page.Find("ins").Text(); del != "21" || ins != "17" {
		t.Errorf("the diff removes %q and adds %q", del, ins)
	}
	next := w.load(w.load(c.ID).Successor)
	if !next.Pinned || next.Owner != w.person("member").ID || next.ExpiresAt.Format("2006-01-02") != "2099-06-30" ||
		!slices.Equal(next.Paths, []string{"services/**", "lib/{a,b}/**"}) {
		t.Errorf("the rewording stands as %+v", next.Standing)
	}
}

func TestAudiencePreviewAgreesWithRecall(t *testing.T) {
	w := newWorld(t, auth.Config{})
	c, owner, member := w.claim("text", "The build requires JDK 17", "evidence", []review.Evidence{{Command: "java -version", Output: "17"}}), w.signIn("owner"), w.agent("member")
	member.Begin("nowhere", "")
	member.Begin("outside", searchRepo)
	member.Recall("nowhere", "which JDK does the build need?")
	member.Recall("nowhere", "how are invoices rounded?")

	page := owner.Get(views.ClaimURL(c.ID) + "/audience?scope=team")
	wantText(t, page, "1 of their 2 recent queries")
	wantNoText(t, page, "outside", "rival")
	if row := page.Find(`tr:contains("nowhere")`).Text(); !strings.Contains(row, "Gains") {
		t.Errorf("the session outside any repository: %q", row)
	}
	wantNoText(t, owner.Get(views.ClaimURL(c.ID)+"/audience?scope=repo"), "nowhere")
	wantText(t, owner.Get(views.ClaimURL(c.ID)+"/audience?scope=team&groups=nobody").Want(http.StatusOK), "nobody but its author")
	owner.Get(views.ClaimURL(c.ID) + "/audience?scope=galaxy").Want(http.StatusUnprocessableEntity)

	owner.Decide(c.ID, "approve", "scope", "team").Want(http.StatusSeeOther)
	if told, promised := member.Recall("nowhere", "JDK").Context, page.Find("#preview pre").Text(); promised == "" || !strings.Contains(told, promised) {
		t.Errorf("the preview promised\n%s\nbut the agent read\n%s", promised, told)
	}
}

func TestRetractionIsTracedFromClaimToCommitAndBack(t *testing.T) {
	w := newWorld(t, auth.Config{})
	const sha = "0123abcd0123abcd0123abcd0123abcd0123abcd"
	c, owner, member := w.claim("text", "The build requires JDK 21"), w.signIn("owner"), w.agent("member")
	member.Begin("misled", billingRepo)
	member.Recall("misled", "which JDK, dear agent?")
	echo := member.Write(map[string]string{"session": "misled", "text": c.Text})
	derived := member.Write(map[string]string{"session": "misled", "text": "Install temurin before anything else"}).Claim.ID
	member.Call(http.MethodPut, "/sessions/misled", map[string]any{"branch": "upgrade", "commits": []string{sha}}).Want(http.StatusOK)
	w.write("owner", "text", c.Text, "evidence", []review.Evidence{{Command: "java -version", Output: "21"}})
	wantText(t, owner.Get(views.ClaimURL(echo.Claim.ID)), "2 agree; 1 never saw this claim", "misled was given this claim", "3 sessions of 3 people", "and 1 claim written after")

	owner.Decide(c.ID, "revoke", "reason", "Production runs 17", "correction", "The build requires JDK 17").Want(http.StatusSeeOther)
	row := func() string { return owner.Get(views.ClaimURL(c.ID) + "/trace").Find(`tr:contains("misled")`).Text() }
	before := row()
	member.Recall("misled", "anything")
	if after := row(); !strings.Contains(before, "Pending") || !strings.Contains(after, "Delivered") || !strings.Contains(after, "Pulled") {
		t.Errorf("the session's row went from %q to %q", before, after)
	}

	me := w.signIn("member")
	wantText(t, me.Get("/me"), "Production runs 17", "The build requires JDK 17", "upgrade", sha)
	session := owner.Get("/claims?q="+strings.ToUpper(sha[:7])).Find("#results .callout a").AttrOr("href", "")
	wantText(t, owner.Get(session), c.Text, "Install temurin")
	wantNoText(t, owner.Get(session), "dear agent")
	wantText(t, me.Get(session), "dear agent")

	var trace struct {
		Sessions []tracedSession
		Claims   []tracedClaim
	}
	owner.Header.Set("Accept", "application/json")
	owner.Get(views.ClaimURL(c.ID) + "/trace").Decode(&trace)
	misled := func(s tracedSession) bool {
		return s.ID == "misled" && s.Person == "member@example.com" && s.Hops == 1 && slices.Equal(s.Commits, []string{sha})
	}
	if !slices.ContainsFunc(trace.Sessions, misled) || !slices.Equal(trace.Claims, []tracedClaim{{derived, 1}}) {
		t.Errorf("the trace is %+v", trace)
	}
}

func TestLibraryPagesAndFilters(t *testing.T) {
	w := newWorld(t, auth.Config{})
	w.importLines(55)
	member := w.signIn("member")
	form := member.Get("/claims/new")
	wantText(t, submit(t, member, form, "main form", "text", " ", "why", "kept for me").Want(http.StatusUnprocessableEntity), "text is empty", "kept for me")
	wantText(t, member.Follow(submit(t, member, form, "main form", "text", "Queues drain hourly", "subject", "Job  Queue", "scope", "private")), "Written")

	for path, want := range map[string]int{
		"/claims": 50, "/claims?page=2": 6, "/claims?q=closely&page=2": 5, "/claims?kind=fact": 1, "/claims?scope=private": 1,
		"/claims?q=closely&state=approved": 0, "/claims?q=drain": 1, "/subjects?name=job+queue": 1, "/me": 1,
	} {
		if got := member.Get(path).Find(".entry").Length(); got != want {
			t.Errorf("%s lists %d claims, want %d", path, got, want)
		}
	}
}

func TestATeamIsRunFromSettingsAlone(t *testing.T) {
	w := newWorld(t, auth.Config{})
	admin := w.signIn("admin")
	post := func(action string) string { return `form[method="post"][action$="` + action + `"]` }
	team := admin.Follow(submit(t, admin, admin.Get("/settings/teams"), post("/teams"), "slug", "Mobile"))
	invited := submit(t, admin, admin.Get("/settings/people"), post("/people"), "email", "mo@example.com", "team", "mobile", "role", "owner")
	mo := rig.NewVisitor(t, w.url)
	mo.Post(invited.Find("#link pre").Text(), nil).Want(http.StatusSeeOther)
	agent := rig.NewAgent(t, w.url, submit(t, mo, mo.Get("/me"), post("/tokens"), "agent", "codex").Find("#token pre").Text())
	id := agent.Write(map[string]string{"session": "s", "repo": "example.com/acme/app", "text": "Builds are signed on a Mac"}).Claim.ID

	repos := admin.Get("/settings/repos")
	wantText(t, repos, "Unassigned")
	repo := admin.Get(repos.Find("tbody a").AttrOr("href", ""))
	repo = admin.Follow(submit(t, admin, repo, "main form", "team", "mobile", "open", "yes"))
	repo = admin.Follow(submit(t, admin, repo, post("/aliases"), "repo", "git@example.com:acme/phone.git"))
	wantText(t, submit(t, admin, repo, post("/parts"), "path", "web/[").Want(http.StatusUnprocessableEntity), "glob")
	wantText(t, admin.Follow(submit(t, admin, repo, post("/parts"), "path", "web/**", "team", "search")), "search owns web/**")
	w.agent("member").Begin("outsider", "https://example.com/acme/phone")
	w.agent("member").Read("outsider", id)

	res := submit(t, mo, team, post("/policy"), "breaker_total", "lots", "repo_gate", "review").Want(http.StatusUnprocessableEntity)
	submit(t, mo, res, post("/policy"), "breaker_total", "7").Want(http.StatusSeeOther)
	wantText(t, mo.Get("/settings/audit"), "breaker_total=7 repo_gate=review")

	path := team.Find(post("/members")).AttrOr("action", "")
	wantText(t, mo.Post(path, rig.Form("form_name", "role", "email", "mo@example.com", "role", "none")).Want(http.StatusUnprocessableEntity), "last owner")
	self := accounts.PersonURL(w.person("admin").ID)
	wantText(t, admin.Post(self, rig.Form("name", "Al")).Want(http.StatusUnprocessableEntity), "last admin")
	wantText(t, admin.Post(self+"/disable", nil).Want(http.StatusUnprocessableEntity), "last admin")

	admin.Post("/settings/erase", rig.Form("claim", string(id))).Want(http.StatusUnprocessableEntity)
	wantNoText(t, admin.Follow(admin.Post("/settings/erase", rig.Form("claim", string(id), "confirm", "yes"))).Want(http.StatusOK), "signed on a Mac")
}

func TestAnAdminErasesAPrivateClaimUnseen(t *testing.T) {
	w := newWorld(t, auth.Config{})
	c := w.claim("scope", "private")
	author, admin, erase := w.signIn("author"), w.signIn("admin"), rig.Form("claim", string(c.ID), "confirm", "yes")
	wantText(t, author.Get(views.ClaimURL(c.ID)), "give an admin its id")
	author.Post(views.ClaimURL(c.ID)+"/erase", erase).Want(http.StatusForbidden)
	wantNoText(t, admin.Post("/settings/erase", rig.Form("claim", string(c.ID))).Want(http.StatusUnprocessableEntity), c.Text)

	wantText(t, admin.Follow(admin.Post("/settings/erase", erase)).Want(http.StatusOK), "Its words are erased")
	wantNoText(t, author.Get(views.ClaimURL(c.ID)).Want(http.StatusOK), c.Text)
	admin.Get(views.ClaimURL(c.ID)).Want(http.StatusNotFound)
	wantText(t, admin.Get("/settings/audit"), "Erased its words: a claim that you may not read")
	wantNoText(t, w.signIn("owner").Get("/settings/audit?show=all"), "Erased its words")
}

func TestThePolicyFormHasEveryKey(t *testing.T) {
	w := newWorld(t, auth.Config{})
	page := w.signIn("owner").Get(accounts.TeamURL(w.billing))
	for _, key := range review.PolicyKeys() {
		if n := page.Find(`.policy [name="` + key.Name + `"]`).Length(); n != 1 {
			t.Errorf("%s has %d fields", key.Name, n)
		}
	}
}

func TestTheWriteFormsDefaultsWorkWithoutARepository(t *testing.T) {
	w := newWorld(t, auth.Config{})
	team := must(w.store.Accounts.AddTeam(t.Context(), review.Operator(), "new"))
	must(w.store.Accounts.AddPerson(t.Context(), review.Operator(), account.NewPerson{Email: "first@example.com", Team: team.ID, Role: review.RoleOwner}))
	first := w.signIn("first")
	page := first.Follow(submit(t, first, first.Get("/claims/new"), "main form", "text", "Releases go out on Tuesdays"))
	wantText(t, page, "it asks for the team")
}

func TestTheDigestListsAnImportedFileOnce(t *testing.T) {
	w := newWorld(t, auth.Config{})
	w.importLines(8)
	other := w.claim()
	for name, page := range map[string]string{"owner": "/queue?item=", "member": "/claims/"} {
		digest := w.signIn(name).Get("/digest")
		wantText(t, digest, "Unreviewed (2)", "with 7 more lines of AGENTS.md", other.Text)
		if link := digest.Find(`main a:contains("closely")`).AttrOr("href", ""); !strings.Contains(link, page) {
			t.Errorf("the %s is led to %s", name, link)
		}
	}
}

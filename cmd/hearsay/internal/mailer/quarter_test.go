package mailer

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"hearsay/e2e/rig"
	"hearsay/review"
	"hearsay/store/storetest"
	"hearsay/web"
)

// week plays seven days, and returns the digests that arrived. A true claim is
// found anew once, given to two sessions and echoed by both; a false one is given
// to three, revoked after two days and written again. A private claim, and
// another team's, must count for nothing.
func (w *world) week(n int) (digests int) {
	pass := func(d time.Duration) {
		for _, l := range w.after(d) {
			if l.to == w.Owner.Email && strings.Contains(l.Get("Subject"), "digest") {
				digests++
			}
		}
	}
	word := func(stem string) string { return stem + string(rune('a'+n)) + "x" }
	statement := func(stem string) review.Draft {
		return storetest.Says(word(stem) + " " + word(stem+"q") + " " + word(stem+"z"))
	}
	sessions := 0
	begin := func(p *storetest.Person) *storetest.Session {
		sessions++
		return p.Begin(fmt.Sprint(n, "-", sessions), storetest.Billing)
	}
	right, wrong, private := statement("right"), statement("wrong"), statement("private")
	right.AgainstDefault, private.Scope = true, review.ScopePrivate
	good, bad := begin(w.Ann).Write(right).ID, begin(w.Ann).Write(wrong).ID
	begin(w.Cat).Write(right)
	for _, p := range []*storetest.Person{w.Bob, w.Cat} {
		s := begin(p)
		s.Recall(word("right"))
		s.Recall(word("right"))
		s.Write(right)
		if s.Report(good, review.SignalFollowed); p == w.Bob {
			s.Report(good, review.SignalExecuted)
			s.Report(good, review.SignalHelped)
		}
	}
	for _, p := range []*storetest.Person{w.Ann, w.Bob, w.Cat} {
		begin(p).Recall(word("wrong"))
	}
	begin(w.Ann).Write(private)
	w.Outsider.Begin(word("infra"), storetest.Infra).Write(statement("infra"))

	pass(12 * time.Hour)
	w.Owner.Approve(good, review.ScopeRepo)
	pass(36 * time.Hour)
	w.Owner.Do(review.ActionRevoke, bad)
	begin(w.Bob).Write(wrong)
	for range 9 {
		pass(12 * time.Hour)
	}
	return digests
}

func TestASimulatedQuarterGivesItsOwnFigures(t *testing.T) {
	w, digests := newWorld(t), 0
	for n := range 13 {
		if n > 0 {
			w.Clock.Advance(12 * time.Hour)
		}
		digests += w.week(n)
	}
	if digests != 13 {
		t.Errorf("%d digests in thirteen weeks", digests)
	}

	handler, err := web.New(web.Config{Store: w.Store, BaseURL: "http://localhost"})
	w.Must(err)
	server := httptest.NewServer(handler)
	defer server.Close()
	secret, err := w.Store.Accounts.AddLink(t.Context(), review.Operator(), w.Owner.ID)
	w.Must(err)
	owner := rig.NewVisitor(t, server.URL)
	owner.Post("/signin/"+secret, nil).Want(http.StatusSeeOther)
	wantQuarter(t, owner.Get("/insights").Want(http.StatusOK))
	// One team among many is counted by another query.
	w.AddTeam("search")
	w.AddTeam("mobile")
	wantQuarter(t, owner.Get("/insights").Want(http.StatusOK))
}

func wantQuarter(t *testing.T, page rig.Response) {
	t.Helper()
	for key, figures := range map[string][]string{
		"reach":      {"39 sessions", "the median is 3 ", "13 revoked claims"},
		"revocation": {"48 hours", "13 revoked claims"},
		"echoes":     {"67%", "26 of 39 confirmations"},
		"repeats":    {"26 of 78 writes", "written again 13", "found anew 13"},
		"agents":     {"50%", "0 rejected and 13 revoked, of 26"},
		"wait":       {"30 hours", "26 first decisions"},
		"funnel":     {"Eligible 65 Served 65 Bound not measured Cited not measured Followed 26 Executed 13 Helped 13"},
		"action":     {"26 of 65 deliveries", "Team-local 0% · 0 of 39", "Against the default 100% · 26 of 26"},
		"sharing":    {"80%", "52 of 65 deliveries"},
		"writes":     {"78 writes for 91 recalls"},
	} {
		wantIn(t, strings.Join(strings.Fields(page.Find("#"+key).Text()), " "), figures...)
	}
}

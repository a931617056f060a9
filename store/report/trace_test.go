package report_test

import (
	"slices"
	"testing"

	"hearsay/review"
	"hearsay/store/storetest"
)

func TestThinningALongTraceKeepsWhatItsViewerMayRead(t *testing.T) {
	w := storetest.NewWorld(t)
	ann := w.Ann.Begin("a", storetest.Billing)
	write := func(name string) review.ClaimID { return ann.Write(storetest.Observed(name, name, name)).ID }
	plain, lent, owned := write("plain"), write("lent"), write("owned")
	w.Admin.Decide(lent, review.DecisionInput{Action: review.ActionApprove, Scope: review.ScopeRepo, Bounds: &review.Bounds{Repos: []review.RepoID{w.Directory().Keys[storetest.Infra].ID}}})
	w.Admin.Decide(owned, review.DecisionInput{Action: review.ActionApprove, Scope: review.ScopeRepo, Owner: "outsider@example.com"})
	own := w.Outsider.Begin("o", storetest.Billing).Write(storetest.Says("An outsider wrote this")).ID
	for viewer, ids := range map[*storetest.Person][2][]review.ClaimID{
		w.Outsider: {{plain, lent, owned, own}, {lent, owned, own}},
		w.Bob:      {{plain, lent}, {plain, lent}},
	} {
		if got, err := w.Store.Reports.MayConcern(t.Context(), viewer.ID, ids[0]...); err != nil || !slices.Equal(got, ids[1]) {
			t.Errorf("for %s: got %v, want %v: %v", viewer.Email, got, ids[1], err)
		}
	}
}

package brief

import (
	"strings"
	"testing"
	"time"

	"hearsay/review"
)

func TestALabelLeavesOutWhatIsTheDefault(t *testing.T) {
	now := time.Date(2027, 1, 7, 12, 0, 0, 0, time.UTC)
	page := Page{Now: now, Directory: &review.Directory{
		People: map[review.PersonID]*review.Person{1: {Email: "eli@example.com"}, 2: {Email: "ada@example.com"}, 3: {Email: "kim@example.com"}},
		Teams:  map[review.TeamID]*review.Team{1: {Slug: "payments"}},
	}}
	for want, change := range map[string]func(*review.Claim){
		"UNREVIEWED; by eli@example.com; 3 days old; unchecked": func(*review.Claim) {},
		"APPROVED by ada@example.com; by eli@example.com; 3 days old; rule; team payments; owner kim@example.com": func(c *review.Claim) {
			c.State, c.ApprovedBy, c.Kind, c.Scope, c.Owner = review.Approved, 2, review.Rule, review.ScopeTeam, 3
		},
		"APPROVED by eli@example.com; 3 days old; unchecked": func(c *review.Claim) { c.State, c.ApprovedBy = review.Approved, 1 },
		"CORROBORATED; by eli@example.com; today; status; expires 2027-01-08": func(c *review.Claim) {
			c.State, c.Kind, c.CreatedAt, c.ExpiresAt = review.Corroborated, review.Status, now, now.AddDate(0, 0, 1)
		},
	} {
		c := &review.Claim{ID: "c1", Kind: review.Fact, Author: 1, CreatedAt: now.AddDate(0, 0, -3)}
		c.State, c.Scope, c.Team, c.Owner, c.Text = review.Candidate, review.ScopeRepo, 1, 1, "text"
		change(c)
		if got := page.Claim(c, nil, nil); !strings.HasPrefix(got, "\n[c1] "+want+"\n| text\n") {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

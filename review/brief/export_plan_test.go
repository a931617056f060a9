package brief

import (
	"fmt"
	"strings"
	"testing"

	"hearsay/review"
)

func claimFor(text string, paths ...string) *review.Claim {
	c := &review.Claim{ID: "c1234567", Kind: review.Fact}
	c.Text, c.Paths = text, paths
	return c
}

func TestAClaimGoesToTheDeepestFileThatHoldsAllItsPaths(t *testing.T) {
	files := []review.ExportFile{{Path: "AGENTS.md"}, {Path: "web/AGENTS.md"}, {Path: "web/admin/AGENTS.md"}, {Path: "api/AGENTS.md"}}
	for paths, want := range map[string]int{
		"": 0, "web/**": 1, "web": 1, "web/admin/*.ts": 2, "web/admin/** web/shop/**": 1, "web/** api/**": 0, "website/**": 0, "**/*.ts": 0, "web*/x": 0,
	} {
		if blocks := PlanExport([]*review.Claim{claimFor("A fact", strings.Fields(paths)...)}, files, 0); len(blocks[want].Claims) != 1 {
			t.Errorf("%q is not in %s", paths, files[want].Path)
		}
	}
}

func TestAnExportStaysWithinItsBudgetAndWhatCodexReads(t *testing.T) {
	var claims []*review.Claim
	for i := range 600 {
		c := claimFor(fmt.Sprint("Claim ", i, strings.Repeat(" word", 30)), []string{"**", "web/**"}[i%2])
		c.Kind = review.Kinds[i/2%len(review.Kinds)]
		claims = append(claims, c)
	}
	claims[598].Pinned = true
	review.SortByUse(claims, nil)
	const markers = 50
	for _, c := range []struct{ budget, root, web int }{{2000, 0, 0}, {16 << 10, 0, 0}, {16 << 10, 20_000, 5000}} {
		blocks := PlanExport(claims, []review.ExportFile{{Path: "AGENTS.md", OwnBytes: c.root}, {Path: "web/AGENTS.md", OwnBytes: c.web}}, c.budget)
		total := c.root + c.web
		for _, b := range blocks {
			text := b.Markdown()
			total += len(text) + markers
			if len(text)+markers > c.budget || len(b.Claims) == 0 || len(b.Claims)+b.LeftOut != 300 || !strings.Contains(text, fmt.Sprint(b.LeftOut, " more")) {
				t.Errorf("%+v: %s has %d bytes and %d claims, and leaves out %d", c, b.Path, len(text), len(b.Claims), b.LeftOut)
			}
		}
		if total > CodexBytes || !blocks[0].Claims[0].Pinned {
			t.Errorf("%+v: Codex is given %d bytes, starting with %q", c, total, blocks[0].Claims[0].Text)
		}
	}
}

func TestABlockThatFitsItsBudgetExactlyIsWhole(t *testing.T) {
	claims, files := []*review.Claim{claimFor("Components never fetch data", "web/**")}, []review.ExportFile{{Path: "AGENTS.md"}, {Path: "web/AGENTS.md"}}
	size := len(PlanExport(claims, files, 0)[1].Markdown()) + markerBytes
	for budget, want := range map[int]int{size: 0, size - 1: 1} {
		if got := PlanExport(claims, files, budget)[1].LeftOut; got != want {
			t.Errorf("a budget of %d for %d bytes leaves out %d", budget, size, got)
		}
	}
}

func TestWhatAPersonSaidIsNotExported(t *testing.T) {
	c := claimFor("Store timestamps in UTC")
	c.Evidence = []review.Evidence{{Quote: "I've told you before"}, {Path: "docs/time.md", Quote: "All in UTC"}}
	if text := (Block{Claims: []*review.Claim{c}}).Markdown(); strings.Contains(text, "told you") || !strings.Contains(text, "docs/time.md says: All in UTC") {
		t.Error(text)
	}
}

package server

import (
	"encoding/csv"
	"net/http"
	"strings"
	"testing"

	"hearsay/e2e/rig"
)

func TestTheDemoFillsEveryChartAndDigestSection(t *testing.T) {
	s := rig.Demo(t)
	v := rig.NewVisitor(t, s.URL)
	v.Post(s.PrintedLink(), nil).Want(http.StatusSeeOther)
	measures := v.Get("/insights").Want(http.StatusOK).Find(".measure")
	if measures.Length() != 14 {
		t.Fatalf("%d measures", measures.Length())
	}
	for _, m := range measures.EachIter() {
		key := m.AttrOr("id", "")
		if m.Find("svg .fill").Length() == 0 || m.Find(".unknown").Length() > 0 {
			t.Errorf("the chart of %s has gaps: %s", key, m.Text())
		}
		rows, err := csv.NewReader(strings.NewReader(v.Get("/insights/" + key + ".csv").Want(http.StatusOK).Body)).ReadAll()
		if listed := v.Get("/insights/" + key).Want(http.StatusOK).Find("tbody tr").Length(); err != nil || listed == 0 || listed != min(50, len(rows)-1) {
			t.Errorf("%s has %d rows on its page and %d lines of CSV: %v", key, listed, len(rows), err)
		}
	}
	if queue := v.Get("/queue").Find("#rows").Text(); !strings.Contains(queue, "Held") || strings.Contains(queue, "Observed again") {
		t.Errorf("the demo's queue should hold its story, and nothing left over from its history:\n%s", queue)
	}
	digest := v.Get("/digest").Want(http.StatusOK)
	wantIn(t, digest.Text(), "Waiting for you", "Open conflicts", "Unreviewed (", "Expiring within a week", "Misled this week", "Helped this week")
	for _, link := range digest.Find("main a").EachIter() {
		v.Get(link.AttrOr("href", "")).Want(http.StatusOK)
	}
}

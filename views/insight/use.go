package insight

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"hearsay/review/readmodel"
	"hearsay/views"
)

func served(c *readmodel.ClaimTally) int { return c.Served }

func eligible(c *readmodel.ClaimTally) int { return c.Served + c.Withheld }

func totals(l *readmodel.Stats) (all readmodel.WeekTally) {
	for _, w := range l.Weeks {
		all.Recalls, all.Writes = all.Recalls+w.Recalls, all.Writes+w.Writes
	}
	return all
}

func funnel(l *readmodel.Stats) Measure {
	matches, given := sum(l.Claims, eligible), sum(l.Claims, served)
	m := Measure{
		Key: "funnel", Title: "From eligible to helped",
		Definition: "Each case is one claim and one session. Eligible: a recall matched it. Served: it was given, and not kept back by the breaker or the budget. " +
			"The other steps are what sessions reported, each counted on its own. A step that no session reports is not measured.",
		Figure: percent(given, matches), Counts: outOf(given, matches) + " eligible matches were served", Sample: matches, Unit: "eligible case",
		Bars: []Bar{
			{Label: "Eligible", Size: 1, Value: views.Number(matches)},
			{Label: "Served", Size: ratio(given, matches), Value: views.Number(given)},
		},
		Columns: []string{"Eligible", "Served"},
		Rows: func() []Row {
			return claimRows(ranked(l.Claims, eligible), func(c *readmodel.ClaimTally) []string {
				return append(numbers(eligible(c), c.Served), numbers(c.Signals[:]...)...)
			})
		},
	}
	for i, signal := range readmodel.FunnelSignals {
		n := sum(l.Claims, func(c *readmodel.ClaimTally) int { return c.Signals[i] })
		bar := Bar{Label: strings.ToUpper(string(signal[:1])) + string(signal[1:]), Size: ratio(n, matches), Value: views.Number(n)}
		if n == 0 {
			bar.Unknown, bar.Value = true, "not measured"
		}
		m.Bars, m.Columns = append(m.Bars, bar), append(m.Columns, bar.Label)
	}
	return m.need(leastSample)
}

func actionRate(l *readmodel.Stats) Measure {
	acted := func(c *readmodel.ClaimTally) int { return c.Acted }
	n, given := sum(l.Claims, acted), sum(l.Claims, served)
	m := Measure{
		Key: "action", Title: "Action rate",
		Definition: "The share of deliveries that the session reported as followed or executed. Against the default are those whose writer said that a model would do otherwise unprompted; " +
			"the others are team-local knowledge. A session that reports nothing counts as not acting, so this is a floor.",
		Figure: percent(n, given), Counts: outOf(n, given) + " deliveries were acted on", Sample: given, Unit: "delivery",
		Columns: []string{"Against default", "Deliveries", "Acted on"},
		Rows: func() []Row {
			return claimRows(ranked(l.Claims, served), func(c *readmodel.ClaimTally) []string {
				return append([]string{strconv.FormatBool(c.AgainstDefault)}, numbers(c.Served, c.Acted)...)
			})
		},
	}
	for i, label := range []string{"Team-local", "Against the default"} {
		claims := where(l.Claims, func(c *readmodel.ClaimTally) bool { return c.AgainstDefault == (i == 1) })
		bar := share(label, sum(claims, acted), sum(claims, served))
		if sum(claims, served) < leastSample {
			bar.Unknown, bar.Value = true, "too few: "+outOf(sum(claims, acted), sum(claims, served))
		}
		m.Bars = append(m.Bars, bar)
	}
	if given > 0 && !slices.ContainsFunc(l.Claims, func(c *readmodel.ClaimTally) bool { return slices.Max(c.Signals[:]) > 0 }) {
		m.Lacking, m.Counts = "Not measured: no session reported what it did with a claim.", ""
	}
	return m.need(leastSample)
}

func sharing(l *readmodel.Stats) Measure {
	given := sum(l.Claims, served)
	people, agents := sum(l.Claims, func(c *readmodel.ClaimTally) int { return c.OtherPerson }), sum(l.Claims, func(c *readmodel.ClaimTally) int { return c.OtherAgent })
	return Measure{
		Key: "sharing", Title: "Deliveries written by someone else",
		Definition: "The share of deliveries whose claim came from another person, or from another of the reader's own agents. The rest a private notes file could have supplied.",
		Figure:     percent(people+agents, given), Counts: outOf(people+agents, given) + " deliveries came from another person or agent", Sample: given, Unit: "delivery",
		Bars: []Bar{
			share("Another person", people, given), share("The same person, another agent", agents, given),
			share("The same person and agent", given-people-agents, given),
		},
		Columns: []string{"Deliveries", "To another person", "To another agent of its author"},
		Rows: func() []Row {
			return claimRows(ranked(l.Claims, served), func(c *readmodel.ClaimTally) []string { return numbers(c.Served, c.OtherPerson, c.OtherAgent) })
		},
	}.need(leastSample)
}

func writesPerRead(l *readmodel.Stats) Measure {
	all := totals(l)
	m := Measure{
		Key: "writes", Title: "Writes per read",
		Definition: "Agents' new claims, confirmations and restatements, divided by their recalls, pushed or pulled, whether or not those found anything. The chart has each week.",
		Figure:     fmt.Sprintf("%.2f", ratio(all.Writes, all.Recalls)), Sample: all.Recalls, Unit: "recall",
		Counts: views.Count(all.Writes, "write") + " for " + views.Count(all.Recalls, "recall"),
		Weekly: true, OfWeeks: true, Columns: []string{"Week from", "Writes", "Recalls"},
		Rows: func() (rows []Row) {
			for _, w := range l.Weeks {
				rows = append(rows, Row{Cells: append([]string{w.Start.Format(time.DateOnly)}, numbers(w.Writes, w.Recalls)...)})
			}
			return rows
		},
	}
	var top float64
	for _, w := range l.Weeks {
		rate := ratio(w.Writes, w.Recalls)
		top = max(top, rate)
		m.Bars = append(m.Bars, Bar{
			Label: w.Start.Format("2 Jan"), Size: rate, Unknown: w.Recalls == 0,
			Value: fmt.Sprintf("%.2f · %s for %s", rate, views.Number(w.Writes), views.Number(w.Recalls)),
		})
	}
	m.Bars, m.Top = scaled(m.Bars), fmt.Sprintf("%.2f", top)
	return m.need(leastSample)
}

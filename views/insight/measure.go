// Package insight turns the log's counts into measures, and draws them. A measure's
// figure, chart and rows all come from the same tallies, so they agree.
package insight

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/views"
)

const (
	// leastSample is the fewest cases from which a rate or a median is drawn.
	leastSample = 5
	mostBars    = 6
)

// Measure is one question with its answer.
type Measure struct {
	Key, Title, Definition string
	// Figure is the answer in a word, and Counts the numbers that it is made of.
	Figure, Counts string
	// Sample counts the cases, each of which is a Unit.
	Sample int
	Unit   string
	// Lacking says why there is no figure and no chart, if there is none.
	Lacking string

	Bars []Bar
	// Weekly bars stand side by side, oldest first, under a line labelled Top.
	Weekly bool
	Top    string

	// Each row is a claim, followed by Columns, or with OfWeeks is Columns alone.
	OfWeeks bool
	Columns []string
	// Rows lists what is behind the figure.
	Rows func() []Row
}

// Bar is one value of a chart.
type Bar struct {
	// A bar is named by its Label, or by its Claim.
	Label string
	Claim review.ClaimID
	// Size is the bar's share of the chart, from 0 to 1, and Value the same in words.
	Size  float64
	Value string
	// Unknown bars are not drawn, so that they do not pass for zero.
	Unknown bool
}

// Row is a line of a table. If it has a Claim, that comes before the cells.
type Row struct {
	Claim review.ClaimID
	Cells []string
}

// All answers every question, in the page's order.
func All(l *readmodel.Stats) []Measure {
	return []Measure{
		reach(l), timeToRevocation(l), echoes(l), repeats(l), refutations(l), reviewWait(l),
		actionRate(l), sharing(l), funnel(l), writesPerRead(l),
	}
}

// need withholds the figure and the chart from a sample that is too small.
func (m Measure) need(least int) Measure {
	switch {
	case m.Lacking != "" || m.Sample >= least:
	case m.Sample == 0:
		m.Lacking = "No data in this period."
	default:
		m.Lacking = fmt.Sprintf("Too little data to draw: it takes %d cases.", least)
	}
	if m.Sample == 0 {
		m.Counts = ""
	}
	if m.Lacking != "" {
		m.Figure, m.Bars = "", nil
	}
	return m
}

func sum(claims []*readmodel.ClaimTally, of func(*readmodel.ClaimTally) int) (n int) {
	for _, c := range claims {
		n += of(c)
	}
	return n
}

func where(claims []*readmodel.ClaimTally, keep func(*readmodel.ClaimTally) bool) []*readmodel.ClaimTally {
	return slices.DeleteFunc(slices.Clone(claims), func(c *readmodel.ClaimTally) bool { return !keep(c) })
}

// ranked lists the claims with a weight, heaviest first.
func ranked(claims []*readmodel.ClaimTally, weight func(*readmodel.ClaimTally) int) []*readmodel.ClaimTally {
	claims = where(claims, func(c *readmodel.ClaimTally) bool { return weight(c) > 0 })
	slices.SortStableFunc(claims, func(a, b *readmodel.ClaimTally) int { return weight(b) - weight(a) })
	return claims
}

func claimRows(claims []*readmodel.ClaimTally, cells func(*readmodel.ClaimTally) []string) []Row {
	rows := make([]Row, len(claims))
	for i, c := range claims {
		rows[i] = Row{Claim: c.ID, Cells: cells(c)}
	}
	return rows
}

func numbers(values ...int) []string {
	cells := make([]string, len(values))
	for i, n := range values {
		cells[i] = strconv.Itoa(n)
	}
	return cells
}

func ratio[T int | time.Duration](part, whole T) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// percent never rounds some to none, or most to all.
func percent(part, whole int) string {
	switch share := 100 * ratio(part, whole); {
	case share > 0 && share < 1:
		return "<1%"
	case share > 99 && share < 100:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", share)
	}
}

// median is the middle value, or the mean of the middle two.
func median[T float64 | time.Duration](claims []*readmodel.ClaimTally, of func(*readmodel.ClaimTally) T) T {
	values := make([]T, len(claims))
	for i, c := range claims {
		values[i] = of(c)
	}
	if slices.Sort(values); len(values) == 0 {
		return 0
	}
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// scaled stretches the bars so that the longest fills the chart.
func scaled(bars []Bar) []Bar {
	var longest float64
	for _, b := range bars {
		longest = max(longest, b.Size)
	}
	for i := range bars {
		if longest > 0 {
			bars[i].Size /= longest
		}
	}
	return bars
}

func hours(d time.Duration) string { return strconv.FormatFloat(d.Hours(), 'f', 2, 64) }

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// span keeps to hours for longer than a page does, so that 47 hours is not "1 day".
func span(d time.Duration) string {
	if d >= time.Hour && d < review.Days(4) {
		return views.Count(int(d/time.Hour), "hour")
	}
	return views.Span(d)
}

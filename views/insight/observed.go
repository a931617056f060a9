package insight

import (
	"fmt"
	"time"

	"hearsay/review/deadend"
	"hearsay/review/readmodel"
	"hearsay/views"
)

// Observed answers the questions that rest on what hooks saw, and on no agent's word.
func Observed(o *readmodel.Observed) []Measure {
	return []Measure{repeatedFailures(o), lessonsMet(o), recovery(o), commandsStopped(o)}
}

type week = readmodel.ObservedWeek

func total(o *readmodel.Observed, of func(week) int) (n int) {
	for _, w := range o.Weeks {
		n += of(w)
	}
	return n
}

func weekRows(o *readmodel.Observed, cells func(week) []string) func() []Row {
	return func() (rows []Row) {
		for _, w := range o.Weeks {
			rows = append(rows, Row{Cells: append([]string{w.Start.Format(time.DateOnly)}, cells(w)...)})
		}
		return rows
	}
}

// weekly charts a count for each week.
func (m Measure) weekly(o *readmodel.Observed, of func(week) int) Measure {
	top := 0
	for _, w := range o.Weeks {
		top = max(top, of(w))
		m.Bars = append(m.Bars, Bar{Label: w.Start.Format("2 Jan"), Size: float64(of(w)), Value: views.Number(of(w))})
	}
	m.Weekly, m.Bars, m.Top = true, scaled(m.Bars), views.Number(top)
	return m
}

func repeatsOf(w week) int { return w.Repeats }

func repeatedFailures(o *readmodel.Observed) Measure {
	n := total(o, repeatsOf)
	return Measure{
		Key: "failures", Title: "Repeated failures",
		Definition: "Sessions that hit an error which an earlier session had hit in the same repository, once for each error. The chart has each week.",
		Figure:     views.Number(n), Counts: views.Number(o.Weeks[len(o.Weeks)-1].Repeats) + " in the last 7 days", Sample: n, Unit: "repeated failure",
		OfWeeks: true, Columns: []string{"Week from", "Repeated failures"}, Rows: weekRows(o, func(w week) []string { return numbers(w.Repeats) }),
	}.weekly(o, repeatsOf).need(1)
}

func lessonsMet(o *readmodel.Observed) Measure {
	n, met := total(o, repeatsOf), total(o, func(w week) int { return w.Met })
	return Measure{
		Key: "lessons", Title: "Repeated failures that met a lesson",
		Definition: "The share of repeated failures at which the session was given a claim about that error, or already had one.",
		Figure:     percent(met, n), Counts: outOf(met, n) + " met a lesson", Sample: n, Unit: "repeated failure",
		Bars:    []Bar{share("Met a lesson", met, n), share("Met none", n-met, n)},
		OfWeeks: true, Columns: []string{"Week from", "Repeated failures", "Met a lesson"}, Rows: weekRows(o, func(w week) []string { return numbers(w.Repeats, w.Met) }),
	}.need(leastSample)
}

func recovery(o *readmodel.Observed) Measure {
	with, without := o.Recoveries.With, o.Recoveries.Without
	steps := func(r deadend.Recoveries) float64 { return ratio(r.Steps, r.Count) }
	minutes := func(r deadend.Recoveries) float64 { return ratio(r.Seconds, r.Count) / 60 }
	m := Measure{
		Key: "recovery", Title: "Recovery, with and without a lesson",
		Definition: "The mean commands and edits, and minutes, from a failure until the same job passed, for errors that several sessions hit. " +
			"This is no controlled trial: errors with a lesson differ from those without, and a session that gave up is not counted.",
		Counts: views.Number(with.Count) + " with a lesson, " + views.Number(without.Count) + " without", Sample: with.Count + without.Count, Unit: "recovery",
		OfWeeks: true, Columns: []string{"Week from", "With a lesson", "Their steps", "Their seconds", "Without one", "Steps without", "Seconds without"},
		Rows: weekRows(o, func(w week) []string {
			a, b := w.Recoveries.With, w.Recoveries.Without
			return numbers(a.Count, a.Steps, a.Seconds, b.Count, b.Steps, b.Seconds)
		}),
	}
	if min(with.Count, without.Count) >= leastSample {
		m.Figure = fmt.Sprintf("%.1f against %.1f steps", steps(with), steps(without))
	}
	for _, unit := range []struct {
		name string
		mean func(deadend.Recoveries) float64
	}{{"Steps", steps}, {"Minutes", minutes}} {
		bar := func(label string, r deadend.Recoveries) Bar {
			if r.Count < leastSample {
				return Bar{Label: unit.name + label, Unknown: true, Value: "too few: " + views.Number(r.Count)}
			}
			return Bar{Label: unit.name + label, Size: unit.mean(r), Value: fmt.Sprintf("%.1f", unit.mean(r))}
		}
		m.Bars = append(m.Bars, scaled([]Bar{bar(" with a lesson", with), bar(" without", without)})...)
	}
	return m.need(leastSample)
}

func commandsStopped(o *readmodel.Observed) Measure {
	stopped := func(w week) int { return w.Stopped }
	n, insisted := total(o, stopped), total(o, func(w week) int { return w.Insisted })
	return Measure{
		Key: "stopped", Title: "Commands stopped",
		Definition: "Commands that a guard refused before they ran. The agent insisted if it later ran a command that the same claim guards, and otherwise changed course.",
		Figure:     views.Number(n), Counts: views.Number(n-insisted) + " changed course, " + views.Number(insisted) + " insisted", Sample: n, Unit: "stopped command",
		OfWeeks: true, Columns: []string{"Week from", "Stopped", "Insisted"}, Rows: weekRows(o, func(w week) []string { return numbers(w.Stopped, w.Insisted) }),
	}.weekly(o, stopped).need(1)
}

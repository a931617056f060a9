package main

import (
	"errors"
	"fmt"
	"io"

	"hearsay/review/match"
	"hearsay/review/search"
)

type label string

const (
	contradiction label = "contradiction"
	duplicate     label = "duplicate"
	compatible    label = "compatible"
)

type pair struct {
	A, B  string
	Label label
}

func (p pair) check() error {
	if p.A == "" || p.B == "" || p.Label != contradiction && p.Label != duplicate && p.Label != compatible {
		return errors.New(`a pair needs "a", "b" and a "label" of contradiction, duplicate or compatible`)
	}
	return nil
}

type claim struct{ ID, Repo, Heading, Text string }

func (c claim) check() error {
	if c.ID == "" || c.Repo == "" || c.Text == "" {
		return errors.New(`a claim needs "id", "repo" and "text"`)
	}
	return nil
}

// imported is the claim as an import words it.
func (c claim) imported() string {
	if c.Heading == "" {
		return c.Text
	}
	return c.Heading + ": " + c.Text
}

func parse(text string) *match.Form { return match.Parse(match.Statement{Text: text}) }

func isConflict(r match.Relation) bool { return r == match.Suspected || r == match.Definite }

func measureMatching(r *run) ([]figure, error) {
	return append(measurePairs(r.data.pairs, r.mistakes), measureFalseConflicts(r.data.claims, r.mistakes)...), nil
}

func measurePairs(pairs []pair, mistakes io.Writer) []figure {
	var found, right, wronglyMerged, merged, noticed share
	for _, p := range pairs {
		rel := match.Compare(parse(p.A), parse(p.B))
		if p.Label == contradiction {
			found.count(isConflict(rel))
		}
		if isConflict(rel) {
			right.count(p.Label == contradiction)
		}
		if p.Label == duplicate {
			merged.count(rel == match.Same)
			noticed.count(rel == match.Same || rel == match.Alike)
		} else {
			wronglyMerged.count(rel == match.Same)
		}
		if isConflict(rel) != (p.Label == contradiction) || rel == match.Same && p.Label != duplicate {
			_, _ = fmt.Fprintf(mistakes, "%s taken as %s\n\t%s\n\t%s\n", p.Label, rel, p.A, p.B)
		}
	}
	return []figure{
		found.atLeast("contradictions found", 75),
		right.atLeast("precision of contradictions", 90),
		{name: "other pairs merged", value: wronglyMerged.String(), target: "none", met: wronglyMerged.part == 0},
		{name: "duplicates merged", value: merged.String()},
		{name: "duplicates merged or alike", value: noticed.String()},
	}
}

// measureFalseConflicts counts conflicts among claims that all hold at once.
func measureFalseConflicts(claims []claim, mistakes io.Writer) []figure {
	per100 := func(name string, wording func(claim) string) figure {
		n := countConflicts(claims, wording, mistakes)
		rate := 100 * float64(n) / float64(len(claims))
		return figure{name: name, value: fmt.Sprintf("%.2f (%d/%d)", rate, n, len(claims)), target: "at most 1.5", met: rate <= 1.5}
	}
	return []figure{
		per100("false conflicts per 100 claims", func(c claim) string { return c.Text }),
		per100("the same, with headings", claim.imported),
	}
}

// countConflicts writes the claims one by one, as the write path does: each is
// compared with its nearest neighbours in its repository, and a repeat is not stored.
func countConflicts(claims []claim, wording func(claim) string, mistakes io.Writer) int {
	const neighbours = 30
	index := search.New()
	texts, forms := map[string]string{}, map[string]*match.Form{}
	conflicts := 0
	for _, c := range claims {
		text, partitions := wording(c), []search.Partition{search.Partition(c.Repo)}
		form, repeat := parse(text), false
		for _, hit := range index.Similar(text, partitions, neighbours) {
			rel := match.Compare(form, forms[hit.ID])
			repeat = repeat || rel == match.Same
			if isConflict(rel) {
				conflicts++
				_, _ = fmt.Fprintf(mistakes, "false conflict\n\t%s\n\t%s\n", texts[hit.ID], text)
			}
		}
		if !repeat {
			texts[c.ID], forms[c.ID] = text, form
			index.Put(search.Doc{ID: c.ID, Partitions: partitions, Text: text})
		}
	}
	return conflicts
}

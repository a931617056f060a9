package main

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"hearsay/review/search"
)

type query struct {
	ID, Repo, Query string
	Relevant        []string
}

func (q query) check() error {
	if q.Repo == "" || q.Query == "" {
		return errors.New(`a query needs "repo" and "query"`)
	}
	return nil
}

const (
	depth  = 10 // of nDCG
	pushed = 5  // claims that count as carried by a push
)

// A tally is how one engine did on some queries.
type tally struct {
	gain            float64
	silent, carried share
}

func (t *tally) count(q query, ranked, push []string) {
	if len(q.Relevant) == 0 {
		t.silent.count(len(push) == 0)
		return
	}
	t.gain += ndcg(ranked, q.Relevant)
	t.carried.count(carries(push, q))
}

func (t *tally) ndcg() float64 { return t.gain / float64(max(t.carried.whole, 1)) }

func carries(push []string, q query) bool {
	return slices.ContainsFunc(push[:min(len(push), pushed)], func(id string) bool { return slices.Contains(q.Relevant, id) })
}

func ndcg(ranked, relevant []string) float64 {
	var got, ideal float64
	for i := range depth {
		gain := 1 / math.Log2(float64(i+2))
		if i < len(ranked) && slices.Contains(relevant, ranked[i]) {
			got += gain
		}
		if i < len(relevant) {
			ideal += gain
		}
	}
	return got / ideal
}

// A contest is both engines on the same queries.
type contest struct{ ours, baseline tally }

func (c *contest) ranking(name string) figure {
	ours, baseline := c.ours.ndcg(), c.baseline.ndcg()
	return figure{name: name, value: fmt.Sprintf("%.3f (%.2fx)", ours, ours/baseline), baseline: fmt.Sprintf("%.3f", baseline)}
}

func measureQueries(r *run) ([]figure, error) {
	claims, queries, mistakes := r.data.claims, r.data.queries, r.mistakes
	baseline, err := newFTS(claims)
	if err != nil {
		return nil, fmt.Errorf("build the FTS5 baseline: %w", err)
	}
	defer baseline.close()
	index := search.New()
	for _, c := range claims {
		index.Put(search.Doc{ID: c.ID, Partitions: []search.Partition{search.Partition(c.Repo)}, Text: c.imported()})
	}

	var all contest
	byRepo := map[string]*contest{}
	for _, q := range queries {
		theirs, err := baseline.search(q)
		if err != nil {
			return nil, fmt.Errorf("query %s: %w", q.ID, err)
		}
		if byRepo[q.Repo] == nil {
			byRepo[q.Repo] = &contest{}
		}
		ranked, push := ask(index, q, false), ask(index, q, true)
		for _, c := range []*contest{&all, byRepo[q.Repo]} {
			c.ours.count(q, ranked, push)
			c.baseline.count(q, theirs, theirs)
		}
		if len(q.Relevant) == 0 && len(push) > 0 || len(q.Relevant) > 0 && !carries(push, q) {
			_, _ = fmt.Fprintf(mistakes, "%s %q\n\twanted %v\n\tpushed %v\n\tranked %v\n", q.ID, q.Query, q.Relevant, push, ranked)
		}
	}
	return relevanceFigures(&all, byRepo), nil
}

func relevanceFigures(all *contest, byRepo map[string]*contest) []figure {
	ranking := all.ranking("nDCG@10")
	ranking.target, ranking.met = "at least 1.05x", all.ours.ndcg() > 0 && all.ours.ndcg() >= 1.05*all.baseline.ndcg()
	figures := []figure{ranking}
	for _, repo := range slices.Sorted(maps.Keys(byRepo)) {
		figures = append(figures, byRepo[repo].ranking("  "+repo))
	}
	silent := all.ours.silent.atLeast("push silent when nothing applies", 80)
	carried := all.ours.carried.atLeast("push carries a right claim", 40)
	silent.baseline, carried.baseline = all.baseline.silent.String(), all.baseline.carried.String()
	return append(figures, silent, carried)
}

func ask(index *search.Index, q query, push bool) []string {
	var ids []string
	for _, hit := range index.Search(search.Query{Text: q.Query, Partitions: []search.Partition{search.Partition(q.Repo)}, Limit: depth, Push: push}) {
		ids = append(ids, hit.ID)
	}
	return ids
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"hearsay/review"
	"hearsay/web/wire"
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
	depth  = 10               // of nDCG
	pushed = review.MaxPushed // claims that count as carried by a push
)

// A tally is how one engine did on some queries.
type tally struct {
	gain                   float64
	silent, empty, carried share
}

func (t *tally) count(q query, ranked, push []string) {
	if len(q.Relevant) == 0 {
		t.silent.count(len(push) == 0)
		t.empty.count(len(ranked) == 0)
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

func (c *contest) figures() []figure {
	ours, baseline := c.ours.ndcg(), c.baseline.ndcg()
	ranking := figure{
		name: "nDCG@10", value: fmt.Sprintf("%.3f (%.2fx)", ours, ours/baseline), baseline: fmt.Sprintf("%.3f", baseline),
		target: "at least 1.2x", met: ours > 0 && ours >= 1.2*baseline,
	}
	carried := c.ours.carried.atLeast("push carries a right claim", 40)
	carried.baseline = c.baseline.carried.String()
	if c.ours.silent.whole == 0 {
		return []figure{ranking, carried}
	}
	silent := c.ours.silent.atLeast("push silent when nothing applies", 80)
	silent.baseline = c.baseline.silent.String()
	return []figure{ranking, carried, silent, {name: "pull empty when nothing applies", value: c.ours.empty.String()}}
}

func measureQueries(r *run) ([]figure, error) {
	baseline, err := newFTS(r.data.claims)
	if err != nil {
		return nil, fmt.Errorf("build the FTS5 baseline: %w", err)
	}
	defer baseline.close()
	return r.withAndWithout(func(s *server) ([]figure, error) {
		labels, err := s.writeQueried(r.data)
		if err != nil {
			return nil, err
		}
		var all contest
		for _, q := range r.data.queries {
			theirs, theirErr := baseline.search(q)
			ranked, pullErr := s.labelsOf(q, review.TriggerPull, labels)
			push, pushErr := s.labelsOf(q, review.TriggerPrompt, labels)
			if err := errors.Join(theirErr, pullErr, pushErr); err != nil {
				return nil, fmt.Errorf("query %s: %w", q.ID, err)
			}
			all.ours.count(q, ranked, push)
			all.baseline.count(q, theirs, theirs)
			if len(q.Relevant) == 0 && len(push) > 0 || len(q.Relevant) > 0 && !carries(push, q) {
				_, _ = fmt.Fprintf(r.mistakes, "%s %q\n\twanted %v\n\tpushed %v\n\tranked %v\n", q.ID, q.Query, q.Relevant, push, ranked)
			}
		}
		return all.figures(), nil
	})
}

// writeQueried writes the claims of the repositories that have queries, and
// returns the id that the data gives each.
func (s *server) writeQueried(d *dataset) (map[review.ClaimID]string, error) {
	labels := map[review.ClaimID]string{}
	for _, c := range d.claims {
		if !slices.ContainsFunc(d.queries, func(q query) bool { return q.Repo == c.Repo }) {
			continue
		}
		session, err := s.begin(author, c.Repo)
		if err != nil {
			return nil, err
		}
		written, err := session.write(wire.ClaimBody{Text: review.Clip(c.imported(), 2000)})
		if err != nil {
			return nil, err
		}
		labels[written.Claim.ID] = cmp.Or(labels[written.Claim.ID], c.ID)
	}
	return labels, s.awaitModel()
}

func (s *server) labelsOf(q query, trigger review.Trigger, labels map[review.ClaimID]string) (ids []string, err error) {
	got, err := s.ask(q.Repo, q.Query, trigger)
	for _, c := range got.Claims {
		ids = append(ids, labels[c.ID])
	}
	return ids, err
}

package search

import "slices"

type candidate struct {
	entry *entry
	score float32
	// With a model, the score is made of these.
	words, closeness float32
}

// before is a total order: the higher score, then the newer document.
func (c candidate) before(o candidate) bool {
	if c.score != o.score {
		return c.score > o.score
	}
	return c.entry.order > o.entry.order
}

// A selection keeps the best candidates offered. Once full it is a heap with the worst on top.
type selection struct {
	items []candidate
	limit int     // not above zero: keep all
	floor float32 // no lower score can get in
}

func (s *selection) reset(limit int) { *s = selection{items: s.items[:0], limit: limit} }

func (s *selection) full() bool { return s.limit > 0 && len(s.items) == s.limit }

func (s *selection) wants(c candidate) bool { return !s.full() || c.before(s.items[0]) }

// add takes a candidate that the selection wants.
func (s *selection) add(c candidate) {
	if s.full() {
		s.items[0] = c
		s.sink(0)
	} else {
		if s.items = append(s.items, c); !s.full() {
			return
		}
		for i := len(s.items) / 2; i >= 0; i-- {
			s.sink(i)
		}
	}
	s.floor = s.items[0].score
}

func (s *selection) sink(i int) {
	items := s.items
	for child := 2*i + 1; child < len(items); i, child = child, 2*child+1 {
		if child+1 < len(items) && items[child].before(items[child+1]) {
			child++
		}
		if !items[i].before(items[child]) {
			return
		}
		items[i], items[child] = items[child], items[i]
	}
}

// sort ends the offering.
func (s *selection) sort() {
	slices.SortFunc(s.items, func(a, b candidate) int {
		if a.before(b) {
			return -1
		}
		return 1
	})
}

func (s *selection) hits(limit int) []Hit {
	s.sort()
	n := len(s.items)
	if n == 0 {
		return nil
	}
	if limit > 0 {
		n = min(n, limit)
	}
	hits := make([]Hit, n)
	for i := range hits {
		hits[i] = Hit{s.items[i].entry.id, float64(s.items[i].score)}
	}
	return hits
}

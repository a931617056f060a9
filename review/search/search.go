package search

import (
	"slices"
	"unique"

	"hearsay/review/internal/words"
)

// A Query asks some partitions for their best documents.
type Query struct {
	Text       string
	Paths      []string // files being worked on: a hint for ranking
	Partitions []Partition
	Require    [][]string // a document needs one tag of each group
	Limit      int        // zero means no limit
	Push       bool       // keep only matches strong enough to push unasked
	// Meaning is what a model made of the text's Passages. Without it the search goes by words.
	Meaning *Meaning
	// EveryMatch keeps each document that shares a word, as a search box does.
	EveryMatch bool
}

// A Hit is a document that was found. Scores compare only within one result.
type Hit struct {
	ID    string
	Score float64
}

// Search returns the best documents first, each once, the newer first among
// equals. Statistics come only from the partitions asked for. Unless it is a push,
// a blank query lists the most recently added documents, and one made only of
// stop words and symbols finds the documents that hold them all.
func (x *Index) Search(q Query) []Hit {
	passages := Passages(q.Text)
	if len(passages) == 1 || q.Meaning != nil {
		return x.search(q)
	}
	// The words of a paste would drown those of the request beside it.
	var lists [][]Hit
	for _, passage := range passages {
		part := q
		part.Text, part.Push = passage, true
		lists = append(lists, x.search(part))
	}
	return interleave(append(lists, x.search(q)), q.Limit)
}

func (x *Index) search(q Query) []Hit {
	r := newRanking(q.Text)
	defer r.release()
	r.require(q.Require)
	r.widen()

	x.mu.RLock()
	defer x.mu.RUnlock()
	r.open(x, q.Partitions)
	r.widenForeign(q.Text)
	r.hint(q.Paths)
	if r.asked == 0 && !q.Push {
		r.best.reset(q.Limit)
		r.offerAll(func(e *entry) (float32, bool) { return 0, e.marks.holds(&r.marks) })
		return r.best.hits(q.Limit)
	}
	if q.Limit > 0 {
		r.best.reset(max(q.Limit, shortlist))
	}
	if r.score(&q); q.Meaning != nil {
		r.refineFused(q)
	} else {
		r.refine(q)
	}
	return r.best.hits(q.Limit)
}

func (r *ranking) require(groups [][]string) {
	for _, group := range groups {
		r.required = append(r.required, handles(group))
	}
}

func (r *ranking) admits(e *entry) bool {
	for _, group := range r.required {
		if !slices.ContainsFunc(e.tags, func(tag unique.Handle[string]) bool {
			return slices.Contains(group, tag)
		}) {
			return false
		}
	}
	return true
}

// evidence is how much sharing a term says, before any statistics.
func evidence(t words.Term) float32 {
	if t.Class() == words.Content {
		return 1
	}
	return 0.35
}

// ByPaths lists the documents on the query's partitions whose paths are accepted,
// the newest first. The query's words and limit play no part.
func (x *Index) ByPaths(q Query, accept func(globs []string) bool) []Hit {
	r := newRanking("")
	defer r.release()
	r.require(q.Require)

	x.mu.RLock()
	defer x.mu.RUnlock()
	r.open(x, q.Partitions)
	r.offerAll(func(e *entry) (float32, bool) { return 0, e.paths != nil && accept(*e.paths) })
	return r.best.hits(0)
}

package search

import (
	"math"
	"math/bits"
	"slices"
	"sync"
	"unique"

	"hearsay/review/internal/words"
)

// BM25's parameters. Claims are all short, so length counts for less than in the textbook.
const (
	k1 = 1.2
	b  = 0.5
)

// A ranking is the working memory of one search. Rankings are pooled, so that
// a search allocates little but its result.
type ranking struct {
	analyzer
	query      []queryTerm // each term once
	asked      int         // how many of them come from the text
	finding    int         // how many can find a document: those and their related words
	docs       float32     // on the partitions
	size       float32     // the evidence in the whole text
	table      []int32     // open addressing: 1 + a position in query
	required   [][]unique.Handle[string]
	partitions []*partition
	lists      []list // by partition, then by query term
	scores     []float32
	best       selection
	visit      int32
}

type queryTerm struct {
	term    words.Term
	at      int32   // where it first stands in the text
	count   int32   // how often
	docs    uint32  // how many documents hold it
	weight  float32 // in BM25
	rarity  float32 // as evidence for a push, from 0 to 1
	source  int32   // for a related word, 1 + the position of the text's word that led to it
	visited int32   // the last document it was seen in
	left    int32   // occurrences not yet matched in that document
}

var rankings = sync.Pool{New: func() any { return new(ranking) }}

func newRanking(text string) *ranking {
	r := rankings.Get().(*ranking)
	r.reset()
	r.query, r.size, r.visit = r.query[:0], 0, 0
	r.best.reset(0)
	r.add(text)
	r.table = zeroed(r.table, 1<<bits.Len(uint(4*(len(r.terms)+2*maxHints))))
	var at int32
	for _, t := range r.terms {
		r.insert(t, at).count++
		r.size += evidence(t)
		if t.Class() != words.Compound {
			at++
		}
	}
	r.asked, r.finding = len(r.query), len(r.query)
	return r
}

// release drops what would keep removed documents alive.
func (r *ranking) release() {
	clear(r.partitions)
	clear(r.best.items)
	r.partitions, r.required = r.partitions[:0], nil
	rankings.Put(r)
}

func zeroed[T any](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}

// maxHints bounds the related words, and the terms taken from Query.Paths.
const maxHints = 32

// widen adds words related to the text's, which find a document but count for less.
func (r *ranking) widen() {
	for i := range r.asked {
		for _, t := range words.Related(r.query[i].term) {
			if len(r.query) < r.asked+maxHints {
				if qt := r.insert(t, -1); qt.count == 0 {
					qt.source = int32(i + 1)
				}
			}
		}
	}
	r.finding = len(r.query)
}

// standIn is what a related word counts for when no document has the word itself.
const standIn = 0.8

// standsInFor returns the word of the text that qt is related to, if no document holds it.
func (r *ranking) standsInFor(qt *queryTerm) *queryTerm {
	if qt.source == 0 || r.query[qt.source-1].docs > 0 {
		return nil
	}
	return &r.query[qt.source-1]
}

// hint adds the words of the paths as terms that lift a document but cannot find one.
func (r *ranking) hint(paths []string) {
	marks := r.marks
	for _, path := range paths[:min(len(paths), maxHints)] {
		r.terms = r.terms[:0]
		r.add(path)
		for _, t := range r.terms[:min(len(r.terms), r.finding+maxHints-len(r.query))] {
			r.insert(t, -1)
		}
	}
	r.marks = marks
}

func (r *ranking) probe(t words.Term) *int32 {
	mask := uint32(len(r.table) - 1)
	for i := uint32(t) >> 2; ; i++ {
		if cell := &r.table[i&mask]; *cell == 0 || r.query[*cell-1].term == t {
			return cell
		}
	}
}

func (r *ranking) insert(t words.Term, at int32) *queryTerm {
	cell := r.probe(t)
	if *cell == 0 {
		r.query = append(r.query, queryTerm{term: t, at: at})
		*cell = int32(len(r.query))
	}
	return &r.query[*cell-1]
}

func (r *ranking) find(t words.Term) *queryTerm {
	if cell := *r.probe(t); cell > 0 {
		return &r.query[cell-1]
	}
	return nil
}

func (r *ranking) open(x *Index, names []Partition) {
	for _, name := range names {
		if s := x.partitions[name]; s != nil && !slices.Contains(r.partitions, s) {
			r.partitions = append(r.partitions, s)
		}
	}
}

// offers reports whether s is the first of e's partitions to be asked. Only that
// one offers it, so that no document is found twice.
func (r *ranking) offers(s *partition, e *entry) bool {
	for i := range len(e.places) - 1 {
		p := e.places[i]
		if p.partition == s {
			break
		}
		if slices.Contains(r.partitions, p.partition) {
			return false
		}
	}
	return r.admits(e)
}

// offerAll goes through every document, the newest first as far as slots tell.
func (r *ranking) offerAll(score func(*entry) (float32, bool)) {
	for _, s := range r.partitions {
		for _, e := range slices.Backward(s.entries) {
			if e == nil {
				continue
			}
			if points, ok := score(e); ok && r.best.wants(candidate{entry: e, score: points}) && r.offers(s, e) {
				r.best.add(candidate{entry: e, score: points})
			}
		}
	}
}

// weigh looks up each term on each partition and returns the mean document length.
func (r *ranking) weigh() float32 {
	var docs, length float64
	r.lists = r.lists[:0]
	for _, s := range r.partitions {
		docs, length = docs+float64(s.size()), length+s.length
		for i := range r.query {
			l := s.lists[r.query[i].term]
			r.query[i].docs += l.n
			r.lists = append(r.lists, l)
		}
	}
	// A few documents say little about which words are rare, so pretend to
	// have seen some more that hold none of the query's.
	const unseen = 20
	// A word in every claim is still what they are about.
	const leastRarity = 0.33
	r.docs = float32(docs)
	rarest := math.Log((docs + unseen) / 1.5)
	for i := range r.query {
		qt := &r.query[i]
		idf := math.Log((docs + unseen) / (float64(max(qt.docs, 1)) + 0.5))
		qt.rarity = float32(max(idf/rarest, leastRarity)) * evidence(qt.term)
		qt.weight = float32(idf) * r.emphasis(qt)
	}
	return float32(max(length, 1) / max(docs, 1))
}

// emphasis is a term's weight in the query, apart from its rarity.
func (r *ranking) emphasis(qt *queryTerm) float32 {
	const hinted, related, weak = 0.3, 0.4, 0.5
	switch {
	case r.standsInFor(qt) != nil:
		return standIn * evidence(qt.term)
	case qt.source > 0:
		return related * evidence(qt.term)
	case qt.count == 0:
		return hinted * evidence(qt.term)
	}
	repeated := 2 * float32(qt.count) / float32(qt.count+1)
	if qt.term.Class() != words.Content {
		return weak * repeated
	}
	return repeated
}

// score offers every document that holds a term of the text, with its BM25
// score. With a meaning it offers those that are close to that, too.
func (r *ranking) score(q *Query) {
	perLength := k1 * b * fullWeight / r.weigh()
	const base = k1 * (1 - b) * fullWeight
	for n, s := range r.partitions {
		r.scores = zeroed(r.scores, len(s.entries))
		scores, lengths := r.scores, s.lengths
		for i, l := range r.lists[n*len(r.query):][:len(r.query)] {
			weight, isHint := r.query[i].weight*(k1+1), i >= r.finding
			for _, p := range s.at(l) {
				if slot := p.slot(); !isHint || scores[slot] > 0 {
					f := float32(p.frequency())
					scores[slot] += weight * f / (f + base + perLength*lengths[slot])
				}
			}
		}
		if q.Meaning != nil {
			r.offerFused(s, q)
		} else {
			r.offerScores(s)
		}
	}
}

// offerScores offers the documents of a partition that have scored.
func (r *ranking) offerScores(s *partition) {
	for slot, score := range slices.Backward(r.scores) {
		if score < r.best.floor {
			continue
		}
		if c := (candidate{entry: s.entries[slot], score: score}); score > 0 && r.best.wants(c) && r.offers(s, c.entry) {
			r.best.add(c)
		}
	}
}

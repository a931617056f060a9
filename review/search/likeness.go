package search

import (
	"cmp"
	"math"
	"slices"

	"hearsay/review/internal/words"
)

// A Comparison asks how like one document the others are.
type Comparison struct {
	Doc Doc
	// Groups each give their best Limit documents, so that none crowds out another.
	// Rarity is judged over them all.
	Groups [][]Partition
	Limit  int
	// Only, if set, names the documents to compare, in place of a search.
	Only []string
	// Text is the vector of a new document's text. One that is in the index has its own.
	Text Vector
}

// statementShare is what the likeness of the two texts alone counts for. It
// finds a statement that is repeated with another reason and other evidence.
const statementShare = 0.7

// Like returns the documents most like another, the most alike first. A score
// is the cosine of the two documents' terms, weighted by rarity, so it lies
// between 0 and 1 and compares across results. A model moves it by how close it finds the texts.
func (x *Index) Like(q Comparison) []Hit {
	r := newRanking("")
	defer r.release()
	q.Doc.Partitions = slices.Concat(q.Groups...)
	own := r.entry(q.Doc)

	x.mu.RLock()
	defer x.mu.RUnlock()
	r.open(x, q.Doc.Partitions)
	w := termWeights{partitions: r.partitions, rarities: map[words.Term]float32{}}
	asked, statement := w.vector(own, len(own.terms), nil), w.vector(own, int(own.textEnd), nil)

	if e := x.entries[q.Doc.ID]; q.Text == nil && e != nil && e.source == own.source {
		q.Text = x.textVector(e)
	}
	var found []*entry
	for _, id := range q.Only {
		if e := x.entries[id]; e != nil && slices.ContainsFunc(e.places, func(p place) bool { return slices.Contains(r.partitions, p.partition) }) {
			found = append(found, e)
		}
	}
	for i := 0; q.Only == nil && i < len(q.Groups); i++ {
		found = append(found, r.sharingRareTerms(x, q.Groups[i], asked, q.Limit+1)...)
		found = append(found, r.closestTexts(x, q.Groups[i], q.Text, q.Limit+1)...)
	}
	r.best.reset(0)
	var other []weightedTerm
	for i, e := range found {
		if e.id != q.Doc.ID && !slices.Contains(found[:i], e) {
			other = w.vector(e, len(e.terms), other[:0])
			whole := cosine(asked, other)
			other = w.vector(e, int(e.textEnd), other[:0])
			r.best.add(candidate{entry: e, score: x.withMeaning(max(whole, statementShare*cosine(statement, other)), q.Text, e)})
		}
	}
	return r.best.hits(0)
}

// sharingRareTerms estimates likeness from the heaviest terms, which is quick as their lists are short.
func (r *ranking) sharingRareTerms(x *Index, group []Partition, asked []weightedTerm, limit int) []*entry {
	const mostTerms = 20
	heaviest := slices.SortedFunc(slices.Values(asked), func(a, b weightedTerm) int { return cmp.Compare(b.weight, a.weight) })
	r.best.reset(limit)
	for _, name := range group {
		s := x.partitions[name]
		if s == nil {
			continue
		}
		r.scores = zeroed(r.scores, len(s.entries))
		for i, used := 0, 0; i < len(heaviest) && used < mostTerms; i++ {
			postings := s.at(s.lists[heaviest[i].term])
			used += min(1, len(postings))
			for _, p := range postings {
				r.scores[p.slot()] += heaviest[i].weight * heaviest[i].weight
			}
		}
		for slot, shared := range r.scores {
			if shared == 0 {
				continue
			}
			if c := (candidate{entry: s.entries[slot], score: shared / float32(math.Sqrt(float64(s.lengths[slot]+10)))}); r.best.wants(c) {
				r.best.add(c)
			}
		}
	}
	found := make([]*entry, len(r.best.items))
	for i, c := range r.best.items {
		found[i] = c.entry
	}
	return found
}

type weightedTerm struct {
	term   words.Term
	weight float32
}

// termWeights judges rarity on some partitions.
type termWeights struct {
	partitions []*partition
	rarities   map[words.Term]float32
}

// rarity counts a few documents that are not there, so that a nearly empty
// store weighs words as a fuller one would.
func (w termWeights) rarity(t words.Term) float32 {
	const unseenDocs, unseenHolders = 100, 2
	rarity, known := w.rarities[t]
	if !known {
		docs, holders := unseenDocs, unseenHolders
		for _, s := range w.partitions {
			docs, holders = docs+s.size(), holders+int(s.lists[t].n)
		}
		rarity = evidence(t) * float32(math.Log(float64(docs)/float64(holders)))
		w.rarities[t] = rarity
	}
	return rarity
}

// vector appends an entry's first n terms, each once and in order of term.
func (w termWeights) vector(e *entry, n int, v []weightedTerm) []weightedTerm {
	for i, t := range e.terms[:n] {
		v = append(v, weightedTerm{t, float32(e.weightAt(i))})
	}
	slices.SortFunc(v, func(a, b weightedTerm) int { return cmp.Compare(a.term, b.term) })
	distinct := v[:0]
	for _, t := range v {
		if last := len(distinct) - 1; last >= 0 && distinct[last].term == t.term {
			distinct[last].weight += t.weight
		} else {
			distinct = append(distinct, t)
		}
	}
	for i, t := range distinct {
		distinct[i].weight = float32(math.Sqrt(float64(t.weight))) * w.rarity(t.term)
	}
	return distinct
}

func cosine(a, b []weightedTerm) float32 {
	var shared, sizeA, sizeB float32
	j := 0
	for _, t := range a {
		for j < len(b) && b[j].term < t.term {
			j++
		}
		if sizeA += t.weight * t.weight; j < len(b) && b[j].term == t.term {
			shared += t.weight * b[j].weight
		}
	}
	for _, t := range b {
		sizeB += t.weight * t.weight
	}
	if shared == 0 {
		return 0
	}
	return shared / float32(math.Sqrt(float64(sizeA*sizeB)))
}

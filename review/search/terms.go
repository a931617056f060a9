package search

import "hearsay/review/internal/words"

// Holding counts the documents on some partitions, and those of them that hold each term.
func (x *Index) Holding(terms []words.Term, partitions []Partition) (docs int, holding []int) {
	holding = make([]int, len(terms))
	x.mu.RLock()
	defer x.mu.RUnlock()
	for _, name := range partitions {
		if s := x.partitions[name]; s != nil {
			docs += s.size()
			for i, t := range terms {
				holding[i] += int(s.lists[t].n)
			}
		}
	}
	return docs, holding
}

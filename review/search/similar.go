package search

// Similar returns the documents worded most like text, to be compared with it
// closely. A limit of zero means no limit.
//
// Rarity plays no part: the rarest word of a statement is often the very value
// in which its contradiction differs.
func (x *Index) Similar(text string, partitions []Partition, limit int) []Hit {
	r := newRanking(text)
	defer r.release()

	x.mu.RLock()
	defer x.mu.RUnlock()
	r.open(x, partitions)
	r.best.reset(3 * limit)
	if r.asked > 1 {
		r.overlap()
	} else { // a statement one word off may share no term with this one
		r.offerAll(r.likeness)
	}
	for i := range r.best.items {
		c := &r.best.items[i]
		c.score, _ = r.likeness(c.entry)
	}
	return r.best.hits(limit)
}

// dice is the share of two texts that they have in common, with one word
// granted, so that short statements one word apart stay close.
func dice(shared, size, otherSize float32) float32 {
	return 2 * (shared + 1) / (size + otherSize + 2)
}

// overlap offers every document that holds a term, with an estimate of its likeness.
func (r *ranking) overlap() {
	for _, s := range r.partitions {
		r.scores = zeroed(r.scores, len(s.entries))
		for _, qt := range r.query {
			weight := evidence(qt.term)
			for _, p := range s.at(s.lists[qt.term]) {
				r.scores[p.slot()] += weight * float32(min(uint32(qt.count), p.frequency()/fullWeight))
			}
		}
		for slot, shared := range r.scores {
			if shared > 0 {
				r.scores[slot] = dice(min(shared, s.sizes[slot]), s.sizes[slot], r.size)
			}
		}
		r.offerScores(s)
	}
}

// likeness compares the query with the entry's text, and reports whether they
// share anything. Stop words and symbols only tell close rivals apart.
func (r *ranking) likeness(e *entry) (float32, bool) {
	var shared float32
	r.visit++
	for _, t := range e.terms[:e.textEnd] {
		qt := r.find(t)
		if qt == nil {
			continue
		}
		if qt.visited < r.visit {
			qt.visited, qt.left = r.visit, qt.count
		}
		if qt.left > 0 {
			qt.left--
			shared += evidence(t)
		}
	}
	const markWeight = 0.05
	both, either := e.marks.overlap(&r.marks)
	likeness := dice(shared, e.size(), r.size) * (1 + markWeight*float32(both+1)/float32(either+1))
	return likeness, shared > 0 || both > 0
}

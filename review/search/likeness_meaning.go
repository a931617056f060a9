package search

// SetModel says how long a model's vectors are, and how much closer than usual it puts unrelated texts.
func (x *Index) SetModel(example Vector, chance float32) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.vectorLength, x.chance = len(example), chance
}

// textVector returns the vector of a document's text, or nil.
func (x *Index) textVector(e *entry) Vector {
	if x.vectorLength == 0 || len(e.vectors) < x.vectorLength {
		return nil
	}
	return Vector(e.vectors[:x.vectorLength])
}

// likeByMeaning puts the cosine of two texts on the scale of Like. Different
// lessons on one topic are close too, so only a high cosine counts.
func (x *Index) likeByMeaning(text Vector, e *entry) float32 {
	const sameTopic, slope = 0.5, 1.45
	other := x.textVector(e)
	if text == nil || len(other) != len(text) {
		return 0
	}
	return max(slope*((text.Cosine(other)-x.chance)/(1-x.chance)-sameTopic), 0)
}

// closestTexts finds the documents that may say the same in other words.
func (r *ranking) closestTexts(x *Index, group []Partition, text Vector, limit int) (found []*entry) {
	r.best.reset(limit)
	for _, name := range group {
		s := x.partitions[name]
		if s == nil || text == nil {
			continue
		}
		for _, e := range s.entries {
			if e == nil {
				continue
			}
			if c := (candidate{entry: e, score: x.likeByMeaning(text, e)}); c.score > 0 && r.best.wants(c) {
				r.best.add(c)
			}
		}
	}
	for _, c := range r.best.items {
		found = append(found, c.entry)
	}
	return found
}

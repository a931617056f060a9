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

// sameTopic is about the cosine of two different lessons on one topic.
const sameTopic = 0.42

// closeness is the cosine of two texts, less what the model gives any two. It reports false if one has no vector.
func (x *Index) closeness(text Vector, e *entry) (float32, bool) {
	other := x.textVector(e)
	if text == nil || len(other) != len(text) {
		return 0, false
	}
	return (text.Cosine(other) - x.chance) / (1 - x.chance), true
}

// withMeaning moves a likeness by words toward what the model finds. Words tell
// lessons on one topic apart better than it does, so alone it counts only when it is very sure.
func (x *Index) withMeaning(byWords float32, text Vector, e *entry) float32 {
	const share = 0.2
	closeness, known := x.closeness(text, e)
	if !known {
		return byWords
	}
	lead := closeness - sameTopic
	return min(max(byWords+share*lead, lead, 0), 1)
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
			closeness, _ := x.closeness(text, e)
			if c := (candidate{entry: e, score: closeness}); closeness > sameTopic && r.best.wants(c) {
				r.best.add(c)
			}
		}
	}
	for _, c := range r.best.items {
		found = append(found, c.entry)
	}
	return found
}

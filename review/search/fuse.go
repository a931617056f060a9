package search

import (
	"math"
	"slices"
)

// wordsScale turns a BM25 score into something that can be added to a cosine.
// A longer query meets more words by chance, so each counts for less.
func (r *ranking) wordsScale() float32 {
	const weight, shortest = 0.15, 4
	var whole float32
	for _, qt := range r.query[:r.asked] {
		whole += qt.weight
	}
	return weight / float32(math.Sqrt(float64(whole+shortest)))
}

// offerFused offers a partition's documents by their words and their meaning together.
func (r *ranking) offerFused(s *partition, q *Query) {
	// A document without vectors is taken to be as close as one that shares words usually is.
	const assumed = 0.3
	// A search box spans every repository, and over this many claims it has no time for cues, or for texts that are plainly far.
	const manyDocs = 20_000
	m, scale, most := q.Meaning, r.wordsScale(), math.MaxInt
	approximate := q.EveryMatch && r.docs > manyDocs
	if approximate {
		most = len(m.Vectors[0])
	}
	for slot, e := range slices.Backward(s.entries) {
		if e == nil || len(e.vectors) == 0 && r.scores[slot] == 0 {
			continue
		}
		c := candidate{entry: e, words: r.scores[slot], closeness: assumed}
		if approximate && len(e.vectors) >= most && len(m.Vectors) == 1 {
			if c.score = m.Vectors[0].cosineBound(Vector(e.vectors)) + scale*c.words; !r.best.wants(c) {
				continue
			}
		}
		if len(e.vectors) > 0 {
			c.closeness = m.closeness(e.vectors[:min(len(e.vectors), most)])
		}
		if c.score = c.closeness + scale*c.words; r.best.wants(c) && r.offers(s, e) {
			r.best.add(c)
		}
	}
}

// refineFused is refine for a query that the model has read.
func (r *ranking) refineFused(q Query) {
	bar, scale := r.bar(q.Text), r.wordsScale()
	fits := make(map[*entry]fit, len(r.best.items))
	for i := range r.best.items {
		c := &r.best.items[i]
		f := r.fit(c.entry)
		if c.words += f.nearness; c.entry.appliesTo(q.Paths) {
			c.words *= pathBonus
		}
		c.score, fits[c.entry] = c.closeness+scale*c.words, f
	}
	if r.best.sort(); len(r.best.items) == 0 {
		return
	}
	if !q.Push {
		r.floorPull(q, bar, fits)
		return
	}
	// A claim far behind the best is seldom worth its bytes.
	const behind = 0.3
	least := max(r.pushThreshold(q.Meaning, bar.intent), r.best.items[0].score-behind)
	r.best.items = slices.DeleteFunc(r.best.items, func(c candidate) bool {
		byWords := bar.clearedBy(fits[c.entry])
		if len(c.entry.vectors) == 0 {
			return !byWords
		}
		// In a short prompt, matching words are no accident.
		const shortPrompt, bonus = 3, 0.3
		if byWords && bar.asked < shortPrompt {
			c.score += bonus
		}
		return c.score < least || bar.intent == readOnly && !byWords
	})
}

// pushThreshold is the score that a push needs. A claim has to stand out from
// those that any prompt of the kind would bring, and more so for a prompt that
// sets no work going.
func (r *ranking) pushThreshold(m *Meaning, of intent) float32 {
	const (
		leastOrdinary, lead, margin = 0.14, 1.3, 0.12
		idleWeight, forQuestion     = 1.6, 0.15
		mostEasier, mostHarder      = 0.125, 0.22
		// Many claims on the very topic must not hide each other.
		sure = 0.7
	)
	// The ordinary score is that of the claims which just miss the best few.
	const fromRank, toRank = 5, 13
	var ordinary float32
	for _, c := range r.best.items[min(fromRank, len(r.best.items)):min(toRank, len(r.best.items))] {
		ordinary += c.score / (toRank - fromRank)
	}
	ordinary = max(ordinary, leastOrdinary)
	harder := idleWeight * m.Idle
	if of != task {
		harder += forQuestion
	}
	return min(lead*ordinary+margin+min(max(harder, -mostEasier), mostHarder), sure)
}

// floorPull leaves nothing if no claim is more like the query than chance would
// make it. It orders the rest by words more than a push does, since whoever asks has chosen them.
func (r *ranking) floorPull(q Query, bar bar, fits map[*entry]fit) {
	const wordsWeight, tellingScore, ofClosest = 0.4, 3, 0.4
	// The closest of many unrelated claims is closer than the closest of a few.
	const leastFloor, perLog, mostFloor = 0.15, 0.02, 0.3
	floor := min(leastFloor+perLog*float32(math.Log(float64(r.docs))), mostFloor)
	mostWords, closest := float32(tellingScore), float32(0)
	for _, c := range r.best.items {
		mostWords, closest = max(mostWords, c.words), max(closest, c.closeness)
	}
	like := func(c candidate) bool {
		return c.score >= floor || 2*fits[c.entry].shared >= bar.asked || q.EveryMatch && c.words > 0
	}
	answered := slices.ContainsFunc(r.best.items, like)
	r.best.items = slices.DeleteFunc(r.best.items, func(c candidate) bool {
		return !answered || c.words == 0 && c.closeness < ofClosest*closest
	})
	for i := range r.best.items {
		c := &r.best.items[i]
		c.score = c.closeness + wordsWeight*c.words/mostWords
	}
}

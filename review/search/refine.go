package search

import (
	"slices"

	"hearsay/review/internal/glob"

	"hearsay/review/internal/words"
)

// shortlist is how many of the best documents are read word by word. It does
// not depend on the limit, so a longer result starts with the shorter one.
const shortlist = 64

// pathBonus multiplies the score of a document whose paths match a file being worked on.
const pathBonus = 1.25

// A fit is how one document meets the query.
type fit struct {
	terms    int     // distinct content words shared
	shared   float32 // their rarity, with that of the weaker terms
	covered  float32 // the share of the document's text that the query holds
	phrases  float32 // rarity of the pairs that stand together in both
	nearness float32 // the same pairs, as a score
}

// refine rewards nearness of words and the files being worked on, and for a
// push drops the weak matches.
func (r *ranking) refine(q Query) {
	if len(r.best.items) > shortlist {
		r.best.sort()
	}
	bar := r.bar(q.Text)
	items := r.best.items
	kept := items[:0]
	var top float32
	for _, c := range items[:min(len(items), shortlist)] {
		f := r.fit(c.entry)
		if q.Push && !bar.clearedBy(f) {
			continue
		}
		c.score += f.nearness
		if c.entry.appliesTo(q.Paths) {
			c.score *= pathBonus
		}
		kept, top = append(kept, c), max(top, c.score)
	}
	if q.Push {
		r.best.items = slices.DeleteFunc(kept, func(c candidate) bool { return c.score < top/2 })
		clear(items[len(kept):])
	} else if !q.EveryMatch && r.onlyEverydayWordsFound() {
		r.best.items = slices.Delete(items, 0, len(items))
	}
}

// onlyEverydayWordsFound reports whether a query is about things that no document
// names, and meets some only through a word such as "use".
func (r *ranking) onlyEverydayWordsFound() bool {
	missing, everyday := 0, 0
	for _, qt := range r.query[:r.finding] {
		switch common := qt.term.Class() == words.Common; {
		case qt.docs > 0 && !common:
			return false
		case qt.docs > 0:
			everyday++
		case qt.count > 0 && qt.term.Class() == words.Content:
			missing++
		}
	}
	return missing > everyday
}

func (r *ranking) fit(e *entry) fit {
	var f fit
	var at, prevAt int32
	var covered, whole float32
	var prev *queryTerm
	var stoodIn bool
	r.visit++
	for i, t := range e.terms {
		if uint32(i) < e.textEnd {
			whole += evidence(t)
		}
		if t.Class() != words.Compound {
			at++
		}
		qt := r.find(t)
		if qt == nil {
			continue
		}
		if qt.count == 0 {
			if absent := r.standsInFor(qt); absent != nil && absent.visited < r.visit {
				absent.visited = r.visit
				f.shared += standIn * qt.rarity * float32(e.weightAt(i)) / fullWeight
				stoodIn = stoodIn || t.Class() == words.Content
			}
			continue
		}
		if uint32(i) < e.textEnd {
			covered += evidence(t)
		}
		fresh := qt.visited < r.visit
		if qt.visited = r.visit; fresh {
			f.shared += qt.rarity * float32(e.weightAt(i)) / fullWeight
			if t.Class() == words.Content {
				f.terms++
			}
		}
		if t.Class() == words.Compound {
			continue
		}
		if fresh && prev != nil {
			f.pair(prev, qt, at-prevAt)
		}
		prev, prevAt = qt, at
	}
	if stoodIn {
		f.terms = max(f.terms, 1)
	}
	f.covered = covered / max(whole, 1)
	return f
}

// pair counts two query terms that stand gap words apart in the document.
func (f *fit) pair(first, second *queryTerm, gap int32) {
	const window, phraseWeight, nearWeight = 3, 0.4, 0.15
	apart := second.at - first.at
	switch {
	case gap == 1 && apart == 1:
		f.phrases += min(first.rarity, second.rarity)
		f.nearness += phraseWeight * min(first.weight, second.weight)
	case gap <= window && max(apart, -apart) <= window:
		f.nearness += nearWeight * min(first.weight, second.weight)
	}
}

func (e *entry) appliesTo(paths []string) bool {
	if e.paths == nil {
		return false
	}
	for _, pattern := range *e.paths {
		for _, path := range paths[:min(len(paths), maxHints)] {
			if glob.Match(pattern, path) {
				return true
			}
		}
	}
	return false
}

package capture

import (
	"slices"
	"strings"

	"hearsay/review/internal/words"
)

// politeness is in any remark, and says nothing of what it is about.
const politeness = "please nit nitpick minor thanks thank maybe instead rather prefer here again always never don't dont need should think " +
	"let's lets just also actually told remember repo repository project codebase team stop nope"

// Group puts together the remarks that are about the same thing and do not disagree, and returns
// the places of each group's members.
func Group(remarks []string) (groups [][]int) {
	// compared bounds the work for a word that many remarks have.
	const compared = 50
	terms, groupOf := make([][]words.Term, len(remarks)), make([]int, len(remarks))
	stances := make([]stance, len(remarks))
	having, equal := map[words.Term][]int{}, map[string]int{}
	for i, remark := range remarks {
		if first, found := equal[remark]; found {
			groups[groupOf[first]] = append(groups[groupOf[first]], i)
			continue
		}
		equal[remark], terms[i], stances[i] = i, topic(remark), stanceOf(remark)
		shared := map[int]int{}
		for _, term := range terms[i] {
			for _, other := range last(having[term], compared) {
				shared[other]++
			}
			having[term] = append(having[term], i)
		}
		nearest, best := -1, 0.0
		for other, n := range shared {
			score := overlap(n, len(terms[i]), len(terms[other]))
			if (score > best || score == best && other < nearest) && !stances[i].opposes(stances[other]) && !stances[i].opposes(stances[groups[groupOf[other]][0]]) {
				nearest, best = other, score
			}
		}
		if nearest < 0 {
			groupOf[i], groups = len(groups), append(groups, nil)
		} else {
			groupOf[i] = groupOf[nearest]
		}
		groups[groupOf[i]] = append(groups[groupOf[i]], i)
	}
	return groups
}

// overlap is the share of two remarks' words that they have in common, or zero
// if that is too little. Longer remarks vary more, so three words need a smaller share than two.
func overlap(shared, a, b int) float64 {
	share := float64(2*shared) / float64(a+b)
	if shared >= 3 && share >= 0.35 || shared == 2 && share >= 0.5 || share == 1 {
		return share
	}
	return 0
}

// Substantial reports whether a remark has enough words to state a lesson.
func Substantial(remark string) bool { return len(topic(remark)) >= 2 }

// topic lists the words that say what a remark is about, each once.
func topic(remark string) (terms []words.Term) {
	const most = 40
	for word := range strings.FieldsFuncSeq(words.Fold(remark), func(r rune) bool { return !words.InWord(r) && r != '\'' }) {
		word = strings.Trim(word, "'")
		if term := words.Stem(word); len(word) > 1 && term.Class() == words.Content && !among(word, politeness) && !slices.Contains(terms, term) && len(terms) < most {
			terms = append(terms, term)
		}
	}
	return terms
}

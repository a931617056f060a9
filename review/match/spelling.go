package match

import (
	"regexp"
	"slices"
	"strings"

	"hearsay/review/internal/words"
)

// TwoSpellings reports whether two statements give one subject and property
// values that differ, yet may be one value written in two ways.
func TwoSpellings(a, b *Form) bool {
	return agree(a.subject, b.subject) && agree(a.property, b.property) && differ(a.value, b.value) && spelledAlike(a, b)
}

// exactParts are the numbers and the signs of comparison, which no spelling changes.
var exactParts = regexp.MustCompile(`\d+(?:\.\d+)*|[<>!]=|^[<>^~]\d`)

// spelledAlike accepts one value inside the other, and phrases that share most of
// their words, unless a number, a negation, a known choice or their order sets them apart.
func spelledAlike(a, b *Form) bool {
	if a.status || b.status || !slices.Equal(exactParts.FindAllString(a.value, -1), exactParts.FindAllString(b.value, -1)) {
		return false
	}
	wordsA, wordsB := valueWords(a.written), valueWords(b.written)
	sharedA, restA := divide(wordsA, wordsB)
	sharedB, restB := divide(wordsB, wordsA)
	shared := len(sharedA)
	onlyA, onlyB := len(wordsA)-shared, len(wordsB)-shared
	if shared == 0 || !slices.Equal(sharedA, sharedB) || (restA.role|restB.role)&negator != 0 || restA.rivals&restB.rivals != 0 || restA.opposites&restB.opposites != 0 {
		return false
	}
	return onlyA == 0 || onlyB == 0 || shared > max(onlyA, onlyB)
}

func valueWords(value string) (terms []words.Term) {
	for _, piece := range pieces(strings.ReplaceAll(value, "n't", " not")) {
		term := words.Stem(piece)
		if (term.Class() != words.Stop || meanings()[term].role&negator != 0) && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	return terms
}

// divide lists the terms that the others have too, and adds up the meanings of the rest.
func divide(terms, others []words.Term) (shared []words.Term, rest meaning) {
	for _, t := range terms {
		if m := meanings()[t]; slices.Contains(others, t) {
			shared = append(shared, t)
		} else {
			rest.role, rest.rivals, rest.opposites = rest.role|m.role, rest.rivals|m.rivals, rest.opposites|m.opposites
		}
	}
	return shared, rest
}

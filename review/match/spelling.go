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
	return mayBeOneValue(a, b) && !extendsName(a.value, b.value) && !extendsName(b.value, a.value)
}

func mayBeOneValue(a, b *Form) bool {
	if !agree(a.subject, b.subject) || !agree(a.property, b.property) || !differ(a.value, b.value) || a.status || b.status {
		return false
	}
	return slices.Equal(exactParts.FindAllString(a.value, -1), exactParts.FindAllString(b.value, -1)) && (spelledAlike(a, b) || textsAgreeOnValue(a, b))
}

// extendsName reports whether long is a name made from short, as "main-next" is from "main".
func extendsName(long, short string) bool {
	rest, found := strings.CutPrefix(long, short)
	return found && len(rest) > 1 && (rest[0] == '-' || rest[0] == '_') && rest[1] != '-' && !strings.Contains(rest, " ")
}

// textsAgreeOnValue reports whether both texts state one of the two values, while the other value is missing from its own text.
func textsAgreeOnValue(a, b *Form) bool {
	stated := func(f, other *Form) bool {
		return len(f.valueTerms) > 0 && a.hasAll(f.valueTerms) && b.hasAll(f.valueTerms) && !other.hasAll(other.valueTerms)
	}
	return (stated(a, b) || stated(b, a)) && compareTexts(a, b) != Suspected
}

var quantity = regexp.MustCompile(`^(\d+(?:\.\d+)*)([a-z%]*)$`)

// OtherNumber reports whether both values are numbers of one unit, and different
// ones. A version is no other number than a more exact one.
func OtherNumber(a, b *Form) bool {
	x, y := quantity.FindStringSubmatch(a.value), quantity.FindStringSubmatch(b.value)
	return x != nil && y != nil && x[2] == y[2] && !strings.HasPrefix(x[1]+".", y[1]+".") && !strings.HasPrefix(y[1]+".", x[1]+".")
}

// plainValue gives one spelling to a version, a length of time and a switch.
func plainValue(key string) string {
	if len(key) > 1 && key[0] == 'v' && isDigit(key[1]) {
		return key[1:]
	}
	if parts := quantity.FindStringSubmatch(key); parts != nil && timeUnits[parts[2]] != "" {
		return parts[1] + timeUnits[parts[2]]
	}
	switch key {
	case "yes", "on", "enabled":
		return "true"
	case "no", "off", "disabled":
		return "false"
	}
	return key
}

var timeUnits = map[string]string{
	"millisecond": "ms", "milliseconds": "ms", "sec": "s", "secs": "s", "second": "s", "seconds": "s", "mins": "min", "minute": "min", "minutes": "min",
	"hr": "h", "hrs": "h", "hour": "h", "hours": "h", "day": "d", "days": "d",
}

// exactParts are the numbers and the signs of comparison, which no spelling changes.
var exactParts = regexp.MustCompile(`\d+(?:\.\d+)*|[<>!]=|^[<>^~]\d`)

// spelledAlike accepts one value inside the other, and phrases that share most of
// their words, unless a negation, a known choice or their order sets them apart.
func spelledAlike(a, b *Form) bool {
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

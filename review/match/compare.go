package match

import (
	"slices"

	"hearsay/review/internal/words"
)

// A Relation is how two statements stand to each other.
type Relation int

// The relations.
const (
	Unrelated Relation = iota
	Alike              // worded nearly alike
	Suspected          // matching wording with another value or polarity
	Definite           // one subject and property with two values
	Same               // one statement
)

func (r Relation) String() string {
	if r < Unrelated || r > Same {
		return "unknown"
	}
	return [...]string{"unrelated", "alike", "suspected", "definite", "same"}[r]
}

// Compare returns the relation between two statements, whichever comes first.
func Compare(a, b *Form) Relation {
	sameSlot := agree(a.subject, b.subject) && agree(a.property, b.property)
	switch {
	case mayBeOneValue(a, b):
		return Suspected
	case sameSlot && differ(a.value, b.value):
		return Definite
	case sameSlot && agree(a.value, b.value):
		return Same
	}
	rel := compareTexts(a, b)
	switch {
	case rel == Same && (differ(a.subject, b.subject) || differ(a.property, b.property) && a.value != b.value):
		return Alike
	case rel == Same && differ(a.value, b.value):
		return Suspected
	case rel == Suspected && differ(a.subject, b.subject) && !shareSubject(a, b):
		return Alike
	case rel < Suspected && sameSlot && (a.impliesAnother(b) || b.impliesAnother(a)):
		return Suspected
	case rel == Unrelated && sameSlot:
		return Alike
	}
	return rel
}

func agree(a, b string) bool  { return a != "" && a == b }
func differ(a, b string) bool { return a != "" && b != "" && a != b }

// shareSubject reports whether both texts are about one of the two subjects:
// writers file one fact under "build" and under "jdk".
func shareSubject(a, b *Form) bool {
	return a.speaksOf(a) && b.speaksOf(a) || a.speaksOf(b) && b.speaksOf(b)
}

func compareTexts(a, b *Form) Relation {
	if len(a.tokens) == 0 || len(b.tokens) == 0 {
		if a.text == b.text && a.text != words.Hash("") {
			return Same
		}
		return Unrelated
	}
	if a.order > b.order { // the rules break ties by position, which must not depend on the caller
		a, b = b, a
	}
	rel := comparePassages(passage{a, 0}, passage{b, 0})
	// A heading is only passed over when the other statement has fewer.
	if len(a.cuts) < len(b.cuts) {
		a, b = b, a
	}
	for _, cut := range a.cuts[:len(a.cuts)-len(b.cuts)] {
		if rel == Same {
			break
		}
		body := comparePassages(passage{a, cut}, passage{b, 0})
		if body > Alike && !a.standsAlone(cut, b) || body == Same && a.namesComponent(cut, b) {
			body = Alike
		}
		rel = max(rel, body)
	}
	if rel == Same && a.voice|b.voice == speaker|reader && a.voice != b.voice {
		return Alike
	}
	return rel
}

// standsAlone reports whether the text from cut means the same without its
// lead-in. "Testing:" only files a line; "On Windows:" or "`--fast`:" is part of it.
func (f *Form) standsAlone(cut int, other *Form) bool {
	return len(f.tokens)-cut >= 2 && !slices.ContainsFunc(f.tokens[:cut], func(t token) bool {
		return (t.kind >= literal || t.role&(restrictor|negator) != 0) && !other.has(t.term)
	})
}

// namesComponent reports whether the lead-in is like "Frontend:". The other
// statement can contradict such a line, but says more than it does.
func (f *Form) namesComponent(cut int, other *Form) bool {
	return slices.ContainsFunc(f.tokens[:cut], func(t token) bool { return t.role&component != 0 && !other.has(t.term) })
}

// A passage is a statement's text from one token on.
type passage struct {
	*Form
	from int
}

func (p passage) words() []token { return p.tokens[p.from:] }

func comparePassages(a, b passage) Relation {
	if sameWords(a.words(), b.words()) || passiveOf(a.words(), b.words()) || passiveOf(b.words(), a.words()) {
		return Same
	}
	var d difference
	if !d.measure(a, b) {
		return Unrelated
	}
	switch {
	case d.contradicts():
		return Suspected
	case d.alike():
		return Alike
	}
	return Unrelated
}

func sameWord(a, b token) bool {
	return a.term == b.term && a.root == b.root && (a.spelling == b.spelling || a.kind < literal || b.kind < literal) &&
		(a.capitals == b.capitals || !a.is(quoted) || !b.is(quoted))
}

// sameWords insists on the order, since "prefer A over B" has the words of its opposite.
func sameWords(a, b []token) bool {
	return slices.EqualFunc(a, b, func(x, y token) bool { return sameWord(x, y) && x.is(denied) == y.is(denied) })
}

// passiveOf reports whether a is "Y is required by X" and b is "X requires Y".
func passiveOf(a, b []token) bool {
	if len(a) != len(b)+1 || len(a) > short {
		return false
	}
	by := slices.IndexFunc(a, func(t token) bool { return t.term == words.Literal("by", words.Stop) })
	if by < 2 || by == len(b) || !a[by-1].is(assigned) {
		return false
	}
	verb := len(a) - by - 1
	return sameWords(a[by+1:], b[:verb]) && sameWord(a[by-1], b[verb]) && sameWords(a[:by-1], b[verb+1:])
}

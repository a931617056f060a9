package words

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"
	"golang.org/x/text/unicode/norm"
)

type stemmer func(*snowballstem.Env) bool

func (s stemmer) apply(word string) string {
	env := snowballstem.NewEnv(word)
	s(env)
	return env.Current()
}

const longestStemmed = 30

// stem removes a word's ending, in the language that its script suggests.
func stem(word string) string {
	if n := utf8.RuneCountInString(word); n < 3 || n > longestStemmed || strings.ContainsAny(word, "0123456789") {
		return word
	}
	switch first, _ := utf8.DecodeRuneInString(word); {
	case isASCII(word):
		return stemmer(english.Stem).apply(word)
	case unicode.Is(unicode.Cyrillic, first):
		return stemmer(russian.Stem).apply(strings.ReplaceAll(word, "ё", "е"))
	case unicode.Is(unicode.Arabic, first):
		return stemmer(arabic.Stem).apply(word)
	case unicode.Is(unicode.Tamil, first):
		return stemmer(tamil.Stem).apply(word)
	}
	return word
}

var latinStemmers = [...]stemmer{
	danish.Stem, dutch.Stem, finnish.Stem, french.Stem, german.Stem, hungarian.Stem, irish.Stem,
	italian.Stem, norwegian.Stem, portuguese.Stem, romanian.Stem, spanish.Stem, swedish.Stem, turkish.Stem,
}

// Letters yields the runs of letters in a text.
func Letters(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) })
}

// English reports whether a text shows English grammar. A few keywords do not.
func English(text string) bool {
	all, everyday := 0, 0
	for word := range Letters(text) {
		if all++; !isASCII(word) {
			continue
		}
		class := Stem(word).Class()
		if class == Stop && len(word) >= 3 && !slices.Contains([]string{"was", "will", "also", "her", "for", "over", "had", "most", "via", "are"}, strings.ToLower(word)) {
			return true // The exceptions are common in other languages too.
		}
		if class != Content && len(word) > 1 {
			everyday++
		}
	}
	return everyday >= 2 && 3*everyday > all
}

// Foreign reports whether a text reads as a sentence in some other language than
// English: a few plain words in a row, and no English grammar.
func Foreign(text string) bool {
	const fewest = 3
	if English(text) {
		return false
	}
	run := 0
	for word := range strings.FieldsSeq(text) {
		bare := strings.TrimRight(word, ".!?,")
		if run++; bare == "" || strings.ContainsFunc(bare, func(r rune) bool { return !unicode.In(r, unicode.Latin, unicode.Mn) && r != '\'' && r != '’' }) {
			run = 0
		}
		if run >= fewest {
			return true
		}
	}
	return false
}

// ForeignStems returns a word's stem in each language, English aside, that is
// written in Latin letters, the longest first. A claim is too short to tell
// which of them it is in. No such term equals one that Stem returns.
func ForeignStems(word string) []Term {
	word = norm.NFC.String(strings.ToLower(word))
	first, _ := utf8.DecodeRuneInString(word)
	letters := utf8.RuneCountInString(word)
	if letters < 3 || letters > longestStemmed || !unicode.Is(unicode.Latin, first) {
		return nil
	}
	stems := []string{Plain(word)}
	for _, s := range latinStemmers {
		// A stemmer cuts too much from a word of another language.
		if cut := Plain(s.apply(word)); len(cut) >= max(4, 3*letters/5) && !slices.Contains(stems, cut) {
			stems = append(stems, cut)
		}
	}
	slices.SortStableFunc(stems, func(a, b string) int { return len(b) - len(a) })
	terms := make([]Term, len(stems))
	for i, s := range stems {
		terms[i] = Literal(s+"~", Content)
	}
	return terms
}

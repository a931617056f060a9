package words

import (
	"strings"
	"sync/atomic"
	"unicode/utf8"
)

// A Term stands for all forms of a word: 30 bits of hash above its Class.
// Hashing spares the index a dictionary that would grow with every typo.
type Term uint32

// Class says how much a word tells about what a text is about.
type Class uint8

// The classes of words.
const (
	Content  Class = iota
	Common         // everyday words such as "use" and "new"
	Stop           // grammar
	Compound       // a whole identifier or path, whose parts are terms too
)

// Class returns the class of the word.
func (t Term) Class() Class { return Class(t & 3) }

// Literal returns the term for exactly s, whatever the case of its ASCII letters.
func Literal(s string, c Class) Term { return Term(Hash(s))&^3 | Term(c) }

// Hash is a stable hash of s that ignores the case of ASCII letters.
func Hash(s string) uint64 {
	h := uint64(14695981039346656037)
	for i := range len(s) {
		c := s[i]
		if c-'A' < 26 {
			c |= 0x20
		}
		h = (h ^ uint64(c)) * 1099511628211
	}
	h = (h ^ h>>32) * 0x9e3779b97f4a7c15
	return h ^ h>>29
}

// stems remembers recent words, since stemming costs more than the rest of a
// search. An entry is the top half of the word's hash above its term.
var stems [1 << 17]atomic.Uint64

// Stem returns the term for a word that has been through Plain.
func Stem(word string) Term {
	h := Hash(word)
	slot := h % uint64(len(stems))
	for _, i := range [...]uint64{slot, slot ^ 1} {
		if e := stems[i].Load(); e>>32 == h>>32 && e != 0 {
			return Term(e)
		}
	}
	t := classify(strings.ToLower(word))
	if stems[slot].Load() != 0 {
		slot ^= 1
	}
	stems[slot].Store(h>>32<<32 | uint64(t))
	return t
}

func classify(word string) Term {
	lex := lexicon()
	if lex.stop[word] {
		return Literal(word, Stop)
	}
	if base, ok := lex.base[word]; ok {
		word = base
	}
	root := stem(word)
	if lex.common[root] || utf8.RuneCountInString(root) == 1 {
		return Literal(root, Common)
	}
	return Literal(root, Content)
}

// Root returns the word without its inflection. Unlike Stem it keeps
// "author" and "authorize" apart; its mistakes only keep forms of one word apart.
func Root(word string) string {
	word = strings.ToLower(word)
	if base, ok := lexicon().base[word]; ok {
		word = base
	}
	for _, ending := range [...]string{"s", "ing", "ed", "e", "i", "y"} {
		if len(word) > len(ending)+1 {
			word = strings.TrimSuffix(word, ending)
		}
	}
	if n := len(word); n > 2 && word[n-1] == word[n-2] {
		word = word[:n-1]
	}
	return word
}

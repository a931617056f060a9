package capture

import (
	"slices"
	"strings"

	"hearsay/review/internal/words"
)

// stance is what a remark speaks for and against.
type stance struct {
	affirmed, denied []words.Term
	// rejected has the first word after each denial, which is what is denied. The others say where.
	rejected []words.Term
}

func stanceOf(remark string) (s stance) {
	for _, sentence := range sentencesOf(remark) {
		for _, clause := range clausesOf(sentence) {
			denies, first := false, false
			for _, word := range clause.words() {
				term := words.Stem(strings.Trim(word, "'"))
				switch {
				case among(word, "no not never avoid stop without instead rather except unless") || strings.HasSuffix(word, "n't"):
					denies, first = true, true
				case term.Class() != words.Content || among(word, politeness) || strings.Contains(word, "'"):
				case !denies:
					s.affirmed = append(s.affirmed, term)
				case first:
					s.rejected, first = append(s.rejected, term), false
					fallthrough
				default:
					s.denied = append(s.denied, term)
				}
			}
		}
	}
	return s
}

// rejects reports whether s is against something that o is only for.
func (s stance) rejects(o stance) bool {
	return slices.ContainsFunc(s.rejected, func(t words.Term) bool {
		return slices.Contains(o.affirmed, t) && !slices.Contains(o.denied, t) && !slices.Contains(s.affirmed, t)
	})
}

// opposes reports whether two remarks pull different ways. One may name a thing only to explain
// what is wrong with it, so a rejection by one side counts only if they are for nothing in common.
func (s stance) opposes(o stance) bool {
	one, other := s.rejects(o), o.rejects(s)
	agree := slices.ContainsFunc(s.affirmed, func(t words.Term) bool { return slices.Contains(o.affirmed, t) })
	return one && other || (one || other) && !agree
}

// Restates reports whether a remark that is about the same thing as a claim also agrees with it. In doubt it
// does not, since offering a lesson twice costs less than losing the news that a claim is wrong.
func Restates(remark, claim string) bool {
	r, c := stanceOf(remark), stanceOf(claim)
	adds := func(terms []words.Term, to stance) bool {
		return slices.ContainsFunc(terms, func(t words.Term) bool { return !slices.Contains(to.affirmed, t) && !slices.Contains(to.denied, t) })
	}
	otherValue := adds(r.affirmed, c) && adds(c.affirmed, r) || adds(r.denied, c) && adds(c.denied, r)
	retracts := slices.ContainsFunc(sentencesOf(remark), func(sentence string) bool {
		return phraseOf(sentence).has("except,unless,anymore,any more,no longer,used to,outdated,out of date")
	})
	return !r.rejects(c) && !c.rejects(r) && !otherValue && !retracts
}

// NamesError reports whether a claim's texts hold most of the words of one of an error's lines. A session
// is also given claims about errors that are only alike, as one refused connection is to another.
func NamesError(texts []string, errorLines string) bool {
	var known []words.Term
	for _, text := range texts {
		for line := range strings.Lines(text) {
			known = append(known, topic(line)...)
		}
	}
	for line := range strings.Lines(errorLines) {
		terms := topic(line)
		all := len(terms)
		if missing := len(slices.DeleteFunc(terms, func(t words.Term) bool { return slices.Contains(known, t) })); 2*missing < all {
			return true
		}
	}
	return false
}

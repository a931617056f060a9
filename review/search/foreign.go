package search

import (
	"slices"
	"strings"

	"hearsay/review/internal/words"
)

// English reports whether a text shows English grammar. A few keywords do not.
func English(text string) bool { return words.English(text) }

// maxForeignWords bounds the words of one text that go through every stemmer.
const maxForeignWords = 150

// addForeignStems adds the other languages' stems of a document that is not in English.
func (a *analyzer) addForeignStems(d *Doc) {
	if !words.Foreign(d.Text) || words.English(d.Why) {
		return
	}
	n := 0
	for word := range words.Letters(strings.Join(slices.Concat([]string{d.Text, d.Subject}, d.Cues, []string{d.Why}), " ")) {
		if n++; n > maxForeignWords {
			break
		}
		a.terms = append(a.terms, words.ForeignStems(word)...)
	}
}

// widenForeign lets each word of a query that is not in English find its other
// forms, through the stem that the most documents share.
func (r *ranking) widenForeign(text string) {
	foreign, all := 0, 0
	for _, s := range r.partitions {
		foreign, all = foreign+s.foreign, all+s.size()
	}
	if foreign == 0 || words.English(text) {
		return
	}
	n := 0
	for word := range words.Letters(text) {
		if n++; n > maxForeignWords || len(r.query) >= r.asked+maxHints {
			break
		}
		source := *r.probe(words.Stem(words.Plain(word)))
		if source == 0 || int(source) > r.asked {
			continue
		}
		// Terse English looks foreign too. Among English claims, only a word that none holds is worth the risk.
		if qt := r.query[source-1]; qt.term.Class() != words.Content || 2*foreign < all && r.holders(qt.term) > 0 {
			continue
		}
		var best words.Term
		var most uint32
		for _, t := range words.ForeignStems(word) {
			if docs := r.holders(t); docs > most {
				best, most = t, docs
			}
		}
		if most > 0 {
			r.insert(best, -1).source = source
		}
	}
	r.finding = len(r.query)
}

// holders counts the documents that hold a term.
func (r *ranking) holders(t words.Term) (docs uint32) {
	for _, s := range r.partitions {
		docs += s.lists[t].n
	}
	return docs
}

// Package match decides by rules, with no model, whether two statements say
// the same, contradict each other or merely look alike.
package match

import (
	"cmp"
	"hash/crc32"
	"math"
	"slices"

	"hearsay/review/internal/words"
)

// A Statement is the part of a claim that is compared. Any field may be empty.
type Statement struct {
	Text, Subject, Property, Value string
	// Status is set for the state of some work, where any other value is another state.
	Status bool
}

// A Form is a parsed statement. It never changes, so it can be cached and shared.
type Form struct {
	subject, property, value string // keys
	written                  string // the value
	status                   bool
	subjectTerms, valueTerms []words.Term
	text                     uint64 // a hash of the text's key
	order                    uint32 // a hash of the text as written
	voice                    voice
	tokens                   []token
	byTerm                   []uint16 // the positions of the tokens, ordered by term
	cuts                     []int    // the token after each lead-in
}

// Parse prepares a statement for Compare.
func Parse(st Statement) *Form {
	f := &Form{subject: Key(st.Subject), property: Key(st.Property), value: plainValue(valueKey(st.Value)), text: words.Hash(Compact(st.Text))}
	f.written, f.status = st.Value, st.Status
	f.order = crc32.ChecksumIEEE([]byte(st.Text))
	f.subjectTerms, f.valueTerms = termsOf(st.Subject), termsOf(st.Value)

	s := scanner{tokens: make([]token, 0, len(st.Text)/5+1)}
	s.scan(st.Text)
	f.voice = s.voice
	f.tokens = slices.Clone(s.tokens[:min(len(s.tokens), math.MaxUint16)])
	f.cuts = slices.DeleteFunc(s.cuts, func(cut int) bool { return cut >= len(f.tokens) })
	straighten(f.tokens[f.bodyStart():])

	f.byTerm = make([]uint16, len(f.tokens))
	for i := range f.byTerm {
		f.byTerm[i] = uint16(i)
	}
	slices.SortFunc(f.byTerm, func(i, j uint16) int {
		return cmp.Or(cmp.Compare(f.tokens[i].term, f.tokens[j].term), cmp.Compare(i, j))
	})
	return f
}

func termsOf(text string) (terms []words.Term) {
	var s scanner
	s.scan(text)
	for _, t := range s.tokens {
		terms = append(terms, t.term)
	}
	return terms
}

func (f *Form) bodyStart() int {
	if len(f.cuts) == 0 {
		return 0
	}
	return f.cuts[len(f.cuts)-1]
}

// short is the most tokens that are taken to be a single sentence.
const short = 16

// straighten turns "Before committing, run X" into "run X before committing".
func straighten(tokens []token) {
	if len(tokens) == 0 || len(tokens) > short || tokens[0].role&opener == 0 {
		return
	}
	isListed := func(t token) bool { return t.is(listed) }
	if comma := slices.IndexFunc(tokens, isListed); comma > 0 && !slices.ContainsFunc(tokens[comma+1:], isListed) {
		tokens[comma].flags &^= listed
		copy(tokens, slices.Concat(tokens[comma:], tokens[:comma]))
	}
}

func (f *Form) has(term words.Term) bool {
	_, found := slices.BinarySearchFunc(f.byTerm, term, func(i uint16, t words.Term) int {
		return cmp.Compare(f.tokens[i].term, t)
	})
	return found
}

// speaksOf reports whether the text holds every word of the other's subject.
func (f *Form) speaksOf(other *Form) bool {
	return f.hasAll(other.subjectTerms)
}

func (f *Form) hasAll(terms []words.Term) bool {
	return !slices.ContainsFunc(terms, func(t words.Term) bool { return !f.has(t) })
}

// impliesAnother reports whether f, which states no value, lacks the other's in
// its text and names one of its own there. A reviewer's correction is like that.
func (f *Form) impliesAnother(other *Form) bool {
	return f.value == "" && !f.hasAll(other.valueTerms) &&
		slices.ContainsFunc(f.tokens, func(t token) bool { return t.kind.isValue() && !other.has(t.term) })
}

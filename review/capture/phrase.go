package capture

import (
	"slices"
	"strings"
	"unicode"
)

// fillers may come before what a clause says.
const fillers = "please pls plz kindly and but also so just ok okay hey hmm hm oh ah um uh sorry lol well yeah btw"

// phrase is words in lower case, each between spaces. The lists that its methods take have phrases between commas.
type phrase string

func phraseOf(text string) phrase {
	words := strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\'' && r != '_'
	})
	for len(words) > 0 && among(words[0], fillers) {
		words = words[1:]
	}
	return phrase(" " + strings.Join(words, " ") + " ")
}

func (p phrase) words() []string { return strings.Fields(string(p)) }

func (p phrase) any(list string, test func(text, part string) bool) bool {
	for part := range strings.SplitSeq(list, ",") {
		if strings.Contains(string(p), part) && test(string(p), " "+part+" ") {
			return true
		}
	}
	return false
}

func (p phrase) has(list string) bool    { return p.any(list, strings.Contains) }
func (p phrase) starts(list string) bool { return p.any(list, strings.HasPrefix) }
func (p phrase) ends(list string) bool   { return p.any(list, strings.HasSuffix) }

// around reports whether test holds of the words before and after some occurrence of a listed phrase.
func (p phrase) around(list string, test func(before, after []string) bool) bool {
	return p.any(list, func(text, part string) bool {
		for from := 0; ; {
			at := strings.Index(text[from:], part)
			if at < 0 {
				return false
			}
			if at += from; test(strings.Fields(text[:at]), strings.Fields(text[at+len(part):])) {
				return true
			}
			from = at + 1
		}
	})
}

// without takes the listed phrases out.
func (p phrase) without(list string) phrase {
	for part := range strings.SplitSeq(list, ",") {
		if strings.Contains(string(p), part) {
			p = phrase(strings.ReplaceAll(string(p), " "+part+" ", " "))
		}
	}
	return p
}

func anyAmong(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return among(word, list) })
}

var (
	plainSpelling = strings.NewReplacer("’", "'", "“", `"`, "”", `"`, "dont", "don't", "doesnt", "doesn't", "shouldnt", "shouldn't", "thats", "that's", "youre", "you're")
	sentenceEnds  = strings.NewReplacer(". ", "\n", "! ", "\n", "? ", "?\n", "…", "\n")
	clauseEnds    = strings.NewReplacer(", ", "\n", "; ", "\n", ": ", "\n", " - ", "\n", " -- ", "\n", "—", "\n", " – ", "\n", " (", "\n", " but ", "\n")
)

func sentencesOf(text string) []string {
	return strings.Split(sentenceEnds.Replace(plainSpelling.Replace(strings.ToLower(text))), "\n")
}

func clausesOf(sentence string) (clauses []phrase) {
	for clause := range strings.Lines(clauseEnds.Replace(sentence)) {
		if p := phraseOf(clause); len(p) > len("  ") {
			clauses = append(clauses, p)
		}
	}
	return clauses
}

func joined(clauses []phrase) (all phrase) {
	for _, clause := range clauses {
		all += clause[:len(clause)-1]
	}
	return all + " "
}

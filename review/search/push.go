package search

import (
	"strings"

	"hearsay/review/internal/words"
)

// An intent is what a prompt is after, as far as its first words tell.
type intent uint8

const (
	task     intent = iota // any claim that bears on the work is welcome
	question               // only a claim that answers it is
	readOnly               // a command that only looks: only a claim about that command is
)

func intentOf(text string) intent {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), " ")
	second, _, _ := strings.Cut(rest, " ")
	switch first {
	case "ls", "cd", "pwd", "cat", "head", "tail", "echo", "wc", "du", "df", "ps", "top", "tree", "history", "whoami", "uname":
		return readOnly
	case "git":
		switch second {
		case "status", "log", "diff", "show", "blame", "reflog", "remote", "ls-files", "rev-parse":
			return readOnly
		}
	}
	first, _, _ = strings.Cut(first, "'")
	for _, opener := range [...]string{"what", "how", "why", "who", "explain", "describe", "tell"} {
		if strings.EqualFold(first, opener) {
			return question
		}
	}
	return task
}

// A bar is what a match must clear to be pushed unasked.
type bar struct {
	intent intent
	asked  float32 // the rarity of all the query's words
	trust  float32 // how far the store is large enough to tell a rare word, from 0 to 1
}

func (r *ranking) bar(text string) bar {
	const halfTrusted = 8 // documents
	b := bar{intent: intentOf(text), trust: r.docs / (r.docs + halfTrusted)}
	for _, qt := range r.query[:r.asked] {
		if qt.term.Class() != words.Compound || qt.docs > 0 {
			b.asked += qt.rarity
		}
	}
	return b
}

// clearedBy accepts a document that holds half of the query, one that the query
// holds half of, and one that shares more than chance would. What chance brings
// grows with the length of the query, so the bar does too, as its square root.
func (b bar) clearedBy(f fit) bool {
	const chance, questionFactor = 0.08, 4
	shared := f.shared + f.phrases/2
	switch {
	case b.intent == readOnly && f.phrases == 0 && f.terms < 2:
		return false
	case f.terms == 0:
		return f.phrases > 0 && (f.covered > 0.6 || f.shared > 0.9*b.asked)
	case 2*shared >= b.asked, f.terms >= 2 && f.covered >= 0.5:
		return true
	}
	needed := chance * (b.asked + 1)
	if b.intent == question {
		needed *= questionFactor
	}
	if f.terms == 1 {
		shared *= b.trust
	}
	return shared*shared >= needed
}

package capture

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"unicode"

	"hearsay/review/failure"
)

var (
	// objections open a prompt that disagrees with what the agent did.
	objections = []string{
		"no", "nope", "nah", "stop", "wait", "wrong", "actually", "don't", "do not", "please don't", "please do not", "never", "not like that",
		"that's wrong", "that is wrong", "that's not", "that is not", "you shouldn't", "you should not", "you should never", "ugh",
	}
	// courtesies start like an objection and are none.
	courtesies = []string{
		"no problem", "no worries", "no thanks", "no thank", "no need", "no rush", "no idea", "no tests", "no more", "no one", "never mind", "don't worry",
		"don't bother", "don't forget", "stop the", "wait for", "wait until",
	}
	// customs say how the team works, whatever the prompt opens with.
	customs = []string{
		"we never", "we always", "we don't use", "we do not use", "we don't do", "we do not do", "we no longer", "we only use", "i told you",
		"our convention", "our policy", "from now on", "you should never", "you must never", "not how we",
	}
	// rules make an objection more than a change of mind about this task.
	rules = []string{
		"never", "always", "we use", "we don't", "we do not", "we prefer", "we keep", "we put", "we run", "we write", "we deploy", "don't use", "do not use",
		"stop using", "don't edit", "don't run", "don't commit", "don't push", "this repo", "this repository", "this project", "this codebase", "convention",
		"is generated", "are generated", "deprecated", "not allowed", "must",
	}
	// passing remarks hold a rule's words and state none.
	passing = []string{"we don't need", "we don't have", "we don't know", "we never got", "we never finished", "we never reach", "we always get", "we always see"}
)

func (t *Tracker) prompted(prompt string) Result {
	text := shorten(strings.TrimSpace(prompt))
	sum := sha256.Sum256([]byte(text))
	if !corrects(text, t.Steps > 0) || !t.learn(failure.Signature(hex.EncodeToString(sum[:8]))) {
		return Result{}
	}
	return Result{Finding: &Finding{Kind: Correction, Prompt: text, After: t.Last}}
}

// corrects reports whether a prompt, in English, tells the agent that the team
// does something otherwise. Before the agent has acted, a rule is part of the task.
func corrects(prompt string, acted bool) bool {
	prompt, _, _ = strings.Cut(prompt, "```")
	spaced := strings.NewReplacer("’", "'", "dont", "don't").Replace(strings.ToLower(prompt))
	words := strings.FieldsFunc(spaced, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\'' })
	text := " " + strings.Join(words, " ") + " "
	for _, remark := range passing {
		text = strings.ReplaceAll(text, " "+remark+" ", " ")
	}
	opens := func(phrase string) bool { return strings.HasPrefix(text, " "+phrase+" ") }
	has := func(phrase string) bool { return strings.Contains(text, " "+phrase+" ") }
	objects := slices.ContainsFunc(objections, opens) && !slices.ContainsFunc(courtesies, opens) && (acted || opens("no") || opens("nope"))
	asks := strings.HasSuffix(strings.TrimSpace(prompt), "?") && !strings.ContainsAny(prompt, ".!")
	swaps := has("use") && (has("instead") || has("not"))
	return objects && (swaps || slices.ContainsFunc(rules, has) || slices.ContainsFunc(customs, has)) || acted && !asks && !slices.ContainsFunc(courtesies, opens) && slices.ContainsFunc(customs, has)
}

package review

import (
	"slices"
	"strings"
	"unicode"

	"hearsay/review/match"
)

// Edits are the parts of a rewording beside its statement. A nil field stays as
// it was, and an empty one is gone.
type Edits struct {
	Why, Subject, Property, Value      *string
	AppliesTo, Except, RevalidateAfter *string
	Guards                             *[]Guard
	Cues                               *[]string
	// These list, by position, the grounds to leave out.
	DropEvidence, DropAnchors, DropChecks []int
}

// rewording is the same claim in other words: it keeps the author, lineage,
// standing and breaker count.
func rewording(p *Person, c *Claim, v DecisionInput) (*Claim, error) {
	draft := Draft{Words: v.Edits.apply(c.Words, v.Text)}
	if err := draft.Clean(); err != nil {
		return nil, err
	}
	next := *c
	if next.Words = draft.Words; next.sameWords(&c.Words) {
		return nil, BadField("text", "The rewording changes nothing.").Try("Edit the statement or another of its parts.")
	}
	next.Supersedes, next.Disputes, next.Reviewed = c.ID, nil, true
	if next.Origin != nil && next.InFile != LineGone {
		next.InFile = LineReworded
	}
	// The witnesses confirmed the old statement, so only the reviewer stands behind this one.
	if next.Reverses(c) {
		if next.Independent, next.Echoes = 0, 0; next.State == Corroborated {
			next.State = Approved
		}
	}
	// Other guards, or the same ones for the opposite reason, have to be replayed and switched on anew.
	next.GuardsOn = c.GuardsOn && slices.Equal(next.Guards, c.Guards) && !next.Reverses(c)
	if next.State == Approved {
		next.ApprovedBy = p.ID
	}
	return &next, nil
}

// Reverses reports whether the claim contradicts an earlier wording of itself.
func (c *Claim) Reverses(earlier *Claim) bool {
	relation := match.Compare(match.Parse(c.Statement()), match.Parse(earlier.Statement()))
	return relation == match.Definite || relation == match.Suspected || relation != match.Same && changesQuantity(earlier.Text, c.Text)
}

// saysOtherwise reports whether two texts disagree, whatever the fields beside them say.
func saysOtherwise(old, text string) bool {
	return (&Claim{Words: Words{Text: text}}).Reverses(&Claim{Words: Words{Text: old}})
}

// quantityWords are the amounts and units that are written without a digit.
var quantityWords = strings.Fields(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
	eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million half once twice
	millisecond second minute hour day week month year hourly daily nightly weekly monthly yearly`)

// changesQuantity reports whether one amount or unit gave way to another.
func changesQuantity(old, text string) bool {
	quantities := func(text string) (found []string) {
		for _, word := range strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if word = strings.TrimSuffix(word, "s"); word != "" && (unicode.IsDigit(rune(word[0])) || slices.Contains(quantityWords, word)) {
				found = append(found, word)
			}
		}
		return found
	}
	before, after := quantities(old), quantities(text)
	return !subset(before, after) && !subset(after, before)
}

// apply edits a claim's words. What was left untouched but still holds a value
// that the statement has given up would contradict it, so that follows or goes.
func (e *Edits) apply(old Words, text string) Words {
	w := old
	w.Text = text
	for field, edit := range map[*string]*string{
		&w.Why: e.Why, &w.Subject: e.Subject, &w.Property: e.Property, &w.Value: e.Value,
		&w.AppliesTo: e.AppliesTo, &w.Except: e.Except, &w.RevalidateAfter: e.RevalidateAfter,
	} {
		if edit != nil {
			*field = *edit
		}
	}
	if e.Guards != nil {
		w.Guards = *e.Guards
	}
	if e.Cues != nil {
		w.Cues = *e.Cues
	}
	swapped := match.Mentions(old.Text, old.Value) && !match.Mentions(text, old.Value)
	spelledOut := match.Mentions(text, old.Value) && !match.Mentions(old.Text, old.Value)
	// Unless the value stood in the statement, nothing says which of the grounds bore on the part that changed.
	untraced := !swapped && !spelledOut && saysOtherwise(old.Text, text)
	switch {
	case w.Value != old.Value:
	case swapped:
		w.Value = replacement(old.Text, text, old.Value)
	case untraced:
		w.Value = ""
	}
	outdated := slices.DeleteFunc(append(numbers(old.Text), old.Value), func(value string) bool {
		return value == "" || match.Mentions(w.Text, value) || match.Mentions(w.Value, value)
	})
	holdsOutdated := func(texts ...string) bool {
		all := strings.Join(texts, " ")
		return untraced || slices.ContainsFunc(outdated, func(value string) bool { return match.Mentions(all, value) })
	}
	w.Evidence = kept(old.Evidence, e.DropEvidence, func(v Evidence) bool { return holdsOutdated(v.Command, v.Output, v.Quote) })
	w.Checks = kept(old.Checks, e.DropChecks, func(c Check) bool { return holdsOutdated(c.Glob, c.Pattern) })
	w.Anchors = kept(old.Anchors, e.DropAnchors, func(Anchor) bool { return false })
	return w
}

// replacement returns what stands in text where old had value, if nothing else changed.
func replacement(old, text, value string) string {
	before, after, found := strings.Cut(old, value)
	rest, starts := strings.CutPrefix(text, before)
	if rest, ends := strings.CutSuffix(rest, after); found && starts && ends {
		return rest
	}
	return ""
}

// numbers lists the words of a text that hold a digit.
func numbers(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '.' })
	return slices.DeleteFunc(words, func(word string) bool { return !strings.ContainsFunc(word, unicode.IsDigit) })
}

func kept[T any](all []T, dropped []int, outdated func(T) bool) []T {
	var rest []T
	for i, item := range all {
		if !slices.Contains(dropped, i) && !outdated(item) {
			rest = append(rest, item)
		}
	}
	return rest
}

func (w *Words) sameWords(o *Words) bool {
	texts := func(w *Words) []string {
		return []string{w.Text, w.Why, w.Subject, w.Property, w.Value, w.AppliesTo, w.Except, w.RevalidateAfter}
	}
	return slices.Equal(texts(w), texts(o)) && slices.Equal(w.Cues, o.Cues) && slices.Equal(w.Guards, o.Guards) &&
		len(w.Evidence) == len(o.Evidence) && len(w.Anchors) == len(o.Anchors) && len(w.Checks) == len(o.Checks)
}

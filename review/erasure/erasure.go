// Package erasure says what is left of a text, a claim or an imported line once secret words are erased.
package erasure

import (
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"hearsay/review"
	"hearsay/review/match"
	"hearsay/review/redact"
)

// Mark stands where erased words were.
const Mark = "[erased]"

// MinSecretChars is the length below which a word is part of too many others.
const MinSecretChars = 4

// Secrets are words to remove wherever they stand, in any case.
type Secrets struct {
	// spellings are in lower case, and include those of a URL and of JSON.
	spellings []string
	pattern   *regexp.Regexp
}

// ParseSecrets checks the words that an admin named. No error repeats one.
func ParseSecrets(words []string) (Secrets, error) {
	marks := Mark + " " + redact.Mark
	var named []string
	for _, word := range words {
		switch word = strings.TrimSpace(strings.TrimPrefix(word, "\uFEFF")); {
		case word == "":
		case utf8.RuneCountInString(word) < MinSecretChars || strings.Contains(marks, strings.ToLower(word)):
			return Secrets{}, review.BadField("words", "Word %d is too short or too common to remove everywhere, so nothing was erased.", len(named)+1).
				Try("Give at least %d characters, with some of the text around it if need be.", MinSecretChars)
		case len(word) > review.MaxEvidenceBytes:
			return Secrets{}, review.BadField("words", "Word %d is longer than any stored text, so nothing was erased.", len(named)+1).Try("Give one secret on each line.")
		default:
			named = append(named, word)
		}
	}
	return SecretsOf(named...), review.AtMost("words", len(named), review.MaxListItems)
}

// SecretsOf passes over the words that are too short.
func SecretsOf(words ...string) Secrets {
	var s Secrets
	for _, word := range words {
		if word = review.Storable(word); utf8.RuneCountInString(word) >= MinSecretChars {
			quoted, _ := json.Marshal(word) // A string always marshals.
			for _, spelling := range []string{word, url.QueryEscape(word), string(quoted[1 : len(quoted)-1])} {
				s.spellings = append(s.spellings, strings.ToLower(spelling))
			}
		}
	}
	// The longest goes first, in case one word starts another.
	slices.SortStableFunc(s.spellings, func(a, b string) int { return len(b) - len(a) })
	s.spellings = slices.Compact(s.spellings)
	alternatives := []string{regexp.QuoteMeta(Mark)}
	for _, spelling := range s.spellings {
		alternatives = append(alternatives, regexp.QuoteMeta(spelling))
	}
	s.pattern = regexp.MustCompile("(?i)" + strings.Join(alternatives, "|"))
	return s
}

// Empty reports whether there is nothing to remove.
func (s Secrets) Empty() bool { return len(s.spellings) == 0 }

// In reports whether a text, or the JSON of one, may hold a secret.
func (s Secrets) In(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(s.spellings, func(spelling string) bool { return strings.Contains(text, spelling) })
}

// Remove replaces the secrets in each text.
func (s Secrets) Remove(texts ...*string) {
	for _, text := range texts {
		if s.In(*text) {
			*text = s.pattern.ReplaceAllLiteralString(*text, Mark)
		}
	}
}

func (s Secrets) fromList(list []string) []string {
	list = slices.Clone(list)
	for i := range list {
		s.Remove(&list[i])
	}
	return list
}

// FromEvidence returns a copy without the secrets.
func (s Secrets) FromEvidence(list []review.Evidence) []review.Evidence {
	list = slices.Clone(list)
	for i := range list {
		e := &list[i]
		s.Remove(&e.Command, &e.Output, &e.WouldDiffer, &e.Path, &e.Commit, &e.URL, &e.Quote)
	}
	return list
}

// FromBounds returns a copy without the secrets. A glob that held one stays, so
// that its claim does not come to apply everywhere.
func (s Secrets) FromBounds(b review.Bounds) review.Bounds {
	b.Paths, b.ExceptPaths = s.fromList(b.Paths), s.fromList(b.ExceptPaths)
	return b
}

// FromClaim returns a copy without the secrets. An anchor, a check or a guard that
// held one is dropped, since it could only fail.
func (s Secrets) FromClaim(c review.Claim) review.Claim {
	s.Remove(&c.Text, &c.Why, &c.Subject, &c.Property, &c.Value, &c.AppliesTo, &c.Except, &c.RevalidateAfter)
	c.Cues, c.BorrowedCues = s.fromList(c.Cues), s.fromList(c.BorrowedCues)
	c.Topics, c.Evidence, c.Bounds = s.fromList(c.Topics), s.FromEvidence(c.Evidence), s.FromBounds(c.Bounds)
	c.Guards = slices.DeleteFunc(slices.Clone(c.Guards), func(g review.Guard) bool { return s.In(g.String()) })
	c.Anchors = slices.DeleteFunc(slices.Clone(c.Anchors), func(a review.Anchor) bool { return s.In(a.Path) })
	c.Checks = slices.DeleteFunc(slices.Clone(c.Checks), func(k review.Check) bool {
		return s.In(k.Glob) || s.In(strings.ReplaceAll(k.Pattern, `\`, "")) || s.In(k.Pattern)
	})
	if c.Origin != nil {
		c.Origin = new(*c.Origin)
		s.Remove(&c.Origin.Path)
	}
	return c
}

// LinePrefix starts the key of an imported line whose words were erased.
const LinePrefix = "erased:"

// maxLabels bounds the headings and lead-ins that are looked behind.
const maxLabels = 4

// KeysOfErased replace the LineHash of an erased line, so that importing the
// file again does not bring the line back. A whole hash would confirm a guess at
// a short secret. A key has only the line's length and eight bits, which one in
// 256 of all wrong guesses fits as well. If the line was worded otherwise than
// its claim, only the hash is left to go by, and sixteen bits of it are kept.
//
// A claim repeats the headings above its line, which may change, so what follows
// them gets a key too, if it holds what was erased. left is the text after erasing.
func KeysOfErased(hash string, c *review.Claim, left string) []string {
	if hash != review.LineHash(c.Text, c.Paths) {
		return []string{hashKey(hash)}
	}
	// A word or two after a colon, such as "Debug: true", would fit innocent lines too.
	const leastWords = 3
	keys := []string{textKey(c.Text)}
	if bodies := afterLabels(c.Text); len(bodies) > 0 && !strings.HasSuffix(left, bodies[0]) && (left != Mark || len(strings.Fields(bodies[0])) >= leastWords) {
		keys = append(keys, textKey(bodies[0]))
	}
	return keys
}

// LineKeys lists the keys under which a line may be stored: its hash, and then
// those that it would have if it had been erased, here or under other headings.
func LineKeys(text string, paths []string) []string {
	keys := []string{review.LineHash(text, paths)}
	for _, form := range append([]string{text}, afterLabels(text)...) {
		keys = append(keys, textKey(form), hashKey(review.LineHash(form, paths)))
	}
	return keys
}

// afterLabels lists what follows each of a text's first few colons, longest first.
func afterLabels(text string) (bodies []string) {
	for len(bodies) < maxLabels {
		_, rest, found := strings.Cut(text, ":")
		if !found {
			break
		}
		if text = strings.TrimLeftFunc(rest, unicode.IsSpace); text != rest && text != "" {
			bodies = append(bodies, text)
		}
	}
	return bodies
}

func textKey(text string) string {
	return fmt.Sprintf("%s%.2s:%d", LinePrefix, review.LineHash(text, nil), len(match.Compact(text)))
}

func hashKey(hash string) string { return fmt.Sprintf("%s%.4s", LinePrefix, hash) }

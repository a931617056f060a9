package check

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"hearsay/review"
	"hearsay/review/checkrun"
	"hearsay/web/wire"
)

// Outcome is a finding with the words that explain it.
type Outcome struct {
	checkrun.Finding
	Detail string `json:"detail"`
}

// Claim runs all of a claim's tests.
func Claim(ctx context.Context, t *Tree, web *Web, c wire.Checkable) []Outcome {
	var outcomes []Outcome
	add := func(kind checkrun.ProbeKind, index int, o Outcome) {
		o.Probe = checkrun.Probe{Kind: kind, Index: index}
		outcomes = append(outcomes, o)
	}
	for i, check := range c.Checks {
		add(checkrun.ProbeCheck, i, t.check(check))
	}
	for i, anchor := range c.Anchors {
		add(checkrun.ProbeAnchor, i, t.anchor(anchor))
	}
	for _, source := range c.Sources {
		o := outcome(checkrun.Skipped, "")
		if source.Path != "" {
			o = t.source(source)
		}
		// With both, the path may be one in the repository that the page belongs to.
		if source.URL != "" && o.Result != checkrun.Passed && (source.Path == "" || len(t.match(sourcePath(source.Path))) == 0) {
			o = web.source(ctx, source)
		}
		add(checkrun.ProbeSource, source.Index, o)
	}
	return outcomes
}

func outcome(result checkrun.Result, format string, values ...any) Outcome {
	return Outcome{Finding: checkrun.Finding{Result: result}, Detail: fmt.Sprintf(format, values...)}
}

func (t *Tree) check(c review.Check) Outcome {
	names := t.match(c.Glob)
	switch {
	case c.Type == review.CheckAbsent && len(names) > 0:
		return outcome(checkrun.Failed, "%s should be absent, but %s exists", c.Glob, names[0])
	case c.Type == review.CheckAbsent:
		return outcome(checkrun.Passed, "no file matches %s", c.Glob)
	case len(names) == 0:
		// Even for lacks: with no file to look in, it could never fail again.
		return outcome(checkrun.Failed, "no file matches %s", c.Glob)
	case c.Type == review.CheckContains || c.Type == review.CheckLacks:
		return t.search(c, names)
	case c.Type != review.CheckExists:
		return outcome(checkrun.Skipped, "this version of hearsay does not know the check type %s", c.Type)
	}
	if i := slices.IndexFunc(names, func(name string) bool { return !t.badLinks[name] }); i >= 0 {
		return outcome(checkrun.Passed, "%s exists", names[i])
	}
	return unreadable(names[0], errOutside)
}

func (t *Tree) search(c review.Check, names []string) Outcome {
	pattern, err := regexp.Compile("(?m)" + norm.NFC.String(c.Pattern))
	if err != nil {
		return outcome(checkrun.Failed, "the pattern cannot be read: %v", err)
	}
	found, missed := checkrun.Passed, checkrun.Failed
	if c.Type == review.CheckLacks {
		found, missed = missed, found
	}
	result := outcome(missed, "nothing in %s matches `%s`", c.Glob, c.Pattern)
	for _, name := range names {
		if text, err := t.text(name); err != nil {
			result = unreadable(name, err)
		} else if pattern.MatchString(text) {
			return outcome(found, "%s matches `%s`", name, c.Pattern)
		}
	}
	return result
}

func unreadable(name string, err error) Outcome {
	if errors.Is(err, fs.ErrNotExist) {
		return outcome(checkrun.Failed, "%s is missing", name)
	}
	return outcome(checkrun.Failed, "%s was not read: %v", name, err)
}

func (t *Tree) anchor(a review.Anchor) Outcome {
	if _, err := t.read(a.Path); err != nil {
		return unreadable(a.Path, err)
	}
	if t.project.Drifted(a) {
		return outcome(checkrun.Drifted, "%s has changed since; verify the claim", a.Path)
	}
	return outcome(checkrun.Passed, "%s is unchanged", a.Path)
}

// sourcePath drops the line numbers that agents put after a path.
func sourcePath(written string) string {
	if i := strings.IndexAny(written, ":#"); i > 0 && strings.Trim(written[i:], ":#L-,0123456789") == "" {
		written = written[:i]
	}
	return review.CleanPath(written)
}

func (t *Tree) source(s wire.Source) Outcome {
	name := sourcePath(s.Path)
	if strings.ContainsAny(s.Path[:1], `/\~`) || strings.Contains(name, ":") || !filepath.IsLocal(name) {
		return outcome(checkrun.Skipped, "%s is no path inside the working tree", s.Path)
	}
	text, err := t.text(name)
	if err != nil {
		return unreadable(name, err)
	}
	return quoted(s.Quote, name, normalise(text))
}

// quoted looks for a quote in normalised text. What was left out or redacted matches anything.
func quoted(quote, place, text string) Outcome {
	parts := strings.Split(strings.NewReplacer("[redacted]", "...", "[...]", "...").Replace(normalise(quote)), "...")
	if strings.Join(parts, "") == "" {
		return outcome(checkrun.Skipped, "the quote from %s has no words to look for", place)
	}
	for _, part := range parts {
		var found bool
		if _, text, found = strings.Cut(text, part); !found {
			return outcome(checkrun.Failed, "%s no longer holds the quote", place)
		}
	}
	return outcome(checkrun.Passed, "%s holds the quote", place)
}

// normalise removes what reformatting and typesetting change.
func normalise(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r) || unicode.Is(unicode.Cf, r):
			return -1
		case r == '‘' || r == '’':
			return '\''
		case r == '“' || r == '”':
			return '"'
		}
		return r
	}, strings.ReplaceAll(norm.NFC.String(text), "…", "..."))
}

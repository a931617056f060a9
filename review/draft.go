package review

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"time"
	"unicode"

	"hearsay/review/match"
)

// Draft is a claim as its writer sent it.
type Draft struct {
	Kind  Kind
	Scope Scope
	// Team is a slug, needed only when nothing else settles who reviews.
	Team string
	Words
	Paths, ExceptPaths []string
	ExpiresAt          time.Time
	BasedOn            []ClaimID
	Supersedes         ClaimID
	Origin             *Origin
}

// Clean fills in defaults, redacts secrets and checks every field.
func (d *Draft) Clean() error {
	d.Kind, d.Scope = cmp.Or(d.Kind, Fact), cmp.Or(d.Scope, ScopeRepo)
	err := FirstError(
		CleanField("text", &d.Text, MaxTextChars),
		CleanField("why", &d.Why, MaxTextChars),
		OneOf("kind", d.Kind, Kinds),
		OneOf("scope", d.Scope, []Scope{ScopePrivate, ScopeRepo, ScopeTeam, ScopeOrg}),
		cleanKey("subject", &d.Subject),
		cleanKey("property", &d.Property),
		CleanField("value", &d.Value, MaxTextChars),
		CleanLabels("topics", &d.Topics),
		CleanLabels("cues", &d.Cues),
		CleanField("applies_to", &d.AppliesTo, MaxTextChars),
		CleanField("except", &d.Except, MaxTextChars),
		CleanField("revalidate_after", &d.RevalidateAfter, MaxTextChars),
		CleanGlobs("paths", &d.Paths),
		CleanGlobs("except_paths", &d.ExceptPaths),
		CleanEvidence(&d.Evidence),
		cleanEach("anchors", &d.Anchors, MaxListItems, cleanAnchor),
		cleanEach("checks", &d.Checks, MaxListItems, cleanCheck),
		cleanEach("guards", &d.Guards, MaxGuards, cleanGuard),
		AtMost("based_on", len(d.BasedOn), MaxListItems),
		d.cleanOrigin(),
	)
	if err != nil {
		return err
	}
	if !strings.ContainsFunc(d.Text, visible) {
		return BadField("text", "text is empty.").Try("State the claim in a sentence or two.")
	}
	if d.ExpiresAt.Year() > 9000 {
		return BadField("expires_at", "expires_at is too far away.").Try("Leave it out for a claim that does not expire.")
	}
	d.Value = redactValue(d.Property, d.Value)
	return nil
}

func visible(r rune) bool {
	return unicode.IsGraphic(r) && !unicode.IsSpace(r) && r != unicode.ReplacementChar
}

// cleanKey bounds the form that is indexed too. Folding can make a character
// many, and PostgreSQL limits the size of an index entry.
func cleanKey(field string, s *string) error {
	if err := CleanLabel(field, s); err != nil || len(match.Key(*s)) <= 4*MaxLabelChars {
		return err
	}
	return BadField(field, "%s is too long once its characters are spelled out.", field).Try("Shorten it.")
}

// redactValue catches a secret that only its property marks as one.
func redactValue(property, value string) string {
	name := strings.ReplaceAll(property, " ", "_") + "="
	if clean, ok := strings.CutPrefix(CleanText(name+value), name); ok {
		return clean
	}
	return value
}

func (d *Draft) cleanOrigin() error {
	if d.Origin == nil {
		return nil
	}
	origin := *d.Origin
	d.Origin = &origin
	if origin.Line < 0 || origin.Line > 1<<30 {
		return BadField("imported_from.line", "imported_from.line cannot be %d.", origin.Line).Try("Count lines from 1.")
	}
	return CleanFilePath("imported_from.path", &origin.Path)
}

// CleanFilePath checks the path of one file in a repository.
func CleanFilePath(field string, p *string) error {
	if err := CleanLabel(field, p); err != nil {
		return err
	}
	clean := CleanPath(*p)
	if clean == "" || clean == "." || clean == ".." || strings.HasPrefix(clean, "../") {
		return BadField(field, "%s names no file in the repository.", field).Try("Write it from the repository's root, such as ci/Dockerfile.")
	}
	*p = clean
	return nil
}

func cleanEach[T any](field string, list *[]T, limit int, clean func(field string, item *T) error) error {
	if err := AtMost(field, len(*list), limit); err != nil {
		return err
	}
	*list = slices.Clone(*list)
	for i := range *list {
		if err := clean(fmt.Sprintf("%s[%d]", field, i), &(*list)[i]); err != nil {
			return err
		}
	}
	return nil
}

// CleanEvidence redacts and checks the evidence of a claim or of feedback.
func CleanEvidence(list *[]Evidence) error {
	return cleanEach("evidence", list, MaxEvidence, cleanObservation)
}

func cleanObservation(field string, e *Evidence) error {
	// The output or quote has the stated limit; what describes it has its own.
	for _, size := range []int{len(e.Output) + len(e.Quote), len(e.Command) + len(e.WouldDiffer) + len(e.Path) + len(e.Commit) + len(e.URL)} {
		if size > MaxEvidenceBytes {
			return BadField(field, "%s has %d bytes, and the limit is 8 KiB.", field, size).Try("Keep only the lines that show the point.")
		}
	}
	for _, s := range []*string{&e.Command, &e.Output, &e.WouldDiffer, &e.Path, &e.Commit, &e.URL, &e.Quote} {
		*s = CleanText(*s)
	}
	if e.Command+e.Output+e.Path+e.Commit+e.URL+e.Quote == "" {
		return BadField(field, "%s records no observation.", field).Try("Give a command and its output, or a quote and its path or url.")
	}
	return nil
}

func cleanAnchor(field string, a *Anchor) error {
	a.SHA256 = strings.ToLower(strings.TrimSpace(a.SHA256))
	if sum, err := hex.DecodeString(a.SHA256); err != nil || len(sum) != 32 {
		return BadField(field+".sha256", "%s.sha256 is not a SHA-256.", field).
			Try("Send the 64 hex digits that sha256sum prints, or use `hearsay remember --anchor PATH`.")
	}
	return CleanFilePath(field+".path", &a.Path)
}

func cleanCheck(field string, c *Check) error {
	err := FirstError(
		OneOf(field+".type", c.Type, []CheckType{CheckExists, CheckAbsent, CheckContains, CheckLacks}),
		CleanGlob(field+".glob", &c.Glob),
	)
	if err != nil {
		return err
	}
	if slices.Contains(strings.Split(c.Glob, "/"), ".git") {
		return BadField(field+".glob", "The check cannot tell anything: checks do not look inside .git.").Try("Name files of the working tree.")
	}
	if c.Type == CheckContains || c.Type == CheckLacks {
		return cleanPattern(field+".pattern", c)
	}
	if c.Pattern != "" {
		return BadField(field+".pattern", "A check of type %s takes no pattern.", c.Type).Try("Use contains or lacks to look inside files.")
	}
	if c.Type == CheckExists && strings.Trim(c.Glob, "*?/.") == "" {
		return BadField(field+".glob", "The check cannot fail: %s matches in any repository.", c.Glob).Try("Name the files that the claim is about.")
	}
	return nil
}

func cleanPattern(field string, c *Check) error {
	if len(c.Pattern) > MaxLabelChars {
		return BadField(field, "%s is longer than %d bytes.", field, MaxLabelChars).Try("Match the shortest text that shows the point.")
	}
	if CleanText(c.Pattern) != strings.TrimSpace(c.Pattern) {
		return BadField(field, "%s holds a secret or bytes that are not text.", field).Try("Match the setting's name, not its secret.")
	}
	re, err := regexp.Compile(c.Pattern)
	if err != nil {
		return BadField(field, "%s is not a regular expression: %v.", field, err).Try(`Use RE2 syntax, and put \ before a literal ( [ * + or ?.`)
	}
	if c.Pattern == "" || c.Type == CheckContains && matchesAnyText(re) || c.Type == CheckLacks && matchesNothing(c.Pattern) {
		return BadField(field, "The check cannot fail: the pattern %q gives the same answer for any file.", c.Pattern).
			Try("Use a pattern that would change if the claim stopped being true.")
	}
	return nil
}

// matchesAnyText tries texts that have no character in common.
func matchesAnyText(re *regexp.Regexp) bool {
	return re.MatchString("qzq") && re.MatchString("JX_7")
}

func matchesNothing(pattern string) bool {
	re, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil && impossible(re.Simplify())
}

func impossible(re *syntax.Regexp) bool {
	consumes := func(r *syntax.Regexp) bool {
		return slices.Contains([]syntax.Op{syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL}, r.Op)
	}
	switch re.Op {
	case syntax.OpCharClass:
		return len(re.Rune) == 0
	case syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !impossible(sub) })
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for i := 1; i < len(re.Sub); i++ {
			a, b := re.Sub[i-1], re.Sub[i]
			if a.Op == syntax.OpEndText && consumes(b) || consumes(a) && b.Op == syntax.OpBeginText {
				return true
			}
		}
		return slices.ContainsFunc(re.Sub, impossible)
	default:
		return re.Op == syntax.OpNoMatch
	}
}

package review

import (
	"slices"
	"strings"
	"unicode"

	"hearsay/review/shell"
)

// MaxGuards bounds a claim's guards.
const MaxGuards = 10

// Guard names commands that a claim advises against.
type Guard struct {
	Command string `json:"command" max:"300" jsonschema:"A pattern for one simple command, such as mypy *. In it, * matches anything."`
	Unless  string `json:"unless,omitempty" max:"300" jsonschema:"A pattern for the forms of it that are fine, such as *--version*."`
}

const unlessWord = " unless "

// String is the guard as a reviewer reads and types it.
func (g Guard) String() string {
	if g.Unless == "" {
		return g.Command
	}
	return g.Command + unlessWord + g.Unless
}

// ParseGuard reads what String writes.
func ParseGuard(text string) Guard {
	command, unless, _ := strings.Cut(text, unlessWord)
	return Guard{Command: command, Unless: unless}
}

func cleanGuard(field string, g *Guard) error {
	if err := FirstError(CleanLabel(field+".command", &g.Command), CleanLabel(field+".unless", &g.Unless)); err != nil {
		return err
	}
	switch {
	case !strings.ContainsFunc(g.Command, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }):
		return BadField(field+".command", "The guard %q names no command, so it would match everything.", g.Command).Try("Name the program, as in: mypy *")
	case strings.ContainsAny(g.Command, `"'`) || slices.ContainsFunc(strings.Fields(g.Command), func(word string) bool {
		return word == "&&" || word == "||" || word == "|" || word == ";"
	}):
		return BadField(field+".command", "The guard %q could never match: it is compared with one simple command, and never with quoted text.", g.Command).
			Try("Give each command a guard of its own, and write * for what is quoted.")
	case g.Unless != "" && strings.Trim(g.Unless, "* ") == "" || g.Unless == g.Command:
		return BadField(field+".unless", "With %q as its exception, the guard could never match.", g.Unless).Try("Name the forms that are fine, or leave unless out.")
	}
	return nil
}

// Matches reports whether the guard is about one of a line's commands.
func (g Guard) Matches(line shell.Line) bool { return line.Matches(g.Command, g.Unless) }

// Guarding reports whether the claim's guards act.
func (c *Claim) Guarding() bool { return c.State == Approved && c.GuardsOn && len(c.Guards) > 0 }

// Stops reports whether the claim refuses a shell line.
func (c *Claim) Stops(line shell.Line) bool {
	return c.Guarding() && slices.ContainsFunc(c.Guards, func(g Guard) bool { return g.Matches(line) })
}

// guardsAfter says whether a claim's guards are on once a decision has approved
// it. Only a form that shows them can switch them on, or carry them further.
func (c *Claim) guardsAfter(next *Standing, asked *bool) bool {
	if asked != nil {
		return *asked && len(c.Guards) > 0
	}
	return c.Guarding() && !Widened(&c.Standing, next)
}

// ReachedRepos lists the repositories that a claim reaches, of those whose work the person may count.
func (d *Directory) ReachedRepos(p *Person, c *Claim) (repos []RepoID) {
	for _, r := range d.Repos {
		if (c.Scope == ScopeOrg || c.PlacedIn(c.Scope, r)) && r.ShowsFailuresTo(p) {
			repos = append(repos, r.ID)
		}
	}
	return repos
}

func guardTexts(guards []Guard) (texts []string) {
	for _, g := range guards {
		texts = append(texts, g.Command, g.Unless)
	}
	return texts
}

package shell

import (
	"path"
	"slices"
	"strings"
)

// Matches reports whether one of the line's commands fits pattern and not
// unless. In both, * matches anything.
//
// Quoted text never fits pattern. It may fit unless, and so may an assignment,
// because in doubt a command should run.
func (l Line) Matches(pattern, unless string) bool {
	pattern, unless = strings.Join(strings.Fields(pattern), " "), strings.Join(strings.Fields(unless), " ")
	unquoted := strings.NewReplacer(`"`, "", `'`, "").Replace(unless)
	return slices.ContainsFunc(l.Commands, func(c Command) bool {
		whole := func(words []Word) string { return strings.Join(texts(words), " ") }
		return c.fits(pattern, bareText) && (unless == "" || !c.fits(unquoted, whole))
	})
}

// fits tries the command as it stands, and from each wrapper or assignment before it.
func (c Command) fits(pattern string, spell func([]Word) string) bool {
	words := slices.Concat(c.Prefix, c.Words)
	program := &words[len(c.Prefix)]
	if *program = plain(strings.TrimPrefix(program.Text, `\`)); strings.ContainsAny(program.Text, " \n") {
		program.bare = hidden
	}
	for from := range len(c.Prefix) + 1 {
		if glob(pattern, spell(words[from:])) {
			return true
		}
	}
	// A project's own copy of a program may be just what the claim advises, so only the system's counts as the name.
	if dir, name := path.Split(program.Text); slices.Contains([]string{"/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/"}, dir) {
		*program = plain(name)
		return glob(pattern, spell(words[len(c.Prefix):]))
	}
	return false
}

// glob matches the whole text. A final " *" also matches no arguments at all.
func glob(pattern, text string) bool {
	if head, ok := strings.CutSuffix(pattern, " *"); ok && wildcard(head, text) {
		return true
	}
	return wildcard(pattern, text)
}

func wildcard(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	text, ok := strings.CutPrefix(text, parts[0])
	if !ok || len(parts) == 1 {
		return ok && text == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, text, ok = strings.Cut(text, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, parts[len(parts)-1])
}

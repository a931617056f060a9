// Package glob matches paths, for the rules and for the index alike.
package glob

import (
	"regexp"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// maxBracketGroups bounds the alternatives that Match adds to a glob.
const maxBracketGroups = 6

// Match reports whether a valid glob matches a path. Brackets are a set of
// characters and also stand for themselves, since web frameworks name folders
// like [locale] and nobody escapes them.
func Match(glob, file string) bool {
	if !strings.Contains(file, "[") {
		return doublestar.MatchUnvalidated(glob, file)
	}
	left := maxBracketGroups
	return doublestar.MatchUnvalidated(bracketGroup().ReplaceAllStringFunc(glob, func(group string) string {
		if left--; group[0] == '\\' || left < 0 {
			return group
		}
		return "{" + group + "," + strings.NewReplacer("[", `\[`, "]", `\]`).Replace(group) + "}"
	}), file)
}

// bracketGroup also matches an escaped character, so that it starts no group.
var bracketGroup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\.|\[+[^\[\]/,{}\\]+\]+`) })

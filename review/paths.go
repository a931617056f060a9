package review

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"hearsay/review/internal/glob"
)

const (
	wildcards = "*?[{"
	// Each set of braces multiplies the work of a match.
	maxAlternatives = 256
)

// CleanPath writes a path or glob relative to the repository's root, with
// forward slashes.
func CleanPath(p string) string {
	p = strings.TrimSpace(p)
	if !strings.Contains(p, "/") {
		p = strings.ReplaceAll(p, `\`, "/")
	}
	return strings.TrimLeft(path.Clean(p), "/")
}

// CleanGlob checks one glob that a user typed into field.
func CleanGlob(field string, glob *string) error {
	if err := CleanLabel(field, glob); err != nil {
		return err
	}
	clean := CleanPath(*glob)
	switch {
	case *glob == "":
		return BadField(field, "%s is empty.", field).Try("Give a path or a glob such as services/**.")
	case clean == ".." || strings.HasPrefix(clean, "../"):
		return BadField(field, "%q in %s leaves the repository.", *glob, field).Try("Write it from the repository's root, such as services/**.")
	case !doublestar.ValidatePattern(clean):
		return BadField(field, "%q in %s is not a valid glob.", *glob, field).Try("Close each [ and {, as in src/**/*.{js,ts}.")
	case alternatives(clean) > maxAlternatives:
		return BadField(field, "%q in %s has too many alternatives.", *glob, field).Try("Split it into simpler globs.")
	case clean == "" || clean == ".":
		clean = "**"
	}
	*glob = clean
	return nil
}

// CleanGlobs checks a list of globs. An entry may hold several, separated by commas.
func CleanGlobs(field string, globs *[]string) error {
	var each []string
	for _, entry := range *globs {
		each = append(each, splitGlobs(entry)...)
	}
	*globs = each
	if err := CleanLabels(field, globs); err != nil {
		return err
	}
	for i := range *globs {
		if err := CleanGlob(field, &(*globs)[i]); err != nil {
			return err
		}
	}
	return nil
}

// splitGlobs cuts at each comma that is outside braces and brackets, and not escaped.
func splitGlobs(list string) []string {
	var globs []string
	depth, start := 0, 0
	for i := 0; i < len(list); i++ {
		switch list[i] {
		case '\\':
			i++
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		case ',':
			if depth == 0 {
				globs, start = append(globs, list[start:i]), i+1
			}
		}
	}
	return append(globs, list[start:])
}

// maxFileList bounds the bytes that the log keeps of one recall's files.
const maxFileList = 2048

// FileList is a recall's files as the log keeps them: one a line, redacted, and
// as many whole ones as fit.
func FileList(files []string) string {
	n, size := 0, 0
	for ; n < len(files) && size+len(files[n]) <= maxFileList; n++ {
		size += len(files[n]) + 1
	}
	if n == 0 {
		return ""
	}
	return CleanText(strings.Join(files[:n], "\n"))
}

// alternatives bounds how many ways a matcher may try a glob.
func alternatives(glob string) int {
	n := 1 << min(strings.Count(glob, "**"), 16)
	for _, group := range strings.Split(glob, "{")[1:] {
		if n *= strings.Count(group, ",") + 1; n > maxAlternatives {
			break
		}
	}
	return n
}

// MatchGlob reports whether a valid glob matches a path. Brackets also stand for themselves.
func MatchGlob(pattern, file string) bool { return glob.Match(pattern, file) }

// matches reports whether a glob names the file or a folder above it.
func matches(glob, file string) bool {
	return glob == file || MatchGlob(glob, file) || MatchGlob(glob+"/**", file)
}

// covers reports whether all that inner names lies within outer.
func covers(outer, inner string) bool {
	if strings.Contains(inner, "**") && strings.ContainsAny(outer, wildcards) && !strings.Contains(outer, "**") {
		return MatchGlob(outer+"/**", inner) && !strings.HasPrefix(inner, "**")
	}
	return matches(outer, inner)
}

// Cover reports whether any of the files lies within the bounds. Paths
// decide only when files are named.
func (b Bounds) Cover(files []string) bool {
	if len(files) == 0 || len(b.Paths)+len(b.ExceptPaths) == 0 {
		return true
	}
	return slices.ContainsFunc(files, func(file string) bool {
		named := func(glob string) bool { return matches(glob, file) }
		return (len(b.Paths) == 0 || slices.ContainsFunc(b.Paths, named)) && !slices.ContainsFunc(b.ExceptPaths, named)
	})
}

// PathsOverlap reports whether some file could lie within both bounds. In
// doubt it says yes, because a wrong no hides a contradiction.
func (b Bounds) PathsOverlap(o Bounds) bool {
	for _, mine := range b.pathsOutside(o.ExceptPaths) {
		for _, theirs := range o.pathsOutside(b.ExceptPaths) {
			if globsMeet(mine, theirs) {
				return true
			}
		}
	}
	return false
}

func (b Bounds) pathsOutside(excepted []string) []string {
	if len(b.Paths) == 0 {
		return []string{"**"}
	}
	return Without(b.Paths, func(p string) bool {
		return slices.ContainsFunc(excepted, func(e string) bool { return covers(e, p) })
	})
}

// globsMeet compares two globs from the root until one says **, and then by
// their file names.
func globsMeet(a, b string) bool {
	as, bs := strings.Split(a, "/"), strings.Split(b, "/")
	for i := range min(len(as), len(bs)) {
		if as[i] == "**" || bs[i] == "**" || unbalanced(as[i]) || unbalanced(bs[i]) {
			lastA, lastB := as[len(as)-1], bs[len(bs)-1]
			return path.Ext(lastA) == "" || path.Ext(lastB) == "" || segmentsMeet(lastA, lastB)
		}
		if !segmentsMeet(as[i], bs[i]) {
			return false
		}
	}
	return true
}

func unbalanced(segment string) bool {
	return strings.Count(segment, "{") != strings.Count(segment, "}")
}

func segmentsMeet(a, b string) bool {
	i, j := strings.IndexAny(a, wildcards), strings.IndexAny(b, wildcards)
	switch {
	case a == b || unbalanced(a) || unbalanced(b):
		return true
	case i < 0:
		return MatchGlob(b, a)
	case j < 0:
		return MatchGlob(a, b)
	}
	tail := func(s string) string { return s[strings.LastIndexAny(s, "*?]}")+1:] }
	return (strings.HasPrefix(a[:i], b[:j]) || strings.HasPrefix(b[:j], a[:i])) &&
		(strings.HasSuffix(tail(a), tail(b)) || strings.HasSuffix(tail(b), tail(a)))
}

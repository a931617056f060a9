// Package rulefile turns instruction files and decision records into claims
// that make sense without their file.
package rulefile

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/web/wire"
)

// File is what one instruction file says.
type File struct {
	// Path is the file's path in its repository, with forward slashes.
	Path   string
	Claims []wire.ClaimBody
	// Includes are the Markdown files that it pulls in with @path, as written.
	Includes []string
	// Paths are the globs that its claims apply to; none means everywhere.
	Paths, ExceptPaths []string
	// Personal files hold one person's notes, not the team's.
	Personal bool
	// Note says why a readable file gave no claims.
	Note string
}

// Parse reads a file's bytes. name is its path in the repository, which gives
// the claims their origin and, for a nested AGENTS.md, their paths.
func Parse(name string, content []byte) (File, error) {
	if err := Refusal(name, content); err != nil {
		return File{}, err
	}
	source, err := decode(content)
	if err != nil {
		return File{}, err
	}
	if source, err = withoutExport(source); err != nil {
		return File{}, err
	}
	meta, source := cutFrontMatter(source)
	file := File{Path: name, Personal: isPersonal(name, meta)}
	globs, err := scope(name, meta)
	if err != nil {
		return File{}, err
	}
	for _, glob := range globs {
		if except, ok := strings.CutPrefix(glob, "!"); ok {
			file.ExceptPaths = append(file.ExceptPaths, except)
		} else {
			file.Paths = append(file.Paths, glob)
		}
	}
	blocks := splitRules(source)
	file.Includes = includes(blocks)
	if strings.EqualFold(path.Base(name), MemoryIndex) {
		blocks = withoutIndexEntries(blocks)
	}

	parts := slices.DeleteFunc(sections(blocks), func(s section) bool {
		return strings.EqualFold(path.Base(name), MemoryIndex) && slices.ContainsFunc(s.headings, bookkeeping().MatchString)
	})
	switch {
	case isSkill(name):
		file.Claims, file.Includes = skillClaim(name, meta, blocks), nil
	case isRecord(name, parts, meta):
		file.Claims, file.Note = recordClaims(parts, meta)
	case isMemory(name, source, meta):
		file.Claims = memoryClaims(source, meta)
	case len(globs) == 0 && boilerplate(name, source) != "":
		// It is Markdown, so a folder may hold it, and that is no failure.
		file.Includes, file.Note = nil, "it is "+boilerplate(name, source)+" and no instruction file, so it gives no claims"
	default:
		file.Claims = instructionClaims(parts, meta)
	}
	if file.Claims = distinct(file.Claims); len(file.Claims)+len(file.Includes) == 0 && file.Note == "" {
		file.Note = "it states nothing to import"
	}
	if len(file.Claims) > review.MaxImportClaims {
		return File{}, fmt.Errorf("it holds %d claims and one file may hold %d; split it", len(file.Claims), review.MaxImportClaims)
	}
	for i := range file.Claims {
		file.Claims[i].Paths, file.Claims[i].ExceptPaths = file.Paths, file.ExceptPaths
		file.Claims[i].ImportedFrom.Path = name
	}
	return file, nil
}

func instructionClaims(parts []section, meta frontMatter) []wire.ClaimBody {
	var appliesTo string
	if !meta.is("alwaysapply") {
		appliesTo = clip(meta.text("description"), review.MaxLabelChars)
	}
	var claims []wire.ClaimBody
	for _, part := range parts {
		for _, unit := range units(part.label(), nil, part.blocks) {
			kind := unit.kind()
			for _, claim := range unit.claims() {
				claim.Kind, claim.AppliesTo = kind, appliesTo
				claims = append(claims, claim)
			}
		}
	}
	return claims
}

func distinct(claims []wire.ClaimBody) []wire.ClaimBody {
	seen := map[string]bool{}
	return slices.DeleteFunc(claims, func(claim wire.ClaimBody) bool {
		repeat := seen[claim.Text]
		seen[claim.Text] = true
		return repeat
	})
}

func isPersonal(name string, meta frontMatter) bool {
	return strings.HasSuffix(strings.ToLower(path.Base(name)), ".local.md") || meta.text("type") == "user"
}

// includes finds @path references outside code.
func includes(blocks []block) []string {
	var found []string
	for _, b := range blocks {
		for _, item := range b.items {
			found = append(found, includes(item)...)
		}
		if b.kind != paragraph {
			continue
		}
		for _, match := range includeRef().FindAllStringSubmatch(codeSpan().ReplaceAllString(b.text, ""), -1) {
			found = append(found, match[1])
		}
	}
	return found
}

// Inherit gives an included file the reach of the file that includes it, unless
// it states its own.
func (f *File) Inherit(includer *File) {
	f.Personal = f.Personal || includer.Personal
	if len(f.Paths) > 0 || IsInstructionName(f.Path) {
		return
	}
	f.Paths = includer.Paths
	for i := range f.Claims {
		f.Claims[i].Paths = f.Paths
	}
}

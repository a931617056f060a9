package check

import (
	"path"
	"slices"
	"strings"

	"hearsay/cmd/hearsay/internal/rulefile"
	"hearsay/review"
	"hearsay/web/wire"
)

// RevokedLine is a revoked claim that still stands in an instruction file.
type RevokedLine struct {
	ID   review.ClaimID `json:"id"`
	Path string         `json:"path"`
	Line int            `json:"line"`
	// Exported is set if it stands in the block that `hearsay export` wrote.
	Exported bool `json:"exported"`
}

// InstructionFiles lists the tree's files that agents are known to load, and
// then the other ones that were imported, which the first may include.
func (t *Tree) InstructionFiles(imported []string) []string {
	var known, others []string
	for _, name := range t.files {
		switch {
		case t.badLinks[name]:
		case rulefile.IsInstructionName(name):
			known = append(known, name)
		case slices.Contains(imported, name):
			others = append(others, name)
		}
	}
	return append(known, others...)
}

// Exported finds the revoked claims in whatever `hearsay export` wrote, by their ids.
func (t *Tree) Exported(revoked []wire.Revoked) []RevokedLine {
	byWording := map[review.ClaimID]review.ClaimID{}
	for _, r := range revoked {
		for _, id := range r.Wordings {
			byWording[id] = r.ID
		}
	}
	var found []RevokedLine
	for _, name := range t.files {
		known := rulefile.IsInstructionName(name)
		if !known && !slices.Contains([]string{".md", ".mdc", ".markdown", ".txt"}, strings.ToLower(path.Ext(name))) {
			continue
		}
		text, err := t.text(name)
		if err != nil || !known && !strings.Contains(text, rulefile.ExportBegin) {
			continue
		}
		for i, line := range strings.Split(text, "\n") {
			// A formatter may have changed the bullet, or escaped the brackets.
			item, listed := strings.CutPrefix(strings.TrimLeft(line, " \t-*+\\"), "[")
			id, _, _ := strings.Cut(item, "]")
			if claim := byWording[review.ClaimID(strings.TrimSuffix(id, `\`))]; listed && claim != "" {
				found = append(found, RevokedLine{ID: claim, Path: name, Line: i + 1, Exported: true})
			}
		}
	}
	return found
}

// Imported finds the revoked claims among the lines of instruction files, read as an import reads them.
func Imported(files []rulefile.File, revoked []wire.Revoked) []RevokedLine {
	byLine := map[string]review.ClaimID{}
	for _, r := range revoked {
		for _, hash := range r.Lines {
			byLine[hash] = r.ID
		}
	}
	var found []RevokedLine
	for _, file := range files {
		for _, line := range file.Claims {
			paths := line.Paths
			if review.CleanGlobs("paths", &paths) != nil {
				continue // No import could have stored it.
			}
			if id := byLine[review.LineHash(review.CleanText(line.Text), paths)]; id != "" {
				found = append(found, RevokedLine{ID: id, Path: file.Path, Line: line.ImportedFrom.Line})
			}
		}
	}
	return found
}

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/rulefile"
)

// exportTarget is an instruction file that an export goes into.
type exportTarget struct {
	path, name string
	content    []byte
	// ownBytes is its size without the block.
	ownBytes int
	mode     fs.FileMode
}

// openExportTargets returns the named file and, if that is at the root, the
// files of its name in the folders below. It finds their faults before the server logs an export.
func openExportTargets(ctx context.Context, project client.Project, into string) ([]*exportTarget, error) {
	if into == "" {
		into = filepath.Join(project.Root, "AGENTS.md")
	}
	first, err := openExportTarget(project, into)
	if err != nil || !project.IsRepo() || client.RealPath(filepath.Dir(into)) != project.Root || !rulefile.IsInstructionName(filepath.Base(into)) {
		return []*exportTarget{first}, err
	}
	targets := []*exportTarget{first}
	for _, name := range nestedFiles(ctx, project, filepath.Base(into)) {
		// A link is left alone, unless it leads to a file beside it, and so are others' code and test data.
		file := filepath.Join(project.Root, name)
		target, _ := project.Rel(file)
		foreign := func(dir string) bool {
			return slices.Contains([]string{"vendor", "node_modules", "third_party", "testdata", "fixtures"}, dir)
		}
		if name == "" || !exists(file) || path.Dir(target) != path.Dir(name) || slices.ContainsFunc(strings.Split(name, "/"), foreign) {
			continue
		}
		t, err := openExportTarget(project, file)
		if err != nil {
			return nil, err
		}
		targets = append(targets, t)
	}
	return targets, nil
}

// nestedFiles lists the files of a name below the root, less those that git ignores.
func nestedFiles(ctx context.Context, project client.Project, name string) []string {
	listed, err := project.Git(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ":(glob)*/**/"+name)
	names := strings.Split(listed, "\x00")
	if err != nil {
		// Git refuses a folder whose owner it distrusts, as in many containers.
		names, _ = doublestar.Glob(os.DirFS(project.Root), "*/**/"+name, doublestar.WithNoFollow())
		names = slices.DeleteFunc(names, func(name string) bool {
			return client.FindProject(filepath.Join(project.Root, path.Dir(name))).Root != project.Root
		})
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func openExportTarget(project client.Project, path string) (*exportTarget, error) {
	name, inside := project.Rel(path)
	if !inside {
		return nil, fmt.Errorf("%s is, or links to, a file outside the repository; use --format markdown and redirect it", path)
	}
	t := &exportTarget{path: path, name: name, mode: 0o644}
	if info, err := os.Stat(path); err == nil {
		t.mode = info.Mode().Perm()
	}
	var err error
	if t.content, err = os.ReadFile(path); err == nil || errors.Is(err, fs.ErrNotExist) {
		_, err = rulefile.WithExport(t.content, "Any text")
	}
	if err != nil {
		return nil, fmt.Errorf("%s was not changed: %w", name, err)
	}
	own, err := rulefile.WithExport(t.content, "")
	// Line ends do not count, so that every checkout plans the same export.
	t.ownBytes = len(bytes.TrimSpace(bytes.ReplaceAll(own, []byte("\r"), nil)))
	return t, err
}

// with returns the file with a block, and whether that says something else. Another order does not.
func (t *exportTarget) with(markdown string) (updated []byte, changed bool, err error) {
	updated, err = rulefile.WithExport(t.content, markdown)
	lines := func(content []byte) [][]byte {
		return slices.SortedFunc(bytes.SplitSeq(content, []byte("\n")), bytes.Compare)
	}
	return updated, !slices.EqualFunc(lines(updated), lines(t.content), bytes.Equal), err
}

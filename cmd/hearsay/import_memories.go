package main

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/cmd/hearsay/internal/rulefile"
)

var errOtherProject = errors.New("it is another project's memory, which this repository's team would be given; " +
	"import it from that project, or name its repository with --repo")

// memories keeps the memories of other projects out of an import.
type memories struct {
	project client.Project
	roots   []string
	// adopts is set if the repository is not taken from the working tree. One project's memories may then be named.
	adopts  bool
	adopted string
}

// otherProject returns the folder that holds all of another project's memories, if the file is one of them.
func (m *memories) otherProject(file string) string {
	if _, inside := m.project.Rel(file); inside && m.project.IsRepo() {
		return ""
	}
	file = client.RealPath(file)
	if folder, found := harness.ProjectFolderOf(file); found {
		if folder.IsFor(m.roots) {
			return ""
		}
		return folder.Path
	}
	if dir := filepath.Dir(file); isMemory(dir, filepath.Base(file)) {
		if home := client.FindProject(dir); home.IsRepo() && home.Key() != m.project.Key() {
			return home.Root
		}
	}
	return ""
}

// choose returns those of an argument's files that may be imported, and counts the other projects' that it
// came upon. It refuses an argument that itself names another project's memories.
func (m *memories) choose(arg string, files []string) (chosen []string, skipped int, err error) {
	for _, file := range files {
		switch other := m.otherProject(file); {
		case file != arg && isSessionFile(file):
		case other == "":
			chosen = append(chosen, file)
		case !holds(other, client.RealPath(arg)):
			skipped++
		case m.adopts && (m.adopted == "" || m.adopted == other):
			m.adopted, chosen = other, append(chosen, file)
		default:
			return nil, 0, errOtherProject
		}
	}
	return chosen, skipped, nil
}

// isSessionFile reports whether a file lies in a harness's folder for a project and is no memory, as a plan or a session's summary does.
func isSessionFile(file string) bool {
	file = client.RealPath(file)
	folder, found := harness.ProjectFolderOf(file)
	return found && !slices.ContainsFunc(strings.Split(strings.TrimPrefix(file, folder.Path), string(filepath.Separator)), isMemoryFolder)
}

func isMemoryFolder(name string) bool { return name == "memory" || name == "memories" }

// isMemory reports whether a file is among the notes that a harness keeps for one person.
func isMemory(dir, name string) bool {
	inFolder := isMemoryFolder(filepath.Base(dir)) || isMemoryFolder(filepath.Base(filepath.Dir(dir))) && filepath.Base(dir) == "repo" ||
		exists(filepath.Join(dir, rulefile.MemoryIndex))
	return inFolder && !rulefile.IsInstructionName(name)
}

// forAllProjects reports whether a file is a harness's own, and is kept for no one project.
func (m *memories) forAllProjects(file string) bool {
	if _, found := harness.ProjectFolderOf(file); found {
		return false
	}
	return slices.ContainsFunc(harness.All, func(h *harness.Harness) bool {
		if h.Home == "" || h.UserPath(h.Home) == "" {
			return false
		}
		// Some harnesses keep their worktrees there.
		home := client.RealPath(h.UserPath(h.Home))
		inWorktree := m.project.IsRepo() && m.project.Root != home && holds(home, m.project.Root) && holds(m.project.Root, file)
		return holds(home, file) && !inWorktree
	})
}

// holds reports whether path is dir or lies below it.
func holds(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

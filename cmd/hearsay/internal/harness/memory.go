package harness

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ProjectFolder is where a harness keeps what it knows of one project, outside that project.
type ProjectFolder struct {
	Path string
	// standsFor reports whether it is the folder of the working tree at root.
	standsFor func(root string) bool
}

// IsFor reports whether it is the folder of one of the working trees.
func (f ProjectFolder) IsFor(roots []string) bool { return slices.ContainsFunc(roots, f.standsFor) }

// ProjectFolderOf returns the project folder that holds a path, or is it. The path has no links in it.
func ProjectFolderOf(path string) (ProjectFolder, bool) {
	for dir := path; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		name, parent := filepath.Base(dir), filepath.Dir(dir)
		switch {
		case isUserFolder(parent, ".claude/projects"):
			// Memories are kept by the repository's root. A longer slug may be a neighbour's, as app-web is.
			return ProjectFolder{dir, func(root string) bool { return isClaudeFolder(name, root) }}, true
		case isUserFolder(parent, ".gemini/tmp"):
			worked := geminiDir(dir, geminiProjects(filepath.Dir(parent)))
			return ProjectFolder{dir, func(root string) bool { return name == geminiHash(root) || worksIn(worked, root) }}, true
		case filepath.Base(parent) == "workspaceStorage":
			opened := openedFolder(dir)
			return ProjectFolder{dir, func(root string) bool { return worksIn(opened, root) }}, true
		}
	}
	return ProjectFolder{}, false
}

// isUserFolder reports whether dir is a harness's folder of that name: in any home, or where a variable or a link has moved it.
func isUserFolder(dir, name string) bool {
	return strings.HasSuffix(filepath.ToSlash(dir), "/"+name) || slices.ContainsFunc(All, func(h *Harness) bool {
		return strings.HasPrefix(name, h.Home+"/") && sameFolder(dir, h.UserPath(name))
	})
}

func sameFolder(a, b string) bool {
	one, _ := os.Stat(a) // A missing folder is the same as none.
	other, _ := os.Stat(b)
	return os.SameFile(one, other)
}

// worksIn reports whether dir is root, or a folder below it that is in no other clone.
func worksIn(dir, root string) bool {
	for ; filepath.IsAbs(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil || sameFolder(dir, root) {
			return sameFolder(dir, root)
		}
	}
	return false
}

func geminiHash(root string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(root))) }

// geminiProjects maps the names of Gemini's project folders to where each project is.
func geminiProjects(home string) map[string]string {
	var registry struct{ Projects map[string]string }
	content, _ := os.ReadFile(filepath.Join(home, "projects.json")) // An older version keeps no list.
	decode(content, &registry)
	dirs := map[string]string{}
	for dir, name := range registry.Projects {
		dirs[name] = dir
	}
	return dirs
}

// geminiDir returns where the project of one of Gemini's folders is, or "".
func geminiDir(folder string, projects map[string]string) string {
	marker, _ := os.ReadFile(filepath.Join(folder, ".project_root")) // An older version writes no marker.
	if dir := strings.TrimSpace(string(marker)); dir != "" {
		return dir
	}
	return projects[filepath.Base(folder)]
}

// openedFolder returns the folder of a VS Code workspace, or "".
func openedFolder(storage string) string {
	var workspace struct{ Folder string }
	content, _ := os.ReadFile(filepath.Join(storage, "workspace.json")) // An empty window has none.
	decode(content, &workspace)
	return localPath(workspace.Folder)
}

// localPath returns the path in a file URL, and anything else as it is.
func localPath(text string) string {
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "file" {
		return text
	}
	if drive := strings.TrimPrefix(address.Path, "/"); filepath.VolumeName(drive) != "" {
		return filepath.FromSlash(drive)
	}
	return filepath.FromSlash(address.Path)
}

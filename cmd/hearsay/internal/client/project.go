package client

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Project is the working tree that a command runs in. Finding it starts no
// process, since that happens on every prompt.
type Project struct {
	// Dir is where the command runs. Root is the top of the working tree, or Dir
	// outside a repository.
	Dir, Root string
	// gitDir is this tree's own; commonDir is shared with its linked worktrees.
	gitDir, commonDir string
}

// FindProject looks upwards from dir for a git working tree.
func FindProject(dir string) Project {
	dir = RealPath(dir)
	for root := dir; ; root = filepath.Dir(root) {
		gitDir := filepath.Join(root, ".git")
		if linked, ok := strings.CutPrefix(firstLine(gitDir), "gitdir: "); ok {
			gitDir = resolve(root, linked)
		}
		if _, err := os.Stat(filepath.Join(gitDir, "HEAD")); err == nil {
			commonDir := resolve(gitDir, firstLine(filepath.Join(gitDir, "commondir")))
			return Project{Dir: dir, Root: root, gitDir: gitDir, commonDir: RealPath(commonDir)}
		}
		if root == filepath.Dir(root) {
			return Project{Dir: dir, Root: dir}
		}
	}
}

// RealPath makes a path absolute and follows the links in as much of it as exists.
func RealPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	missing := ""
	for dir := path; dir != filepath.Dir(dir); dir, missing = filepath.Dir(dir), filepath.Join(filepath.Base(dir), missing) {
		if target, err := filepath.EvalSymlinks(dir); err == nil {
			return filepath.Join(target, missing)
		}
	}
	return path
}

// LinkTarget is RealPath that also follows a link to a file that does not exist yet.
func LinkTarget(path string) string {
	const maxLinks = 40
	for range maxLinks {
		path = RealPath(path)
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = resolve(filepath.Dir(path), next)
	}
	return path
}

func isAbs(path string) bool { return filepath.IsAbs(path) || strings.HasPrefix(path, "/") }

func resolve(base, path string) string {
	if isAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

func firstLine(path string) string {
	content, _ := os.ReadFile(path) // A missing file has no line.
	line, _, _ := strings.Cut(string(content), "\n")
	return strings.TrimSpace(line)
}

// IsRepo reports whether the project is in a git working tree.
func (p Project) IsRepo() bool { return p.gitDir != "" }

// Key names the project on this machine. Linked worktrees share it.
func (p Project) Key() string {
	if p.IsRepo() {
		return p.commonDir
	}
	return p.Root
}

// Rel returns a path relative to the root, with forward slashes, if it leads to
// somewhere inside the project.
func (p Project) Rel(path string) (string, bool) {
	rel, err := filepath.Rel(p.Root, RealPath(resolve(p.Dir, path)))
	return filepath.ToSlash(rel), err == nil && rel != "." && filepath.IsLocal(rel)
}

// Git runs git in the project and returns what it printed.
func (p Project) Git(ctx context.Context, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-optional-locks", "-C", p.Root}, args...)...)
	cmd.WaitDelay = 50 * time.Millisecond
	out, err := cmd.Output()
	return strings.TrimRight(string(out), "\r\n"), err
}

// Branch returns the checked-out branch, or "" if there is none.
func (p Project) Branch(ctx context.Context) string {
	if !p.IsRepo() {
		return ""
	}
	branch, ok := strings.CutPrefix(firstLine(filepath.Join(p.gitDir, "HEAD")), "ref: refs/heads/")
	switch {
	case !ok:
		return ""
	case branch == ".invalid": // The repository keeps its refs in a reftable.
		branch, _ = p.Git(ctx, "branch", "--show-current")
	}
	return branch
}

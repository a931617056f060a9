package client

import (
	"context"
	"path/filepath"
	"strings"
)

// Roots lists the tops of this working tree and of those linked to it.
func (p Project) Roots(ctx context.Context) []string {
	roots := []string{p.Root}
	listed, _ := p.Git(ctx, "worktree", "list", "--porcelain") // Without git there is only this tree.
	for line := range strings.Lines(listed) {
		if root, ok := strings.CutPrefix(strings.TrimRight(line, "\r\n"), "worktree "); ok {
			roots = append(roots, filepath.FromSlash(root))
		}
	}
	return roots
}

package settings

import (
	"path/filepath"
	"slices"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
)

// Place is whose settings are meant: a project's, or the user's for all projects.
type Place struct {
	// Root is the project's, or "" for the user.
	Root string
}

// Global reports whether these are the user's settings.
func (p Place) Global() bool { return p.Root == "" }

// files names a harness's files as messages show them.
func (p Place) files(h *harness.Harness) harness.Files {
	if p.Global() {
		return harness.Files{Hooks: h.UserPath(h.User.Hooks), MCP: h.UserPath(h.User.MCP)}
	}
	return h.Project
}

func (p Place) path(file string) string { return filepath.Join(p.Root, file) }

// sharingMCP lists the other harnesses that read the same file of MCP servers,
// by design or through a link.
func (p Place) sharingMCP(h *harness.Harness) []*harness.Harness {
	target := client.LinkTarget(p.path(p.files(h).MCP))
	return slices.DeleteFunc(slices.Clone(harness.All), func(other *harness.Harness) bool {
		return other == h || client.LinkTarget(p.path(p.files(other).MCP)) != target
	})
}

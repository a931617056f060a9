package learn

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/review/capture"
	"hearsay/review/shell"
)

// folderOptions make a program work in another folder.
var folderOptions = map[string]string{"git": "-C", "make": "-C", "go": "-C", "pnpm": "-C", "npm": "--prefix", "yarn": "--cwd"}

// elsewhere reports whether a session that stands in dir did this in another project.
func (s *scan) elsewhere(e capture.Step, dir string) bool {
	if e.Edited != "" {
		// A file in no repository may be a setting of the machine, which can cure this project.
		folder := filepath.Dir(resolve(dir, e.Edited))
		return s.tree(folder) == nil && client.FindProject(folder).IsRepo()
	}
	if s.tree(dir) == nil {
		return true
	}
	if !slices.ContainsFunc([]string{"cd ", "pushd ", "-C ", "--prefix ", "--cwd "}, func(word string) bool { return strings.Contains(e.Command, word) }) {
		return false // Parsing is slow.
	}
	line, _ := shell.Parse(e.Command)
	for _, c := range line.Commands {
		args := c.Args()
		if at := slices.Index(args, folderOptions[c.Program()]); at >= 0 && args[at] != "" && at+1 < len(args) && s.isOutside(dir, args[at+1]) {
			return true
		}
		if (c.Program() == "cd" || c.Program() == "pushd") && len(args) > 0 {
			if s.isOutside(dir, args[len(args)-1]) {
				return true
			}
			dir = resolve(dir, args[len(args)-1])
		}
	}
	return false
}

// isOutside allows for a shell that an earlier command left in a subfolder, which not every transcript records.
func (s *scan) isOutside(dir, target string) bool {
	if s.tree(resolve(dir, target)) != nil {
		return false
	}
	below := filepath.ToSlash(filepath.Clean(target)) + "/"
	if !strings.HasPrefix(below, "../") {
		return true
	}
	if there := client.FindProject(resolve(dir, target)); there.IsRepo() && there.Root == there.Dir {
		return true
	}
	_, err := os.Stat(filepath.Join(s.project.Root, strings.ReplaceAll(below, "../", "")))
	return err != nil
}

func resolve(dir, path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		dir, _ = os.UserHomeDir() // Without a home it is in no project.
		path = rest
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

package harness

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// User says where a harness keeps the settings that apply to every project.
type User struct {
	// Files are paths from the user's home.
	Files
	// Variable, if set in the environment, names the folder that stands in for
	// Moves. An empty Moves is the home itself.
	Variable, Moves string
}

// UserPath returns where a file that is named from the user's home is on this
// machine, or "" if there is no home.
func (h *Harness) UserPath(file string) string {
	if dir := os.Getenv(h.User.Variable); dir != "" {
		return filepath.Join(dir, strings.TrimPrefix(file+"/", h.User.Moves+"/"))
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, file)
}

// Installed reports whether the harness has its folder or its program on this machine.
func (h *Harness) Installed() bool {
	_, noFolder := os.Stat(h.UserPath(cmp.Or(h.Home, filepath.Dir(h.User.Hooks))))
	_, noProgram := exec.LookPath(h.Name)
	return noFolder == nil || noProgram == nil
}

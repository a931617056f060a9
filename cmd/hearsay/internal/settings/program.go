package settings

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"hearsay/cmd/hearsay/internal/harness"
)

// Program returns how settings should name this binary. In a project that is
// "hearsay" if PATH leads to it, which also works for teammates. The user's own
// settings get a path, since an editor may not have the shell's PATH.
func Program(place Place) (string, error) {
	path, err := os.Executable()
	if IsThisProgram("hearsay") {
		if !place.Global() {
			return "hearsay", nil
		}
		// A package manager's link outlives the binary that it leads to.
		path, err = exec.LookPath("hearsay")
	}
	return filepath.ToSlash(path), err
}

// IsThisProgram reports whether a command's name leads to the running binary.
func IsThisProgram(name string) bool {
	found, lookErr := exec.LookPath(name)
	self, selfErr := os.Executable()
	if lookErr != nil || selfErr != nil {
		return false
	}
	a, aErr := os.Stat(found)
	b, bErr := os.Stat(self)
	return aErr == nil && bErr == nil && os.SameFile(a, b)
}

// hookCommand writes the command for the shell that the harness uses on that
// system. It succeeds where the program is missing, as it is for some teammates.
func hookCommand(h *harness.Harness, program, goos string, global bool) string {
	powershell := goos == "windows" && !h.Settings.BashOnWindows
	plain := !strings.ContainsFunc(program, func(r rune) bool {
		return r > '~' || r <= ' ' || strings.ContainsRune("!\"#$%&'()*,;<=>?@[\\]^`{|}~", r)
	})
	switch {
	case plain:
	case powershell:
		program = "& '" + strings.ReplaceAll(program, "'", "''") + "'"
	default:
		program = "'" + strings.ReplaceAll(program, "'", `'\''`) + "'"
	}
	command := program + " hook " + h.Name
	if global {
		command += " --global"
	}
	switch {
	case powershell:
		return command + "; exit 0"
	case h.Settings.BlocksOnFailure:
		command += " || true"
	}
	return presenceCheck(program) + command
}

func presenceCheck(program string) string { return "command -v " + program + " >/dev/null || exit 0; " }

// quotedWord matches a program as hookCommand quotes it for either shell.
var quotedWord = regexp.MustCompile(`^(?:& )?'((?:[^']|'\\''|'')*)'$`)

// hookProgram returns the program of a hook command that is Hearsay's, or "".
// A command that does anything else as well is its author's.
func hookProgram(h *harness.Harness, command string) string {
	program, rest, found := strings.Cut(command, " hook "+h.Name)
	if !found || !slices.Contains([]string{"", " || true", "; exit 0"}, strings.TrimPrefix(rest, " --global")) {
		return ""
	}
	if _, checked, _ := strings.Cut(program, " || exit 0; "); program == presenceCheck(checked)+checked {
		program = checked
	}
	if quoted := quotedWord.FindStringSubmatch(program); quoted != nil {
		program = strings.NewReplacer(`'\''`, "'", "''", "'").Replace(quoted[1])
	} else if strings.ContainsAny(program, " \t\n;&|<>()`") {
		return ""
	}
	if !strings.Contains(strings.ToLower(filepath.Base(program)), "hearsay") && !IsThisProgram(program) {
		return ""
	}
	return program
}

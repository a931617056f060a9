package settings

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"hearsay/cmd/hearsay/internal/harness"
)

// Program returns how settings should name this binary: "hearsay" if PATH leads
// to it, which also works for teammates and outlives an upgrade; else its path.
func Program() (string, error) {
	if IsThisProgram("hearsay") {
		return "hearsay", nil
	}
	self, err := os.Executable()
	return filepath.ToSlash(self), err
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

// hookCommand writes the command for the shell that the harness uses on that system.
func hookCommand(h *harness.Harness, program, goos string) string {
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
	if h.Settings.BlocksOnFailure && !powershell {
		command += " || true"
	}
	return command
}

// quotedWord matches a program as hookCommand quotes it for either shell.
var quotedWord = regexp.MustCompile(`^(?:& )?'((?:[^']|'\\''|'')*)'$`)

// hookProgram returns the program of a hook command that is Hearsay's, or "".
// A command that does anything else as well is its author's.
func hookProgram(h *harness.Harness, command string) string {
	program, rest, found := strings.Cut(command, " hook "+h.Name)
	if !found || rest != "" && rest != " || true" {
		return ""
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

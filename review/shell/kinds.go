package shell

import (
	"slices"
	"strings"
)

// among reports whether word is in a list that spaces separate.
func among(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

const (
	// printers show a file, a log or a page, which may quote any error.
	printers = "cat bat head tail less more grep egrep fgrep rg ag ack sed awk cut sort uniq nl tac tr jq yq diff cmp comm strings xxd od zcat zgrep " +
		"column journalctl dmesg man history env printenv Get-Content Select-String"
	// lookers change nothing, and neither do printers.
	lookers = "ls ll tree find fd stat file wc du df pwd which whereis type command echo printf date whoami id uname hostname ps pgrep lsof ss netstat " +
		"cd pushd popd set true false test [ sleep exit basename dirname realpath readlink tee Get-ChildItem"
)

// readingVerbs are the subcommands that only show something.
var readingVerbs = map[string]string{
	"git":     "log show diff status blame grep ls-files ls-tree cat-file rev-parse rev-list describe shortlog reflog",
	"gh":      "view list diff status checks",
	"docker":  "logs ps images inspect",
	"kubectl": "logs get describe",
	"go":      "doc env version",
}

// Prints reports whether the command shows text that it did not produce.
func (c Command) Prints() bool {
	if c.editsInPlace() {
		return false
	}
	verbs := c.verbs()
	if len(verbs) > 1 && (c.Program() == "gh" || verbs[0] == "compose") {
		verbs = verbs[1:]
	}
	return among(c.Program(), printers) || len(verbs) > 0 && among(verbs[0], readingVerbs[c.Program()])
}

// verbs are the arguments that are neither options nor the values of those that come before a subcommand.
func (c Command) verbs() (verbs []string) {
	args := c.Args()
	for i, arg := range args {
		if !strings.HasPrefix(arg, "-") && (i == 0 || !among(args[i-1], "-C -c -n -f --namespace --context")) {
			verbs = append(verbs, arg)
		}
	}
	return verbs
}

func (c Command) editsInPlace() bool {
	return among(c.Program(), "sed perl") && slices.ContainsFunc(c.Args(), func(arg string) bool {
		return strings.HasPrefix(arg, "-i") || arg == "-pi" || arg == "--in-place"
	})
}

// Reads reports whether the command itself only looks at things. A shell counts,
// since the commands that it is given are listed after it.
func (c Command) Reads() bool {
	args := c.Args()
	_, shell := c.script()
	asks := slices.ContainsFunc(args, func(arg string) bool { return among(arg, "--help --version -version") })
	return shell || asks || c.Prints() || among(c.Program(), lookers)
}

// Edits lists the files that the command writes text into.
func (c Command) Edits() []string {
	switch args := c.Args(); {
	case c.editsInPlace() || c.Program() == "tee" && !c.Piped:
		return args[max(0, len(args)-1):]
	case c.Reads():
		return c.Writes
	}
	return nil
}

// OnlyReads reports whether every command of the line only looks at things.
func (l Line) OnlyReads() bool {
	return len(l.Commands) > 0 && !slices.ContainsFunc(l.Commands, func(c Command) bool { return !c.Reads() })
}

// PrintsFiles reports whether the line's output may hold a file's content.
func (l Line) PrintsFiles() bool {
	return slices.ContainsFunc(l.Commands, func(c Command) bool { return c.Prints() && !c.Piped && len(c.Writes) == 0 })
}

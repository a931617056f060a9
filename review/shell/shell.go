// Package shell reads a shell line as the simple commands that it would run.
package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// maxLine and maxOpen bound the parser's time and its depth of recursion.
	maxLine = 512 << 10
	maxOpen = 5000
	// maxNesting bounds shells within shells.
	maxNesting = 4
	// hidden stands for quoted text. No pattern can hold it, so only * matches it.
	hidden = "\x00"
)

// Word is one argument, without its quotes.
type Word struct {
	Text string
	// bare is Text with each quoted part hidden.
	bare string
}

// Command is one simple command.
type Command struct {
	// Words are the program and its arguments, past assignments and wrappers.
	Words []Word
	// Prefix holds those assignments and wrappers.
	Prefix []Word
	// Piped is set if it reads another command's output.
	Piped bool
	// Writes lists the files that its output is redirected to.
	Writes []string
}

// Line is a parsed shell line.
type Line struct {
	Commands []Command
	// HidesStatus is set if a command can fail while the line succeeds.
	HidesStatus bool
	// Text is the line without the bodies of its here-documents, which are files' content.
	Text string
}

// Parse reports false for a line that Bash would refuse. That line has no
// commands, and its Text stops before anything that may be a here-document.
func Parse(text string) (Line, bool) {
	var l Line
	if !l.read(text, nil, 0) {
		if at := strings.Index(text, "<<"); at >= 0 {
			rest, _, _ := strings.Cut(text[at:], "\n")
			text = text[:at] + rest
		}
		return Line{Text: text, HidesStatus: true}, false
	}
	return l, true
}

func (l *Line) read(text string, prefix []Word, depth int) bool {
	if len(text) > maxLine || depth > maxNesting || strings.Count(text, "(")+strings.Count(text, "{") > maxOpen {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return false
	}
	l.HidesStatus = l.HidesStatus || len(file.Stmts) > 1
	piped := map[*syntax.Stmt]bool{}
	var bodies [][2]int
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Redirect:
			if n.Hdoc != nil {
				bodies = append(bodies, [2]int{int(n.Hdoc.Pos().Offset()), int(n.Hdoc.End().Offset())})
				return false
			}
		case *syntax.BinaryCmd:
			l.HidesStatus = l.HidesStatus || n.Op != syntax.AndStmt
			piped[n.Y] = n.Op == syntax.Pipe || n.Op == syntax.PipeAll
		case *syntax.ForClause, *syntax.WhileClause, *syntax.IfClause, *syntax.Block:
			l.HidesStatus = true
		case *syntax.Subshell:
			l.HidesStatus = l.HidesStatus || len(n.Stmts) > 1
		case *syntax.Stmt:
			l.add(text, n, Command{Prefix: slices.Clone(prefix), Piped: piped[n]}, depth)
		}
		return true
	})
	if depth == 0 {
		l.Text = withoutBodies(text, bodies)
		// A quoted script, as of `bash -c`, may hold a here-document of its own.
		if slices.ContainsFunc(l.Commands, Command.holdsHeredoc) {
			l.Text = l.Outline()
		}
	}
	return true
}

func (c Command) holdsHeredoc() bool {
	return slices.ContainsFunc(c.Words, func(w Word) bool {
		_, rest, found := strings.Cut(w.Text, "<<")
		return found && strings.Contains(rest, "\n")
	})
}

// withoutBodies keeps the last line of each body, which is its closing word.
func withoutBodies(text string, bodies [][2]int) string {
	slices.SortFunc(bodies, func(a, b [2]int) int { return a[0] - b[0] })
	var out strings.Builder
	done := 0
	for _, body := range bodies {
		from, to := body[0], min(body[1], len(text))
		if from < done || to < from {
			continue
		}
		out.WriteString(text[done:from])
		done = from + strings.LastIndexByte(text[from:to], '\n') + 1
	}
	return out.String() + text[done:]
}

func (l *Line) add(text string, stmt *syntax.Stmt, c Command, depth int) {
	var assigns []*syntax.Assign
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		assigns = cmd.Assigns
		for _, arg := range cmd.Args {
			c.Words = append(c.Words, wordOf(text, arg))
		}
	case *syntax.DeclClause:
		c.Words = []Word{plain(cmd.Variant.Value)}
		for _, a := range cmd.Args {
			c.Words = append(c.Words, assignment(text, a))
		}
	}
	if len(c.Words) == 0 {
		return
	}
	for _, a := range assigns {
		c.Prefix = append(c.Prefix, assignment(text, a))
	}
	for _, r := range stmt.Redirs {
		if target := wordOf(text, r.Word).Text; (r.Op == syntax.RdrOut || r.Op == syntax.AppOut) && !strings.HasPrefix(target, "/dev/") {
			c.Writes = append(c.Writes, target)
		}
	}
	c.unwrap()
	l.Commands = append(l.Commands, c)
	if script, ok := c.script(); ok {
		l.read(script, c.Prefix, depth+1)
	}
}

func plain(text string) Word { return Word{text, text} }

func assignment(text string, a *syntax.Assign) Word {
	var value Word
	if a.Value != nil {
		value = wordOf(text, a.Value)
	}
	switch {
	case a.Name == nil:
		return value
	case a.Naked:
		return plain(a.Name.Value)
	}
	return Word{a.Name.Value + "=" + value.Text, a.Name.Value + "=" + value.bare}
}

var unescape = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\$`, `$`, "\\`", "`")

func wordOf(text string, w *syntax.Word) Word {
	var all, bare strings.Builder
	for _, part := range w.Parts {
		source := text[min(int(part.Pos().Offset()), len(text)):min(int(part.End().Offset()), len(text))]
		switch p := part.(type) {
		case *syntax.Lit:
			all.WriteString(p.Value)
			bare.WriteString(p.Value)
			continue
		case *syntax.ParamExp:
			all.WriteString(source)
			bare.WriteString(source)
			continue
		case *syntax.SglQuoted:
			source = p.Value
		case *syntax.DblQuoted:
			source = unescape.Replace(strings.TrimSuffix(strings.TrimPrefix(source, `"`), `"`))
		}
		all.WriteString(source)
		bare.WriteString(hidden)
	}
	return Word{all.String(), bare.String()}
}

// wrappers run the command that follows them. Each has its options that take a value.
var wrappers = map[string]string{
	"sudo": "-u -g -h -p -C -D -R -T -U --user --group", "doas": "-u -C", "env": "-u -C --unset --chdir", "time": "-f -o",
	"timeout": "-s -k --signal --kill-after", "nice": "-n", "ionice": "-c -n", "nohup": "", "command": "", "builtin": "", "exec": "-a",
	"stdbuf": "-i -o -e", "xargs": "-I -n -P -L -d -a -E -s", "setsid": "", "caffeinate": "-t", "unbuffer": "",
}

func (c *Command) unwrap() {
	for {
		name := c.Program()
		valued, wraps := wrappers[name]
		n := 1
		for ; wraps && n < len(c.Words); n++ {
			word := c.Words[n].Text
			if name == "command" && strings.EqualFold(word, "-v") {
				return // It only looks the program up.
			}
			if slices.Contains(strings.Fields(valued), word) {
				n++
			} else if !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
				break
			}
		}
		if name == "timeout" {
			n++
		}
		if !wraps || n >= len(c.Words) {
			return
		}
		c.Prefix, c.Words = append(c.Prefix, c.Words[:n]...), c.Words[n:]
	}
}

// script returns what a command such as `bash -lc` or `eval` is given to run.
func (c Command) script() (string, bool) {
	args := c.Args()
	if c.Program() == "eval" {
		return strings.Join(args, " "), true
	}
	if slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh"}, c.Program()) {
		for i, arg := range args[:max(0, len(args)-1)] {
			if strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c") {
				return args[i+1], true
			}
		}
	}
	return "", false
}

// Program is the program's name without its folder.
func (c Command) Program() string { return path.Base(strings.TrimPrefix(c.Words[0].Text, `\`)) }

// Args are the words after the program.
func (c Command) Args() []string { return texts(c.Words[1:]) }

// String is the command with its prefix, without quotes or redirections.
func (c Command) String() string { return strings.Join(texts(slices.Concat(c.Prefix, c.Words)), " ") }

func texts(words []Word) []string {
	all := make([]string, len(words))
	for i, w := range words {
		all[i] = w.Text
	}
	return all
}

// Outline writes each simple command on a line of its own, without its quoted
// text. It stands in for a line that is too long to send.
func (l Line) Outline() string {
	var lines []string
	for _, c := range l.Commands {
		lines = append(lines, strings.ReplaceAll(bareText(slices.Concat(c.Prefix, c.Words)), hidden, "'…'"))
	}
	return strings.Join(lines, "\n")
}

func bareText(words []Word) string {
	all := make([]string, len(words))
	for i, w := range words {
		all[i] = w.bare
	}
	return strings.Join(all, " ")
}

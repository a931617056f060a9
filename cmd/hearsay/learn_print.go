package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"hearsay/cmd/hearsay/internal/learn"
	"hearsay/review"
)

func (f learnFlags) list(cmd *cobra.Command, episodes []learn.Episode) error {
	if f.json {
		return printJSON(cmd.OutOrStdout(), append([]learn.Episode{}, episodes...))
	}
	if len(episodes) == 0 {
		return printText(cmd.OutOrStdout(), "There is nothing new to learn.")
	}
	for _, e := range episodes {
		printEpisode(cmd.OutOrStdout(), e)
	}
	next := "To have your agent word them, add `-- claude -p`, `-- codex exec -` or the like."
	if f.dryRun {
		next = "Nothing was sent, so the real run may leave out some that a claim answers already.\n" +
			"To have your agent word them, replace --dry-run by `-- claude -p`, `-- codex exec -` or the like."
	}
	return printText(cmd.OutOrStdout(), "\n"+next)
}

func printEpisode(w io.Writer, e learn.Episode) {
	where := counted(e.Count, "session") + " (" + strings.Join(e.Harnesses, ", ") + ")"
	if e.Kind == learn.Review {
		where = counted(e.Count, "pull request")
	}
	if !e.Last.IsZero() {
		where += ", last on " + e.Last.Format(time.DateOnly)
	}
	fmt.Fprintf(w, "%s in %s\n", e.Kind, where)
	lines := [][2]string{
		{"failed", e.Failed}, {"error", e.Error}, {"fixes", strings.Join(e.Fixes, "\n")}, {"passed", e.Passed},
		{"after", e.After}, {"said", e.Prompt + e.Remark}, {"also", strings.Join(e.Also, "\n")},
	}
	for _, evidence := range e.Evidence {
		lines = append(lines, [2]string{"at", evidence.URL})
	}
	for _, line := range lines {
		if text := printable(line[1]); text != "" {
			fmt.Fprintf(w, "  %-7s %s\n", line[0], strings.ReplaceAll(text, "\n", "\n          "))
		}
	}
	fmt.Fprintln(w)
}

// printable keeps a transcript's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, text)
}

// summary names an episode in one line.
func summary(e learn.Episode) string {
	return review.Clip(strings.Join(strings.Fields(printable(cmp.Or(e.Error, e.Prompt, e.Remark))), " "), 120)
}

// progressBar redraws itself on a terminal. Elsewhere it writes a line for each tenth of a long read.
type progressBar struct {
	w        io.Writer
	terminal bool
	percent  int64
}

func newProgressBar(w io.Writer) *progressBar {
	file, ok := w.(*os.File)
	return &progressBar{w: w, terminal: ok && isatty.IsTerminal(file.Fd())}
}

func (b *progressBar) show(done, total int64) {
	const width, long = 25, 20 << 20
	percent := 100 * done / max(total, 1)
	if percent == b.percent || !b.terminal && (total < long || percent/10 == b.percent/10) {
		return
	}
	b.percent = percent
	format := "Reading transcripts [%-*s] %3d%% of %d MB\n"
	if b.terminal {
		format = "\r" + strings.TrimSpace(format)
	}
	fmt.Fprintf(b.w, format, width, strings.Repeat("=", int(percent*width/100)), percent, total/1e6+1)
}

func (b *progressBar) end() {
	if b.terminal && b.percent > 0 {
		fmt.Fprint(b.w, "\r\x1b[K")
	}
}

package main

import (
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/rulefile"
	"hearsay/review"
	"hearsay/review/brief"
	"hearsay/web/wire"
)

const (
	formatAgents   = "agents-md"
	formatMarkdown = "markdown"
	// exportBudget is half of what Codex reads, which leaves the rest to the team's own text.
	exportBudget = 16 << 10
)

type exportFlags struct {
	format, into string
	maxBytes     int
	check        bool
}

func exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write this repository's approved claims as Markdown",
		Long: `Keep the approved claims that reach this repository in a marked block of AGENTS.md,
and print that block. A claim with paths goes to the AGENTS.md nearest to them. The
rest of each file is left alone, and importing it again proposes nothing from the
block. When not all claims fit, the most useful stay and the rest are counted.`,
		Args: cobra.NoArgs,
	}
	options, flags := sessionFlags(cmd), cmd.Flags()
	flags.StringVar(&f.format, "format", formatAgents, formatAgents+" updates the files' blocks; "+formatMarkdown+" only prints, and has no budget unless given one")
	flags.StringVar(&f.into, "into", "", "the file to update (default: AGENTS.md at the repository's root)")
	flags.IntVar(&f.maxBytes, "max-bytes", exportBudget, "the most that one block may take; 0 exports every claim")
	flags.BoolVar(&f.check, "check", false, "change nothing, and fail if a block is out of date")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case f.format != formatAgents && f.format != formatMarkdown:
			return fmt.Errorf("--format cannot be %q; use %s or %s", f.format, formatAgents, formatMarkdown)
		case f.maxBytes < 0:
			return errors.New("--max-bytes cannot be negative; 0 exports every claim")
		case f.format == formatMarkdown && f.check:
			return errors.New("--check compares files, and --format markdown has none; leave one of them out")
		case f.format == formatMarkdown && !flags.Changed("max-bytes"):
			f.maxBytes = 0
		}
		return f.run(cmd, options)
	}
	return cmd
}

func (f exportFlags) run(cmd *cobra.Command, options *client.Options) error {
	link, call, err := openCall(cmd, options)
	if err != nil {
		return err
	}
	var targets []*exportTarget
	if f.format == formatAgents {
		if targets, err = openExportTargets(cmd.Context(), link.Project, f.into); err != nil {
			return err
		}
	}
	var files []review.ExportFile
	for _, t := range targets {
		// Codex's limit is on the files that it reads.
		if files = append(files, review.ExportFile{Path: t.name}); strings.HasPrefix(filepath.Base(t.path), "AGENTS.") {
			files[len(files)-1].OwnBytes = t.ownBytes
		}
	}
	res, err := link.Export(cmd.Context(), call, files, f.maxBytes, f.check)
	switch {
	case err != nil:
		return err
	case len(targets) == 0:
		return printText(cmd.OutOrStdout(), res.Markdown)
	case len(res.Blocks) == 0:
		return errors.New("the server is older than this client; upgrade it first")
	}
	warnOfCodexLimit(cmd.ErrOrStderr(), files)
	if err := f.update(cmd.ErrOrStderr(), targets, res.Blocks); err != nil || f.check {
		return err
	}
	// With its markers, the block can be put in another file and not come back by import.
	return printText(cmd.OutOrStdout(), rulefile.ExportBegin, res.Markdown, rulefile.ExportEnd)
}

// warnOfCodexLimit names each file in which the team's own text, from the root down, passes what Codex reads.
func warnOfCodexLimit(stderr io.Writer, files []review.ExportFile) {
	for _, file := range files {
		above := 0
		for _, other := range files {
			if other.Path != file.Path && holds(path.Dir(other.Path), path.Dir(file.Path)) {
				above += other.OwnBytes
			}
		}
		if over := above + file.OwnBytes - brief.CodexBytes; over > 0 && above <= brief.CodexBytes {
			fmt.Fprintf(stderr, "%s goes %d bytes past the 32 KiB of instructions that Codex reads, without any block. Codex cuts off its end; shorten it.\n", file.Path, over)
		}
	}
}

func (f exportFlags) update(stderr io.Writer, targets []*exportTarget, blocks []wire.ExportBlock) error {
	var stale []string
	for _, t := range targets {
		var block wire.ExportBlock
		if i := slices.IndexFunc(blocks, func(b wire.ExportBlock) bool { return b.Path == t.name }); i >= 0 {
			block = blocks[i]
		}
		updated, changed, err := t.with(block.Markdown)
		outcome := "is up to date"
		switch {
		case err != nil:
		case !changed && block.Markdown == "":
			continue
		case changed && f.check:
			outcome, stale = "is out of date", append(stale, t.name)
		case changed:
			outcome, err = "was updated", client.WriteFile(t.path, updated, t.mode)
		}
		if err != nil {
			return fmt.Errorf("%s was not changed: %w", t.name, err)
		}
		fmt.Fprintf(stderr, "%s %s: %s", t.name, outcome, counted(block.Claims, "approved claim"))
		if block.LeftOut > 0 {
			fmt.Fprintf(stderr, ", and %d more did not fit --max-bytes or the 32 KiB that Codex reads", block.LeftOut)
		}
		fmt.Fprintln(stderr, ".")
	}
	if len(stale) > 0 {
		return fmt.Errorf("the exported claims are out of date in %s; run `hearsay export` and commit the change", strings.Join(stale, ", "))
	}
	return nil
}

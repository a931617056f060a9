package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/rulefile"
	"hearsay/review"
	"hearsay/review/redact"
	"hearsay/web/wire"
)

type importFlags struct {
	dryRun, json, personal bool
}

func importCommand() *cobra.Command {
	var f importFlags
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Propose the lines of instruction files and decision records as claims",
		Long: `Propose the lines of AGENTS.md, CLAUDE.md, Cursor and Copilot rules and decision
records as claims. A harness's memory is one claim, and so is a skill. Each file lands
whole, as one item to review. Importing a file again proposes only what changed. A
folder stands for the Markdown files in it.`,
		Example: "  hearsay import AGENTS.md .cursor/rules docs/adr\n  hearsay import --dry-run CLAUDE.md",
		Args:    cobra.MinimumNArgs(1),
	}
	options := sessionFlags(cmd)
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show the claims and send nothing")
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON: each file's result or, with --dry-run, the claims")
	cmd.Flags().BoolVar(&f.personal, "personal", false, "also import personal files, such as CLAUDE.local.md, as private claims")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		read, err := readRuleFiles(cmd.Context(), client.FindProject(""), options.Repo != "", args)
		if err != nil {
			return err
		}
		files, failures := f.filter(cmd.ErrOrStderr(), read.files), read.failures
		if read.skipped > 0 {
			fmt.Fprintf(cmd.ErrOrStderr(), "Skipped %s of other projects; import each from its own project.\n", counted(read.skipped, "memory file"))
		}
		if f.dryRun {
			return errors.Join(f.show(cmd.OutOrStdout(), files), notImported(failures))
		}
		link, call, err := openCall(cmd, options)
		if err == nil && call.Repo == "" {
			err = errors.New("this folder has no git remote; name the repository with --repo")
		}
		if err != nil {
			return errors.Join(err, notImported(failures))
		}
		refused, err := f.send(cmd, link, call, files)
		return errors.Join(err, notImported(append(failures, refused...)))
	}
	return cmd
}

func notImported(failures []error) error {
	if len(failures) == 0 {
		return nil
	}
	return fmt.Errorf("%s could not be imported:\n%w", counted(len(failures), "file"), errors.Join(failures...))
}

// filter keeps personal files out of the team's memory, and says what was left out of the others.
func (f importFlags) filter(stderr io.Writer, files []rulefile.File) (kept []rulefile.File) {
	for _, file := range files {
		if file.Personal && !f.personal {
			fmt.Fprintf(stderr, "%s: skipped, because it is personal; --personal imports it for you alone\n", file.Path)
			continue
		}
		if file.Note != "" {
			fmt.Fprintf(stderr, "%s: %s\n", file.Path, file.Note)
		}
		for i, claim := range file.Claims {
			if file.Personal {
				file.Claims[i].Scope = review.ScopePrivate
			}
			if strings.Contains(claim.Text+claim.Why, redact.Mark) {
				fmt.Fprintf(stderr, "%s:%d: something that looks like a secret was redacted\n", file.Path, claim.ImportedFrom.Line)
			}
		}
		kept = append(kept, file)
	}
	return kept
}

func (f importFlags) show(w io.Writer, files []rulefile.File) error {
	claims := []wire.ClaimBody{}
	for _, file := range files {
		claims = append(claims, file.Claims...)
	}
	if f.json {
		return printJSON(w, claims)
	}
	for _, claim := range claims {
		about := append([]string{string(claim.Kind)}, claim.Paths...)
		fmt.Fprintf(w, "%s:%d (%s)\n  %s\n\n", claim.ImportedFrom.Path, claim.ImportedFrom.Line, strings.Join(about, ", "), strings.ReplaceAll(claim.Text, "\n", "\n  "))
	}
	return printText(w, fmt.Sprintf("%s in %s. Nothing was sent.", counted(len(claims), "claim"), counted(len(files), "file")))
}

// send goes on past a file that the server refuses, but not past a fault that
// every file would meet.
func (f importFlags) send(cmd *cobra.Command, link *client.Link, call wire.Call, files []rulefile.File) (refused []error, err error) {
	results := []wire.ImportResponse{}
	for i, file := range files {
		res, failure := link.Import(cmd.Context(), wire.ImportRequest{Call: call, Path: file.Path, Claims: append([]wire.ClaimBody{}, file.Claims...)})
		if failure == nil {
			if results = append(results, res); !f.json {
				fmt.Fprintln(cmd.OutOrStdout(), importSummary(res))
			}
			continue
		}
		if problem, ok := errors.AsType[*wire.Problem](failure); !ok || problem.Status == http.StatusUnauthorized || problem.Status == http.StatusForbidden {
			err = fmt.Errorf("stopped at %s, with %s left to import: %w", file.Path, counted(len(files)-i, "file"), failure)
			break
		}
		refused = append(refused, fmt.Errorf("%s: %w", file.Path, failure))
	}
	if f.json {
		err = errors.Join(err, printJSON(cmd.OutOrStdout(), results))
	}
	return refused, err
}

func importSummary(res wire.ImportResponse) string {
	parts := []string{fmt.Sprint(res.Created, " new")}
	for _, count := range []struct {
		n    int
		what string
	}{{res.Unchanged, "unchanged"}, {res.Conflicts, "in conflict"}, {res.Refuted, "already refuted"}, {res.Retiring, "gone from the file"}, {res.Redacted, "with a secret redacted"}} {
		if count.n > 0 {
			parts = append(parts, fmt.Sprint(count.n, " ", count.what))
		}
	}
	summary := res.Path + ": " + strings.Join(parts, ", ")
	if res.Created+res.Retiring > 0 {
		summary += ". Review: " + res.ReviewURL
	}
	return summary
}

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/review"
	"hearsay/web/wire"
)

// commitsPerTrace keeps a request within the server's limit on bytes.
const commitsPerTrace = 50

// traceRun is what a run found, and what --json prints.
type traceRun struct {
	Commits []tracedCommit `json:"commits"`
}

type tracedCommit struct {
	wire.TracedCommit
	Subject string `json:"subject"`
}

func traceCommand() *cobra.Command {
	var asJSON, annotate bool
	cmd := &cobra.Command{
		Use:   "trace RANGE",
		Short: "Find the commits that were made under a claim since refuted or flagged",
		Long: `Say which commits came from a session that had a claim since revoked, rejected, disputed
or reported. It exits 1 for a revoked or rejected one, until the commit's developer marks
the commit as checked on their page. A commit that no session reported is unknown, not clean.`,
		Example: "  hearsay trace origin/main..HEAD",
		Args:    cobra.ExactArgs(1),
	}
	options := sessionFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the results as JSON")
	cmd.Flags().BoolVar(&annotate, "github", false, "also print GitHub annotations (default: in GitHub Actions)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		link, call, err := openCall(cmd, options)
		if err != nil {
			return err
		}
		if call.Ack = nil; link.Named() == "" && link.Enclosing("") == "" {
			// It has a session of its own, so that the person's lasting one is not logged as having read these claims.
			call.Session = "trace:" + call.Repo
		}
		run, err := traceRange(cmd.Context(), link, call, args[0])
		if err != nil {
			return err
		}
		if asJSON {
			return errors.Join(printJSON(cmd.OutOrStdout(), run), run.verdict())
		}
		text := run.text()
		if annotate || !cmd.Flags().Changed("github") && os.Getenv("GITHUB_ACTIONS") == "true" {
			text += run.annotations()
		}
		return errors.Join(printText(cmd.OutOrStdout(), text), run.verdict())
	}
	return cmd
}

func traceRange(ctx context.Context, link *client.Link, call wire.Call, revisions string) (traceRun, error) {
	run := traceRun{Commits: []tracedCommit{}}
	shas, subjects, err := listCommits(ctx, link.Project, revisions)
	if err != nil {
		return run, err
	}
	commits, err := link.Project.WithPatchIDs(ctx, shas)
	if err != nil {
		return run, fmt.Errorf("git could not compare the commits: %w; check the clone with `git fsck`", err)
	}
	for chunk := range slices.Chunk(commits, commitsPerTrace) {
		var out wire.TraceResponse
		if err := link.Do(ctx, http.MethodPost, "/trace", wire.TraceRequest{Call: call, Commits: chunk}, &out); err != nil {
			return run, err
		}
		for _, c := range out.Commits {
			run.Commits = append(run.Commits, tracedCommit{c, subjects[c.SHA]})
		}
	}
	return run, nil
}

// listCommits lists a range, oldest first.
func listCommits(ctx context.Context, project client.Project, revisions string) (shas []string, subjects map[string]string, err error) {
	if !project.IsRepo() {
		return nil, nil, fmt.Errorf("%s is not in a git working tree, so it has no commits; run this in a clone", project.Dir)
	}
	log, err := project.Git(ctx, "log", "--no-show-signature", "--reverse", "--encoding=UTF-8", "--format=%H %P%x00%s", "--end-of-options", revisions, "--")
	if refusal, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, nil, fmt.Errorf("git cannot list the range (%s); give one such as origin/main..HEAD, in a clone with its history", logLine(review.Clip(string(refusal.Stderr), 300)))
	} else if err != nil {
		return nil, nil, fmt.Errorf("cannot run git: %w; install it", err)
	}
	shallow, _ := project.Git(ctx, "rev-parse", "--is-shallow-repository") // It has just read the same repository.
	subjects = map[string]string{}
	for line := range strings.Lines(log) {
		hashes, subject, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\x00")
		sha, parents, _ := strings.Cut(hashes, " ")
		if parents == "" && shallow == "true" {
			return nil, nil, errors.New("this clone is shallow and ends inside the range, so commits would be missed; run `git fetch --unshallow`, or check out with fetch-depth: 0")
		}
		shas, subjects[sha] = append(shas, sha), subject
	}
	return shas, subjects, nil
}

func (r traceRun) count(status wire.CommitStatus) (n int) {
	for _, c := range r.Commits {
		if c.Status == status {
			n++
		}
	}
	return n
}

func (r traceRun) verdict() error {
	if n := r.count(wire.CommitRefuted); n > 0 {
		return fmt.Errorf("a refuted claim is behind %s; check the work against the correction, then mark it as checked on the Me page", counted(n, "commit"))
	}
	return nil
}

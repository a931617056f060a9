package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hearsay/cmd/hearsay/internal/check"
	"hearsay/cmd/hearsay/internal/client"
	"hearsay/review"
	"hearsay/review/checkrun"
	"hearsay/web/wire"
)

// findingsPerReport keeps a report within the server's limits on claims and bytes.
const findingsPerReport = 200

// checker is one run of `hearsay check`.
type checker struct {
	hosts                      []string
	defaultBranch              string
	dryRun, allowStale, asJSON bool

	link *client.Link
	call wire.Call
	run  checkRun
	// incomplete is set when a file that was imported can no longer be read.
	incomplete bool
}

// checkRun is what a run found, and what --json prints.
type checkRun struct {
	Commit string `json:"commit"`
	Dirty  bool   `json:"dirty"`
	// Unreported says why the results were not sent to the server, if they were not.
	Unreported string              `json:"unreported,omitempty"`
	Claims     []checkedClaim      `json:"claims"`
	Revoked    []check.RevokedLine `json:"revoked"`
	// Unread names the instruction files that could not be searched, and why.
	Unread []string `json:"unread,omitempty"`
}

type checkedClaim struct {
	ID       review.ClaimID  `json:"id"`
	Text     string          `json:"text,omitempty"`
	Result   checkrun.Result `json:"result"`
	Findings []check.Outcome `json:"findings"`
}

func checkCommand() *cobra.Command {
	c := &checker{}
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Test this repository's claims against the working tree",
		Long: `Run the checks, anchors and source quotes of this repository's claims. On the default
branch, with a token marked for checks, the results are reported: a failure marks the
claim stale and queues it. It exits 1 when a test fails, and while an instruction file
holds a revoked claim. A changed anchor is no failure.`,
		Example: "  hearsay check --allow-host docs.example.com",
		Args:    cobra.NoArgs,
	}
	options, flags := sessionFlags(cmd), cmd.Flags()
	flags.StringSliceVar(&c.hosts, "allow-host", nil, "a host whose pages may be fetched for quotes (repeatable; default: none)")
	flags.StringVar(&c.defaultBranch, "default-branch", "", "the only branch to report from (default: origin's, if git knows it)")
	flags.BoolVar(&c.dryRun, "dry-run", false, "print the results without reporting them")
	flags.BoolVar(&c.allowStale, "allow-stale", false, "exit 0 when a test fails; a revoked claim in a file still fails")
	flags.BoolVar(&c.asJSON, "json", false, "print the results as JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if c.link, c.call, err = openCall(cmd, options); err != nil {
			return err
		}
		if c.link.Named() == "" && c.link.Enclosing("") == "" {
			// It has a session of its own, so that the person's lasting one is not logged as having read these claims.
			c.call = wire.Call{Session: "check:" + c.call.Repo, Repo: c.call.Repo}
		}
		if err := c.runChecks(cmd.Context()); err != nil {
			return err
		}
		unsent := c.report(cmd.Context())
		return errors.Join(c.print(cmd.OutOrStdout()), unsent, c.verdict())
	}
	return cmd
}

func (c *checker) runChecks(ctx context.Context) error {
	project := c.link.Project
	web, err := check.NewWeb(c.hosts)
	if err != nil {
		return err
	}
	if !project.IsRepo() {
		return fmt.Errorf("%s is not in a git working tree, so there is nothing to check against; run this in a clone", project.Dir)
	}
	var todo wire.ChecksResponse
	if err := c.link.Do(ctx, http.MethodGet, "/checks?"+url.Values{"session": {c.call.Session}, "repo": {c.call.Repo}}.Encode(), nil, &todo); err != nil {
		return err
	}
	tree, err := check.OpenTree(ctx, project)
	if err != nil {
		return fmt.Errorf("cannot list the working tree: %w; check its permissions", err)
	}
	defer tree.Close()

	c.run = checkRun{Claims: []checkedClaim{}, Revoked: []check.RevokedLine{}}
	c.locate(ctx, todo.MayReport)
	for _, claim := range todo.Claims {
		findings := check.Claim(ctx, tree, web, claim)
		c.run.Claims = append(c.run.Claims, checkedClaim{ID: claim.ID, Text: claim.Text, Result: worstResult(findings), Findings: findings})
	}
	if len(todo.Revoked) == 0 {
		return ctx.Err()
	}
	var paths []string
	for _, name := range tree.InstructionFiles(todo.Files) {
		paths = append(paths, filepath.Join(project.Root, filepath.FromSlash(name)))
	}
	read, err := readRuleFiles(ctx, project, false, paths)
	if err != nil {
		return err
	}
	for _, failure := range read.failures {
		c.run.Unread = append(c.run.Unread, failure.Error())
		c.incomplete = c.incomplete || slices.ContainsFunc(todo.Files, func(name string) bool {
			return strings.HasPrefix(failure.Error(), filepath.Join(project.Root, filepath.FromSlash(name))+":")
		})
	}
	c.run.Revoked = append(append(c.run.Revoked, tree.Exported(todo.Revoked)...), check.Imported(read.files, todo.Revoked)...)
	return ctx.Err()
}

func worstResult(findings []check.Outcome) checkrun.Result {
	for _, result := range []checkrun.Result{checkrun.Failed, checkrun.Drifted, checkrun.Passed} {
		if slices.ContainsFunc(findings, func(o check.Outcome) bool { return o.Result == result }) {
			return result
		}
	}
	return checkrun.Skipped
}

// locate finds the commit, and whether what holds here speaks for the repository.
func (c *checker) locate(ctx context.Context, mayReport bool) {
	project, run := c.link.Project, &c.run
	// Each of these prints nothing where git cannot answer.
	run.Commit, _ = project.Git(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	changes, _ := project.Git(ctx, "status", "--porcelain")
	remoteHead, _ := project.Git(ctx, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
	run.Dirty = changes != ""
	// CI systems check a commit out without its branch, and name that here.
	branch := cmp.Or(project.Branch(ctx), os.Getenv("GITHUB_HEAD_REF"), os.Getenv("CI_COMMIT_REF_NAME"))
	main := cmp.Or(c.defaultBranch, os.Getenv("CI_DEFAULT_BRANCH"), strings.TrimPrefix(remoteHead, "origin/"))
	if main == "" && branch != "master" {
		main, _ = project.Git(ctx, "for-each-ref", "--count=1", "--format=%(refname:short)", "refs/heads/main", "refs/heads/master")
	}
	switch {
	case c.dryRun:
		run.Unreported = "this is a dry run"
	case !mayReport:
		run.Unreported = "the token is not marked for checks; an owner makes one that is in Settings, or with `hearsay admin token add --checks`"
	case branch != "" && main != "" && branch != main:
		run.Unreported = fmt.Sprintf("%s is not the default branch, %s; if it is, pass --default-branch", branch, main)
	case branch == "" && c.defaultBranch == "" && !c.atTipOf(ctx, main):
		run.Unreported = "the commit is on no branch, and is not the tip of " + main + "; pass --default-branch to report it"
	}
}

// atTipOf is also true when no default branch is known.
func (c *checker) atTipOf(ctx context.Context, main string) bool {
	tips, _ := c.link.Project.Git(ctx, "for-each-ref", "--format=%(objectname)", "refs/heads/"+main, "refs/remotes/origin/"+main)
	return main == "" || tips == "" || strings.Contains(tips, c.run.Commit)
}

func (c *checker) report(ctx context.Context) error {
	if c.run.Unreported != "" {
		return nil
	}
	if c.run.Commit == "" {
		c.run.Unreported = "there is no commit"
		return errors.New("git names no commit here; commit first, and in a container run `git config --global --add safe.directory` for this folder")
	}
	body, size := wire.CheckReport{Call: c.call, Commit: c.run.Commit, Dirty: c.run.Dirty}, 0
	for i, claim := range c.run.Claims {
		found := wire.ClaimFindings{ID: claim.ID}
		for _, o := range claim.Findings {
			found.Findings = append(found.Findings, o.Finding)
		}
		if body.Claims, size = append(body.Claims, found), size+max(1, len(found.Findings)); size < findingsPerReport && i+1 < len(c.run.Claims) {
			continue
		}
		if err := c.link.Do(ctx, http.MethodPost, "/checks", body, &wire.CheckReceipt{}); err != nil {
			c.run.Unreported = "the server did not take them"
			return err
		}
		body.Claims, size = nil, 0
	}
	return nil
}

func (c *checker) verdict() error {
	var errs []error
	if n := c.run.count(checkrun.Failed); n > 0 && !c.allowStale {
		errs = append(errs, fmt.Errorf("%s failed a test; restore what is missing, or have an owner revoke or replace the claim", counted(n, "claim")))
	}
	if len(c.run.Revoked) > 0 {
		errs = append(errs, errors.New("an instruction file still holds a revoked claim; remove the lines named above"))
	}
	if c.incomplete {
		errs = append(errs, errors.New("an imported instruction file cannot be read, so it may hold a revoked claim; repair it as described above"))
	}
	return errors.Join(errs...)
}

package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/learn"
	"hearsay/review"
	"hearsay/web/wire"
)

const episodesArgument = "{episodes}"

type learnFlags struct {
	dryRun, json, all bool
	reviews           string
}

func learnCommand() *cobra.Command {
	var f learnFlags
	cmd := &cobra.Command{
		Use:   "learn [-- COMMAND...]",
		Short: "Find lessons in this repository's past transcripts, and have an agent word them",
		Long: `Find recoveries and corrections in this repository's past transcripts of Claude Code,
Codex, Gemini CLI and Copilot CLI, and have your own agent word them as claims. The
claims are private until you share them on the Me page. No transcript is uploaded.

The episodes arrive on the command's stdin, or in place of an argument ` + episodesArgument + `.
Without a command they are only listed. A later run offers only what is new.`,
		Example: "  hearsay learn --dry-run\n  hearsay learn -- claude -p\n  " + learn.ReviewsCommand + " | hearsay learn --reviews - -- codex exec -",
	}
	options, flags := linkFlags(cmd), cmd.Flags()
	flags.SetInterspersed(false)
	flags.BoolVar(&f.dryRun, "dry-run", false, "list the episodes and send nothing")
	flags.BoolVar(&f.json, "json", false, "print the episodes as JSON")
	flags.BoolVar(&f.all, "all", false, "also offer what an earlier run offered")
	flags.StringVar(&f.reviews, "reviews", "", "read pull-request comments from this file, or - for stdin, and no transcripts")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return f.run(cmd, options, args) }
	return cmd
}

func (f learnFlags) run(cmd *cobra.Command, options *client.Options, agent []string) (err error) {
	var link *client.Link
	var call wire.Call
	if !f.dryRun {
		if link, call, err = openCall(cmd, options); err == nil && call.Repo == "" {
			err = errors.New("this folder has no git remote; name the repository with --repo")
		}
		if err != nil {
			return fmt.Errorf("%w. --dry-run needs no server", err)
		}
	}
	project := client.FindProject("")
	history, err := learn.OpenHistory(project)
	if err != nil {
		return err
	}
	var repo []string
	if f.reviews != "" {
		repo = repoKeys(cmd.Context(), project, link, options.Repo)
	}
	episodes, err := f.find(cmd, project, history, repo)
	if err == nil && !f.dryRun {
		episodes, err = unanswered(cmd, link, call, episodes)
	}
	if err != nil {
		return err
	}
	if f.dryRun || len(agent) == 0 || len(episodes) == 0 {
		return f.list(cmd, episodes)
	}
	episodes, stderr := history.Next(episodes), cmd.ErrOrStderr()
	task, batch := learn.Task(episodes, link.SendErrors)
	fmt.Fprintf(stderr, "Handing %s to %s.\n", counted(len(batch), "episode"), agent[0])
	written, err := f.word(cmd, link, call.Repo, agent, task)
	if written > 0 {
		fmt.Fprintf(stderr, "%s wrote %s. Tick which to share: %s/me#learned\n", agent[0], counted(written, "private claim"), link.URL)
	}
	if err != nil {
		return err
	}
	left := episodes[len(batch):]
	if written == 0 {
		fmt.Fprintf(stderr, "%s wrote no new claim. If it could not, `hearsay doctor` says why, and --all offers these episodes again.\n", agent[0])
	}
	if len(left) > 0 {
		fmt.Fprintf(stderr, "Run it again for the other %d.\n", len(left))
	}
	if err = history.Record(learn.Worded, batch); f.all {
		err = errors.Join(err, history.Record(learn.Postponed, left))
	}
	if err != nil || !f.json {
		return err
	}
	return printJSON(cmd.OutOrStdout(), batch)
}

// repoKeys lists what the repository is known as: by name, by its remotes and, with a link, on the server.
// What cannot be found out is left out, since the comments that it would have admitted are reported.
func repoKeys(ctx context.Context, project client.Project, link *client.Link, named string) []string {
	keys, _ := project.Keys(ctx)
	if key, err := review.RepoKey(named); err == nil {
		keys = []string{key}
	}
	if link == nil {
		return keys
	}
	key, _ := link.Repo(ctx)
	repos, _ := link.Repos(ctx)
	known, _ := repos.Find(key)
	return slices.Concat(keys, []string{key, known.Key}, known.Aliases)
}

// find returns the episodes that are new, and says what it read.
func (f learnFlags) find(cmd *cobra.Command, project client.Project, history *learn.History, repo []string) ([]learn.Episode, error) {
	stderr := cmd.ErrOrStderr()
	report, source, err := f.read(cmd, project, repo)
	if err != nil {
		return nil, err
	}
	for _, fault := range report.Unreadable {
		fmt.Fprintf(stderr, "Could not read %v\n", fault)
	}
	found := len(report.Episodes)
	fmt.Fprintf(stderr, "Found %s in %s.\n", counted(found, "episode"), counted(report.Read, source))
	if report.Skipped > 0 {
		fmt.Fprintf(stderr, "Skipped %s.\n", counted(report.Skipped, "unknown or damaged record"))
	}
	if report.Foreign > 0 {
		fmt.Fprintf(stderr, "Skipped %s of other repositories.\n", counted(report.Foreign, source))
	}
	if f.all {
		return report.Episodes, nil
	}
	episodes := history.Unworded(report.Episodes)
	if len(episodes) < found {
		fmt.Fprintf(stderr, "Left out %d that an earlier run offered; --all includes them.\n", found-len(episodes))
	}
	return episodes, nil
}

func (f learnFlags) read(cmd *cobra.Command, project client.Project, repo []string) (report learn.Report, source string, err error) {
	if f.reviews == "" {
		bar := newProgressBar(cmd.ErrOrStderr())
		defer bar.end()
		report, err = learn.Transcripts(cmd.Context(), project, bar.show)
		return report, "transcript", err
	}
	in := cmd.InOrStdin()
	if f.reviews != "-" {
		file, err := os.Open(f.reviews)
		if err != nil {
			return report, "", fmt.Errorf("%w; --reviews takes a file of what this prints: %s", err, learn.ReviewsCommand)
		}
		defer file.Close()
		in = file
	}
	if report, err = learn.Reviews(in, repo); err != nil {
		err = fmt.Errorf("--reviews %s: %w", f.reviews, err)
	}
	return report, "review comment", err
}

// unanswered leaves out, and names, the episodes that a claim answers. It tells the server no more of one than the hook would have.
func unanswered(cmd *cobra.Command, link *client.Link, call wire.Call, episodes []learn.Episode) (open []learn.Episode, err error) {
	var answered []string
	for some := range slices.Chunk(episodes, review.MaxEpisodes) {
		req := wire.AnsweredRequest{Call: wire.Call{Session: call.Session, Repo: call.Repo}}
		for _, e := range some {
			q := e.Question()
			if !link.SendErrors {
				q.Error = ""
			}
			req.Episodes = append(req.Episodes, q)
		}
		var res wire.AnsweredResponse
		if err := link.Do(cmd.Context(), http.MethodPost, "/answered", req, &res); err != nil {
			return nil, err
		}
		for i, e := range some {
			if i >= len(res.Claims) || res.Claims[i] == "" {
				open = append(open, e)
			} else {
				answered = append(answered, fmt.Sprintf("  %s\n    %s/claims/%s\n", summary(e), link.URL, res.Claims[i]))
			}
		}
	}
	if len(answered) > 0 {
		fmt.Fprintf(cmd.ErrOrStderr(), "Left out %d that a claim answers already:\n%s", len(answered), strings.Join(answered, ""))
	}
	return open, nil
}

// word runs the agent in a private-only session, and counts the claims that it wrote.
func (f learnFlags) word(cmd *cobra.Command, link *client.Link, repo string, agent []string, task string) (int, error) {
	ctx, session := cmd.Context(), "learn-"+strings.ToLower(rand.Text()[:12])
	_, err := link.PutSession(ctx, session, wire.SessionRequest{Repo: repo, PrivateOnly: true, Harness: "learn", Environment: client.Environment()})
	if err != nil {
		return 0, err
	}
	out := cmd.OutOrStdout()
	if f.json {
		out = cmd.ErrOrStderr()
	}
	err = runAgent(cmd, out, &client.Witness{URL: link.URL, Token: link.Token, Repo: repo, Session: session}, agent, episodesArgument, task)
	if errors.Is(err, client.ErrSpoiled) {
		err = errors.New("the agent resumed an earlier conversation, in which it cannot write for learn; start it afresh")
	}
	if ctx.Err() != nil {
		return 0, err
	}
	ended, endErr := link.PutSession(ctx, session, wire.SessionRequest{Ended: true})
	return ended.PrivateClaims, errors.Join(err, endErr)
}

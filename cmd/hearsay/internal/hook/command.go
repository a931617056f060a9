package hook

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/review"
	"hearsay/review/failure"
	"hearsay/review/shell"
	"hearsay/web/wire"
)

// command is the shell command that an event is about.
type command struct {
	typed  string
	line   shell.Line
	parsed bool
	// status and errorLines are set once it has run.
	status     failure.Status
	errorLines string
}

// readCommand returns nil for an event of another tool, and for a patch sent through the shell.
func (e *event) readCommand(p client.Project) *command {
	args, _ := client.ParseArguments(e.Input) // Without arguments there is no command.
	c := &command{typed: args.Text("command")}
	if !e.RunsShell() || strings.TrimSpace(c.typed) == "" || strings.Contains(c.typed, "*** Begin Patch") {
		return nil
	}
	c.line, c.parsed = shell.Parse(c.typed)
	c.status, c.errorLines = failure.Read(c.line, withoutLocalFolders(e.Result.Output, p), e.Result.Status)
	return c
}

// withoutLocalFolders makes paths the same on each machine, and keeps a person's name at home.
func withoutLocalFolders(output string, p client.Project) string {
	home, _ := os.UserHomeDir() // Without one there is nothing to replace.
	for _, folder := range [][2]string{{"file://" + p.Root, ""}, {p.Root, ""}, {home, "~" + string(filepath.Separator)}} {
		// A short folder such as /app may be the end of another path.
		if strings.Count(strings.TrimPrefix(folder[0], "file://"), string(filepath.Separator)) > 1 {
			output = strings.ReplaceAll(output, folder[0]+string(filepath.Separator), folder[1])
		}
	}
	return output
}

// sent is the command as the server gets it. Cutting a long one could change what it runs.
func (c *command) sent() string {
	if c.parsed && len(c.line.Text) > review.MaxQueryBytes/2 {
		return review.CleanQuery(c.line.Outline())
	}
	return review.CleanQuery(c.line.Text)
}

// guard asks whether a claim stops the command. Any doubt lets it run.
func (c *call) guard(ctx context.Context) (harness.Answer, error) {
	if c.command == nil || !c.command.parsed {
		return harness.Answer{}, nil
	}
	res, err := c.link.Recall(ctx, wire.RecallRequest{
		Call:    wire.Call{Session: c.Session, Subagent: c.Subagent, Repo: c.state.Repo},
		Trigger: review.TriggerCommand, Query: c.command.sent(), MaxBytes: maxContext - client.DriftBytes - len(refusal),
	})
	if err != nil || !res.Stop {
		return harness.Answer{}, err
	}
	text := review.ClipBytes(res.Context, maxContext-client.DriftBytes-len(refusal)) + c.link.Project.Drift(c.state.Repo, res.Anchored())
	return harness.Answer{Refusal: refusal + strings.TrimSpace(text)}, nil
}

const refusal = harness.RefusalPrefix + ", before it ran, because of the team's claim below. " +
	"Follow the claim, or if it does not apply here, run the same command again: it will go through.\n\n"

// describe fills in what a recall after the command asks. A success asks only for notices.
func (c *command) describe(req *wire.RecallRequest, sendErrors bool) {
	switch {
	case c.status != failure.Failed:
	case !sendErrors:
		req.Trigger, req.Command = review.TriggerFailure, c.sent()
	case c.errorLines != "":
		req.Trigger, req.Query, req.Command = review.TriggerFailure, c.errorLines, c.sent()
	}
}

package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/review"
	"hearsay/review/brief"
	"hearsay/web/wire"
)

const (
	questionsArgument = "{questions}"
	// witnessGrace is how long an interrupted agent gets to stop by itself.
	witnessGrace = 10 * time.Second
)

func witnessCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "witness -- COMMAND...",
		Short: "Run an agent as a blind session on the open questions",
		Long: `Run an agent as a blind session: it is shown no claims, even through its connected
hooks, and is asked for the values that await confirmation. Its answers count as
independent confirmations, or open conflicts.

The questions arrive on the command's stdin, or in place of an argument ` + questionsArgument + `.
With no open question the command is not run.`,
		Example: "  hearsay witness -- codex exec -\n  hearsay witness -- gemini -p '" + questionsArgument + "'",
		Args:    cobra.MinimumNArgs(1),
	}
	options := linkFlags(cmd)
	cmd.Flags().SetInterspersed(false)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		link, call, err := openCall(cmd, options)
		if err != nil {
			return err
		}
		ctx, session := cmd.Context(), "witness-"+strings.ToLower(rand.Text()[:12])
		registered, err := link.PutSession(ctx, session, wire.SessionRequest{
			Repo: call.Repo, Start: review.StartFresh, Blind: true, Harness: "witness",
			Environment: client.Environment(), Branch: link.Project.Branch(ctx),
		})
		if err != nil {
			return err
		}
		defer func() {
			if _, endErr := link.PutSession(ctx, session, wire.SessionRequest{Ended: true}); ctx.Err() == nil && err == nil {
				err = endErr
			}
		}()
		if !registered.Blind {
			return errors.New("the server would not make the session blind; use the token of a member of this repository's team")
		}
		asked, err := link.Questions(ctx, session)
		if err != nil {
			return err
		}
		if len(asked.Questions) == 0 {
			return printText(cmd.ErrOrStderr(), "No claim awaits this witness, so "+args[0]+" was not run.")
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "Blind session %s has %s.\n", session, counted(len(asked.Questions), "question"))
		witness := &client.Witness{URL: link.URL, Token: link.Token, Repo: call.Repo, Session: session}
		return runAgent(cmd, cmd.OutOrStdout(), witness, args, questionsArgument, witnessTask(asked.Questions))
	}
	return cmd
}

// runAgent runs a command whose every call is in one session. It gets the task
// in place of the argument placeholder, or else on stdin.
func runAgent(cmd *cobra.Command, stdout io.Writer, witness *client.Witness, args []string, placeholder, task string) (err error) {
	env, err := witness.Begin()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, witness.End()) }()
	agent := exec.CommandContext(cmd.Context(), args[0], args[1:]...)
	if i := slices.Index(agent.Args, placeholder); i > 0 {
		agent.Args[i] = task
	} else {
		agent.Stdin = strings.NewReader(task)
	}
	agent.Env, agent.Stdout, agent.Stderr = append(os.Environ(), env...), stdout, cmd.ErrOrStderr()
	agent.Cancel, agent.WaitDelay = func() error { return agent.Process.Signal(os.Interrupt) }, witnessGrace
	if err := agent.Run(); err != nil {
		return fmt.Errorf("%s failed (%w). What it wrote is kept; run it by itself to see why", args[0], err)
	}
	return nil
}

func witnessTask(questions []review.Question) string {
	return "You are a witness for this team's Hearsay memory. Change nothing in the repository.\n\n" + brief.Questions(questions) +
		"\nWithout the hearsay_remember tool, use:\n" +
		"hearsay remember TEXT --subject SUBJECT --property PROPERTY --value VALUE --command COMMAND --printed OUTPUT\n"
}

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"hearsay/review"
	"hearsay/store"
)

// admin builds the commands that work on the database itself, whether or not a
// server is running on it.
type admin struct {
	database
	url string
}

// adminRun is one admin command's view of the store.
type adminRun struct {
	*store.Store
	ctx context.Context
	dir *review.Directory
	out io.Writer
}

func adminCommand() *cobra.Command {
	a := &admin{}
	cmd := &cobra.Command{
		Use:   "admin",
		Short: "Manage people, teams, repositories, tokens and backups",
		Long:  "Admin commands work on the database, before the server starts or while it runs.\nGive them the same --data or --database as serve.",
	}
	a.addFlags(cmd.PersistentFlags())
	cmd.PersistentFlags().StringVar(&a.url, "url", "", "the server's address, for links (default: the one it last served at)")
	cmd.AddCommand(
		a.personCommand(), a.teamCommand(), a.repoCommand(), a.policyCommand(), a.tokenCommand(), a.linkCommand(),
		a.webhookCommand(), a.digestCommand(), a.eraseCommand(), a.backupCommand(), a.exportCommand(), a.restoreCommand(),
	)
	return cmd
}

// command makes a subcommand that runs on the open store.
func (a *admin) command(use, short string, args cobra.PositionalArgs, run func(r adminRun, args []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: args,
		RunE: func(cmd *cobra.Command, args []string) error {
			s, err := a.open(cmd.Context(), nil)
			if err != nil {
				return err
			}
			r := adminRun{Store: s, ctx: cmd.Context(), out: cmd.OutOrStdout()}
			if r.dir, err = s.Directory(r.ctx); err == nil {
				err = run(r, args)
			}
			return errors.Join(withCause(err), s.Close())
		},
	}
}

// withCause adds what a refusal keeps for the log, which an operator may see.
func withCause(err error) error {
	if e, ok := errors.AsType[*review.Error](err); ok && e.Err != nil {
		return fmt.Errorf("%w (%w)", err, e.Err)
	}
	return err
}

func (r adminRun) say(format string, values ...any) error {
	_, err := fmt.Fprintf(r.out, format+"\n", values...)
	return err
}

func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	cmd.AddCommand(commands...)
	return cmd
}

func (a *admin) eraseCommand() *cobra.Command {
	var words []string
	var file string
	cmd := a.command("erase [CLAIM]", "Remove a claim's words, or named words, from the database for good", cobra.MaximumNArgs(1),
		func(r adminRun, args []string) error {
			if file != "" {
				content, err := os.ReadFile(file)
				if err != nil {
					return fmt.Errorf("nothing was erased: %w; give --words-from a readable file", err)
				}
				words = append(words, strings.Split(string(review.ToUTF8(content)), "\n")...)
			}
			id := strings.Join(args, "")
			if err := r.Eraser.Erase(r.ctx, review.Operator(), review.ClaimID(id), words...); err != nil {
				return err
			}
			return r.say("Erased %s. Backups, exports and mail made before now still hold it.", cmp.Or(id, "what you named"))
		})
	cmd.Flags().StringArrayVar(&words, "word", nil, "a secret to remove from all other claims, queries and reasons too (repeatable)")
	cmd.Flags().StringVar(&file, "words-from", "", "a file of such words, one on each line, which keeps them out of the shell's history")
	return cmd
}

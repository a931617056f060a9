package main

import (
	"bufio"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/review"
	"hearsay/review/brief"
	"hearsay/web/wire"
)

func compareCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "compare CLAIM RELATED=same|contradicts|different...",
		Short:   "Say how a claim that you just wrote stands to those like it",
		Example: `  hearsay compare c7k2m9x4qa c3f8n2w6pd=same c9r4t1b5hz=different`,
		Args:    cobra.MinimumNArgs(2),
	}
	options := sessionFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the server's answer as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var verdicts []review.Verdict
		for _, arg := range args[1:] {
			id, relation, found := strings.Cut(arg, "=")
			if !found {
				return fmt.Errorf("%q has no verdict; write %[2]s=same, %[2]s=contradicts or %[2]s=different", arg, arg)
			}
			verdicts = append(verdicts, review.Verdict{Claim: review.ClaimID(id), Relation: review.Relation(relation)})
		}
		res, err := sendVerdicts(cmd, options, review.ClaimID(args[0]), verdicts)
		if err != nil {
			return err
		}
		if asJSON {
			return printJSON(cmd.OutOrStdout(), res)
		}
		return printText(cmd.OutOrStdout(), res.Context, res.ReviewURL)
	}
	return cmd
}

func sendVerdicts(cmd *cobra.Command, options *client.Options, id review.ClaimID, verdicts []review.Verdict) (res wire.WriteResponse, err error) {
	link, call, err := openCall(cmd, options)
	if err == nil {
		res, err = link.Compare(cmd.Context(), id, wire.CompareRequest{Call: call, Verdicts: verdicts})
	}
	if err != nil {
		return res, fmt.Errorf("the verdicts were not stored: %w", err)
	}
	link.Shown(call, res.Notices)
	return res, nil
}

// askVerdicts follows a write that has related claims. At a terminal it asks
// about each, and anywhere else it prints the command that answers.
func askVerdicts(cmd *cobra.Command, options *client.Options, written wire.WriteResponse) error {
	out := cmd.OutOrStdout()
	var related []review.ClaimID
	for _, c := range written.Related {
		related = append(related, c.ID)
	}
	offer := strings.Replace(written.Context, brief.AskVerdicts(written.Claim.ID, related), "", 1)
	if !isatty.IsTerminal(os.Stdin.Fd()) || !isatty.IsTerminal(os.Stdout.Fd()) {
		return printText(out, offer, "Next, run this once. Each VERDICT is same (the same lesson, in whatever words), contradicts (both cannot be true now) or different.",
			compareLine(cmd, written.Claim.ID, related), written.ReviewURL)
	}
	if err := printText(out, offer); err != nil {
		return err
	}
	verdicts := readVerdicts(related)
	if len(verdicts) == 0 {
		return printText(out, written.ReviewURL)
	}
	res, err := sendVerdicts(cmd, options, written.Claim.ID, verdicts)
	if err != nil {
		return err
	}
	return printText(out, res.Context, res.ReviewURL)
}

// compareLine repeats the flags that say where the write went, except for the token.
func compareLine(cmd *cobra.Command, id review.ClaimID, related []review.ClaimID) string {
	line := "hearsay compare " + string(id)
	for _, other := range related {
		line += " " + string(other) + "=VERDICT"
	}
	for _, name := range []string{"url", "repo", "session"} {
		if quoted, err := syntax.Quote(cmd.Flag(name).Value.String(), syntax.LangPOSIX); err == nil && cmd.Flag(name).Changed {
			line += " --" + name + "=" + quoted
		}
	}
	return line
}

func readVerdicts(related []review.ClaimID) (verdicts []review.Verdict) {
	answers := bufio.NewScanner(os.Stdin)
	for len(related) > 0 {
		fmt.Fprintf(os.Stderr, "\nIs [%s] the same lesson (s), does it contradict yours (c), or is it different (d)? Enter skips it. ", related[0])
		if !answers.Scan() {
			break
		}
		answer := strings.ToLower(strings.TrimSpace(answers.Text()))
		i := slices.IndexFunc(review.Relations, func(r review.Relation) bool { return strings.HasPrefix(string(r), answer) })
		if i < 0 {
			continue
		}
		if answer != "" {
			verdicts = append(verdicts, review.Verdict{Claim: related[0], Relation: review.Relations[i]})
		}
		related = related[1:]
	}
	return verdicts
}

package main

import (
	"fmt"
	"io"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/cmd/hearsay/internal/hook"
)

func hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook HARNESS",
		Short: "Answer a harness's hook event; `hearsay connect` installs this",
		Long: `Answer one hook event of ` + strings.Join(harness.Names(), ", ") + `: JSON on stdin, JSON on
stdout. It always exits 0, within two seconds. ` + "`hearsay doctor`" + ` shows its last failure.`,
		// A failing exit code blocks the user's prompt, so cobra may refuse nothing.
		DisableFlagParsing: true,
	}
	holder := &cobra.Command{}
	options, flags := sessionFlags(holder), holder.Flags()
	flags.BoolVar(&options.NoErrors, "no-errors", false, "")
	flags.BoolVar(&options.UserHook, "global", false, "")
	flags.SetOutput(io.Discard)
	flags.ParseErrorsAllowlist = pflag.ParseErrorsAllowlist{UnknownFlags: true}
	cmd.Run = func(cmd *cobra.Command, args []string) {
		if slices.Contains(args, "--help") || slices.Contains(args, "-h") {
			_ = cmd.Help() // Only stdout can fail.
			return
		}
		signal.Ignore(syscall.SIGPIPE)
		out, err := []byte("{}"), flags.Parse(args)
		if err == nil {
			err = applyEnvironment(flags)
		}
		if err == nil {
			out = hook.Run(cmd.Context(), flags.Arg(0), cmd.InOrStdin(), *options)
		} else {
			hook.Fail("", err)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s\n", out)
	}
	return cmd
}

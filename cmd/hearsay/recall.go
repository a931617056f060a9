package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"hearsay/web/wire"
)

func recallCommand() *cobra.Command {
	var req wire.RecallRequest
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "recall QUERY",
		Short:   "Ask for the claims that fit a question",
		Example: `  hearsay recall "which JDK does the build need?"`,
		Args:    cobra.MinimumNArgs(1),
	}
	options, flags := sessionFlags(cmd), cmd.Flags()
	flags.StringArrayVar(&req.Paths, "path", nil, "a file that you are working on (repeatable)")
	flags.StringArrayVar(&req.Topics, "topic", nil, "only claims with this label (repeatable)")
	flags.StringArrayVar(&req.Authors, "author", nil, "only claims by this email address (repeatable)")
	flags.IntVar(&req.Limit, "limit", 0, "the most claims to return (default 10)")
	flags.BoolVar(&asJSON, "json", false, "print the server's answer as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		link, call, err := openCall(cmd, options)
		if err != nil {
			return err
		}
		req.Call, req.Query = call, strings.Join(args, " ")
		for i, path := range req.Paths {
			if inside, ok := link.Project.Rel(path); ok {
				req.Paths[i] = inside
			}
		}
		_, _ = link.SendUnsent(cmd.Context()) // What is left goes next time, and doctor lists it.
		res, err := link.Recall(cmd.Context(), req)
		if err != nil {
			return err
		}
		link.Shown(call, res.Notices)
		if res.Context += link.Project.Drift(call.Repo, res.Anchored()); asJSON {
			return printJSON(cmd.OutOrStdout(), res)
		}
		return printText(cmd.OutOrStdout(), cmp.Or(res.Context, "No claim matches."))
	}
	return cmd
}

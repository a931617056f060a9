package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"hearsay/cmd/hearsay/internal/demo"
	"hearsay/review"
	"hearsay/store"
	"hearsay/web"
)

func demoCommand() *cobra.Command {
	s := &server{}
	cmd := &cobra.Command{
		Use: "demo", Short: "Run a throwaway server with an example team", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if s.dir, err = os.MkdirTemp("", "hearsay-demo-"); err != nil {
				return err
			}
			defer os.RemoveAll(s.dir)
			if err := demo.Fill(cmd.Context(), s.dir, time.Now()); err != nil {
				return err
			}
			return s.run(cmd, printDemoLink)
		},
	}
	s.addListenFlags(cmd)
	return cmd
}

func printDemoLink(ctx context.Context, out io.Writer, s *store.Store, base string) error {
	dir, err := s.Directory(ctx)
	if err != nil {
		return err
	}
	visitor := dir.Emails[demo.Visitor].ID
	link, err := s.Accounts.AddLink(ctx, review.Operator(), visitor)
	if err != nil {
		return err
	}
	token, err := s.Accounts.AddToken(ctx, review.Operator(), review.Token{Person: visitor, Agent: "curl"})
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, `
The team and its claims are an example, and are gone when you stop the server.
Sign in as its owner with this one-time link:

  %s

Or ask what an agent would be told:

  curl -s %s/api/v1/recall -H 'Authorization: Bearer %s' \
    -d '{"session": "mine", "repo": "example.com/acme/billing", "query": "which JDK does the build need?"}'

`, web.SignInURL(base, link), base, token)
	return err
}

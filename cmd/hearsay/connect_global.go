package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/cmd/hearsay/internal/settings"
)

// connectMachine connects every clone of the person's repositories, through the user's own settings.
func (c *connector) connectMachine(ctx context.Context, harnesses []*harness.Harness) error {
	if c.options.Repo != "" {
		return errors.New("--repo names one project's repository; use it there, without --global")
	}
	connection := c.config.Global
	server, err := c.config.Client(cmp.Or(c.options.URL, connection.URL), c.options.Token)
	if err != nil {
		return err
	}
	// Hooks use the saved login, so the list has to be that one's.
	if server, err = client.New(server.URL, cmp.Or(c.config.Tokens[server.URL], server.Token)); err != nil {
		return err
	}
	repos, err := server.Repos(ctx)
	if err != nil {
		return fmt.Errorf("your repositories cannot be listed, so nothing was changed: %w", err)
	}
	if len(harnesses) == 0 {
		harnesses = slices.DeleteFunc(slices.Clone(harness.All), func(h *harness.Harness) bool { return !h.Installed() })
	}
	program, err := settings.Program(c.place)
	if err != nil {
		return err
	}
	if err := c.edit(harnesses, program); err != nil || c.dryRun {
		return err
	}
	connection.URL = server.URL
	c.chooseErrors(&connection)
	c.config.Global = connection
	if err := errors.Join(server.SaveRepos(repos), c.save(server)); err != nil {
		return err
	}
	fmt.Fprintf(c.out, "This machine is connected to %s, in every clone of: %s. Nothing is sent about any other repository.\n", server.URL, repoNames(repos.Own()))
	fmt.Fprintln(c.out, strings.ReplaceAll(errorsNotice(*connection.Errors), "connect", "connect --global"))
	if len(harnesses) == 0 {
		fmt.Fprintf(c.out, "No agent was found here. Once one is installed, run `hearsay connect --global` again, or name it: %s.\n", strings.Join(harness.Names(), ", "))
	}
	for _, h := range harnesses {
		fmt.Fprintln(c.out, h.NextStep)
	}
	return printText(c.out, "`hearsay doctor` says whether it works; `hearsay connect --global --undo` takes it back.")
}

func repoNames(repos client.Repos) string {
	const shown = 5
	if len(repos) == 0 {
		return "no repository yet. Once your team has one, run `hearsay doctor`"
	}
	var names []string
	for _, repo := range repos[:min(len(repos), shown)] {
		names = append(names, repo.Key)
	}
	if len(repos) > shown {
		names = append(names, fmt.Sprint("and ", len(repos)-shown, " more"))
	}
	return strings.Join(names, ", ")
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/cmd/hearsay/internal/settings"
	"hearsay/review"
)

// connectHint shows the command with each harness's name.
func connectHint() string {
	names := harness.Names()
	return fmt.Sprintf("`hearsay connect %s` (or %s)", names[0], strings.Join(names[1:], ", "))
}

type connector struct {
	out          io.Writer
	options      *client.Options
	project      client.Project
	config       client.Config
	undo, dryRun bool
	// errorsChosen is set if --no-errors was given, with either value.
	errorsChosen bool
}

func connectCommand() *cobra.Command {
	var c connector
	cmd := &cobra.Command{
		Use:   "connect [" + strings.Join(harness.Names(), "|") + "]...",
		Short: "Connect this project, and install a harness's hooks and MCP server",
		Long: `Connect this project to your server, and merge Hearsay's hooks and MCP server into
each named harness's project settings. It is safe to repeat. The token and the
server's address stay in your own configuration, outside the repository.

With no harness it only connects the project, which is enough for the commands
and for settings that a teammate has committed.`,
		Example:   "  hearsay connect claude codex\n  hearsay connect --undo",
		ValidArgs: harness.Names(),
		Args:      cobra.OnlyValidArgs,
	}
	c.options = linkFlags(cmd)
	cmd.Flags().BoolVar(&c.undo, "undo", false, "remove Hearsay from the named harnesses, or from all and disconnect")
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "show the changes and make none")
	cmd.Flags().BoolVar(&c.options.NoErrors, "no-errors", false, "never send a failed command's error lines; --no-errors=false sends them again")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		c.errorsChosen = cmd.Flags().Changed("no-errors")
		c.out, c.project = cmd.OutOrStdout(), client.FindProject("")
		if c.config, err = client.LoadConfig(); err != nil {
			return err
		}
		harnesses := slices.DeleteFunc(slices.Clone(harness.All), func(h *harness.Harness) bool { return !slices.Contains(args, h.Name) })
		if c.undo {
			return c.disconnect(harnesses)
		}
		return c.connect(harnesses)
	}
	return cmd
}

func (c *connector) connect(harnesses []*harness.Harness) error {
	connection := c.config.Projects[c.project.Key()]
	server, err := c.config.Client(cmp.Or(c.options.URL, connection.URL), c.options.Token)
	if err != nil {
		return err
	}
	if connection.URL = server.URL; c.options.Repo != "" {
		if connection.Repo, err = review.RepoKey(c.options.Repo); err != nil {
			return err
		}
	}
	if connection.Errors == nil || c.errorsChosen {
		connection.Errors = new(!c.options.NoErrors)
	}
	program, err := settings.Program()
	if err != nil {
		return err
	}
	if err := c.edit(harnesses, program); err != nil || c.dryRun {
		return err
	}
	// A harness may not share this shell's environment, so the token is saved too.
	fresh := c.config.Tokens[server.URL] == ""
	if fresh {
		c.config.Tokens[server.URL], c.config.Default = server.Token, cmp.Or(c.config.Default, server.URL)
	}
	c.config.Projects[c.project.Key()] = connection
	if err := c.config.Save(); err != nil {
		return err
	}
	fmt.Fprintf(c.out, "%s is connected to %s.\n", c.project.Root, server.URL)
	fmt.Fprintln(c.out, errorsNotice(*connection.Errors))
	if path, err := client.ConfigPath(); fresh && err == nil {
		fmt.Fprintf(c.out, "The token is saved in %s, which only you can read.\n", path)
	}
	if len(harnesses) > 0 && program != "hearsay" {
		fmt.Fprintln(c.out, "The settings name hearsay by its path on this machine. To commit them, put it on PATH and connect again.")
	}
	for _, h := range harnesses {
		fmt.Fprintln(c.out, h.NextStep)
	}
	return printText(c.out, "`hearsay doctor` says whether it works; `hearsay connect --undo` takes it back.")
}

func (c *connector) disconnect(named []*harness.Harness) error {
	var going, staying []*harness.Harness
	for _, h := range harness.All {
		found, err := settings.Inspect(c.project.Root, h)
		switch {
		case slices.Contains(named, h) || len(named) == 0 && (found.Present() || err != nil):
			going = append(going, h)
		case found.Present():
			staying = append(staying, h)
		}
	}
	// Sending stops even if a settings file cannot be edited.
	editErr := c.edit(going, "")
	if _, connected := c.config.Projects[c.project.Key()]; c.dryRun || len(staying) > 0 || !connected {
		return editErr
	}
	delete(c.config.Projects, c.project.Key())
	if err := c.config.Save(); err != nil {
		return errors.Join(editErr, err)
	}
	return errors.Join(editErr, printText(c.out, c.project.Root+" is no longer connected."))
}

// edit changes the settings only if every file can be merged.
func (c *connector) edit(harnesses []*harness.Harness, program string) error {
	var edits []settings.Edit
	for _, h := range harnesses {
		planned, err := settings.Plan(c.project.Root, h, program)
		if err != nil {
			return err
		}
		if edits = append(edits, planned...); len(planned) == 0 {
			fmt.Fprintf(c.out, "The settings of %s need no change.\n", h.Name)
		}
	}
	for _, edit := range edits {
		if !c.dryRun {
			if err := edit.Apply(); err != nil {
				return err
			}
		}
		fmt.Fprintf(c.out, "%s\n  %s\n", edit.File, strings.Join(edit.Changes, "\n  "))
	}
	if c.dryRun {
		fmt.Fprintln(c.out, "Nothing was changed.")
	}
	return nil
}

// errorsNotice says what leaves the machine when a command fails.
func errorsNotice(sent bool) string {
	if sent {
		return "When a command fails, the hook sends its error lines (redacted, at most 1,500 bytes) to find the lesson; `hearsay connect --no-errors` turns that off."
	}
	return "No output of a command is sent, so lessons are found by the command alone; `hearsay connect --no-errors=false` sends error lines."
}

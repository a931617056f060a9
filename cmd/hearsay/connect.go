package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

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
	out                  io.Writer
	options              *client.Options
	project              client.Project
	config               client.Config
	place                settings.Place
	global, undo, dryRun bool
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
and for settings that a teammate has committed.

With --global it edits your own settings instead, for the harnesses that it finds.
That connects every clone of the repositories that you belong to on the server,
and sends nothing about any other.`,
		Example:   "  hearsay connect --global\n  hearsay connect claude codex\n  hearsay connect --undo",
		ValidArgs: harness.Names(),
		Args:      cobra.OnlyValidArgs,
	}
	c.options = linkFlags(cmd)
	cmd.Flags().BoolVar(&c.global, "global", false, "connect all your repositories on this machine")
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
		if !c.global {
			c.place.Root = c.project.Root
		} else if _, err := os.UserHomeDir(); err != nil {
			return fmt.Errorf("there is no folder for your settings (%w); set HOME", err)
		}
		switch {
		case c.undo:
			return c.disconnect(harnesses)
		case c.global:
			return c.connectMachine(cmd.Context(), harnesses)
		}
		return c.connect(cmd.Context(), harnesses)
	}
	return cmd
}

func (c *connector) connect(ctx context.Context, harnesses []*harness.Harness) error {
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
	c.chooseErrors(&connection)
	program, err := settings.Program(c.place)
	if err != nil {
		return err
	}
	if err := c.edit(harnesses, program); err != nil || c.dryRun {
		return err
	}
	c.config.Projects[c.project.Key()] = connection
	if err := c.save(server); err != nil {
		return err
	}
	fmt.Fprintf(c.out, "%s is connected to %s.\n", c.project.Root, server.URL)
	fmt.Fprintln(c.out, errorsNotice(*connection.Errors))
	c.checkRepo(ctx)
	if len(harnesses) > 0 && program != "hearsay" {
		fmt.Fprintln(c.out, "The settings name hearsay by its path on this machine. To commit them, put it on PATH and connect again.")
	}
	for _, h := range harnesses {
		fmt.Fprintln(c.out, h.NextStep)
	}
	if !c.anyHarnessSetUp() {
		fmt.Fprintf(c.out, "No agent has Hearsay's hooks or tools here yet. Run %s.\n", connectHint())
	}
	return printText(c.out, "`hearsay doctor` says whether it works; `hearsay connect --undo` takes it back.")
}

// anyHarnessSetUp looks in the project's settings and in the user's.
func (c *connector) anyHarnessSetUp() bool {
	return slices.ContainsFunc(harness.All, func(h *harness.Harness) bool {
		here, _ := settings.Inspect(c.place, h) // Settings that cannot be read set nothing up.
		everywhere, _ := settings.Inspect(settings.Place{}, h)
		return here.Present() || everywhere.Present()
	})
}

// chooseErrors keeps an earlier choice, the project's or else the machine's, unless another is given.
func (c *connector) chooseErrors(connection *client.Connection) {
	if connection.Errors = cmp.Or(connection.Errors, c.config.Global.Errors); connection.Errors == nil || c.errorsChosen {
		connection.Errors = new(!c.options.NoErrors)
	}
}

// save also saves the token, since a harness may not share this shell's environment.
func (c *connector) save(server *client.Client) error {
	fresh := c.config.Tokens[server.URL] == ""
	if fresh {
		c.config.Tokens[server.URL], c.config.Default = server.Token, cmp.Or(c.config.Default, server.URL)
	}
	if err := c.config.Save(); err != nil {
		return err
	}
	if path, err := client.ConfigPath(); fresh && err == nil {
		fmt.Fprintf(c.out, "The token is saved in %s, which only you can read.\n", path)
	}
	return nil
}

// checkRepo says if the server does not know the repository. Connecting needs no answer.
func (c *connector) checkRepo(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	var repos client.Repos
	var advice string
	link, err := client.Open(client.Options{Automatic: true})
	if err == nil {
		repos, err = link.Repos(ctx)
	}
	if err == nil {
		advice, err = repoAdvice(ctx, link, repos)
	}
	if err != nil {
		advice = fmt.Sprintf("The repository could not be checked: %v", err)
	}
	_ = printText(c.out, advice) // The next line reports a closed output.
}

func (c *connector) disconnect(named []*harness.Harness) error {
	var going, staying []*harness.Harness
	for _, h := range harness.All {
		found, err := settings.Inspect(c.place, h)
		switch {
		case slices.Contains(named, h) || len(named) == 0 && (found.Present() || err != nil):
			going = append(going, h)
		case found.Present():
			staying = append(staying, h)
		}
	}
	// Sending stops even if a settings file cannot be edited.
	editErr := c.edit(going, "")
	if c.dryRun || len(staying) > 0 {
		return editErr
	}
	return errors.Join(editErr, c.forget())
}

// forget removes the connection of the project, or of the machine.
func (c *connector) forget() error {
	_, connected := c.config.Projects[c.project.Key()]
	done := c.project.Root + " is no longer connected."
	if c.global {
		connected, c.config.Global = c.config.Global.URL != "", client.Connection{}
		done = "This machine is no longer connected, apart from projects that you connected one by one."
	} else {
		delete(c.config.Projects, c.project.Key())
	}
	if connected {
		if err := c.config.Save(); err != nil {
			return err
		}
	}
	if link, err := client.Open(client.Options{Automatic: true}); err == nil && link.Global {
		return printText(c.out, "This is one of your repositories, so it stays connected until `hearsay connect --global --undo`.")
	}
	if !connected {
		return nil
	}
	return printText(c.out, done)
}

// edit changes the settings only if every file can be merged.
func (c *connector) edit(harnesses []*harness.Harness, program string) error {
	edits, err := settings.Plan(c.place, harnesses, program)
	if err != nil {
		return err
	}
	if len(edits) == 0 && len(harnesses) > 0 {
		fmt.Fprintln(c.out, "The settings need no change.")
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

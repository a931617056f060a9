package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/cmd/hearsay/internal/settings"
	"hearsay/web/wire"
)

const doctorTimeout = 8 * time.Second

type checkStatus string

const (
	statusOK   checkStatus = "ok"
	statusWarn checkStatus = "warn"
	statusFail checkStatus = "FAIL"
)

// doctor tries each part that an agent depends on, and prints a line for it.
type doctor struct {
	out     io.Writer
	project client.Project
	faults  []string
}

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say whether the server, token, repository, hooks and MCP work",
		Args:  cobra.NoArgs,
	}
	options := linkFlags(cmd)
	cmd.Flags().BoolVar(&options.NoErrors, "no-errors", false, "report as for hooks that run with HEARSAY_NO_ERRORS set")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		d := doctor{out: cmd.OutOrStdout(), project: client.FindProject("")}
		ctx, cancel := context.WithTimeout(cmd.Context(), doctorTimeout)
		defer cancel()
		d.checkAll(ctx, *options)
		if len(d.faults) > 0 {
			return fmt.Errorf("%s to fix:\n%s", counted(len(d.faults), "thing"), strings.Join(d.faults, "\n"))
		}
		return nil
	}
	return cmd
}

func (d *doctor) report(v checkStatus, part, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if fmt.Fprintf(d.out, "%-4s  %-10s  %s\n", v, part, text); v == statusFail {
		d.faults = append(d.faults, part+": "+text)
	}
}

func (d *doctor) checkAll(ctx context.Context, options client.Options) {
	options.Automatic = true
	link, err := client.Open(options)
	if err != nil {
		d.report(statusFail, "project", "%v", err)
		d.savedLogin(ctx, options)
	} else {
		d.report(statusOK, "project", "%s is connected", d.project.Root)
		d.errorLines(link, options)
		if d.access(ctx, link.Client) {
			d.repository(ctx, link)
			d.model(ctx, link.Client)
			d.mcp(ctx, link)
		}
	}
	health, _ := d.project.UpdateHealth(nil) // No record means that no hook has run.
	d.harnesses(health)
	if health.Failure != "" {
		d.report(statusWarn, "last error", "%s ago, a hook failed and let the agent go on: %s", since(health.FailedAt), health.Failure)
	}
	d.files()
}

func (d *doctor) errorLines(link *client.Link, options client.Options) {
	config, _ := client.LoadConfig() // A damaged one holds no choice.
	if connection, _ := config.Connection(d.project); !link.SendErrors && !options.NoErrors && connection.Errors == nil {
		d.report(statusWarn, "errors", "this connection sends no error lines and has no guards; run %s again for both, or with --no-errors for guards alone", connectHint())
		return
	}
	d.report(statusOK, "errors", "%s", errorsNotice(link.SendErrors))
}

// savedLogin tests the login of an unconnected project, without naming the project.
func (d *doctor) savedLogin(ctx context.Context, options client.Options) {
	if config, err := client.LoadConfig(); err == nil {
		if c, err := config.Client(options.URL, options.Token); err == nil {
			if d.access(ctx, c) {
				d.model(ctx, c)
			}
		}
	}
}

func (d *doctor) access(ctx context.Context, c *client.Client) bool {
	c.NoRetry = true
	began := time.Now()
	identity, err := c.Whoami(ctx, "")
	took := time.Since(began).Round(time.Millisecond)
	problem, refused := errors.AsType[*wire.Problem](err)
	switch {
	case err != nil && (!refused || problem.Status != http.StatusUnauthorized):
		d.report(statusFail, "server", "%v", err)
		return false
	case took > time.Second:
		d.report(statusWarn, "server", "%s took %s, and a hook waits under two seconds; look at its load and the network", c.URL, took)
	default:
		d.report(statusOK, "server", "%s answered in %s", c.URL, took)
	}
	switch {
	case err != nil:
		d.report(statusFail, "token", "%v", err)
	case identity.ReadOnly:
		d.report(statusWarn, "token", "%s, as %s, is read-only; to let agents write, run `hearsay login %s`", identity.Email, identity.Agent, c.URL)
	default:
		d.report(statusOK, "token", "%s, as %s", identity.Email, identity.Agent)
	}
	return err == nil
}

func (d *doctor) repository(ctx context.Context, link *client.Link) {
	repo, err := link.Repo(ctx)
	var identity wire.Identity
	if err == nil && repo != "" {
		identity, err = link.Whoami(ctx, repo)
	}
	switch access := identity.Repo; {
	case err != nil:
		d.report(statusFail, "repository", "%v", err)
	case access == nil:
		d.report(statusWarn, "repository", "there is no git remote, so only team and organisation claims arrive; add one, or run `hearsay connect --repo REMOTE`")
	case access.Readable:
		d.report(statusOK, "repository", "%s, of team %s", access.Key, access.Team)
	default:
		d.report(statusWarn, "repository", "%s belongs to no team of yours, so its claims do not reach you and yours wait for review; ask an admin to assign it or to add you", access.Key)
	}
}

// mcp speaks to both ends that a tool call passes: `hearsay mcp`, and /mcp.
func (d *doctor) mcp(ctx context.Context, link *client.Link) {
	self, err := os.Executable()
	var local, remote *sdk.ClientSession
	if err == nil {
		local, err = sdk.NewClient(&sdk.Implementation{Name: "hearsay-doctor"}, nil).Connect(ctx, &sdk.CommandTransport{Command: exec.Command(self, "mcp")}, nil)
	}
	if err != nil {
		d.report(statusFail, "mcp", "`hearsay mcp` does not start (%v); run it by hand to see why", err)
		return
	}
	defer local.Close()
	var listed *sdk.ListToolsResult
	if remote, err = dialMCP(ctx, link); err == nil {
		defer remote.Close()
		listed, err = remote.ListTools(ctx, nil)
	}
	if err != nil {
		d.report(statusFail, "mcp", "%s/mcp fails, though the API works; check that a proxy passes it on with the Host of the server's --url: %v", link.URL, err)
		return
	}
	d.report(statusOK, "mcp", "`hearsay mcp` starts, and the server offers %s", counted(len(listed.Tools), "tool"))
}

func (d *doctor) harnesses(health client.Health) {
	seen := false
	for _, h := range harness.All {
		found, err := settings.Inspect(d.project.Root, h)
		fired, hasFired := health.Fired[h.Name]
		if err == nil && !found.Present() && !hasFired {
			continue
		}
		seen = true
		missing := slices.IndexFunc(found.Programs, func(program string) bool {
			_, err := exec.LookPath(program)
			return err != nil
		})
		switch part := h.Name; {
		case err != nil:
			d.report(statusFail, part, "%v; correct the file", err)
		case !found.Present():
			d.report(statusWarn, part, "its hooks ran %s ago, but are not in this project's settings; `hearsay connect %s` adds them", since(fired), part)
		case missing >= 0:
			d.report(statusFail, part, "its settings run %s, which is not there; run `hearsay connect %s`", found.Programs[missing], part)
		case len(found.Missing) > 0:
			d.report(statusFail, part, "it has no hook for %s; run `hearsay connect %s`", strings.Join(found.Missing, ", "), part)
		case found.Off != "":
			d.report(statusFail, part, "%s turns its hooks off; remove that setting", found.Off)
		case !found.MCP:
			d.report(statusFail, part, "it has no MCP server; run `hearsay connect %s`", part)
		case !hasFired:
			d.report(statusWarn, part, "its hooks are installed but have never fired. %s", h.NextStep)
		default:
			d.report(statusOK, part, "hooks and MCP are installed; a hook last fired %s ago", since(fired))
		}
	}
	if !seen {
		d.report(statusWarn, "hooks", "none are installed; run %s", connectHint())
	}
}

func (d *doctor) files() {
	if _, err := client.StateDir(); err != nil {
		d.report(statusWarn, "state", "hooks cannot keep their notes (%v), so commits and acknowledgements are lost; make that folder writable", err)
	}
	path, _ := client.ConfigPath() // Without a path there is no file.
	if info, err := os.Stat(path); err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		d.report(statusFail, "token file", "others can read %s; run chmod 600 on it", path)
	}
}

func since(t time.Time) time.Duration { return time.Since(t).Round(time.Second) }

package main

import (
	"cmp"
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
	"hearsay/review"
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
	// own lists the person's repositories, on a machine that is connected.
	own client.Repos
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
	// The list comes first, since it may be what connects this project.
	if config, err := client.LoadConfig(); err == nil && config.Global.URL != "" {
		if repos, err := refreshRepos(ctx, config, config.Global.URL); err == nil {
			d.report(statusOK, "machine", "connected in every clone of: %s", repoNames(repos.Own()))
			d.own = repos.Own()
		}
	}
	link, err := client.Open(options)
	if err != nil {
		d.unconnected(ctx, err)
		d.savedLogin(ctx, options)
	} else {
		d.project = link.Project
		d.report(statusOK, "project", "%s is connected", d.project.Root)
		d.errorLines(link, options)
		if d.access(ctx, link.Client) {
			d.repository(ctx, link)
			d.model(ctx, link.Client)
			d.mcp(ctx, link)
			sent, _ := link.SendUnsent(ctx) // What still waits is listed below.
			for _, u := range sent {
				d.report(statusOK, "unsent", "sent now, after %s: %q", since(u.At), review.Clip(u.Text(), 80))
			}
		}
	}
	d.unsent()
	health, _ := d.project.UpdateHealth(nil) // No record means that no hook has run.
	d.harnesses(health)
	if health.Failure != "" {
		d.report(statusWarn, "last error", "%s ago, a hook failed and let the agent go on: %s", since(health.FailedAt), health.Failure)
	}
	d.files()
}

func (d *doctor) errorLines(link *client.Link, options client.Options) {
	config, _ := client.LoadConfig() // A damaged one holds no choice.
	if connection, _ := config.Connection(d.project); !link.SendErrors && !link.Global && !options.NoErrors && connection.Errors == nil {
		d.report(statusWarn, "errors", "this connection sends no error lines and has no guards; run %s again for both, or with --no-errors for guards alone", connectHint())
		return
	}
	d.report(statusOK, "errors", "%s", errorsNotice(link.SendErrors))
}

// unconnected is no fault on a connected machine, which is meant to leave other repositories alone.
func (d *doctor) unconnected(ctx context.Context, cause error) {
	keys, _ := d.project.Keys(ctx) // Without a remote there is nothing to suggest.
	switch {
	case d.own == nil || !errors.Is(cause, client.ErrNotConnected):
		d.report(statusFail, "project", "%v", cause)
	case len(keys) == 0:
		d.report(statusWarn, "project", "this folder is no clone of your repositories, so nothing is sent from it")
	default:
		likely := d.own.Likely(keys[0])
		d.report(statusWarn, "project", "%s is unknown to the server, or is not one of your repositories, so nothing is sent from it. If it is %s, run `hearsay connect --repo %s`",
			keys[0], cmp.Or(likely, "one under another remote"), cmp.Or(likely, "REMOTE"))
	}
}

func (d *doctor) unsent() {
	for _, u := range client.ListUnsent() {
		if text := review.Clip(u.Text(), 80); u.Refusal == "" {
			d.report(statusWarn, "unsent", "a claim has waited %s for %s, and goes with its writer's next call: %q", since(u.At), u.URL, text)
		} else {
			d.report(statusWarn, "unsent", "%q was refused: %s Write it again, and delete %s", text, u.Refusal, u.Path)
		}
	}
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
	var repos client.Repos
	var advice string
	if err == nil {
		repos, err = link.Repos(ctx)
	}
	if err == nil {
		advice, err = repoAdvice(ctx, link, repos)
	}
	switch access := identity.Repo; {
	case err != nil:
		d.report(statusFail, "repository", "%v", err)
	case access == nil:
		d.report(statusWarn, "repository", "there is no git remote, so only team and organisation claims arrive; add one, or run `hearsay connect --repo REMOTE`")
	case advice == "":
		d.report(statusOK, "repository", "%s, of team %s", access.Key, access.Team)
	case access.Readable && len(repos) == 0:
		d.report(statusOK, "repository", "%s is new, and its first session gives it to team %s", access.Key, access.Team)
	default:
		d.report(statusWarn, "repository", "%s", advice)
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
		found, err := settings.Inspect(settings.Place{Root: d.project.Root}, h)
		connect, off := "hearsay connect "+h.Name, settings.HooksOff(d.project.Root, h)
		if user, userErr := settings.Inspect(settings.Place{}, h); err == nil && !found.Present() && user.Hooks {
			found, err, connect = user, userErr, connect+" --global"
		}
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
			d.report(statusWarn, part, "its hooks ran %s ago, but are not in this project's settings; `%s` adds them", since(fired), connect)
		case missing >= 0:
			d.report(statusFail, part, "its settings run %s, which is not there; run `%s`", found.Programs[missing], connect)
		case len(found.Missing) > 0:
			d.report(statusFail, part, "it has no hook for %s; run `%s`", strings.Join(found.Missing, ", "), connect)
		case off != "":
			d.report(statusFail, part, "%s turns its hooks off; remove that setting", off)
		case !found.MCP:
			d.report(statusFail, part, "it has no MCP server; run `%s`", connect)
		case !hasFired:
			d.report(statusWarn, part, "its hooks are installed but have never fired. %s", h.NextStep)
		default:
			d.report(statusOK, part, "hooks and MCP are installed; a hook last fired %s ago", since(fired))
		}
	}
	if !seen {
		d.report(statusWarn, "hooks", "none are installed; run `hearsay connect --global`, or %s", connectHint())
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

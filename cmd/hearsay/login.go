package main

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/review"
)

const loginPoll = time.Second

type loginFlags struct {
	agent                string
	withToken, noBrowser bool
}

func loginCommand() *cobra.Command {
	var f loginFlags
	cmd := &cobra.Command{
		Use:   "login URL",
		Short: "Get a token through the browser",
		Long: `Get a token by approving this terminal in a browser where you are signed in. The
browser can be on any machine, so this works over SSH. The token is saved in your
own configuration folder, readable only by you, and is sent to this server alone.`,
		Example: "  hearsay login https://hearsay.example.com\n  hearsay login https://hearsay.example.com --with-token < token.txt",
		Args:    cobra.ExactArgs(1),
	}
	cmd.Flags().StringVar(&f.agent, "agent", "cli", "the token's label, shown beside what it writes")
	cmd.Flags().BoolVar(&f.withToken, "with-token", false, "read an existing token from stdin instead")
	cmd.Flags().BoolVar(&f.noBrowser, "no-browser", false, "only print the link")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		server, err := client.ServerURL(args[0])
		if err != nil {
			return err
		}
		return f.run(cmd, server)
	}
	return cmd
}

func (f loginFlags) run(cmd *cobra.Command, server string) error {
	// A damaged configuration is reported before a token is made for it.
	if _, err := client.LoadConfig(); err != nil {
		return err
	}
	if u, err := url.Parse(server); err == nil && u.Scheme == "http" && !client.Loopback(u.Hostname()) {
		fmt.Fprintln(cmd.ErrOrStderr(), "Warning: this address is not https, so anyone on the network can read the token.")
	}
	obtain := f.throughBrowser
	if f.withToken {
		obtain = tokenFromStdin
	}
	token, email, err := obtain(cmd, server)
	if err != nil {
		return err
	}
	config, err := client.LoadConfig()
	if err != nil {
		return err
	}
	config.Default, config.Tokens[server] = server, token
	if err := config.Save(); err != nil {
		return err
	}
	next := "Next, `hearsay connect --global` for all your repositories, or in one project " + connectHint()
	if config.Global.URL == server {
		// The list of repositories belongs to the token.
		if _, err := refreshRepos(cmd.Context(), config, server); err != nil {
			return fmt.Errorf("the token is saved, but your repositories cannot be listed; run `hearsay connect --global`: %w", err)
		}
		next = ""
	}
	return printText(cmd.OutOrStdout(), fmt.Sprintf("Logged in to %s as %s.", server, email), next)
}

// refreshRepos fetches and saves the repositories of a saved login.
func refreshRepos(ctx context.Context, config client.Config, server string) (client.Repos, error) {
	c, err := config.Client(server, "")
	if err != nil {
		return nil, err
	}
	repos, err := c.Repos(ctx)
	if err != nil {
		return nil, err
	}
	return repos, c.SaveRepos(repos)
}

func tokenFromStdin(cmd *cobra.Command, server string) (token, email string, err error) {
	line, err := bufio.NewReader(cmd.InOrStdin()).ReadBytes('\n')
	if token = strings.TrimSpace(string(review.ToUTF8(line))); token == "" || err != nil && !errors.Is(err, io.EOF) {
		return "", "", errors.New("stdin held no token; pipe or paste one")
	}
	c, err := client.New(server, token)
	if err != nil {
		return "", "", err
	}
	identity, err := c.Whoami(cmd.Context(), "")
	return token, identity.Email, err
}

func (f loginFlags) throughBrowser(cmd *cobra.Command, server string) (token, email string, err error) {
	c, err := client.New(server, "")
	if err != nil {
		return "", "", err
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), review.LoginLife)
	defer cancel()
	verifier := rand.Text()
	// The first call shows that this is a Hearsay server before a link to it is offered.
	res, err := c.Login(ctx, verifier)
	if err != nil {
		return "", "", err
	}
	code := review.LoginCodeOf(verifier)
	link := server + "/device?" + url.Values{"code": {string(code)}, "agent": {f.agent}}.Encode()
	fmt.Fprintf(cmd.OutOrStdout(), "Open this link in any browser, and approve it if the page shows the code %s:\n\n  %s\n\nWaiting…\n", code, link)
	if !f.noBrowser {
		openBrowser(link)
	}
	for err == nil && res.Token == "" {
		select {
		case <-ctx.Done():
		case <-time.After(loginPoll):
		}
		res, err = c.Login(ctx, verifier)
	}
	if err != nil && ctx.Err() != nil {
		err = errors.New("the login was not approved; run this again for a new link")
	}
	return res.Token, res.Email, err
}

// openBrowser may fail: the link is printed whether or not it works.
func openBrowser(link string) {
	var opener *exec.Cmd
	switch {
	case os.Getenv("SSH_CONNECTION") != "":
		return
	case runtime.GOOS == "darwin":
		opener = exec.Command("open", link)
	case runtime.GOOS == "windows":
		opener = exec.Command("rundll32", "url.dll,FileProtocolHandler", link)
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "":
		opener = exec.Command("xdg-open", link)
	default:
		return
	}
	if opener.Start() == nil {
		_ = opener.Process.Release() // It outlives this command.
	}
}

func logoutCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "logout [URL]",
		Short: "Forget the saved token, and disconnect the projects that used it",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			config, err := client.LoadConfig()
			if err != nil {
				return err
			}
			server := config.Default
			if len(args) > 0 {
				if server, err = client.ServerURL(args[0]); err != nil {
					return err
				}
			}
			if !config.Forget(server) {
				return errors.New("no token is saved for that server; `hearsay doctor` names the one in use")
			}
			if err := config.Save(); err != nil {
				return err
			}
			return printText(cmd.OutOrStdout(), "The token is forgotten here. To end it for good, revoke it at "+server+"/me")
		},
	}
}

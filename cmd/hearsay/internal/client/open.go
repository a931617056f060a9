package client

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// ErrNotConnected means that nothing may be sent from this project.
var ErrNotConnected = errors.New("this project is not connected to Hearsay, so nothing was sent")

var errNotOwn = fmt.Errorf("%w. Its repository is not on your list: `hearsay doctor` fetches the list again, and `hearsay connect` connects any project", ErrNotConnected)

// Options are what the flags and the environment say.
type Options struct {
	URL, Token, Repo, Session string
	// Dir is where the work happens; empty means the current folder.
	Dir string
	// Automatic marks a caller that nobody typed: a hook or the MCP server.
	Automatic bool
	// NoErrors keeps all of a command's output on this machine.
	NoErrors bool
	// UserHook marks a hook from the user's settings, which may run beside the project's.
	UserHook bool
}

// Link is a project together with the server that it may talk to.
type Link struct {
	*Client
	Project Project
	// Witness is set inside `hearsay witness`, and then overrides all else.
	Witness *Witness
	// SendErrors says whether a failed command's error lines may be sent.
	SendErrors bool
	// Global is set if the project is connected only as one of the person's repositories.
	Global bool

	repo, session string
	// savedLogin is set if the token is the saved one, and machineConnected if Config.Global uses it.
	savedLogin, machineConnected bool
}

// Open decides which server and token serve a project. It sends nothing.
func Open(o Options) (*Link, error) {
	link := &Link{Project: FindProject(o.Dir), repo: o.Repo, session: o.Session}
	witness, err := currentWitness()
	if err != nil {
		return nil, err
	}
	if witness != nil {
		link.Witness, link.repo, link.session = witness, witness.Repo, witness.Session
		link.Client, err = New(witness.URL, witness.Token)
		return link, err
	}
	config, err := LoadConfig()
	if err != nil && (o.URL == "" || o.Token == "") {
		return nil, err
	}
	connection, connected := link.findConnection(config)
	// Someone who types a command and names its target has chosen to send.
	chosen := !o.Automatic && (o.URL != "" || o.Repo != "" || !link.Project.IsRepo())
	if !connected && !chosen && (o.URL == "" || o.Token == "") {
		if len(config.Tokens) == 0 {
			return nil, fmt.Errorf("%w. Run `hearsay login URL` and `hearsay connect`, or set HEARSAY_URL and HEARSAY_TOKEN", ErrNotConnected)
		}
		if config.Global.URL != "" {
			return nil, errNotOwn
		}
		return nil, fmt.Errorf("%w. Run `hearsay connect` in it", ErrNotConnected)
	}
	link.repo = cmp.Or(o.Repo, connection.Repo)
	if link.SendErrors = !o.NoErrors && o.URL != "" && o.Token != ""; connection.Errors != nil {
		link.SendErrors = !o.NoErrors && *connection.Errors
	}
	link.Client, err = config.Client(cmp.Or(o.URL, connection.URL), o.Token)
	if err == nil && o.Automatic && o.Token == "" && link.URL != connection.URL {
		return nil, fmt.Errorf("HEARSAY_URL names %s, but this project is connected to %s; unset it, or run `hearsay connect` again", link.URL, connection.URL)
	}
	if err == nil {
		link.savedLogin = link.Token == config.Tokens[link.URL]
		link.machineConnected = link.savedLogin && link.URL == config.Global.URL
		link.Global = link.Global && link.machineConnected
	}
	return link, err
}

// findConnection looks at the project, and then at each that has it as a
// submodule. The first that is connected becomes the link's.
func (l *Link) findConnection(config Config) (Connection, bool) {
	for project, ok := l.Project, true; ok; project, ok = project.superproject() {
		if connection, found := config.Connection(project); found {
			l.Project = project
			return connection, true
		}
		if server := config.Global.URL; server != "" {
			if _, own := savedRepos(server, config.Tokens[server]).Own().Find(project.recentKeys()...); own {
				l.Project, l.Global = project, true
				return config.Global, true
			}
		}
	}
	return Connection{}, false
}

// Client pairs a server with a token; either may be left to what was saved. A
// saved token goes only to the server that issued it, whatever the environment
// says, because a repository's files can set the environment.
func (c Config) Client(server, token string) (*Client, error) {
	if server = cmp.Or(server, c.Default); server == "" {
		return nil, errors.New("no server is known. Run `hearsay login URL`, or set HEARSAY_URL and HEARSAY_TOKEN")
	}
	server, err := ServerURL(server)
	if err != nil {
		return nil, err
	}
	if token = cmp.Or(strings.TrimSpace(token), c.Tokens[server]); token == "" {
		return nil, fmt.Errorf("there is no token for %s. If that is your server, run `hearsay login %s` or set HEARSAY_TOKEN", server, server)
	}
	for issuer, saved := range c.Tokens {
		if saved == token && c.Tokens[server] != token {
			return nil, fmt.Errorf("that token was saved for %s, so it is not sent to %s. If the server moved, run `hearsay logout %s` first", issuer, server, issuer)
		}
	}
	return New(server, token)
}

// ServerURL writes a server's address in one way, so that it can be compared.
func ServerURL(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if !strings.Contains(typed, "://") {
		if u, err := url.Parse("//" + typed); err == nil && Loopback(u.Hostname()) {
			typed = "http://" + typed
		} else {
			typed = "https://" + typed
		}
	}
	u, err := url.Parse(typed)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" || u.User != nil {
		return "", errors.New("the server's URL is not a web address; write it like https://hearsay.example.com")
	}
	path := strings.TrimSuffix(strings.TrimRight(u.EscapedPath(), "/"), "/api/v1")
	return u.Scheme + "://" + strings.ToLower(u.Host) + path, nil
}

// RepoNamed reports whether --repo, now or when connecting, stands in for the remotes.
func (l *Link) RepoNamed() bool { return l.repo != "" }

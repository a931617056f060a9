// Package client is the command line's side of Hearsay: which server a project
// talks to, what may be sent to it, and what is remembered between calls.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"hearsay/review"
	"hearsay/web/wire"
)

const (
	maxResponse = 64 << 20
	attempts    = 4
	// timeout leaves room for the largest import.
	timeout = 2 * time.Minute
)

// Version is this program's, which the server shows to whoever looks after its clients.
var Version = "dev"

// Client calls one server with one token.
type Client struct {
	URL   string
	Token string
	// HTTP sends the token, and follows no redirect.
	HTTP *http.Client
	// NoRetry makes each call a single attempt.
	NoRetry bool
}

// New returns a client. Only a login has no token.
func New(server, token string) (*Client, error) {
	// A file named by HEARSAY_TOKEN_FILE is sent only if it is one bare word.
	if len(token) > 200 || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`"'{:`, r) }) {
		return nil, errors.New("the token holds characters that no token has; copy it again, alone and without quotes")
	}
	transport := &http.Transport{
		DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout: 10 * time.Second,
		IdleConnTimeout:     30 * time.Second,
	}
	// A proxy could read a token sent in the clear, and a repository's files can name one.
	if strings.HasPrefix(server, "https:") {
		transport.Proxy = http.ProxyFromEnvironment
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{URL: server, Token: token, HTTP: &http.Client{Transport: bearer{token, transport}, CheckRedirect: stay, Timeout: timeout}}, nil
}

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("User-Agent", "hearsay/"+Version)
	if b.token != "" {
		req.Header.Set("Authorization", "Bearer "+b.token)
	}
	return b.next.RoundTrip(req)
}

// Loopback reports whether a host name is this machine.
func Loopback(host string) bool { return host == "localhost" || net.ParseIP(host).IsLoopback() }

// Do calls a path under /api/v1 and decodes the answer into out. The body is
// redacted first. A refusal is returned as a *wire.Problem.
func (c *Client) Do(ctx context.Context, method, path string, body, out any) error {
	return c.do(ctx, method, path, nil, body, out)
}

func (c *Client) do(ctx context.Context, method, path string, header http.Header, body, out any) error {
	var content []byte
	if body != nil {
		raw, err := json.Marshal(body)
		if err != nil {
			return err
		}
		if content, err = Redacted(raw); err != nil {
			return err
		}
	}
	for attempt := 1; ; attempt++ {
		req, err := http.NewRequestWithContext(ctx, method, c.URL+"/api/v1"+path, bytes.NewReader(content))
		if err != nil {
			return err
		}
		req.Header.Set("Content-Type", "application/json")
		maps.Copy(req.Header, header)
		wait, err := c.send(req, out)
		if wait == 0 || c.NoRetry || attempt == attempts {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(wait):
		}
	}
}

// send returns how long to wait before trying again, or zero not to.
func (c *Client) send(req *http.Request, out any) (time.Duration, error) {
	res, err := c.HTTP.Do(req)
	if err != nil {
		return retryDelay(err), c.Unreachable(err)
	}
	defer res.Body.Close()
	content, err := io.ReadAll(io.LimitReader(res.Body, maxResponse))
	if err != nil {
		return retryDelay(err), c.Unreachable(err)
	}
	if res.StatusCode/100 == 2 && json.Unmarshal(content, out) == nil {
		return 0, nil
	}
	var wait time.Duration
	if seconds, err := strconv.Atoi(res.Header.Get("Retry-After")); err == nil && seconds <= 10 {
		wait = time.Duration(max(seconds, 1)) * time.Second
	}
	return wait, c.refusal(res, content)
}

// retryDelay retries a connection that broke, but not one that never opened.
func retryDelay(err error) time.Duration {
	op, _ := errors.AsType[*net.OpError](err)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || op != nil && op.Op == "read" && !op.Timeout() {
		return 200 * time.Millisecond
	}
	return 0
}

// Unreachable explains a request that got no answer.
func (c *Client) Unreachable(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return outageError{fmt.Errorf("%s did not answer (%w). Check the URL, and that the server is running", c.URL, err)}
}

func (c *Client) refusal(res *http.Response, content []byte) error {
	problem := &wire.Problem{}
	switch {
	case res.StatusCode/100 == 3:
		return fmt.Errorf("%s redirects to %q, and a token follows no redirect. If that is your server, log in to it instead", c.URL, res.Header.Get("Location"))
	case json.Unmarshal(content, problem) != nil || problem.Detail == "":
		// A proxy answers so for a server that is down, and a network's sign-in page for any.
		return outageError{fmt.Errorf("%s answered %s, and not as Hearsay does. Check the URL and any proxy before the server", c.URL, res.Status)}
	case res.StatusCode == http.StatusUnauthorized:
		// The server does not know by which address it was reached.
		cause := strings.TrimSpace(strings.TrimSuffix(problem.Detail, problem.Remedy))
		problem.Remedy = fmt.Sprintf("`hearsay login %s` gets a new token.", c.URL)
		problem.Detail = cause + " " + problem.Remedy
	}
	problem.Status = res.StatusCode
	return problem
}

// PutSession registers a session, or adds to what is known of it.
func (c *Client) PutSession(ctx context.Context, id string, req wire.SessionRequest) (out wire.SessionResponse, err error) {
	// Dots are escaped too, or the ids "." and ".." would be read as a path.
	err = c.Do(ctx, http.MethodPut, "/sessions/"+strings.ReplaceAll(url.PathEscape(id), ".", "%2E"), req, &out)
	return out, err
}

// Compare says how a new claim stands to its related claims.
func (c *Client) Compare(ctx context.Context, id review.ClaimID, req wire.CompareRequest) (out wire.WriteResponse, err error) {
	err = c.Do(ctx, http.MethodPost, "/claims/"+url.PathEscape(string(id))+"/compare", req, &out)
	return out, err
}

// Recall asks for claims.
func (c *Client) Recall(ctx context.Context, req wire.RecallRequest) (out wire.RecallResponse, err error) {
	err = c.Do(ctx, http.MethodPost, "/recall", req, &out)
	return out, err
}

// Import posts one file's claims.
func (c *Client) Import(ctx context.Context, req wire.ImportRequest) (out wire.ImportResponse, err error) {
	err = c.Do(ctx, http.MethodPost, "/imports", req, &out)
	return out, err
}

// Questions fetches what a blind session is asked.
func (c *Client) Questions(ctx context.Context, session string) (out wire.QuestionsResponse, err error) {
	err = c.Do(ctx, http.MethodGet, "/questions?"+url.Values{"session": {session}}.Encode(), nil, &out)
	return out, err
}

// Export fetches the approved claims of a repository, divided among its instruction files.
func (c *Client) Export(ctx context.Context, call wire.Call, files []review.ExportFile, maxBytes int, check bool) (out wire.ExportResponse, err error) {
	query := url.Values{"session": {call.Session}, "repo": {call.Repo}, "max_bytes": {strconv.Itoa(maxBytes)}, "check": {strconv.FormatBool(check)}}
	for _, file := range files {
		query.Add("path", file.Path)
		query.Add("own_bytes", strconv.Itoa(file.OwnBytes))
	}
	err = c.Do(ctx, http.MethodGet, "/export?"+query.Encode(), nil, &out)
	return out, err
}

// Whoami says whose the token is, and how its person stands to a repository.
func (c *Client) Whoami(ctx context.Context, repo string) (out wire.Identity, err error) {
	err = c.Do(ctx, http.MethodGet, "/whoami?"+url.Values{"repo": {repo}}.Encode(), nil, &out)
	return out, err
}

// Status says whether the server searches by meaning.
func (c *Client) Status(ctx context.Context) (out wire.Status, err error) {
	err = c.Do(ctx, http.MethodGet, "/status", nil, &out)
	return out, err
}

// Login asks whether a person has approved a login yet.
func (c *Client) Login(ctx context.Context, verifier string) (out wire.LoginResponse, err error) {
	err = c.Do(ctx, http.MethodPost, "/login", wire.LoginRequest{Verifier: verifier}, &out)
	return out, err
}

package mcp

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hearsay/review"
	"hearsay/web/api"
)

// Path is where the tools are served.
const Path = "/mcp"

// Endpoint serves the tools over streamable HTTP. It keeps no state between
// requests, so any replica can answer, in any revision of the protocol.
type Endpoint struct {
	Service *api.Service
	// BaseURL is the server's public address.
	BaseURL, Version string
	Log              *slog.Logger
}

type agentKey struct{}

// Mount adds the route. Its errors are for api.WriteProblem.
func (p Endpoint) Mount(e *echo.Echo) {
	server := sync.OnceValue(func() *sdk.Server { return NewServer(p.Version, p.call) })
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server() }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, MaxRequestBodyBytes: api.MaxBody,
		// That guard refuses a reverse proxy on the same machine; checkHost stands in.
		DisableLocalhostProtection: true,
	})
	e.Match([]string{http.MethodGet, http.MethodPost, http.MethodDelete}, Path, func(c echo.Context) error {
		r := c.Request()
		if err := p.checkHost(r); err != nil {
			return err
		}
		agent, err := p.Service.Authenticate(r.Context(), r.Header.Get("Authorization"))
		if err != nil {
			return err
		}
		release, err := p.Service.Reserve(r, api.MaxBody)
		if err != nil {
			return err
		}
		defer release()
		response := c.Response()
		response.Before(func() { response.Header().Set("Cache-Control", "no-store") })
		handler.ServeHTTP(response, r.WithContext(context.WithValue(r.Context(), agentKey{}, agent)))
		return nil
	})
}

// checkHost stops a web page from reaching the server under a name of its own.
func (p Endpoint) checkHost(r *http.Request) error {
	ours := func(address string) bool {
		u, err := url.Parse(address)
		base, baseErr := url.Parse(p.BaseURL)
		if err != nil || baseErr != nil {
			return false
		}
		host := u.Hostname()
		return strings.EqualFold(host, base.Hostname()) || host == "localhost" || net.ParseIP(host).IsLoopback()
	}
	if origin := r.Header.Get("Origin"); ours("//"+r.Host) && (origin == "" || ours(origin)) {
		return nil
	}
	return review.Refuse(review.Forbidden, "The request's Host or Origin is not this server's.").
		Try("Use %s%s, and have any proxy pass the Host header on.", p.BaseURL, Path)
}

// call carries out a tool call. Only a refusal's words reach the agent.
func (p Endpoint) call(ctx context.Context, req *sdk.CallToolRequest) (Result, error) {
	agent, ok := ctx.Value(agentKey{}).(api.Agent)
	if !ok {
		return Result{}, errors.New("the call has no token")
	}
	call := &toolCall{service: p.Service, agent: agent, params: req.Params}
	result, err := call.run(ctx)
	if err == nil {
		if len(call.skipped) > 0 {
			result.Text += fmt.Sprintf("\nThis tool has no arguments %q, so they were ignored.\n", call.skipped)
		}
		return result, nil
	}
	problem := api.ProblemOf(err)
	if problem.Status >= http.StatusInternalServerError {
		p.Log.ErrorContext(ctx, "tool failed", "tool", req.Params.Name, "error", err)
	}
	return Result{}, problem
}

// Package web is the HTTP server: the review pages, with the agent API mounted
// beside them. A handler parses, calls the store and renders; the rules are in
// package review.
package web

import (
	"cmp"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/alexedwards/scs/v2"
	"github.com/labstack/echo/v4"

	"hearsay/review/readmodel"
	"hearsay/store"
	"hearsay/web/api"
	"hearsay/web/auth"
)

// Config is what a server needs.
type Config struct {
	Store *store.Store
	// BaseURL is where people and agents reach the server: a scheme and a host.
	BaseURL string
	OIDC    auth.Config
	// RateLimit is the requests a second that one token may make, or zero for any.
	RateLimit int
	// TrustProxy takes the client's address, for the log and for limits, from X-Forwarded-For.
	TrustProxy bool
	Log        *slog.Logger
	// Mail is how mail is sent, for Settings to show.
	Mail readmodel.MailRoute
	// Version is what the server tells MCP clients that it is.
	Version string
	// Dist, if set, is a folder from `make dist` with the clients for other platforms.
	Dist string
	// Observe, if set, is told of each request.
	Observe func(route string, status int, took time.Duration)
}

// Server is an http.Handler. It keeps nothing between requests that another
// server on the same database would need.
type Server struct {
	store   *store.Store
	base    string
	version string
	log     *slog.Logger
	echo    *echo.Echo
	api     *api.Service
	cookies *scs.SessionManager
	// pages is echo behind the sign-in cookie.
	pages   http.Handler
	origins *http.CrossOriginProtection
	// provider is nil without single sign-on.
	provider  *auth.Provider
	assets    assets
	downloads []*download

	mailRoute readmodel.MailRoute
	askers    askers
	stats     stats
	measure   func(route string, status int, took time.Duration)
}

// New checks the configuration and builds the routes. It calls nothing outside.
func New(config Config) (*Server, error) {
	err := config.OIDC.Validate()
	if err != nil {
		return nil, err
	}
	s := &Server{
		store: config.Store, version: config.Version, base: config.BaseURL, log: cmp.Or(config.Log, slog.New(slog.DiscardHandler)),
		measure: config.Observe, echo: echo.New(), origins: http.NewCrossOriginProtection(), mailRoute: config.Mail,
	}
	if s.assets, err = loadAssets(); err != nil {
		return nil, err
	}
	if s.downloads, err = openDownloads(config.Dist); err != nil {
		return nil, err
	}
	// Behind a proxy the Host header may not be the address that browsers use.
	if err := s.origins.AddTrustedOrigin(s.base); err != nil {
		return nil, err
	}
	if config.OIDC.Issuer != "" {
		s.provider = auth.NewProvider(config.OIDC, s.base+"/auth/callback")
	}
	s.api = api.NewService(s.store, s.base, config.RateLimit)
	s.cookies = s.newCookies()
	// Inside Echo, scs would commit a failed request's response twice.
	s.pages = s.cookies.LoadAndSave(s.echo)

	if s.echo.IPExtractor = echo.ExtractIPDirect(); config.TrustProxy {
		s.echo.IPExtractor = echo.ExtractIPFromXFFHeader()
	}
	s.echo.HTTPErrorHandler = s.fail
	s.echo.Use(s.observe)
	s.routes()
	return s, nil
}

// ServeHTTP gives pages their cookie and their security headers, and everything
// else neither.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !isPage(r.URL.Path) {
		s.echo.ServeHTTP(w, r)
		return
	}
	header := w.Header()
	header.Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'self'; object-src 'none'")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	s.pages.ServeHTTP(w, r)
}

// Routes lists every route as its method and pattern.
func (s *Server) Routes() []string {
	var routes []string
	for _, route := range s.echo.Routes() {
		routes = append(routes, route.Method+" "+route.Path)
	}
	return routes
}

func isPage(path string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	switch first {
	case "api", "mcp", "static", "install", "install.sh", "healthz", "readyz", "metrics":
		return false
	}
	return true
}

func (s *Server) secure() bool { return strings.HasPrefix(s.base, "https:") }

// SignInURL is the address of a one-time sign-in link.
func SignInURL(base, secret string) string { return base + "/signin/" + secret }

// SetupURL is the address of the one-time set-up link.
func SetupURL(base, secret string) string { return base + "/setup/" + secret }

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"hearsay/cmd/hearsay/internal/jobs"
	"hearsay/cmd/hearsay/internal/mailer"
	"hearsay/cmd/hearsay/internal/outbox"
	"hearsay/cmd/hearsay/internal/webhook"
	"hearsay/review"
	"hearsay/store"
	"hearsay/store/model"
	"hearsay/web"
	"hearsay/web/auth"
)

const (
	defaultListen = "127.0.0.1:7420"
	// drainTime is how long requests under way get when the server stops.
	drainTime = 15 * time.Second
)

// These are well below Go's default, since most of the heap is the index, which is never freed.
// A model and its vectors make that part larger, so a smaller share leaves the same room.
const gcPercent, gcPercentWithModel = 50, 35

// server is the settings of serve, which demo shares.
type server struct {
	database
	listen, url string
	rateLimit   int
	logLevel    string
	trustProxy  bool
	noJobs      bool
	metrics     string
	model       string
	dist        string
	oidc        auth.Config
	mail        mailer.Options
}

func serveCommand() *cobra.Command {
	s := &server{}
	cmd := &cobra.Command{
		Use: "serve", Short: "Run the server", Args: cobra.NoArgs,
		Long: "Run the server. While it has no people, it prints a one-time link to the set-up page.",
		RunE: func(cmd *cobra.Command, _ []string) error { return s.run(cmd, printSetupLink) },
	}
	s.addFlags(cmd.Flags())
	s.addListenFlags(cmd)
	cmd.Flags().IntVar(&s.rateLimit, "rate-limit", 100, "requests a second for each token; 0 is no limit")
	cmd.Flags().StringVar(&s.metrics, "metrics-listen", "", "a private address for /metrics and /debug/pprof (default: none)")
	cmd.Flags().StringVar(&s.dist, "dist", "", "a folder from make dist, to offer the client for other platforms too")
	cmd.Flags().BoolVar(&s.trustProxy, "trust-proxy", false, "log the client address that a proxy gives in X-Forwarded-For")
	cmd.Flags().StringVar(&s.mail.SMTP, "smtp", "", "the mail server, as smtp://user:password@host:port or smtps:// (default: files in the data folder)")
	cmd.Flags().BoolVar(&s.mail.NoTLS, "smtp-no-tls", false, "send mail, and any password, in the clear, to a relay that has no TLS")
	cmd.Flags().StringVar(&s.mail.OAuth.TokenURL, "smtp-oauth-token-url", "", "where to get tokens, to log in to the mail server by XOAUTH2")
	cmd.Flags().StringVar(&s.mail.OAuth.ClientID, "smtp-oauth-client-id", "", "this server's client id there")
	cmd.Flags().StringVar(&s.mail.OAuth.ClientSecret, "smtp-oauth-client-secret", "", "its secret; prefer HEARSAY_SMTP_OAUTH_CLIENT_SECRET")
	cmd.Flags().StringVar(&s.mail.OAuth.Scope, "smtp-oauth-scope", mailer.ExchangeScope, "the scope of those tokens")
	cmd.Flags().StringVar(&s.mail.From, "mail-from", "", "the sender of mail (default: hearsay@ and the host of --url)")
	cmd.Flags().BoolVar(&s.noJobs, "no-jobs", false, "leave the digest's schedule and the nightly work to another server on the database")
	cmd.Flags().StringVar(&s.oidc.Issuer, "oidc-issuer", "", "the OpenID Connect provider, for single sign-on")
	cmd.Flags().StringVar(&s.oidc.ClientID, "oidc-client-id", "", "this server's client id at the provider")
	cmd.Flags().StringVar(&s.oidc.ClientSecret, "oidc-client-secret", "", "its secret; prefer HEARSAY_OIDC_CLIENT_SECRET")
	cmd.Flags().StringSliceVar(&s.oidc.AllowedDomains, "oidc-allowed-domain", nil, "an email domain that may sign in and gets an account; repeat it for more")
	cmd.Flags().BoolVar(&s.oidc.TrustEmail, "oidc-trust-email", false, "take the provider's addresses in the allowed domains as verified")
	cmd.Flags().StringSliceVar(&s.oidc.Scopes, "oidc-scopes", nil, "the scopes to ask for (default: openid,email,profile, and groups if the provider offers it)")
	cmd.Flags().StringVar(&s.oidc.GroupsClaim, "oidc-groups-claim", "groups", "the claim that lists a person's groups")
	return cmd
}

func (s *server) addListenFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&s.listen, "listen", defaultListen, "the address to listen on")
	cmd.Flags().StringVar(&s.url, "url", "", "the address that people and agents use (default: http:// and --listen)")
	cmd.Flags().StringVar(&s.model, "model", model.Default, "the embedding model: a name on the Hugging Face hub, which is downloaded once; a folder; or none")
	cmd.Flags().StringVar(&s.logLevel, "log-level", "info", "debug, info, warn or error")
}

// signInPrinter prints what a person needs to get in, once the store is open.
type signInPrinter func(ctx context.Context, out io.Writer, s *store.Store, base string) error

func printSetupLink(ctx context.Context, out io.Writer, s *store.Store, base string) error {
	secret, err := s.Accounts.AddSetupLink(ctx)
	if err == nil && secret != "" {
		_, err = fmt.Fprintf(out, "\nOpen this one-time link to set Hearsay up:\n\n  %s\n\n", web.SetupURL(base, secret))
	}
	return err
}

func (s *server) run(cmd *cobra.Command, greet signInPrinter) (err error) {
	ctx := cmd.Context()
	var level slog.Level
	if level.UnmarshalText([]byte(s.logLevel)) != nil {
		return fmt.Errorf("--log-level cannot be %q; use debug, info, warn or error", s.logLevel)
	}
	if s.rateLimit < 0 {
		return errors.New("--rate-limit cannot be negative; use 0 for no limit")
	}
	if s.model == "" {
		return errors.New("--model cannot be empty; give a name, a folder or none")
	}
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))

	listener, err := net.Listen("tcp", s.listen)
	if err != nil {
		return fmt.Errorf("cannot listen: %w; stop whatever uses the address, or give --listen another host:port", err)
	}
	defer listener.Close()
	base, err := baseURL(s.url, listener.Addr().String())
	if err != nil {
		return err
	}
	s.mail.Dir, s.mail.BaseURL = filepath.Join(s.dir, "mail"), base
	sender, err := mailer.New(s.mail)
	if err != nil {
		return err
	}
	db, err := s.open(ctx, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(withCause(err), db.Close()) }()
	if err := db.LoadIndex(ctx); err != nil {
		return err
	}
	if err := db.SetBaseURL(ctx, base); err != nil {
		return err
	}
	observe, stopMetrics, err := serveMetrics(s.metrics, db)
	if err != nil {
		return err
	}
	defer stopMetrics()
	handler, err := web.New(web.Config{
		Observe: observe, Mail: sender.Route(), Dist: s.dist,
		Store: db, BaseURL: base, OIDC: s.oidc, RateLimit: s.rateLimit, TrustProxy: s.trustProxy, Log: log, Version: buildVersion(),
	})
	if err != nil {
		return err
	}
	if err := greet(ctx, cmd.OutOrStdout(), db, base); err != nil {
		return err
	}
	defer s.startBackground(ctx, db, sender, log)()
	log.Info("serving", "url", base, "listen", listener.Addr().String())
	return serveUntilDone(ctx, listener, handler, log)
}

// startBackground starts the work beside the requests. stop returns once it has ended.
func (s *server) startBackground(ctx context.Context, db *store.Store, sender *mailer.Sender, log *slog.Logger) (stop func()) {
	switch {
	case os.Getenv("GOGC") != "":
	case s.model == noModel:
		debug.SetGCPercent(gcPercent)
	default:
		debug.SetGCPercent(gcPercentWithModel)
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	runner := &outbox.Runner{Store: db, Channels: []outbox.Channel{sender}, Chat: webhook.New(s.mail.BaseURL), Log: log}
	running.Go(func() { runner.Run(ctx) })
	running.Go(func() { db.Reports.KeepGraph(ctx) })
	if s.model != noModel {
		db.SetModelStatus(review.ModelStatus{Name: s.modelName(), State: review.ModelLoading})
		running.Go(func() { s.runModel(ctx, db, log) })
	}
	if !s.noJobs {
		running.Go(func() { jobs.Run(ctx, db, log) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

// serveUntilDone serves until ctx ends, and then lets requests under way finish.
func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	srv := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn), MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, WriteTimeout: 2 * time.Minute, IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	if srv.Shutdown(drain) != nil {
		log.Warn("stopped before every request had finished")
		return srv.Close()
	}
	return nil
}

// baseURL checks --url, or makes one of the listening address.
func baseURL(given, listening string) (string, error) {
	if given == "" {
		if host, port, err := net.SplitHostPort(listening); err == nil && net.ParseIP(host).IsUnspecified() {
			listening = "localhost:" + port
		}
		return "http://" + listening, nil
	}
	u, err := url.Parse(strings.TrimRight(strings.TrimSpace(given), "/"))
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.Path+u.RawQuery+u.Fragment != "" {
		return "", errors.New("--url must be a scheme and a host with no path, such as https://hearsay.example.com")
	}
	return u.String(), nil
}

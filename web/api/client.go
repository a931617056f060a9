package api

import (
	"context"

	"github.com/labstack/echo/v4"

	"hearsay/review"
	"hearsay/web/wire"
)

const (
	maxLoginBody = 1 << 10
	maxVersion   = 60
	// minVerifier keeps a client from choosing a verifier that could be guessed.
	minVerifier = 20
)

// mountClient adds the routes that serve login, doctor, learn and export.
func (s *Service) mountClient(e *echo.Echo) {
	e.POST(Prefix+"/login", s.login)
	e.GET(Prefix+"/whoami", withQuery(s, func(c echo.Context, a Agent, call wire.Call) (wire.Identity, error) {
		return s.Whoami(c.Request().Context(), a, call.Repo)
	}))
	e.GET(Prefix+"/status", withQuery(s, func(c echo.Context, _ Agent, _ wire.Call) (wire.Status, error) {
		m, err := s.store.ModelStatus(c.Request().Context())
		return wire.Status{Model: wire.ModelStatus{Name: m.Name, State: m.State, Pending: m.Pending}}, err
	}))
	e.GET(Prefix+"/repos", withQuery(s, func(c echo.Context, a Agent, _ wire.Call) (wire.ReposResponse, error) {
		return s.Repos(c.Request().Context(), a)
	}))
	e.POST(Prefix+"/answered", withBody(s, MaxBody, func(c echo.Context, a Agent, r wire.AnsweredRequest) (wire.AnsweredResponse, error) {
		answered, err := s.store.Answered(c.Request().Context(), a.call(r.Call), r.Episodes)
		return wire.AnsweredResponse{Claims: answered}, err
	}))
	e.GET(Prefix+"/export", withQuery(s, func(c echo.Context, a Agent, call wire.Call) (wire.ExportResponse, error) {
		return s.Export(c.Request().Context(), a, call, c.QueryParams())
	}))
}

// login needs no token: it is how a terminal gets one.
func (s *Service) login(c echo.Context) error {
	var r wire.LoginRequest
	body, err := readBody(c.Request(), maxLoginBody)
	if err == nil {
		err = Decode(body, &r)
	}
	if err == nil && len(r.Verifier) < minVerifier {
		err = review.BadField("verifier", "verifier is too short.").Try("Send at least %d random characters, or use `hearsay login`.", minVerifier)
	}
	if err != nil {
		return err
	}
	var out wire.LoginResponse
	if out.Token, out.Email, err = s.store.Accounts.CollectLogin(c.Request().Context(), r.Verifier); err != nil {
		return err
	}
	return respond(c, statusOf(out), out)
}

// Whoami describes a token, and its person's standing in a repository. It
// answers alike for a repository that is unknown and one that is hidden.
func (s *Service) Whoami(ctx context.Context, a Agent, remote string) (wire.Identity, error) {
	dir, err := s.store.Directory(ctx)
	if err != nil {
		return wire.Identity{}, err
	}
	person := dir.Person(a.Person)
	out := wire.Identity{Email: person.Email, Agent: a.Agent, ReadOnly: a.ReadOnly}
	if remote == "" {
		return out, nil
	}
	key, err := review.RepoKey(remote)
	if err != nil {
		return wire.Identity{}, err
	}
	repo := dir.Keys[key]
	if repo == nil {
		// Its first session will give it to the only team, if there is just one.
		repo = &review.Repo{Key: key, Team: dir.OnlyTeam()}
	}
	if out.Repo = (&wire.RepoAccess{Key: key}); repo.ReadBy(person) {
		out.Repo = &wire.RepoAccess{Key: repo.Key, Readable: true, Team: dir.Team(repo.Team).Slug}
	}
	return out, nil
}

// Repos lists the repositories whose claims the person may read. With it a
// client tells whether a clone is one of them, without naming the clone.
func (s *Service) Repos(ctx context.Context, a Agent) (wire.ReposResponse, error) {
	out := wire.ReposResponse{Repos: []wire.Repo{}}
	dir, err := s.store.Directory(ctx)
	if err != nil {
		return out, err
	}
	person := dir.Person(a.Person)
	for _, repo := range dir.AllRepos() {
		if repo.ReadBy(person) {
			out.Repos = append(out.Repos, wire.Repo{Key: repo.Key, Aliases: repo.Aliases, Member: repo.Has(person)})
		}
	}
	return out, nil
}

// KnowsSession reports whether the caller's person has a session with this id.
func (s *Service) KnowsSession(ctx context.Context, a Agent, id string) (bool, error) {
	if id == "" {
		return false, nil
	}
	return s.store.KnowsSession(ctx, a.Caller, id)
}

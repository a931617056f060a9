package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/labstack/echo/v4"

	"hearsay/review"
	"hearsay/web/wire"
)

// Prefix is where the API is mounted.
const Prefix = "/api/v1"

// Mount adds the API's routes. Their errors are for WriteProblem.
func (s *Service) Mount(e *echo.Echo) {
	e.GET(Prefix+"/openapi.json", func(c echo.Context) error {
		c.Response().Header().Set("Cache-Control", "no-store")
		return c.JSONBlob(http.StatusOK, OpenAPI())
	})
	e.PUT(Prefix+"/sessions/:id", withBody(s, MaxBody, func(c echo.Context, a Agent, r wire.SessionRequest) (wire.SessionResponse, error) {
		if version, ours := strings.CutPrefix(c.Request().UserAgent(), "hearsay/"); ours {
			a.ClientVersion = review.Clip(review.Storable(version), maxVersion)
		}
		return s.Register(c.Request().Context(), a, param(c, "id"), r)
	}))
	e.POST(Prefix+"/claims", withBody(s, MaxBody, func(c echo.Context, a Agent, r wire.WriteRequest) (wire.WriteResponse, error) {
		a.Unread = c.Request().Header.Get("Prefer") == wire.PreferMinimal
		return s.Write(c.Request().Context(), a, r, c.Request().Header.Get("Idempotency-Key"))
	}))
	e.GET(Prefix+"/claims/:id", withQuery(s, func(c echo.Context, a Agent, call wire.Call) (wire.Claim, error) {
		return s.Read(c.Request().Context(), a, call, review.ClaimID(param(c, "id")))
	}))
	e.POST(Prefix+"/claims/:id/compare", withBody(s, MaxBody, func(c echo.Context, a Agent, r wire.CompareRequest) (compared, error) {
		out, err := s.Compare(c.Request().Context(), a, review.ClaimID(param(c, "id")), r)
		return compared(out), err
	}))
	e.POST(Prefix+"/claims/:id/feedback", withBody(s, MaxBody, func(c echo.Context, a Agent, r wire.FeedbackRequest) (wire.WriteResponse, error) {
		return s.Feedback(c.Request().Context(), a, review.ClaimID(param(c, "id")), r)
	}))
	e.POST(Prefix+"/recall", withBody(s, MaxBody, func(c echo.Context, a Agent, r wire.RecallRequest) (wire.RecallResponse, error) {
		return s.Recall(c.Request().Context(), a, r)
	}))
	e.GET(Prefix+"/questions", withQuery(s, func(c echo.Context, a Agent, call wire.Call) (wire.QuestionsResponse, error) {
		return s.Questions(c.Request().Context(), a, call)
	}))
	e.GET(Prefix+"/checks", withQuery(s, func(c echo.Context, a Agent, call wire.Call) (wire.ChecksResponse, error) {
		return s.Checks(c.Request().Context(), a, call)
	}))
	e.POST(Prefix+"/checks", withBody(s, MaxBody, func(c echo.Context, a Agent, r wire.CheckReport) (wire.CheckReceipt, error) {
		return s.ReportChecks(c.Request().Context(), a, r)
	}))
	e.POST(Prefix+"/imports", withBody(s, MaxImportBody, func(c echo.Context, a Agent, r wire.ImportRequest) (wire.ImportResponse, error) {
		return s.Import(c.Request().Context(), a, r)
	}))
	s.mountClient(e)
	s.mountTrace(e)
}

// withBody makes a route of an operation on a JSON body of at most limit bytes.
func withBody[In, Out any](s *Service, limit int64, operate func(echo.Context, Agent, In) (Out, error)) echo.HandlerFunc {
	return route(s, limit, func(c echo.Context, a Agent) (out Out, err error) {
		var in In
		body, err := readBody(c.Request(), limit)
		if err == nil {
			err = Decode(body, &in)
		}
		if err != nil {
			return out, err
		}
		return operate(c, a, in)
	})
}

// withQuery makes a route of an operation whose session is in the query string.
func withQuery[Out any](s *Service, operate func(echo.Context, Agent, wire.Call) (Out, error)) echo.HandlerFunc {
	return route(s, 0, func(c echo.Context, a Agent) (Out, error) {
		return operate(c, a, wire.Call{Session: c.QueryParam("session"), Repo: c.QueryParam("repo")})
	})
}

func route[Out any](s *Service, limit int64, operate func(echo.Context, Agent) (Out, error)) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := c.Request()
		// Only a known token may claim memory for its body.
		a, err := s.Authenticate(r.Context(), r.Header.Get("Authorization"))
		if err != nil {
			return err
		}
		release, err := s.Reserve(r, limit)
		if err != nil {
			return err
		}
		defer release()
		out, err := operate(c, a)
		if err != nil {
			return err
		}
		return respond(c, statusOf(out), out)
	}
}

// Reserve claims memory for a request's body of at most limit bytes.
func (s *Service) Reserve(r *http.Request, limit int64) (release func(), err error) {
	if r.ContentLength < 0 {
		return s.limits.reserve(limit)
	}
	return s.limits.reserve(min(r.ContentLength, limit))
}

// compared has the shape of the answer to a write, but never creates anything.
type compared wire.WriteResponse

func statusOf(out any) int {
	switch out := out.(type) {
	case wire.WriteResponse:
		if out.Outcome.Stored() {
			return http.StatusCreated
		}
	case wire.ImportResponse:
		if out.Created > 0 {
			return http.StatusCreated
		}
	}
	return http.StatusOK
}

// param undoes the escaping that Echo leaves in when it routes by the raw path.
func param(c echo.Context, name string) string {
	value := c.Param(name)
	if plain, err := url.PathUnescape(value); err == nil && c.Request().URL.RawPath != "" {
		return plain
	}
	return value
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

func respond(c echo.Context, status int, body any) error {
	buffer := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buffer)
	buffer.Reset()
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(body); err != nil {
		return err
	}
	header := c.Response().Header()
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	return c.Blob(status, cmp.Or(header.Get("Content-Type"), echo.MIMEApplicationJSON), buffer.Bytes())
}

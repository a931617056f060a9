package web

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"hearsay/review"
	"hearsay/views"
	"hearsay/web/api"
)

// request is one visit to a page. Its Frame describes the page being drawn,
// which after a refused form is the page that the form was on.
type request struct {
	views.Frame
	c   echo.Context
	ctx context.Context
	// form holds a POST's fields.
	form url.Values
	// status is what the page is sent with.
	status int
}

type handler func(*request) error

// requestKey is where the error handler finds the request.
const requestKey = "request"

func (s *Server) newRequest(c echo.Context) *request {
	raw := c.Request()
	r := &request{c: c, ctx: raw.Context(), status: http.StatusOK}
	r.Frame = views.Frame{Now: s.store.Now(), Base: s.base, Assets: s.assets.path(), URL: pageURL(raw.URL.RequestURI())}
	c.Set(requestKey, r)
	return r
}

// pageURL drops the parameters that only announce what was just done.
func pageURL(target string) string { return views.Link(target, "done", "", "saved", "") }

// open makes a route of a page that needs no sign-in. A POST must come from
// this server's own pages.
func (s *Server) open(h handler) echo.HandlerFunc {
	return func(c echo.Context) error {
		r := s.newRequest(c)
		if s.origins.Check(c.Request()) != nil {
			return review.Refuse(review.Forbidden, "This form was sent from another site.").Try("Open the page at %s and try again.", s.base)
		}
		if err := r.readForm(); err != nil {
			return err
		}
		return h(r)
	}
}

// signedIn makes a route of a page for people. A token opens none of them.
func (s *Server) signedIn(h handler) echo.HandlerFunc {
	return s.open(func(r *request) error {
		if err := s.identify(r); err != nil {
			return err
		}
		if r.Viewer == nil {
			return s.demandSignIn(r)
		}
		if !r.posted() && r.target() == "" {
			if err := review.FirstError(s.addNav(r), s.addToast(r)); err != nil {
				return err
			}
		}
		return h(r)
	})
}

func (s *Server) addNav(r *request) error {
	r.navigate(0)
	if !r.Viewer.Reviews() {
		return nil
	}
	awaiting, err := s.store.Reports.Awaiting(r.ctx, r.Viewer.ID)
	r.navigate(awaiting)
	return err
}

func (r *request) readForm() error {
	if !r.posted() {
		return nil
	}
	raw := r.c.Request()
	raw.Body = http.MaxBytesReader(r.c.Response(), raw.Body, api.MaxBody)
	err := raw.ParseForm()
	if err == nil && strings.HasPrefix(raw.Header.Get("Content-Type"), "multipart/") {
		err = raw.ParseMultipartForm(api.MaxBody)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return review.Refuse(review.TooLarge, "The form holds more than %d KiB.", api.MaxBody>>10).Try("Go back and shorten it.")
	} else if err != nil {
		return review.Refuse(review.Unreadable, "The form could not be read.").Try("Go back and send it again.")
	}
	r.form = raw.PostForm
	// Browsers send CRLF, which would count twice against a limit.
	for _, values := range r.form {
		for i := range values {
			values[i] = strings.ReplaceAll(values[i], "\r\n", "\n")
		}
	}
	return nil
}

func (r *request) posted() bool { return r.c.Request().Method == http.MethodPost }

func (r *request) htmx() bool { return r.c.Request().Header.Get("HX-Request") != "" }

// target is the id of the element that htmx will fill, or "" for a whole page.
func (r *request) target() string {
	_, id, _ := strings.Cut(r.c.Request().Header.Get("HX-Target"), "#")
	return id
}

func (r *request) actor() review.Actor { return review.As(r.Viewer.ID) }

// field returns a posted field without the space around it.
func (r *request) field(name string) string { return strings.TrimSpace(r.form.Get(name)) }

// maxPage keeps an offset within what any database takes.
const maxPage = 100_000

// page returns a page number from the URL, counted from one.
func (r *request) page(param string) int { return min(max(number[int](r.Param(param)), 1), maxPage) }

// number reads an id or a count. Anything else is zero, which names nothing.
func number[T ~int | ~int64](text string) T {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil {
		return 0
	}
	return T(n)
}

// render draws the whole component before it sends any of it, so that a failure
// is an error page and not half a page.
func (r *request) render(component templ.Component) error {
	var page bytes.Buffer
	if err := component.Render(r.ctx, &page); err != nil {
		return err
	}
	// htmx follows a form's redirect unseen, and must be told where it ended.
	if r.htmx() && !r.posted() && r.target() == "" && r.status == http.StatusOK {
		r.c.Response().Header().Set("HX-Replace-Url", r.URL)
	}
	if r.status == http.StatusServiceUnavailable {
		r.c.Response().Header().Set("Retry-After", "1")
	}
	return r.c.HTMLBlob(r.status, page.Bytes())
}

func (r *request) redirect(to string) error { return r.c.Redirect(http.StatusSeeOther, to) }

// showAgain draws the page at path with the form as it was typed, and with the
// refusal if there is one. name is the form's, unless the form sent its own.
// An error that is no refusal, or one for a page that the viewer may not open,
// is returned as it is.
func (s *Server) showAgain(r *request, name string, err error, path string, page handler) error {
	refusal, refused := errors.AsType[*review.Error](err)
	if err != nil && !refused {
		return err
	}
	if sent := r.field("form_name"); sent != "" {
		name = sent
	}
	if r.URL, r.Form = pageURL(path), (views.Form{Name: name, Values: r.form, Err: refusal}); refused {
		r.status = api.ProblemOf(err).Status
	}
	if r.Viewer != nil {
		if failure := s.addNav(r); failure != nil {
			return failure
		}
	}
	failure := page(r)
	if refused && review.CodeOf(failure) != "" {
		return err
	}
	return failure
}

// finish ends a settings form: on its page with a word that it was saved, or
// with the form as typed and the refusal.
func (s *Server) finish(r *request, name string, err error, path string, page handler) error {
	if err != nil {
		return s.showAgain(r, name, err, path, page)
	}
	return r.redirect(views.Link(path, "saved", "yes"))
}

func notFound(what string) error {
	return review.Refuse(review.NotFound, "There is no such %s that you may see.", what).Try("Check the link.")
}

func onlyAdmins(r *request) error {
	if r.Viewer.Admin {
		return nil
	}
	return review.Refuse(review.Forbidden, "Only an admin can do this.").Try("Ask one.")
}

package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/alexedwards/scs/v2"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/account"
	"hearsay/views"
	"hearsay/views/accounts"
	"hearsay/web/auth"
)

const (
	signInLife = 7 * 24 * time.Hour
	personKey  = "person"
)

func (s *Server) newCookies() *scs.SessionManager {
	m := scs.New()
	m.Store, m.HashTokenInStore, m.Lifetime = signIns{s.store}, true, signInLife
	if m.Cookie.Name, m.Cookie.Secure = "hearsay", s.secure(); s.secure() {
		m.Cookie.Name = "__Host-hearsay"
	}
	m.ErrorFunc = func(w http.ResponseWriter, _ *http.Request, err error) {
		s.log.Error("cannot read or store a sign-in", "error", err)
		w.Header().Set("Retry-After", "1")
		http.Error(w, "The database is unreachable or busy. Try again in a moment.", http.StatusServiceUnavailable)
	}
	return m
}

// signIns keeps scs's sessions in the store, each with its person.
type signIns struct{ store *store.Store }

func (k signIns) Find(hash string) ([]byte, bool, error) {
	return k.store.Accounts.FindSignIn(context.Background(), hash)
}

func (k signIns) Delete(hash string) error {
	return k.store.Accounts.EndSignIn(context.Background(), hash)
}

func (k signIns) Commit(hash string, data []byte, expiry time.Time) error {
	_, values, err := scs.GobCodec{}.Decode(data)
	if err != nil {
		return err
	}
	person, _ := values[personKey].(int64)
	return k.store.Accounts.SaveSignIn(context.Background(), hash, review.PersonID(person), data, time.Until(expiry))
}

// identify sets the request's viewer, if its cookie names someone who may sign in.
func (s *Server) identify(r *request) error {
	id := review.PersonID(s.cookies.GetInt64(r.ctx, personKey))
	if id == 0 {
		return nil
	}
	dir, err := s.store.Directory(r.ctx)
	if err == nil && dir.People[id] != nil && dir.People[id].CanSignIn() {
		r.Dir, r.Viewer = dir, dir.People[id]
	}
	return err
}

// signIn gives the browser a new cookie for the person.
func (s *Server) signIn(r *request, p *review.Person) error {
	if err := s.cookies.RenewToken(r.ctx); err != nil {
		return err
	}
	s.cookies.Put(r.ctx, personKey, int64(p.ID))
	return nil
}

func (s *Server) signOut(r *request) error {
	if err := s.cookies.Destroy(r.ctx); err != nil {
		return err
	}
	return r.redirect("/signin")
}

// demandSignIn sends a visitor to the sign-in page, and later back. htmx must
// leave the page for that, or the form would land inside a fragment.
func (s *Server) demandSignIn(r *request) error {
	header := r.c.Request().Header
	switch {
	case r.htmx():
		r.c.Response().Header().Set("HX-Redirect", views.Link("/signin", "next", localPart(header.Get("HX-Current-URL"))))
		return r.c.NoContent(http.StatusUnauthorized)
	case wantsJSON(r.c):
		return review.Refuse(review.Unauthenticated, "This page needs a person's sign-in; a token does not open it.").Try("Sign in at %s/signin.", s.base)
	case r.posted():
		r.status = http.StatusUnauthorized
		r.Form = views.Form{Values: r.form, Err: review.Refuse(review.Unauthenticated, "You are not signed in, so nothing was changed.")}
		return s.offerSignIn(r, localPart(header.Get("Referer")))
	}
	return r.redirect(views.Link("/signin", "next", r.URL))
}

func localPart(address string) string {
	u, err := url.Parse(address)
	if err != nil || address == "" {
		return ""
	}
	return auth.LocalPath(u.RequestURI())
}

func (s *Server) signInPage(r *request) error {
	next := auth.LocalPath(r.Param("next"))
	if err := s.identify(r); err != nil {
		return err
	}
	if r.Viewer != nil {
		return r.redirect(cmp.Or(next, "/queue"))
	}
	return s.offerSignIn(r, cmp.Or(next, keptReturn(r)))
}

func (s *Server) offerSignIn(r *request, next string) error {
	dir, err := s.store.Directory(r.ctx)
	if err != nil {
		return err
	}
	if next != "" {
		s.keepReturn(r, next, int(time.Hour.Seconds()))
	}
	return r.render(accounts.SignIn{Frame: r.Frame, Next: next, SSO: s.provider != nil, Vacant: len(dir.People) == 0}.Page())
}

// returnCookie remembers the page that was asked for while its visitor fetches a link.
const returnCookie = "hearsay_next"

func (s *Server) keepReturn(r *request, next string, seconds int) {
	r.c.SetCookie(&http.Cookie{
		Name: returnCookie, Value: url.QueryEscape(next), Path: "/signin", MaxAge: seconds,
		HttpOnly: true, Secure: s.secure(), SameSite: http.SameSiteLaxMode,
	})
}

func keptReturn(r *request) string {
	cookie, err := r.c.Cookie(returnCookie)
	if err != nil {
		return ""
	}
	kept, _ := url.QueryUnescape(cookie.Value) // A damaged cookie names no page.
	return auth.LocalPath(kept)
}

func (s *Server) takeReturn(r *request) string {
	s.keepReturn(r, "", -1)
	return cmp.Or(auth.LocalPath(r.Param("next")), keptReturn(r), "/queue")
}

func (s *Server) linkPage(r *request) error {
	p, err := s.store.Accounts.PeekLink(r.ctx, r.c.Param("secret"))
	if err != nil {
		return err
	}
	return r.render(accounts.LinkPage(r.Frame, p))
}

func (s *Server) useLink(r *request) error {
	p, err := s.store.Accounts.UseLink(r.ctx, r.c.Param("secret"))
	if err == nil {
		err = s.signIn(r, p)
	}
	if err != nil {
		return err
	}
	return r.redirect(s.takeReturn(r))
}

func noSingleSignOn() error {
	return review.Refuse(review.NotFound, "This server has no single sign-on.").Try("Ask an admin for a sign-in link.")
}

func (s *Server) beginOIDC(r *request) error {
	if s.provider == nil {
		return noSingleSignOn()
	}
	attempt, target, err := s.provider.Begin(r.ctx, r.Param("next"), r.Param("groups") == "no")
	if err != nil {
		return s.refuseSignIn(r, err, auth.LocalPath(r.Param("next")))
	}
	attempt.Keep(r.c.Response(), s.secure())
	return r.c.Redirect(http.StatusFound, target)
}

func (s *Server) finishOIDC(r *request) error {
	if s.provider == nil {
		return noSingleSignOn()
	}
	attempt := auth.TakeAttempt(r.c.Response(), r.c.Request())
	identity, err := s.provider.Finish(r.ctx, attempt, r.c.QueryParams())
	if err != nil {
		return s.refuseSignIn(r, err, attempt.Next)
	}
	p, err := s.store.Accounts.SignInWith(r.ctx, account.Identity(identity))
	if err == nil {
		err = s.signIn(r, p)
	}
	if err != nil {
		return s.refuseSignIn(r, err, attempt.Next)
	}
	if identity.GroupsUnknown {
		s.log.Warn("the identity provider left out a person's groups, as they have too many, so their roles stay as they were", "person", p.Email)
	}
	return r.redirect(cmp.Or(attempt.Next, s.takeReturn(r)))
}

// refuseSignIn says why, and keeps next for however the visitor gets in later.
func (s *Server) refuseSignIn(r *request, err error, next string) error {
	refusal, ok := errors.AsType[*auth.RefusalError](err)
	if review.CodeOf(err) == review.Forbidden {
		refusal, ok = &auth.RefusalError{Status: http.StatusForbidden, Reason: err.Error()}, true
	}
	if !ok {
		return err
	}
	s.log.Warn("single sign-on refused", "reason", refusal.Reason, "error", refusal.Cause)
	if r.status = refusal.Status; next != "" {
		s.keepReturn(r, next, int(time.Hour.Seconds()))
	}
	return r.render(accounts.SignInRefused(r.Frame, refusal.Reason, next, refusal.TryWithoutGroups))
}

func (s *Server) setupPage(r *request) error {
	if err := s.store.Accounts.PeekSetupLink(r.ctx, r.c.Param("secret")); err != nil {
		return err
	}
	return r.render(accounts.SetupPage(r.Frame))
}

func (s *Server) setUp(r *request) error {
	admin, token, err := s.store.Accounts.SetUp(r.ctx, r.c.Param("secret"), account.Setup{
		Email: r.field("email"), Name: r.field("name"), Team: r.field("team"), Agent: "first-agent",
		Gate: cmp.Or(review.Gate(r.field("repo_gate")), review.GateOpen),
	})
	if err != nil {
		return s.showAgain(r, "setup", err, r.URL, s.setupPage)
	}
	if err := review.FirstError(s.signIn(r, admin), s.identify(r)); err != nil {
		return err
	}
	r.navigate(0)
	return r.render(accounts.WelcomePage(r.Frame, token))
}

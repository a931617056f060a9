package web

import (
	"cmp"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/views"
	"hearsay/views/accounts"
	"hearsay/web/auth"
)

func (s *Server) mePage(r *request) error {
	p, me := accounts.Me{Frame: r.Frame, Downloads: s.downloadNames()}, r.Viewer.ID
	var errs [5]error
	p.Retractions, errs[0] = s.store.Reports.Retractions(r.ctx, me, r.page("retractions"))
	p.Private, errs[1] = s.store.Reports.Library(r.ctx, me, readmodel.LibraryQuery{Filter: readmodel.Filter{Author: me}, Scope: review.ScopePrivate, NotLearned: true, Page: r.page("private")})
	p.Sessions, errs[2] = s.store.Reports.Sessions(r.ctx, me, r.page("sessions"))
	p.Tokens, errs[3] = s.tokens(r, me, "tokens")
	p.Mail, errs[4] = s.store.Outbox.MailSettings(r.ctx, me)
	if err := review.FirstError(errs[:]...); err != nil {
		return err
	}
	if err := s.addLearned(r, &p); err != nil {
		return err
	}
	var err error
	if p.Unchecked, err = s.store.Reports.UncheckedCommits(r.ctx, me, r.Param("commit")); err != nil {
		return err
	}
	return r.render(p.Page())
}

// tokens returns a page of the tokens that the viewer manages: one person's, or
// with zero all.
func (s *Server) tokens(r *request, person review.PersonID, pageParam string) (readmodel.Page[review.Token], error) {
	tokens, err := s.store.Accounts.Tokens(r.ctx, r.actor(), person)
	return readmodel.Cut(tokens, r.page(pageParam)), err
}

func (s *Server) addOwnToken(r *request) error { return s.addToken(r, r.Viewer.ID, "/me", s.mePage) }

// addToken answers with the token itself, since it cannot be shown again.
func (s *Server) addToken(r *request, person review.PersonID, path string, page handler) error {
	token := review.Token{Person: person, Agent: r.field("agent"), ReadOnly: r.field("read_only") != "", Checks: r.field("checks") != ""}
	var secret string
	var err error
	if token.ExpiresAt, err = readDate("expires_on", r.field("expires_on")); err == nil {
		err = s.once(r, "token")
	}
	if err == nil {
		secret, err = s.store.Accounts.AddToken(r.ctx, r.actor(), token)
	}
	if err != nil {
		return s.showAgain(r, "token", err, path, page)
	}
	r.navigate(0)
	return r.render(accounts.NewToken(r.Frame, secret, token.ReadOnly, path))
}

func (r *request) tokenID() review.TokenID { return review.TokenID(r.c.Param("id")) }

func (s *Server) tokensPage(r *request) error {
	tokens, err := s.tokens(r, 0, "page")
	if err != nil {
		return err
	}
	return r.render(accounts.TokensPage(r.Frame, tokens))
}

func (s *Server) tokenPage(r *request) error {
	token, manages, err := s.store.Accounts.Token(r.ctx, r.Viewer.ID, r.tokenID())
	if err != nil {
		return err
	}
	return r.render(accounts.TokenPage(r.Frame, token, manages))
}

func (s *Server) revokeToken(r *request) error {
	if err := s.store.Accounts.RevokeToken(r.ctx, r.actor(), string(r.tokenID())); err != nil {
		return err
	}
	return r.redirect(views.Link(cmp.Or(auth.LocalPath(r.field("back")), "/me"), "saved", "token"))
}

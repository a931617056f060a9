package web

import (
	"net/netip"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
	"golang.org/x/time/rate"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/views/accounts"
	"hearsay/views/mail"
	"hearsay/web/auth"
)

func (s *Server) digestPage(r *request) error {
	teams, err := r.chosenTeams()
	if err != nil {
		return err
	}
	p := mail.DigestPage{Frame: r.Frame}
	for _, t := range teams {
		if p.Team == nil || !r.Viewer.In(p.Team.ID) && r.Viewer.In(t.ID) {
			p.Team = t
		}
	}
	if p.Team != nil {
		digest, err := s.store.Outbox.Digest(r.ctx, r.Viewer.ID, p.Team.ID)
		if err != nil {
			return err
		}
		p.Message = mail.Compose(&readmodel.MailContent{Mail: readmodel.Mail{Kind: readmodel.MailDigest}, Dir: r.Dir, Now: r.Now, To: r.Viewer, Digest: digest}, "")
	}
	return r.render(p.Page())
}

func (s *Server) setMailSettings(r *request) error {
	var teams []review.TeamID
	for _, id := range r.form["digest"] {
		teams = append(teams, number[review.TeamID](id))
	}
	return s.finish(r, "mail", s.store.Outbox.SetMailSettings(r.ctx, r.Viewer.ID, teams, r.field("compare_rules") != ""), "/me", s.mePage)
}

func (s *Server) declineRule(r *request) error {
	return s.finish(r, "mail", s.store.DeclineCommonRule(r.ctx, r.Viewer.ID, review.ClaimID(r.field("claim"))), "/me", s.mePage)
}

func (s *Server) outboxPage(r *request) error {
	status, err := s.store.Outbox.MailStatus(r.ctx, r.Viewer.ID, r.page("page"))
	if err != nil {
		return err
	}
	return r.render(accounts.OutboxPage(r.Frame, s.mailRoute, status))
}

func (s *Server) sendTestMail(r *request) error {
	return s.queued(r, s.store.Outbox.MailTest(r.ctx, r.Viewer.ID))
}

func (s *Server) retryMail(r *request) error {
	return s.queued(r, s.store.Outbox.RetryMail(r.ctx, r.Viewer.ID, r.field("mail")))
}

func (s *Server) queued(r *request, err error) error {
	if err != nil {
		return s.showAgain(r, "outbox", err, "/settings/mail", s.outboxPage)
	}
	return r.redirect("/settings/mail?saved=queued")
}

func (s *Server) unsubscribePage(r *request) error {
	team, err := s.store.Outbox.PeekSubscription(r.ctx, r.c.Param("secret"))
	if err != nil {
		return err
	}
	return r.render(accounts.UnsubscribePage(r.Frame, team, false))
}

// unsubscribe is also what a mailbox posts for one click. That comes from
// another origin and with no cookie, and must be answered without a redirect;
// the secret is all the authority there is.
func (s *Server) unsubscribe(c echo.Context) error {
	r := s.newRequest(c)
	team, err := s.store.Outbox.Unsubscribe(r.ctx, c.Param("secret"))
	if err != nil {
		return err
	}
	return r.render(accounts.UnsubscribePage(r.Frame, team, true))
}

// mailLink answers alike for every address. With single sign-on it is off,
// because a mailed link would be a way round the provider's own rules.
func (s *Server) mailLink(r *request) error {
	if s.provider != nil {
		return review.Refuse(review.NotFound, "This server signs people in through single sign-on.").Try("Use that, or ask an admin for a link.")
	}
	next := auth.LocalPath(review.ClipBytes(r.field("next"), 2000))
	email, err := review.CleanEmail("email", r.field("email"))
	if err == nil && !s.askers.allow(r.c.RealIP()) {
		r.c.Response().Header().Set("Retry-After", "60")
		err = review.Refuse(review.RateLimited, "Too many sign-in links were asked for from your network.").Try("Try again in a minute.")
	}
	if err == nil {
		err = s.store.Outbox.MailLink(r.ctx, email, next)
	}
	if err != nil {
		return s.showAgain(r, "link", err, "/signin", func(r *request) error { return s.offerSignIn(r, next) })
	}
	return r.render(accounts.LinkMailedPage(r.Frame, next))
}

// askers limits how often one network asks for sign-in links. The store limits
// how often one person is sent them.
type askers struct {
	mu      sync.Mutex
	buckets map[netip.Prefix]*rate.Limiter
}

func (a *askers) allow(ip string) bool {
	const burst, every, most = 30, 6 * time.Second, 10_000
	addr, _ := netip.ParseAddr(ip) // Whatever is no address shares one bucket.
	network, _ := addr.Unmap().Prefix(min(addr.Unmap().BitLen(), 64))
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.buckets[network] == nil {
		if a.buckets == nil || len(a.buckets) >= most {
			a.buckets = map[netip.Prefix]*rate.Limiter{}
		}
		a.buckets[network] = rate.NewLimiter(rate.Every(every), burst)
	}
	return a.buckets[network].Allow()
}

package web

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"hearsay/web/mcp"
)

// routes lists every route. A test holds who may use each one, and fails for a
// route that it does not know.
func (s *Server) routes() {
	e := s.echo
	probes := []string{http.MethodGet, http.MethodHead}
	e.Match(probes, "/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.Match(probes, "/readyz", s.ready)
	e.GET("/static/:build/:file", s.assets.serve)
	e.GET("/install.sh", s.installer)
	e.GET("/install/:file", s.serveDownload)
	s.api.Mount(e)
	mcp.Endpoint{Service: s.api, BaseURL: s.base, Version: s.version, Log: s.log}.Mount(e)

	e.GET("/signin", s.open(s.signInPage))
	e.POST("/signin", s.open(s.mailLink))
	e.GET("/signin/:secret", s.open(s.linkPage))
	e.POST("/signin/:secret", s.open(s.useLink))
	e.POST("/signout", s.open(s.signOut))
	e.GET("/auth/oidc", s.open(s.beginOIDC))
	e.GET("/auth/callback", s.open(s.finishOIDC))
	e.GET("/unsubscribe/:secret", s.open(s.unsubscribePage))
	e.POST("/unsubscribe/:secret", s.unsubscribe)
	e.GET("/setup/:secret", s.open(s.setupPage))
	e.POST("/setup/:secret", s.open(s.setUp))

	get := func(path string, h handler) { e.GET(path, s.signedIn(h)) }
	post := func(path string, h handler) { e.POST(path, s.signedIn(h)) }

	get("/", func(r *request) error { return r.redirect("/queue") })
	get("/queue", s.queuePage)
	get("/queue/arrivals", s.arrivals)
	post("/queue/bulk", s.decideInBulk)
	post("/queue/snooze", s.snooze)
	post("/undo", s.undo)
	get("/decisions/:id", s.bulkPage)

	get("/claims", s.libraryPage)
	post("/claims", s.writeClaim)
	get("/claims/new", s.writePage)
	get("/claims/:id", s.claimPage)
	get("/claims/:id/audience", s.audiencePage)
	get("/claims/:id/trace", s.tracePage)
	post("/claims/:id/decision", s.decide)
	post("/claims/:id/erase", s.eraseClaim)
	get("/conflicts/:id", s.conflictPage)
	post("/conflicts/:id/decision", s.resolve)
	get("/subjects", s.subjectPage)
	post("/subjects/separate", s.separateSubject)
	get("/sessions/:id", s.sessionPage)
	get("/sessions/:id/revoke", s.sweepPage(s.sessionWrites))
	post("/sessions/:id/revoke", s.sweep(s.sessionWrites))

	get("/dead-ends", s.deadEndsPage)
	get("/dead-ends/:id", s.deadEndPage)
	post("/dead-ends/:id/lesson", s.writeLesson)
	post("/dead-ends/:id/link", s.linkLesson)

	get("/digest", s.digestPage)
	get("/insights", s.insightsPage)
	get("/insights/:measure", s.measurePage)

	get("/me", s.mePage)
	post("/me/learned", s.decideLearned)
	post("/me/commits", s.checkCommits)
	post("/me/mail", s.setMailSettings)
	post("/me/rules/decline", s.declineRule)
	post("/me/tokens", s.addOwnToken)
	get("/device", s.devicePage)
	post("/device", s.approveDevice)
	get("/tokens/:id", s.tokenPage)
	post("/tokens/:id/revoke", s.revokeToken)
	get("/tokens/:id/sweep", s.sweepPage(s.tokenWrites))
	post("/tokens/:id/sweep", s.sweep(s.tokenWrites))

	get("/settings", s.peoplePage)
	get("/settings/people", s.peoplePage)
	post("/settings/people", s.addPerson)
	get("/settings/people/:id", s.personPage)
	post("/settings/people/:id", s.changePerson)
	post("/settings/people/:id/link", s.addLink)
	post("/settings/people/:id/unlink", s.unlink)
	post("/settings/people/:id/tokens", s.addServiceToken)
	post("/settings/people/:id/disable", s.disablePerson)
	post("/settings/people/:id/enable", s.enablePerson)
	get("/settings/teams", s.teamsPage)
	post("/settings/teams", s.addTeam)
	get("/settings/teams/:id", s.teamPage)
	post("/settings/teams/:id/members", s.setRole)
	post("/settings/teams/:id/policy", s.setPolicy)
	post("/settings/teams/:id/groups", s.setGroupRule)
	get("/settings/repos", s.reposPage)
	post("/settings/repos", s.addRepo)
	get("/settings/repos/:id", s.repoPage)
	post("/settings/repos/:id", s.changeRepo)
	post("/settings/repos/:id/aliases", s.changeAliases)
	post("/settings/repos/:id/parts", s.changeParts)
	get("/settings/tokens", s.tokensPage)
	get("/settings/mail", s.outboxPage)
	post("/settings/mail/test", s.sendTestMail)
	post("/settings/mail/retry", s.retryMail)
	get("/settings/chat", s.chatPage)
	post("/settings/chat", s.addWebhook)
	post("/settings/chat/:id/test", s.testWebhook)
	post("/settings/chat/:id/remove", s.removeWebhook)
	get("/settings/search", s.modelPage)
	get("/settings/audit", s.auditPage)
	get("/settings/erase", s.erasePage)
	post("/settings/erase", s.eraseByID)
}

func (s *Server) ready(c echo.Context) error {
	if err := s.store.Ready(c.Request().Context()); err != nil {
		return err
	}
	return c.String(http.StatusOK, "ready\n")
}

package web

import (
	"net/http"
	"strings"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store"
	"hearsay/views"
	"hearsay/views/traces"
)

func (s *Server) libraryPage(r *request) error {
	p, text := views.Library{Frame: r.Frame}, r.Param("q")
	var errs [3]error
	p.Claims, errs[0] = s.store.Reports.Library(r.ctx, r.Viewer.ID, readmodel.LibraryQuery{
		Filter: r.filter(), Text: text, Page: r.page("page"),
		State: review.State(r.Param("state")), Kind: review.Kind(r.Param("kind")), Scope: review.Scope(r.Param("scope")),
	})
	p.Commits, errs[1] = s.store.Reports.Commits(r.ctx, r.Viewer.ID, text)
	p.Agents, errs[2] = s.store.Reports.Agents(r.ctx, r.Viewer.ID)
	if err := review.FirstError(errs[:]...); err != nil {
		return err
	}
	return r.render(p.Page())
}

func (s *Server) subjectPage(r *request) error {
	name := review.Clip(strings.TrimSpace(r.Param("name")), review.MaxLabelChars)
	if name == "" {
		return r.redirect("/claims")
	}
	claims, err := s.store.Reports.Library(r.ctx, r.Viewer.ID, readmodel.LibraryQuery{Subject: name, Page: r.page("page")})
	if err != nil {
		return err
	}
	return r.render(r.SubjectPage(name, claims))
}

func (s *Server) separateSubject(r *request) error {
	if err := s.store.SeparateSubject(r.ctx, r.Viewer.ID, number[review.TeamID](r.field("team")), r.field("name")); err != nil {
		return err
	}
	return r.redirect(views.Link("/subjects", "name", r.field("name"), "saved", "yes"))
}

func (s *Server) writePage(r *request) error { return r.render(r.WritePage()) }

func (s *Server) writeClaim(r *request) error {
	draft, err := r.draft()
	var receipt store.Receipt
	if err == nil {
		receipt, err = s.store.WriteAs(r.ctx, r.Viewer.ID, r.field("repo"), draft)
	}
	if err != nil {
		return s.showAgain(r, "write", err, "/claims/new", s.writePage)
	}
	saved := string(receipt.Outcome)
	if receipt.Outcome == review.OutcomeConflict && len(receipt.Superseded) > 0 {
		saved = "both"
	}
	return r.redirect(views.Link(views.ClaimURL(receipt.ID), "saved", saved))
}

func (r *request) draft() (review.Draft, error) {
	d := review.Draft{
		Kind: review.Kind(r.field("kind")), Scope: review.Scope(r.field("scope")), Team: r.field("team"), Paths: split(r.field("paths"), "\n"),
		Words: review.Words{
			Text: r.field("text"), Why: r.field("why"), Subject: r.field("subject"), Property: r.field("property"), Value: r.field("value"),
			Notes: review.Notes{Topics: split(r.field("topics"), ","), Cues: split(r.field("cues"), "\n"), Guards: readGuards(r.field("guard_patterns"))},
		},
	}
	ran := review.Evidence{Command: r.field("command"), Output: r.field("output")}
	read := review.Evidence{Path: r.field("source"), Quote: r.field("quote")}
	if strings.Contains(read.Path, "://") {
		read.URL, read.Path = read.Path, ""
	}
	for _, e := range []review.Evidence{ran, read} {
		if e != (review.Evidence{}) {
			d.Evidence = append(d.Evidence, e)
		}
	}
	var err error
	if d.ExpiresAt, err = readDate("expires_on", r.field("expires_on")); err == nil && !d.ExpiresAt.IsZero() && d.ExpiresAt.Before(r.Now) {
		err = review.BadField("expires_on", "The expiry date has passed.").Try("Pick a date in the future.")
	}
	return d, err
}

func (r *request) sessionID() review.SessionID { return number[review.SessionID](r.c.Param("id")) }

func (s *Server) sessionPage(r *request) error {
	activity, err := s.store.Reports.Activity(r.ctx, r.Viewer.ID, r.sessionID(), r.page("page"), r.page("inherited"))
	if err != nil {
		return err
	}
	return r.render(traces.Session{Frame: r.Frame, Activity: activity}.Page())
}

func (s *Server) tracePage(r *request) error {
	if wantsJSON(r.c) {
		return s.traceJSON(r)
	}
	spread, err := s.store.Reports.TracePage(r.ctx, r.Viewer.ID, r.claimID(), r.page("page"), r.page("claims"))
	if err != nil {
		return err
	}
	return r.render(traces.Trace{Frame: r.Frame, TracePage: spread}.Page())
}

type tracedSession struct {
	ID      string   `json:"id"`
	Person  string   `json:"person"`
	Hops    int      `json:"hops"`
	Commits []string `json:"commits"`
}

type tracedClaim struct {
	ID   review.ClaimID `json:"id"`
	Hops int            `json:"hops"`
}

func (s *Server) traceJSON(r *request) error {
	traced, err := s.store.Reports.Trace(r.ctx, r.Viewer.ID, r.claimID())
	if err != nil {
		return err
	}
	out := struct {
		Sessions       []tracedSession `json:"sessions"`
		Claims         []tracedClaim   `json:"claims"`
		HiddenSessions int             `json:"hidden_sessions"`
		HiddenClaims   int             `json:"hidden_claims"`
	}{make([]tracedSession, 0, len(traced.Sessions)), make([]tracedClaim, 0, len(traced.Claims)), traced.HiddenSessions, traced.HiddenClaims}
	for _, t := range traced.Sessions {
		out.Sessions = append(out.Sessions, tracedSession{t.Key, traced.Directory.Person(t.Person).Email, t.Hops, append([]string{}, t.Commits...)})
	}
	for _, c := range traced.Claims {
		out.Claims = append(out.Claims, tracedClaim{c.Claim, c.Hops})
	}
	return r.c.JSON(http.StatusOK, out)
}

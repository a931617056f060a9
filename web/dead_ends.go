package web

import (
	"net/http"
	"path"
	"strings"

	"hearsay/review"
	"hearsay/review/deadend"
	"hearsay/review/readmodel"
	"hearsay/views"
)

func (s *Server) deadEndsPage(r *request) error {
	filter := r.filter()
	list, err := s.store.Reports.DeadEnds(r.ctx, r.Viewer.ID, filter.Team, filter.Repo, r.page("page"))
	if err != nil {
		return err
	}
	if wantsJSON(r.c) {
		return r.deadEndsJSON(list)
	}
	return r.render(r.DeadEndsPage(list))
}

type listedDeadEnd struct {
	Repo     string           `json:"repo"`
	Error    string           `json:"error"`
	Sessions int              `json:"sessions"`
	People   int              `json:"people"`
	Claims   []review.ClaimID `json:"claims"`
	URL      string           `json:"url"`
}

func (r *request) deadEndsJSON(list readmodel.Page[readmodel.DeadEnd]) error {
	out := struct {
		DeadEnds []listedDeadEnd `json:"dead_ends"`
		More     bool            `json:"more"`
	}{make([]listedDeadEnd, len(list.Rows)), list.More}
	for i, d := range list.Rows {
		out.DeadEnds[i] = listedDeadEnd{r.Dir.Repo(d.Repo).Key, d.Lines, d.Sessions, d.People, make([]review.ClaimID, len(d.Claims)), r.Base + views.DeadEndURL(d.ID)}
		for n, c := range d.Claims {
			out.DeadEnds[i].Claims[n] = c.ID
		}
	}
	return r.c.JSON(http.StatusOK, out)
}

func (r *request) deadEndID() deadend.ID { return number[deadend.ID](r.c.Param("id")) }

func (s *Server) deadEndPage(r *request) error {
	d, err := s.store.Reports.DeadEnd(r.ctx, r.Viewer.ID, r.deadEndID())
	if err != nil {
		return err
	}
	return r.render(r.DeadEndPage(d))
}

func (s *Server) writeLesson(r *request) error {
	_, err := s.store.WriteLesson(r.ctx, r.Viewer.ID, r.deadEndID(), r.field("text"), r.field("why"))
	return s.finish(r, "write", err, views.DeadEndURL(r.deadEndID()), s.deadEndPage)
}

func (s *Server) linkLesson(r *request) error {
	link := deadend.LinkAttached
	if r.field("link") != "" {
		link = deadend.Link(r.field("link"))
	}
	// People paste the claim's link, or its id as an agent quotes it.
	named, _, _ := strings.Cut(strings.Trim(r.field("claim"), "[]"), "?")
	err := s.store.LinkLesson(r.ctx, r.Viewer.ID, r.deadEndID(), review.ClaimID(path.Base(named)), link)
	return s.finish(r, "attach", err, views.DeadEndURL(r.deadEndID()), s.deadEndPage)
}

package web

import (
	"hearsay/review"
	"hearsay/store"
	"hearsay/views"
)

// A writer finds whose writes a sweep's route names, if the viewer may see them.
type writer func(*request) (store.Writes, error)

func (s *Server) tokenWrites(r *request) (store.Writes, error) {
	_, _, err := s.store.Accounts.Token(r.ctx, r.Viewer.ID, r.tokenID())
	return store.Writes{Token: r.tokenID()}, err
}

func (s *Server) sessionWrites(r *request) (store.Writes, error) {
	_, err := s.store.Reports.Activity(r.ctx, r.Viewer.ID, r.sessionID(), maxPage, maxPage)
	return store.Writes{Session: r.sessionID()}, err
}

// sweepPage shows what a sweep would do, with the form that does it.
func (s *Server) sweepPage(find writer) handler {
	return func(r *request) error {
		writes, err := find(r)
		if err != nil {
			return err
		}
		var fault error
		writes.Since, fault = readMoment("since", r.Param("since"))
		if fault != nil && r.Form.Err == nil {
			return fault
		}
		preview, err := s.store.PreviewSweep(r.ctx, r.Viewer.ID, writes, r.page("page"))
		if err != nil {
			return err
		}
		return r.render(views.Bulk{Frame: r.Frame, Bulk: preview}.Preview())
	}
}

// sweep revokes all that a session or a token wrote, and leads to the list of what was done.
func (s *Server) sweep(find writer) handler {
	return func(r *request) error {
		writes, err := find(r)
		if err != nil {
			return err
		}
		var id review.BulkID
		if writes.Since, err = readMoment("since", r.field("since")); err == nil {
			id, err = s.store.Sweep(r.ctx, r.Viewer.ID, writes, r.field("reason"))
		}
		if err != nil {
			return s.showAgain(r, "sweep", err, views.Link(views.SweepURL(writes.Token, writes.Session), "since", r.field("since")), s.sweepPage(find))
		}
		return r.redirect(views.BulkURL(id))
	}
}

func (s *Server) bulkPage(r *request) error {
	result, err := s.store.BulkResult(r.ctx, r.Viewer.ID, number[review.BulkID](r.c.Param("id")), r.page("page"))
	if err != nil {
		return err
	}
	return r.render(views.Bulk{Frame: r.Frame, Bulk: result}.Result())
}

package web

import "hearsay/review"

func (s *Server) checkCommits(r *request) error {
	if err := s.store.CheckCommits(r.ctx, r.Viewer.ID, review.ClaimID(r.field("claim")), r.form["commit"]); err != nil {
		return err
	}
	return r.redirect("/me?saved=checked")
}

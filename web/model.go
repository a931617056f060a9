package web

import "hearsay/views/accounts"

func (s *Server) modelPage(r *request) error {
	status, err := s.store.ModelStatus(r.ctx)
	if err != nil {
		return err
	}
	if !r.Viewer.Admin {
		status.Detail = ""
	}
	return r.render(accounts.ModelPage(r.Frame, status))
}

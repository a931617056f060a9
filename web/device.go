package web

import "hearsay/views/accounts"

func (s *Server) devicePage(r *request) error { return r.render(accounts.DevicePage(r.Frame)) }

// approveDevice lets the terminal that printed the code collect a token.
func (s *Server) approveDevice(r *request) error {
	if err := s.store.Accounts.ApproveLogin(r.ctx, r.Viewer.ID, r.field("code"), r.field("agent")); err != nil {
		return s.showAgain(r, "device", err, "/device", s.devicePage)
	}
	return r.render(accounts.DeviceApproved(r.Frame))
}

package web

import (
	"hearsay/review"
	"hearsay/views"
	"hearsay/views/accounts"
)

const chatPath = "/settings/chat"

func (s *Server) chatPage(r *request) error {
	if !r.Viewer.Reviews() {
		return review.Refuse(review.Forbidden, "Only an owner or an admin can see the chat channels.").Try("Ask one.")
	}
	webhooks, err := s.store.Outbox.Webhooks(r.ctx, r.actor())
	if err != nil {
		return err
	}
	return r.render(accounts.ChatPage(r.Frame, webhooks))
}

func (s *Server) addWebhook(r *request) error {
	address := r.field("url")
	r.form.Del("url") // A refused form comes back without it.
	var secret string
	team, err := r.team()
	if err == nil {
		secret, err = s.store.Outbox.AddWebhook(r.ctx, r.actor(), team, review.WebhookFormat(r.field("format")), address, r.field("name"))
	}
	if err != nil || secret == "" {
		return s.finish(r, "webhook", err, chatPath, s.chatPage)
	}
	r.navigate(0)
	return r.render(accounts.NewSigningSecret(r.Frame, secret))
}

func (r *request) webhookID() review.WebhookID { return number[review.WebhookID](r.c.Param("id")) }

func (s *Server) testWebhook(r *request) error {
	if err := s.store.Outbox.TestWebhook(r.ctx, r.actor(), r.webhookID()); err != nil {
		return err
	}
	return r.redirect(views.Link(chatPath, "saved", "queued"))
}

func (s *Server) removeWebhook(r *request) error {
	if err := s.store.Outbox.RemoveWebhook(r.ctx, r.actor(), r.webhookID()); err != nil {
		return err
	}
	return r.redirect(views.Link(chatPath, "saved", "yes"))
}

package notify

import (
	"context"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

const (
	webhookColumns  = `id, team_id, format, name, site, trusted, added_at`
	webhooksPerTeam = 10
)

func webhookFields(w *review.Webhook) db.Args {
	return db.Args{&w.ID, &w.Team, &w.Format, &w.Name, &w.Site, &w.Trusted, &w.AddedAt}
}

// AddWebhook gives a team a chat channel. For the JSON format it returns the signing secret, which is not shown again.
func (s *Service) AddWebhook(ctx context.Context, by review.Actor, team review.TeamID, format review.WebhookFormat, address, name string) (secret string, err error) {
	address = strings.TrimSpace(address)
	if err := review.CleanWebhookName(&name); err != nil {
		return "", err
	}
	return claims.Update(ctx, s.data, func(t *claims.Tx) (secret string, err error) {
		w, err := review.NewWebhook(by, team, format, address)
		if err := review.FirstError(t.Dir.NeedOwner(by, team), err); err != nil {
			return "", err
		}
		known, err := db.Column[string](t, `SELECT url FROM webhooks WHERE team_id = ?`, team)
		switch {
		case err != nil:
			return "", err
		case team == 0:
			return "", review.BadField("team", "A channel belongs to a team.").Try("Choose one.")
		case slices.Contains(known, address):
			return "", review.BadField("url", "The team has this webhook already.").Try("To change its format or secret, remove it first.")
		case len(known) >= webhooksPerTeam:
			return "", review.BadField("team", "The team has %d channels, which is the limit.", webhooksPerTeam).Try("Remove one first.")
		case format == review.FormatJSON:
			secret = db.NewSecret()
		}
		err = t.Exec(`INSERT INTO webhooks (`+webhookColumns+`, url, secret) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
			t.Next(), team, format, name, w.Site, w.Trusted, t.Now, address, secret)
		if err != nil {
			return "", err
		}
		return secret, t.Audit(by, review.EventWebhookChanged, team, "added a %s webhook at %s to %s", format, w.Site, t.Dir.Team(team).Slug)
	})
}

// changeWebhook runs fn on a webhook that the actor manages.
func (s *Service) changeWebhook(ctx context.Context, by review.Actor, id review.WebhookID, fn func(*claims.Tx, review.Webhook) error) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		var w review.Webhook
		found, err := t.One(`SELECT `+webhookColumns+` FROM webhooks WHERE id = ?`, db.Args{id}, webhookFields(&w)...)
		if err != nil {
			return err
		}
		if !found || t.Dir.NeedOwner(by, w.Team) != nil {
			return review.Refuse(review.NotFound, "There is no such webhook among your teams'.").Try("See the list in Settings, or from `hearsay admin webhook list`.")
		}
		return fn(t, w)
	})
}

// RemoveWebhook forgets a channel, and what was waiting for it.
func (s *Service) RemoveWebhook(ctx context.Context, by review.Actor, id review.WebhookID) error {
	return s.changeWebhook(ctx, by, id, func(t *claims.Tx, w review.Webhook) error {
		err := t.ExecAll(db.Stmt(`DELETE FROM chat_messages WHERE webhook_id = ?`, db.Args{id}), db.Stmt(`DELETE FROM webhooks WHERE id = ?`, db.Args{id}))
		if err != nil {
			return err
		}
		return t.Audit(by, review.EventWebhookChanged, w.Team, "removed the %s webhook at %s from %s", w.Format, w.Site, t.Dir.Team(w.Team).Slug)
	})
}

// TestWebhook queues a test message, and ends the backoff of whatever waits before it.
func (s *Service) TestWebhook(ctx context.Context, by review.Actor, id review.WebhookID) error {
	return s.changeWebhook(ctx, by, id, func(t *claims.Tx, _ review.Webhook) error {
		if err := t.Exec(hurryChat+` AND webhook_id = ?`, t.Now, t.Now, id); err != nil {
			return err
		}
		return queueChat(t, id, readmodel.ChatTest, "")
	})
}

// Webhooks lists the channels that the actor manages.
func (s *Service) Webhooks(ctx context.Context, by review.Actor) ([]readmodel.WebhookStatus, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) ([]readmodel.WebhookStatus, error) {
		all, err := db.List(t, func(w *readmodel.WebhookStatus) db.Args { return append(webhookFields(&w.Webhook), &w.NoURL) },
			`SELECT `+webhookColumns+`, url = '' FROM webhooks ORDER BY team_id, id`)
		all = slices.DeleteFunc(all, func(w readmodel.WebhookStatus) bool { return t.Dir.NeedOwner(by, w.Team) != nil })
		for i := 0; i < len(all) && err == nil; i++ {
			_, err = t.One(`SELECT `+chatColumns+` FROM chat_messages WHERE webhook_id = ? AND state <> 'dropped'
				ORDER BY state = 'queued' AND attempts > 0 DESC, seq DESC LIMIT 1`, db.Args{all[i].ID}, chatFields(&all[i].Last)...)
		}
		return all, err
	})
}

package notify

import (
	"context"
	"strconv"
	"time"

	"hearsay/review"
	"hearsay/review/deadend"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

const (
	chatColumns = `seq, id, webhook_id, state, queued_at, due_at, tried_at, attempts, fault`
	hurryChat   = `UPDATE chat_messages SET due_at = ? WHERE state = 'queued' AND due_at > ? AND attempts > 0 AND NOT throttled`
)

func chatFields(m *readmodel.ChatMessage) db.Args {
	return db.Args{&m.Seq, &m.ID, &m.Webhook, &m.State, &m.QueuedAt, &m.DueAt, &m.TriedAt, &m.Attempts, &m.Fault}
}

// Announce queues a cause for the channels of some teams, in the transaction that caused it.
func Announce[ID ~string](t *claims.Tx, kind readmodel.ChatKind, subject ID, teams ...review.TeamID) error {
	webhooks, err := db.Column[review.WebhookID](t, `SELECT id FROM webhooks WHERE team_id IN (?) AND url <> '' ORDER BY id`, teams)
	for i := 0; i < len(webhooks) && err == nil; i++ {
		err = queueChat(t, webhooks[i], kind, string(subject))
	}
	return err
}

// AnnounceDeadEnd tells the teams of a repository that one of its dead ends has become costly.
func AnnounceDeadEnd(t *claims.Tx, e *deadend.RepeatedError) error {
	repo := t.Dir.Repo(e.Repo)
	teams := []review.TeamID{repo.Team}
	for _, part := range repo.Parts {
		teams = append(teams, part.Team)
	}
	return Announce(t, readmodel.ChatDeadEnd, strconv.FormatInt(int64(e.ID), 10), teams...)
}

// queueChat joins the channel's message that has yet to be tried. A new one
// leaves at once, unless it would follow the last too closely.
func queueChat(t *claims.Tx, webhook review.WebhookID, kind readmodel.ChatKind, subject string) error {
	var last readmodel.ChatMessage
	found, err := t.One(`SELECT `+chatColumns+` FROM chat_messages WHERE webhook_id = ? ORDER BY seq DESC LIMIT 1`, db.Args{webhook}, chatFields(&last)...)
	seq := last.Seq
	if err == nil && (!found || last.Attempts > 0) {
		seq = t.Next()
		err = t.Exec(`INSERT INTO chat_messages (seq, id, webhook_id, state, queued_at, due_at) VALUES (?, ?, ?, 'queued', ?, ?)`,
			seq, db.RandomText(20), webhook, t.Now, t.Now.Add(max(0, last.TriedAt.Add(readmodel.ChatBatch).Sub(t.Now))))
	}
	if err != nil {
		return err
	}
	return t.Exec(`INSERT INTO chat_causes (message_seq, kind, subject, seq) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING`, seq, kind, subject, t.Next())
}

// announceDigest passes over a channel that has this week's digest on its way,
// or was sent one that was queued after since. It counts the others.
func announceDigest(t *claims.Tx, team *review.Team, since review.Seq) (int, error) {
	week := team.Policy.DigestWeek(t.Now)
	webhooks, err := db.Column[review.WebhookID](t, `SELECT id FROM webhooks w WHERE team_id = ? AND url <> '' AND NOT EXISTS (
		SELECT 1 FROM chat_messages m JOIN chat_causes c ON c.message_seq = m.seq WHERE m.webhook_id = w.id AND c.kind = ?
			AND (m.state = 'queued' OR m.state = 'sent' AND c.subject = ? AND c.seq > ?)) ORDER BY id`, team.ID, readmodel.ChatDigest, week, since)
	for i := 0; i < len(webhooks) && err == nil; i++ {
		err = queueChat(t, webhooks[i], readmodel.ChatDigest, week)
	}
	return len(webhooks), err
}

// TakeChat leases a message that is due to this server. A channel's messages
// leave one at a time and in order, so a wait for one is a wait for all.
func (s *Service) TakeChat(ctx context.Context) (m readmodel.ChatMessage, found bool, err error) {
	const next = `SELECT seq FROM chat_messages WHERE due_at <= ? AND leased_until <= ?
		AND seq IN (SELECT min(seq) FROM chat_messages WHERE state = 'queued' GROUP BY webhook_id) ORDER BY seq LIMIT 1`
	// Nearly always there is none, which is not worth a write.
	if found, err = s.data.Lookup(ctx, next, db.Args{s.data.Now(), s.data.Now()}, &m.Seq); err != nil || !found {
		return m, false, err
	}
	err = s.data.Write(ctx, func(t *claims.Tx) (err error) {
		found, err = t.Changing().One(`UPDATE chat_messages SET attempts = attempts + 1, leased_until = ?, tried_at = ? WHERE seq = (`+next+`) RETURNING `+chatColumns,
			db.Args{t.Now.Add(Lease), t.Now, t.Now, t.Now}, chatFields(&m)...)
		return err
	})
	return m, found && err == nil, err
}

// RenewChat extends the lease on a message that is still being sent.
func (s *Service) RenewChat(ctx context.Context, m readmodel.ChatMessage) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		return t.Exec(`UPDATE chat_messages SET leased_until = ? WHERE seq = ? AND attempts = ?`, t.Now.Add(Lease), m.Seq, m.Attempts)
	})
}

// SettleChat is SettleMail for a chat message. asked is how long the endpoint wants to be left alone.
func (s *Service) SettleChat(ctx context.Context, m readmodel.ChatMessage, state readmodel.MailState, fault string, asked time.Duration) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		return t.Exec(`UPDATE chat_messages SET state = ?, fault = ?, due_at = ?, throttled = ?, leased_until = 0
			WHERE seq = ? AND state = 'queued' AND (attempts = ? OR ?)`,
			state, review.Clip(fault, review.MaxLabelChars), t.Now.Add(max(backoff(m.Attempts), asked)), asked > 0, m.Seq, m.Attempts, state == readmodel.MailSent)
	})
}

// HurryChat ends every wait that no endpoint has asked for.
func (s *Service) HurryChat(ctx context.Context) error {
	return s.data.Write(ctx, func(t *claims.Tx) error { return t.Exec(hurryChat, t.Now, t.Now) })
}

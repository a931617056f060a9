package store

import (
	"encoding/json"

	"hearsay/review"
	"hearsay/store/internal/db"
)

// attempt identifies a write that may be retried. It holds no text.
type attempt struct{ key, body string }

func attemptOf(w Write) (attempt, error) {
	if w.IdempotencyKey == "" {
		return attempt{}, nil
	}
	body, err := json.Marshal(struct {
		Repo  string
		Draft review.Draft
	}{w.Repo, w.Draft})
	return attempt{key: db.HashOf(w.IdempotencyKey), body: db.HashOf(string(body))}, err
}

func (resp *response) findAttempt(a attempt) (receipt Receipt, found bool, err error) {
	if a.key == "" {
		return receipt, false, nil
	}
	var body string
	found, err = resp.t.One(`SELECT body_hash, receipt FROM idempotency WHERE session_id = ? AND key_hash = ?`, db.Args{resp.session.ID, a.key}, &body, db.JSON(&receipt))
	if err == nil && found && body != a.body {
		err = review.BadField("Idempotency-Key", "This Idempotency-Key was used with another body.").Try("Use a new key for a new claim.")
	}
	return receipt, found, err
}

func (resp *response) saveAttempt(a attempt, receipt Receipt) error {
	if a.key == "" {
		return nil
	}
	return resp.t.Exec(`INSERT INTO idempotency (session_id, key_hash, body_hash, receipt, at) VALUES (?, ?, ?, ?, ?)`,
		resp.session.ID, a.key, a.body, db.JSON(receipt), resp.t.Now)
}

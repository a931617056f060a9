package store

import (
	"context"
	"time"
)

// keepSentForms outlasts any sign-in, and so any page that could be reloaded.
const keepSentForms = 30 * 24 * time.Hour

// MarkFormSent records a form by its contents, and reports whether that is the
// first time. Only a hash is stored.
func (s *Store) MarkFormSent(ctx context.Context, contents string) (first bool, err error) {
	return update(ctx, s, func(t *tx) (bool, error) {
		if err := t.exec(`DELETE FROM sent_forms WHERE expires_at <= ?`, t.now); err != nil {
			return false, err
		}
		n, err := t.affected(`INSERT INTO sent_forms (hash, expires_at) VALUES (?, ?) ON CONFLICT DO NOTHING`, hashOf(contents), t.now.Add(keepSentForms))
		return n == 1, err
	})
}

package account

import (
	"context"
	"time"

	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// keepSentForms outlasts any sign-in, and so any page that could be reloaded.
const keepSentForms = 30 * 24 * time.Hour

// MarkFormSent records a form by its contents, and reports whether that is the
// first time. Only a hash is stored.
func (s *Service) MarkFormSent(ctx context.Context, contents string) (first bool, err error) {
	return claims.Update(ctx, s.data, func(t *claims.Tx) (bool, error) {
		if err := t.Exec(`DELETE FROM sent_forms WHERE expires_at <= ?`, t.Now); err != nil {
			return false, err
		}
		n, err := t.Affected(`INSERT INTO sent_forms (hash, expires_at) VALUES (?, ?) ON CONFLICT DO NOTHING`, db.HashOf(contents), t.Now.Add(keepSentForms))
		return n == 1, err
	})
}

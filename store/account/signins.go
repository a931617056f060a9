package account

import (
	"context"
	"encoding/base64"
	"time"

	"hearsay/review"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// SaveSignIn stores a browser's sign-in under the hash of its cookie. Disabling
// the person deletes it.
func (s *Service) SaveSignIn(ctx context.Context, hash string, person review.PersonID, data []byte, life time.Duration) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		return t.ExecAll(
			db.Stmt(`DELETE FROM sign_ins WHERE hash = ? OR expires_at <= ?`, db.Args{hash, t.Now}),
			db.Stmt(`INSERT INTO sign_ins (hash, person_id, expires_at, data) SELECT CAST(? AS TEXT), id, CAST(? AS BIGINT), CAST(? AS TEXT)
				FROM people WHERE id = ? AND NOT disabled`, db.Args{hash, t.Now.Add(life), base64.StdEncoding.EncodeToString(data), person}),
		)
	})
}

// FindSignIn returns what SaveSignIn stored, unless it has expired.
func (s *Service) FindSignIn(ctx context.Context, hash string) (data []byte, found bool, err error) {
	var text string
	if found, err = s.data.Lookup(ctx, `SELECT data FROM sign_ins WHERE hash = ? AND expires_at > ?`, db.Args{hash, s.data.Now()}, &text); err != nil || !found {
		return nil, false, err
	}
	data, err = base64.StdEncoding.DecodeString(text)
	return data, err == nil, err
}

// EndSignIn signs a browser out.
func (s *Service) EndSignIn(ctx context.Context, hash string) error {
	return s.data.Write(ctx, func(t *claims.Tx) error { return t.Exec(`DELETE FROM sign_ins WHERE hash = ?`, hash) })
}

package account

import (
	"context"
	"time"

	"hearsay/review"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// Token returns a token to whoever manages it, or reviews something it wrote.
func (s *Service) Token(ctx context.Context, viewer review.PersonID, id review.TokenID) (token review.Token, manages bool, err error) {
	err = s.data.Read(ctx, func(t *claims.Tx) error {
		found, err := t.One(`SELECT `+tokenColumns+` FROM tokens WHERE id = ?`, db.Args{id}, tokenFields(&token)...)
		if manages = found && t.Dir.ManagesTokens(review.As(viewer), t.Dir.Person(token.Person)); err != nil || manages {
			return err
		}
		var wrote review.ClaimID
		found, err = t.One(`SELECT id FROM claims WHERE author_id = ? AND token_id = ? AND team_id + 0 IN (?) AND scope <> 'private' LIMIT 1`,
			db.Args{token.Person, id, t.Governed(t.Dir.Person(viewer), 0)}, &wrote)
		if err == nil && !found {
			return review.Refuse(review.NotFound, "There is no such token that you may see.").Try("Check the link.")
		}
		return err
	})
	return token, manages, err
}

// TokenPrefix starts every token, so that scanners and redaction know one.
const TokenPrefix = "hsy_"

const tokenColumns = `tokens.id, person_id, agent, read_only, checks, created_at, expires_at, revoked_at`

func tokenFields(k *review.Token) db.Args {
	return db.Args{&k.ID, &k.Person, &k.Agent, &k.ReadOnly, &k.Checks, &k.CreatedAt, &k.ExpiresAt, &k.RevokedAt}
}

// AddToken issues the token described by its Person, Agent, ReadOnly, Checks and
// ExpiresAt. The secret is returned once and stored only as a hash.
func (s *Service) AddToken(ctx context.Context, by review.Actor, token review.Token) (secret string, err error) {
	return claims.Update(ctx, s.data, func(t *claims.Tx) (string, error) { return addToken(t, by, token) })
}

func addToken(t *claims.Tx, by review.Actor, k review.Token) (string, error) {
	p, err := t.Dir.NeedPerson(k.Person)
	if err := review.FirstError(err, review.CleanLabel("agent", &k.Agent)); err != nil {
		return "", err
	}
	if err := t.Dir.MayAddToken(by, p, k.Checks); err != nil {
		return "", err
	}
	switch {
	case p.Disabled:
		return "", review.BadField("email", "%s is disabled.", p.Email).Try("Enable them first.")
	case k.Agent == "":
		return "", review.BadField("agent", "A token needs the name of its agent.").Try("Give one such as claude-code.")
	case !k.ExpiresAt.IsZero() && !k.ExpiresAt.After(t.Now):
		return "", review.BadField("expires_on", "The expiry has passed.").Try("Pick a date in the future.")
	}
	id, secret := db.NewID[review.TokenID]("t"), TokenPrefix+db.NewSecret()
	err = t.Exec(`INSERT INTO tokens (id, hash, person_id, agent, read_only, checks, created_at, expires_at, revoked_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)`,
		id, db.HashOf(secret), p.ID, k.Agent, k.ReadOnly, k.Checks, t.Now, k.ExpiresAt)
	if err != nil {
		return "", err
	}
	return secret, t.Audit(by, review.EventTokenAdded, 0, "added token %s for %s (%s)", id, p.Email, k.Agent)
}

// Tokens lists the tokens that the actor manages, newest first: one person's,
// or with zero all of them.
func (s *Service) Tokens(ctx context.Context, by review.Actor, person review.PersonID) ([]review.Token, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) ([]review.Token, error) {
		var people []review.PersonID
		for _, p := range t.Dir.People {
			if (person == 0 || person == p.ID) && t.Dir.ManagesTokens(by, p) {
				people = append(people, p.ID)
			}
		}
		return db.List(t, tokenFields, `SELECT `+tokenColumns+` FROM tokens WHERE person_id IN (?) ORDER BY created_at DESC, id`, people)
	})
}

// RevokeToken ends a token, named by its id or by the token itself.
func (s *Service) RevokeToken(ctx context.Context, by review.Actor, idOrSecret string) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		var k review.Token
		found, err := t.One(`SELECT `+tokenColumns+` FROM tokens WHERE id = ? OR hash = ?`, db.Args{idOrSecret, db.HashOf(idOrSecret)}, tokenFields(&k)...)
		switch {
		case err != nil:
			return err
		case !found || !t.Dir.ManagesTokens(by, t.Dir.Person(k.Person)):
			return review.Refuse(review.NotFound, "There is no such token of yours.").Try("Take its id from the list of tokens.")
		case !k.RevokedAt.IsZero():
			return nil
		}
		if err := t.Exec(`UPDATE tokens SET revoked_at = ? WHERE id = ?`, t.Now, k.ID); err != nil {
			return err
		}
		return t.Audit(by, review.EventTokenRevoked, 0, "revoked token %s of %s", k.ID, t.Dir.Person(k.Person).Email)
	})
}

// Caller is an authenticated token. It is good for one request.
type Caller struct {
	review.Token
	// What the counter said, so that a recall can rank before its transaction.
	ClaimsSeq, DirectorySeq review.Seq
}

// Authenticate finds the token behind a secret. Disabling a person revokes
// their tokens, so the token alone decides.
func (s *Service) Authenticate(ctx context.Context, secret string) (Caller, error) {
	var c Caller
	found, err := s.data.Lookup(ctx, `SELECT `+tokenColumns+`, claims_seq, directory_seq FROM tokens, counter WHERE hash = ?`,
		db.Args{db.HashOf(secret)}, append(tokenFields(&c.Token), &c.ClaimsSeq, &c.DirectorySeq)...)
	var cause string
	switch {
	case err != nil:
		return Caller{}, err
	case !found:
		cause = "This server does not know the token."
	case !c.RevokedAt.IsZero():
		cause = "The token was revoked."
	case !c.ExpiresAt.IsZero() && !s.data.Now().Before(c.ExpiresAt):
		cause = "The token expired on " + c.ExpiresAt.Format(time.DateOnly) + "."
	default:
		return c, nil
	}
	return Caller{}, review.Refuse(review.Unauthenticated, "%s", cause).Try("Get a new one with `hearsay login`, or on your page at /me.")
}

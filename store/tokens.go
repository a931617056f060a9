package store

import (
	"context"
	"time"

	"hearsay/review"
)

// TokenPrefix starts every token, so that scanners and redaction know one.
const TokenPrefix = "hsy_"

const tokenColumns = `tokens.id, person_id, agent, read_only, checks, created_at, expires_at, revoked_at`

func tokenFields(k *review.Token) args {
	return args{&k.ID, &k.Person, &k.Agent, &k.ReadOnly, &k.Checks, &k.CreatedAt, &k.ExpiresAt, &k.RevokedAt}
}

// AddToken issues the token described by its Person, Agent, ReadOnly, Checks and
// ExpiresAt. The secret is returned once and stored only as a hash.
func (s *Store) AddToken(ctx context.Context, by review.Actor, token review.Token) (secret string, err error) {
	return update(ctx, s, func(t *tx) (string, error) { return t.addToken(by, token) })
}

func (t *tx) addToken(by review.Actor, k review.Token) (string, error) {
	p, err := t.dir.NeedPerson(k.Person)
	if err := review.FirstError(err, review.CleanLabel("agent", &k.Agent)); err != nil {
		return "", err
	}
	if err := t.dir.MayAddToken(by, p, k.Checks); err != nil {
		return "", err
	}
	switch {
	case p.Disabled:
		return "", review.BadField("email", "%s is disabled.", p.Email).Try("Enable them first.")
	case k.Agent == "":
		return "", review.BadField("agent", "A token needs the name of its agent.").Try("Give one such as claude-code.")
	case !k.ExpiresAt.IsZero() && !k.ExpiresAt.After(t.now):
		return "", review.BadField("expires_on", "The expiry has passed.").Try("Pick a date in the future.")
	}
	id, secret := newID[review.TokenID]("t"), TokenPrefix+newSecret()
	err = t.exec(`INSERT INTO tokens (id, hash, person_id, agent, read_only, checks, created_at, expires_at, revoked_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0)`,
		id, hashOf(secret), p.ID, k.Agent, k.ReadOnly, k.Checks, t.now, k.ExpiresAt)
	if err != nil {
		return "", err
	}
	return secret, t.audit(by, review.EventTokenAdded, 0, "added token %s for %s (%s)", id, p.Email, k.Agent)
}

// Tokens lists the tokens that the actor manages, newest first: one person's,
// or with zero all of them.
func (s *Store) Tokens(ctx context.Context, by review.Actor, person review.PersonID) ([]review.Token, error) {
	return view(ctx, s, func(t *tx) ([]review.Token, error) {
		var people []review.PersonID
		for _, p := range t.dir.People {
			if (person == 0 || person == p.ID) && t.dir.ManagesTokens(by, p) {
				people = append(people, p.ID)
			}
		}
		return list(t, tokenFields, `SELECT `+tokenColumns+` FROM tokens WHERE person_id IN (?) ORDER BY created_at DESC, id`, people)
	})
}

// RevokeToken ends a token, named by its id or by the token itself.
func (s *Store) RevokeToken(ctx context.Context, by review.Actor, idOrSecret string) error {
	return s.write(ctx, func(t *tx) error {
		var k review.Token
		found, err := t.one(`SELECT `+tokenColumns+` FROM tokens WHERE id = ? OR hash = ?`, args{idOrSecret, hashOf(idOrSecret)}, tokenFields(&k)...)
		switch {
		case err != nil:
			return err
		case !found || !t.dir.ManagesTokens(by, t.dir.Person(k.Person)):
			return review.Refuse(review.NotFound, "There is no such token of yours.").Try("Take its id from the list of tokens.")
		case !k.RevokedAt.IsZero():
			return nil
		}
		if err := t.exec(`UPDATE tokens SET revoked_at = ? WHERE id = ?`, t.now, k.ID); err != nil {
			return err
		}
		return t.audit(by, review.EventTokenRevoked, 0, "revoked token %s of %s", k.ID, t.dir.Person(k.Person).Email)
	})
}

// Caller is an authenticated token. It is good for one request.
type Caller struct {
	review.Token
	// What the counter said, so that a recall can rank before its transaction.
	claimsSeq, directorySeq review.Seq
}

// Authenticate finds the token behind a secret. Disabling a person revokes
// their tokens, so the token alone decides.
func (s *Store) Authenticate(ctx context.Context, secret string) (Caller, error) {
	var c Caller
	found, err := s.lookup(ctx, `SELECT `+tokenColumns+`, claims_seq, directory_seq FROM tokens, counter WHERE hash = ?`,
		args{hashOf(secret)}, append(tokenFields(&c.Token), &c.claimsSeq, &c.directorySeq)...)
	var cause string
	switch {
	case err != nil:
		return Caller{}, err
	case !found:
		cause = "This server does not know the token."
	case !c.RevokedAt.IsZero():
		cause = "The token was revoked."
	case !c.ExpiresAt.IsZero() && !s.Now().Before(c.ExpiresAt):
		cause = "The token expired on " + c.ExpiresAt.Format(time.DateOnly) + "."
	default:
		return c, nil
	}
	return Caller{}, review.Refuse(review.Unauthenticated, "%s", cause).Try("Get a new one with `hearsay login`, or on your page at /me.")
}

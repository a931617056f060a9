package account

import (
	"context"
	"time"

	"hearsay/review"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// LinkLife is how long a link from an admin or an owner works.
const LinkLife = 72 * time.Hour

// AddLink returns the secret of a one-time sign-in link.
func (s *Service) AddLink(ctx context.Context, by review.Actor, person review.PersonID) (secret string, err error) {
	return claims.Update(ctx, s.data, func(t *claims.Tx) (string, error) {
		p, err := t.Dir.NeedPerson(person)
		if err != nil {
			return "", err
		}
		may, err := mayLink(t, by, p)
		if err != nil {
			return "", err
		}
		if !may {
			return "", review.Refuse(review.Forbidden, "Only an admin can make a sign-in link for %s.", p.Email).Try("Ask one.")
		}
		if !p.CanSignIn() {
			return "", review.BadField("email", "%s cannot sign in, being disabled or a service account.", p.Email).Try("Enable the person, or use a token.")
		}
		if err := t.Audit(by, review.EventLinkIssued, 0, "made a sign-in link for %s", p.Email); err != nil {
			return "", err
		}
		secret, err := AddLink(t, person, LinkLife)
		if err != nil {
			return "", err
		}
		return secret, t.Exec(`UPDATE links SET issuer_id = ? WHERE hash = ?`, by.ID, db.HashOf(secret))
	})
}

// mayLink reports whether the actor may hold a link that signs in as p.
func mayLink(t *claims.Tx, by review.Actor, p *review.Person) (bool, error) {
	var signedIn time.Time
	_, err := t.One(`SELECT signed_in_at FROM people WHERE id = ?`, db.Args{p.ID}, &signedIn)
	return t.Dir.MayHoldLink(by, p, !signedIn.IsZero()), err
}

// AddLink makes a one-time link for a person, and returns its secret.
func AddLink(t *claims.Tx, person review.PersonID, life time.Duration) (string, error) {
	secret := db.NewSecret()
	return secret, t.ExecAll(
		db.Stmt(`DELETE FROM links WHERE expires_at <= ?`, db.Args{t.Now}),
		db.Stmt(`INSERT INTO links (hash, person_id, expires_at) VALUES (?, ?, ?)`, db.Args{db.HashOf(secret), person, t.Now.Add(life)}),
	)
}

// findLink finds whose a link is. A set-up link is nobody's, and works only while
// the server has no people. One made in Settings works only while its maker
// could make it again.
func findLink(t *claims.Tx, secret string, setup bool) (*review.Person, error) {
	var id, issuer review.PersonID
	found, err := t.One(`SELECT person_id, issuer_id FROM links WHERE hash = ? AND expires_at > ?`, db.Args{db.HashOf(secret), t.Now}, &id, &issuer)
	p := t.Dir.Person(id)
	if err == nil && issuer != 0 {
		found, err = mayLink(t, review.As(issuer), p)
	}
	switch {
	case err != nil:
		return nil, err
	case setup && (!found || id != 0 || len(t.Dir.People) > 0):
		return nil, review.Refuse(review.NotFound, "This set-up link has been used or has expired.").
			Try("Sign in, or if nobody has set the server up yet, restart it for a new link.")
	case !setup && (!found || id == 0 || !p.CanSignIn()):
		return nil, review.Refuse(review.NotFound, "This sign-in link has been used or has expired.").Try("Ask for a new one.")
	}
	return p, nil
}

// PeekLink says whom a sign-in link would sign in, without using it up.
func (s *Service) PeekLink(ctx context.Context, secret string) (*review.Person, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (*review.Person, error) { return findLink(t, secret, false) })
}

// UseLink spends a sign-in link.
func (s *Service) UseLink(ctx context.Context, secret string) (*review.Person, error) {
	return claims.Update(ctx, s.data, func(t *claims.Tx) (*review.Person, error) {
		p, err := findLink(t, secret, false)
		if err != nil {
			return nil, err
		}
		if err := t.Exec(`DELETE FROM links WHERE hash = ?`, db.HashOf(secret)); err != nil {
			return nil, err
		}
		return p, recordSignIn(t, p.ID)
	})
}

func recordSignIn(t *claims.Tx, id review.PersonID) error {
	return t.Exec(`UPDATE people SET signed_in_at = ? WHERE id = ?`, t.Now, id)
}

// AddSetupLink returns the secret of a link to the set-up page, or "" once the
// server has people.
func (s *Service) AddSetupLink(ctx context.Context) (secret string, err error) {
	return claims.Update(ctx, s.data, func(t *claims.Tx) (string, error) {
		if len(t.Dir.People) > 0 {
			return "", nil
		}
		return AddLink(t, 0, LinkLife)
	})
}

// PeekSetupLink reports whether a set-up link still works.
func (s *Service) PeekSetupLink(ctx context.Context, secret string) error {
	return s.data.Read(ctx, func(t *claims.Tx) error {
		_, err := findLink(t, secret, true)
		return err
	})
}

// Setup is what the set-up page asks.
type Setup struct {
	Email, Name, Team string
	Gate              review.Gate
	// Agent names the first token's agent.
	Agent string
}

// SetUp spends the set-up link on the first admin, their team and a token.
func (s *Service) SetUp(ctx context.Context, secret string, f Setup) (admin *review.Person, token string, err error) {
	err = s.data.Write(ctx, func(t *claims.Tx) error {
		if _, err := findLink(t, secret, true); err != nil {
			return err
		}
		slug, err := review.CleanSlug("team", f.Team)
		if err != nil {
			return err
		}
		team, err := t.Dir.FindTeam("team", slug)
		if err != nil {
			if team, err = addTeam(t, review.Operator(), slug); err != nil {
				return err
			}
		}
		if admin, err = addPerson(t, review.Operator(), NewPerson{Email: f.Email, Name: f.Name, Admin: true, Team: team.ID, Role: review.RoleOwner}); err != nil {
			return err
		}
		if err := setPolicy(t, review.As(admin.ID), team.ID, map[string]string{"repo_gate": string(f.Gate)}); err != nil {
			return err
		}
		if token, err = addToken(t, review.As(admin.ID), review.Token{Person: admin.ID, Agent: f.Agent}); err != nil {
			return err
		}
		return recordSignIn(t, admin.ID)
	})
	return admin, token, err
}

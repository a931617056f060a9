package store

import (
	"context"
	"time"

	"hearsay/review"
)

// LinkLife is how long a link from an admin or an owner works.
const LinkLife = 72 * time.Hour

// AddLink returns the secret of a one-time sign-in link.
func (s *Store) AddLink(ctx context.Context, by review.Actor, person review.PersonID) (secret string, err error) {
	return update(ctx, s, func(t *tx) (string, error) {
		p, err := t.dir.NeedPerson(person)
		if err != nil {
			return "", err
		}
		may, err := t.mayLink(by, p)
		if err != nil {
			return "", err
		}
		if !may {
			return "", review.Refuse(review.Forbidden, "Only an admin can make a sign-in link for %s.", p.Email).Try("Ask one.")
		}
		if !p.CanSignIn() {
			return "", review.BadField("email", "%s cannot sign in, being disabled or a service account.", p.Email).Try("Enable the person, or use a token.")
		}
		if err := t.audit(by, review.EventLinkIssued, 0, "made a sign-in link for %s", p.Email); err != nil {
			return "", err
		}
		secret, err := t.addLink(person, LinkLife)
		if err != nil {
			return "", err
		}
		return secret, t.exec(`UPDATE links SET issuer_id = ? WHERE hash = ?`, by.ID, hashOf(secret))
	})
}

// mayLink reports whether the actor may hold a link that signs in as p.
func (t *tx) mayLink(by review.Actor, p *review.Person) (bool, error) {
	var signedIn time.Time
	_, err := t.one(`SELECT signed_in_at FROM people WHERE id = ?`, args{p.ID}, &signedIn)
	return t.dir.MayHoldLink(by, p, !signedIn.IsZero()), err
}

func (t *tx) addLink(person review.PersonID, life time.Duration) (string, error) {
	secret := newSecret()
	return secret, t.execAll(
		statement{`DELETE FROM links WHERE expires_at <= ?`, args{t.now}},
		statement{`INSERT INTO links (hash, person_id, expires_at) VALUES (?, ?, ?)`, args{hashOf(secret), person, t.now.Add(life)}},
	)
}

// link finds whose a link is. A set-up link is nobody's, and works only while
// the server has no people. One made in Settings works only while its maker
// could make it again.
func (t *tx) link(secret string, setup bool) (*review.Person, error) {
	var id, issuer review.PersonID
	found, err := t.one(`SELECT person_id, issuer_id FROM links WHERE hash = ? AND expires_at > ?`, args{hashOf(secret), t.now}, &id, &issuer)
	p := t.dir.Person(id)
	if err == nil && issuer != 0 {
		found, err = t.mayLink(review.As(issuer), p)
	}
	switch {
	case err != nil:
		return nil, err
	case setup && (!found || id != 0 || len(t.dir.People) > 0):
		return nil, review.Refuse(review.NotFound, "This set-up link has been used or has expired.").
			Try("Sign in, or if nobody has set the server up yet, restart it for a new link.")
	case !setup && (!found || id == 0 || !p.CanSignIn()):
		return nil, review.Refuse(review.NotFound, "This sign-in link has been used or has expired.").Try("Ask for a new one.")
	}
	return p, nil
}

// PeekLink says whom a sign-in link would sign in, without using it up.
func (s *Store) PeekLink(ctx context.Context, secret string) (*review.Person, error) {
	return view(ctx, s, func(t *tx) (*review.Person, error) { return t.link(secret, false) })
}

// UseLink spends a sign-in link.
func (s *Store) UseLink(ctx context.Context, secret string) (*review.Person, error) {
	return update(ctx, s, func(t *tx) (*review.Person, error) {
		p, err := t.link(secret, false)
		if err != nil {
			return nil, err
		}
		if err := t.exec(`DELETE FROM links WHERE hash = ?`, hashOf(secret)); err != nil {
			return nil, err
		}
		return p, t.signedIn(p.ID)
	})
}

func (t *tx) signedIn(id review.PersonID) error {
	return t.exec(`UPDATE people SET signed_in_at = ? WHERE id = ?`, t.now, id)
}

// AddSetupLink returns the secret of a link to the set-up page, or "" once the
// server has people.
func (s *Store) AddSetupLink(ctx context.Context) (secret string, err error) {
	return update(ctx, s, func(t *tx) (string, error) {
		if len(t.dir.People) > 0 {
			return "", nil
		}
		return t.addLink(0, LinkLife)
	})
}

// PeekSetupLink reports whether a set-up link still works.
func (s *Store) PeekSetupLink(ctx context.Context, secret string) error {
	return s.read(ctx, func(t *tx) error {
		_, err := t.link(secret, true)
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
func (s *Store) SetUp(ctx context.Context, secret string, f Setup) (admin *review.Person, token string, err error) {
	err = s.write(ctx, func(t *tx) error {
		if _, err := t.link(secret, true); err != nil {
			return err
		}
		slug, err := review.CleanSlug("team", f.Team)
		if err != nil {
			return err
		}
		team, err := t.dir.FindTeam("team", slug)
		if err != nil {
			if team, err = t.addTeam(review.Operator(), slug); err != nil {
				return err
			}
		}
		if admin, err = t.addPerson(review.Operator(), NewPerson{Email: f.Email, Name: f.Name, Admin: true, Team: team.ID, Role: review.RoleOwner}); err != nil {
			return err
		}
		if err := t.setPolicy(review.As(admin.ID), team.ID, map[string]string{"repo_gate": string(f.Gate)}); err != nil {
			return err
		}
		if token, err = t.addToken(review.As(admin.ID), review.Token{Person: admin.ID, Agent: f.Agent}); err != nil {
			return err
		}
		return t.signedIn(admin.ID)
	})
	return admin, token, err
}

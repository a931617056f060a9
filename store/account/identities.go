package account

import (
	"cmp"
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// Identity is whom an identity provider vouches for. Its email is verified.
type Identity struct {
	Issuer, Subject string
	Email, Name     string
	Groups          []string
	// GroupsUnknown is set when the provider withheld the groups. Roles then stay as they are.
	GroupsUnknown bool
	// MayJoin allows an account to be made for an address that has none.
	MayJoin bool
}

// SignInWith finds the person behind an identity, linking or creating them on first
// sight, and applies the group rules. From then on the issuer and subject say
// who they are, whatever becomes of the address.
func (s *Service) SignInWith(ctx context.Context, id Identity) (*review.Person, error) {
	return claims.Update(ctx, s.data, func(t *claims.Tx) (*review.Person, error) {
		var person review.PersonID
		known, err := t.One(`SELECT person_id FROM identities WHERE issuer = ? AND subject = ?`, db.Args{id.Issuer, id.Subject}, &person)
		if err == nil && !known {
			person, err = linkIdentity(t, id)
		}
		if err != nil {
			return nil, err
		}
		if p := t.Dir.Person(person); !p.CanSignIn() {
			return nil, review.Refuse(review.Forbidden, "The account %s is disabled, or is a service account.", p.Email).Try("Ask an admin.")
		}
		if err = takeName(t, person, id.Name); err == nil && !id.GroupsUnknown {
			err = applyGroupRules(t, person, id.Groups)
		}
		if err != nil {
			return nil, err
		}
		return t.Dir.Person(person), recordSignIn(t, person)
	})
}

// takeName gives the provider's name to someone who has none.
func takeName(t *claims.Tx, person review.PersonID, name string) error {
	if name = providerName(name); name == "" || t.Dir.Person(person).Name != "" {
		return nil
	}
	return changePerson(t, review.As(person), person, PersonChange{Name: &name})
}

// providerName drops a name that cannot be stored, which is no reason to refuse its person.
func providerName(name string) string {
	if name = review.Clip(name, review.MaxLabelChars); review.CleanLabel("name", &name) != nil {
		return ""
	}
	return name
}

func linkIdentity(t *claims.Tx, id Identity) (review.PersonID, error) {
	p := t.Dir.Emails[id.Email]
	if p == nil && !id.MayJoin {
		return 0, review.Refuse(review.Forbidden, "%s has no account here.", id.Email).Try("Ask an admin to invite you.")
	}
	if p == nil {
		var err error
		if p, err = addPerson(t, review.Operator(), NewPerson{Email: id.Email, Name: providerName(id.Name)}); err != nil {
			return 0, err
		}
	}
	linked, err := t.Affected(`INSERT INTO identities (issuer, subject, person_id) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, id.Issuer, id.Subject, p.ID)
	if err != nil {
		return 0, err
	}
	// Providers hand a leaver's address on, and the account must not go with it.
	if linked == 0 {
		return 0, review.Refuse(review.Forbidden, "%s is linked to another account at this identity provider.", id.Email).
			Try("If that account was yours, ask an admin to unlink it in Settings.")
	}
	return p.ID, t.Audit(review.As(p.ID), review.EventPersonChanged, 0, "linked %s to %s", p.Email, id.Issuer)
}

func groupRuleFields(r *readmodel.GroupRule) db.Args { return db.Args{&r.Group, &r.Team, &r.Role} }

// GroupRules lists the groups that give roles in a team.
func (s *Service) GroupRules(ctx context.Context, team review.TeamID) ([]readmodel.GroupRule, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) ([]readmodel.GroupRule, error) {
		return db.List(t, groupRuleFields, `SELECT name, team_id, role FROM group_rules WHERE team_id = ? ORDER BY name`, team)
	})
}

// SetGroupRule maps a provider's group to a role, or with the role "" removes
// the rule. People's roles follow at their next sign-in.
func (s *Service) SetGroupRule(ctx context.Context, by review.Actor, rule readmodel.GroupRule) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		err := review.FirstError(t.Dir.NeedAdmin(by), t.Dir.NeedOwner(by, rule.Team), review.CleanLabel("group", &rule.Group))
		switch {
		case err != nil:
			return err
		case rule.Group == "":
			return review.BadField("group", "The group has no name.").Try("Write it as the identity provider sends it.")
		case !slices.Contains([]review.Role{"", review.RoleMember, review.RoleOwner}, rule.Role):
			return review.BadField("role", "There is no such role.").Try("Use member or owner.")
		}
		err = t.Exec(`DELETE FROM group_rules WHERE team_id = ? AND name = ?`, rule.Team, rule.Group)
		if err == nil && rule.Role != "" {
			err = t.Exec(`INSERT INTO group_rules (team_id, name, role) VALUES (?, ?, ?)`, rule.Team, rule.Group, rule.Role)
		}
		if err != nil {
			return err
		}
		return t.Audit(by, review.EventRoleSet, rule.Team, "mapped the group %s to the role %s in %s", rule.Group, cmp.Or(rule.Role, noRole), t.Dir.Team(rule.Team).Slug)
	})
}

// Issuers lists the identity providers that a person is linked to.
func (s *Service) Issuers(ctx context.Context, person review.PersonID) ([]string, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) ([]string, error) {
		return db.Column[string](t, `SELECT issuer FROM identities WHERE person_id = ? ORDER BY issuer`, person)
	})
}

// Unlink forgets a person's accounts at identity providers and signs them out.
// The next verified sign-in with their address links afresh.
func (s *Service) Unlink(ctx context.Context, by review.Actor, person review.PersonID) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		p, err := t.Dir.NeedPerson(person)
		if err := review.FirstError(t.Dir.NeedAdmin(by), err); err != nil {
			return err
		}
		err = t.ExecAll(
			db.Stmt(`DELETE FROM identities WHERE person_id = ?`, db.Args{person}),
			db.Stmt(`DELETE FROM sign_ins WHERE person_id = ? AND person_id <> ?`, db.Args{person, by.ID}),
		)
		if err != nil {
			return err
		}
		return t.Audit(by, review.EventPersonChanged, 0, "unlinked %s from single sign-on", p.Email)
	})
}

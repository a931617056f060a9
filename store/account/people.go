package account

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// NewPerson is someone to add.
type NewPerson struct {
	Email, Name    string
	Admin, Service bool
	// Sponsor is the address of whoever gets a service account's mail.
	Sponsor string
	// Team, if set, is joined at once. An owner can only add people this way.
	Team review.TeamID
	Role review.Role
}

// AddPerson adds a person or a service account.
func (s *Service) AddPerson(ctx context.Context, by review.Actor, n NewPerson) (*review.Person, error) {
	return claims.Update(ctx, s.data, func(t *claims.Tx) (*review.Person, error) { return addPerson(t, by, n) })
}

func addPerson(t *claims.Tx, by review.Actor, n NewPerson) (*review.Person, error) {
	allowed := t.Dir.NeedOwner(by, n.Team)
	if n.Admin {
		allowed = t.Dir.NeedAdmin(by)
	}
	email, err := review.CleanEmail("email", n.Email)
	if err := review.FirstError(allowed, err, review.CleanLabel("name", &n.Name)); err != nil {
		return nil, err
	}
	if t.Dir.Emails[email] != nil {
		return nil, review.BadField("email", "%s is already here.", email).Try("Add them to a team instead, or use another address.")
	}
	sponsor, err := findSponsor(t, n)
	if err != nil {
		return nil, err
	}
	id := review.PersonID(t.Next())
	err = t.Exec(`INSERT INTO people (id, email, name, admin, service, sponsor_id, disabled, group_names) VALUES (?, ?, ?, ?, ?, ?, FALSE, '')`,
		id, email, n.Name, n.Admin, n.Service, sponsor)
	if err != nil {
		return nil, err
	}
	what := ""
	if n.Admin {
		what = " as an admin"
	} else if n.Service {
		what = " as a service account"
	}
	if err = t.DirectoryChanged(by, review.EventPersonAdded, n.Team, "added %s%s", email, what); err == nil && n.Team != 0 {
		err = setRole(t, by, n.Team, id, cmp.Or(n.Role, review.RoleMember))
	}
	return t.Dir.People[id], err
}

func findSponsor(t *claims.Tx, n NewPerson) (review.PersonID, error) {
	switch {
	case !n.Service && n.Sponsor == "":
		return 0, nil
	case !n.Service:
		return 0, review.BadField("sponsor", "Only a service account has a sponsor.").Try("Mark it as a service account, or leave the sponsor out.")
	case n.Admin:
		return 0, review.BadField("admin", "A service account cannot be an admin.").Try("Choose one or the other.")
	case n.Sponsor == "":
		return 0, review.BadField("sponsor", "A service account needs a sponsor, who gets its mail.").Try("Give the sponsor's address.")
	}
	p, err := activePerson(t, "sponsor", n.Sponsor)
	if err != nil {
		return 0, err
	}
	return p.ID, nil
}

func activePerson(t *claims.Tx, field, email string) (*review.Person, error) {
	p, err := t.Dir.FindPerson(field, email)
	if err == nil && !p.CanSignIn() {
		return nil, review.BadField(field, "%s is disabled or a service account.", p.Email).Try("Name someone who can sign in.")
	}
	return p, err
}

// PersonChange lists what to change about a person. Nil changes nothing.
type PersonChange struct {
	Name   *string
	Admin  *bool
	Groups *[]string
}

// ChangePerson is for admins, except that people can rename themselves.
func (s *Service) ChangePerson(ctx context.Context, by review.Actor, id review.PersonID, change PersonChange) error {
	return s.data.Write(ctx, func(t *claims.Tx) error { return changePerson(t, by, id, change) })
}

func changePerson(t *claims.Tx, by review.Actor, id review.PersonID, change PersonChange) error {
	if by.ID != id || change.Admin != nil || change.Groups != nil {
		if err := t.Dir.NeedAdmin(by); err != nil {
			return err
		}
	}
	p, err := t.Dir.NeedPerson(id)
	if err != nil {
		return err
	}
	name, admin, groups := valueOr(change.Name, p.Name), valueOr(change.Admin, p.Admin), valueOr(change.Groups, p.Groups)
	if err := review.FirstError(review.CleanLabel("name", &name), review.CleanGroups(&groups)); err != nil {
		return err
	}
	switch {
	case name == p.Name && admin == p.Admin && slices.Equal(groups, p.Groups):
		return nil
	case admin && p.Service:
		return review.BadField("admin", "A service account cannot be an admin.").Try("Make a person the admin.")
	case !admin:
		if err := t.Dir.KeepAnAdmin(p); err != nil {
			return err
		}
	}
	if err := t.Exec(`UPDATE people SET name = ?, admin = ?, group_names = ? WHERE id = ?`, name, admin, db.JSON(groups), id); err != nil {
		return err
	}
	return t.DirectoryChanged(by, review.EventPersonChanged, 0, "changed %s: admin %t, groups [%s]", p.Email, admin, strings.Join(groups, ", "))
}

func valueOr[T any](p *T, otherwise T) T {
	if p == nil {
		return otherwise
	}
	return *p
}

// DisablePerson ends a person's tokens, links and sign-ins, and hands their
// shared claims and service accounts to successor, an address. Without one, each
// claim goes to a reviewer of its team. It returns how many claims moved.
func (s *Service) DisablePerson(ctx context.Context, by review.Actor, id review.PersonID, successor string) (int, error) {
	return claims.Update(ctx, s.data, func(t *claims.Tx) (int, error) {
		p, err := t.Dir.NeedPerson(id)
		if err := review.FirstError(t.Dir.NeedAdmin(by), err); err != nil {
			return 0, err
		}
		successorID, err := mayLeave(t, p, successor)
		if err != nil {
			return 0, err
		}
		err = t.ExecAll(
			db.Stmt(`UPDATE people SET disabled = TRUE WHERE id = ?`, db.Args{id}),
			db.Stmt(`UPDATE tokens SET revoked_at = ? WHERE person_id = ? AND revoked_at = 0`, db.Args{t.Now, id}),
			db.Stmt(`DELETE FROM links WHERE person_id = ?`, db.Args{id}),
			db.Stmt(`DELETE FROM sign_ins WHERE person_id = ?`, db.Args{id}),
			db.Stmt(`UPDATE people SET sponsor_id = ? WHERE sponsor_id = ?`, db.Args{cmp.Or(successorID, firstBut(t.Dir.Admins(), id)), id}),
		)
		if err == nil {
			err = t.DirectoryChanged(by, review.EventPersonDisabled, 0, "disabled %s", p.Email)
		}
		if err != nil {
			return 0, err
		}
		return handOver(t, by, id, successorID)
	})
}

func mayLeave(t *claims.Tx, p *review.Person, successor string) (review.PersonID, error) {
	if err := t.Dir.KeepAnAdmin(p); err != nil {
		return 0, err
	}
	for team := range p.Roles {
		if err := t.Dir.KeepAnOwner(team, p); err != nil {
			return 0, err
		}
	}
	if successor == "" {
		return 0, nil
	}
	to, err := activePerson(t, "reassign", successor)
	if err != nil {
		return 0, err
	}
	if to.ID == p.ID {
		return 0, review.BadField("reassign", "%s cannot take over from themselves.", p.Email).Try("Name someone else.")
	}
	return to.ID, nil
}

func firstBut(people []*review.Person, not review.PersonID) review.PersonID {
	for _, p := range people {
		if p.ID != not {
			return p.ID
		}
	}
	return 0
}

func handOver(t *claims.Tx, by review.Actor, from, successor review.PersonID) (int, error) {
	moved := 0
	err := t.EachClaim(`SELECT id FROM claims WHERE owner_id = ? AND scope <> 'private'`, db.Args{from}, func(c *review.Claim) error {
		next := *c
		if next.Owner = cmp.Or(successor, firstBut(t.Dir.Reviewers(c.Team), from)); next.Owner == 0 {
			return nil
		}
		moved++
		return t.Save(c, &next, review.Event{Kind: review.EventHandedOver, Actor: by.ID})
	})
	return moved, err
}

// EnablePerson lets a disabled person sign in again. Their tokens stay revoked.
func (s *Service) EnablePerson(ctx context.Context, by review.Actor, id review.PersonID) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		p, err := t.Dir.NeedPerson(id)
		if err := review.FirstError(t.Dir.NeedAdmin(by), err); err != nil || !p.Disabled {
			return err
		}
		if err := t.Exec(`UPDATE people SET disabled = FALSE WHERE id = ?`, id); err != nil {
			return err
		}
		return t.DirectoryChanged(by, review.EventPersonEnabled, 0, "enabled %s", p.Email)
	})
}

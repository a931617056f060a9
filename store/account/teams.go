package account

import (
	"context"
	"maps"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// AddTeam adds a team with the default policy.
func (s *Service) AddTeam(ctx context.Context, by review.Actor, slug string) (*review.Team, error) {
	return claims.Update(ctx, s.data, func(t *claims.Tx) (*review.Team, error) { return addTeam(t, by, slug) })
}

func addTeam(t *claims.Tx, by review.Actor, slug string) (*review.Team, error) {
	slug, err := review.CleanSlug("slug", slug)
	if err := review.FirstError(t.Dir.NeedAdmin(by), err); err != nil {
		return nil, err
	}
	if _, err := t.Dir.FindTeam("slug", slug); err == nil {
		return nil, review.BadField("slug", "There is already a team %s.", slug).Try("Use it, or pick another slug.")
	}
	id := review.TeamID(t.Next())
	if err := t.Exec(`INSERT INTO teams (id, slug, policy) VALUES (?, ?, ?)`, id, slug, db.JSON(review.DefaultPolicy())); err != nil {
		return nil, err
	}
	err = t.DirectoryChanged(by, review.EventTeamAdded, id, "added team %s", slug)
	return t.Dir.Teams[id], err
}

func setRole(t *claims.Tx, by review.Actor, team review.TeamID, person review.PersonID, role review.Role) error {
	p, err := t.Dir.NeedPerson(person)
	if err := review.FirstError(t.Dir.NeedOwner(by, team), err); err != nil || p.Roles[team] == role {
		return err
	}
	if role != "" {
		err = review.OneOf("role", role, []review.Role{review.RoleOwner, review.RoleMember})
	}
	if err := review.FirstError(err, t.Dir.KeepAnOwner(team, p)); err != nil {
		return err
	}
	if role == review.RoleOwner && p.Service {
		return review.BadField("role", "A service account cannot be an owner, because it cannot sign in.").Try("Make it a member.")
	}
	if err := t.Exec(`DELETE FROM roles WHERE team_id = ? AND person_id = ?`, team, person); err != nil {
		return err
	}
	slug := t.Dir.Team(team).Slug
	if role == "" {
		return t.DirectoryChanged(by, review.EventRoleSet, team, "removed %s from %s", p.Email, slug)
	}
	if err := t.Exec(`INSERT INTO roles (team_id, person_id, role) VALUES (?, ?, ?)`, team, person, role); err != nil {
		return err
	}
	return t.DirectoryChanged(by, review.EventRoleSet, team, "made %s %s of %s", p.Email, role, slug)
}

// SetPolicy changes a team's settings, all or none. Scopes that were already
// granted stay as they are.
func (s *Service) SetPolicy(ctx context.Context, by review.Actor, team review.TeamID, settings map[string]string) error {
	return s.data.Write(ctx, func(t *claims.Tx) error { return setPolicy(t, by, team, settings) })
}

func setPolicy(t *claims.Tx, by review.Actor, team review.TeamID, settings map[string]string) error {
	if err := t.Dir.NeedOwner(by, team); err != nil {
		return err
	}
	policy := t.Dir.Team(team).Policy
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		before := policy
		if err := policy.Set(name, settings[name]); err != nil {
			return err
		}
		if policy != before {
			changes = append(changes, name+"="+strings.TrimSpace(settings[name]))
		}
	}
	if len(changes) == 0 {
		return nil
	}
	if err := t.Exec(`UPDATE teams SET policy = ? WHERE id = ?`, db.JSON(policy), team); err != nil {
		return err
	}
	return t.DirectoryChanged(by, review.EventPolicySet, team, "set %s for %s", strings.Join(changes, " "), t.Dir.Team(team).Slug)
}

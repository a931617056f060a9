package store

import (
	"context"
	"maps"
	"slices"
	"strings"

	"hearsay/review"
)

// AddTeam adds a team with the default policy.
func (s *Store) AddTeam(ctx context.Context, by review.Actor, slug string) (*review.Team, error) {
	return update(ctx, s, func(t *tx) (*review.Team, error) { return t.addTeam(by, slug) })
}

func (t *tx) addTeam(by review.Actor, slug string) (*review.Team, error) {
	slug, err := review.CleanSlug("slug", slug)
	if err := review.FirstError(t.dir.NeedAdmin(by), err); err != nil {
		return nil, err
	}
	if _, err := t.dir.FindTeam("slug", slug); err == nil {
		return nil, review.BadField("slug", "There is already a team %s.", slug).Try("Use it, or pick another slug.")
	}
	id := review.TeamID(t.next())
	if err := t.exec(`INSERT INTO teams (id, slug, policy) VALUES (?, ?, ?)`, id, slug, asJSON(review.DefaultPolicy())); err != nil {
		return nil, err
	}
	err = t.amended(by, review.EventTeamAdded, id, "added team %s", slug)
	return t.dir.Teams[id], err
}

// SetRole puts a person in a team, or with the role "" takes them out.
func (s *Store) SetRole(ctx context.Context, by review.Actor, team review.TeamID, person review.PersonID, role review.Role) error {
	return s.write(ctx, func(t *tx) error { return t.setRole(by, team, person, role) })
}

func (t *tx) setRole(by review.Actor, team review.TeamID, person review.PersonID, role review.Role) error {
	p, err := t.dir.NeedPerson(person)
	if err := review.FirstError(t.dir.NeedOwner(by, team), err); err != nil || p.Roles[team] == role {
		return err
	}
	if role != "" {
		err = review.OneOf("role", role, []review.Role{review.RoleOwner, review.RoleMember})
	}
	if err := review.FirstError(err, t.dir.KeepAnOwner(team, p)); err != nil {
		return err
	}
	if role == review.RoleOwner && p.Service {
		return review.BadField("role", "A service account cannot be an owner, because it cannot sign in.").Try("Make it a member.")
	}
	if err := t.exec(`DELETE FROM roles WHERE team_id = ? AND person_id = ?`, team, person); err != nil {
		return err
	}
	slug := t.dir.Team(team).Slug
	if role == "" {
		return t.amended(by, review.EventRoleSet, team, "removed %s from %s", p.Email, slug)
	}
	if err := t.exec(`INSERT INTO roles (team_id, person_id, role) VALUES (?, ?, ?)`, team, person, role); err != nil {
		return err
	}
	return t.amended(by, review.EventRoleSet, team, "made %s %s of %s", p.Email, role, slug)
}

// SetPolicy changes a team's settings, all or none. Scopes that were already
// granted stay as they are.
func (s *Store) SetPolicy(ctx context.Context, by review.Actor, team review.TeamID, settings map[string]string) error {
	return s.write(ctx, func(t *tx) error { return t.setPolicy(by, team, settings) })
}

func (t *tx) setPolicy(by review.Actor, team review.TeamID, settings map[string]string) error {
	if err := t.dir.NeedOwner(by, team); err != nil {
		return err
	}
	policy := t.dir.Team(team).Policy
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
	if err := t.exec(`UPDATE teams SET policy = ? WHERE id = ?`, asJSON(policy), team); err != nil {
		return err
	}
	return t.amended(by, review.EventPolicySet, team, "set %s for %s", strings.Join(changes, " "), t.dir.Team(team).Slug)
}

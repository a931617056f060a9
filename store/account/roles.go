package account

import (
	"cmp"
	"context"

	"hearsay/review"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// noRole stands in roles.by_hand for someone whom only a group put in the team.
const noRole review.Role = "none"

// roleSources loads the sources of a team's roles: one person's, or with zero everyone's.
func roleSources(t *claims.Tx, team review.TeamID, only review.PersonID) (map[review.PersonID]review.RoleSource, error) {
	sources := map[review.PersonID]review.RoleSource{}
	var person review.PersonID
	var role review.Role
	var s review.RoleSource
	const whose = ` WHERE team_id = ? AND (? OR person_id = ?)`
	values := db.Args{team, only == 0, only}
	err := t.Each(`SELECT person_id, role, by_hand, group_name, group_role FROM roles`+whose, values, func() {
		if s.ByHand = cmp.Or(s.ByHand, role); s.ByHand == noRole {
			s.ByHand = ""
		}
		sources[person] = s
	}, &person, &role, &s.ByHand, &s.Group, &s.FromGroup)
	if err != nil {
		return nil, err
	}
	return sources, t.Each(`SELECT person_id FROM group_exceptions`+whose, values, func() {
		sources[person] = review.RoleSource{ByHand: sources[person].ByHand, IgnoresGroups: true}
	}, &person)
}

// RoleSources says where each role in a team comes from, and whom groups give nothing there.
func (s *Service) RoleSources(ctx context.Context, team review.TeamID) (map[review.PersonID]review.RoleSource, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (map[review.PersonID]review.RoleSource, error) { return roleSources(t, team, 0) })
}

func saveRole(t *claims.Tx, by review.Actor, team review.TeamID, person review.PersonID, s review.RoleSource) error {
	if err := setRole(t, by, team, person, s.Role()); err != nil {
		return err
	}
	return t.Exec(`UPDATE roles SET by_hand = ?, group_name = ?, group_role = ? WHERE team_id = ? AND person_id = ?`,
		cmp.Or(s.ByHand, noRole), s.Group, s.FromGroup, team, person)
}

// SetRole puts a person in a team, or with the role "" takes them out. Their groups do not undo that.
func (s *Service) SetRole(ctx context.Context, by review.Actor, team review.TeamID, person review.PersonID, role review.Role) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		sources, err := roleSources(t, team, person)
		if err == nil && role != "" {
			err = review.OneOf("role", role, []review.Role{review.RoleOwner, review.RoleMember})
		}
		if err != nil {
			return err
		}
		before, after := sources[person], sources[person].SetByHand(role)
		switch err := saveRole(t, by, team, person, after); {
		case err != nil:
			return err
		case after.IgnoresGroups:
			return t.Exec(`INSERT INTO group_exceptions (team_id, person_id) VALUES (?, ?) ON CONFLICT DO NOTHING`, team, person)
		case before != after && before.Role() == role:
			return t.Audit(by, review.EventRoleSet, team, "made %s %s of %s by hand", t.Dir.Person(person).Email, role, t.Dir.Team(team).Slug)
		}
		return nil
	})
}

// FollowGroups lets a person's groups give them a role in a team again, from their next sign-in.
func (s *Service) FollowGroups(ctx context.Context, by review.Actor, team review.TeamID, person review.PersonID) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		if err := t.Dir.NeedOwner(by, team); err != nil {
			return err
		}
		n, err := t.Affected(`DELETE FROM group_exceptions WHERE team_id = ? AND person_id = ?`, team, person)
		if err != nil || n == 0 {
			return err
		}
		return t.Audit(by, review.EventRoleSet, team, "let groups give %s a role in %s again", t.Dir.Person(person).Email, t.Dir.Team(team).Slug)
	})
}

// applyGroupRules gives each team's highest mapped role, but never less than
// the role that was set by hand.
func applyGroupRules(t *claims.Tx, person review.PersonID, groups []string) error {
	rules, err := db.List(t, groupRuleFields, `SELECT name, team_id, role FROM group_rules WHERE name IN (?) ORDER BY name`, groups)
	if err != nil {
		return err
	}
	for _, team := range t.Dir.AllTeams() {
		sources, err := roleSources(t, team.ID, person)
		if err != nil {
			return err
		}
		before := sources[person]
		after := review.RoleSource{ByHand: before.ByHand, IgnoresGroups: before.IgnoresGroups}
		for _, rule := range rules {
			if rule.Team == team.ID {
				after = after.InGroup(rule.Group, rule.Role)
			}
		}
		if after == before || after.Role() != before.Role() && t.Dir.KeepAnOwner(team.ID, t.Dir.Person(person)) != nil {
			continue
		}
		if err := saveRole(t, review.Operator(), team.ID, person, after); err != nil {
			return err
		}
	}
	return nil
}

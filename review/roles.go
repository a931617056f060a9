package review

// Above reports whether a role allows more than another. No role is the least.
func (r Role) Above(other Role) bool { return r != other && (r == RoleOwner || other == "") }

// RoleSource says where a person's role in a team comes from.
type RoleSource struct {
	ByHand Role
	// Group gave FromGroup at the last sign-in. Its name is not known for a role that an earlier version gave.
	Group     string
	FromGroup Role
	// IgnoresGroups is set once someone has given the person less than their groups would.
	IgnoresGroups bool
}

// Role is the higher of the two.
func (s RoleSource) Role() Role {
	if s.FromGroup.Above(s.ByHand) {
		return s.FromGroup
	}
	return s.ByHand
}

// SetByHand makes role the person's role, and makes that last through their next sign-in.
func (s RoleSource) SetByHand(role Role) RoleSource {
	if s.FromGroup.Above(role) {
		return RoleSource{ByHand: role, IgnoresGroups: true}
	}
	s.ByHand = role
	return s
}

// InGroup counts one of the person's groups, which gives a role.
func (s RoleSource) InGroup(group string, role Role) RoleSource {
	if !s.IgnoresGroups && role.Above(s.FromGroup) {
		s.Group, s.FromGroup = group, role
	}
	return s
}

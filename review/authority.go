package review

import "slices"

// Actor is who changes a setting. The zero Actor may do nothing.
type Actor struct {
	ID       PersonID
	operator bool
}

// Operator is whoever runs an admin command, or the server itself. Having the
// database, they may do what an admin may.
func Operator() Actor { return Actor{operator: true} }

// As is a signed-in person.
func As(id PersonID) Actor { return Actor{ID: id} }

// IsAdmin reports whether the actor may do what an admin may.
func (d *Directory) IsAdmin(by Actor) bool {
	p := d.Person(by.ID)
	return by.operator || p.Admin && p.CanSignIn()
}

// NeedAdmin refuses anyone but an admin.
func (d *Directory) NeedAdmin(by Actor) error {
	if d.IsAdmin(by) {
		return nil
	}
	return Refuse(Forbidden, "Only an admin can do this.").Try("Ask one.")
}

// NeedOwner refuses anyone but an owner of the team or an admin.
func (d *Directory) NeedOwner(by Actor, team TeamID) error {
	if !by.operator && !d.Person(by.ID).Governs(team) {
		return Refuse(Forbidden, "Only an owner of the team, or an admin, can do this.").Try("Ask one.")
	}
	if team != 0 && d.Teams[team] == nil {
		return Refuse(NotFound, "There is no such team.").Try("Reload the page.")
	}
	return nil
}

// NeedPerson returns someone who must exist.
func (d *Directory) NeedPerson(id PersonID) (*Person, error) {
	if p := d.People[id]; p != nil {
		return p, nil
	}
	return nil, Refuse(NotFound, "There is no such person.").Try("Reload the page.")
}

// GovernsAll reports whether other has teams and the person decides for each.
func (p *Person) GovernsAll(other *Person) bool {
	for team := range other.Roles {
		if !p.Governs(team) {
			return false
		}
	}
	return len(other.Roles) > 0
}

// ManagesTokens reports whether the actor may list and revoke a person's tokens.
func (d *Directory) ManagesTokens(by Actor, p *Person) bool {
	return d.IsAdmin(by) || by.ID == p.ID || p.Service && (by.ID == p.Sponsor || d.Person(by.ID).GovernsAll(p))
}

// MayAddToken says whether the actor may issue a token for a person. A
// person's token reads their private claims, so not even an admin makes it.
func (d *Directory) MayAddToken(by Actor, p *Person, checks bool) error {
	switch {
	case !by.operator && by.ID != p.ID && (!p.Service || !d.ManagesTokens(by, p)):
		return Refuse(Forbidden, "You can make tokens for yourself and for your service accounts.").Try("Ask %s to make their own.", p.Email)
	case checks && !d.IsAdmin(by) && !d.Person(by.ID).GovernsAll(p):
		return Refuse(Forbidden, "Only an owner of each of the account's teams can mark a token for checks.").Try("Ask one, or an admin.")
	}
	return nil
}

// MayHoldLink reports whether the actor may hold a link that signs in as p.
// Whoever holds it becomes that person, so an owner can only invite someone who
// has never signed in and belongs to no team but the owner's.
func (d *Directory) MayHoldLink(by Actor, p *Person, hasSignedIn bool) bool {
	return d.IsAdmin(by) || !p.Admin && !hasSignedIn && d.Person(by.ID).GovernsAll(p)
}

// KeepAnAdmin refuses to let the last admin go.
func (d *Directory) KeepAnAdmin(leaving *Person) error {
	if admins := d.Admins(); len(admins) == 1 && admins[0].ID == leaving.ID {
		return BadField("admin", "%s is the last admin.", leaving.Email).Try("Make someone else an admin first.")
	}
	return nil
}

// KeepAnOwner refuses to let a team's last owner go.
func (d *Directory) KeepAnOwner(team TeamID, leaving *Person) error {
	if owners := d.Owners(team); len(owners) == 1 && owners[0].ID == leaving.ID {
		return BadField("role", "%s is the last owner of %s.", leaving.Email, d.Team(team).Slug).Try("Make someone else an owner first.")
	}
	return nil
}

// MayUndo says whether a person may reverse last, the decision that made the
// claim's current version. last is the zero Event if no decision did.
func (d *Directory) MayUndo(p *Person, c *Claim, last Event) error {
	switch {
	case last.Decision == 0 || c.Erased || last.Kind == EventKind(ActionUndo):
		return BadField("action", "There is no decision to undo.").Try("Decide the claim afresh instead.")
	case !p.OwnsDecision(last.Actor):
		return Refuse(Forbidden, "That was %s's decision.", d.Person(last.Actor).Label()).Try("Decide the claim afresh instead.")
	}
	return nil
}

// OwnsDecision reports whether a decision, single or in bulk, is the person's to undo.
func (p *Person) OwnsDecision(by PersonID) bool { return by == p.ID || p.Admin }

// ShowsFailuresTo reports whether a person may see what the repository's members
// have in common. Opening a repository shares its claims, and not its errors.
func (r *Repo) ShowsFailuresTo(p *Person) bool { return p.Admin || r.Has(p) }

// AnsweredBy reports whether a person may say which claim answers the repository's dead ends.
func (r *Repo) AnsweredBy(p *Person) bool {
	return p.Governs(r.Team) || slices.ContainsFunc(r.Parts, func(part Part) bool { return p.Governs(part.Team) })
}

package review

// MayReadReasons reports whether a person may read what reviewers and other
// sessions have said about a claim. Having written it, or once been given it,
// is not enough for someone who has since left its team.
func (d *Directory) MayReadReasons(p *Person, c *Claim) bool {
	if c.Private() || d.Belongs(p, c) || c.Outsider && c.Author == p.ID {
		return d.MayRead(p, c)
	}
	others := *c
	others.Author, others.Owner = 0, 0
	return d.MayRead(p, &others)
}

// HasLeft reports whether a claim is shared in a place where its author is no
// longer a member. They can then report it like anyone, but not take it back.
func (d *Directory) HasLeft(author *Person, c *Claim) bool {
	return c.Scope.Shared() && !d.Belongs(author, c)
}

// StaysWithTeam reports whether a claim keeps its team when its repository
// changes hands. One team's grant must never reach another team's repositories.
func (c *Claim) StaysWithTeam() bool { return c.Scope == ScopeTeam && c.Team != 0 }

// keptByTeam is a team's claim after a change to its repository. It leaves a
// repository in which the team has no part any more, unless it is refuted:
// the statement then stays stopped where it was made.
func (d *Directory) keptByTeam(c *Claim) *Claim {
	next := *c
	if !d.Repo(c.Repo).Of(c.Team) && !c.State.Refuted() {
		next.Repo = 0
	}
	return &next
}

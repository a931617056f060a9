package review

// A twin is a live claim that says what a refuted claim said. Within one
// audience a restatement makes no new claim, so twins meet only when audiences
// do: through a wider scope, an alias, a move, or an outsider's write.

// KeepOut is the standing of a twin that must not reach the refuted claim's
// audience unless a reviewer, shown the refutation, sends it there.
func (d *Directory) KeepOut(twin, refuted *Claim) Standing {
	s := twin.Standing
	if twin.Private() || refuted.Private() || !d.Overlap(refuted, twin) {
		return s
	}
	s.Ask(Ask{Kind: AskRefuted, Other: refuted.ID})
	granted := *twin
	granted.Answer(AskWider)
	switch {
	case !twin.Scope.Shared() || !d.Overlap(refuted, &granted):
		return s
	case twin.State == Approved:
		s.Raise(Flag{Name: Suspect, Cause: refuted.ID})
		return s
	case twin.Repo == 0 || d.refutedIn(refuted, twin.Repo):
		s.Scope = ScopeNone
	default:
		s.Scope = ScopeRepo
	}
	s.Requested = twin.Sought()
	s.seek()
	return s
}

// FollowRefutation is the standing of a twin that was live before it met the
// refuted claim. In a repository for which its own team refuted the statement
// it is revoked too, and if it had been approved its reviewers are asked to
// look again. Rejecting a copy that never travelled says nothing about the original.
func (d *Directory) FollowRefutation(twin, refuted *Claim) Standing {
	s := twin.Standing
	if twin.Private() || !refuted.Scope.Shared() && twin.Seq < refuted.Seq {
		return s
	}
	approved := twin.State == Approved
	if twin.Outsider && !approved || twin.Team != refuted.Team || !d.refutedIn(refuted, twin.Repo) || !d.Overlap(refuted, twin) ||
		approved && (refuted.State != Revoked || twin.Scope != ScopeRepo) {
		return d.KeepOut(twin, refuted)
	}
	if s.End(Revoked, refuted.Successor); approved {
		s.Ask(Ask{Kind: AskReconsider, Other: refuted.ID})
	}
	return s
}

func (d *Directory) refutedIn(refuted *Claim, repo RepoID) bool {
	return repo != 0 && (repo == refuted.Repo || refuted.placedIn(refuted.Scope, d.Repo(repo)))
}

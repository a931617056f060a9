package writing

import (
	"slices"

	"hearsay/review"
)

// A twin is a live claim that says what a refuted claim said. Within one
// audience a restatement makes no new claim, so twins meet only when audiences
// do: through a wider scope, an alias, a move, or an outsider's write.

// KeepOut is the standing of a twin that must not reach the refuted claim's
// audience unless a reviewer, shown the refutation, sends it there.
func KeepOut(d *review.Directory, twin, refuted *review.Claim) review.Standing {
	s := twin.Standing
	if twin.Private() || refuted.Private() || !d.Overlap(refuted, twin) {
		return s
	}
	s.Ask(review.Ask{Kind: review.AskRefuted, Other: refuted.ID})
	granted := *twin
	granted.Answer(review.AskWider)
	switch {
	case !twin.Scope.Shared() || !d.Overlap(refuted, &granted):
		return s
	case twin.State == review.Approved:
		s.Raise(review.Flag{Name: review.Suspect, Cause: refuted.ID})
		return s
	case twin.Repo == 0 || refutedIn(d, refuted, twin.Repo):
		s.Scope = review.ScopeNone
	default:
		s.Scope = review.ScopeRepo
	}
	s.Requested = twin.Sought()
	s.Seek()
	return s
}

// FollowRefutation is the standing of a twin that was live before it met the
// refuted claim. In a repository for which its own team refuted the statement
// it is revoked too, and if it had been approved its reviewers are asked to
// look again. Rejecting a copy that never travelled says nothing about the original.
func FollowRefutation(d *review.Directory, twin, refuted *review.Claim) review.Standing {
	s := twin.Standing
	if twin.Private() || !refuted.Scope.Shared() && twin.Seq < refuted.Seq {
		return s
	}
	approved := twin.State == review.Approved
	if twin.Outsider && !approved || twin.Team != refuted.Team || !refutedIn(d, refuted, twin.Repo) || !d.Overlap(refuted, twin) ||
		approved && (refuted.State != review.Revoked || twin.Scope != review.ScopeRepo) {
		return KeepOut(d, twin, refuted)
	}
	if s.End(review.Revoked, refuted.Successor); approved {
		s.Ask(review.Ask{Kind: review.AskReconsider, Other: refuted.ID})
	}
	return s
}

func refutedIn(d *review.Directory, refuted *review.Claim, repo review.RepoID) bool {
	return repo != 0 && (repo == refuted.Repo || refuted.PlacedIn(refuted.Scope, d.Repo(repo)))
}

// MayOverrule reports whether a change may have been a reviewer's word for a statement where it had been refuted.
func MayOverrule(before, c *review.Claim) bool {
	if c.State != review.Approved || c.Asked(review.AskRefuted) {
		return false
	}
	return before.Asked(review.AskRefuted) || c.Roams() && (before.State != review.Approved || review.Widened(&before.Standing, &c.Standing))
}

// Overrules reports whether a claim that a reviewer approved after a refutation still has the last word.
func Overrules(twin, refuted *review.Claim) bool {
	return twin.State == review.Approved && !slices.Contains(twin.Asks, review.Ask{Kind: review.AskRefuted, Other: refuted.ID})
}

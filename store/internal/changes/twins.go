package changes

import (
	"slices"

	"hearsay/review"
	"hearsay/review/match"
	"hearsay/review/partition"
	"hearsay/review/writing"
	"hearsay/store/internal/db"
)

// twinsOf lists the claims on some classes that say what c says, wherever it reaches or asks to.
func (t *Tx) twinsOf(c *review.Claim, classes ...partition.Class) ([]writing.Neighbour, error) {
	near, err := t.Neighbours(c, partition.Around(t.Dir, c.AsRequested(), classes...), c.Roams(), nil)
	return slices.DeleteFunc(near, func(n writing.Neighbour) bool { return n.Relation != match.Same || n.Erased }), err
}

// KeepOutOfRefutations stops a claim from reaching any audience for which its statement was refuted.
func (t *Tx) KeepOutOfRefutations(id review.ClaimID) error {
	c, err := t.Claim(id)
	if err != nil {
		return err
	}
	twins, err := t.twinsOf(c, partition.Refuted)
	for _, refuted := range twins {
		if err != nil || !refuted.State.Refuted() {
			continue
		}
		var end review.Event
		if end, err = t.CauseOf(refuted.Claim); err != nil || end.Kind == review.EventRetracted {
			continue
		}
		if c, err = t.Claim(id); err == nil {
			err = t.Amend(id, review.Event{Kind: review.EventFlagged, Other: refuted.ID}, func(s *review.Standing) { *s = writing.KeepOut(t.Dir, c, refuted.Claim) })
		}
	}
	return err
}

// stopTwins applies a refutation to the live claims that say the same: to all,
// or with a repository to the pairs that have a side in it.
func (t *Tx) stopTwins(id review.ClaimID, repo review.RepoID) error {
	refuted, err := t.Claim(id)
	if err != nil || refuted.Private() || refuted.Erased {
		return err
	}
	twins, err := t.twinsOf(refuted, partition.Live, partition.Sought)
	if err != nil || len(twins) == 0 {
		return err
	}
	end, err := t.CauseOf(refuted)
	if end.Kind == review.EventRetracted {
		return err // An author speaks only for their own claim.
	}
	for _, n := range twins {
		if err == nil && (repo == 0 || refuted.Repo == repo || n.Repo == repo) {
			err = t.stopTwin(n.ID, refuted, end.Note)
		}
	}
	return err
}

func (t *Tx) stopTwin(id review.ClaimID, refuted *review.Claim, reason string) error {
	twin, err := t.Claim(id)
	if err != nil || !t.Dir.StateAt(twin, t.Now).Live() || twin.Family == refuted.Family || twin.ID == refuted.Successor || twin.ID == refuted.Replacement {
		return err
	}
	next, event := writing.FollowRefutation(t.Dir, twin, refuted), review.Event{Kind: review.EventFlagged, Other: refuted.ID}
	if !next.State.Live() {
		event.Kind, event.Note = review.EventTwinRevoked, reason
	}
	return t.Amend(id, event, func(s *review.Standing) { *s = next })
}

// ApplyRefutations is for a repository that has joined another or changed
// teams, which brings claims together that had never met.
func (t *Tx) ApplyRefutations(repo review.RepoID) error {
	return t.EachClaim(`SELECT id FROM claims WHERE state IN ('rejected', 'revoked') AND state <> 'approved' AND (repo_id = ? OR roams) ORDER BY seq`, db.Args{repo},
		func(c *review.Claim) error { return t.stopTwins(c.ID, repo) })
}

// restoreTwins brings back the claims that were revoked only for saying what this one says.
func (t *Tx) restoreTwins(id review.ClaimID) error {
	return t.EachClaim(`SELECT claim_id FROM events WHERE other_id = ? AND other_id <> '' AND kind = ?`, db.Args{id, review.EventTwinRevoked}, func(twin *review.Claim) error {
		last, _, err := t.LastEvent(twin.ID, `entered <> ''`)
		if err != nil || last.Kind != review.EventTwinRevoked || last.Other != id || twin.Erased {
			return err
		}
		return t.Change(twin, t.Dir.Restore(twin, t.Now), review.Event{Kind: review.EventRevived, Other: id})
	})
}

// overrule marks the refuted claims that said what a newly approved one says.
func (t *Tx) overrule(c *review.Claim) error {
	twins, err := t.twinsOf(c, partition.Refuted)
	for _, refuted := range twins {
		if err == nil && refuted.State.Refuted() && !refuted.Private() {
			err = t.Amend(refuted.ID, review.Event{Kind: review.EventRelated, Other: c.ID}, func(s *review.Standing) { s.OverruledBy = review.With(s.OverruledBy, c.ID) })
		}
	}
	return err
}

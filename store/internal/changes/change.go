package changes

import (
	"hearsay/review"
	"hearsay/review/writing"
	"hearsay/store/internal/db"
)

// Change moves a claim to a new standing and sees to what follows from that.
// c must be the claim as it is now: load it again after any other change.
func (t *Tx) Change(c *review.Claim, next review.Standing, event review.Event) error {
	after := *c
	after.Standing = next
	return t.Replace(c, &after, event)
}

// Amend is change for an edit of whatever the claim's standing is by now.
func (t *Tx) Amend(id review.ClaimID, event review.Event, edit func(*review.Standing)) error {
	c, err := t.Claim(id)
	if err != nil {
		return err
	}
	next := c.Standing
	edit(&next)
	if next.Same(&c.Standing) {
		return nil
	}
	return t.Change(c, next, event)
}

// Replace is Change for an edit that goes beyond the standing.
func (t *Tx) Replace(before, after *review.Claim, event review.Event) error {
	if err := t.Save(before, after, event); err != nil {
		return err
	}
	return t.followUp(transition{before, after})
}

// transition is a change that has been saved, and whose effects are still owed.
type transition struct{ before, after *review.Claim }

// followUp lists the effects of some changes and works the list off. A change
// that an effect makes only joins the list, so nothing here recurses.
func (t *Tx) followUp(changes ...transition) error {
	working := len(t.owed) > 0
	if t.owed = append(t.owed, changes...); working {
		return nil
	}
	defer func() { t.owed = nil }()
	for ; len(t.owed) > 0; t.owed = t.owed[1:] {
		if err := t.applyEffects(t.owed[0].before, t.owed[0].after); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) applyEffects(before, c *review.Claim) error {
	a := review.EffectsOf(&before.Standing, &c.Standing)
	steps := []struct {
		due bool
		run func() error
	}{
		{a.Unfolded, func() error { return t.unfold(before) }},
		{a.Folded, func() error { return t.fold(c) }},
		{a.Borrows, func() error { return t.BorrowCues(c.ID) }},
		{a.Ended, func() error { return t.CloseConflicts(c.ID, func(*review.Claim) bool { return true }) }},
		{a.Ended, func() error { return t.flagDependents(c) }},
		{a.Cleared, func() error { return t.clearFlagsOf(c.ID, (*review.Standing).ClearCausedBy) }},
		{a.Unrefuted, func() error { return t.clearFlagsOf(c.ID, (*review.Standing).ClearSuspicion) }},
		{a.Cleared, func() error { return t.reopenConflicts(before) }},
		{a.Cleared || a.Unrefuted, func() error { return t.restoreTwins(c.ID) }},
		{a.Tell == review.NoticeRetraction, func() error { return t.stopTwins(c.ID, 0) }},
		{a.Narrowed, func() error {
			return t.CloseConflicts(c.ID, func(rival *review.Claim) bool { return t.Dir.Apart(c, rival) })
		}},
		{a.Recheck, func() error { return t.Recheck(c.ID) }},
		{writing.MayOverrule(before, c), func() error { return t.overrule(c) }},
		{a.Tell != "", func() error { return t.sendNotices(c, a.Tell) }},
		{a.Unflagged && c.Independent > 0, func() error { return t.corroborate(c.ID) }},
	}
	for _, step := range steps {
		if !step.due {
			continue
		}
		if err := step.run(); err != nil {
			return err
		}
	}
	return nil
}

// flag raises a flag whose cause is another claim, or for a hold or a failed
// check is in the event.
func (t *Tx) flag(id review.ClaimID, f review.Flag) error {
	return t.Amend(id, review.Event{Kind: review.EventFlagged, Other: f.Cause}, func(s *review.Standing) { s.Raise(f) })
}

// flagDependents flags the claims that rest on one that has ended. A
// rewording is the same claim, so they come to rest on that instead.
func (t *Tx) flagDependents(c *review.Claim) error {
	if c.State == review.Superseded && c.Successor != "" {
		next, err := t.Claim(c.Successor)
		if err != nil {
			return err
		}
		if next.Family == c.Family || c.Folded() && next.State.Live() {
			return t.Exec(`INSERT INTO premises SELECT CAST(? AS TEXT), claim_id FROM premises WHERE premise_id = ? AND claim_id <> ? ON CONFLICT DO NOTHING`,
				next.ID, c.ID, next.ID)
		}
	}
	return t.EachClaim(`SELECT claim_id FROM premises WHERE premise_id = ?`, db.Args{c.ID}, func(dependent *review.Claim) error {
		// One that has ended is flagged too, as it comes back with its flags.
		if dependent.ID == c.Successor || dependent.State == review.Superseded {
			return nil
		}
		return t.flag(dependent.ID, review.Flag{Name: review.PremiseChanged, Cause: c.ID})
	})
}

// clearFlagsOf takes back the flags that a claim's end raised, also from the
// successors that inherited them.
func (t *Tx) clearFlagsOf(cause review.ClaimID, lift func(*review.Standing, review.ClaimID)) error {
	return t.EachClaim(`SELECT id FROM claims WHERE id IN (SELECT claim_id FROM events WHERE other_id = ? AND other_id <> '' AND kind = 'flagged')`, db.Args{cause},
		func(c *review.Claim) error {
			return t.Amend(c.ID, review.Event{Kind: review.EventCleared, Other: cause}, func(s *review.Standing) { lift(s, cause) })
		})
}

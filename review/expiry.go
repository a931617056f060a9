package review

import "time"

// StateAt is the claim's state with its expiry and any bulk decision honoured,
// whether or not those are recorded yet. Anything that shows or decides a claim asks this.
func (d *Directory) StateAt(c *Claim, now time.Time) State {
	if step, pending := d.Deciding[c.ID]; pending && c.State.Live() {
		if state := step.Bulk.Steps[step.N].Action.endState(); state != "" {
			return state
		}
	}
	if d.Overdue(c, now) {
		return Expired
	}
	return c.State
}

// Overdue reports whether a claim has expired and is still stored as live.
func (d *Directory) Overdue(c *Claim, now time.Time) bool {
	due := d.Deadline(c)
	return c.State.Live() && !due.IsZero() && !now.Before(due)
}

// Deadline is when a live claim expires unless something happens to it, or
// zero. A shared candidate that nobody confirmed or reviewed has one too.
func (d *Directory) Deadline(c *Claim) time.Time {
	if c.State != Candidate || c.Private() || c.Reviewed || c.Independent+c.Echoes > 0 || !c.ages() {
		return c.ExpiresAt
	}
	due := c.clockStart().Add(Days(d.Team(c.Team).Policy.CandidateDays))
	if !c.ExpiresAt.IsZero() && c.ExpiresAt.Before(due) {
		return c.ExpiresAt
	}
	return due
}

// Idle reports whether a live fact has gone unasked for long enough to expire.
func (d *Directory) Idle(c *Claim, lastGiven, now time.Time) bool {
	due := d.idleAt(c, lastGiven)
	return !due.IsZero() && !now.Before(due)
}

func (d *Directory) idleAt(c *Claim, lastGiven time.Time) time.Time {
	if c.Kind != Fact || !c.State.Live() || !c.ages() {
		return time.Time{}
	}
	if lastGiven.Before(c.clockStart()) {
		lastGiven = c.clockStart()
	}
	return lastGiven.Add(Days(d.Team(c.Team).Policy.IdleDays))
}

// Lapse is when a live claim expires by any rule if nothing more happens, or zero.
func (d *Directory) Lapse(c *Claim, lastGiven time.Time) time.Time {
	due, idle := d.Deadline(c), d.idleAt(c, lastGiven)
	if due.IsZero() || !idle.IsZero() && idle.Before(due) {
		return idle
	}
	return due
}

// ages is false for choices, and for claims that wait for a person.
func (c *Claim) ages() bool { return !c.Kind.Normative() && !c.Has(Held) && !c.Has(Disputed) }

func (c *Claim) clockStart() time.Time {
	if c.RenewedAt.IsZero() {
		return c.CreatedAt
	}
	return c.RenewedAt
}

// Restore brings an ended claim back as it was, with its flags. Clocks that
// have run out start again, or it would expire on the next read.
func (d *Directory) Restore(c *Claim, now time.Time) Standing {
	s := c.Standing
	if s.EndedAs != "" {
		s.State, s.Successor, s.EndedAs, s.Replacement = s.EndedAs, s.Replacement, "", ""
		s.Answer(AskReconsider)
		return s
	}
	s.State, s.Former, s.Successor, s.RenewedAt = s.Former, "", "", now
	s.Fold = Fold{}
	s.Answer(AskReconsider, AskRevive, AskReturn)
	if s.ExpiresAt.IsZero() || s.ExpiresAt.After(now) {
		return s
	}
	policy := d.Team(c.Team).Policy
	switch {
	case c.Kind == Status:
		s.ExpiresAt = now.Add(Days(policy.StatusDays))
	case s.Scope == ScopeOrg && !c.Kind.Normative():
		s.ExpiresAt = now.Add(Days(policy.IdleDays))
	default:
		s.ExpiresAt = time.Time{}
	}
	return s
}

package review

import "time"

// History is what the log says of one session and one claim.
type History struct {
	// Any is set if the claim may have been shown, and Live if it was then standing.
	Any, Live bool
	// Given is set if it surely reached this session.
	Given bool
	// Last is the latest delivery to this very agent, and LastLive says whether it
	// showed the claim as standing.
	Last     Seq
	LastLive bool
}

// InContext reports whether the agent was last shown the claim as standing, or
// with live false as ended, since its conversation last started.
func (h *History) InContext(s *Session, live bool) bool {
	return h.Last > s.Restart && h.LastLive == live
}

// Owns reports whether the session may see the claim as its author, in any state.
func (r Reader) Owns(c *Claim) bool { return c.Author == r.Person.ID && !r.Blind }

// MayName reports whether a session may refer to a claim by its id, in a write
// or in feedback. To any other session the id names nothing.
func (d *Directory) MayName(r Reader, c *Claim, h *History) bool {
	return c.Author == r.Person.ID || h.Any || d.Reaches(c, c.Scope, r.Person, r.Repo)
}

// MayRepeat reports whether a notice about a claim may repeat its text: only to
// a session that had it or could have been given it. successor may be nil.
func (d *Directory) MayRepeat(r Reader, c, successor *Claim, h *History, now time.Time) bool {
	// Having been warned of a claim gives no right to it once it stands again.
	if !r.Blind && !c.Erased && (h.Live || h.Any && c.State.Refuted() || r.Owns(c)) {
		return true
	}
	// What a held claim replaced says much the same, and comes with no warning.
	stopped := !c.State.Refuted() && (r.KeptFrom(c) || successor != nil && r.KeptFrom(successor))
	admission := d.Admit(r, c, now)
	return admission == Admitted || admission == Ended && !stopped
}

// Pick is what a recall does with one of its hits.
type Pick int

// The picks.
const (
	PickNothing Pick = iota
	// PickClaim gives the claim, if it fits.
	PickClaim
	// PickWarning says that the claim was refuted.
	PickWarning
	// PickWithheld only counts that the breaker kept the claim back.
	PickWithheld
)

// maxWarnings bounds the refuted claims that one recall warns of.
const maxWarnings = 3

// Picker goes through a recall's hits, best first.
type Picker struct {
	Limit                 int
	taken, warnings, held int
}

// Room is how many more claims the recall takes.
func (p *Picker) Room() int { return p.Limit - p.taken }

// Next picks for the next hit. known is set if the agent has the claim, or the
// warning, already. That still counts, or each prompt would dig deeper.
func (p *Picker) Next(c *Claim, admission Admission, known bool) Pick {
	pick := PickNothing
	switch {
	case p.Room() <= 0:
	case admission == Withheld && p.held < p.Room():
		p.held++
		return PickWithheld
	case admission == Ended && c.State.Refuted() && p.warnings < maxWarnings:
		p.warnings++
		pick = PickWarning
	case admission == Admitted:
		p.taken++
		pick = PickClaim
	}
	if known {
		return PickNothing
	}
	return pick
}

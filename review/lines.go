package review

import "time"

// Returned reports whether the claim is expired, and waits because its line is back in its file.
func (s *Standing) Returned() bool { return s.State == Expired && s.Asked(AskReturn) }

// LineBack is a claim's standing once its own file says it again, in the same words or
// as it was before a rewording. A return that takes a reviewer is part of the file's edit.
func (d *Directory) LineBack(c, draft *Claim, sameWords bool, now time.Time) Standing {
	s := d.Restated(c, draft, false, now)
	s.Answer(AskRetire)
	if s.InFile = LineReworded; sameWords {
		s.InFile = LineCurrent
	}
	if s.Asked(AskRevive) {
		s.Answer(AskRevive)
		s.Ask(Ask{Kind: AskReturn})
	}
	return s
}

// LeaveFile marks a claim whose line is gone. One that was only waiting to come back stays as it was.
func (s *Standing) LeaveFile() {
	s.InFile = LineGone
	if s.Answer(AskReturn); s.State.Live() {
		s.Ask(Ask{Kind: AskRetire})
	}
}

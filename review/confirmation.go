package review

import "time"

// Confirmation is one session's agreement with a claim, settled as independent
// or an echo when it was written.
type Confirmation struct {
	Seq     Seq
	Claim   ClaimID
	Session SessionID
	Person  PersonID
	Agent   string
	At      time.Time
	// Path leads from the session to the claim, and is empty if independent.
	Path        []Step
	Evidence    []Evidence
	Blind       bool
	Environment string
	Discounted  bool
}

// Independent reports whether the session had not been exposed to the claim.
func (f *Confirmation) Independent() bool { return len(f.Path) == 0 }

// Discredit says why a confirmation does not count toward corroboration, or
// returns "" if it does.
func (d *Directory) Discredit(c *Claim, f *Confirmation) string {
	p := d.Person(f.Person)
	switch {
	case !f.Independent():
		return "an echo"
	case f.Discounted:
		return "discounted by a reviewer"
	case p.ID == c.Author:
		return "by the claim's author"
	case !p.In(c.Team) || p.Disabled:
		return "not by a member of the team"
	case len(f.Evidence) == 0:
		return "without evidence"
	case p.Service && !f.Blind:
		return "by a service account outside a blind session"
	}
	return ""
}

// Witnesses counts the different people whose confirmations count.
func (d *Directory) Witnesses(c *Claim, confirmations []Confirmation) int {
	people := map[PersonID]bool{}
	for i := range confirmations {
		if d.Discredit(c, &confirmations[i]) == "" {
			people[confirmations[i].Person] = true
		}
	}
	return len(people)
}

// AwaitsWitnesses reports whether confirmations could promote the claim.
func (c *Claim) AwaitsWitnesses() bool {
	return c.State == Candidate && !c.Private() && !c.Kind.Normative() && !c.Outsider && c.Team != 0
}

// Corroborate grants what enough witnesses earn: the requested scope, at most
// the team, and nothing while the claim has a flag. They cannot send it where
// the same statement was refuted.
func (d *Directory) Corroborate(c *Claim, confirmations []Confirmation) Standing {
	s := c.Standing
	if !c.AwaitsWitnesses() && c.State != Corroborated || len(c.FlagNames()) > 0 || c.Asked(AskLike) || !d.enough(c, confirmations) {
		return s
	}
	s.State = Corroborated
	if earned := s.Requested.AtMost(ScopeTeam); !s.Scoped && !s.Asked(AskRefuted) && !s.Asked(AskFlood) && (earned == ScopeTeam || c.Repo != 0) {
		s.Scope = earned
		s.Seek()
	}
	return s
}

// Withdraw takes corroboration back once too few confirmations count.
func (d *Directory) Withdraw(c *Claim, confirmations []Confirmation) Standing {
	if c.State != Corroborated || d.enough(c, confirmations) {
		return c.Standing
	}
	// Narrowing a grant did not vouch for it, so a reviewer's scope goes too.
	s := d.unreviewed(c)
	s.State, s.Scoped = Candidate, false
	return s
}

func (d *Directory) enough(c *Claim, confirmations []Confirmation) bool {
	return d.Witnesses(c, confirmations) >= d.Team(c.Team).Policy.ConfirmationsNeeded
}

// SharedEnvironment returns the fingerprint that two or more confirmations all
// share, or "". Lineage cannot see a shared cause, so the page points it out.
func SharedEnvironment(confirmations []Confirmation) string {
	if len(confirmations) < 2 {
		return ""
	}
	for _, f := range confirmations {
		if f.Environment != confirmations[0].Environment {
			return ""
		}
	}
	return confirmations[0].Environment
}

// Restated is a claim's standing after a session wrote the same statement as
// draft. An expired candidate comes back at once; a promoted claim needs a
// reviewer, and a refuted one only troubles a reviewer for a new observation.
func (d *Directory) Restated(c, draft *Claim, independent bool, now time.Time) Standing {
	s := c.Standing
	if draft.Outsider && draft.Author != c.Author {
		return s
	}
	switch {
	case c.State.Refuted():
		if independent {
			s.Ask(Ask{Kind: AskReconsider})
		}
		return s
	case c.State == Expired && c.Former != Candidate:
		s.Ask(Ask{Kind: AskRevive})
		return s
	case c.State == Expired:
		s = d.Restore(c, now)
	}
	if draft.Requested.Wider(s.Requested) && draft.Requested.Wider(s.Scope) {
		s.Requested = draft.Requested
		s.Seek()
	}
	return s
}

// OpenQuestion reports whether a blind session's answer could help to
// corroborate the claim. filed is set if the session can read it in the
// repository's instruction file, and own holds its person's confirmations of it.
func (d *Directory) OpenQuestion(r Reader, c *Claim, filed bool, own []Confirmation, now time.Time) bool {
	q := c.Question()
	return c.AwaitsWitnesses() && d.StateAt(c, now).Live() && q.Subject != "" && q.Property != "" && c.Value != "" && !filed &&
		c.Author != r.Person.ID && r.Person.In(c.Team) && d.Reaches(c, c.MatchScope(), r.Person, r.Repo) && d.Witnesses(c, own) == 0
}

// Via is how a session came to be exposed.
type Via string

// The steps of a path.
const (
	ViaWrote     Via = "wrote"
	ViaConfirmed Via = "confirmed"
	ViaGiven     Via = "given"
	// ViaFile is a claim that stands in the repository's instruction file.
	ViaFile Via = "file"
	// ViaParent and ViaPerson are inherited from a known parent, or for want of
	// one from another session of the same person.
	ViaParent Via = "parent"
	ViaPerson Via = "person"
	// These are echoes whatever the log says.
	ViaID           Via = "by_id"
	ViaUnattributed Via = "unattributed"
	ViaSecondAnswer Via = "second_answer"
	// ViaPastWork retold a transcript, whose session may have known the claim.
	ViaPastWork Via = "past_work"
	// ViaFold confirmed other words, which only their writer matched to this claim.
	ViaFold Via = "fold"
)

// Step is one link of an exposure: Session met Claim, or inherited from From.
// When a given claim is not the one in question, From is its writer.
type Step struct {
	Via     Via       `json:"via"`
	Session SessionID `json:"session"`
	Claim   ClaimID   `json:"claim,omitempty"`
	From    SessionID `json:"from,omitempty"`
}

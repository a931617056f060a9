package review

import (
	"fmt"
	"strings"
	"time"

	"hearsay/review/match"
)

// Premise is a claim that a write rests on, with what its session knows.
type Premise struct {
	*Claim
	// Declared is set if the write names it.
	Declared bool
	// Next is what took its place, or for a live premise a rival that Overtakes it. It may be nil.
	Next *Claim
	// NextKnown is set if the session wrote or was given Next, and Told if it was told of the change.
	NextKnown, Told bool
}

// PremiseChanged reports whether a write must fail because of a premise. Being
// told of a change lifts a premise that the write did not declare.
func (d *Directory) PremiseChanged(p Premise, now time.Time) bool {
	if d.StateAt(p.Claim, now).Live() && (p.Next == nil || p.NextKnown) {
		return false
	}
	return p.Declared || !p.NextKnown && !p.Told
}

// RefusePremises says which of a write's premises have changed.
func (d *Directory) RefusePremises(changed []Premise, now time.Time) *Error {
	causes := make([]string, len(changed))
	for i, p := range changed {
		if state := d.StateAt(p.Claim, now); state.Live() {
			causes[i] = fmt.Sprintf("claim %s has a successor, %s, that this session was not given", p.ID, p.Next.ID)
		} else {
			causes[i] = fmt.Sprintf("claim %s is now %s", p.ID, state)
		}
	}
	return Refuse(Changed, "Nothing was stored, because this write rests on something that has changed: %s.", strings.Join(causes, "; ")).
		Try("Check whether your statement still holds, then write it again, based on what stands now.")
}

// RestsOnContext reports whether a write is based, without saying so, on each
// claim that its session was given and whose subject it Mentions.
func (c *Claim) RestsOnContext() bool {
	return (c.Kind == Status || c.Kind == Decision) && c.Origin == nil
}

// Mentions reports whether the claim's text names a subject.
func (c *Claim) Mentions(subject string) bool { return match.Mentions(c.Text, subject) }

// Overtakes reports whether rival, in an open conflict with a live premise,
// claims to be its successor.
func Overtakes(rival, premise *Claim, dispute Dispute) bool {
	return !dispute.Quiet && rival.Seq > premise.Seq && (rival.Supersedes == premise.ID || dispute.Definite && premise.Kind == Status)
}

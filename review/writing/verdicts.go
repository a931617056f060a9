package writing

import (
	"slices"
	"time"

	"hearsay/review"
	"hearsay/review/match"
)

// Judged is a related claim with what the rules and the writer say of it.
type Judged struct {
	Neighbour
	Verdict review.Relation
}

// VerdictPlan is what a writer's verdicts do.
type VerdictPlan struct {
	// Into is the claim that the new one folds into, if any.
	Into     *review.Claim
	Replaces []Neighbour
	// Contradictions are opened against Into if that is set, and else against the new claim.
	Contradictions []Contradiction
}

// PlanVerdicts does for verdicts what PlanWrite does for equal words and
// definite contradictions, and no more: a verdict is only an agent's word.
func PlanVerdicts(d *review.Directory, w Writer, c *review.Claim, judged []Judged, now time.Time) (plan VerdictPlan) {
	var contradicted []Neighbour
	for _, j := range judged {
		if j.Verdict == review.RelationContradicts && d.StateAt(j.Claim, now).Live() {
			j.Relation = match.Definite
			contradicted = append(contradicted, j.Neighbour)
		}
	}
	for _, j := range judged {
		if j.Verdict == review.RelationSame && !j.Differs() && !j.OtherNumber && !hidesConflict(c, j.Claim, contradicted) && (plan.Into == nil || foldsBetter(j.Claim, plan.Into)) {
			plan.Into = j.Claim
		}
	}
	for _, n := range contradicted {
		switch {
		case plan.Into == nil && w.mayReplace(c, n.Claim):
			plan.Replaces = append(plan.Replaces, n)
		case plan.Into == nil || plan.Into.State.Live() && plan.Into.ID != n.ID:
			plan.Contradictions = append(plan.Contradictions, NewContradiction(c, n))
		}
	}
	return plan
}

// hidesConflict reports whether folding c would close a conflict that nothing
// keeps open. A claim that is refuted stops anyway, and so disputes nothing.
func hidesConflict(c, into *review.Claim, contradicted []Neighbour) bool {
	return !into.State.Refuted() && slices.ContainsFunc(c.Disputes, func(d review.Dispute) bool {
		return d.Rival != into.ID && !into.DisputesWith(d.Rival) && !slices.ContainsFunc(contradicted, func(n Neighbour) bool { return n.ID == d.Rival })
	})
}

// foldsBetter prefers a refuted claim, then the more trusted, then the older.
func foldsBetter(a, b *review.Claim) bool {
	switch {
	case a.State.Refuted() != b.State.Refuted():
		return a.State.Refuted()
	case a.State != b.State:
		return review.Precedence(a.State) > review.Precedence(b.State)
	}
	return a.Seq < b.Seq
}

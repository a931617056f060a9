package review

import (
	"slices"
	"time"

	"hearsay/review/match"
)

// Relation is what a writer says of its new claim and a related one.
type Relation string

// The relations.
const (
	RelationSame        Relation = "same"
	RelationContradicts Relation = "contradicts"
	RelationDifferent   Relation = "different"
)

// Relations lists every relation.
var Relations = []Relation{RelationSame, RelationContradicts, RelationDifferent}

// Verdict is a writer's answer about one related claim.
type Verdict struct {
	Claim    ClaimID  `json:"claim_id" jsonschema:"The related claim's id."`
	Relation Relation `json:"relation" jsonschema:"same: it teaches the same lesson, in whatever words. contradicts: the two cannot both be true now. different: anything else."`
}

// CheckVerdicts refuses a list that is empty, or that says two things of one claim.
func CheckVerdicts(verdicts []Verdict) error {
	if len(verdicts) == 0 || len(verdicts) > MaxOffers {
		return BadField("verdicts", "verdicts holds %d answers.", len(verdicts)).Try("Give one for each related claim: its claim_id, and same, contradicts or different.")
	}
	for i, v := range verdicts {
		if err := OneOf("verdicts.relation", v.Relation, Relations); err != nil {
			return err
		}
		if slices.ContainsFunc(verdicts[:i], func(earlier Verdict) bool { return earlier.Claim == v.Claim }) {
			return BadField("verdicts", "Claim %s is answered twice.", Clip(string(v.Claim), 40)).Try("Give one relation for each claim.")
		}
	}
	return nil
}

// Offer is a related claim that a writer was asked about.
type Offer struct {
	Claim, Other ClaimID
	Seq          Seq
	// Verdict is empty until the writer answers.
	Verdict Relation
}

// Judged is a related claim with what the rules and the writer say of it.
type Judged struct {
	Neighbour
	Verdict Relation
}

// VerdictPlan is what a writer's verdicts do.
type VerdictPlan struct {
	// Into is the claim that the new one folds into, if any.
	Into     *Claim
	Replaces []Neighbour
	// Contradictions are opened against Into if that is set, and else against the new claim.
	Contradictions []Contradiction
}

// PlanVerdicts does for verdicts what PlanWrite does for equal words and
// definite contradictions, and no more: a verdict is only an agent's word.
func (d *Directory) PlanVerdicts(w Writer, c *Claim, judged []Judged, now time.Time) (plan VerdictPlan) {
	var contradicted []Neighbour
	for _, j := range judged {
		if j.Verdict == RelationContradicts && d.StateAt(j.Claim, now).Live() {
			j.Relation = match.Definite
			contradicted = append(contradicted, j.Neighbour)
		}
	}
	for _, j := range judged {
		if j.Verdict == RelationSame && !j.Differs() && !hidesConflict(c, j.Claim, contradicted) && (plan.Into == nil || foldsBetter(j.Claim, plan.Into)) {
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
func hidesConflict(c, into *Claim, contradicted []Neighbour) bool {
	return !into.State.Refuted() && slices.ContainsFunc(c.Disputes, func(d Dispute) bool {
		return d.Rival != into.ID && !into.DisputesWith(d.Rival) && !slices.ContainsFunc(contradicted, func(n Neighbour) bool { return n.ID == d.Rival })
	})
}

// foldsBetter prefers a refuted claim, then the more trusted, then the older.
func foldsBetter(a, b *Claim) bool {
	switch {
	case a.State.Refuted() != b.State.Refuted():
		return a.State.Refuted()
	case a.State != b.State:
		return precedence(a.State) > precedence(b.State)
	}
	return a.Seq < b.Seq
}

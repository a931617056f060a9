package review

import (
	"slices"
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

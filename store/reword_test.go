package store_test

import (
	"testing"

	"hearsay/review"
	"hearsay/store"
)

func TestARewordingLeavesNothingOfTheOldValue(t *testing.T) {
	w := newWorld(t)
	d := observed("staging db", "port", "6432")
	d.Why, d.AppliesTo = "PgBouncer sits in front", "staging only"
	d.Evidence = append(d.Evidence, review.Evidence{Command: "hostname", Output: "staging-db"})
	id := w.Ann.Begin("a", billing).Write(d).ID
	w.Bob.Begin("b", billing).Write(d)
	next := w.Owner.Decide(id, review.DecisionInput{
		Action: review.ActionReword, Text: "The port of staging db is 7432", Edits: review.Edits{Why: new(""), Value: new("6432")},
	}).Next

	c := w.Claim(next)
	equal(t, "words", []string{c.Value, c.Why, c.AppliesTo}, []string{"7432", "", "staging only"})
	equal(t, "evidence", c.Evidence, d.Evidence[1:])
	equal(t, "confirmations of the old value", c.Independent, 0)
	s := w.Cat.Begin("c", billing)
	omits(t, s.Recall("staging port").Context, "6432")
	equal(t, "writing the old value again", s.Write(d).Outcome, review.OutcomeConflict)
}

func TestAnImportedRuleIsPushedOnceItsFileNoLongerSaysIt(t *testing.T) {
	w := newWorld(t)
	importer := w.Ann.Begin("a", billing)
	id := importLines(importer, "AGENTS.md", "Prefer named exports in TypeScript modules").Claims[0]
	pushed := func(key string) int {
		return len(w.Bob.Begin(key, billing).Ask(store.Recall{Query: "named exports in TypeScript modules", Trigger: review.TriggerPrompt}).Claims)
	}
	equal(t, "pushed while the file says it", pushed("b1"), 0)
	const reworded = "Use named exports in TypeScript modules, apart from pages"
	w.Owner.Decide(id, review.DecisionInput{Action: review.ActionReword, Text: reworded})
	equal(t, "pushed once reworded", pushed("b2"), 1)
	importLines(importer, "AGENTS.md", reworded)
	equal(t, "pushed once the file has the new words", pushed("b3"), 0)
}

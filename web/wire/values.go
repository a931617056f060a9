package wire

import (
	"reflect"

	"hearsay/review"
	"hearsay/review/checkrun"
)

var enumerations = []any{
	review.Kinds, review.States, review.Signals, review.Triggers, review.ModelStates, review.Relations,
	[]review.Scope{review.ScopePrivate, review.ScopeNone, review.ScopeRepo, review.ScopeTeam, review.ScopeOrg},
	[]review.FlagName{review.Held, review.Disputed, review.Suspect, review.PremiseChanged, review.Stale},
	[]review.Outcome{review.OutcomeCreated, review.OutcomeConflict, review.OutcomeSuperseded, review.OutcomeConfirmed, review.OutcomeRefuted, review.OutcomeRecorded},
	[]review.NoticeKind{review.NoticeRetraction, review.NoticeReinstatement, review.NoticeSuperseded},
	[]review.Start{review.StartFresh, review.StartResume, review.StartFork, review.StartCompact},
	[]review.Ancestry{review.AncestryClean, review.AncestryChild, review.AncestryUnknown},
	[]review.CheckType{review.CheckExists, review.CheckAbsent, review.CheckContains, review.CheckLacks},
	[]checkrun.ProbeKind{checkrun.ProbeCheck, checkrun.ProbeAnchor, checkrun.ProbeSource},
	[]checkrun.Result{checkrun.Passed, checkrun.Drifted, checkrun.Failed, checkrun.Skipped},
}

// Values lists what a field of this type may hold, or nothing if it may hold any value.
func Values(t reflect.Type) (values []any) {
	for _, enumeration := range enumerations {
		if list := reflect.ValueOf(enumeration); list.Type().Elem() == t {
			for _, value := range list.Seq2() {
				values = append(values, value.String())
			}
		}
	}
	return values
}

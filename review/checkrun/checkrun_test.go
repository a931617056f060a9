package checkrun

import (
	"testing"

	"hearsay/review"
)

func TestASkippedProbeClearsNothing(t *testing.T) {
	c := &review.Claim{Words: review.Words{Grounds: review.Grounds{Checks: []review.Check{{}}, Evidence: []review.Evidence{{URL: "https://example.com", Quote: "x"}}}}}
	var last *Run
	for i, step := range []struct {
		source Result
		stale  bool
	}{{Skipped, false}, {Failed, true}, {Skipped, true}, {Skipped, true}, {Passed, false}} {
		findings, next, err := Settle(c, "findings", []Finding{{Probe{ProbeCheck, 0}, Passed}, {Probe{ProbeSource, 0}, step.source}}, last)
		if c.Standing, last = next, (&Run{Findings: findings}); err != nil || c.Has(review.Stale) != step.stale {
			t.Fatalf("run %d: stale is %v: %v", i, c.Has(review.Stale), err)
		}
	}
	for _, bad := range []Finding{{Probe{ProbeCheck, 1}, Passed}, {Probe{ProbeCheck, 0}, Drifted}, {Probe{"command", 0}, Passed}} {
		if _, _, err := Settle(c, "findings", []Finding{bad}, nil); review.CodeOf(err) != review.Invalid {
			t.Errorf("%+v: %v", bad, err)
		}
	}
}

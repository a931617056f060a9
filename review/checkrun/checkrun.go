// Package checkrun settles what a test of a claim against its repository found.
package checkrun

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hearsay/review"
)

// ProbeKind is one of the three ways in which a claim is tested against a repository.
type ProbeKind string

// The kinds of probe.
const (
	ProbeAnchor ProbeKind = "anchor"
	ProbeCheck  ProbeKind = "check"
	ProbeSource ProbeKind = "source"
)

// Probe names one test of a claim by its place in anchors, checks or evidence.
type Probe struct {
	Kind  ProbeKind `json:"kind"`
	Index int       `json:"index" optional:"true" jsonschema:"The place in checks, anchors or evidence, from 0."`
}

// Result is how a probe came out.
type Result string

// The results. Only an anchor can be Drifted, which casts doubt and is no failure.
const (
	Passed  Result = "passed"
	Drifted Result = "changed"
	Failed  Result = "failed"
	Skipped Result = "skipped"
)

// Finding is a probe with its result.
type Finding struct {
	Probe
	Result Result `json:"result" jsonschema:"Only an anchor can be changed."`
}

// Run is one run of a claim's probes on one commit.
type Run struct {
	Commit string
	// Dirty is set when the working tree differed from the commit.
	Dirty    bool
	At       time.Time
	Findings []Finding
}

// Probes lists what can be tested.
func Probes(g *review.Grounds) []Probe {
	var probes []Probe
	for i := range g.Checks {
		probes = append(probes, Probe{ProbeCheck, i})
	}
	for i := range g.Anchors {
		probes = append(probes, Probe{ProbeAnchor, i})
	}
	for i, e := range g.Evidence {
		if e.Sourced() {
			probes = append(probes, Probe{ProbeSource, i})
		}
	}
	return probes
}

// Of returns a probe's result. Without a run, everything was skipped.
func (k *Run) Of(p Probe) Result {
	if k != nil {
		if i := slices.IndexFunc(k.Findings, func(f Finding) bool { return f.Probe == p }); i >= 0 {
			return k.Findings[i].Result
		}
	}
	return Skipped
}

// Count counts the probes of a kind that had a result.
func (k *Run) Count(kind ProbeKind, result Result) (n int) {
	if k == nil {
		return 0
	}
	for _, f := range k.Findings {
		if f.Kind == kind && f.Result == result {
			n++
		}
	}
	return n
}

// Any reports whether some probe had the result.
func (k *Run) Any(result Result) bool {
	return k != nil && slices.ContainsFunc(k.Findings, func(f Finding) bool { return f.Result == result })
}

// Place names what was tested.
func (k *Run) Place() string {
	commit := cmp.Or(review.ClipBytes(k.Commit, 12), "(none yet)")
	if k.Dirty {
		return commit + " with uncommitted changes"
	}
	return commit
}

// Settle settles what a run found about a claim: one finding for each probe,
// and the standing that follows. A probe that could not be run this time keeps
// an earlier failure, so that an unreachable source clears nothing.
func Settle(c *review.Claim, field string, reported []Finding, last *Run) ([]Finding, review.Standing, error) {
	probes := Probes(&c.Grounds)
	for i, f := range reported {
		at := fmt.Sprintf("%s[%d]", field, i)
		allowed := []Result{Passed, Failed, Skipped}
		if f.Kind == ProbeAnchor {
			allowed = append(allowed, Drifted)
		}
		if !slices.Contains(probes, f.Probe) || slices.ContainsFunc(reported[:i], func(o Finding) bool { return o.Probe == f.Probe }) {
			return nil, review.Standing{}, review.BadField(at, "%s names no test of claim %s, or names it twice.", at, c.ID).
				Try("Give kind as check, anchor or source, and index as its place in the claim's list, from 0.")
		}
		if err := review.OneOf(at+".result", f.Result, allowed); err != nil {
			return nil, review.Standing{}, err
		}
	}
	run, settled := &Run{Findings: reported}, &Run{}
	for _, p := range probes {
		result := run.Of(p)
		if result == Skipped && last.Of(p) == Failed {
			result = Failed
		}
		settled.Findings = append(settled.Findings, Finding{p, result})
	}
	s := c.Standing
	switch {
	case run.Any(Failed):
		s.Raise(review.Flag{Name: review.Stale})
	// A new wording inherits the flag without the record of what failed.
	case !settled.Any(Failed) && (last.Any(Failed) || !settled.Any(Skipped)):
		s.Clear(review.Stale)
	}
	return settled.Findings, s, nil
}

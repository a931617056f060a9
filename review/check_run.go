package review

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"hearsay/review/match"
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

// CheckRun is one run of a claim's probes on one commit.
type CheckRun struct {
	Commit string
	// Dirty is set when the working tree differed from the commit.
	Dirty    bool
	At       time.Time
	Findings []Finding
}

// Sourced reports whether the evidence is a quote that says where it stands.
func (e Evidence) Sourced() bool { return e.Quote != "" && e.Path+e.URL != "" }

// Probes lists what can be tested.
func (g *Grounds) Probes() []Probe {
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
func (k *CheckRun) Of(p Probe) Result {
	if k != nil {
		if i := slices.IndexFunc(k.Findings, func(f Finding) bool { return f.Probe == p }); i >= 0 {
			return k.Findings[i].Result
		}
	}
	return Skipped
}

// Count counts the probes of a kind that had a result.
func (k *CheckRun) Count(kind ProbeKind, result Result) (n int) {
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
func (k *CheckRun) Any(result Result) bool {
	return k != nil && slices.ContainsFunc(k.Findings, func(f Finding) bool { return f.Result == result })
}

// Place names what was tested.
func (k *CheckRun) Place() string {
	commit := cmp.Or(ClipBytes(k.Commit, 12), "(none yet)")
	if k.Dirty {
		return commit + " with uncommitted changes"
	}
	return commit
}

// CleanCommit checks the hash of a commit.
func CleanCommit(field string, sha *string) error { return cleanCommit(field, sha) }

// Examined settles what a run found about a claim: one finding for each probe,
// and the standing that follows. A probe that could not be run this time keeps
// an earlier failure, so that an unreachable source clears nothing.
func (c *Claim) Examined(field string, reported []Finding, last *CheckRun) ([]Finding, Standing, error) {
	probes := c.Probes()
	for i, f := range reported {
		at := fmt.Sprintf("%s[%d]", field, i)
		allowed := []Result{Passed, Failed, Skipped}
		if f.Kind == ProbeAnchor {
			allowed = append(allowed, Drifted)
		}
		if !slices.Contains(probes, f.Probe) || slices.ContainsFunc(reported[:i], func(o Finding) bool { return o.Probe == f.Probe }) {
			return nil, Standing{}, BadField(at, "%s names no test of claim %s, or names it twice.", at, c.ID).
				Try("Give kind as check, anchor or source, and index as its place in the claim's list, from 0.")
		}
		if err := OneOf(at+".result", f.Result, allowed); err != nil {
			return nil, Standing{}, err
		}
	}
	run, settled := &CheckRun{Findings: reported}, &CheckRun{}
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
		s.Raise(Flag{Name: Stale})
	// A new wording inherits the flag without the record of what failed.
	case !settled.Any(Failed) && (last.Any(Failed) || !settled.Any(Skipped)):
		s.Clear(Stale)
	}
	return settled.Findings, s, nil
}

// LineHash identifies a line of an instruction file without holding its words.
func LineHash(text string, paths []string) string {
	sum := sha256.Sum256([]byte(match.Compact(text) + "\n" + fmt.Sprint(paths)))
	return hex.EncodeToString(sum[:])
}

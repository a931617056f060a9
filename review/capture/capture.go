// Package capture finds the moments of a session at which something was
// learned: a failure that was overcome, and a person's correction. It does no
// I/O, so a hook can feed it one step at a time and a transcript all at once.
package capture

import (
	"path/filepath"
	"slices"
	"strings"

	"hearsay/review/failure"
	"hearsay/review/redact"
	"hearsay/review/shell"
)

const (
	maxOpen = 8
	// maxSteps is how long a failure waits for its job to pass.
	maxSteps = 100
	// maxRerunSteps is how soon after a fix the command that failed is run again.
	maxRerunSteps   = 5
	maxFixes        = 5
	maxKnown        = 30
	maxCommandBytes = 500
)

// EditPrefix starts a step of a finding that is an edit, and no command. The file's path follows it.
const EditPrefix = "edit "

// Step is one thing that happened. Exactly one of Command, Edited and Prompt is set.
type Step struct {
	// Command ended with Status and printed Output, as the harness reported them.
	Command, Output string
	Status          failure.Status
	// Edited is the path of a file that a tool changed.
	Edited string
	// Prompt is what a person typed.
	Prompt string

	// Explained is set on a failure for which the agent was given a claim.
	Explained bool
	// ID, if set, is the caller's name for a failure. It comes back in Result.Ended.
	ID string
}

// Kind is the kind of a finding.
type Kind string

// The kinds of finding.
const (
	Recovery   Kind = "recovery"
	Correction Kind = "correction"
)

// Finding is a moment that is worth a question. Its text is redacted.
type Finding struct {
	Kind Kind `json:"kind"`
	// Failed printed Error. After Fixes, which are commands and edited settings, Passed succeeded.
	Failed string   `json:"failed,omitempty"`
	Error  string   `json:"error,omitempty"`
	Fixes  []string `json:"fixes,omitempty"`
	Passed string   `json:"passed,omitempty"`
	// Prompt is the correction, and After the last that the agent did before it.
	Prompt string `json:"prompt,omitempty"`
	After  string `json:"after,omitempty"`
}

// Replaces reports whether f is a revision of the earlier finding.
func (f Finding) Replaces(earlier Finding) bool {
	return f.Kind == earlier.Kind && f.Error == earlier.Error
}

// Ended is a failure whose job has passed, so many commands and edits later.
type Ended struct {
	ID    string `json:"id"`
	Steps int    `json:"steps"`
}

// Result is what one step brought about.
type Result struct {
	// Finding is nil for most steps.
	Finding *Finding
	// Revised replaces the session's finding with the same error: the command that failed has passed
	// unchanged, so what had seemed another way to run it was a fix.
	Revised *Finding
	// Ended lists the failures with an ID that are over, worth a question or not.
	Ended []Ended
}

// Tracker follows one session. Its zero value is ready, and it can be kept as JSON.
type Tracker struct {
	Steps int       `json:"steps,omitempty"`
	Open  []failing `json:"open,omitempty"`
	// Last is the latest step, and Edit the latest edit since a prompt.
	Last string `json:"last,omitempty"`
	Edit string `json:"edit,omitempty"`
	// Varied is the latest recovery, if it passed in another way than it failed.
	Varied *failing `json:"varied,omitempty"`
	// Known lists the errors and corrections that were found or explained, so that none is found twice.
	Known []failure.Signature `json:"known,omitempty"`
}

// failing is a job that has failed and not passed since.
type failing struct {
	Job     job    `json:"job"`
	Command string `json:"command"`
	Error   string `json:"error"`
	// Beside lists the other commands of the line that failed, which therefore fixed nothing.
	Beside    []string `json:"beside,omitempty"`
	Fixes     []string `json:"fixes,omitempty"`
	Explained bool     `json:"explained,omitempty"`
	// Recoded is set once code was edited, which may be all that it took.
	Recoded bool `json:"recoded,omitempty"`
	// Since is the step of the first failure. In Hits, Steps is the step of each.
	Since int     `json:"since"`
	Hits  []Ended `json:"hits,omitempty"`
}

// Find returns the findings of a whole session, in order.
func Find(steps []Step) (found []Finding) {
	var t Tracker
	for _, step := range steps {
		r := t.Add(step)
		for i := range found {
			if r.Revised != nil && r.Revised.Replaces(found[i]) {
				found[i] = *r.Revised
			}
		}
		if r.Finding != nil {
			found = append(found, *r.Finding)
		}
	}
	return found
}

// Add takes the session's next step.
func (t *Tracker) Add(s Step) Result {
	if s.Prompt != "" {
		return t.prompted(s.Prompt)
	}
	if s.Edited != "" {
		t.Steps++
		t.edited(s.Edited)
		t.Last = t.Edit
		return Result{}
	}
	line, _ := shell.Parse(s.Command) // A line that does not parse is a step, and no job.
	status, lines := failure.Read(line, s.Output, s.Status)
	if status == failure.NotRun {
		return Result{}
	}
	t.Steps++
	t.Last = shorten(line.Text)
	t.Open = slices.DeleteFunc(t.Open, func(f failing) bool { return t.Steps-f.Since > maxSteps })
	if status == failure.Failed {
		t.failed(line, lines, s)
		return Result{}
	}
	return t.passed(line)
}

func (t *Tracker) edited(path string) {
	if t.Edit = EditPrefix + shorten(path); isSetting(path) {
		t.fixed(t.Edit)
		return
	}
	for i := range t.Open {
		t.Open[i].Recoded = true
	}
}

func (t *Tracker) fixed(fix string) {
	for i := range t.Open {
		t.Open[i].add(fix)
	}
	if t.Varied != nil {
		t.Varied.add(fix)
	}
}

func (f *failing) add(fix string) {
	if !slices.Contains(f.Beside, fix) && !slices.Contains(f.Fixes, fix) {
		f.Fixes = last(append(f.Fixes, fix), maxFixes)
	}
}

func (t *Tracker) failed(line shell.Line, lines string, s Step) {
	work := slices.DeleteFunc(slices.Clone(line.Commands), func(c shell.Command) bool { return c.Reads() || c.Edits() != nil })
	if len(work) == 0 {
		return
	}
	// The last command is what the line was for.
	goal := jobOf(work[len(work)-1])
	if goal.Dir = dirOf(line); t.Varied != nil && t.Varied.Job.same(goal) {
		t.Varied = nil
	}
	i := slices.IndexFunc(t.Open, func(f failing) bool { return f.Job.same(goal) })
	if i < 0 {
		t.Open = last(append(t.Open, failing{Job: goal, Command: t.Last, Error: lines, Since: t.Steps}), maxOpen)
		i = len(t.Open) - 1
		for _, c := range last(work, maxFixes) {
			t.Open[i].Beside = append(t.Open[i].Beside, shorten(c.String()))
		}
	}
	f := &t.Open[i]
	// Editing the code got past the first error, so whatever else it takes is for this one.
	if len(f.Fixes) == 0 && !f.Job.changedTo(goal) && failure.Parse(f.Error).Signature != failure.Parse(lines).Signature {
		f.Command, f.Error, f.Explained = t.Last, lines, false
	}
	f.Explained = f.Explained || s.Explained
	if s.ID != "" && !slices.ContainsFunc(f.Hits, func(h Ended) bool { return h.ID == s.ID }) {
		f.Hits = last(append(f.Hits, Ended{s.ID, t.Steps}), maxFixes)
	}
}

func (t *Tracker) passed(line shell.Line) (r Result) {
	for _, c := range line.Commands {
		for _, path := range c.Edits() {
			t.edited(path)
		}
		if c.Reads() && !strings.HasPrefix(c.String(), "go env -w") || c.Edits() != nil {
			continue
		}
		j := jobOf(c)
		j.Dir = dirOf(line)
		if f := t.Varied; f != nil && t.Steps-f.Since <= maxRerunSteps && f.Job.same(j) && !f.Job.changedTo(j) {
			r.Revised, t.Varied = f.finding(t.Last), nil
		}
		if i := slices.IndexFunc(t.Open, func(f failing) bool { return f.endedBy(j) }); i >= 0 {
			f := t.Open[i]
			t.Open = slices.Delete(t.Open, i, i+1)
			for _, hit := range f.Hits {
				r.Ended = append(r.Ended, Ended{hit.ID, t.Steps - hit.Steps})
			}
			if f.tookMoreThanCode(j) && t.learn(failure.Parse(f.Error).Signature) && !f.Explained {
				if r.Finding = f.finding(t.Last); f.Job.same(j) && f.Job.changedTo(j) {
					f.Since, f.Hits, t.Varied = t.Steps, nil, &f
					f.add(shorten(c.String()))
				}
			}
		}
		if !j.changesNothing() {
			t.fixed(shorten(c.String()))
		}
	}
	return r
}

func (f *failing) finding(passed string) *Finding {
	return &Finding{Kind: Recovery, Failed: f.Command, Error: f.Error, Fixes: slices.Clone(f.Fixes), Passed: passed}
}

// dirOf returns the subfolder that a line starts by changing to, or "".
func dirOf(line shell.Line) string {
	if c := line.Commands[0]; c.Program() == "cd" && len(c.Words) == 2 && filepath.IsLocal(c.Words[1].Text) && !strings.ContainsAny(c.Words[1].Text, "$~") {
		return shorten(filepath.Clean(c.Words[1].Text))
	}
	return ""
}

// learn reports whether an error is new to the session.
func (t *Tracker) learn(signature failure.Signature) bool {
	if signature == "" || slices.Contains(t.Known, signature) {
		return false
	}
	t.Known = last(append(t.Known, signature), maxKnown)
	return true
}

func last[T any](list []T, n int) []T { return list[max(0, len(list)-n):] }

// shorten redacts a margin past the cut, so that the cut cannot leave half a secret.
func shorten(text string) string {
	text = redact.Text(text[:min(len(text), 8*maxCommandBytes)])
	return strings.ToValidUTF8(text[:min(len(text), maxCommandBytes)], "")
}

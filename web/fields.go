package web

import (
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"hearsay/review"
	"hearsay/review/readmodel"
)

// readDecision reads the fields of a decision. With an error, it still holds
// every field that could be read.
func readDecision(form url.Values) (review.DecisionInput, error) {
	get := func(name string) string { return strings.TrimSpace(form.Get(name)) }
	v := review.DecisionInput{
		Action: review.Action(get("action")), Version: number[int](get("version")), Reason: get("reason"),
		Scope: review.Scope(get("scope")), Owner: get("owner"), NoExpiry: get("no_expiry") != "",
		Correction: get("correction"), CorrectionValue: get("correction_value"), Text: get("text"), Edits: readEdits(form),
		Confirmation:   number[review.Seq](get("confirmation")),
		KeepCorrection: get("keep_correction") != "", Other: review.ClaimID(get("other")),
	}
	for _, id := range form["also"] {
		v.Also = append(v.Also, review.ClaimID(id))
	}
	// These share the form with approving, and are no part of another decision.
	switch v.Action {
	case review.ActionReject, review.ActionDismiss, review.ActionKeep, review.ActionRelease, review.ActionSplit:
		return v, nil
	default:
	}
	// A form that shows the bounds says so, since boxes that are off send nothing.
	if form.Has("bounds") || form.Has("paths") || form.Has("except_paths") || form.Has("groups") || form.Has("repos") {
		v.Bounds = &review.Bounds{Paths: split(get("paths"), "\n"), ExceptPaths: split(get("except_paths"), "\n"), Groups: form["groups"]}
		for _, repo := range form["repos"] {
			v.Bounds.Repos = append(v.Bounds.Repos, number[review.RepoID](repo))
		}
	}
	if form.Has("pin") || form.Has("bounds") && form.Has("form_name") {
		v.Pin = new(get("pin") != "")
	}
	if form.Has("guards") || form.Has("guards_shown") {
		v.Guards = new(get("guards") == "on")
	}
	var err error
	v.ExpiresAt, err = readDate("expires_on", get("expires_on"))
	return v, err
}

// readEdits reads a rewording. A field that the form did not send stays as it was.
func readEdits(form url.Values) review.Edits {
	text := func(name string) *string {
		if !form.Has(name) {
			return nil
		}
		return new(strings.TrimSpace(form.Get(name)))
	}
	var cues *[]string
	if form.Has("cues") {
		cues = new(split(form.Get("cues"), "\n"))
	}
	var guards *[]review.Guard
	if form.Has("guard_patterns") {
		guards = new(readGuards(form.Get("guard_patterns")))
	}
	positions := func(name string) (all []int) {
		for _, value := range form[name] {
			all = append(all, number[int](value)-1)
		}
		return all
	}
	return review.Edits{
		Why: text("why"), Subject: text("subject"), Property: text("property"), Value: text("value"),
		AppliesTo: text("applies_to"), Except: text("except"), RevalidateAfter: text("revalidate_after"), Cues: cues, Guards: guards,
		DropEvidence: positions("drop_evidence"), DropAnchors: positions("drop_anchor"), DropChecks: positions("drop_check"),
	}
}

func readGuards(text string) (guards []review.Guard) {
	for _, line := range split(text, "\n") {
		guards = append(guards, review.ParseGuard(line))
	}
	return guards
}

// scopeFields keeps what describes an audience, so that a link cannot put words
// into the reviewer's reason.
func scopeFields(query url.Values) url.Values {
	fields := maps.Clone(query)
	maps.DeleteFunc(fields, func(name string, _ []string) bool {
		return !slices.Contains([]string{"scope", "bounds", "paths", "except_paths", "groups", "repos", "pin"}, name)
	})
	return fields
}

// readSide reads the paths that a conflict's form gives one side.
func readSide(form url.Values, suffix string, side *readmodel.Row) *review.Bounds {
	if side == nil || !form.Has("paths"+suffix) && !form.Has("except_paths"+suffix) {
		return nil
	}
	bounds := side.Bounds
	bounds.Paths, bounds.ExceptPaths = split(form.Get("paths"+suffix), "\n"), split(form.Get("except_paths"+suffix), "\n")
	return &bounds
}

// split returns the parts of a list that are not blank.
func split(text, separator string) []string {
	var parts []string
	for part := range strings.SplitSeq(text, separator) {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// readDate returns the last second of a day in UTC, or zero for no date.
func readDate(field, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	day, err := time.Parse(time.DateOnly, text)
	if err != nil || day.Year() < 1971 || day.Year() > 9000 {
		return time.Time{}, review.BadField(field, "%q is not a date.", review.Clip(text, 40)).Try("Write it as year, month and day, like 2030-06-30.")
	}
	return day.Add(24*time.Hour - time.Second), nil
}

// readMoment reads a time, in UTC unless it names a zone, or zero for none.
func readMoment(field, text string) (time.Time, error) {
	for _, layout := range []string{"", "2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339, "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			if text == "" {
				return time.Time{}, nil
			}
			return t, nil
		}
	}
	return time.Time{}, review.BadField(field, "%q is not a time.", review.Clip(text, 40)).Try("Write it like 2030-06-30 14:00.")
}

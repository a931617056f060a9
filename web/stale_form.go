package web

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/views"
)

// refreshScope brings a decision form up to date with a claim that changed while
// it was open. The form is drawn again with the new version, so a field that
// someone else has set since must show their value, or a retry would undo it.
// What was typed into the other fields stays.
func (r *request) refreshScope(d *readmodel.ClaimDetail) {
	seen := number[int](r.field("version"))
	if r.Form.Name != views.FormOf(review.ActionApprove) || !r.posted() || seen == d.Version {
		return
	}
	var before url.Values
	if i := slices.IndexFunc(d.History.Rows, func(e review.Event) bool { return e.Version <= seen && e.After != nil }); i >= 0 {
		shown := *d.Claim
		shown.Standing = *d.History.Rows[i].After
		before = views.ScopeValues(&shown)
	}
	form, now := maps.Clone(r.Form.Values), views.ScopeValues(d.Claim)
	var replaced []string
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if before != nil && slices.Equal(before[name], now[name]) || name != "scope" && !form.Has("bounds") {
			continue
		}
		if typed := strings.TrimSpace(form.Get(name)); strings.HasSuffix(name, "paths") && typed != "" && typed != before.Get(name) && typed != now.Get(name) {
			replaced = append(replaced, split(typed, "\n")...)
		}
		form[name] = now[name]
	}
	if r.Form.Values = form; r.Form.Err != nil && len(replaced) > 0 {
		refusal := *r.Form.Err
		refusal.Remedy += " The form now has their paths; you had typed " + strings.Join(replaced, ", ") + "."
		r.Form.Err = &refusal
	}
}

// refreshSides is refreshScope for a conflict's form: a side that has changed
// shows its paths as they are now.
func (r *request) refreshSides(d *readmodel.Dispute) {
	for i, suffix := range []string{"_a", "_b"} {
		if d != nil && number[int](r.field("version"+suffix)) != d.Versions[i] {
			r.form.Del("paths" + suffix)
			r.form.Del("except_paths" + suffix)
		}
	}
}

// once refuses a form that has made a token or a link before, as when its
// answer is reloaded. Each drawing of such a form has a nonce of its own.
func (s *Server) once(r *request, made string) error {
	if r.field("nonce") == "" {
		return nil
	}
	first, err := s.store.Accounts.MarkFormSent(r.ctx, r.c.Request().URL.Path+"?"+r.form.Encode())
	if err == nil && !first {
		err = review.Refuse(review.Changed, "This form was sent before, so no second %s was made.", made).
			Try("The first cannot be shown again. If you did not copy it, make another here.")
	}
	return err
}

package store_test

import (
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/storetest"
)

// The defaults are seeded and quick. For a long, fresh run:
//
//	go test ./store -run RandomHistories -rapid.seed=0 -rapid.checks=2000
func TestRandomHistories(t *testing.T) {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "17", "rapid.checks": "25", "rapid.steps": "80", "rapid.nofailfile": "true"} {
		if !given[name] {
			equal(t, name, flag.Set(name, value), nil)
		}
	}
	t.Parallel()
	rapid.Check(t, func(rt *rapid.T) {
		h := newHistory(oneCase{t, rt}, rt)
		rt.Repeat(map[string]func(*rapid.T){
			"begin": h.begin, "begin another": h.begin, "end": h.end,
			"write": h.write, "write more": h.write, "write again": h.write, "contradict oneself": h.contradictOneself, "import": h.importFile,
			"recall": h.recall, "recall more": h.recall, "recall unattributed": h.recallUnattributed, "read": h.read, "confirm by id": h.confirmByID,
			"decide": h.decide, "reword": h.reword, "revoke and reinstate": h.revokeAndReinstate,
			"import again": h.importFile, "reinstate over a correction": h.reinstateOverCorrection, "report": h.report, "reorganise": h.reorganise,
			"write loosely": h.writeLoosely, "write loosely again": h.writeLoosely, "compare": h.compare, "split": h.split, "sweep": h.sweep,
			"":                  h.noteRefutations,
			"refresh the graph": func(t *rapid.T) { h.Store.RefreshGraph(h.T, pick(t, "size", 3, 1000, 1000)) },
		})
		h.checkLog()
		h.checkTraces()
		h.checkBlame()
	})
}

// oneCase makes the shared helpers fail, and clean up after, one rapid case.
type oneCase struct {
	testing.TB
	rt *rapid.T
}

func (c oneCase) Fatalf(format string, values ...any) { c.rt.Fatalf(format, values...) }
func (c oneCase) Cleanup(fn func())                   { c.rt.Cleanup(fn) }

type history struct {
	*storetest.World
	model
	open  []*storetest.Session
	blind map[string]bool
	// confirmed holds each session's confirmations, which count once.
	confirmed map[string][]review.ClaimID
	offers    []openOffer
	markers   int
	// files holds each instruction file as it was last imported.
	files map[string][]line
}

var subjects = []string{"apple", "birch", "cedar", "daisy"}

func newHistory(t testing.TB, rt *rapid.T) *history {
	h := &history{
		World: storetest.NewWorld(t), blind: map[string]bool{}, confirmed: map[string][]review.ClaimID{}, files: map[string][]line{},
		model: model{sessions: map[string]*modelSession{}, claims: map[review.ClaimID]*modelClaim{}, aliases: map[string]string{}},
	}
	h.state = func(id review.ClaimID) review.State { return h.Claim(id).State }
	h.Policy("breaker_limit", "3")
	// Corroboration follows from other flags, and is no part of a revocation.
	h.Policy("confirmations_needed", "100")
	// A repository may move to platform, where the owner still decides and Bob still works.
	h.Must(h.Store.Accounts.SetPolicy(t.Context(), review.Operator(), h.Platform, map[string]string{"breaker_limit": "3", "confirmations_needed": "100"}))
	h.Must(h.Store.Accounts.SetRole(t.Context(), review.Operator(), h.Platform, h.Owner.ID, review.RoleOwner))
	h.Must(h.Store.Accounts.SetRole(t.Context(), review.Operator(), h.Platform, h.Bob.ID, review.RoleMember))
	h.begin(rt)
	return h
}

func (h *history) same(what string, got, want any) {
	if !reflect.DeepEqual(got, want) {
		h.T.Fatalf("%s: the store has %+v, want %+v", what, got, want)
	}
}

func pick[T any](t *rapid.T, label string, from ...T) T {
	if len(from) == 0 {
		t.Skip("nothing to pick")
	}
	return from[rapid.IntRange(0, len(from)-1).Draw(t, label)]
}

func (h *history) session(t *rapid.T) (*storetest.Session, *modelSession) {
	s := pick(t, "session", h.open...)
	return s, h.sessions[s.Key]
}

func (h *history) marker() string {
	h.markers++
	return fmt.Sprintf("mark%dx", h.markers)
}

func (h *history) begin(t *rapid.T) {
	p := pick(t, "person", h.Ann, h.Bob, h.Cat)
	s := p.Unseen(fmt.Sprint("s", len(h.open)), pick(t, "repo", billing, billing, ledger))
	r := review.Registration{Start: review.StartFresh}
	var from []*modelSession
	switch pick(t, "ancestry", "fresh", "fresh", "fresh", "blind", "unknown", "fork") {
	case "blind":
		r.Blind, h.blind[s.Key] = true, true
	case "unknown":
		r.Start, from = review.StartResume, h.sessionsOf(p.ID)
	case "fork":
		if len(h.open) > 0 {
			parent, known := h.session(t)
			s.Person, r.Parent, from, h.blind[s.Key] = parent.Person, parent.Key, []*modelSession{known}, h.blind[parent.Key]
		}
	}
	h.open = append(h.open, s.Register(r))
	h.model.begin(s.Key, s.ID, s.Repo, r.Parent == "", from...)
}

func (h *history) end(t *rapid.T) {
	s, known := h.session(t)
	s.Register(review.Registration{Ended: true})
	known.ended = true
}

// saw gives the model each claim whose words are anywhere in a response.
func (h *history) saw(known *modelSession, answer store.Answer, shown ...store.Shown) (ids []review.ClaimID) {
	known.ended = false
	h.checkMarked(answer, shown)
	text := answer.Context
	for _, n := range answer.Notices {
		text += "\n\n" + n.Text
	}
	for _, s := range shown {
		if s.Claim != nil {
			text += "\n\nshown " + string(s.ID) + ": " + s.Claim.Text
		}
	}
	for _, id := range h.order {
		if strings.Contains(text, h.claims[id].marker) && (!h.sharesWords(id) || introduces(text, id)) {
			h.deliver(known, id)
			ids = append(ids, id)
		}
	}
	return ids
}

func (h *history) draft(t *rapid.T) (review.Draft, string) {
	subject, marker := pick(t, "subject", subjects...), h.marker()
	d := observed(subject, "colour", pick(t, "value", "red", "red", "blue"))
	d.Text = subject + " " + marker
	if pick(t, "mentions another", false, false, true) {
		d.Text += " after " + pick(t, "other", subjects...)
	}
	d.Kind, d.Scope = pick(t, "kind", review.Fact, review.Fact, review.Status), pick(t, "scope", review.ScopeRepo, review.ScopeTeam)
	return d, marker
}

func (h *history) write(t *rapid.T) {
	s, _ := h.session(t)
	d, marker := h.draft(t)
	if len(h.order) > 0 {
		switch id := pick(t, "claim", h.order...); pick(t, "link", "", "", "", "based on", "supersedes") {
		case "based on":
			d = basedOn(id, d)
		case "supersedes":
			d = superseding(id, d)
		}
	}
	h.submit(s, d, marker)
}

// contradictOneself is the write that comes closest to displacing a claim.
func (h *history) contradictOneself(t *rapid.T) {
	old := h.Claim(pick(t, "claim", h.order...))
	if old.State.Live() && pick(t, "approved first", true, false) {
		h.Owner.Do(review.ActionApprove, old.ID)
	}
	if old.Session == 0 {
		return // A reviewer wrote it.
	}
	key := h.Store.Column(h.T, `SELECT key FROM sessions WHERE id = ?`, old.Session)[0]
	marker := h.marker()
	d := observed(old.Subject, old.Property, fmt.Sprint("shade ", h.markers))
	d.Text = old.Subject + " " + marker
	h.submit(h.open[slices.IndexFunc(h.open, func(s *storetest.Session) bool { return s.Key == key })], d, marker)
}

func (h *history) submit(s *storetest.Session, d review.Draft, marker string) {
	known := h.sessions[s.Key]
	promoted := h.approved()
	before := len(h.steps)
	got, err := h.Store.Write(h.T.Context(), store.Write{Call: s.Call(), Draft: d, Compare: true})
	h.same("approved claims after an agent's write", h.approved(), promoted)
	if review.CodeOf(err) != review.Invalid {
		h.Must(err)
	}
	switch {
	case got.Outcome.Stored():
		h.add(got.ID, &modelClaim{marker: marker, family: h.Claim(got.ID).Family})
		h.record(step{session: known, wrote: got.ID})
		h.record(step{session: known, met: got.ID, own: true})
	case got.Outcome != "":
		h.restated(s, got)
	}
	if len(got.Related) > 0 {
		h.offers = append(h.offers, openOffer{s, got.ID, got.Related, before})
	}
	if ids := h.saw(known, got.Answer, append(got.Offered, got.Claim)...); h.blind[s.Key] && len(ids) > 0 {
		h.T.Fatalf("a blind session was shown %v", ids)
	}
}

func (h *history) restated(s *storetest.Session, got store.Written) {
	known := h.sessions[s.Key]
	clean := !h.exposed(s.Key, got.ID)
	// A blind session's second answer is an echo too, which the model leaves open.
	if !h.hasConfirmed(s.Key, got.ID) && (!h.blind[s.Key] || !clean) {
		h.same("independence of "+s.Key, got.Independent, clean)
	}
	h.confirmed[s.Key] = append(h.confirmed[s.Key], got.ID)
	h.record(step{session: known, met: got.ID, own: true, warned: got.Outcome == review.OutcomeRefuted})
}

func (h *history) ask(t *rapid.T, s *storetest.Session) store.Recalled {
	got := s.Ask(store.Recall{Query: pick(t, "subject", subjects...), Limit: pick(t, "limit", 1, 1, 10), MaxBytes: pick(t, "budget", 0, 0, 700)})
	h.checkNoRefutedStatement(s, got)
	return got
}

func (h *history) recall(t *rapid.T) {
	s, known := h.session(t)
	got := h.ask(t, s)
	h.saw(known, got.Answer, got.Claims...)
}

func (h *history) recallUnattributed(t *rapid.T) {
	p := pick(t, "person", h.Ann, h.Bob)
	got := h.ask(t, &storetest.Session{Person: p, Repo: billing, Unattributed: true})
	key := fmt.Sprint("unattributed ", p.ID)
	if h.sessions[key] == nil {
		h.model.begin(key, p.ID, billing, true, h.sessionsOf(p.ID)...)
	}
	for _, id := range h.saw(h.sessions[key], got.Answer, got.Claims...) {
		for _, known := range h.sessionsOf(p.ID) {
			if !known.ended {
				h.deliver(known, id)
			}
		}
	}
}

func (h *history) read(t *rapid.T) {
	s, known := h.session(t)
	shown, _, err := h.Store.Read(h.T.Context(), s.Call(), pick(t, "claim", h.order...))
	if review.CodeOf(err) != review.NotFound {
		h.Must(err)
	}
	h.saw(known, store.Answer{}, shown)
}

func (h *history) confirmByID(t *rapid.T) {
	s, known := h.session(t)
	got, err := h.Store.Feedback(h.T.Context(), store.Feedback{Call: s.Call(), Claim: pick(t, "claim", h.order...), Signal: review.SignalConfirm})
	if review.CodeOf(err) != review.NotFound {
		h.Must(err)
	}
	h.same("independence by id", got.Independent, false)
	if got.Outcome != "" {
		h.confirmed[s.Key] = append(h.confirmed[s.Key], got.ID)
		h.record(step{session: known, met: got.ID, own: true, warned: got.Outcome == review.OutcomeRefuted})
	}
	h.saw(known, got.Answer, got.Claim)
}

// decidable picks a claim on which the owner can take the action.
func (h *history) decidable(t *rapid.T, action review.Action) review.ClaimID {
	id := pick(t, "claim", h.order...)
	if !slices.Contains(h.Directory().Actions(h.Directory().Person(h.Owner.ID), h.Claim(id), h.Clock.Now()), action) {
		t.Skip("the action does not fit")
	}
	return id
}

func (h *history) decide(t *rapid.T) {
	action := pick(t, "action", review.ActionApprove, review.ActionApprove, review.ActionRevoke, review.ActionReject,
		review.ActionDismiss, review.ActionReinstate, review.ActionRelease, review.ActionKeep)
	h.Owner.Do(action, h.decidable(t, action))
}

func (h *history) reword(t *rapid.T) {
	id := h.decidable(t, review.ActionReword)
	marker := h.marker()
	next := h.Owner.Decide(id, review.DecisionInput{Action: review.ActionReword, Text: h.Claim(id).Subject + " " + marker}).Next
	h.add(next, &modelClaim{marker: marker, family: h.claims[id].family})
	h.record(step{wrote: next, reworded: id})
}

func (h *history) standings() map[review.ClaimID]string {
	all := map[review.ClaimID]string{}
	for _, id := range h.order {
		c := h.Claim(id)
		var marks []string
		for _, f := range c.Flags {
			marks = append(marks, fmt.Sprint(f))
		}
		slices.Sort(marks)
		all[id] = fmt.Sprint(c.State, c.Scope, c.Pinned, marks)
	}
	return all
}

func (h *history) revokeAndReinstate(t *rapid.T) {
	id := h.decidable(t, review.ActionRevoke)
	// Flags with another cause must survive.
	if other := pick(t, "another claim", h.order...); other != id && h.Claim(other).State.Live() {
		h.Owner.Do(review.ActionRevoke, other)
	}
	if h.state(id).Refuted() {
		return // It said the same as the other claim.
	}
	before, disputes := h.standings(), h.Claim(id).Disputes
	h.Owner.Do(review.ActionRevoke, id)
	h.Owner.Do(review.ActionReinstate, id)
	h.same("standings after revoking and reinstating", h.standings(), before)
	// Reinstating checks afresh, so it may find further conflicts.
	for _, d := range disputes {
		if !slices.Contains(h.Claim(id).Disputes, d) {
			h.T.Fatalf("conflict %+v did not come back", d)
		}
	}
}

// noteRefutations runs after every step, and tells the model when each claim was last refuted.
func (h *history) noteRefutations(*rapid.T) {
	h.noteFolds()
	for _, row := range h.Store.Column(h.T, `SELECT claim_id || ' ' || max(seq) FROM events WHERE entered IN ('rejected', 'revoked') GROUP BY claim_id`) {
		id, event, _ := strings.Cut(row, " ")
		if c := h.claims[review.ClaimID(id)]; c.event != event {
			c.event, c.refutedAt = event, len(h.steps)
		}
	}
}

func (h *history) checkLog() {
	var want []string
	for key, s := range h.sessions {
		for id := range s.delivered {
			want = append(want, key+" "+string(id))
		}
	}
	logged := h.Store.Column(h.T, `SELECT CASE WHEN unattributed THEN 'unattributed ' || person_id ELSE key END || ' ' || claim_id
		FROM deliveries JOIN sessions ON id = session_id WHERE is_first`)
	h.same("deliveries that were logged and not shown, and the reverse", [2][]string{missing(logged, want), missing(want, logged)}, [2][]string{{}, {}})
	h.same("first deliveries", len(logged), len(want))
}

func missing(all, from []string) []string {
	return slices.DeleteFunc(append([]string{}, all...), func(item string) bool { return slices.Contains(from, item) })
}

func (h *history) checkTraces() {
	for _, id := range h.order {
		traced, err := h.Store.Reports.Trace(h.T.Context(), h.Admin.ID, id)
		h.Must(err)
		sessions, claims := map[string]int{}, map[review.ClaimID]int{}
		for _, s := range traced.Sessions {
			sessions[modelKey(s.Key, s.Person)] = s.Hops
		}
		for _, c := range traced.Claims {
			claims[c.Claim] = c.Hops
		}
		usual, plain := h.Store.Traces(h.T, id)
		h.same("the trace from the graph", usual, plain)
		wantSessions, wantClaims := h.trace(h.Claim(id))
		h.same("sessions in the trace of "+h.claims[id].marker, sessions, wantSessions)
		h.same("claims in the trace of "+h.claims[id].marker, claims, wantClaims)
	}
}

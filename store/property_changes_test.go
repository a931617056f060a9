package store_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/storetest"
)

// line is a line of an instruction file.
type line struct {
	draft  review.Draft
	marker string
}

// importFile adds a line to a file, perhaps drops another, and imports it.
func (h *history) importFile(t *rapid.T) {
	s, known := h.session(t)
	path := pick(t, "file", "AGENTS.md", "docs/AGENTS.md")
	lines := h.files[s.Repo+path]
	if len(lines) > 0 && pick(t, "drop a line", true, false) {
		lines = lines[1:]
	}
	d, marker := h.draft(t)
	lines = append(slices.Clone(lines), line{d, marker})
	h.files[s.Repo+path] = lines
	im := store.Import{Call: s.Call(), Path: path}
	for _, l := range lines {
		im.Drafts = append(im.Drafts, l.draft)
	}
	got, err := h.Store.Import(h.T.Context(), im)
	h.Must(err)
	for i, id := range got.Claims {
		if h.claims[id] == nil {
			h.add(id, &modelClaim{marker: lines[i].marker, family: h.Claim(id).Family})
			h.record(step{session: known, met: id, own: true})
		}
	}
	// An outsider's copy of the file is not the one that members read.
	if dir := h.Directory(); dir.Keys[s.Repo].Has(dir.Person(s.ID)) {
		h.record(step{file: got.ID, lines: got.Claims, repo: s.Repo})
	}
	h.saw(known, got.Answer)
}

// sharesWords reports whether a line was stored twice, as by a member and by an outsider.
func (h *history) sharesWords(id review.ClaimID) bool {
	return slices.ContainsFunc(h.order, func(other review.ClaimID) bool { return other != id && h.claims[other].marker == h.claims[id].marker })
}

// introduces reports whether a text has the claim's words under its own heading or notice.
func introduces(text string, id review.ClaimID) bool {
	pattern := `shown ID|\[ID\] (UNREVIEWED|APPROVED)|\[ID\]: (.+\n)+\| (previously believed|before|it said): `
	return regexp.MustCompile(strings.ReplaceAll(pattern, "ID", string(id))).MatchString(text)
}

func (h *history) report(t *rapid.T) {
	s, known := h.session(t)
	id, signal := pick(t, "claim", h.order...), pick(t, "signal", review.SignalWrong, review.SignalOutdated)
	approved := h.approved()
	got, err := h.Store.Feedback(h.T.Context(), store.Feedback{Call: s.Call(), Claim: id, Signal: signal})
	if review.CodeOf(err) != review.NotFound {
		h.Must(err)
	}
	h.same("approved claims after a report", h.approved(), approved)
	h.saw(known, got.Answer)
}

func (h *history) approved() []string {
	return h.Store.Column(h.T, `SELECT id || scope FROM claims WHERE state = 'approved' ORDER BY seq`)
}

func (h *history) reinstateOverCorrection(t *rapid.T) {
	id := h.decidable(t, review.ActionRevoke)
	before, marker, keep := h.Claim(id), h.marker(), pick(t, "keep the correction", true, false)
	correction := revokeWith(h.World, id, before.Subject+" "+marker)
	h.add(correction, &modelClaim{marker: marker, family: correction})
	h.noteRefutations(t)
	h.recall(t)
	h.Owner.Decide(id, review.DecisionInput{Action: review.ActionReinstate, KeepCorrection: keep})

	h.same("the reinstated claim's state", h.state(id), before.State)
	h.same("whether the correction stands", h.state(correction).Live(), keep)
	paired := slices.ContainsFunc(h.Claim(id).Disputes, func(d review.Dispute) bool { return d.Rival == correction })
	h.same("whether the two conflict", paired, keep && before.State.Live())
	h.recall(t)
}

// reorganise moves a repository, merges it into the other, or removes or readmits a member.
func (h *history) reorganise(t *rapid.T) {
	ctx, by := h.T.Context(), review.Operator()
	switch pick(t, "change", "move", "move", "membership", "membership", "alias") {
	case "move":
		h.Must(second(h.Store.Repos.Add(ctx, by, ledger, pick(t, "team", h.Payments, h.Platform), "")))
	case "membership":
		h.Must(h.Store.Accounts.SetRole(ctx, by, h.Payments, pick(t, "person", h.Ann, h.Cat).ID, pick(t, "role", "", review.RoleMember)))
	case "alias":
		h.Must(h.Store.Repos.AddAlias(ctx, by, h.Directory().Keys[billing].ID, ledger))
		h.aliases[ledger] = billing
	}
}

// checkMarked fails if a response has a refuted claim's words other than as what was once believed.
func (h *history) checkMarked(answer store.Answer, shown []store.Shown) {
	for _, s := range shown {
		if s.Claim != nil {
			h.same("the state shown for "+string(s.ID), s.State, h.state(s.ID))
		}
	}
	for text := range strings.Lines(answer.Context) {
		if id, _, heading := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(text, "Correction: "), "Now: "), "] "); heading && strings.HasPrefix(id, "[") {
			h.same("whether "+id[1:]+", printed as standing, is live", h.state(review.ClaimID(id[1:])).Live(), true)
		}
	}
}

// checkNoRefutedStatement fails if a recall gives, with no flag, another's claim
// that says what a reviewer refuted in that repository. A reviewer's later word on it counts.
func (h *history) checkNoRefutedStatement(s *storetest.Session, got store.Recalled) {
	for _, shown := range got.Claims {
		c := shown.Claim
		if c.Author == s.ID || c.Reviewed || c.Value == "" || len(shown.Flags) > 0 {
			continue
		}
		refuted := h.Store.Column(h.T, `SELECT id FROM claims WHERE state IN ('rejected', 'revoked') AND scope IN ('repo', 'team')
			AND repo_id = ? AND subject = ? AND property = ? AND value = ?
			AND NOT EXISTS (SELECT 1 FROM events WHERE claim_id = claims.id AND kind = 'retracted')`,
			h.Directory().Keys[s.Repo].ID, c.Subject, c.Property, c.Value)
		if len(refuted) > 0 {
			h.T.Fatalf("%s was given %s unmarked, though %v says the same and is refuted:\n%s", s.Key, c.ID, refuted, got.Context)
		}
	}
}

// checkBlame fails if a person's page lists a session that never had the claim as standing.
func (h *history) checkBlame() {
	for _, p := range []*storetest.Person{h.Ann, h.Bob, h.Cat} {
		for id, keys := range misledOn(p) {
			believers, _ := h.replay(h.family(id), false, func(_ int, s step) bool { return !s.warned && !s.guessed })
			for _, key := range keys {
				h.same(key+", listed as misled by "+h.claims[id].marker+", at hop", believers[modelKey(key, p.ID)], 1)
			}
		}
	}
}

func modelKey(key string, person review.PersonID) string {
	if strings.HasPrefix(key, "(unattributed") {
		return fmt.Sprint("unattributed ", person)
	}
	return key
}

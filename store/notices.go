package store

import (
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/brief"
	"hearsay/review/writing"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// Notice tells a session that a claim has changed.
type Notice struct {
	ID    review.NoticeID
	Kind  review.NoticeKind
	Claim review.ClaimID
	Text  string
}

type pendingNotice struct {
	id    review.NoticeID
	claim review.ClaimID
	kind  review.NoticeKind
	seq   review.Seq
	shown int
}

// pendingNotices lists what a session has yet to acknowledge: first what it
// has not seen, and of that first the retractions.
func (t *tx) pendingNotices(session review.SessionID) ([]pendingNotice, error) {
	return db.List(t, func(n *pendingNotice) db.Args { return db.Args{&n.id, &n.claim, &n.kind, &n.seq, &n.shown} },
		`SELECT id, claim_id, kind, seq, shown FROM notices WHERE session_id = ? AND pending = TRUE ORDER BY shown, kind <> 'retraction', seq`, session)
}

// contextBuffer is the text of one response, which is cut between its parts to fit.
type contextBuffer struct {
	parts        []string
	size, budget int
}

// add takes all of the parts or none, and reports whether they fitted.
func (l *contextBuffer) add(parts ...string) bool {
	size := max(l.size, len(brief.Preamble))
	for _, part := range parts {
		size += len(part)
	}
	if size > l.budget {
		return false
	}
	if l.size == 0 {
		l.parts = append(l.parts, brief.Preamble)
	}
	l.parts, l.size = append(l.parts, parts...), size
	return true
}

func (l *contextBuffer) String() string { return strings.Join(l.parts, "") }

// wordedChange is a change as one session may know it, ready to deliver.
type wordedChange struct {
	brief.Change
	text string
}

// wordChange words a claim's change for this session.
func (resp *response) wordChange(c *review.Claim, kind review.NoticeKind) (wordedChange, error) {
	successor, err := resp.t.LastSuccessor(c)
	if err == nil {
		err = resp.loadHistory(successor)
	}
	if err != nil {
		return wordedChange{}, err
	}
	rivals, err := resp.rivals(c)
	if err != nil {
		return wordedChange{}, err
	}
	change := brief.Change{Kind: kind, ID: c.ID, State: resp.t.Dir.StateAt(c, resp.t.Now), Rivals: claims.IDs(rivals), Printed: resp.printed}
	change.Flags = c.FlagsFor(change.Rivals)
	cause, err := resp.t.CauseOf(c)
	if err != nil {
		return wordedChange{}, err
	}
	change.ByAuthor = cause.Kind == review.EventRetracted
	if resp.t.Dir.MayRepeat(resp.reader, c, successor, resp.history[c.ID], resp.t.Now) {
		if change.Claim = c; resp.t.Dir.MayReadReasons(resp.reader.Person, c) {
			change.Reason = cause.Note
		}
	}
	if kind == review.NoticeRetraction {
		if change.OverruledBy, err = resp.overruledBy(c); err != nil || change.OverruledBy != "" {
			change.Claim = nil
			return wordedChange{Change: change, text: resp.page().Change(change)}, err
		}
	}
	// Only what is printed may be logged.
	if kind != review.NoticeExpired && successor != nil && resp.admit(successor) == review.Admitted {
		rivals, err = resp.rivals(successor)
		change.Successor, change.SuccessorRivals = successor, claims.IDs(rivals)
	}
	return wordedChange{Change: change, text: resp.page().Change(change)}, err
}

func (resp *response) deliver(a wordedChange) {
	for _, c := range []*review.Claim{a.Claim, a.Successor} {
		if c != nil && resp.show(c).State.Live() {
			resp.printed = append(resp.printed, c.ID)
		}
	}
}

// sendNotices puts the session's notices in the text, as many as fit. The
// rest wait for the next response.
func (resp *response) sendNotices(l *contextBuffer) ([]Notice, error) {
	var sent []Notice
	var ids []review.NoticeID
	if resp.unread {
		return nil, nil
	}
	for _, n := range resp.notices {
		c, err := resp.load(n.claim)
		if err != nil {
			return nil, err
		}
		a, err := resp.wordChange(c, n.kind)
		if err != nil {
			return nil, err
		}
		// A subagent cannot acknowledge a notice, so the log says whether it has had it.
		if resp.subagent != "" && (a.Claim == nil || resp.history[c.ID].Last > n.seq) {
			continue
		}
		if len(brief.Preamble)+len(a.text) > l.budget {
			// It would never fit, and must not block the ones behind it.
			a.Claim, a.Reason, a.Successor = nil, "", nil
			a.text = resp.page().Change(a.Change)
		}
		if !l.add(a.text) {
			break
		}
		resp.deliver(a)
		// A notice's own text can be read without the rest of the response.
		a.Printed = nil
		sent, ids = append(sent, Notice{ID: n.id, Kind: n.kind, Claim: c.ID, Text: strings.TrimSpace(resp.page().Change(a.Change))}), append(ids, n.id)
	}
	if len(sent) == 0 {
		return nil, nil
	}
	if resp.subagent != "" {
		// The repeats are kept for the main conversation.
		return sent, resp.t.Exec(`UPDATE notices SET shown = 1 WHERE shown = 0 AND id IN (?)`, ids)
	}
	return sent, resp.t.Exec(`UPDATE notices SET shown = shown + 1, pending = shown + 1 < ? WHERE id IN (?)`, review.NoticeRepeats, ids)
}

// answer finishes the response to a POST whose text, apart from notices, is given.
func (resp *response) answer(text string) (Answer, error) {
	l := contextBuffer{budget: DefaultBudget}
	notices, err := resp.sendNotices(&l)
	if len(notices) > 0 && text != "" {
		text = "\n" + text
	}
	return Answer{Directory: resp.t.Dir, Context: l.String() + text, Notices: notices}, err
}

// toldOfEnd reports whether the session knows that a claim no longer stands.
func (resp *response) toldOfEnd(id review.ClaimID) (bool, error) {
	told, err := resp.t.ToldOfEnd(id, resp.session.ID)
	return len(told) > 0, err
}

// markTold records that this response itself tells of a claim's end, so that a
// reinstatement reaches the session too.
func (resp *response) markTold(id review.ClaimID, kind review.NoticeKind) error {
	told, err := resp.toldOfEnd(id)
	if err != nil || told || resp.session.Blind {
		return err
	}
	return resp.t.AddNotices([]review.SessionID{resp.session.ID}, id, kind, false)
}

// untoldRetractions lists the refuted claims that the session still believes.
func (resp *response) untoldRetractions() []review.ClaimID {
	var ids []review.ClaimID
	for _, n := range resp.notices {
		if n.kind == review.NoticeRetraction && n.shown == 0 && !slices.Contains(ids, n.claim) {
			ids = append(ids, n.claim)
		}
	}
	return ids
}

// overruledBy finds a claim that says what a refuted one said, and that a reviewer has since approved for this session.
func (resp *response) overruledBy(refuted *review.Claim) (review.ClaimID, error) {
	twins, err := resp.t.ClaimList(refuted.OverruledBy)
	for _, twin := range twins {
		latest, err := resp.t.LatestWording(twin)
		if err == nil {
			err = resp.loadHistory(latest)
		}
		if err != nil {
			return "", err
		}
		if writing.Overrules(latest, refuted) && resp.admit(latest) == review.Admitted && !latest.Reverses(twin) {
			return latest.ID, nil
		}
	}
	return "", err
}

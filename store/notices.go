package store

import (
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/brief"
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
	return list(t, func(n *pendingNotice) args { return args{&n.id, &n.claim, &n.kind, &n.seq, &n.shown} },
		`SELECT id, claim_id, kind, seq, shown FROM notices WHERE session_id = ? AND pending = TRUE ORDER BY shown, kind <> 'retraction', seq`, session)
}

// letter is the text of one response, which is cut between its parts to fit.
type letter struct {
	parts        []string
	size, budget int
}

// add takes all of the parts or none, and reports whether they fitted.
func (l *letter) add(parts ...string) bool {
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

func (l *letter) text() string { return strings.Join(l.parts, "") }

// account is a change as one session may know it, ready to deliver.
type account struct {
	brief.Change
	text string
}

// account words a studied claim's change for this session.
func (o *door) account(c *review.Claim, kind review.NoticeKind) (account, error) {
	successor, err := o.t.heir(c)
	if err == nil {
		err = o.study(successor)
	}
	if err != nil {
		return account{}, err
	}
	rivals, err := o.rivals(c)
	if err != nil {
		return account{}, err
	}
	change := brief.Change{Kind: kind, ID: c.ID, State: o.t.dir.StateAt(c, o.t.now), Rivals: claimIDs(rivals), Printed: o.printed}
	change.Flags = c.FlagsFor(change.Rivals)
	cause, err := o.t.causeOf(c)
	if err != nil {
		return account{}, err
	}
	change.ByAuthor = cause.Kind == review.EventRetracted
	if o.t.dir.MayRepeat(o.reader, c, successor, o.history[c.ID], o.t.now) {
		if change.Claim = c; o.t.dir.MayReadReasons(o.reader.Person, c) {
			change.Reason = cause.Note
		}
	}
	// Only what is printed may be logged.
	if kind != review.NoticeExpired && successor != nil && o.admit(successor) == review.Admitted {
		rivals, err = o.rivals(successor)
		change.Successor, change.SuccessorRivals = successor, claimIDs(rivals)
	}
	return account{Change: change, text: o.page().Change(change)}, err
}

func (o *door) deliver(a account) {
	for _, c := range []*review.Claim{a.Claim, a.Successor} {
		if c != nil && o.show(c).State.Live() {
			o.printed = append(o.printed, c.ID)
		}
	}
}

// sendNotices puts the session's notices in the letter, as many as fit. The
// rest wait for the next response.
func (o *door) sendNotices(l *letter) ([]Notice, error) {
	var sent []Notice
	var ids []review.NoticeID
	for _, n := range o.notices {
		c, err := o.load(n.claim)
		if err != nil {
			return nil, err
		}
		a, err := o.account(c, n.kind)
		if err != nil {
			return nil, err
		}
		// A subagent cannot acknowledge a notice, so the log says whether it has had it.
		if o.subagent != "" && (a.Claim == nil || o.history[c.ID].Last > n.seq) {
			continue
		}
		if len(brief.Preamble)+len(a.text) > l.budget {
			// It would never fit, and must not block the ones behind it.
			a.Claim, a.Reason, a.Successor = nil, "", nil
			a.text = o.page().Change(a.Change)
		}
		if !l.add(a.text) {
			break
		}
		o.deliver(a)
		// A notice's own text can be read without the rest of the response.
		a.Printed = nil
		sent, ids = append(sent, Notice{ID: n.id, Kind: n.kind, Claim: c.ID, Text: strings.TrimSpace(o.page().Change(a.Change))}), append(ids, n.id)
	}
	if len(sent) == 0 {
		return nil, nil
	}
	if o.subagent != "" {
		// The repeats are kept for the main conversation.
		return sent, o.t.exec(`UPDATE notices SET shown = 1 WHERE shown = 0 AND id IN (?)`, ids)
	}
	return sent, o.t.exec(`UPDATE notices SET shown = shown + 1, pending = shown + 1 < ? WHERE id IN (?)`, review.NoticeRepeats, ids)
}

// answer finishes the response to a POST whose text, apart from notices, is given.
func (o *door) answer(text string) (Answer, error) {
	l := letter{budget: DefaultBudget}
	notices, err := o.sendNotices(&l)
	if len(notices) > 0 && text != "" {
		text = "\n" + text
	}
	return Answer{Directory: o.t.dir, Context: l.text() + text, Notices: notices}, err
}

// toldOfEnd reports whether the session knows that a claim no longer stands.
func (o *door) toldOfEnd(id review.ClaimID) (bool, error) {
	told, err := o.t.toldOfEnd(id, o.session.ID)
	return len(told) > 0, err
}

// markTold records that this response itself tells of a claim's end, so that a
// reinstatement reaches the session too.
func (o *door) markTold(id review.ClaimID, kind review.NoticeKind) error {
	told, err := o.toldOfEnd(id)
	if err != nil || told || o.session.Blind {
		return err
	}
	return o.t.addNotices([]review.SessionID{o.session.ID}, id, kind, false)
}

// untoldRetractions lists the refuted claims that the session still believes.
func (o *door) untoldRetractions() []review.ClaimID {
	var ids []review.ClaimID
	for _, n := range o.notices {
		if n.kind == review.NoticeRetraction && n.shown == 0 && !slices.Contains(ids, n.claim) {
			ids = append(ids, n.claim)
		}
	}
	return ids
}

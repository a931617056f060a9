package store

import (
	"context"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/review/desk"
)

const (
	letterClaims   = 20
	letterSessions = 10
	// letterGrace is how long a mail is still sent once its causes have gone.
	letterGrace = time.Minute
)

// Letter gathers what a mail says, as things stand now and as far as its
// recipient may read them. It is nil when there is nothing to send.
func (s *Store) Letter(ctx context.Context, m desk.Mail) (*desk.Letter, error) {
	run := s.read
	if m.Kind == desk.MailSignIn {
		run = s.write // Its link is made only now, so that the outbox holds no secret.
	}
	return result(ctx, run, func(t *tx) (*desk.Letter, error) {
		l := &desk.Letter{Mail: m, Dir: t.dir, Now: t.now, To: t.dir.Person(m.Person)}
		if !l.To.CanSignIn() {
			return nil, nil
		}
		if worth, err := t.fillLetter(l); err != nil || !worth {
			return nil, err
		}
		return l, nil
	})
}

func (t *tx) fillLetter(l *desk.Letter) (worth bool, err error) {
	switch l.Kind {
	case desk.MailTest:
		return true, nil
	case desk.MailSignIn:
		if t.now.Sub(l.QueuedAt) > desk.MailedLinkLife {
			return false, nil
		}
		l.Secret, err = t.addLink(l.Person, desk.MailedLinkLife)
		return true, err
	case desk.MailDigest:
		return t.fillDigest(l)
	default:
		return t.fillCauses(l)
	}
}

// mailCause is one claim of a mail, with the people for whom it was queued.
type mailCause struct {
	claim  *review.Claim
	seq    review.Seq
	people []review.PersonID
}

func (t *tx) mailCauses(mail review.Seq) ([]*mailCause, error) {
	byClaim := map[review.ClaimID]*mailCause{}
	var ids []review.ClaimID
	var id review.ClaimID
	var seq review.Seq
	var person review.PersonID
	err := t.each(`SELECT id, claim_id, person_id FROM outbox WHERE mail_seq = ? ORDER BY id`, args{mail}, func() {
		if byClaim[id] == nil {
			byClaim[id], ids = &mailCause{}, append(ids, id)
		}
		byClaim[id].seq, byClaim[id].people = seq, append(byClaim[id].people, person)
	}, &seq, &id, &person)
	if err != nil {
		return nil, err
	}
	claims, err := t.claimList(ids)
	causes := make([]*mailCause, len(claims))
	for i, c := range claims {
		causes[i] = byClaim[c.ID]
		causes[i].claim = c
	}
	return causes, err
}

// stillNews reports whether what a mail was to say of a claim still holds.
func (t *tx) stillNews(kind desk.MailKind, c *review.Claim) bool {
	live := t.dir.StateAt(c, t.now).Live()
	switch kind {
	case desk.MailRetraction:
		return c.State.Refuted()
	case desk.MailReinstatement:
		return !c.State.Refuted()
	case desk.MailCommonRule:
		return live && c.Private()
	default:
		return live && c.Has(review.Held)
	}
}

func (t *tx) fillCauses(l *desk.Letter) (worth bool, err error) {
	causes, err := t.mailCauses(l.Seq)
	if err != nil {
		return false, err
	}
	outdated := func(x *mailCause) bool { return !t.stillNews(l.Kind, x.claim) }
	if news := slices.DeleteFunc(slices.Clone(causes), outdated); len(news) > 0 || t.now.Sub(l.QueuedAt) > letterGrace {
		causes = news
	}
	l.More = max(0, len(causes)-letterClaims)
	for _, x := range causes[:len(causes)-l.More] {
		switch {
		case l.Kind == desk.MailRetraction || l.Kind == desk.MailReinstatement:
			err = t.addChange(l, x)
		case !t.dir.MayRead(l.To, x.claim):
		case l.Kind == desk.MailCommonRule:
			l.Rules = append(l.Rules, x.claim)
		default:
			err = t.addHold(l, x.claim)
		}
		if err != nil {
			return false, err
		}
	}
	return len(l.Changes)+len(l.Rules)+len(l.Holds) > 0, nil
}

func (t *tx) addHold(l *desk.Letter, c *review.Claim) error {
	e, _, err := t.lastEvent(c.ID, `kind IN (?)`, []review.EventKind{review.EventHeld, review.EventKind(review.ActionHold)})
	if err != nil {
		return err
	}
	hold := desk.Hold{Row: desk.Row{Claim: c}, Since: e.At, By: e.Actor, Reason: e.Note}
	_, err = t.one(`SELECT sessions FROM reach WHERE claim_id = ?`, args{c.ID}, &hold.Reach)
	l.Holds = append(l.Holds, hold)
	return err
}

func (t *tx) addChange(l *desk.Letter, x *mailCause) error {
	c := x.claim
	e, _, err := t.lastEvent(c.ID, `entered <> '' AND seq < ?`, x.seq)
	if err != nil {
		return err
	}
	change := desk.Retraction{ID: c.ID, By: e.Actor, At: e.At}
	if t.dir.MayRead(l.To, c) {
		if change.Claim = c; t.dir.MayReadReasons(l.To, c) {
			change.Reason = e.Note
		}
		if change.Correction, err = t.liveSuccessor(l.To, c); err != nil {
			return err
		}
	}
	change.Sessions, change.MoreSessions, err = t.misledSessions(x)
	l.Changes = append(l.Changes, change)
	return err
}

// misledSessions lists the sessions of a cause's people that had its claim by
// then: those with commits first, since that is where harm can last.
func (t *tx) misledSessions(x *mailCause) (listed []desk.Exposed, more int, err error) {
	trace, err := t.trace(x.claim, 1)
	if err != nil {
		return nil, 0, err
	}
	trace.Sessions = slices.DeleteFunc(trace.Sessions, func(r review.Reached) bool { return r.Seq > x.seq })
	sessions, err := list(t, sessionFields, `SELECT `+sessionColumns+` FROM sessions WHERE id IN (?) AND person_id IN (?)
		ORDER BY EXISTS (SELECT 1 FROM commits WHERE session_id = sessions.id) DESC, id DESC`, trace.Holders(), x.people)
	if err != nil {
		return nil, 0, err
	}
	more = max(0, len(sessions)-letterSessions)
	var ids []review.SessionID
	for _, s := range sessions[:len(sessions)-more] {
		ids = append(ids, s.ID)
	}
	commits, err := t.commits(ids)
	for i, id := range ids {
		listed = append(listed, desk.Exposed{Who: &sessions[i], Commits: commits[id]})
	}
	return listed, more, err
}

package notify

import (
	"context"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/review/exposure"
	"hearsay/review/readmodel"
	"hearsay/store/account"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
	"hearsay/store/internal/lineage"
)

const (
	claimsPerMail    = 20
	sessionsPerClaim = 10
	// letterGrace is how long a mail is still sent once its causes have gone.
	sendGrace = time.Minute
)

// Content gathers what a mail says, as things stand now and as far as its
// recipient may read them. It is nil when there is nothing to send.
func (s *Service) Content(ctx context.Context, m readmodel.Mail) (*readmodel.MailContent, error) {
	run := s.data.Read
	if m.Kind == readmodel.MailSignIn {
		run = s.data.Write // Its link is made only now, so that the outbox holds no secret.
	}
	return db.Result(ctx, run, func(t *claims.Tx) (*readmodel.MailContent, error) {
		l := &readmodel.MailContent{Mail: m, Dir: t.Dir, Now: t.Now, To: t.Dir.Person(m.Person)}
		if !l.To.CanSignIn() {
			return nil, nil
		}
		if worth, err := fillContent(t, l); err != nil || !worth {
			return nil, err
		}
		return l, nil
	})
}

func fillContent(t *claims.Tx, l *readmodel.MailContent) (worth bool, err error) {
	switch l.Kind {
	case readmodel.MailTest:
		return true, nil
	case readmodel.MailSignIn:
		if t.Now.Sub(l.QueuedAt) > readmodel.MailedLinkLife {
			return false, nil
		}
		l.Secret, err = account.AddLink(t, l.Person, readmodel.MailedLinkLife)
		return true, err
	case readmodel.MailDigest:
		return fillDigest(t, l)
	default:
		return fillCauses(t, l)
	}
}

// mailCause is one claim of a mail, with the people for whom it was queued.
type mailCause struct {
	claim  *review.Claim
	seq    review.Seq
	people []review.PersonID
}

func mailCauses(t *claims.Tx, mail review.Seq) ([]*mailCause, error) {
	byClaim := map[review.ClaimID]*mailCause{}
	var ids []review.ClaimID
	var id review.ClaimID
	var seq review.Seq
	var person review.PersonID
	err := t.Each(`SELECT id, claim_id, person_id FROM outbox WHERE mail_seq = ? ORDER BY id`, db.Args{mail}, func() {
		if byClaim[id] == nil {
			byClaim[id], ids = &mailCause{}, append(ids, id)
		}
		byClaim[id].seq, byClaim[id].people = seq, append(byClaim[id].people, person)
	}, &seq, &id, &person)
	if err != nil {
		return nil, err
	}
	claims, err := t.ClaimList(ids)
	causes := make([]*mailCause, len(claims))
	for i, c := range claims {
		causes[i] = byClaim[c.ID]
		causes[i].claim = c
	}
	return causes, err
}

// stillNews reports whether what a mail was to say of a claim still holds.
func stillNews(t *claims.Tx, kind readmodel.MailKind, c *review.Claim) bool {
	live := t.Dir.StateAt(c, t.Now).Live()
	switch kind {
	case readmodel.MailRetraction:
		return c.State.Refuted()
	case readmodel.MailReinstatement:
		return !c.State.Refuted()
	case readmodel.MailCommonRule:
		return live && c.Private()
	default:
		return live && c.Has(review.Held)
	}
}

func fillCauses(t *claims.Tx, l *readmodel.MailContent) (worth bool, err error) {
	causes, err := mailCauses(t, l.Seq)
	if err != nil {
		return false, err
	}
	outdated := func(x *mailCause) bool { return !stillNews(t, l.Kind, x.claim) }
	if news := slices.DeleteFunc(slices.Clone(causes), outdated); len(news) > 0 || t.Now.Sub(l.QueuedAt) > sendGrace {
		causes = news
	}
	l.More = max(0, len(causes)-claimsPerMail)
	for _, x := range causes[:len(causes)-l.More] {
		switch {
		case l.Kind == readmodel.MailRetraction || l.Kind == readmodel.MailReinstatement:
			err = addChange(t, l, x)
		case !t.Dir.MayRead(l.To, x.claim):
		case l.Kind == readmodel.MailCommonRule:
			l.Rules = append(l.Rules, x.claim)
		default:
			err = addHold(t, l, x.claim)
		}
		if err != nil {
			return false, err
		}
	}
	return len(l.Changes)+len(l.Rules)+len(l.Holds) > 0, nil
}

func addHold(t *claims.Tx, l *readmodel.MailContent, c *review.Claim) error {
	e, _, err := t.LastEvent(c.ID, `kind IN (?)`, []review.EventKind{review.EventHeld, review.EventKind(review.ActionHold)})
	if err != nil {
		return err
	}
	hold := readmodel.Hold{Row: readmodel.Row{Claim: c}, Since: e.At, By: e.Actor, Reason: e.Note}
	_, err = t.One(`SELECT sessions FROM reach WHERE claim_id = ?`, db.Args{c.ID}, &hold.Reach)
	l.Holds = append(l.Holds, hold)
	return err
}

func addChange(t *claims.Tx, l *readmodel.MailContent, x *mailCause) error {
	c := x.claim
	e, _, err := t.LastEvent(c.ID, `entered <> '' AND seq < ?`, x.seq)
	if err != nil {
		return err
	}
	change := readmodel.Retraction{ID: c.ID, By: e.Actor, At: e.At}
	if t.Dir.MayRead(l.To, c) {
		if change.Claim = c; t.Dir.MayReadReasons(l.To, c) {
			change.Reason = e.Note
		}
		if change.Correction, err = t.LiveSuccessor(l.To, c); err != nil {
			return err
		}
	}
	change.Sessions, change.MoreSessions, err = misledSessions(t, x)
	l.Changes = append(l.Changes, change)
	return err
}

// misledSessions lists the sessions of a cause's people that had its claim by
// then: those with commits first, since that is where harm can last.
func misledSessions(t *claims.Tx, x *mailCause) (listed []readmodel.Exposed, more int, err error) {
	trace, err := lineage.Trace(t, x.claim, 1)
	if err != nil {
		return nil, 0, err
	}
	trace.Sessions = slices.DeleteFunc(trace.Sessions, func(r exposure.Reached) bool { return r.Seq > x.seq })
	sessions, err := db.List(t, claims.SessionFields, `SELECT `+claims.SessionColumns+` FROM sessions WHERE id IN (?) AND person_id IN (?)
		ORDER BY EXISTS (SELECT 1 FROM commits WHERE session_id = sessions.id) DESC, id DESC`, trace.Holders(), x.people)
	if err != nil {
		return nil, 0, err
	}
	more = max(0, len(sessions)-sessionsPerClaim)
	var ids []review.SessionID
	for _, s := range sessions[:len(sessions)-more] {
		ids = append(ids, s.ID)
	}
	commits, err := t.Commits(ids)
	for i, id := range ids {
		listed = append(listed, readmodel.Exposed{Who: &sessions[i], Commits: commits[id]})
	}
	return listed, more, err
}

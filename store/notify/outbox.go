package notify

import (
	"context"
	"time"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// Lease is how long a mail or a job stays with a server that does not renew it.
const Lease = 20 * time.Second

const (
	escalateAfter = 24 * time.Hour
	firstRetry    = 2 * time.Second
	lastRetry     = 5 * time.Minute
)

const mailColumns = `seq, id, kind, person_id, team_id, detail, state, queued_at, due_at, tried_at, attempts, fault`

func mailFields(m *readmodel.Mail) db.Args {
	return db.Args{&m.Seq, &m.ID, &m.Kind, &m.Person, &m.Team, &m.Detail, &m.State, &m.QueuedAt, &m.DueAt, &m.TriedAt, &m.Attempts, &m.Fault}
}

// addMail queues the mail described by its Kind, Person, Team, Detail and DueAt.
func addMail(t *claims.Tx, m readmodel.Mail) (review.Seq, error) {
	seq := t.Next()
	return seq, t.Exec(`INSERT INTO mails (seq, id, kind, person_id, team_id, detail, state, queued_at, planned_at, due_at)
		VALUES (?, ?, ?, ?, ?, ?, 'queued', ?, ?, ?)`, seq, db.RandomText(20), m.Kind, m.Person, m.Team, m.Detail, t.Now, m.DueAt, m.DueAt)
}

// Queue queues a cause for each person, in the transaction that caused it. It
// joins the recipient's mail of that kind if one has yet to leave. A new mail
// leaves at once, unless it would follow the last too closely.
func Queue(t *claims.Tx, kind readmodel.MailKind, claim review.ClaimID, people []review.PersonID) error {
	var rows []db.Args
	for _, person := range people {
		to := t.Dir.Recipient(person)
		if to == nil {
			continue
		}
		var seq review.Seq
		var planned time.Time
		var waiting bool
		_, err := t.One(`SELECT seq, planned_at, attempts = 0 FROM mails WHERE person_id = ? AND kind = ? AND state <> 'dropped'
			ORDER BY planned_at DESC LIMIT 1`, db.Args{to.ID, kind}, &seq, &planned, &waiting)
		if err == nil && !waiting {
			due := planned.Add(readmodel.MailBatch)
			if due.Before(t.Now) {
				due = t.Now
			}
			seq, err = addMail(t, readmodel.Mail{Kind: kind, Person: to.ID, DueAt: due})
		}
		if err != nil {
			return err
		}
		rows = append(rows, db.Args{t.Next(), kind, person, claim, t.Now, seq})
	}
	return t.Insert("outbox (id, kind, person_id, claim_id, queued_at, mail_seq)", rows, "")
}

// unqueue takes back the causes that are still waiting, for their batch or for
// the mail server, and not just about to leave.
func unqueue(t *claims.Tx, kind readmodel.MailKind, claim review.ClaimID) error {
	return t.Exec(`DELETE FROM outbox WHERE claim_id = ? AND kind = ? AND EXISTS (SELECT 1 FROM mails m WHERE m.seq = outbox.mail_seq
		AND m.state = 'queued' AND m.leased_until <= ? AND (m.planned_at > ? OR outbox.queued_at < ?))`,
		claim, kind, t.Now, t.Now, t.Now.Add(-sendGrace))
}

func personIDs(people []*review.Person) []review.PersonID {
	ids := make([]review.PersonID, len(people))
	for i, p := range people {
		ids[i] = p.ID
	}
	return ids
}

// Hold tells a team that one of its claims is held.
func Hold(t *claims.Tx, c *review.Claim) error {
	if err := Announce(t, readmodel.ChatHold, c.ID, c.Team); err != nil {
		return err
	}
	return Queue(t, readmodel.MailHold, c.ID, personIDs(t.Dir.Reviewers(c.Team)))
}

// Retraction tells the developers whose sessions had a claim that it was refuted.
func Retraction(t *claims.Tx, id review.ClaimID, people []review.PersonID) error {
	if err := unqueue(t, readmodel.MailReinstatement, id); err != nil {
		return err
	}
	return Queue(t, readmodel.MailRetraction, id, people)
}

// Reinstatement writes to each developer whose last word on a claim was
// its retraction. Whoever has not been sent that yet hears of neither.
func Reinstatement(t *claims.Tx, id review.ClaimID) error {
	if err := unqueue(t, readmodel.MailRetraction, id); err != nil {
		return err
	}
	people, err := db.Column[review.PersonID](t, `SELECT person_id FROM outbox WHERE claim_id = ? AND kind IN (?) GROUP BY person_id
		HAVING max(id) = max(id) FILTER (WHERE kind = ?) ORDER BY person_id`,
		id, []readmodel.MailKind{readmodel.MailRetraction, readmodel.MailReinstatement}, readmodel.MailRetraction)
	if err != nil {
		return err
	}
	return Queue(t, readmodel.MailReinstatement, id, people)
}

// TakeMail leases the next mail that is due, digests last, to this server. It
// must be renewed within each Lease, and then settled.
func (s *Service) TakeMail(ctx context.Context) (m readmodel.Mail, found bool, err error) {
	const next = `SELECT seq FROM mails WHERE state = 'queued' AND due_at <= ? AND leased_until <= ? ORDER BY kind = 'digest', due_at, seq LIMIT 1`
	// Nearly always there is none, which is not worth a write.
	if found, err = s.data.Lookup(ctx, next, db.Args{s.data.Now(), s.data.Now()}, &m.Seq); err != nil || !found {
		return m, false, err
	}
	err = s.data.Write(ctx, func(t *claims.Tx) (err error) {
		found, err = t.Changing().One(`UPDATE mails SET attempts = attempts + 1, leased_until = ?, tried_at = ? WHERE seq = (`+next+`) RETURNING `+mailColumns,
			db.Args{t.Now.Add(Lease), t.Now, t.Now, t.Now}, mailFields(&m)...)
		return err
	})
	return m, found && err == nil, err
}

// RenewMail extends the lease on a mail that is still being sent.
func (s *Service) RenewMail(ctx context.Context, m readmodel.Mail) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		return t.Exec(`UPDATE mails SET leased_until = ? WHERE seq = ? AND attempts = ?`, t.Now.Add(Lease), m.Seq, m.Attempts)
	})
}

// SettleMail records how an attempt ended. A mail that stays queued is tried
// again, ever less often, and never given up.
func (s *Service) SettleMail(ctx context.Context, m readmodel.Mail, state readmodel.MailState, fault string) error {
	fault = review.Clip(review.CleanText(fault), review.MaxLabelChars)
	return s.data.Write(ctx, func(t *claims.Tx) error {
		// After a lost lease the later attempt speaks, but what was sent stays sent.
		return t.Exec(`UPDATE mails SET state = ?, fault = ?, due_at = ?, leased_until = 0 WHERE seq = ? AND state = 'queued' AND (attempts = ? OR ?)`,
			state, fault, t.Now.Add(backoff(m.Attempts)), m.Seq, m.Attempts, state == readmodel.MailSent)
	})
}

func backoff(attempts int) time.Duration { return min(firstRetry<<min(attempts-1, 16), lastRetry) }

// HurryMail ends the wait of every mail that is to be tried again.
func (s *Service) HurryMail(ctx context.Context) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		return t.Exec(`UPDATE mails SET due_at = ? WHERE state = 'queued' AND due_at > ? AND attempts > 0`, t.Now, t.Now)
	})
}

// ErasedClaims lists the claims whose words must be kept nowhere.
func (s *Service) ErasedClaims(ctx context.Context) ([]review.ClaimID, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) ([]review.ClaimID, error) {
		return db.Column[review.ClaimID](t, `SELECT id FROM claims WHERE erased`)
	})
}

// EscalateHolds tells the admins, once, of each claim that has been held for a day.
func (s *Service) EscalateHolds(ctx context.Context) error {
	const overdue = `SELECT q.claim_id FROM queue q WHERE q.reason = ? AND q.since <= ?
		AND NOT EXISTS (SELECT 1 FROM outbox o WHERE o.claim_id = q.claim_id AND o.kind = 'escalation' AND o.queued_at >= q.since)`
	held, err := claims.View(ctx, s.data, func(t *claims.Tx) ([]review.ClaimID, error) {
		if len(t.Dir.Admins()) == 0 {
			return nil, nil
		}
		return db.Column[review.ClaimID](t, overdue, review.ReasonHeld, t.Now.Add(-escalateAfter))
	})
	if err != nil {
		return err
	}
	return db.InBatches(ctx, s.data.Write, held, func(t *claims.Tx, id review.ClaimID) error {
		if still, err := t.One(overdue+` AND q.claim_id = ?`, db.Args{review.ReasonHeld, t.Now.Add(-escalateAfter), id}, &id); err != nil || !still {
			return err
		}
		return Queue(t, readmodel.MailEscalation, id, personIDs(t.Dir.Admins()))
	})
}

package notify

import (
	"context"
	"strings"
	"time"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// How many sign-in links or test mails one person is sent.
const (
	askedPerBatch = 3
	askedPerDay   = 20
)

// mayAsk reports whether a person may be sent another mail on request.
func mayAsk(t *claims.Tx, kind readmodel.MailKind, person review.PersonID) (bool, error) {
	var lately, today int
	_, err := t.One(`SELECT count(*) FILTER (WHERE planned_at > ?), count(*) FROM mails WHERE person_id = ? AND kind = ? AND planned_at > ?`,
		db.Args{t.Now.Add(-readmodel.MailBatch), person, kind, t.Now.Add(-review.Days(1))}, &lately, &today)
	return lately < askedPerBatch && today < askedPerDay, err
}

// MailLink queues a sign-in link that leads on to next, if the address is that
// of someone who can sign in and has not asked too often. The caller cannot tell
// whether it did: every address costs one write and gets the same answer.
func (s *Service) MailLink(ctx context.Context, email, next string) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		p := t.Dir.Emails[strings.ToLower(strings.TrimSpace(email))]
		if p == nil || !p.CanSignIn() {
			return nil
		}
		ok, err := mayAsk(t, readmodel.MailSignIn, p.ID)
		if err == nil && ok {
			_, err = addMail(t, readmodel.Mail{Kind: readmodel.MailSignIn, Person: p.ID, Detail: next, DueAt: t.Now})
		}
		return err
	})
}

// mailAudience lists the people whose mail a viewer may see in the outbox:
// everyone for an admin, and for an owner their teams' people.
func mailAudience(t *claims.Tx, viewer review.PersonID) ([]review.PersonID, error) {
	v := t.Dir.Person(viewer)
	if !v.Reviews() {
		return nil, review.Refuse(review.Forbidden, "Only an owner or an admin can see the outbox.").Try("Ask one.")
	}
	var people []review.PersonID
	for _, p := range t.Dir.People {
		governed := v.Admin
		for team := range p.Roles {
			governed = governed || v.Governs(team)
		}
		if governed {
			people = append(people, p.ID)
		}
	}
	return people, nil
}

// MailStatus lists the outbox, what is stuck first. Mail about someone else's
// private rules is left out, since it would show that they have some.
func (s *Service) MailStatus(ctx context.Context, viewer review.PersonID, page int) (readmodel.MailStatus, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (status readmodel.MailStatus, err error) {
		people, err := mailAudience(t, viewer)
		if err != nil {
			return status, err
		}
		const from = ` FROM mails WHERE person_id IN (?) AND state <> 'dropped' AND (kind <> 'common_rule' OR person_id = ?)`
		_, err = t.One(`SELECT count(*) FILTER (WHERE state = 'queued'), count(*) FILTER (WHERE state = 'queued' AND fault <> ''),
			count(*) FILTER (WHERE state = 'failed'), count(*) FILTER (WHERE state = 'sent' AND tried_at > ?)`+from,
			db.Args{t.Now.Add(-readmodel.Week), people, viewer}, &status.Queued, &status.Retrying, &status.Failed, &status.Sent)
		if err != nil {
			return status, err
		}
		page = max(page, 1)
		mails, err := db.List(t, mailFields, `SELECT `+mailColumns+from+` ORDER BY fault = '', state = 'sent', seq DESC LIMIT ? OFFSET ?`,
			people, viewer, readmodel.PageSize+1, (page-1)*readmodel.PageSize)
		status.Mails = readmodel.Page[readmodel.Mail]{Rows: mails[:min(len(mails), readmodel.PageSize)], Number: page, More: len(mails) > readmodel.PageSize}
		return status, err
	})
}

// MailTest queues a test mail to the owner or admin who asks.
func (s *Service) MailTest(ctx context.Context, by review.PersonID) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		if _, err := mailAudience(t, by); err != nil {
			return err
		}
		ok, err := mayAsk(t, readmodel.MailTest, by)
		if err != nil {
			return err
		}
		if !ok {
			return review.Refuse(review.RateLimited, "You have asked for several test mails lately.").
				Try("See below what became of them, or try again in %d minutes.", readmodel.MailBatch/time.Minute)
		}
		_, err = addMail(t, readmodel.Mail{Kind: readmodel.MailTest, Person: by, DueAt: t.Now})
		return err
	})
}

// RetryMail tries a mail again now, also one that the mail server had refused.
func (s *Service) RetryMail(ctx context.Context, by review.PersonID, id string) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		people, err := mailAudience(t, by)
		if err != nil {
			return err
		}
		return t.Exec(`UPDATE mails SET state = 'queued', due_at = ? WHERE id = ? AND person_id IN (?) AND state IN ('queued', 'failed') AND attempts > 0`,
			t.Now, id, people)
	})
}

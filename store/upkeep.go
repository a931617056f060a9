package store

import (
	"context"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/review/desk"
)

const (
	escalateAfter = 24 * time.Hour
	keepAttempts  = 7 * 24 * time.Hour
	keepMails     = 90 * 24 * time.Hour
	// rowsPerPurge bounds one statement of a purge.
	rowsPerPurge = 100
)

// lapsingClaim is a live claim with the time at which it will expire.
type lapsingClaim struct {
	id    review.ClaimID
	at    time.Time
	reach int
	// expired is set once reads treat it so.
	expired bool
}

// lapsing lists the live claims that meet a condition and expire by a time, without loading their words.
func (t *tx) lapsing(by time.Time, condition string, values ...any) ([]lapsingClaim, error) {
	var found []lapsingClaim
	var c review.Claim
	var given time.Time
	var reach int
	err := t.each(`SELECT c.id, c.kind, c.state, c.scope, c.team_id, c.expires_at, c.marks, c.independent, c.echoes, c.created_at, r.given_at, r.sessions
		FROM claims c JOIN reach r ON r.claim_id = c.id WHERE c.state IN ('candidate', 'corroborated', 'approved') AND `+condition+` ORDER BY c.seq`, values,
		func() {
			if at := t.dir.Lapse(&c, given); !at.IsZero() && !at.After(by) {
				found = append(found, lapsingClaim{id: c.ID, at: at, reach: reach, expired: t.dir.StateAt(&c, t.now) == review.Expired})
			}
			c.Marks = review.Marks{}
		}, &c.ID, &c.Kind, &c.State, &c.Scope, &c.Team, &c.ExpiresAt, asJSON(&c.Marks), &c.Independent, &c.Echoes, &c.CreatedAt, &given, &reach)
	return found, err
}

// ExpireClaims records each expiry that is due, with its consequences.
func (s *Store) ExpireClaims(ctx context.Context) error {
	due, err := view(ctx, s, func(t *tx) ([]lapsingClaim, error) { return t.lapsing(t.now, `TRUE`) })
	if err != nil {
		return err
	}
	return inBatches(ctx, s, due, func(t *tx, l lapsingClaim) error {
		c, err := t.current(l.id)
		if err != nil || !c.State.Live() {
			return err
		}
		var given time.Time
		if _, err := t.one(`SELECT given_at FROM reach WHERE claim_id = ?`, args{c.ID}, &given); err != nil || !t.dir.Idle(c, given, t.now) {
			return err
		}
		return t.expire(c)
	})
}

// LearnLimits recomputes each team's hourly limit for the breaker.
func (s *Store) LearnLimits(ctx context.Context) error {
	demand := map[review.TeamID][]int{}
	var teams []*review.Team
	err := s.read(ctx, func(t *tx) error {
		teams = t.dir.AllTeams()
		var team review.TeamID
		var sessions int
		// The sessions that the breaker would count: given the claim, or kept from it.
		return t.each(`SELECT c.team_id, (SELECT count(*) FROM sessions s WHERE s.person_id <> c.author_id AND s.id IN (
				SELECT d.session_id FROM deliveries d JOIN responses p ON p.seq = d.seq
					WHERE d.claim_id = c.id AND d.is_first AND d.live AND NOT d.doubtful AND p.channel <> 'check' AND p.at < c.created_at + ?
				UNION ALL SELECT w.session_id FROM withheld w WHERE w.claim_id = c.id AND w.at < c.created_at + ?))
			FROM claims c WHERE c.created_at > ? AND c.created_at <= ? AND c.scope <> 'private'`,
			args{review.BreakerWindow.Milliseconds(), review.BreakerWindow.Milliseconds(), t.now.Add(-review.LearningPeriod), t.now.Add(-review.BreakerWindow)},
			func() { demand[team] = append(demand[team], sessions) }, &team, &sessions)
	})
	if err != nil {
		return err
	}
	return inBatches(ctx, s, teams, func(t *tx, team *review.Team) error {
		limit, known := review.LearnLimit(demand[team.ID]), t.dir.Team(team.ID).LearnedLimit
		if limit == max(known, review.LearnLimit(nil)) {
			return nil
		}
		if err := t.exec(`UPDATE teams SET learned_limit = ? WHERE id = ?`, limit, team.ID); err != nil {
			return err
		}
		return t.amended(review.Operator(), review.EventLimitLearned, team.ID, "learned an hourly limit of %d sessions for %s", limit, team.Slug)
	})
}

// EscalateHolds tells the admins, once, of each claim that has been held for a day.
func (s *Store) EscalateHolds(ctx context.Context) error {
	const overdue = `SELECT q.claim_id FROM queue q WHERE q.reason = ? AND q.since <= ?
		AND NOT EXISTS (SELECT 1 FROM outbox o WHERE o.claim_id = q.claim_id AND o.kind = 'escalation' AND o.queued_at >= q.since)`
	held, err := view(ctx, s, func(t *tx) ([]review.ClaimID, error) {
		if len(t.dir.Admins()) == 0 {
			return nil, nil
		}
		return column[review.ClaimID](t, overdue, review.ReasonHeld, t.now.Add(-escalateAfter))
	})
	if err != nil {
		return err
	}
	return inBatches(ctx, s, held, func(t *tx, id review.ClaimID) error {
		if still, err := t.one(overdue+` AND q.claim_id = ?`, args{review.ReasonHeld, t.now.Add(-escalateAfter), id}, &id); err != nil || !still {
			return err
		}
		return t.mail(desk.MailEscalation, id, personIDs(t.dir.Admins()))
	})
}

// DropOldQueries blanks the text and files of queries that their team no longer keeps.
// A query outside any team's repository is kept as briefly as any team's.
func (s *Store) DropOldQueries(ctx context.Context) error {
	old, err := view(ctx, s, func(t *tx) (old []review.Seq, err error) {
		briefest := t.dir.Team(t.dir.OnlyTeam()).Policy.QueryDays
		for _, team := range t.dir.Teams {
			briefest = min(briefest, team.Policy.QueryDays)
		}
		var seq review.Seq
		var repo review.RepoID
		var at time.Time
		err = t.each(`SELECT seq, repo_id, at FROM responses WHERE (query <> '' OR files <> '') AND at <= ? ORDER BY seq`, args{t.now.Add(-review.Days(briefest))}, func() {
			if team := t.dir.Teams[t.dir.Repo(repo).Team]; team == nil || t.now.Sub(at) >= review.Days(team.Policy.QueryDays) {
				old = append(old, seq)
			}
		}, &seq, &repo, &at)
		return old, err
	})
	if err != nil {
		return err
	}
	return purge(ctx, s, old, `UPDATE responses SET query = '', files = '' WHERE seq IN (?)`)
}

// DropOldRecords forgets the outcomes that no retry will ask for, and old mail.
func (s *Store) DropOldRecords(ctx context.Context) error {
	attemptsBefore := s.Now().Add(-keepAttempts)
	var sessions []review.SessionID
	var mails []review.Seq
	err := s.read(ctx, func(t *tx) (err error) {
		if sessions, err = column[review.SessionID](t, `SELECT DISTINCT session_id FROM idempotency WHERE at <= ?`, attemptsBefore); err == nil {
			mails, err = column[review.Seq](t, `SELECT seq FROM mails WHERE state <> 'queued' AND tried_at <= ?`, t.now.Add(-keepMails))
		}
		return err
	})
	if err == nil {
		err = purge(ctx, s, sessions, `DELETE FROM idempotency WHERE session_id IN (?) AND at <= ?`, attemptsBefore)
	}
	if err != nil {
		return err
	}
	return purge(ctx, s, mails, `DELETE FROM mails WHERE seq IN (?) AND state <> 'queued'`)
}

// purge runs a statement, whose first argument is a list of keys, over all of the keys.
func purge[K any](ctx context.Context, s *Store, keys []K, query string, values ...any) error {
	return inBatches(ctx, s, slices.Collect(slices.Chunk(keys, rowsPerPurge)), func(t *tx, chunk []K) error {
		return t.exec(query, append(args{chunk}, values...)...)
	})
}

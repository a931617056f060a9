package store

import (
	"context"
	"time"

	"hearsay/review"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

const (
	keepAttempts = 7 * 24 * time.Hour
	keepMails    = 90 * 24 * time.Hour
)

// ExpireClaims records each expiry that is due, with its consequences.
func (s *Store) ExpireClaims(ctx context.Context) error {
	due, err := view(ctx, s, func(t *tx) ([]claims.LapsingClaim, error) { return t.Lapsing(t.Now, `TRUE`) })
	if err != nil {
		return err
	}
	return db.InBatches(ctx, s.write, due, func(t *tx, l claims.LapsingClaim) error {
		c, err := t.current(l.ID)
		if err != nil || !c.State.Live() {
			return err
		}
		var given time.Time
		if _, err := t.One(`SELECT given_at FROM reach WHERE claim_id = ?`, db.Args{c.ID}, &given); err != nil || !t.Dir.Idle(c, given, t.Now) {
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
		teams = t.Dir.AllTeams()
		var team review.TeamID
		var sessions int
		// The sessions that the breaker would count: given the claim, or kept from it.
		return t.Each(`SELECT c.team_id, (SELECT count(*) FROM sessions s WHERE s.person_id <> c.author_id AND s.id IN (
				SELECT d.session_id FROM deliveries d JOIN responses p ON p.seq = d.seq
					WHERE d.claim_id = c.id AND d.is_first AND d.live AND NOT d.doubtful AND p.channel <> 'check' AND p.at < c.created_at + ?
				UNION ALL SELECT w.session_id FROM withheld w WHERE w.claim_id = c.id AND w.at < c.created_at + ?))
			FROM claims c WHERE c.created_at > ? AND c.created_at <= ? AND c.scope <> 'private'`,
			db.Args{review.BreakerWindow.Milliseconds(), review.BreakerWindow.Milliseconds(), t.Now.Add(-review.LearningPeriod), t.Now.Add(-review.BreakerWindow)},
			func() { demand[team] = append(demand[team], sessions) }, &team, &sessions)
	})
	if err != nil {
		return err
	}
	return db.InBatches(ctx, s.write, teams, func(t *tx, team *review.Team) error {
		limit, known := review.LearnLimit(demand[team.ID]), t.Dir.Team(team.ID).LearnedLimit
		if limit == max(known, review.LearnLimit(nil)) {
			return nil
		}
		if err := t.Exec(`UPDATE teams SET learned_limit = ? WHERE id = ?`, limit, team.ID); err != nil {
			return err
		}
		return t.DirectoryChanged(review.Operator(), review.EventLimitLearned, team.ID, "learned an hourly limit of %d sessions for %s", limit, team.Slug)
	})
}

// DropOldQueries blanks the queries, files and error lines that their team no longer keeps.
func (s *Store) DropOldQueries(ctx context.Context) error {
	return review.FirstError(
		s.dropOldText(ctx, `SELECT seq, repo_id, at FROM responses WHERE (query <> '' OR files <> '') AND at <= ? ORDER BY seq`,
			`UPDATE responses SET query = '', files = '' WHERE seq IN (?)`),
		s.dropOldText(ctx, `SELECT id, repo_id, at FROM failures WHERE lines <> '' AND at <= ? ORDER BY id`, `UPDATE failures SET lines = '' WHERE id IN (?)`),
		s.dropOldText(ctx, `SELECT id, repo_id, lines_at FROM dead_ends WHERE lines <> '' AND lines_at <= ?`, `UPDATE dead_ends SET lines = '' WHERE id IN (?)`),
	)
}

// dropOldText finds rows with their repository and time, and blanks the old ones.
// Text from outside any team's repository is kept as briefly as any team's.
func (s *Store) dropOldText(ctx context.Context, find, blank string) error {
	old, err := view(ctx, s, func(t *tx) (old []review.Seq, err error) {
		briefest := t.Dir.Team(t.Dir.OnlyTeam()).Policy.QueryDays
		for _, team := range t.Dir.Teams {
			briefest = min(briefest, team.Policy.QueryDays)
		}
		var seq review.Seq
		var repo review.RepoID
		var at time.Time
		err = t.Each(find, db.Args{t.Now.Add(-review.Days(briefest))}, func() {
			if team := t.Dir.Teams[t.Dir.Repo(repo).Team]; team == nil || t.Now.Sub(at) >= review.Days(team.Policy.QueryDays) {
				old = append(old, seq)
			}
		}, &seq, &repo, &at)
		return old, err
	})
	if err != nil {
		return err
	}
	return claims.Purge(ctx, s.data, old, blank)
}

// DropOldRecords forgets the outcomes that no retry will ask for, and old mail and chat messages.
func (s *Store) DropOldRecords(ctx context.Context) error {
	attemptsBefore := s.Now().Add(-keepAttempts)
	var sessions []review.SessionID
	var mails, messages []review.Seq
	err := s.read(ctx, func(t *tx) (err error) {
		if sessions, err = db.Column[review.SessionID](t, `SELECT DISTINCT session_id FROM idempotency WHERE at <= ?`, attemptsBefore); err == nil {
			mails, err = db.Column[review.Seq](t, `SELECT seq FROM mails WHERE state <> 'queued' AND tried_at <= ?`, t.Now.Add(-keepMails))
		}
		if err == nil {
			messages, err = db.Column[review.Seq](t, `SELECT seq FROM chat_messages WHERE state <> 'queued' AND tried_at <= ?`, t.Now.Add(-keepMails))
		}
		return err
	})
	if err == nil {
		err = claims.Purge(ctx, s.data, sessions, `DELETE FROM idempotency WHERE session_id IN (?) AND at <= ?`, attemptsBefore)
	}
	if err == nil {
		err = claims.Purge(ctx, s.data, messages, `DELETE FROM chat_messages WHERE seq IN (?)`)
	}
	if err != nil {
		return err
	}
	return claims.Purge(ctx, s.data, mails, `DELETE FROM mails WHERE seq IN (?) AND state <> 'queued'`)
}

// Package failures records the errors that sessions hit, and keeps the counts that pages read.
package failures

import (
	"slices"
	"strconv"
	"strings"

	"hearsay/review"
	"hearsay/review/deadend"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
	"hearsay/store/notify"
)

const columns = `id, session_id, person_id, repo_id, signature, at, claim_id, steps, seconds`

func fields(f *deadend.Failure) db.Args {
	return db.Args{&f.ID, &f.Session, &f.Person, &f.Repo, &f.Signature, &f.At, &f.Lesson, &f.Steps, &f.Seconds}
}

// Record stores a session's first hit of an error, and gives f its id.
// known is nil unless earlier sessions have made the error a repeated one.
func Record(t *claims.Tx, f *deadend.Failure, lines []string, known *deadend.RepeatedError) error {
	again, err := t.One(`SELECT id FROM failures WHERE session_id = ? AND signature = ? AND repo_id + 0 = ?`, db.Args{f.Session, f.Signature, f.Repo}, &f.ID)
	if err != nil || again {
		return err
	}
	if known == nil {
		if known, err = firstRepeat(t, f); err != nil {
			return err
		}
	}
	f.ID, f.At = t.Next(), t.Now
	if known != nil {
		if err := repeat(t, known, f, lines); err != nil {
			return err
		}
	}
	return t.Exec(`INSERT INTO failures (`+columns+`, lines) VALUES (?, ?, ?, ?, ?, ?, ?, 0, 0, ?)`,
		f.ID, f.Session, f.Person, f.Repo, f.Signature, f.At, f.Lesson, strings.Join(lines, "\n"))
}

// firstRepeat starts the counts of an error that another session has hit, or returns nil if none has.
func firstRepeat(t *claims.Tx, f *deadend.Failure) (*deadend.RepeatedError, error) {
	e := &deadend.RepeatedError{Repo: f.Repo, Signature: f.Signature}
	earlier, err := failuresOf(t, e)
	if err != nil || len(earlier) == 0 {
		return nil, err
	}
	e.ID = deadend.ID(t.Next())
	for i := 0; err == nil && i < len(earlier); i++ {
		err = countDay(t, &earlier[i], min(i, 1), earlier[i].Recovery())
	}
	return e, review.FirstError(err, countAnew(t, e, earlier))
}

func failuresOf(t *claims.Tx, e *deadend.RepeatedError) ([]deadend.Failure, error) {
	return db.List(t, fields, `SELECT `+columns+` FROM failures WHERE repo_id = ? AND signature = ? ORDER BY id`, e.Repo, e.Signature)
}

// countAnew counts an error from all of its failures. The caller saves it.
func countAnew(t *claims.Tx, e *deadend.RepeatedError, all []deadend.Failure) error {
	e.Sessions, e.Recoveries = 0, deadend.ByLesson{}
	people := map[review.PersonID]bool{}
	err := t.Exec(`DELETE FROM dead_end_days WHERE dead_end_id = ?`, e.ID)
	for i := 0; err == nil && i < len(all); i++ {
		people[all[i].Person] = true
		err = countSession(t, e, &all[i])
	}
	e.People = len(people)
	return err
}

func countSession(t *claims.Tx, e *deadend.RepeatedError, f *deadend.Failure) error {
	if e.Sessions++; e.Sessions == 1 {
		e.FirstAt = f.At
	}
	e.LastAt = f.At
	e.Recoveries.Add(f.Lesson != "", f.Recovery())
	err := t.Exec(`INSERT INTO dead_end_days (dead_end_id, day, sessions) VALUES (?, ?, 1)
		ON CONFLICT (dead_end_id, day) DO UPDATE SET sessions = dead_end_days.sessions + 1`, e.ID, deadend.DayOf(f.At))
	if err != nil || f.Lesson == "" {
		return err
	}
	return t.Exec(`INSERT INTO dead_end_claims (dead_end_id, claim_id, link) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, e.ID, f.Lesson, deadend.LinkGiven)
}

// repeat counts a failure that is about to be stored.
func repeat(t *claims.Tx, e *deadend.RepeatedError, f *deadend.Failure, lines []string) error {
	const compared = 10
	const ofError = ` FROM failures WHERE repo_id = ? AND signature = ? AND person_id `
	before, err := t.One(`SELECT id`+ofError+`= ? LIMIT 1`, db.Args{e.Repo, e.Signature, f.Person}, new(review.Seq))
	if !before {
		e.People++
	}
	var others []string
	if err == nil && e.People > 1 {
		others, err = db.Column[string](t, `SELECT lines`+ofError+`<> ? ORDER BY id DESC LIMIT ?`, e.Repo, e.Signature, f.Person, compared)
	}
	if shared := deadend.SharedLines(lines, strings.Split(strings.Join(others, "\n"), "\n")); len(shared) > 0 {
		e.Lines, e.LinesAt = strings.Join(shared, "\n"), t.Now
	}
	if err := review.FirstError(err, countSession(t, e, f), countDay(t, f, 1, deadend.Recoveries{})); err != nil {
		return err
	}
	return saveRepeatedError(t, e)
}

func countDay(t *claims.Tx, f *deadend.Failure, repeats int, r deadend.Recoveries) error {
	return t.Exec(`INSERT INTO failure_days (day, repo_id, lesson, repeats, recovered, steps, seconds) VALUES (?, ?, ?, ?, ?, ?, ?) `+addToDay,
		deadend.DayOf(f.At), f.Repo, f.Lesson != "", repeats, r.Count, r.Steps, r.Seconds)
}

const addToDay = `ON CONFLICT (day, repo_id, lesson) DO UPDATE SET repeats = failure_days.repeats + excluded.repeats,
	recovered = failure_days.recovered + excluded.recovered, steps = failure_days.steps + excluded.steps, seconds = failure_days.seconds + excluded.seconds`

func saveRepeatedError(t *claims.Tx, e *deadend.RepeatedError) error {
	if e.CostlyAt.IsZero() && e.Costly() {
		if err := becameCostly(t, e); err != nil {
			return err
		}
	}
	return t.Exec(`INSERT INTO dead_ends (`+claims.DeadEndColumns+`, cost) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
		repo_id = excluded.repo_id, lines = excluded.lines, lines_at = excluded.lines_at, first_at = excluded.first_at, last_at = excluded.last_at,
		sessions = excluded.sessions, people = excluded.people, recoveries = excluded.recoveries, costly_at = excluded.costly_at, cost = excluded.cost`,
		e.ID, e.Repo, e.Signature, e.Lines, e.LinesAt, e.FirstAt, e.LastAt, e.Sessions, e.People, db.JSON(e.Recoveries), e.CostlyAt, e.Cost())
}

// becameCostly runs once for each dead end, in the transaction that makes it costly.
func becameCostly(t *claims.Tx, e *deadend.RepeatedError) error {
	e.CostlyAt = t.Now
	return notify.AnnounceDeadEnd(t, e)
}

// Recover notes how long one of a session's own failures took to get past. Each counts once.
func Recover(t *claims.Tx, session review.SessionID, r deadend.Recovered) error {
	id, _ := strconv.ParseInt(r.Failure, 10, 64) // Anything else names no failure.
	f := &deadend.Failure{}
	found, err := t.One(`SELECT `+columns+` FROM failures WHERE id = ? AND session_id + 0 = ? AND steps = 0`, db.Args{id, session}, fields(f)...)
	if err != nil || !found {
		return err
	}
	f.Steps, f.Seconds = min(max(r.Steps, 1), deadend.MaxRecoverySteps), int(min(max(t.Now.Sub(f.At), 0), deadend.MaxRecoveryTime).Seconds())
	if err := t.Exec(`UPDATE failures SET steps = ?, seconds = ? WHERE id = ?`, f.Steps, f.Seconds, f.ID); err != nil {
		return err
	}
	e, err := t.RepeatedError(f.Repo, f.Signature)
	if e == nil {
		return err
	}
	e.Recoveries.Add(f.Lesson != "", f.Recovery())
	return review.FirstError(err, countDay(t, f, 0, f.Recovery()), saveRepeatedError(t, e))
}

// Merge moves one repository's failures to another, and joins the dead ends that both have.
func Merge(t *claims.Tx, from, into review.RepoID) error {
	moving, err := db.List(t, claims.DeadEndFields, `SELECT `+claims.DeadEndColumns+` FROM dead_ends WHERE repo_id = ?`, from)
	if err != nil {
		return err
	}
	staying, err := db.List(t, claims.DeadEndFields, `SELECT `+claims.DeadEndColumns+` FROM dead_ends
		WHERE repo_id = ? AND signature IN (SELECT signature FROM failures WHERE repo_id = ?)`, into, from)
	both := db.Args{into, from}
	err = review.FirstError(err, t.ExecAll(
		db.Stmt(`UPDATE failures SET repo_id = ? WHERE repo_id = ?`, both),
		db.Stmt(`UPDATE guard_stops SET repo_id = ? WHERE repo_id = ?`, both),
		db.Stmt(`INSERT INTO failure_days SELECT day, CAST(? AS BIGINT), lesson, repeats, recovered, steps, seconds FROM failure_days WHERE repo_id = ? `+addToDay, both),
		db.Stmt(`DELETE FROM failure_days WHERE repo_id = ?`, db.Args{from}),
	))
	for _, e := range moving {
		i := slices.IndexFunc(staying, func(o deadend.RepeatedError) bool { return o.Signature == e.Signature })
		if i < 0 {
			e.Repo = into
			staying = append(staying, e)
			continue
		}
		if staying[i].Lines == "" {
			staying[i].Lines, staying[i].LinesAt = e.Lines, e.LinesAt
		}
		err = review.FirstError(err, t.ExecAll(
			db.Stmt(`INSERT INTO dead_end_claims SELECT CAST(? AS BIGINT), claim_id, link FROM dead_end_claims WHERE dead_end_id = ? ON CONFLICT DO NOTHING`, db.Args{staying[i].ID, e.ID}),
			db.Stmt(`DELETE FROM dead_end_claims WHERE dead_end_id = ?`, db.Args{e.ID}),
			db.Stmt(`DELETE FROM dead_end_days WHERE dead_end_id = ?`, db.Args{e.ID}),
			db.Stmt(`DELETE FROM dead_ends WHERE id = ?`, db.Args{e.ID}),
		))
	}
	for i := 0; err == nil && i < len(staying); i++ {
		var all []deadend.Failure
		if all, err = failuresOf(t, &staying[i]); err == nil {
			err = review.FirstError(countAnew(t, &staying[i], all), saveRepeatedError(t, &staying[i]))
		}
	}
	return err
}

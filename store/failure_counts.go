package store

import (
	"slices"
	"strconv"
	"strings"

	"hearsay/review"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
	"hearsay/store/notify"
)

const failureColumns = `id, session_id, person_id, repo_id, signature, at, claim_id, steps, seconds`

func failureFields(f *review.Failure) db.Args {
	return db.Args{&f.ID, &f.Session, &f.Person, &f.Repo, &f.Signature, &f.At, &f.Lesson, &f.Steps, &f.Seconds}
}

// recordFailure stores a session's first hit of an error, and gives f its id.
// known is nil unless earlier sessions have made the error a repeated one.
func (t *tx) recordFailure(f *review.Failure, lines []string, known *review.RepeatedError) error {
	again, err := t.One(`SELECT id FROM failures WHERE session_id = ? AND signature = ? AND repo_id + 0 = ?`, db.Args{f.Session, f.Signature, f.Repo}, &f.ID)
	if err != nil || again {
		return err
	}
	if known == nil {
		if known, err = t.firstRepeat(f); err != nil {
			return err
		}
	}
	f.ID, f.At = t.Next(), t.Now
	if known != nil {
		if err := t.repeat(known, f, lines); err != nil {
			return err
		}
	}
	return t.Exec(`INSERT INTO failures (`+failureColumns+`, lines) VALUES (?, ?, ?, ?, ?, ?, ?, 0, 0, ?)`,
		f.ID, f.Session, f.Person, f.Repo, f.Signature, f.At, f.Lesson, strings.Join(lines, "\n"))
}

// firstRepeat starts the counts of an error that another session has hit, or returns nil if none has.
func (t *tx) firstRepeat(f *review.Failure) (*review.RepeatedError, error) {
	e := &review.RepeatedError{Repo: f.Repo, Signature: f.Signature}
	earlier, err := t.failuresOf(e)
	if err != nil || len(earlier) == 0 {
		return nil, err
	}
	e.ID = review.DeadEndID(t.Next())
	for i := 0; err == nil && i < len(earlier); i++ {
		err = t.countDay(&earlier[i], min(i, 1), earlier[i].Recovery())
	}
	return e, review.FirstError(err, t.countAnew(e, earlier))
}

func (t *tx) failuresOf(e *review.RepeatedError) ([]review.Failure, error) {
	return db.List(t, failureFields, `SELECT `+failureColumns+` FROM failures WHERE repo_id = ? AND signature = ? ORDER BY id`, e.Repo, e.Signature)
}

// countAnew counts an error from all of its failures. The caller saves it.
func (t *tx) countAnew(e *review.RepeatedError, all []review.Failure) error {
	e.Sessions, e.Recoveries = 0, review.ByLesson{}
	people := map[review.PersonID]bool{}
	err := t.Exec(`DELETE FROM dead_end_days WHERE dead_end_id = ?`, e.ID)
	for i := 0; err == nil && i < len(all); i++ {
		people[all[i].Person] = true
		err = t.countSession(e, &all[i])
	}
	e.People = len(people)
	return err
}

func (t *tx) countSession(e *review.RepeatedError, f *review.Failure) error {
	if e.Sessions++; e.Sessions == 1 {
		e.FirstAt = f.At
	}
	e.LastAt = f.At
	e.Recoveries.Add(f.Lesson != "", f.Recovery())
	err := t.Exec(`INSERT INTO dead_end_days (dead_end_id, day, sessions) VALUES (?, ?, 1)
		ON CONFLICT (dead_end_id, day) DO UPDATE SET sessions = dead_end_days.sessions + 1`, e.ID, review.DayOf(f.At))
	if err != nil || f.Lesson == "" {
		return err
	}
	return t.Exec(`INSERT INTO dead_end_claims (dead_end_id, claim_id, link) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, e.ID, f.Lesson, review.LinkGiven)
}

// repeat counts a failure that is about to be stored.
func (t *tx) repeat(e *review.RepeatedError, f *review.Failure, lines []string) error {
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
	if shared := review.SharedLines(lines, strings.Split(strings.Join(others, "\n"), "\n")); len(shared) > 0 {
		e.Lines, e.LinesAt = strings.Join(shared, "\n"), t.Now
	}
	if err := review.FirstError(err, t.countSession(e, f), t.countDay(f, 1, review.Recoveries{})); err != nil {
		return err
	}
	return t.saveRepeatedError(e)
}

func (t *tx) countDay(f *review.Failure, repeats int, r review.Recoveries) error {
	return t.Exec(`INSERT INTO failure_days (day, repo_id, lesson, repeats, recovered, steps, seconds) VALUES (?, ?, ?, ?, ?, ?, ?) `+addToDay,
		review.DayOf(f.At), f.Repo, f.Lesson != "", repeats, r.Count, r.Steps, r.Seconds)
}

const addToDay = `ON CONFLICT (day, repo_id, lesson) DO UPDATE SET repeats = failure_days.repeats + excluded.repeats,
	recovered = failure_days.recovered + excluded.recovered, steps = failure_days.steps + excluded.steps, seconds = failure_days.seconds + excluded.seconds`

func (t *tx) saveRepeatedError(e *review.RepeatedError) error {
	if e.CostlyAt.IsZero() && e.Costly() {
		if err := t.deadEndBecameCostly(e); err != nil {
			return err
		}
	}
	return t.Exec(`INSERT INTO dead_ends (`+claims.DeadEndColumns+`, cost) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
		repo_id = excluded.repo_id, lines = excluded.lines, lines_at = excluded.lines_at, first_at = excluded.first_at, last_at = excluded.last_at,
		sessions = excluded.sessions, people = excluded.people, recoveries = excluded.recoveries, costly_at = excluded.costly_at, cost = excluded.cost`,
		e.ID, e.Repo, e.Signature, e.Lines, e.LinesAt, e.FirstAt, e.LastAt, e.Sessions, e.People, db.JSON(e.Recoveries), e.CostlyAt, e.Cost())
}

// deadEndBecameCostly runs once for each dead end, in the transaction that makes it costly.
func (t *tx) deadEndBecameCostly(e *review.RepeatedError) error {
	e.CostlyAt = t.Now
	return notify.AnnounceDeadEnd(t.Tx, e)
}

// recordRecoveries notes how long the session's own failures took to get past. Each counts once.
func (resp *response) recordRecoveries(all []review.Recovered) error {
	t := resp.t
	for _, r := range all {
		id, _ := strconv.ParseInt(r.Failure, 10, 64) // Anything else names no failure.
		var f review.Failure
		found, err := t.One(`SELECT `+failureColumns+` FROM failures WHERE id = ? AND session_id + 0 = ? AND steps = 0`, db.Args{id, resp.session.ID}, failureFields(&f)...)
		if err == nil && found {
			f.Steps, f.Seconds = min(max(r.Steps, 1), review.MaxRecoverySteps), int(min(max(t.Now.Sub(f.At), 0), review.MaxRecoveryTime).Seconds())
			err = t.recover(&f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) recover(f *review.Failure) error {
	if err := t.Exec(`UPDATE failures SET steps = ?, seconds = ? WHERE id = ?`, f.Steps, f.Seconds, f.ID); err != nil {
		return err
	}
	e, err := t.RepeatedError(f.Repo, f.Signature)
	if e == nil {
		return err
	}
	e.Recoveries.Add(f.Lesson != "", f.Recovery())
	return review.FirstError(err, t.countDay(f, 0, f.Recovery()), t.saveRepeatedError(e))
}

// mergeFailures moves one repository's failures to another, and joins the dead ends that both have.
func (t *tx) mergeFailures(from, into review.RepoID) error {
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
		i := slices.IndexFunc(staying, func(o review.RepeatedError) bool { return o.Signature == e.Signature })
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
		var all []review.Failure
		if all, err = t.failuresOf(&staying[i]); err == nil {
			err = review.FirstError(t.countAnew(&staying[i], all), t.saveRepeatedError(&staying[i]))
		}
	}
	return err
}

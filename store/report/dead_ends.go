package report

import (
	"context"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/review/deadend"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// DeadEnds lists a page of the dead ends that the viewer may see, costliest first.
// A team or a repository that is not zero narrows it.
func (s *Service) DeadEnds(ctx context.Context, viewer review.PersonID, team review.TeamID, repo review.RepoID, number int) (readmodel.Page[readmodel.DeadEnd], error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (page readmodel.Page[readmodel.DeadEnd], err error) {
		p := t.Dir.Person(viewer)
		var repos []review.RepoID
		for _, r := range t.Dir.Repos {
			if r.ShowsFailuresTo(p) && (team == 0 || r.Of(team)) && (repo == 0 || r.ID == repo) {
				repos = append(repos, r.ID)
			}
		}
		// The + 0 keeps the planner on the index that is in order.
		found, err := paged(t, number, shortPage, claims.DeadEndFields,
			`SELECT `+claims.DeadEndColumns+` FROM dead_ends WHERE lines <> '' AND repo_id + 0 IN (?) ORDER BY cost DESC, id`, repos)
		if err != nil {
			return page, err
		}
		page.Number, page.More = found.Number, found.More
		page.Rows, err = describeDeadEnds(t, p, found.Rows...)
		return page, err
	})
}

// DeadEnd returns one dead end that the viewer may see.
func (s *Service) DeadEnd(ctx context.Context, viewer review.PersonID, id deadend.ID) (readmodel.DeadEnd, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (readmodel.DeadEnd, error) {
		p := t.Dir.Person(viewer)
		e, err := t.VisibleDeadEnd(p, id)
		if err != nil {
			return readmodel.DeadEnd{}, err
		}
		all, err := describeDeadEnds(t, p, e)
		return all[0], err
	})
}

func describeDeadEnds(t *claims.Tx, p *review.Person, errors ...deadend.RepeatedError) ([]readmodel.DeadEnd, error) {
	all, ids := make([]readmodel.DeadEnd, len(errors)), make([]deadend.ID, len(errors))
	err := t.FreshIndex()
	for i := 0; err == nil && i < len(errors); i++ {
		ids[i] = errors[i].ID
		all[i], err = t.DeadEnd(p, errors[i])
	}
	if err != nil {
		return all, err
	}
	var id deadend.ID
	var week, sessions int
	first := firstDay(t.Now, readmodel.TrendWeeks)
	return all, t.Each(`SELECT dead_end_id, (day - ?) / 7, sum(sessions) FROM dead_end_days WHERE dead_end_id IN (?) AND day >= ? GROUP BY 1, 2`,
		db.Args{first, ids, first}, func() { all[slices.Index(ids, id)].Weeks[min(week, readmodel.TrendWeeks-1)] += sessions }, &id, &week, &sessions)
}

// firstDay starts the whole weeks that end with today.
func firstDay(now time.Time, weeks int) deadend.Day {
	return deadend.DayOf(now) + 1 - deadend.Day(7*weeks)
}

// Observed counts what hooks saw in the teams' repositories. The caller has
// checked that its viewer belongs to them.
func (s *Service) Observed(ctx context.Context, teams []review.TeamID, weeks int) (*readmodel.Observed, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (*readmodel.Observed, error) {
		var repos []review.RepoID
		for _, r := range t.Dir.Repos {
			if slices.ContainsFunc(teams, r.Of) {
				repos = append(repos, r.ID)
			}
		}
		o, first := &readmodel.Observed{Weeks: make([]readmodel.ObservedWeek, weeks)}, firstDay(t.Now, weeks)
		start := time.Unix(0, 0).UTC().Add(review.Days(int(first)))
		for i := range o.Weeks {
			o.Weeks[i].Start = start.Add(time.Duration(i) * readmodel.Week)
		}
		var week, repeats int
		var lesson bool
		var r deadend.Recoveries
		err := t.Each(`SELECT (day - ?) / 7, lesson, sum(repeats), sum(recovered), sum(steps), sum(seconds) FROM failure_days
			WHERE day >= ? AND repo_id + 0 IN (?) GROUP BY 1, 2`, db.Args{first, first, repos}, func() {
			w := &o.Weeks[min(week, weeks-1)]
			if w.Repeats += repeats; lesson {
				w.Met += repeats
			}
			w.Recoveries.Add(lesson, r)
			o.Recoveries.Add(lesson, r)
		}, &week, &lesson, &repeats, &r.Count, &r.Steps, &r.Seconds)
		if err != nil {
			return nil, err
		}
		var stops readmodel.Stops
		return o, t.Each(`SELECT (at - ?) / ?, count(*), count(*) FILTER (WHERE insisted) FROM guard_stops WHERE at >= ? AND repo_id IN (?) GROUP BY 1`,
			db.Args{start, readmodel.Week.Milliseconds(), start, repos}, func() { o.Weeks[min(week, weeks-1)].Stops = stops }, &week, &stops.Stopped, &stops.Insisted)
	})
}

// LogLength is the latest position in the sequence, which says how long counting the log would take.
func (s *Service) LogLength(ctx context.Context) (review.Seq, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (review.Seq, error) { return t.Seq, nil })
}

package web

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"time"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/views/insight"
)

const (
	defaultWeeks = 13
	// countWait is how long the overview waits for a long log's first count.
	countWait = 100 * time.Millisecond
	csvChunk  = 2000
)

// chosenTeams lists the viewer's teams, or the one of them that the URL names.
func (r *request) chosenTeams() ([]*review.Team, error) {
	teams, slug := r.Dir.TeamsOf(r.Viewer), r.Param("team")
	if slug == "" {
		return teams, nil
	}
	if teams = slices.DeleteFunc(teams, func(t *review.Team) bool { return !strings.EqualFold(t.Slug, slug) }); len(teams) == 0 {
		return nil, notFound("team")
	}
	return teams, nil
}

// measures returns those of the log once they are counted, or none when giveUp fires.
func (s *Server) measures(r *request, giveUp <-chan time.Time) (insight.Page, []insight.Measure, error) {
	p := insight.Page{Frame: r.Frame, Weeks: number[int](r.Param("weeks"))}
	if r.Param("weeks") == "" {
		p.Weeks = defaultWeeks
	}
	if !slices.Contains(insight.Periods, p.Weeks) {
		return p, nil, review.BadField("weeks", "weeks cannot be %q.", review.Clip(r.Param("weeks"), 20)).Try("Use one of %v.", insight.Periods)
	}
	teams, err := r.chosenTeams()
	if err != nil {
		return p, nil, err
	}
	ids := make([]review.TeamID, len(teams))
	for i, t := range teams {
		ids[i] = t.ID
	}
	observed, err := s.store.Reports.Observed(r.ctx, ids, p.Weeks)
	if err != nil {
		return p, nil, err
	}
	p.Observed = insight.Observed(observed)
	if slices.ContainsFunc(p.Observed, func(m insight.Measure) bool { return m.Key == strings.TrimSuffix(r.c.Param("measure"), ".csv") }) {
		return p, p.Observed, nil
	}
	counted, err := s.stats.get(r.ctx, s.store, ids, p.Weeks, giveUp)
	if counted == nil || err != nil {
		return p, nil, err
	}
	p.CountedAt = counted.To
	return p, insight.All(counted), nil
}

func chartedClaims(measures ...insight.Measure) (ids []review.ClaimID) {
	for _, m := range measures {
		for _, bar := range m.Bars {
			ids = append(ids, bar.Claim)
		}
	}
	return ids
}

func (s *Server) insightsPage(r *request) error {
	p, measures, err := s.measures(r, time.After(countWait))
	if err == nil {
		p.Claims, err = s.store.Reports.ReadableClaims(r.ctx, r.Viewer.ID, chartedClaims(measures...))
	}
	if err != nil {
		return err
	}
	return r.render(p.Overview(measures))
}

func (s *Server) measurePage(r *request) error {
	p, measures, err := s.measures(r, nil)
	if err != nil {
		return err
	}
	key, asCSV := strings.CutSuffix(r.c.Param("measure"), ".csv")
	i := slices.IndexFunc(measures, func(m insight.Measure) bool { return m.Key == key })
	if i < 0 {
		return notFound("measure")
	}
	m := measures[i]
	if asCSV {
		return s.sendSheet(r, m)
	}
	rows := readmodel.Cut(m.Rows(), r.page("page"))
	if p.Claims, err = s.store.Reports.ReadableClaims(r.ctx, r.Viewer.ID, append(chartedClaims(m), insight.ClaimIDs(rows.Rows)...)); err != nil {
		return err
	}
	return r.render(p.Rows(m, rows))
}

// sendSheet writes the whole file before it sends any, so that a failure cannot pass for fewer rows.
func (s *Server) sendSheet(r *request, m insight.Measure) error {
	var file bytes.Buffer
	sheet, err := insight.NewSheet(&file, m)
	for rows := range slices.Chunk(m.Rows(), csvChunk) {
		claims, failure := s.store.Reports.ReadableClaims(r.ctx, r.Viewer.ID, insight.ClaimIDs(rows))
		if err = review.FirstError(err, failure, sheet.Add(rows, claims)); err != nil {
			break
		}
	}
	if err := review.FirstError(err, sheet.Close()); err != nil {
		return err
	}
	r.c.Response().Header().Set("Content-Disposition", `attachment; filename="hearsay-`+m.Key+`.csv"`)
	return r.c.Blob(http.StatusOK, "text/csv; charset=utf-8", file.Bytes())
}

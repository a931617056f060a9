package api

import (
	"context"
	"fmt"
	"slices"

	"github.com/labstack/echo/v4"

	"hearsay/store"
	"hearsay/web/wire"
)

// mountTrace adds the routes that reach people where they work: in a pull request, and at their agent's start.
func (s *Service) mountTrace(e *echo.Echo) {
	e.POST(Prefix+"/trace", withBody(s, MaxBody, func(c echo.Context, a Agent, r wire.TraceRequest) (wire.TraceResponse, error) {
		return s.Trace(c.Request().Context(), a, r)
	}))
	e.POST(Prefix+"/reminder", route(s, 0, func(c echo.Context, a Agent) (wire.ReminderResponse, error) {
		return s.Remind(c.Request().Context(), a)
	}))
}

// Trace says what stands against some commits.
func (s *Service) Trace(ctx context.Context, a Agent, r wire.TraceRequest) (wire.TraceResponse, error) {
	got, err := s.store.TraceCommits(ctx, a.call(r.Call), r.Commits)
	out := wire.TraceResponse{Commits: []wire.TracedCommit{}}
	bestFirst := []wire.CommitStatus{wire.CommitClean, wire.CommitChecked, wire.CommitFlagged, wire.CommitRefuted}
	for i, traced := range got.Commits {
		commit := wire.TracedCommit{SHA: r.Commits[i].SHA, Status: wire.CommitUnknown, Claims: []wire.TracedClaim{}}
		if traced.Known {
			commit.Status = wire.CommitClean
		}
		for _, d := range traced.Doubts {
			claim := s.tracedClaim(d)
			claim.Developer = got.Directory.Person(d.Developer).Email
			if commit.Claims = append(commit.Claims, claim); slices.Index(bestFirst, claim.Status) > slices.Index(bestFirst, commit.Status) {
				commit.Status = claim.Status
			}
		}
		out.Commits = append(out.Commits, commit)
	}
	return out, err
}

func (s *Service) tracedClaim(d store.CommitDoubt) wire.TracedClaim {
	out := wire.TracedClaim{Status: wire.CommitFlagged, Problem: d.Problem, Reason: d.Reason, MadeAs: d.SHA}
	switch {
	case d.Checked:
		out.Status = wire.CommitChecked
	case d.Problem.Final():
		out.Status, out.CheckURL = wire.CommitRefuted, s.baseURL+"/me?commit="+d.SHA+"#commits"
	}
	if d.Claim != nil {
		out.ID, out.Text, out.URL = d.Claim.ID, d.Claim.Text, s.baseURL+"/claims/"+string(d.Claim.ID)
	}
	if d.Correction != nil {
		out.Correction = d.Correction.Text
	}
	return out
}

// Remind words the day's one line for an owner. It holds nothing that an agent wrote.
func (s *Service) Remind(ctx context.Context, a Agent) (wire.ReminderResponse, error) {
	n, err := s.store.Reports.Remind(ctx, a.Person)
	if err != nil || n == 0 {
		return wire.ReminderResponse{}, err
	}
	what := fmt.Sprint(n, " items await")
	if n == 1 {
		what = "1 item awaits"
	}
	return wire.ReminderResponse{Line: fmt.Sprintf("Hearsay: %s your decision at %s/queue", what, s.baseURL)}, nil
}

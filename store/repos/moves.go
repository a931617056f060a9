package repos

import (
	"context"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/changes"
	"hearsay/store/internal/db"
)

// PreviewMove says what AddRepo would hand from one team to another. It returns
// nil if the remote is no other team's.
func (s *Service) PreviewMove(ctx context.Context, by review.Actor, remote string, team review.TeamID) (*readmodel.RepoMove, error) {
	key, err := review.RepoKey(remote)
	if err != nil {
		return nil, err
	}
	return db.Result(ctx, s.data.Read, func(t *changes.Tx) (*readmodel.RepoMove, error) {
		r := t.Dir.Keys[key]
		if r == nil || r.Team == 0 || r.Team == team || t.Dir.Teams[team] == nil {
			return nil, nil
		}
		if err := t.Dir.NeedAdmin(by); err != nil {
			return nil, err
		}
		after := *r
		after.Team = team
		return repoMove(t, r, &after)
	})
}

// PreviewAlias says what AddAlias would merge into a repository. It returns nil
// if the remote names no other repository.
func (s *Service) PreviewAlias(ctx context.Context, by review.Actor, id review.RepoID, remote string) (*readmodel.RepoMove, error) {
	key, err := review.RepoKey(remote)
	if err != nil {
		return nil, err
	}
	return db.Result(ctx, s.data.Read, func(t *changes.Tx) (*readmodel.RepoMove, error) {
		from, into := t.Dir.Keys[key], t.Dir.Repos[id]
		if from == nil || into == nil || from == into {
			return nil, nil
		}
		if err := review.FirstError(t.Dir.NeedOwner(by, into.Team), t.Dir.NeedOwner(by, from.Team)); err != nil {
			return nil, err
		}
		after := *into
		after.Parts = append(append([]review.Part{}, into.Parts...), from.Parts...)
		move, err := repoMove(t, from, &after)
		move.Into = into
		return move, err
	})
}

func repoMove(t *changes.Tx, r, after *review.Repo) (*readmodel.RepoMove, error) {
	m := &readmodel.RepoMove{Repo: r, From: t.Dir.Team(r.Team), To: t.Dir.Team(after.Team)}
	for _, p := range t.Dir.People {
		switch was, is := r.ReadBy(p), after.ReadBy(p); {
		case p.Disabled:
		case is && !was:
			m.Gaining++
		case was && !is:
			m.Losing++
		}
	}
	var c review.Claim
	var n int
	err := t.Each(`SELECT scope, team_id, count(*) FROM claims
		WHERE repo_id = ? AND scope <> 'private' AND state IN ('candidate', 'corroborated', 'approved') GROUP BY scope, team_id`, db.Args{r.ID}, func() {
		if c.StaysWithTeam() && !after.Of(c.Team) {
			m.Staying += n
		} else {
			m.Moving += n
		}
	}, &c.Scope, &c.Team, &n)
	if err == nil {
		_, err = t.One(`SELECT count(*) FROM sessions WHERE repo_id = ?`, db.Args{r.ID}, &m.Sessions)
	}
	return m, err
}

// reroute saves a claim as a change to its repository left it. A claim that has
// left the repository no longer conflicts with the claims that stayed there.
func reroute(t *changes.Tx, by review.Actor, c, next *review.Claim) error {
	if err := t.Replace(c, next, review.Event{Kind: review.EventRouted, Actor: by.ID}); err != nil || next.Repo != 0 || c.Repo == 0 {
		return err
	}
	return t.CloseConflicts(c.ID, func(rival *review.Claim) bool { return t.Dir.Apart(next, rival) })
}

package repos

import (
	"context"
	"slices"

	"hearsay/review"
	"hearsay/store/internal/changes"
	"hearsay/store/internal/db"
	"hearsay/store/internal/failures"
)

// Add gives a team a repository, or with a glob a part of one. An owner can
// add a repository that the server has never seen. Assigning or moving one that
// it has takes an admin, since that hands over its claims: PreviewMove says which.
func (s *Service) Add(ctx context.Context, by review.Actor, remote string, team review.TeamID, glob string) (*review.Repo, error) {
	key, err := review.RepoKey(remote)
	globs := []string{glob}
	if err == nil {
		err = review.CleanGlobs("path", &globs)
	}
	if err == nil && glob != "" && len(globs) == 0 {
		err = review.BadField("path", "path is empty.").Try("Give a path or a glob such as services/**.")
	}
	if err != nil {
		return nil, err
	}
	return db.Result(ctx, s.data.Write, func(t *changes.Tx) (*review.Repo, error) {
		if t.Dir.Teams[team] == nil {
			return nil, review.BadField("team", "A repository needs a team.").Try("Pick one.")
		}
		if err := assignRepo(t, by, key, team, len(globs) > 0); err != nil {
			return nil, err
		}
		for _, glob := range globs {
			err := changeRepo(t, by, t.Dir.Keys[key].ID, db.Stmt(
				`INSERT INTO repo_parts (repo_id, pattern, team_id) VALUES (?, ?, ?) ON CONFLICT (repo_id, pattern) DO UPDATE SET team_id = excluded.team_id`,
				db.Args{t.Dir.Keys[key].ID, glob, team},
			), "gave "+glob+" to "+t.Dir.Team(team).Slug)
			if err != nil {
				return nil, err
			}
		}
		return t.Dir.Keys[key], nil
	})
}

func assignRepo(t *changes.Tx, by review.Actor, key string, team review.TeamID, partOnly bool) error {
	r := t.Dir.Keys[key]
	switch {
	case r == nil:
		if err := t.Dir.NeedOwner(by, team); err != nil {
			return err
		}
		return t.AddRepo(by, key, team)
	case r.Team == team || r.Team != 0 && partOnly:
		return t.Dir.NeedOwner(by, r.Team)
	}
	if err := t.Dir.NeedAdmin(by); err != nil {
		return err
	}
	return changeRepo(t, by, r.ID, db.Stmt(`UPDATE repos SET team_id = ? WHERE id = ?`, db.Args{team, r.ID}), "assigned it to "+t.Dir.Team(team).Slug)
}

// changeRepo applies an owner's change, and routes the claims afresh.
func changeRepo(t *changes.Tx, by review.Actor, id review.RepoID, change db.Statement, what string) error {
	before := t.Dir.Repos[id]
	if before == nil {
		return review.Refuse(review.NotFound, "There is no such repository.").Try("Reload the page.")
	}
	if err := t.Dir.NeedOwner(by, before.Team); err != nil {
		return err
	}
	if err := t.ExecAll(change); err != nil {
		return err
	}
	if err := t.DirectoryChanged(by, review.EventRepoChanged, before.Team, "in %s: %s", before.Key, what); err != nil {
		return err
	}
	if after := t.Dir.Repos[id]; after.Team == before.Team && slices.Equal(after.Parts, before.Parts) {
		return nil
	}
	err := t.EachClaim(`SELECT id FROM claims WHERE repo_id = ? ORDER BY seq`, db.Args{id}, func(c *review.Claim) error {
		next := t.Dir.Reroute(c)
		// A claim that its writer sent to a team by name stays there while it can.
		if next.Team == c.Team && next.Repo == c.Repo || c.Team != before.Route(c.Paths) && t.Dir.Repos[id].Of(c.Team) {
			return nil
		}
		return reroute(t, by, c, next)
	})
	if err != nil {
		return err
	}
	return t.ApplyRefutations(id)
}

// RemovePart returns a part of a monorepo to the repository's own team.
func (s *Service) RemovePart(ctx context.Context, by review.Actor, id review.RepoID, glob string) error {
	return s.data.Write(ctx, func(t *changes.Tx) error {
		return changeRepo(t, by, id, db.Stmt(`DELETE FROM repo_parts WHERE repo_id = ? AND pattern = ?`, db.Args{id, glob}), "took back "+review.CleanText(glob))
	})
}

// SetOpen lets the whole organisation read a repository's claims, or stops that.
func (s *Service) SetOpen(ctx context.Context, by review.Actor, id review.RepoID, open bool) error {
	what := "closed it to all but its members"
	if open {
		what = "opened it to the organisation"
	}
	return s.data.Write(ctx, func(t *changes.Tx) error {
		return changeRepo(t, by, id, db.Stmt(`UPDATE repos SET is_open = ? WHERE id = ?`, db.Args{open, id}), what)
	})
}

// AddAlias makes another remote name the same repository. If agents have
// already used that remote, what they did there moves over.
func (s *Service) AddAlias(ctx context.Context, by review.Actor, id review.RepoID, remote string) error {
	key, err := review.RepoKey(remote)
	if err != nil {
		return err
	}
	return s.data.Write(ctx, func(t *changes.Tx) error {
		other := t.Dir.Keys[key]
		if other != nil && other.ID == id {
			return t.Dir.NeedOwner(by, other.Team)
		}
		if other != nil && t.Dir.Repos[id] != nil {
			return mergeRepo(t, by, other, t.Dir.Repos[id])
		}
		return changeRepo(t, by, id, db.Stmt(`INSERT INTO repo_aliases (key, repo_id) VALUES (?, ?)`, db.Args{key, id}), "added the alias "+key)
	})
}

// RemoveAlias forgets another name of a repository.
func (s *Service) RemoveAlias(ctx context.Context, by review.Actor, id review.RepoID, key string) error {
	return s.data.Write(ctx, func(t *changes.Tx) error {
		return changeRepo(t, by, id, db.Stmt(`DELETE FROM repo_aliases WHERE repo_id = ? AND key = ?`, db.Args{id, key}), "removed the alias "+review.CleanText(key))
	})
}

func mergeRepo(t *changes.Tx, by review.Actor, from, into *review.Repo) error {
	if err := review.FirstError(t.Dir.NeedOwner(by, into.Team), t.Dir.NeedOwner(by, from.Team)); err != nil {
		return err
	}
	both, old := db.Args{into.ID, from.ID}, db.Args{from.ID}
	err := t.ExecAll(
		db.Stmt(`UPDATE sessions SET repo_id = ? WHERE repo_id = ?`, both),
		db.Stmt(`UPDATE responses SET repo_id = ? WHERE repo_id = ?`, both),
		db.Stmt(`UPDATE spread SET repo_id = ? WHERE repo_id = ?`, both),
		db.Stmt(`UPDATE imports SET repo_id = ? WHERE repo_id = ?`, both),
		db.Stmt(`UPDATE file_spans SET repo_id = ? WHERE repo_id = ?`, both),
		db.Stmt(`UPDATE repo_aliases SET repo_id = ? WHERE repo_id = ?`, both),
		db.Stmt(`INSERT INTO visits SELECT session_id, CAST(? AS BIGINT), seq FROM visits WHERE repo_id = ? ON CONFLICT DO NOTHING`, both),
		db.Stmt(`INSERT INTO filings SELECT claim_id, CAST(? AS BIGINT), seq FROM filings WHERE repo_id = ?
			ON CONFLICT (claim_id, repo_id) DO UPDATE SET seq = excluded.seq WHERE excluded.seq < filings.seq`, both),
		db.Stmt(`INSERT INTO repo_parts SELECT CAST(? AS BIGINT), pattern, team_id FROM repo_parts WHERE repo_id = ? ON CONFLICT DO NOTHING`, both),
		db.Stmt(`DELETE FROM visits WHERE repo_id = ?`, old),
		db.Stmt(`DELETE FROM filings WHERE repo_id = ?`, old),
		db.Stmt(`DELETE FROM repo_parts WHERE repo_id = ?`, old),
		db.Stmt(`DELETE FROM repos WHERE id = ?`, old),
		db.Stmt(`INSERT INTO repo_aliases (repo_id, key) VALUES (?, ?)`, db.Args{into.ID, from.Key}),
	)
	if err == nil {
		err = failures.Merge(t.Rows(), from.ID, into.ID)
	}
	if err == nil {
		err = t.DirectoryChanged(by, review.EventRepoChanged, into.Team, "in %s: merged %s into it", into.Key, from.Key)
	}
	if err != nil {
		return err
	}
	err = t.EachClaim(`SELECT id FROM claims WHERE repo_id = ? OR roams ORDER BY seq`, old, func(c *review.Claim) error {
		next := t.Dir.Moved(c, from.ID, into.ID)
		if next == c {
			return nil
		}
		if err := reroute(t, by, c, next); err != nil {
			return err
		}
		return t.Recheck(c.ID)
	})
	if err != nil {
		return err
	}
	return t.ApplyRefutations(into.ID)
}

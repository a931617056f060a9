package repos

import (
	"context"
	"fmt"

	"hearsay/review"
	"hearsay/store/internal/changes"
	"hearsay/store/internal/db"
)

// UpgradeKeys finishes the migration that lists the keys of an earlier
// version. Each old key stays as an alias, so that older clients still work.
func (s *Service) UpgradeKeys(ctx context.Context) error {
	if found, err := s.data.Lookup(ctx, `SELECT key FROM old_repo_keys LIMIT 1`, nil, new(string)); err != nil || !found {
		return err
	}
	err := s.data.Write(ctx, func(t *changes.Tx) error {
		keys, err := db.Column[string](t, `SELECT key FROM old_repo_keys ORDER BY key`)
		for _, old := range keys {
			if err == nil {
				err = upgradeRepoKey(t, old)
			}
		}
		if err != nil {
			return err
		}
		return t.Exec(`DELETE FROM old_repo_keys`)
	})
	if err != nil {
		return fmt.Errorf("cannot migrate the repositories' keys: %w", err)
	}
	return nil
}

func upgradeRepoKey(t *changes.Tx, old string) error {
	key, by := t.Dir.CurrentKey(old), review.Operator()
	repo, other := t.Dir.Keys[old], t.Dir.Keys[key]
	switch {
	case repo == nil || repo == other:
		return nil
	case other == nil:
		if err := changeRepo(t, by, repo.ID, db.Stmt(`INSERT INTO repo_aliases (key, repo_id) VALUES (?, ?)`, db.Args{key, repo.ID}), "added the alias "+key); err != nil {
			return err
		}
	case !review.MayMergeUnasked(repo, other):
		t.DB.Log.Warn("two repositories seem to be one, but have different readers; to merge them, use `hearsay admin repo alias`", "old", old, "current", key)
		return nil
	case other.Team == 0 && repo.Team != 0:
		if err := mergeRepo(t, by, other, repo); err != nil {
			return err
		}
	default:
		return mergeRepo(t, by, repo, other)
	}
	if repo.Key != old {
		return nil
	}
	if err := t.Exec(`UPDATE repo_aliases SET key = ? WHERE key = ?`, old, key); err != nil {
		return err
	}
	return changeRepo(t, by, repo.ID, db.Stmt(`UPDATE repos SET key = ? WHERE id = ?`, db.Args{key, repo.ID}), "changed its key to "+key)
}

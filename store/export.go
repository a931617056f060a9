package store

import (
	"context"
	"slices"

	"hearsay/review"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
	"hearsay/store/internal/lineage"
)

// Export returns the approved claims that belong in a repository's instruction
// file at path, oldest first, less those that the repository's files already say.
//
// It is a delivery. Since the file bypasses the log, it also exposes every
// session that comes to the repository later.
func (s *Store) Export(ctx context.Context, call Call, path string) ([]*review.Claim, error) {
	if err := call.clean(); err != nil {
		return nil, err
	}
	return respond(ctx, s, call, review.ChannelExport, func(resp *response) ([]*review.Claim, error) {
		t, repo := resp.t, resp.reader.Repo
		// A rewording has no line, since no file says it. An outsider's import counts only for the file at hand.
		ids, err := db.Column[review.ClaimID](t, `SELECT id FROM claims WHERE state = 'approved' AND (repo_id = ? OR roams) AND id NOT IN (
			SELECT l.claim_id FROM imports i JOIN import_lines l ON l.import_id = i.id
			WHERE i.repo_id = ? AND (i.person_id = 0 OR i.path = ?) AND NOT l.gone) ORDER BY seq`, repo, repo, review.CleanPath(path))
		if err != nil {
			return nil, err
		}
		found, err := t.ClaimList(ids)
		if err != nil {
			return nil, err
		}
		found = slices.DeleteFunc(found, func(c *review.Claim) bool { return !c.Exportable() })
		if err := resp.loadHistory(found...); err != nil {
			return nil, err
		}
		found = slices.DeleteFunc(found, func(c *review.Claim) bool { return resp.admit(c) != review.Admitted })
		for _, c := range found {
			resp.show(c)
		}
		if repo == 0 {
			return found, nil
		}
		return found, lineage.RecordInFile(t.Tx, repo, claims.IDs(found))
	})
}

package store

import (
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/brief"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
	"hearsay/store/internal/lineage"
)

// Export asks for the approved claims that belong in a repository's instruction files.
type Export struct {
	Call
	// Files starts with the one for the whole repository.
	Files []review.ExportFile
	// MaxBytes bounds each block, unless it is zero.
	MaxBytes int
	// Check is set if no file will be written.
	Check bool
}

// Export returns a block for each file, less what the repository's files already say.
//
// It is a delivery. Since a file bypasses the log, it also exposes every
// session that comes to the repository later.
func (s *Store) Export(ctx context.Context, e Export) ([]brief.Block, error) {
	if err := e.clean(); err != nil {
		return nil, err
	}
	return respond(ctx, s, e.Call, review.ChannelExport, func(resp *response) ([]brief.Block, error) {
		t, repo := resp.t, resp.reader.Repo
		// A rewording has no line, since no file says it. An outsider's import counts only for the file at hand.
		ids, err := db.Column[review.ClaimID](t, `SELECT id FROM claims WHERE state = 'approved' AND (repo_id = ? OR roams) AND id NOT IN (
			SELECT l.claim_id FROM imports i JOIN import_lines l ON l.import_id = i.id
			WHERE i.repo_id = ? AND (i.person_id = 0 OR i.path = ?) AND NOT l.gone) ORDER BY seq`, repo, repo, review.CleanPath(e.Files[0].Path))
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
		helped, id, n := map[review.ClaimID]int{}, review.ClaimID(""), 0
		err = t.Each(`SELECT claim_id, count(*) FROM feedback WHERE claim_id IN (?) AND signal = 'helped' GROUP BY claim_id`,
			db.Args{claims.IDs(found)}, func() { helped[id] = n }, &id, &n)
		review.SortByUse(found, helped)
		blocks := brief.PlanExport(found, e.Files, e.MaxBytes)
		var written []review.ClaimID
		for _, block := range blocks {
			for _, c := range block.Claims {
				written = append(written, resp.show(c).ID)
			}
		}
		if err != nil || repo == 0 || e.Check {
			return blocks, err
		}
		file := lineage.File{Repo: repo, Root: review.CleanPath(e.Files[0].Path)}
		if err = file.Add(t.Rows(), written...); err == nil && resp.sharesFiles(false) && !resp.reader.Blind {
			err = lineage.EndExported(t.Rows(), file, written)
		}
		return blocks, err
	})
}

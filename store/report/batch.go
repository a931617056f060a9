package report

import (
	"context"
	"slices"
	"strconv"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// Batch returns a page of the claims of a file or a follow-up that are the
// viewer's to decide.
func (s *Service) Batch(ctx context.Context, viewer review.PersonID, item string, page int) (readmodel.Batch, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (readmodel.Batch, error) {
		p, out := t.Dir.Person(viewer), readmodel.Batch{Key: item, Seen: t.Seq}
		mine := db.Args{item, t.Governed(p, 0)}
		kind, id := readmodel.SplitKey(item)
		var file int64
		if kind == review.ItemImport {
			file, _ = strconv.ParseInt(id, 10, 64) // Zero names no file.
		}
		_, err := t.One(`SELECT count(*), (SELECT count(*) FROM claims c CROSS JOIN queue q
				WHERE c.import_id = ? AND c.import_id <> 0 AND q.claim_id = c.id AND q.item <> ? AND q.team_id + 0 IN (?))
			FROM queue WHERE item = ? AND team_id IN (?)`, slices.Concat(db.Args{file}, mine, mine), &out.Size, &out.Apart)
		if err != nil {
			return out, err
		}
		if out.Size == 0 {
			return out, review.Refuse(review.NotFound, "That item is no longer in your queue.").Try("Reload the queue.")
		}
		page = min(page, (out.Size-1)/readmodel.PageSize+1)
		ids, err := paged(t, page, readmodel.PageSize, claims.IDField, `SELECT claim_id FROM queue WHERE item = ? AND team_id IN (?) ORDER BY arrived, seq`, mine...)
		if err == nil {
			out.Page, err = rowPage(t, ids)
		}
		if err == nil && kind == review.ItemFlood {
			out.Conflicts, err = t.OpenConflicts(out.Rows[0].Claim)
		}
		if cause := review.ClaimID(id); err == nil && kind == review.ItemFollowUp {
			var known readmodel.Known
			known, err = loadKnown(t, p, []review.ClaimID{cause}, nil)
			out.Cause = known.Claims[cause]
		}
		return out, err
	})
}

// TabOf returns the list that has an item for a reviewer, or "" if none does.
func (s *Service) TabOf(ctx context.Context, viewer review.PersonID, item string) (readmodel.Tab, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (readmodel.Tab, error) {
		var reason review.Reason
		found, err := t.One(`SELECT reason FROM queue_items WHERE item = ? AND team_id IN (?) ORDER BY reason LIMIT 1`,
			db.Args{item, t.Governed(t.Dir.Person(viewer), 0)}, &reason)
		if err != nil || !found {
			return "", err
		}
		snoozed, err := snoozedItems(t, viewer)
		switch {
		case slices.Contains(snoozed, item):
			return readmodel.Snoozed, err
		case reason == review.ReasonUnreviewed:
			return readmodel.Unreviewed, err
		}
		return readmodel.NeedsYou, err
	})
}

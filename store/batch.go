package store

import (
	"context"
	"slices"
	"strconv"
	"time"

	"hearsay/review"
	"hearsay/review/desk"
)

func idField(id *review.ClaimID) args { return args{id} }

// Batch returns a page of the claims of a file or a follow-up that are the
// viewer's to decide.
func (s *Store) Batch(ctx context.Context, viewer review.PersonID, item string, page int) (desk.Batch, error) {
	return view(ctx, s, func(t *tx) (desk.Batch, error) {
		p, out := t.dir.Person(viewer), desk.Batch{Key: item, Seen: t.seq}
		mine := args{item, t.governed(p, 0)}
		kind, id := desk.SplitKey(item)
		var file int64
		if kind == review.ItemImport {
			file, _ = strconv.ParseInt(id, 10, 64) // Zero names no file.
		}
		_, err := t.one(`SELECT count(*), (SELECT count(*) FROM claims c CROSS JOIN queue q
				WHERE c.import_id = ? AND c.import_id <> 0 AND q.claim_id = c.id AND q.item <> ? AND q.team_id + 0 IN (?))
			FROM queue WHERE item = ? AND team_id IN (?)`, slices.Concat(args{file}, mine, mine), &out.Size, &out.Apart)
		if err != nil {
			return out, err
		}
		if out.Size == 0 {
			return out, review.Refuse(review.NotFound, "That item is no longer in your queue.").Try("Reload the queue.")
		}
		page = min(page, (out.Size-1)/desk.PageSize+1)
		ids, err := paged(t, page, desk.PageSize, idField, `SELECT claim_id FROM queue WHERE item = ? AND team_id IN (?) ORDER BY arrived, seq`, mine...)
		if err == nil {
			out.Page, err = t.rowPage(ids)
		}
		if err == nil && kind == review.ItemFlood {
			out.Conflicts, err = t.openConflicts(out.Rows[0].Claim)
		}
		if cause := review.ClaimID(id); err == nil && kind == review.ItemFollowUp {
			var known desk.Known
			known, err = t.known(p, []review.ClaimID{cause}, nil)
			out.Cause = known.Claims[cause]
		}
		return out, err
	})
}

// decidedFirst refuses a decision on a file or a follow-up, naming who, if
// someone else has decided one of its claims since the queue was read.
func (t *tx) decidedFirst(p *review.Person, picked Selection) error {
	for _, item := range picked.Items {
		var members where
		switch kind, id := desk.SplitKey(item); kind {
		case review.ItemImport:
			file, _ := strconv.ParseInt(id, 10, 64) // Zero names no file.
			members = members.and(`SELECT id FROM claims WHERE import_id = ? AND import_id <> 0`, file)
		case review.ItemFollowUp:
			members = members.and(`SELECT claim_id FROM events WHERE other_id = ? AND other_id <> '' AND kind = 'flagged'`, id)
		default:
			continue
		}
		var e review.Event
		found, err := t.one(`SELECT `+eventColumns+` FROM events WHERE claim_id IN (`+members.sql+`)
			AND seq > ? AND decision <> 0 AND actor_id <> ? AND team_id + 0 IN (?) ORDER BY seq DESC LIMIT 1`,
			append(members.values, picked.Seen, p.ID, t.governed(p, 0)), eventFields(&e)...)
		if err != nil {
			return err
		}
		if !found {
			continue
		}
		if c, err := t.claim(e.Claim); err != nil {
			return err
		} else if t.dir.MayRead(p, c) {
			return review.Refuse(review.Changed, "%s decided first (%s), so nothing was changed.", t.dir.Person(e.Actor).Mention(), e.Kind).
				Try("Look at what is left before you decide.")
		}
	}
	return nil
}

// TabOf returns the list that has an item for a reviewer, or "" if none does.
func (s *Store) TabOf(ctx context.Context, viewer review.PersonID, item string) (desk.Tab, error) {
	return view(ctx, s, func(t *tx) (desk.Tab, error) {
		var reason review.Reason
		found, err := t.one(`SELECT reason FROM queue_items WHERE item = ? AND team_id IN (?) ORDER BY reason LIMIT 1`,
			args{item, t.governed(t.dir.Person(viewer), 0)}, &reason)
		if err != nil || !found {
			return "", err
		}
		snoozed, err := t.snoozed(viewer)
		switch {
		case slices.Contains(snoozed, item):
			return desk.Snoozed, err
		case reason == review.ReasonUnreviewed:
			return desk.Unreviewed, err
		}
		return desk.NeedsYou, err
	})
}

// Deed is what a person has just decided, for the message that offers Undo.
type Deed struct {
	Event review.Event
	Claim *review.Claim
	// Approved is the claim that resolving a conflict approved, if it did.
	Approved *review.Claim
	// Undoable is set while the claim is as the decision left it.
	Undoable bool
}

// deedLife is how long a page keeps announcing a decision.
const deedLife = 30 * time.Minute

// Deed finds the decision that took a claim to a version. Its Claim is nil
// unless the decision is the person's own, and recent.
func (s *Store) Deed(ctx context.Context, by review.PersonID, seen Seen) (Deed, error) {
	return view(ctx, s, func(t *tx) (Deed, error) {
		e, found, err := t.lastEvent(seen.ID, `version = ? AND decision <> 0 AND actor_id = ? AND at > ?`, seen.Version, by, t.now.Add(-deedLife))
		if err != nil || !found {
			return Deed{}, err
		}
		c, err := t.claim(seen.ID)
		if err != nil {
			return Deed{}, err
		}
		_, refusal := t.undoable(t.dir.Person(by), c)
		approved, err := t.upheldBy(e)
		return Deed{Event: e, Claim: c, Approved: approved, Undoable: refusal == nil && c.Version == seen.Version}, err
	})
}

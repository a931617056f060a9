package report

import (
	"context"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// Audit returns a page of the history, newest first: an owner's teams', or for
// an admin all of it. Private claims leave no trace there, except that admins
// see when one was erased.
func (s *Service) Audit(ctx context.Context, viewer review.PersonID, q readmodel.AuditQuery) (readmodel.Page[readmodel.AuditEntry], error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (readmodel.Page[readmodel.AuditEntry], error) {
		p := t.Dir.Person(viewer)
		if !p.Reviews() {
			return readmodel.Page[readmodel.AuditEntry]{}, review.Refuse(review.Forbidden, "The audit log is for owners and admins.").Try("Each claim's page has its own history.")
		}
		w := db.Where{}.And(`(kind = ? AND ? OR NOT EXISTS (SELECT 1 FROM claims c WHERE c.id = events.claim_id AND c.scope = 'private'))`,
			review.EventErased, p.Admin)
		if !q.Everything {
			w = w.And(`(decision <> 0 OR claim_id = '')`)
		}
		if !p.Admin {
			w = w.And(`team_id IN (?)`, t.Governed(p, 0))
		}
		if q.Actor != 0 {
			w = w.And(`actor_id = ? AND actor_id <> 0`, q.Actor)
		}
		page, err := paged(t, q.Page, readmodel.PageSize, func(e *readmodel.AuditEntry) db.Args { return claims.EventFields(&e.Event) },
			`SELECT `+claims.EventColumns+` FROM events WHERE `+w.SQL+` ORDER BY seq DESC`, w.Values...)
		if err != nil {
			return page, err
		}
		ids := make([]review.ClaimID, len(page.Rows))
		for i, e := range page.Rows {
			ids[i] = e.Claim
		}
		known, err := loadKnown(t, p, ids, nil)
		for i := range page.Rows {
			// A claim may have moved to another team since.
			if e := &page.Rows[i]; e.Claim != "" {
				if e.What = known.Claims[e.Claim]; e.What == nil || !t.Dir.MayReadReasons(p, e.What) {
					e.Note = ""
				}
			}
		}
		return page, err
	})
}

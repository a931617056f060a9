package store

import (
	"context"

	"hearsay/review"
	"hearsay/review/desk"
)

// Audit returns a page of the history, newest first: an owner's teams', or for
// an admin all of it. Private claims leave no trace there, except that admins
// see when one was erased.
func (s *Store) Audit(ctx context.Context, viewer review.PersonID, q desk.AuditQuery) (desk.Page[desk.AuditEntry], error) {
	return view(ctx, s, func(t *tx) (desk.Page[desk.AuditEntry], error) {
		p := t.dir.Person(viewer)
		if !p.Reviews() {
			return desk.Page[desk.AuditEntry]{}, review.Refuse(review.Forbidden, "The audit log is for owners and admins.").Try("Each claim's page has its own history.")
		}
		w := where{}.and(`(kind = ? AND ? OR NOT EXISTS (SELECT 1 FROM claims c WHERE c.id = events.claim_id AND c.scope = 'private'))`,
			review.EventErased, p.Admin)
		if !q.Everything {
			w = w.and(`(decision <> 0 OR claim_id = '')`)
		}
		if !p.Admin {
			w = w.and(`team_id IN (?)`, t.governed(p, 0))
		}
		if q.Actor != 0 {
			w = w.and(`actor_id = ? AND actor_id <> 0`, q.Actor)
		}
		page, err := paged(t, q.Page, desk.PageSize, func(e *desk.AuditEntry) args { return eventFields(&e.Event) },
			`SELECT `+eventColumns+` FROM events WHERE `+w.sql+` ORDER BY seq DESC`, w.values...)
		if err != nil {
			return page, err
		}
		ids := make([]review.ClaimID, len(page.Rows))
		for i, e := range page.Rows {
			ids[i] = e.Claim
		}
		known, err := t.known(p, ids, nil)
		for i := range page.Rows {
			// A claim may have moved to another team since.
			if e := &page.Rows[i]; e.Claim != "" {
				if e.What = known.Claims[e.Claim]; e.What == nil || !t.dir.MayReadReasons(p, e.What) {
					e.Note = ""
				}
			}
		}
		return page, err
	})
}

// Token returns a token to whoever manages it, or reviews something it wrote.
func (s *Store) Token(ctx context.Context, viewer review.PersonID, id review.TokenID) (token review.Token, manages bool, err error) {
	err = s.read(ctx, func(t *tx) error {
		found, err := t.one(`SELECT `+tokenColumns+` FROM tokens WHERE id = ?`, args{id}, tokenFields(&token)...)
		if manages = found && t.dir.ManagesTokens(review.As(viewer), t.dir.Person(token.Person)); err != nil || manages {
			return err
		}
		var wrote review.ClaimID
		found, err = t.one(`SELECT id FROM claims WHERE author_id = ? AND token_id = ? AND team_id + 0 IN (?) AND scope <> 'private' LIMIT 1`,
			args{token.Person, id, t.governed(t.dir.Person(viewer), 0)}, &wrote)
		if err == nil && !found {
			return review.Refuse(review.NotFound, "There is no such token that you may see.").Try("Check the link.")
		}
		return err
	})
	return token, manages, err
}

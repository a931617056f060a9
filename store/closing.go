package store

import (
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/brief"
	"hearsay/store/internal/db"
)

// maxClosing bounds the claims that the closing question asks about.
const maxClosing = 12

// closing lists the claims that a session was last given, that still stand, and
// that it has not reported on, after the related claims that it has not compared.
func (s *Store) closing(ctx context.Context, r Recall) (Recalled, error) {
	return respond(ctx, s, r.Call, review.Channel(r.Trigger), func(resp *response) (out Recalled, err error) {
		out.Directory, resp.uncounted = resp.t.Dir, true
		ids, err := db.Column[review.ClaimID](resp.t, `SELECT d.claim_id FROM deliveries d WHERE d.session_id = ? AND d.live AND NOT d.doubtful
			AND NOT EXISTS (SELECT 1 FROM feedback f WHERE f.claim_id = d.claim_id AND f.session_id = d.session_id)
			GROUP BY d.claim_id ORDER BY max(d.seq) DESC, d.claim_id LIMIT ?`, resp.session.ID, 5*maxClosing)
		if err != nil {
			return out, err
		}
		given, err := resp.t.ClaimList(ids)
		if err == nil {
			err = resp.loadHistory(given...)
		}
		if err != nil {
			return out, err
		}
		given = slices.DeleteFunc(given, func(c *review.Claim) bool { return c.Session == resp.session.ID || resp.admit(c) != review.Admitted })
		offers, err := resp.repeatOffers()
		if err != nil || len(offers) > r.MaxBytes {
			return out, err
		}
		text, lead := contextBuffer{budget: r.MaxBytes - len(offers)}, brief.ClosingLead
		for _, c := range given[:min(len(given), maxClosing)] {
			if text.add(lead + resp.page().Reminder(c)) {
				out.Claims, lead = append(out.Claims, resp.show(c)), ""
			}
		}
		out.Context = offers + text.String()
		return out, nil
	})
}

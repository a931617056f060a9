package report

import (
	"context"

	"hearsay/review"
	"hearsay/store/internal/claims"
)

// MayConcern is the thinning that only a long trace gets.
func (s *Service) MayConcern(ctx context.Context, viewer review.PersonID, ids ...review.ClaimID) ([]review.ClaimID, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) ([]review.ClaimID, error) { return mayConcern(t, t.Dir.Person(viewer), ids) })
}

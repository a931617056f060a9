package report

import (
	"context"

	"hearsay/review"
	"hearsay/store/internal/claims"
)

// LeftOutPins lists the pinned claims that a person decides for, and that have
// not fitted into the start of a session since they were last given.
func (s *Service) LeftOutPins(ctx context.Context, viewer review.PersonID) ([]*review.Claim, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) ([]*review.Claim, error) { return t.LeftOutPins(t.Dir.Person(viewer)) })
}

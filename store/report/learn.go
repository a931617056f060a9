package report

import (
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// learnedBy matches the claims of a person's private-only sessions, or their rewordings, that still await a choice.
const learnedBy = `(scope = 'private' AND state = 'candidate' AND source_session IN (SELECT id FROM sessions WHERE person_id = ? AND private_only))`

// Learned returns a page of the viewer's learned claims that are still private, in the order written.
func (s *Service) Learned(ctx context.Context, viewer review.PersonID, page int) (readmodel.Page[*review.Claim], error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (readmodel.Page[*review.Claim], error) {
		ids, err := paged(t, page, review.MaxEpisodes, func(id *review.ClaimID) db.Args { return db.Args{id} },
			`SELECT id FROM claims WHERE author_id = ? AND NOT erased AND `+learnedBy+` ORDER BY seq`, viewer, viewer)
		if err != nil {
			return readmodel.Page[*review.Claim]{}, err
		}
		rows, err := t.ClaimList(ids.Rows)
		return readmodel.Page[*review.Claim]{Rows: rows, Number: ids.Number, More: ids.More}, err
	})
}

// Shared says what became of those of the named claims that the viewer wrote and has shared.
func (s *Service) Shared(ctx context.Context, viewer review.PersonID, ids []review.ClaimID) ([]readmodel.Shared, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return claims.View(ctx, s.data, func(t *claims.Tx) (shared []readmodel.Shared, err error) {
		found, err := t.ClaimList(ids[:min(len(ids), review.MaxEpisodes)])
		for _, c := range slices.DeleteFunc(found, func(c *review.Claim) bool { return c.Author != viewer || c.Private() }) {
			into, err := t.Unfolded(c)
			if err != nil {
				return nil, err
			}
			shared = append(shared, readmodel.Shared{Claim: c, Refuted: into.State.Refuted()})
		}
		return shared, err
	})
}

// FirstSteps says how far the viewer's teams have come in filling their memory.
// Another person's learning counts only once they have shared something.
func (s *Service) FirstSteps(ctx context.Context, viewer review.PersonID) (readmodel.FirstSteps, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (steps readmodel.FirstSteps, err error) {
		var repos []review.RepoID
		p := t.Dir.Person(viewer)
		for _, repo := range t.Dir.AllRepos() {
			if repo.Has(p) || p.Admin && len(p.Roles) == 0 {
				repos = append(repos, repo.ID)
			}
		}
		if len(repos) == 0 {
			return steps, nil
		}
		_, err = t.One(`SELECT EXISTS (SELECT 1 FROM sessions WHERE repo_id IN (?) AND harness NOT IN ('', 'learn', 'witness')),
			EXISTS (SELECT 1 FROM imports WHERE repo_id IN (?) AND person_id IN (0, ?)),
			EXISTS (SELECT 1 FROM claims WHERE (scope <> 'private' OR author_id = ?) AND source_session IN (SELECT id FROM sessions WHERE private_only AND repo_id + 0 IN (?)))`,
			db.Args{repos, repos, viewer, viewer, repos}, &steps.Connected, &steps.Imported, &steps.Learned)
		return steps, err
	})
}

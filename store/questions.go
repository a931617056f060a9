package store

import (
	"context"
	"maps"
	"slices"

	"hearsay/review"
	"hearsay/review/match"
	"hearsay/store/internal/db"
)

const maxQuestions = 50

// Questions lists, for a blind session, the subjects and properties of the
// candidates that its answer could help to corroborate, most-delivered first.
func (s *Store) Questions(ctx context.Context, call Call) ([]review.Question, error) {
	if err := call.clean(); err != nil {
		return nil, err
	}
	return respond(ctx, s, call, review.ChannelRead, func(resp *response) ([]review.Question, error) {
		if !resp.session.Blind {
			return nil, review.Refuse(review.Forbidden, "Only a blind session is asked questions.").
				Try("Run the agent under `hearsay witness`, or register a new session with blind set.")
		}
		claims, err := resp.askable()
		if err != nil {
			return nil, err
		}
		done, err := resp.t.Answered(resp.session.ID, resp.t.Seq)
		if err != nil {
			return nil, err
		}
		for _, c := range claims {
			if match.GivesAway(c.Subject, c.Property, c.Value) {
				done[c.Question()] = true
			}
		}
		questions := []review.Question{}
		for _, c := range claims {
			if !done[c.Question()] && len(questions) < maxQuestions {
				done[c.Question()] = true
				questions = append(questions, review.Question{Subject: c.Subject, Property: c.Property})
			}
		}
		return questions, nil
	})
}

// askable lists the open questions among the most delivered of the team's candidates that have a value.
func (resp *response) askable() ([]*review.Claim, error) {
	t, p := resp.t, resp.reader.Person
	ids, err := db.Column[review.ClaimID](t, `SELECT c.id FROM claims c JOIN reach r ON r.claim_id = c.id
		WHERE c.team_id IN (?) AND c.state = 'candidate' AND (c.repo_id = ? OR c.roams) AND c.value <> '' ORDER BY r.sessions DESC, c.seq LIMIT 1000`,
		slices.Collect(maps.Keys(p.Roles)), resp.reader.Repo)
	if err != nil {
		return nil, err
	}
	filed, err := db.Column[review.ClaimID](t, `SELECT claim_id FROM filings WHERE claim_id IN (?) AND repo_id = ?`, ids, resp.reader.Repo)
	if err != nil {
		return nil, err
	}
	confirmations, err := t.ConfirmationsWhere(`f.claim_id IN (?) AND s.person_id + 0 = ?`, ids, p.ID)
	if err != nil {
		return nil, err
	}
	own := map[review.ClaimID][]review.Confirmation{}
	for _, f := range confirmations {
		own[f.Claim] = append(own[f.Claim], f)
	}
	candidates, err := t.ClaimList(ids)
	return slices.DeleteFunc(candidates, func(c *review.Claim) bool {
		return !t.Dir.OpenQuestion(resp.reader, c, slices.Contains(filed, c.ID), own[c.ID], t.Now)
	}), err
}

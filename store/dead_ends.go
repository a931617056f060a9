package store

import (
	"context"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/deadend"
)

// answerable loads a dead end whose answer is the person's to give.
func (t *tx) answerable(by review.PersonID, id deadend.ID) (deadend.RepeatedError, error) {
	p := t.Dir.Person(by)
	e, err := t.VisibleDeadEnd(p, id)
	if err == nil && !t.Dir.Repo(e.Repo).AnsweredBy(p) {
		err = review.Refuse(review.Forbidden, "Only an owner says what answers a dead end.").Try("Write a claim with the error as a cue, or ask an owner.")
	}
	return e, err
}

// LinkLesson records that a claim is the answer to a dead end, or that it is not.
// The next session to hit the error is given an attached claim whatever its words.
func (s *Store) LinkLesson(ctx context.Context, by review.PersonID, id deadend.ID, claim review.ClaimID, link deadend.Link) error {
	return s.write(ctx, func(t *tx) error {
		e, err := t.answerable(by, id)
		if err := review.FirstError(err, review.OneOf("link", link, []deadend.Link{deadend.LinkAttached, deadend.LinkDetached})); err != nil {
			return err
		}
		c, err := t.Readable(by, claim)
		if review.CodeOf(err) == review.NotFound {
			return review.BadField("claim", "There is no claim %q that you may see.", review.Clip(string(claim), 40)).Try("Paste a claim's id or its link.")
		}
		if err != nil {
			return err
		}
		repo := t.Dir.Repo(e.Repo)
		if link == deadend.LinkAttached && !deadend.Answers(t.Dir, c, repo, t.Now) {
			return review.BadField("claim", "Sessions in %s are not given claim %s.", repo.Key, c.ID).Try("Approve it for this repository first, or write the lesson anew.")
		}
		err = t.Exec(`INSERT INTO dead_end_claims (dead_end_id, claim_id, link) VALUES (?, ?, ?) ON CONFLICT (dead_end_id, claim_id) DO UPDATE SET link = excluded.link`, id, c.ID, link)
		if err != nil {
			return err
		}
		return t.Audit(review.As(by), review.EventLessonLinked, repo.Team, "%s claim %s as the lesson of dead end %d in %s", link, c.ID, id, repo.Key)
	})
}

// WriteLesson writes an owner's answer to a dead end, approves it for the repository and attaches it.
func (s *Store) WriteLesson(ctx context.Context, by review.PersonID, id deadend.ID, text, why string) (review.ClaimID, error) {
	var repo *review.Repo
	draft := review.Draft{Kind: review.DeadEnd, Words: review.Words{Text: text, Why: why}}
	err := s.read(ctx, func(t *tx) error {
		e, err := t.answerable(by, id)
		// The error is a cue and no evidence, because cues are not shown to agents and these lines are other sessions' output.
		first, _, _ := strings.Cut(e.Lines, "\n")
		repo, draft.Cues = t.Dir.Repo(e.Repo), []string{review.Clip(first, review.MaxLabelChars)}
		if i := slices.IndexFunc(repo.Parts, func(part review.Part) bool { return t.Dir.Person(by).Governs(part.Team) }); i >= 0 && !t.Dir.Person(by).Governs(repo.Team) {
			draft.Team = t.Dir.Team(repo.Parts[i].Team).Slug
		}
		return err
	})
	if err != nil {
		return "", err
	}
	receipt, err := s.WriteAs(ctx, by, repo.Key, draft)
	if err != nil {
		return "", err
	}
	if receipt.Outcome == review.OutcomeRefuted {
		return "", review.BadField("text", "This was claimed before, as %s, and refuted.", receipt.ID).Try("Reinstate that claim, or write what is true instead.")
	}
	if receipt.Outcome.Stored() {
		err = s.write(ctx, func(t *tx) error {
			c, err := t.Claim(receipt.ID)
			if err == nil {
				_, err = t.decide(t.Dir.Person(by), c.ID, review.DecisionInput{Action: review.ActionApprove, Version: c.Version, Scope: review.ScopeRepo})
			}
			return err
		})
	}
	if err != nil {
		return "", err
	}
	return receipt.ID, s.LinkLesson(ctx, by, id, receipt.ID, deadend.LinkAttached)
}

package store

import (
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/capture"
	"hearsay/review/failure"
	"hearsay/review/partition"
	"hearsay/review/writing"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// keepPrivate makes a session private-only, with the children that it has so far.
func (t *tx) keepPrivate(session *review.Session) error {
	session.PrivateOnly = true
	for ids := []review.SessionID{session.ID}; len(ids) > 0; {
		err := t.Exec(`UPDATE sessions SET private_only = TRUE WHERE id IN (?)`, ids)
		if err == nil {
			ids, err = db.Column[review.SessionID](t, `SELECT s.id FROM heirs h JOIN sessions s ON s.id = h.session_id WHERE h.parent_id IN (?) AND NOT s.private_only`, ids)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// privateClaims counts the live private claims of a session and its children.
func (t *tx) privateClaims(session review.SessionID) (n int, err error) {
	_, err = t.One(`SELECT count(*) FROM claims WHERE scope = 'private' AND state = 'candidate'
		AND session_id IN (SELECT CAST(? AS BIGINT) UNION SELECT session_id FROM heirs WHERE parent_id = ?)`, db.Args{session, session}, &n)
	return n, err
}

// share gives a private claim its shared standing, and does what a write of it
// would: it confirms an equal claim, meets a refutation, waits or conflicts.
func (t *tx) share(p *review.Person, c *review.Claim, standing review.Standing, event review.Event) error {
	shared := *c
	shared.Standing, shared.Supersedes = standing, ""
	near, err := t.latestNeighbours(p, &shared, proposal{})
	if err != nil {
		return err
	}
	plan := writing.PlanShare(t.Dir, p, &shared, near, t.Now)
	if plan.Same != nil {
		event.Other = plan.Same.ID
		return t.Change(c, shared.FoldInto(plan.Same.ID, true), event)
	}
	if err := t.place(&shared, plan); err != nil {
		return err
	}
	if err := t.Change(c, shared.Standing, event); err != nil {
		return err
	}
	if err := t.OpenAll(c.ID, plan.Contradictions); err != nil {
		return err
	}
	return t.KeepOutOfRefutations(c.ID)
}

// Answered names for each episode a claim that covers it and that the caller's
// sessions are given, or "". It shows no claim's text, and stores nothing.
func (s *Store) Answered(ctx context.Context, call Call, episodes []review.Episode) ([]review.ClaimID, error) {
	if err := call.clean(); err != nil {
		return nil, err
	}
	if len(episodes) > review.MaxEpisodes {
		return nil, review.BadField("episodes", "episodes has %d items, and the limit is %d.", len(episodes), review.MaxEpisodes).Try("Send the rest in another call.")
	}
	if err := s.data.CatchUp(ctx, call.Caller.ClaimsSeq); err != nil {
		return nil, err
	}
	return view(ctx, s, func(t *tx) ([]review.ClaimID, error) {
		repo, err := knownRepo(t.Rows().Tx, t.Dir, call)
		reader, answered := review.Reader{Person: t.Dir.Person(call.Caller.Person), Repo: repo}, make([]review.ClaimID, len(episodes))
		for i := 0; err == nil && i < len(episodes); i++ {
			var about []*review.Claim
			about, err = t.claimsAbout(reader, episodes[i])
			if at := slices.IndexFunc(about, func(c *review.Claim) bool { return t.Dir.Admit(reader, c, t.Now) == review.Admitted }); at >= 0 {
				answered[i] = about[at].ID
			}
		}
		return answered, err
	})
}

// claimsAbout finds what a session would be given about the episode's very error, or what says the same as its remark.
func (t *tx) claimsAbout(reader review.Reader, e review.Episode) (about []*review.Claim, err error) {
	if e.Remark == "" {
		lines := failure.Lines(review.CleanQuery(e.Error))
		about, _, err = t.Lessons(review.CleanQuery(e.Command), lines, partition.Of(t.Dir, reader.Person, reader.Repo, partition.Live), failureCandidates)
		if err != nil {
			return nil, err
		}
		about = slices.DeleteFunc(about, func(c *review.Claim) bool {
			return lines != "" && !capture.NamesError(slices.Concat([]string{c.Text, c.Why}, c.Cues, c.ErrorLines()), lines)
		})
		known, err := t.RepeatedError(reader.Repo, failure.Parse(lines).Signature)
		if err != nil {
			return nil, err
		}
		ids, err := t.withLinks(known, claims.IDs(about))
		if err != nil {
			return nil, err
		}
		return t.ClaimList(ids)
	}
	said := &review.Claim{Kind: review.Rule, Repo: reader.Repo, Author: reader.Person.ID}
	said.Text = review.CleanQuery(e.Remark)
	near, err := t.neighboursOfWrite(reader.Person, said)
	for _, n := range near {
		if n.Close() && capture.Restates(said.Text, n.Text) {
			about = append(about, n.Claim)
		}
	}
	return about, err
}

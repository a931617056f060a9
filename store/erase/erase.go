package erase

import (
	"context"
	"time"

	"hearsay/review"
	"hearsay/review/erasure"
	"hearsay/store/internal/changes"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// Erase removes a claim's words, and those of its rewordings, from everywhere
// in the database, and leaves its history. It also removes each of the named
// words from all other text; with those, the id may be empty.
//
// Erasing says nothing about truth, so a live claim expires and nobody is told.
// It cannot be undone. An admin who has a private claim's id can erase it, and
// learns nothing of its words.
func (s *Service) Erase(ctx context.Context, by review.Actor, id review.ClaimID, words ...string) error {
	secrets, err := erasure.ParseSecrets(words)
	if err != nil {
		return err
	}
	var left leftovers
	err = s.data.Write(ctx, func(t *changes.Tx) error {
		if err := t.Dir.NeedAdmin(by); err != nil || id == "" && !secrets.Empty() {
			return err
		}
		if id == "" {
			return review.BadField("claim", "There is nothing to erase.").Try("Give a claim's id, the secret words, or both.")
		}
		c, err := t.Claim(id)
		if err != nil {
			return err
		}
		return eraseWordings(t, by, c, &left)
	})
	if err != nil {
		return err
	}
	// What the claim said is now known only here, so a closed browser must not stop the rest.
	if err := s.eraseElsewhere(context.WithoutCancel(ctx), by, left, secrets); err != nil {
		return err
	}
	// The directory holds paired subjects.
	if err := s.data.Write(context.WithoutCancel(ctx), func(t *changes.Tx) error { return t.ReloadDirectory() }); err != nil {
		return err
	}
	s.data.Forget()
	return s.data.Scrub(context.WithoutCancel(ctx))
}

// eraseWordings erases a claim's whole family. A folded claim is someone else's
// words for the lesson, so it goes without the claim that it was folded into.
func eraseWordings(t *changes.Tx, by review.Actor, c *review.Claim, left *leftovers) error {
	ids, err := db.Column[review.ClaimID](t, `SELECT id FROM claims WHERE family_id = ?`, c.Family)
	if err == nil && c.Folded() {
		var own []*review.Claim
		own, err = t.EarlierWordings(c.ID)
		ids = claims.IDs(own)
	}
	if err != nil {
		return err
	}
	err = t.EachClaim(`SELECT id FROM claims WHERE id IN (?) AND NOT erased`, db.Args{ids}, func(wording *review.Claim) error {
		if err := left.add(t, wording); err != nil {
			return err
		}
		return erase(t, by, wording)
	})
	if err != nil || !c.Folded() {
		return err
	}
	return t.EachSuccessor(c, func(into *review.Claim) error {
		err := t.Exec(`UPDATE confirmations SET evidence = '' WHERE claim_id = ? AND (seq = ? OR seq IN (SELECT seq FROM confirmations WHERE claim_id = ?))`, into.ID, c.Seq, c.ID)
		if err != nil {
			return err
		}
		return t.BorrowCues(into.ID)
	})
}

// leftovers is what erased claims held that other rows may repeat.
type leftovers struct {
	claims []review.ClaimID
	// statements are their texts and values.
	statements []string
	// reasons are the events in which a person gave a reason about them.
	reasons []review.Event
}

func (l *leftovers) add(t *changes.Tx, c *review.Claim) error {
	reasons, err := db.List(t, claims.EventFields, `SELECT `+claims.EventColumns+` FROM events WHERE claim_id = ? AND note <> '' AND actor_id <> 0`, c.ID)
	l.claims, l.statements, l.reasons = append(l.claims, c.ID), append(l.statements, c.Text, c.Value), append(l.reasons, reasons...)
	return err
}

// bulkWindow is how far apart the events of one bulk decision may be.
const bulkWindow = time.Minute

func (s *Service) eraseElsewhere(ctx context.Context, by review.Actor, left leftovers, secrets erasure.Secrets) error {
	found, err := s.findText(ctx, erasure.SecretsOf(left.statements...).In, `SELECT seq, query FROM responses WHERE query <> ''`)
	if err == nil {
		err = db.InBatches(ctx, s.data.Write, found, func(t *changes.Tx, row foundText) error {
			return t.Exec(`UPDATE responses SET query = '' WHERE seq = ?`, row.key)
		})
	}
	if err == nil {
		err = s.eraseErrors(ctx, left)
	}
	if err != nil {
		return err
	}
	var changed []review.ClaimID
	if secrets.Empty() {
		err = s.eraseSharedReasons(ctx, left.reasons)
	} else {
		changed, err = s.eraseWords(ctx, by, secrets)
	}
	if err != nil {
		return err
	}
	return s.forgetRequests(ctx, append(changed, left.claims...))
}

// eraseSharedReasons clears the copies that a bulk decision gave its other
// claims. With no words named, any part of the reason may be the secret.
func (s *Service) eraseSharedReasons(ctx context.Context, reasons []review.Event) error {
	for _, e := range reasons {
		found, err := s.findText(ctx, func(note string) bool { return note == e.Note },
			`SELECT seq, note FROM events WHERE actor_id <> 0 AND actor_id = ? AND at BETWEEN ? AND ?`, e.Actor, e.At.Add(-bulkWindow), e.At.Add(bulkWindow))
		if err == nil {
			err = db.InBatches(ctx, s.data.Write, found, func(t *changes.Tx, row foundText) error {
				return t.Exec(`UPDATE events SET note = ? WHERE seq = ?`, erasure.Mark, row.key)
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func erase(t *changes.Tx, by review.Actor, c *review.Claim) error {
	id := db.Args{c.ID}
	err := t.ExecAll(
		db.Stmt(`UPDATE claims SET erased = TRUE, text = ?, why = '', subject = '', property = '', value = '', subject_key = '', property_key = '',
			notes = '', grounds = '' WHERE id = ?`, db.Args{erasure.Mark, c.ID}),
		db.Stmt(`UPDATE confirmations SET evidence = '' WHERE claim_id = ?`, id),
		db.Stmt(`UPDATE feedback SET note = '', evidence = '' WHERE claim_id = ?`, id),
		db.Stmt(`UPDATE events SET note = '' WHERE claim_id = ?`, id),
		// A conflict's resolution records its reason on the other side too.
		db.Stmt(`UPDATE events SET note = '' WHERE other_id = ? AND other_id <> '' AND kind = 'resolved'`, id),
		// A query that found the claim may hold the same words.
		db.Stmt(`UPDATE responses SET query = '', files = '' WHERE (query <> '' OR files <> '') AND seq IN (SELECT seq FROM deliveries
			WHERE claim_id = ? AND session_id IN (SELECT session_id FROM deliveries WHERE claim_id = ? AND is_first))`, db.Args{c.ID, c.ID}),
	)
	if err == nil {
		err = eraseLines(t, c, erasure.Mark)
	}
	if err != nil {
		return err
	}
	next := *c
	next.Words, next.Erased, next.Asks = review.Words{Text: erasure.Mark}, true, nil
	next.Paths, next.ExceptPaths = nil, nil
	if c.State.Live() {
		next.End(review.Expired, "")
	}
	if err := t.Replace(c, &next, review.Event{Kind: review.EventErased, Actor: by.ID, Decision: t.Next()}); err != nil {
		return err
	}
	if err := eraseFromCorrections(t, by, c.ID); err != nil {
		return err
	}
	return erasePastPaths(t, c.ID)
}

// eraseFromCorrections clears what a claim's corrections took from it and from
// its revocation. They keep their statement, and the paths that bound them.
func eraseFromCorrections(t *changes.Tx, by review.Actor, id review.ClaimID) error {
	return t.EachClaim(`SELECT id FROM claims WHERE NOT erased AND family_id <> (SELECT family_id FROM claims WHERE id = ?)
		AND family_id IN (SELECT claim_id FROM events WHERE other_id = ? AND other_id <> '' AND kind = 'written')`, db.Args{id, id},
		func(c *review.Claim) error {
			next := *c
			next.Words = review.Words{Text: c.Text}
			err := t.Exec(`UPDATE claims SET why = '', subject = '', property = '', value = '', subject_key = '', property_key = '', notes = '' WHERE id = ?`, c.ID)
			if err != nil {
				return err
			}
			return t.Save(c, &next, review.Event{Kind: review.EventErased, Actor: by.ID, Note: "Only what it had taken from the claim that it corrects."})
		})
}

// erasePastPaths clears the only free text in the standings that events record.
// A file's name can hold a person's as well as a sentence can.
func erasePastPaths(t *changes.Tx, id review.ClaimID) error {
	events, err := db.List(t, claims.EventFields, `SELECT `+claims.EventColumns+` FROM events WHERE claim_id = ?`, id)
	if err != nil {
		return err
	}
	for _, e := range events {
		for _, s := range []*review.Standing{e.Before, e.After} {
			if s != nil {
				s.Paths, s.ExceptPaths = nil, nil
			}
		}
		if err := t.Exec(`UPDATE events SET was = ?, became = ? WHERE seq = ?`, db.JSON(e.Before), db.JSON(e.After), e.Seq); err != nil {
			return err
		}
	}
	return nil
}

// eraseErrors drops the error lines that found an erased claim or that repeat its statement, as is done with queries.
func (s *Service) eraseErrors(ctx context.Context, left leftovers) error {
	repeats := erasure.SecretsOf(left.statements...).In
	var failures, deadEnds []int64
	err := s.data.Read(ctx, func(t *changes.Tx) error {
		var id int64
		var lines string
		var found bool
		collect := func(ids *[]int64) func() {
			return func() {
				if found || repeats(lines) {
					*ids = append(*ids, id)
				}
			}
		}
		return review.FirstError(
			t.Each(`SELECT id, lines, claim_id IN (?) FROM failures WHERE lines <> ''`, db.Args{left.claims}, collect(&failures), &id, &lines, &found),
			t.Each(`SELECT id, lines, id IN (SELECT dead_end_id FROM dead_end_claims WHERE claim_id IN (?)) FROM dead_ends WHERE lines <> ''`,
				db.Args{left.claims}, collect(&deadEnds), &id, &lines, &found),
		)
	})
	if err != nil {
		return err
	}
	return review.FirstError(
		claims.Purge(ctx, s.data.DB, failures, `UPDATE failures SET lines = '' WHERE id IN (?)`),
		claims.Purge(ctx, s.data.DB, deadEnds, `UPDATE dead_ends SET lines = '' WHERE id IN (?)`),
	)
}

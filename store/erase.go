package store

import (
	"context"
	"fmt"

	"hearsay/review"
)

// ErasedText stands where an erased claim's words were.
const ErasedText = "[erased]"

// Erase removes a claim's words, and those of its rewordings, from everywhere
// in the database, and leaves its history. Erasing says nothing about truth, so
// a live claim expires and nobody is told. It cannot be undone. An admin who
// has a private claim's id can erase it, and learns nothing of its words.
func (s *Store) Erase(ctx context.Context, by Actor, id review.ClaimID) error {
	err := s.write(ctx, func(t *tx) error {
		if err := t.needAdmin(by); err != nil {
			return err
		}
		c, err := t.claim(id)
		if err != nil {
			return err
		}
		return t.eachClaim(`SELECT id FROM claims WHERE family_id = ? AND NOT erased`, args{c.Family}, func(kin *review.Claim) error { return t.erase(by, kin) })
	})
	if err != nil {
		return err
	}
	// Deleted text lingers in free pages and in the write-ahead log.
	s.writer.checkpointing.Lock()
	defer s.writer.checkpointing.Unlock()
	for _, statement := range s.engine.scrub {
		if _, err := s.writer.db.ExecContext(context.WithoutCancel(ctx), statement); err != nil {
			return s.failure(fmt.Errorf("scrub the database's files: %w", err))
		}
	}
	return nil
}

func (t *tx) erase(by Actor, c *review.Claim) error {
	id := args{c.ID}
	err := t.execAll(
		statement{`UPDATE claims SET erased = TRUE, text = ?, why = '', subject = '', property = '', value = '', subject_key = '', property_key = '',
			notes = '', grounds = '' WHERE id = ?`, args{ErasedText, c.ID}},
		statement{`UPDATE confirmations SET evidence = '' WHERE claim_id = ?`, id},
		statement{`UPDATE feedback SET note = '', evidence = '' WHERE claim_id = ?`, id},
		statement{`UPDATE events SET note = '' WHERE claim_id = ?`, id},
		// A conflict's resolution records its reason on the other side too.
		statement{`UPDATE events SET note = '' WHERE other_id = ? AND other_id <> '' AND kind = 'resolved'`, id},
		statement{`DELETE FROM import_lines WHERE claim_id = ?`, id},
		// A query that found the claim, or that quotes it, may hold the same words.
		statement{`UPDATE responses SET query = '', files = '' WHERE (query <> '' OR files <> '') AND seq IN (SELECT seq FROM deliveries
			WHERE claim_id = ? AND session_id IN (SELECT session_id FROM deliveries WHERE claim_id = ? AND is_first))`, args{c.ID, c.ID}},
		statement{`UPDATE responses SET query = '' WHERE replace(query, ?, '') <> query`, args{c.Text}},
	)
	if err != nil {
		return err
	}
	next := *c
	next.Words, next.Erased, next.Asks = review.Words{Text: ErasedText}, true, nil
	next.Paths, next.ExceptPaths = nil, nil
	if c.State.Live() {
		next.End(review.Expired, "")
	}
	if err := t.replace(c, &next, review.Event{Kind: review.EventErased, Actor: by.id, Decision: t.next()}); err != nil {
		return err
	}
	if err := t.eraseFromCorrections(by, c.ID); err != nil {
		return err
	}
	return t.erasePastPaths(c.ID)
}

// eraseFromCorrections clears what a claim's corrections took from it and from
// its revocation. They keep their statement, and the paths that bound them.
func (t *tx) eraseFromCorrections(by Actor, id review.ClaimID) error {
	return t.eachClaim(`SELECT id FROM claims WHERE NOT erased AND family_id <> (SELECT family_id FROM claims WHERE id = ?)
		AND family_id IN (SELECT claim_id FROM events WHERE other_id = ? AND other_id <> '' AND kind = 'written')`, args{id, id},
		func(c *review.Claim) error {
			next := *c
			next.Words = review.Words{Text: c.Text}
			err := t.exec(`UPDATE claims SET why = '', subject = '', property = '', value = '', subject_key = '', property_key = '', notes = '' WHERE id = ?`, c.ID)
			if err != nil {
				return err
			}
			return t.save(c, &next, review.Event{Kind: review.EventErased, Actor: by.id, Note: "Only what it had taken from the claim that it corrects."})
		})
}

// erasePastPaths clears the only free text in the standings that events record.
// A file's name can hold a person's as well as a sentence can.
func (t *tx) erasePastPaths(id review.ClaimID) error {
	events, err := list(t, eventFields, `SELECT `+eventColumns+` FROM events WHERE claim_id = ?`, id)
	if err != nil {
		return err
	}
	for _, e := range events {
		for _, s := range []*review.Standing{e.Before, e.After} {
			if s != nil {
				s.Paths, s.ExceptPaths = nil, nil
			}
		}
		if err := t.exec(`UPDATE events SET was = ?, became = ? WHERE seq = ?`, asJSON(e.Before), asJSON(e.After), e.Seq); err != nil {
			return err
		}
	}
	return nil
}

package erase

import (
	"context"
	"fmt"
	"reflect"
	"strings"

	"hearsay/review"
	"hearsay/review/erasure"
	"hearsay/store/internal/changes"
	"hearsay/store/internal/db"
)

// textColumn holds free text, plain or inside JSON.
type textColumn struct {
	table, name string
	// key finds a row, or the few that share it, by an index.
	key     string
	without func(secrets erasure.Secrets, stored string) (any, error)
}

// textColumns has all free text but a claim's, which review.Secrets.FromClaim covers.
var textColumns = []textColumn{
	{"confirmations", "evidence", "claim_id", evidenceWithout},
	{"feedback", "evidence", "claim_id", evidenceWithout},
	{"feedback", "note", "claim_id", textWithout},
	{"events", "note", "seq", textWithout},
	{"events", "was", "seq", standingWithout},
	{"events", "became", "seq", standingWithout},
	{"responses", "query", "seq", textWithout},
	{"responses", "files", "seq", textWithout},
	{"failures", "lines", "id", textWithout},
	{"dead_ends", "lines", "id", textWithout},
	{"sessions", "branch", "id", textWithout},
	{"sessions", "harness", "id", textWithout},
	{"sessions", "environment", "id", textWithout},
	{"imports", "path", "id", textWithout},
	{"file_spans", "export_path", "claim_id", textWithout},
	{"mails", "fault", "seq", textWithout},
}

func textWithout(secrets erasure.Secrets, stored string) (any, error) {
	secrets.Remove(&stored)
	return stored, nil
}

func evidenceWithout(secrets erasure.Secrets, stored string) (any, error) {
	var list []review.Evidence
	err := db.JSON(&list).Scan(stored)
	return db.JSON(secrets.FromEvidence(list)), err
}

func standingWithout(secrets erasure.Secrets, stored string) (any, error) {
	var standing review.Standing
	err := db.JSON(&standing).Scan(stored)
	standing.Bounds = secrets.FromBounds(standing.Bounds)
	return db.JSON(standing), err
}

// eraseWords removes secrets from every claim and every other free text. The
// search runs beside the writer, which only gets the rows that were found.
func (s *Service) eraseWords(ctx context.Context, by review.Actor, secrets erasure.Secrets) (changed []review.ClaimID, err error) {
	found, err := s.findText(ctx, secrets.In, `SELECT id, `+
		strings.Join([]string{"text", "why", "subject", "property", "value", "notes", "grounds", "marks", "origin"}, ` || ' ' || `)+` FROM claims`)
	if err != nil {
		return nil, err
	}
	err = db.InBatches(ctx, s.data.Write, found, func(t *changes.Tx, row foundText) error {
		c, err := t.Claim(review.ClaimID(fmt.Sprint(row.key)))
		if err != nil {
			return err
		}
		// The match may have been in the JSON's own names.
		next := secrets.FromClaim(*c)
		if reflect.DeepEqual(&next, c) {
			return nil
		}
		changed = append(changed, c.ID)
		return eraseFromClaim(t, by, c, &next)
	})
	for _, column := range textColumns {
		if err == nil {
			err = s.eraseFromColumn(ctx, column, secrets)
		}
	}
	if err != nil {
		return nil, err
	}
	return changed, s.data.Write(ctx, func(t *changes.Tx) error {
		return t.Audit(by, review.EventWordsErased, 0, "erased named words everywhere")
	})
}

func eraseFromClaim(t *changes.Tx, by review.Actor, c, next *review.Claim) error {
	question := next.Question()
	err := t.Exec(`UPDATE claims SET text = ?, why = ?, subject = ?, property = ?, value = ?, subject_key = ?, property_key = ?,
		notes = ?, grounds = ?, origin = ? WHERE id = ?`, next.Text, next.Why, next.Subject, next.Property, next.Value,
		question.Subject, question.Property, db.JSON(next.Notes), db.JSON(next.Grounds), db.JSON(next.Origin), c.ID)
	if err == nil && (next.Text != c.Text || !next.Equal(c.Bounds)) {
		err = eraseLines(t, c, next.Text)
	}
	if err != nil {
		return err
	}
	return t.Save(c, next, review.Event{Kind: review.EventErased, Actor: by.ID, Note: "Only the words that an admin named."})
}

func (s *Service) eraseFromColumn(ctx context.Context, c textColumn, secrets erasure.Secrets) error {
	found, err := s.findText(ctx, secrets.In, fmt.Sprintf(`SELECT %[3]s, %[2]s FROM %[1]s WHERE %[2]s <> ''`, c.table, c.name, c.key))
	if err != nil {
		return err
	}
	return db.InBatches(ctx, s.data.Write, found, func(t *changes.Tx, row foundText) error {
		clean, err := c.without(secrets, row.text)
		if err != nil {
			return err
		}
		return t.Exec(fmt.Sprintf(`UPDATE %[1]s SET %[2]s = ? WHERE %[3]s = ? AND %[2]s = ?`, c.table, c.name, c.key), clean, row.key, row.text)
	})
}

// forgetRequests drops the hash of each request that wrote or confirmed one of
// the claims, since it would confirm a guess. A retry is then refused.
func (s *Service) forgetRequests(ctx context.Context, ids []review.ClaimID) error {
	erased := map[review.ClaimID]bool{}
	for _, id := range ids {
		erased[id] = true
	}
	found, err := s.findText(ctx, func(stored string) bool {
		var receipt struct{ ID review.ClaimID }
		return db.JSON(&receipt).Scan(stored) == nil && erased[receipt.ID]
	}, `SELECT session_id, receipt FROM idempotency`)
	if err != nil {
		return err
	}
	return db.InBatches(ctx, s.data.Write, found, func(t *changes.Tx, row foundText) error {
		return t.Exec(`UPDATE idempotency SET body_hash = '' WHERE session_id = ? AND receipt = ?`, row.key, row.text)
	})
}

// foundText is a stored text and the key of its row, a number or an id.
type foundText struct {
	key  any
	text string
}

// findText runs a query for a key and a text, and keeps the rows that match.
func (s *Service) findText(ctx context.Context, matches func(string) bool, query string, values ...any) (found []foundText, err error) {
	err = s.data.Read(ctx, func(t *changes.Tx) error {
		var row foundText
		return t.Each(query, values, func() {
			if matches(row.text) {
				found = append(found, row)
			}
		}, &row.key, &row.text)
	})
	return found, err
}

// eraseLines replaces the hashes of the imported lines that state a claim, of whose text only left remains.
func eraseLines(t *changes.Tx, c *review.Claim, left string) error {
	type line struct {
		file review.ImportID
		hash string
		gone bool
	}
	lines, err := db.List(t, func(l *line) db.Args { return db.Args{&l.file, &l.hash, &l.gone} }, `SELECT import_id, hash, gone FROM import_lines WHERE claim_id = ?`, c.ID)
	for _, l := range lines {
		if err == nil && !strings.HasPrefix(l.hash, erasure.LinePrefix) {
			var rows []db.Args
			for _, key := range erasure.KeysOfErased(l.hash, c, left) {
				rows = append(rows, db.Args{l.file, key, c.ID, l.gone})
			}
			if err = t.Exec(`DELETE FROM import_lines WHERE import_id = ? AND hash = ?`, l.file, l.hash); err == nil {
				err = t.Insert("import_lines (import_id, hash, claim_id, gone)", rows, "ON CONFLICT DO NOTHING")
			}
		}
	}
	return err
}

package store

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/store/internal/db"
)

// textColumn holds free text, plain or inside JSON.
type textColumn struct {
	table, name string
	// key finds a row, or the few that share it, by an index.
	key     string
	without func(secrets review.Secrets, stored string) (any, error)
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
	{"mails", "fault", "seq", textWithout},
}

func textWithout(secrets review.Secrets, stored string) (any, error) {
	secrets.Remove(&stored)
	return stored, nil
}

func evidenceWithout(secrets review.Secrets, stored string) (any, error) {
	var list []review.Evidence
	err := db.JSON(&list).Scan(stored)
	return db.JSON(secrets.FromEvidence(list)), err
}

func standingWithout(secrets review.Secrets, stored string) (any, error) {
	var standing review.Standing
	err := db.JSON(&standing).Scan(stored)
	standing.Bounds = secrets.FromBounds(standing.Bounds)
	return db.JSON(standing), err
}

// eraseWords removes secrets from every claim and every other free text. The
// search runs beside the writer, which only gets the rows that were found.
func (s *Store) eraseWords(ctx context.Context, by review.Actor, secrets review.Secrets) (changed []review.ClaimID, err error) {
	found, err := s.findText(ctx, secrets.In, `SELECT id, `+
		strings.Join([]string{"text", "why", "subject", "property", "value", "notes", "grounds", "marks", "origin"}, ` || ' ' || `)+` FROM claims`)
	if err != nil {
		return nil, err
	}
	err = db.InBatches(ctx, s.write, found, func(t *tx, row foundText) error {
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
		return t.eraseFromClaim(by, c, &next)
	})
	for _, column := range textColumns {
		if err == nil {
			err = s.eraseFromColumn(ctx, column, secrets)
		}
	}
	if err != nil {
		return nil, err
	}
	return changed, s.write(ctx, func(t *tx) error { return t.Audit(by, review.EventWordsErased, 0, "erased named words everywhere") })
}

func (t *tx) eraseFromClaim(by review.Actor, c, next *review.Claim) error {
	question := next.Question()
	err := t.Exec(`UPDATE claims SET text = ?, why = ?, subject = ?, property = ?, value = ?, subject_key = ?, property_key = ?,
		notes = ?, grounds = ?, origin = ? WHERE id = ?`, next.Text, next.Why, next.Subject, next.Property, next.Value,
		question.Subject, question.Property, db.JSON(next.Notes), db.JSON(next.Grounds), db.JSON(next.Origin), c.ID)
	if err == nil && (next.Text != c.Text || !next.Equal(c.Bounds)) {
		err = t.eraseLines(c)
	}
	if err != nil {
		return err
	}
	return t.Save(c, next, review.Event{Kind: review.EventErased, Actor: by.ID, Note: "Only the words that an admin named."})
}

func (s *Store) eraseFromColumn(ctx context.Context, c textColumn, secrets review.Secrets) error {
	found, err := s.findText(ctx, secrets.In, fmt.Sprintf(`SELECT %[3]s, %[2]s FROM %[1]s WHERE %[2]s <> ''`, c.table, c.name, c.key))
	if err != nil {
		return err
	}
	return db.InBatches(ctx, s.write, found, func(t *tx, row foundText) error {
		clean, err := c.without(secrets, row.text)
		if err != nil {
			return err
		}
		return t.Exec(fmt.Sprintf(`UPDATE %[1]s SET %[2]s = ? WHERE %[3]s = ? AND %[2]s = ?`, c.table, c.name, c.key), clean, row.key, row.text)
	})
}

// forgetRequests drops the hash of each request that wrote or confirmed one of
// the claims, since it would confirm a guess. A retry is then refused.
func (s *Store) forgetRequests(ctx context.Context, ids []review.ClaimID) error {
	erased := map[review.ClaimID]bool{}
	for _, id := range ids {
		erased[id] = true
	}
	found, err := s.findText(ctx, func(stored string) bool {
		var receipt Receipt
		return db.JSON(&receipt).Scan(stored) == nil && erased[receipt.ID]
	}, `SELECT session_id, receipt FROM idempotency`)
	if err != nil {
		return err
	}
	return db.InBatches(ctx, s.write, found, func(t *tx, row foundText) error {
		return t.Exec(`UPDATE idempotency SET body_hash = '' WHERE session_id = ? AND receipt = ?`, row.key, row.text)
	})
}

// foundText is a stored text and the key of its row, a number or an id.
type foundText struct {
	key  any
	text string
}

// findText runs a query for a key and a text, and keeps the rows that match.
func (s *Store) findText(ctx context.Context, matches func(string) bool, query string, values ...any) (found []foundText, err error) {
	err = s.read(ctx, func(t *tx) error {
		var row foundText
		return t.Each(query, values, func() {
			if matches(row.text) {
				found = append(found, row)
			}
		}, &row.key, &row.text)
	})
	return found, err
}

// eraseLines replaces the hashes of the imported lines that state a claim.
func (t *tx) eraseLines(c *review.Claim) error {
	type line struct {
		file review.ImportID
		hash string
		gone bool
	}
	lines, err := db.List(t, func(l *line) db.Args { return db.Args{&l.file, &l.hash, &l.gone} }, `SELECT import_id, hash, gone FROM import_lines WHERE claim_id = ?`, c.ID)
	for _, l := range lines {
		if err == nil && !strings.HasPrefix(l.hash, review.ErasedLinePrefix) {
			err = t.ExecAll(
				db.Stmt(`DELETE FROM import_lines WHERE import_id = ? AND hash = ?`, db.Args{l.file, l.hash}),
				db.Stmt(`INSERT INTO import_lines (import_id, hash, claim_id, gone) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING`,
					db.Args{l.file, review.ErasedLineKey(l.hash, c), c.ID, l.gone}),
			)
		}
	}
	return err
}

// lineKey returns the key of a file's line: its hash, unless the line was erased.
// An erased line that had left the file counts as never gone, so it is not stored anew.
func (t *tx) lineKey(file review.ImportID, c *review.Claim) (string, error) {
	keys := review.LineKeys(c.Text, c.Paths)
	stored, err := db.Column[string](t, `SELECT hash FROM import_lines WHERE import_id = ? AND hash IN (?, ?, ?)`, file, keys[0], keys[1], keys[2])
	if err != nil || len(stored) == 0 || slices.Contains(stored, keys[0]) {
		return keys[0], err
	}
	return stored[0], t.Exec(`UPDATE import_lines SET gone = FALSE WHERE import_id = ? AND hash = ?`, file, stored[0])
}

// withoutErasedLines returns an import's request as it may be recorded. Should
// another server finish the import, it takes the erased lines to have left the file.
func (t *tx) withoutErasedLines(file review.ImportID, im Import, request string) (string, error) {
	erased, err := db.Column[string](t, `SELECT hash FROM import_lines WHERE import_id = ? AND hash LIKE ?`, file, review.ErasedLinePrefix+"%")
	if err != nil || len(erased) == 0 {
		return request, err
	}
	im.Drafts = slices.DeleteFunc(slices.Clone(im.Drafts), func(d review.Draft) bool {
		return slices.ContainsFunc(review.LineKeys(d.Text, d.Paths), func(key string) bool { return slices.Contains(erased, key) })
	})
	clean, err := json.Marshal(im)
	return string(clean), err
}

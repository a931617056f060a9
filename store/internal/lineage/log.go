// Package lineage answers from the log who was exposed to what.
package lineage

import (
	"strings"

	"hearsay/review"
	"hearsay/review/exposure"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// familyOf finds a claim's rewordings.
func familyOf(t *claims.Tx, c *review.Claim) (exposure.Family, error) {
	f := exposure.Family{Since: c.Seq}
	var id review.ClaimID
	var seq review.Seq
	var reach int
	err := t.Each(`SELECT id, seq, sessions FROM claims JOIN reach ON claim_id = id WHERE family_id = ?`, db.Args{c.Family}, func() {
		f.Claims, f.Since, f.Reach = append(f.Claims, id), min(f.Since, seq), f.Reach+reach
	}, &id, &seq, &reach)
	return f, err
}

// Exposure returns how a session had been exposed to a claim, or nil.
func Exposure(t *claims.Tx, at review.Moment, c *review.Claim) ([]review.Step, error) {
	family, err := familyOf(t, c)
	if err != nil {
		return nil, err
	}
	return exposure.Path(deliveryLog{t}, at, family)
}

// deliveryLog is review.Log over the tables.
type deliveryLog struct{ t *claims.Tx }

func contactFields(c *exposure.Contact) db.Args { return db.Args{&c.Session, &c.Seq, &c.Claim, &c.Via} }

func (l deliveryLog) Contacts(claims []review.ClaimID, sessions []review.SessionID) ([]exposure.Contact, error) {
	return l.contactsBy(`SELECT session_id, seq, claim_id, 'given' FROM deliveries WHERE claim_id IN (?) AND is_first`, ``, mayHaveRead, claims, sessions)
}

// contactsBy takes the query for deliveries, a further condition on confirmations, and who read a file.
func (l deliveryLog) contactsBy(given, confirmed, read string, claims []review.ClaimID, sessions []review.SessionID) ([]exposure.Contact, error) {
	parts := []string{
		`SELECT session_id, seq, id, 'wrote' FROM claims WHERE id IN (?) AND session_id <> 0`,
		given,
		`SELECT session_id, seq, claim_id, 'confirmed' FROM confirmations WHERE claim_id IN (?)` + confirmed,
		`SELECT session_id, v.seq, claim_id, 'file'` + read,
	}
	var values db.Args
	for i := range parts {
		if values = append(values, claims); sessions != nil {
			parts[i] += ` AND session_id IN (?)`
			values = append(values, sessions)
		}
	}
	return db.List(l.t, contactFields, strings.Join(parts, " UNION ALL ")+` ORDER BY 2`, values...)
}

func (l deliveryLog) Recipients(claims []review.ClaimID, each func(exposure.Contact)) error {
	err := l.contacts(`SELECT session_id, seq, claim_id FROM deliveries WHERE claim_id IN (?) AND is_first`, claims, review.ViaGiven, each)
	if err != nil {
		return err
	}
	return l.fileReaders(mayHaveRead, claims, each)
}

func (l deliveryLog) fileReaders(read string, claims []review.ClaimID, each func(exposure.Contact)) error {
	return l.contacts(`SELECT session_id, v.seq, claim_id`+read, claims, review.ViaFile, each)
}

func (l deliveryLog) contacts(query string, claims []review.ClaimID, via review.Via, each func(exposure.Contact)) error {
	c := exposure.Contact{Via: via}
	return l.t.Each(query, db.Args{claims}, func() { each(c) }, &c.Session, &c.Seq, &c.Claim)
}

func (l deliveryLog) Received(sessions []review.SessionID, since review.Seq) ([]exposure.Contact, error) {
	return db.List(l.t, func(c *exposure.Contact) db.Args { return append(contactFields(c), &c.Source.Session, &c.Source.Seq) },
		`SELECT d.session_id, d.seq, d.claim_id, 'given', c.source_session, c.source_seq
			FROM deliveries d CROSS JOIN claims c WHERE c.id = d.claim_id AND d.session_id IN (?) AND d.seq > ? AND d.is_first AND c.source_seq > ?
		UNION ALL SELECT v.session_id, v.seq, f.claim_id, 'file', c.source_session, c.source_seq
			FROM visits v CROSS JOIN filings f CROSS JOIN claims c
			WHERE f.repo_id = v.repo_id AND f.seq < v.seq AND c.id = f.claim_id AND v.session_id IN (?) AND f.seq > ? AND c.source_seq > ?`,
		sessions, since, since, sessions, since, since)
}

func (l deliveryLog) Written(sessions []review.SessionID, since review.Seq) ([]exposure.Writing, error) {
	return db.List(l.t, func(w *exposure.Writing) db.Args { return db.Args{&w.Session, &w.Seq, &w.Claim} },
		`SELECT source_session, source_seq, id FROM claims WHERE source_session IN (?) AND source_seq > ?`, sessions, since)
}

func (l deliveryLog) children(condition string, values ...any) ([]exposure.ChildSession, error) {
	return db.List(l.t, func(h *exposure.ChildSession) db.Args { return db.Args{&h.Session, &h.Seq, &h.Parent, &h.Person} },
		`SELECT session_id, seq, parent_id, person_id FROM heirs WHERE `+condition+` ORDER BY seq`, values...)
}

func (l deliveryLog) Inheritances(sessions []review.SessionID, since review.Seq) ([]exposure.ChildSession, error) {
	return l.children(`session_id IN (?) AND seq > ?`, sessions, since)
}

func (l deliveryLog) Children(sessions []review.SessionID) ([]exposure.ChildSession, error) {
	return l.children(`parent_id IN (?)`, sessions)
}

func (l deliveryLog) Orphans(person review.PersonID, since review.Seq) ([]exposure.ChildSession, error) {
	return l.children(`parent_id = 0 AND person_id = ? AND seq > ?`, person, since)
}

func (l deliveryLog) People(sessions []review.SessionID) (map[review.SessionID]review.PersonID, error) {
	people := make(map[review.SessionID]review.PersonID, len(sessions))
	var session review.SessionID
	var person review.PersonID
	err := l.t.Each(`SELECT id, person_id FROM sessions WHERE id IN (?)`, db.Args{sessions}, func() { people[session] = person }, &session, &person)
	return people, err
}

func (l deliveryLog) Active(person review.PersonID, since, until review.Seq) ([]review.SessionID, error) {
	// A call's seen_seq is taken before its work, so the writer's own can lie
	// just before the claim that it wrote.
	return db.Column[review.SessionID](l.t, `SELECT id FROM sessions WHERE person_id = ? AND id < ?
		AND (seen_seq > ? OR id = (SELECT session_id FROM claims WHERE seq = ?)) ORDER BY id DESC`, person, until, since, since)
}

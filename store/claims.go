package store

import (
	"cmp"
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/match"
)

const claimColumns = `seq, id, version, kind, state, scope, requested, team_id, owner_id, pinned, expires_at, marks,
	independent, echoes, erased, author_id, agent, token_id, session_id, repo_id, outsider, created_at,
	source_session, source_seq, family_id, line_id, supersedes, based_on, import_id, origin,
	subject, property, value, text, why, notes, grounds`

func claimFields(c *review.Claim) args {
	return args{
		&c.Seq, &c.ID, &c.Version, &c.Kind, &c.State, &c.Scope, &c.Requested, &c.Team, &c.Owner, &c.Pinned, &c.ExpiresAt, asJSON(&c.Marks),
		&c.Independent, &c.Echoes, &c.Erased, &c.Author, &c.Agent, &c.Token, &c.Session, &c.Repo, &c.Outsider, &c.CreatedAt,
		&c.Source.Session, &c.Source.Seq, &c.Family, &c.Line, &c.Supersedes, asJSON(&c.BasedOn), &c.Import, asJSON(&c.Origin),
		&c.Subject, &c.Property, &c.Value, &c.Text, &c.Why, asJSON(&c.Notes), asJSON(&c.Grounds),
	}
}

// claims loads claims by id, leaving out those that do not exist.
func (t *tx) claims(ids []review.ClaimID) (map[review.ClaimID]*review.Claim, error) {
	found := make(map[review.ClaimID]*review.Claim, len(ids))
	var missing []review.ClaimID
	for _, id := range ids {
		if t.w != nil && t.w.cache.entries[id] != nil {
			found[id] = t.w.cache.entries[id].claim
		} else if id != "" {
			missing = append(missing, id)
		}
	}
	if len(missing) == 0 {
		return found, nil
	}
	var c review.Claim
	err := t.each(`SELECT `+claimColumns+` FROM claims WHERE id IN (?)`, args{missing}, func() {
		if found[c.ID] = new(c); t.w != nil {
			t.w.cache.put(found[c.ID])
		}
		c = review.Claim{}
	}, claimFields(&c)...)
	return found, err
}

// claimList is claims in the order asked for.
func (t *tx) claimList(ids []review.ClaimID) ([]*review.Claim, error) {
	found, err := t.claims(ids)
	claims := make([]*review.Claim, 0, len(found))
	for _, id := range ids {
		if c := found[id]; c != nil {
			claims = append(claims, c)
			delete(found, id)
		}
	}
	return claims, err
}

func (t *tx) claim(id review.ClaimID) (*review.Claim, error) {
	found, err := t.claims([]review.ClaimID{id})
	if err == nil && found[id] == nil {
		err = review.NoSuchClaim(id)
	}
	return found[id], err
}

// Claim returns a claim that a signed-in person may see.
func (s *Store) Claim(ctx context.Context, viewer review.PersonID, id review.ClaimID) (*review.Claim, error) {
	return view(ctx, s, func(t *tx) (*review.Claim, error) { return t.readable(viewer, id) })
}

// readable loads a claim for a page. One that is hidden is not found.
func (t *tx) readable(viewer review.PersonID, id review.ClaimID) (*review.Claim, error) {
	c, err := t.claim(id)
	if err == nil && !t.dir.MayRead(t.dir.Person(viewer), c) {
		return nil, review.NoSuchClaim(id)
	}
	return c, err
}

// eachClaim calls fn with each claim whose id the query selects. Each is loaded
// just before its turn, since fn's change to one may have changed the next.
func (t *tx) eachClaim(query string, values args, fn func(*review.Claim) error) error {
	ids, err := column[review.ClaimID](t, query, values...)
	if err != nil {
		return err
	}
	for _, id := range ids {
		c, err := t.claim(id)
		if err == nil {
			err = fn(c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// heir follows a claim's successors to the latest, which is nil if it has none.
func (t *tx) heir(c *review.Claim) (*review.Claim, error) {
	var last *review.Claim
	for seen := []review.ClaimID{c.ID}; c.Successor != "" && !slices.Contains(seen, c.Successor); last = c {
		seen = append(seen, c.Successor)
		var err error
		if c, err = t.claim(c.Successor); err != nil {
			return nil, err
		}
	}
	return last, nil
}

// create gives a new claim its id and stores it with its event.
func (t *tx) create(c *review.Claim, event review.Event) error {
	c.ID = newID[review.ClaimID]("c")
	c.Version, c.Seq, c.CreatedAt = 1, t.next(), t.now
	c.Family, c.Line = cmp.Or(c.Family, c.ID), cmp.Or(c.Line, c.ID)
	if c.Source.Seq == 0 && c.Import == 0 && c.Session != 0 {
		c.Source = review.Moment{Session: c.Session, Seq: c.Seq}
	}
	values := args{
		c.Seq, c.ID, c.Version, c.Kind, c.State, c.Scope, c.Requested, c.Team, c.Owner, c.Pinned, c.ExpiresAt, asJSON(c.Marks),
		c.Independent, c.Echoes, c.Erased, c.Author, c.Agent, c.Token, c.Session, c.Repo, c.Outsider, c.CreatedAt,
		c.Source.Session, c.Source.Seq, c.Family, c.Line, c.Supersedes, asJSON(c.BasedOn), c.Import, asJSON(c.Origin),
		c.Subject, c.Property, c.Value, c.Text, c.Why, asJSON(c.Notes), asJSON(c.Grounds),
		match.Key(c.Subject), match.Key(c.Property), c.Roams(),
	}
	err := t.execAll(
		statement{`INSERT INTO claims (` + claimColumns + `, subject_key, property_key, roams) VALUES ` + placeholders(1, len(values)), values},
		statement{`INSERT INTO reach (claim_id, sessions, given_at) VALUES (?, 0, 0)`, args{c.ID}},
	)
	if err != nil {
		return err
	}
	t.bump(c.ID)
	err = t.saved(nil, c, event)
	// These events are how the flags that it was born with are found when their cause comes back.
	for _, cause := range c.Causes() {
		if err == nil {
			err = t.record(review.Event{Kind: review.EventFlagged, Claim: c.ID, Other: cause, Team: c.Team, Version: c.Version, Before: &c.Standing, After: &c.Standing})
		}
	}
	return err
}

// save stores the parts of a claim that can change, with the event that
// changed them. It is the only way to change a claim's row, erasure aside.
func (t *tx) save(before, c *review.Claim, event review.Event) error {
	if (event.Decision != 0 || c.Outdates(&before.Standing)) && t.bump(c.ID) {
		c.Version++
	}
	err := t.exec(`UPDATE claims SET version = ?, state = ?, scope = ?, requested = ?, team_id = ?, owner_id = ?, pinned = ?, expires_at = ?,
			marks = ?, roams = ?, independent = ?, echoes = ?, repo_id = ?, outsider = ?, family_id = ? WHERE seq = ?`,
		c.Version, c.State, c.Scope, c.Requested, c.Team, c.Owner, c.Pinned, c.ExpiresAt,
		asJSON(c.Marks), c.Roams(), c.Independent, c.Echoes, c.Repo, c.Outsider, c.Family, c.Seq)
	if err != nil {
		return err
	}
	return t.saved(before, c, event)
}

// bump reports whether the claim's version has yet to rise in this piece of
// work. It rises once, so that a decision's consequences do not forbid its undo.
func (t *tx) bump(id review.ClaimID) bool {
	if t.bumped[id] {
		return false
	}
	if t.bumped == nil {
		t.bumped = map[review.ClaimID]bool{}
	}
	t.bumped[id] = true
	return true
}

func (t *tx) saved(before, c *review.Claim, event review.Event) error {
	t.remember(c)
	event.Claim, event.Team, event.Version, event.After = c.ID, c.Team, c.Version, &c.Standing
	if before != nil {
		event.Before = &before.Standing
	}
	if err := t.record(event); err != nil {
		return err
	}
	return t.requeue(before, c, event.Kind)
}

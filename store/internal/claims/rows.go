package claims

import (
	"cmp"
	"slices"

	"hearsay/review"
	"hearsay/review/match"
	"hearsay/store/internal/db"
)

// IDField reads a query of ids alone.
func IDField(id *review.ClaimID) db.Args { return db.Args{id} }

// Columns are those of a claim, and are read into Fields.
const Columns = `seq, id, version, kind, state, scope, requested, team_id, owner_id, pinned, expires_at, marks,
	independent, echoes, erased, author_id, agent, token_id, session_id, repo_id, outsider, created_at,
	source_session, source_seq, family_id, line_id, supersedes, based_on, import_id, origin,
	subject, property, value, text, why, notes, grounds`

// Fields points at where Columns go.
func Fields(c *review.Claim) db.Args {
	return db.Args{
		&c.Seq, &c.ID, &c.Version, &c.Kind, &c.State, &c.Scope, &c.Requested, &c.Team, &c.Owner, &c.Pinned, &c.ExpiresAt, db.JSON(&c.Marks),
		&c.Independent, &c.Echoes, &c.Erased, &c.Author, &c.Agent, &c.Token, &c.Session, &c.Repo, &c.Outsider, &c.CreatedAt,
		&c.Source.Session, &c.Source.Seq, &c.Family, &c.BreakerKey, &c.Supersedes, db.JSON(&c.BasedOn), &c.Import, db.JSON(&c.Origin),
		&c.Subject, &c.Property, &c.Value, &c.Text, &c.Why, db.JSON(&c.Notes), db.JSON(&c.Grounds),
	}
}

// ClaimsByID loads claims by id, leaving out those that do not exist.
func (t *Tx) ClaimsByID(ids []review.ClaimID) (map[review.ClaimID]*review.Claim, error) {
	found := make(map[review.ClaimID]*review.Claim, len(ids))
	var missing []review.ClaimID
	for _, id := range ids {
		if entry := t.cachedClaim(id); entry != nil {
			found[id] = entry.claim
		} else if c := t.adoptedClaim(id); c != nil {
			found[id] = c
		} else if id != "" {
			missing = append(missing, id)
		}
	}
	if len(missing) == 0 {
		return found, nil
	}
	var c review.Claim
	err := t.Each(`SELECT `+Columns+` FROM claims WHERE id IN (?)`, db.Args{missing}, func() {
		if found[c.ID] = new(c); t.Writing {
			t.DB.cache.put(found[c.ID])
		}
		c = review.Claim{}
	}, Fields(&c)...)
	return found, err
}

// ClaimList is claims in the order asked for.
func (t *Tx) ClaimList(ids []review.ClaimID) ([]*review.Claim, error) {
	found, err := t.ClaimsByID(ids)
	claims := make([]*review.Claim, 0, len(found))
	for _, id := range ids {
		if c := found[id]; c != nil {
			claims = append(claims, c)
			delete(found, id)
		}
	}
	return claims, err
}

// Claim loads a claim that must exist.
func (t *Tx) Claim(id review.ClaimID) (*review.Claim, error) {
	found, err := t.ClaimsByID([]review.ClaimID{id})
	if err == nil && found[id] == nil {
		err = review.NoSuchClaim(id)
	}
	return found[id], err
}

// EachClaim calls fn with each claim whose id the query selects. Each is loaded
// just before its turn, since fn's change to one may have changed the next.
func (t *Tx) EachClaim(query string, values db.Args, fn func(*review.Claim) error) error {
	ids, err := db.Column[review.ClaimID](t, query, values...)
	if err != nil {
		return err
	}
	for _, id := range ids {
		c, err := t.Claim(id)
		if err == nil {
			err = fn(c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// LastSuccessor follows a claim's successors to the latest, which is nil if it has none.
func (t *Tx) LastSuccessor(c *review.Claim) (*review.Claim, error) {
	var last *review.Claim
	for seen := []review.ClaimID{c.ID}; c.Successor != "" && !slices.Contains(seen, c.Successor); last = c {
		seen = append(seen, c.Successor)
		var err error
		if c, err = t.Claim(c.Successor); err != nil {
			return nil, err
		}
	}
	return last, nil
}

// Create gives a new claim its id and stores it with its event.
func (t *Tx) Create(c *review.Claim, event review.Event) error {
	c.ID = db.NewID[review.ClaimID]("c")
	c.Version, c.Seq, c.CreatedAt = 1, t.Next(), t.Now
	c.Family, c.BreakerKey = cmp.Or(c.Family, c.ID), cmp.Or(c.BreakerKey, c.ID)
	if c.Source.Seq == 0 && c.Import == 0 && c.Session != 0 {
		c.Source = review.Moment{Session: c.Session, Seq: c.Seq}
	}
	values := db.Args{
		c.Seq, c.ID, c.Version, c.Kind, c.State, c.Scope, c.Requested, c.Team, c.Owner, c.Pinned, c.ExpiresAt, db.JSON(c.Marks),
		c.Independent, c.Echoes, c.Erased, c.Author, c.Agent, c.Token, c.Session, c.Repo, c.Outsider, c.CreatedAt,
		c.Source.Session, c.Source.Seq, c.Family, c.BreakerKey, c.Supersedes, db.JSON(c.BasedOn), c.Import, db.JSON(c.Origin),
		c.Subject, c.Property, c.Value, c.Text, c.Why, db.JSON(c.Notes), db.JSON(c.Grounds),
		match.Key(c.Subject), match.Key(c.Property), c.Roams(),
	}
	err := t.ExecAll(
		db.Stmt(`INSERT INTO claims (`+Columns+`, subject_key, property_key, roams) VALUES `+db.Placeholders(1, len(values)), values),
		db.Stmt(`INSERT INTO reach (claim_id, sessions, given_at) VALUES (?, 0, 0)`, db.Args{c.ID}),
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

// Save stores the parts of a claim that can change, with the event that
// changed them. It is the only way to change a claim's row, erasure aside.
func (t *Tx) Save(before, c *review.Claim, event review.Event) error {
	if (event.Decision != 0 || c.Outdates(&before.Standing)) && t.bump(c.ID) {
		c.Version++
	}
	err := t.Exec(`UPDATE claims SET version = ?, state = ?, scope = ?, requested = ?, team_id = ?, owner_id = ?, pinned = ?, expires_at = ?,
			marks = ?, roams = ?, independent = ?, echoes = ?, repo_id = ?, outsider = ?, family_id = ?, line_id = ?, supersedes = ? WHERE seq = ?`,
		c.Version, c.State, c.Scope, c.Requested, c.Team, c.Owner, c.Pinned, c.ExpiresAt,
		db.JSON(c.Marks), c.Roams(), c.Independent, c.Echoes, c.Repo, c.Outsider, c.Family, c.BreakerKey, c.Supersedes, c.Seq)
	if err != nil {
		return err
	}
	return t.saved(before, c, event)
}

// bump reports whether the claim's version has yet to rise in this piece of
// work. It rises once, so that a decision's consequences do not forbid its undo.
func (t *Tx) bump(id review.ClaimID) bool {
	if t.bumped[id] {
		return false
	}
	if t.bumped == nil {
		t.bumped = map[review.ClaimID]bool{}
	}
	t.bumped[id] = true
	return true
}

func (t *Tx) saved(before, c *review.Claim, event review.Event) error {
	t.remember(c)
	if event.Kind == review.EventErased {
		// Text can be guessed back from its vectors.
		if err := t.Exec(`DELETE FROM vectors WHERE claim_id = ?`, c.ID); err != nil {
			return err
		}
		t.DB.Index.ForgetVectors(string(c.ID))
	}
	event.Claim, event.Team, event.Version, event.After = c.ID, c.Team, c.Version, &c.Standing
	if before != nil {
		event.Before = &before.Standing
	}
	if err := t.record(event); err != nil {
		return err
	}
	return t.requeue(before, c, event.Kind)
}

// IDs lists the ids of some claims.
func IDs(claims []*review.Claim) []review.ClaimID {
	ids := make([]review.ClaimID, len(claims))
	for i, c := range claims {
		ids[i] = c.ID
	}
	return ids
}

// LatestWording follows a claim through its rewordings, so that restating the
// old words confirms the new.
func (t *Tx) LatestWording(c *review.Claim) (*review.Claim, error) {
	for seen := []review.ClaimID{c.ID}; c.State == review.Superseded && c.Successor != "" && !slices.Contains(seen, c.Successor); {
		next, err := t.Claim(c.Successor)
		if err != nil || next.Family != c.Family {
			return c, err
		}
		c, seen = next, append(seen, next.ID)
	}
	return c, nil
}

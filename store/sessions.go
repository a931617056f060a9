package store

import (
	"cmp"
	"context"
	"time"

	"hearsay/review"
	"hearsay/store/account"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// Registered is a session, and the key of its repository.
type Registered struct {
	review.Session
	RepoKey string
	// PrivateClaims counts what a private-only session and its children have written.
	PrivateClaims int
}

// Register records what a harness says about a session, creating it on first sight.
func (s *Store) Register(ctx context.Context, call Call, r review.Registration) (Registered, error) {
	if err := review.FirstError(call.clean(), r.Clean(call.Session)); err != nil {
		return Registered{}, err
	}
	return update(ctx, s, func(t *tx) (Registered, error) {
		repo, err := t.repoOf(call)
		if err != nil {
			return Registered{}, err
		}
		session, err := t.register(call, repo, r)
		if err != nil {
			return Registered{}, err
		}
		out := Registered{Session: *session, RepoKey: t.Dir.Repo(session.Repo).Key}
		if session.PrivateOnly {
			out.PrivateClaims, err = t.privateClaims(session.ID)
		}
		if err != nil {
			return Registered{}, err
		}
		return out, t.addCommits(session.ID, r)
	})
}

func (t *tx) register(call Call, repo review.RepoID, r review.Registration) (*review.Session, error) {
	session, err := t.sessionByKey(call.Caller.Person, call.Session)
	if err != nil {
		return nil, err
	}
	var parent *review.Session
	if r.Parent != "" {
		if parent, err = t.sessionByKey(call.Caller.Person, r.Parent); err != nil {
			return nil, err
		}
	}
	if session == nil {
		session, err = t.addSession(call, repo, r, parent)
	} else if r.Parent != "" {
		// Exposure only grows, so a parent that is named late still counts.
		err = t.inherit(session, parent)
	}
	if err == nil && !session.PrivateOnly && (r.PrivateOnly || parent != nil && parent.PrivateOnly) {
		err = t.keepPrivate(session)
	}
	if err == nil && repo != 0 && repo != session.Repo {
		err = t.visit(session.ID, repo)
	}
	if err != nil {
		return nil, err
	}
	session.Repo = cmp.Or(repo, session.Repo)
	session.Harness, session.Environment = cmp.Or(r.Harness, session.Harness), cmp.Or(r.Environment, session.Environment)
	session.Branch = cmp.Or(r.Branch, session.Branch)
	if r.Start != "" {
		session.Restart, session.Ended = t.Next(), false
	}
	session.Ended = session.Ended || r.Ended
	return session, t.Exec(`UPDATE sessions SET repo_id = ?, harness = ?, environment = ?, branch = ?, restart_seq = ?, ended = ?, seen_at = ?, seen_seq = ?,
		client_version = coalesce(nullif(?, ''), client_version) WHERE id = ?`,
		session.Repo, session.Harness, session.Environment, session.Branch, session.Restart, session.Ended, t.Now, t.Next(), r.ClientVersion, session.ID)
}

// sessionByKey returns nil for a session that has not been seen.
func (t *tx) sessionByKey(person review.PersonID, key string) (*review.Session, error) {
	var s review.Session
	found, err := t.One(`SELECT `+claims.SessionColumns+` FROM sessions WHERE person_id = ? AND key = ?`, db.Args{person, key}, claims.SessionFields(&s)...)
	if err != nil || !found {
		return nil, err
	}
	return &s, nil
}

func (t *tx) addSession(call Call, repo review.RepoID, r review.Registration, parent *review.Session) (*review.Session, error) {
	s := &review.Session{
		ID: review.SessionID(t.Next()), Person: call.Caller.Person, Key: call.Session, Agent: call.Caller.Agent, Repo: repo,
		Unattributed: call.Unattributed, StartedAt: t.Now, SeenAt: t.Now,
	}
	if s.Ancestry, s.Blind = r.Descent(parent); parent != nil {
		s.Repo = cmp.Or(repo, parent.Repo)
	}
	visited := s.Repo
	if s.Unattributed {
		s.Repo = 0 // The stand-in's next call may come from anywhere.
	}
	err := t.Exec(`INSERT INTO sessions (`+claims.SessionColumns+`, seen_seq) VALUES (?, ?, ?, ?, ?, ?, ?, ?, '', '', '', ?, ?, 0, FALSE, FALSE, ?)`,
		s.ID, s.Person, s.Key, s.Agent, s.Repo, s.Ancestry, s.Blind, s.Unattributed, t.Now, t.Now, s.ID)
	if err == nil && visited != 0 {
		err = t.visit(s.ID, visited)
	}
	if err == nil && s.Ancestry != review.AncestryClean {
		err = t.inherit(s, parent)
	}
	return s, err
}

func (t *tx) visit(session review.SessionID, repo review.RepoID) error {
	return t.Exec(`INSERT INTO visits (session_id, repo_id, seq) VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, session, repo, t.Next())
}

// inherit gives a session its parent's exposure as of now, or without a known
// parent its person's. A fork also holds what its parent has yet to be told of.
func (t *tx) inherit(s, parent *review.Session) error {
	var parentID review.SessionID
	if parent != nil {
		parentID = parent.ID
	}
	// Hooks repeat a registration, and only its first time is the fork. The + 0
	// keeps the planner off the index by parent, where zero has most of the rows.
	n, err := t.Affected(`INSERT INTO heirs (session_id, seq, parent_id, person_id) SELECT CAST(? AS BIGINT), CAST(? AS BIGINT), CAST(? AS BIGINT), CAST(? AS BIGINT)
		WHERE ? OR NOT EXISTS (SELECT 1 FROM heirs WHERE session_id = ? AND parent_id + 0 = ?)`,
		s.ID, t.Next(), parentID, s.Person, s.Unattributed || s.Lasting(), s.ID, parentID)
	if err != nil || n == 0 || parent == nil || s.Blind {
		return err
	}
	untold, err := t.pendingNotices(parent.ID)
	if err != nil {
		return err
	}
	for _, n := range untold {
		if err := t.Notify([]review.SessionID{s.ID}, n.claim, n.kind); err != nil {
			return err
		}
	}
	return nil
}

// unattributedKey names the stand-in session for calls that name none. It
// changes daily, so that the breaker does not take a person's every
// conversation for one.
func unattributedKey(now time.Time) string { return "(unattributed " + now.Format(time.DateOnly) + ")" }

// KnowsSession reports whether the caller's person has a session with this key.
func (s *Store) KnowsSession(ctx context.Context, caller account.Caller, key string) (bool, error) {
	return s.data.Lookup(ctx, `SELECT key FROM sessions WHERE person_id = ? AND key = ?`, db.Args{caller.Person, key}, &key)
}

// knownRepo is the repository that a call will turn out to be in. One that the
// server has yet to add is searched like none, which covers all that it can then reach.
func knownRepo(t *db.Tx, dir *review.Directory, call Call) (repo review.RepoID, err error) {
	if known := dir.Keys[call.Repo]; known != nil {
		return known.ID, nil
	}
	if call.Repo == "" {
		_, err = t.One(`SELECT repo_id FROM sessions WHERE person_id = ? AND key = ?`, db.Args{call.Caller.Person, call.Session}, &repo)
	}
	return repo, err
}

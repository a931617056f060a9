package claims

import (
	"hearsay/review"
	"hearsay/store/internal/db"
)

// SessionColumns are read into SessionFields.
const SessionColumns = `id, person_id, key, agent, repo_id, ancestry, blind, unattributed, harness, environment, branch,
	started_at, seen_at, restart_seq, ended, private_only`

// SessionFields points at where SessionColumns go.
func SessionFields(s *review.Session) db.Args {
	return db.Args{
		&s.ID, &s.Person, &s.Key, &s.Agent, &s.Repo, &s.Ancestry, &s.Blind, &s.Unattributed, &s.Harness, &s.Environment, &s.Branch,
		&s.StartedAt, &s.SeenAt, &s.Restart, &s.Ended, &s.PrivateOnly,
	}
}

// Sessions loads sessions by id.
func (t *Tx) Sessions(ids []review.SessionID) (map[review.SessionID]*review.Session, error) {
	found := make(map[review.SessionID]*review.Session, len(ids))
	var s review.Session
	err := t.Each(`SELECT `+SessionColumns+` FROM sessions WHERE id IN (?)`, db.Args{ids}, func() { found[s.ID] = new(s) }, SessionFields(&s)...)
	return found, err
}

// Commits lists the commits of each session, in the order reported.
func (t *Tx) Commits(ids []review.SessionID) (map[review.SessionID][]string, error) {
	commits := map[review.SessionID][]string{}
	var session review.SessionID
	var sha string
	err := t.Each(`SELECT session_id, sha FROM commits WHERE session_id IN (?) ORDER BY seq`, db.Args{ids}, func() {
		commits[session] = append(commits[session], sha)
	}, &session, &sha)
	return commits, err
}

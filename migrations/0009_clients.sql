-- The version of the client that last registered the session.
ALTER TABLE sessions ADD COLUMN client_version TEXT NOT NULL DEFAULT '';

-- The keys that an earlier version made. The store works them off when it opens,
-- giving each repository the key that its clones have now.
CREATE TABLE old_repo_keys (
    key TEXT PRIMARY KEY
);
INSERT INTO old_repo_keys SELECT key FROM repos UNION SELECT key FROM repo_aliases;

CREATE INDEX sessions_hooked ON sessions (person_id, id) WHERE harness <> '';

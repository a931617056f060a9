-- Every claim that a private_only session writes is private.
ALTER TABLE sessions ADD COLUMN private_only BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX sessions_private_only ON sessions (person_id, repo_id) WHERE private_only;

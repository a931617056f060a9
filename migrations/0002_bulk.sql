-- A decision on many claims. It is recorded whole and then carried out in short
-- transactions; readers honour it from the moment that it is recorded.
CREATE TABLE bulk_decisions (
    id         BIGINT PRIMARY KEY,
    actor_id   BIGINT  NOT NULL,
    action     TEXT    NOT NULL,
    at         BIGINT  NOT NULL,
    -- Whose writes a sweep took, and how many claims the decision passed over.
    token_id   TEXT    NOT NULL,
    session_id BIGINT  NOT NULL,
    left_alone BIGINT  NOT NULL,
    undone     BOOLEAN NOT NULL,
    done       BOOLEAN NOT NULL,
    -- These two are emptied when it is done. steps is JSON.
    reason     TEXT    NOT NULL,
    steps      TEXT    NOT NULL
);
CREATE INDEX bulk_decisions_unfinished ON bulk_decisions (id) WHERE NOT done;

-- The steps that were taken. decision is zero for one that no longer applied.
CREATE TABLE bulk_steps (
    bulk_id  BIGINT NOT NULL REFERENCES bulk_decisions (id),
    n        BIGINT NOT NULL,
    claim_id TEXT   NOT NULL REFERENCES claims (id),
    action   TEXT   NOT NULL,
    decision BIGINT NOT NULL,
    PRIMARY KEY (bulk_id, n)
) /* clustered */;

-- An import that was accepted and is being stored. No session is given its new
-- lines until this row is gone. request is JSON.
CREATE TABLE pending_imports (
    import_id BIGINT PRIMARY KEY REFERENCES imports (id),
    seq       BIGINT NOT NULL,
    at        BIGINT NOT NULL,
    request   TEXT   NOT NULL
);

-- The token whose candidate opened a conflict, and where.
ALTER TABLE conflicts ADD COLUMN token_id TEXT NOT NULL DEFAULT '';
ALTER TABLE conflicts ADD COLUMN repo_id BIGINT NOT NULL DEFAULT 0;
UPDATE conflicts SET token_id = (SELECT token_id FROM claims WHERE claims.id = conflicts.b),
    repo_id = (SELECT repo_id FROM claims WHERE claims.id = conflicts.b) WHERE resolution = '';
CREATE INDEX conflicts_open_by_token ON conflicts (token_id, repo_id) WHERE resolution = '';

CREATE INDEX claims_live_by_source ON claims (source_session, source_seq, id) WHERE state IN ('candidate', 'corroborated', 'approved');

-- Mark the imported claims that their file does not say: those whose line is
-- gone, and reviewers' rewordings.
UPDATE claims SET marks = '{"in_file":"gone"' || CASE WHEN marks = '' THEN '}' ELSE ',' || substr(marks, 2) END
WHERE import_id <> 0 AND family_id IN (SELECT c.family_id FROM import_lines l JOIN claims c ON c.id = l.claim_id
    WHERE l.import_id = c.import_id GROUP BY c.family_id HAVING count(*) FILTER (WHERE NOT l.gone) = 0);
UPDATE claims SET marks = '{"in_file":"reworded"' || CASE WHEN marks = '' THEN '}' ELSE ',' || substr(marks, 2) END
WHERE import_id <> 0 AND marks NOT LIKE '{"in_file"%' AND id IN (SELECT claim_id FROM events WHERE kind = 'written' AND decision <> 0);

-- The identity provider's group that gave a role at the last sign-in, and that role.
ALTER TABLE roles ADD COLUMN group_name TEXT NOT NULL DEFAULT '';
ALTER TABLE roles ADD COLUMN group_role TEXT NOT NULL DEFAULT '';
UPDATE roles SET group_role = role WHERE by_hand <> '' AND by_hand <> role;

-- Someone whom an owner gave less than their groups would. Groups then give them nothing in that team.
CREATE TABLE group_exceptions (
    team_id   BIGINT NOT NULL REFERENCES teams (id),
    person_id BIGINT NOT NULL REFERENCES people (id),
    PRIMARY KEY (team_id, person_id)
) /* clustered */;

-- A team's chat channel. An export leaves url and secret empty.
CREATE TABLE webhooks (
    id       BIGINT  PRIMARY KEY,
    team_id  BIGINT  NOT NULL REFERENCES teams (id),
    format   TEXT    NOT NULL,
    name     TEXT    NOT NULL,
    -- As much of the host as may be shown.
    site     TEXT    NOT NULL,
    -- Added by the operator's command, so it may be at any address.
    trusted  BOOLEAN NOT NULL,
    added_at BIGINT  NOT NULL,
    url      TEXT    NOT NULL,
    secret   TEXT    NOT NULL
);
CREATE INDEX webhooks_by_team ON webhooks (team_id);

-- Like a mail, a chat message is queued with its cause and worded when it is sent.
CREATE TABLE chat_messages (
    seq          BIGINT  PRIMARY KEY,
    id           TEXT    NOT NULL UNIQUE,
    webhook_id   BIGINT  NOT NULL REFERENCES webhooks (id),
    state        TEXT    NOT NULL,
    queued_at    BIGINT  NOT NULL,
    due_at       BIGINT  NOT NULL,
    -- The endpoint asked for the wait until due_at, so nothing may shorten it.
    throttled    BOOLEAN NOT NULL DEFAULT FALSE,
    attempts     BIGINT  NOT NULL DEFAULT 0,
    leased_until BIGINT  NOT NULL DEFAULT 0,
    tried_at     BIGINT  NOT NULL DEFAULT 0,
    fault        TEXT    NOT NULL DEFAULT ''
);
CREATE INDEX chat_messages_by_state ON chat_messages (state, due_at);
CREATE INDEX chat_messages_by_webhook ON chat_messages (webhook_id, seq);

-- What a chat message is about. subject is an id, or a digest's week.
CREATE TABLE chat_causes (
    message_seq BIGINT NOT NULL REFERENCES chat_messages (seq) ON DELETE CASCADE,
    kind        TEXT   NOT NULL,
    subject     TEXT   NOT NULL,
    seq         BIGINT NOT NULL,
    PRIMARY KEY (message_seq, kind, subject)
) /* clustered */;

-- The hash of a commit's change, which a rebase keeps.
ALTER TABLE commits ADD COLUMN patch_id TEXT NOT NULL DEFAULT '';
CREATE INDEX commits_by_patch ON commits (patch_id) WHERE patch_id <> '';
-- The hashes and patch ids of the commits that it amended or absorbed, as JSON.
ALTER TABLE commits ADD COLUMN rewrote TEXT NOT NULL DEFAULT '';
-- When it was reported.
ALTER TABLE commits ADD COLUMN at BIGINT NOT NULL DEFAULT 0;
UPDATE commits SET at = (SELECT seen_at FROM sessions WHERE sessions.id = commits.session_id);

-- A commit of person_id's was checked against a refuted claim. patch is its patch id, or without one its hash.
CREATE TABLE checked_commits (
    person_id  BIGINT NOT NULL REFERENCES people (id),
    patch      TEXT   NOT NULL,
    claim_id   TEXT   NOT NULL REFERENCES claims (id),
    checked_by BIGINT NOT NULL,
    seq        BIGINT NOT NULL,
    PRIMARY KEY (claim_id, person_id, patch)
) /* clustered */;

-- The last day on which an owner's agent told them what awaits them.
CREATE TABLE reminders (
    person_id BIGINT PRIMARY KEY REFERENCES people (id),
    day       TEXT   NOT NULL
);

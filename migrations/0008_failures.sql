-- A session's first hit of one error. id is its place in the sequence.
CREATE TABLE failures (
    id         BIGINT PRIMARY KEY,
    session_id BIGINT NOT NULL,
    person_id  BIGINT NOT NULL,
    repo_id    BIGINT NOT NULL,
    signature  TEXT   NOT NULL,
    at         BIGINT NOT NULL,
    -- Without what varies. They are dropped when queries are.
    lines      TEXT   NOT NULL,
    -- The claim that the session had for it, if any.
    claim_id   TEXT   NOT NULL,
    -- How long it took until the job passed. steps is 0 if it has not.
    steps      BIGINT NOT NULL,
    seconds    BIGINT NOT NULL
);
CREATE INDEX failures_by_signature ON failures (repo_id, signature, id, person_id);
CREATE INDEX failures_by_session ON failures (session_id, signature);

-- An error that two sessions hit, with its failures counted up. It is shown once two people have.
CREATE TABLE dead_ends (
    id              BIGINT PRIMARY KEY,
    repo_id         BIGINT NOT NULL,
    signature       TEXT   NOT NULL,
    -- Only those that two people saw, last at lines_at. They are dropped when queries are.
    lines           TEXT   NOT NULL,
    lines_at        BIGINT NOT NULL,
    first_at        BIGINT NOT NULL,
    last_at         BIGINT NOT NULL,
    sessions        BIGINT NOT NULL,
    people          BIGINT NOT NULL,
    -- Recoveries with a lesson and without one: JSON.
    recoveries      TEXT   NOT NULL,
    cost            BIGINT NOT NULL,
    costly_at       BIGINT NOT NULL
);
CREATE UNIQUE INDEX dead_ends_by_signature ON dead_ends (repo_id, signature);
CREATE INDEX dead_ends_by_cost ON dead_ends (cost DESC, id, repo_id, last_at) WHERE lines <> '';

-- A day counts from 1970 in UTC.
CREATE TABLE dead_end_days (
    dead_end_id BIGINT NOT NULL,
    day         BIGINT NOT NULL,
    sessions    BIGINT NOT NULL,
    PRIMARY KEY (dead_end_id, day)
) /* clustered */;

-- link says whether the claim was given at the error, or an owner attached or detached it.
CREATE TABLE dead_end_claims (
    dead_end_id BIGINT NOT NULL,
    claim_id    TEXT   NOT NULL REFERENCES claims (id),
    link        TEXT   NOT NULL,
    PRIMARY KEY (dead_end_id, claim_id)
) /* clustered */;

-- The failures of all of a repository's dead_ends rows, for Insights. repeats leaves out the first of each.
CREATE TABLE failure_days (
    day       BIGINT  NOT NULL,
    repo_id   BIGINT  NOT NULL,
    lesson    BOOLEAN NOT NULL,
    repeats   BIGINT  NOT NULL,
    recovered BIGINT  NOT NULL,
    steps     BIGINT  NOT NULL,
    seconds   BIGINT  NOT NULL,
    PRIMARY KEY (day, repo_id, lesson)
) /* clustered */;

-- A command that a guard refused. A claim's rewordings share one family, and stop a session once between them.
CREATE TABLE guard_stops (
    family_id  TEXT    NOT NULL,
    session_id BIGINT  NOT NULL,
    repo_id    BIGINT  NOT NULL,
    at         BIGINT  NOT NULL,
    insisted   BOOLEAN NOT NULL,
    PRIMARY KEY (family_id, session_id)
) /* clustered */;

CREATE INDEX responses_commands ON responses (repo_id, at) WHERE channel = 'command';

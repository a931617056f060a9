-- The related claims that a new claim's writer was asked about, and its answers.
CREATE TABLE offers (
    claim_id   TEXT    NOT NULL REFERENCES claims (id),
    other_id   TEXT    NOT NULL REFERENCES claims (id),
    session_id BIGINT  NOT NULL,
    seq        BIGINT  NOT NULL,
    verdict    TEXT    NOT NULL,
    PRIMARY KEY (claim_id, other_id)
);
CREATE INDEX offers_by_other ON offers (other_id);
CREATE INDEX offers_open ON offers (session_id) WHERE verdict = '';

-- Two claims whose subjects count as one, because a reviewer merged or paired them.
CREATE TABLE subject_pairs (
    claim_id TEXT NOT NULL REFERENCES claims (id),
    other_id TEXT NOT NULL REFERENCES claims (id),
    PRIMARY KEY (claim_id, other_id)
);

DELETE FROM jobs WHERE name = 'merges';

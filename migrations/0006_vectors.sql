-- What the embedding model made of each claim. It is derived data: a server
-- makes a row again if it is missing, or is of another model or other words.
CREATE TABLE vectors (
    claim_id TEXT   PRIMARY KEY,
    model    TEXT   NOT NULL,
    -- A checksum of the words that the model read.
    source   BIGINT NOT NULL,
    vectors  TEXT   NOT NULL
);

-- The files that a recall named, one a line. They are dropped with its query.
ALTER TABLE responses ADD COLUMN files TEXT NOT NULL DEFAULT '';

-- Who made a sign-in link in Settings, or 0 for an admin command or a mailed link.
ALTER TABLE links ADD COLUMN issuer_id BIGINT NOT NULL DEFAULT 0;
-- A link was recorded in the history 72 hours before it expires.
UPDATE links SET issuer_id = coalesce((SELECT max(e.actor_id) FROM events e
    WHERE e.actor_id <> 0 AND e.kind = 'link_issued' AND e.at = links.expires_at - 259200000), 0);

-- The forms that made a token or a link, so that a reload does not make another.
CREATE TABLE sent_forms (
    hash       TEXT   PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

-- A subagent shares its session's exposure, but has a context of its own.
ALTER TABLE deliveries ADD COLUMN subagent TEXT NOT NULL DEFAULT '';

-- A warning told a session of the end of a claim that it had not relied on.
ALTER TABLE notices ADD COLUMN warning BOOLEAN NOT NULL DEFAULT FALSE;
-- It was recorded by the very response that first showed the claim.
UPDATE notices SET warning = TRUE WHERE kind <> 'reinstatement' AND EXISTS (
    SELECT 1 FROM deliveries d JOIN responses r ON r.seq = d.seq
    WHERE d.session_id = notices.session_id AND d.claim_id = notices.claim_id
        AND d.is_first AND NOT d.live AND d.seq > notices.seq AND r.at = notices.at
        AND NOT EXISTS (SELECT 1 FROM notices n WHERE n.session_id = d.session_id AND n.claim_id = d.claim_id AND n.seq < notices.seq));

CREATE INDEX claims_pinned ON claims (team_id) WHERE pinned;

-- While a claim stood in one instruction file, as far as imports and exports tell. filings
-- has no end, since an old checkout can spoil a witness; blame goes by this table.
-- The file is an import, or else the root file of an export. until_seq is 0 while the line is there.
CREATE TABLE file_spans (
    claim_id    TEXT   NOT NULL REFERENCES claims (id),
    repo_id     BIGINT NOT NULL,
    import_id   BIGINT NOT NULL,
    export_path TEXT   NOT NULL,
    seq         BIGINT NOT NULL,
    until_seq   BIGINT NOT NULL
);
CREATE INDEX file_spans_by_claim ON file_spans (claim_id, repo_id);
CREATE INDEX file_spans_exported ON file_spans (repo_id) WHERE import_id = 0 AND until_seq = 0;

-- A line that is gone left when its retirement was last proposed, or at the latest by now.
INSERT INTO file_spans SELECT f.claim_id, f.repo_id, i.id, '', f.seq, CASE WHEN count(*) FILTER (WHERE NOT l.gone) > 0 THEN 0 ELSE coalesce(
        (SELECT max(e.seq) FROM claims c JOIN claims w ON w.family_id = c.family_id JOIN events e ON e.claim_id = w.id
            WHERE c.id = f.claim_id AND e.became LIKE '%"retire"%' AND e.was NOT LIKE '%"retire"%'),
        (SELECT seq FROM counter)) END
FROM filings f JOIN import_lines l ON l.claim_id = f.claim_id JOIN imports i ON i.id = l.import_id AND i.repo_id = f.repo_id AND i.person_id = 0
GROUP BY f.claim_id, f.repo_id, f.seq, i.id;
INSERT INTO file_spans SELECT claim_id, repo_id, 0, 'AGENTS.md', seq, 0 FROM filings f
WHERE NOT EXISTS (SELECT 1 FROM file_spans s WHERE s.claim_id = f.claim_id AND s.repo_id = f.repo_id);

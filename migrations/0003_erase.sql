-- Erasing finds a claim's imported lines while it holds the writer.
CREATE INDEX import_lines_of_claim ON import_lines (claim_id);

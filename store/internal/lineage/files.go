package lineage

import (
	"hearsay/review"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// File is an instruction file of a repository: an imported one, or else those that an export writes from Root down.
type File struct {
	Repo   review.RepoID
	Import review.ImportID
	Root   string
}

// Sessions that came to a repository at any time after a line was written may have read it in an old
// checkout, so they are no witnesses. Only those that came while it was there are told or blamed.
const (
	mayHaveRead = ` FROM filings f JOIN visits v ON v.repo_id = f.repo_id AND v.seq > f.seq WHERE claim_id IN (?)`
	haveRead    = ` FROM file_spans f JOIN visits v ON v.repo_id = f.repo_id AND v.seq > f.seq AND (f.until_seq = 0 OR v.seq < f.until_seq) WHERE claim_id IN (?)`
)

// Add records that claims stand in the file.
func (f File) Add(t *claims.Tx, ids ...review.ClaimID) error {
	there, err := db.Column[review.ClaimID](t, `SELECT claim_id FROM file_spans
		WHERE claim_id IN (?) AND repo_id + 0 = ? AND import_id = ? AND export_path = ? AND until_seq = 0`, ids, f.Repo, f.Import, f.Root)
	if err != nil {
		return err
	}
	known := map[review.ClaimID]bool{}
	for _, id := range there {
		known[id] = true
	}
	seq := t.Next()
	var filings, spans []db.Args
	for _, id := range ids {
		if !known[id] {
			filings, spans = append(filings, db.Args{id, f.Repo, seq}), append(spans, db.Args{id, f.Repo, f.Import, f.Root, seq, 0})
		}
	}
	if err := t.Insert("filings (claim_id, repo_id, seq)", filings, "ON CONFLICT DO NOTHING"); err != nil {
		return err
	}
	return t.Insert("file_spans (claim_id, repo_id, import_id, export_path, seq, until_seq)", spans, "")
}

// EndImported records that an imported file no longer says a claim.
func EndImported(t *claims.Tx, file review.ImportID, id review.ClaimID) error {
	return t.Exec(`UPDATE file_spans SET until_seq = ? WHERE claim_id = ? AND import_id = ? AND until_seq = 0`, t.Next(), id, file)
}

// EndExported records that an export has left only these claims in its files.
func EndExported(t *claims.Tx, f File, kept []review.ClaimID) error {
	return t.Exec(`UPDATE file_spans SET until_seq = ? WHERE repo_id = ? AND import_id = 0 AND until_seq = 0 AND export_path = ? AND claim_id NOT IN (?)`,
		t.Next(), f.Repo, f.Root, kept)
}

// CountReaders counts the sessions that read a claim in a file, up to a limit.
func CountReaders(t *claims.Tx, id review.ClaimID, limit int) (n int, err error) {
	_, err = t.One(`SELECT count(*) FROM (SELECT DISTINCT session_id`+haveRead+` LIMIT ?) AS readers`, db.Args{[]review.ClaimID{id}, limit}, &n)
	return n, err
}

package store

import (
	"encoding/json"
	"slices"

	"hearsay/review"
	"hearsay/review/erasure"
	"hearsay/review/match"
	"hearsay/store/internal/db"
	"hearsay/store/internal/lineage"
)

// writeLine is one line sent by itself, which retires nothing.
func (resp *response) writeLine(c *review.Claim, premises []review.ClaimID) (Receipt, error) {
	f, err := resp.openFile(c.Origin.Path, c.Private())
	if err != nil {
		return Receipt{}, err
	}
	return f.line(c, premises)
}

// instructionFile is an import under way.
type instructionFile struct {
	*response
	id review.ImportID
	// shared files are the repository's own, which its later sessions read.
	shared bool
}

type fileLine struct {
	hash  string
	claim review.ClaimID
}

// sharesFiles reports whether an import speaks for the repository. Only a
// member's does, so nobody else can propose to retire its lines.
func (resp *response) sharesFiles(private bool) bool {
	repo := resp.t.Dir.Repo(resp.reader.Repo)
	return !private && !resp.session.PrivateOnly && repo.ID != 0 && (repo.Has(resp.reader.Person) || repo.Team == 0)
}

// openFile finds a file's last import, or starts its first.
func (resp *response) openFile(path string, private bool) (*instructionFile, error) {
	t, f := resp.t, &instructionFile{response: resp, shared: resp.sharesFiles(private) && review.InRepository(path)}
	keeper := resp.reader.Person.ID
	if f.shared {
		keeper = 0
	}
	found, err := t.One(`SELECT id FROM imports WHERE repo_id = ? AND path = ? AND person_id = ? ORDER BY id`, db.Args{resp.reader.Repo, path, keeper}, &f.id)
	if err != nil || found {
		return f, err
	}
	f.id = review.ImportID(t.Next())
	return f, t.Exec(`INSERT INTO imports (id, repo_id, path, person_id, at) VALUES (?, ?, ?, ?, ?)`, f.id, resp.reader.Repo, path, keeper, t.Now)
}

// line stores one line unless the file or the team already has it. A file is
// no witness, so a line that restates a claim confirms nothing.
func (f *instructionFile) line(c *review.Claim, premises []review.ClaimID) (Receipt, error) {
	t := f.t
	c.Import = f.id
	hash, err := t.lineKey(f.id, c)
	if err != nil {
		return Receipt{}, err
	}
	var known review.ClaimID
	found, err := t.One(`SELECT claim_id FROM import_lines WHERE import_id = ? AND hash = ? AND NOT gone`, db.Args{f.id, hash}, &known)
	if err != nil {
		return Receipt{}, err
	}
	if found {
		return f.known(known)
	}
	plan, err := f.plan(c, proposal{})
	if err != nil {
		return Receipt{}, err
	}
	var receipt Receipt
	// A line whose paths changed is a new line, although its words are the same.
	if same := plan.Same; same != nil && (same.Import != f.id || slices.Equal(same.Paths, c.Paths) || same.Scoped) {
		receipt, err = f.restore(same.ID, c)
	} else {
		receipt, err = t.add(c, plan, premises)
	}
	if err != nil {
		return Receipt{}, err
	}
	err = t.Exec(`INSERT INTO import_lines (import_id, hash, claim_id, gone) VALUES (?, ?, ?, FALSE)
		ON CONFLICT (import_id, hash) DO UPDATE SET claim_id = excluded.claim_id, gone = FALSE`, f.id, hash, receipt.ID)
	if err == nil && f.shared {
		err = lineage.File{Repo: c.Repo, Import: f.id}.Add(t.Rows(), receipt.ID)
	}
	return receipt, err
}

func (f *instructionFile) known(id review.ClaimID) (Receipt, error) {
	c, err := f.t.Claim(id)
	if err == nil && c.State.Refuted() {
		return Receipt{Outcome: review.OutcomeRefuted, ID: id}, nil
	}
	return Receipt{Outcome: review.OutcomeConfirmed, ID: id}, err
}

// restore links a line to the claim that already says it, which is then no
// longer to be retired, and comes back if it had expired.
func (f *instructionFile) restore(id review.ClaimID, draft *review.Claim) (Receipt, error) {
	c, err := f.t.current(id)
	if err != nil {
		return Receipt{}, err
	}
	next := f.t.Dir.Restated(c, draft, false, f.t.Now)
	if c.Import == f.id {
		next = f.t.Dir.LineBack(c, draft, f.t.Relation(c, draft) == match.Same, f.t.Now)
	}
	event := review.Event{Kind: review.EventRestated, Actor: f.reader.Person.ID, Session: f.session.ID}
	if err := f.t.Amend(id, event, func(s *review.Standing) { *s = next }); err != nil {
		return Receipt{}, err
	}
	receipt, err := f.known(id)
	receipt.returned = c.State == review.Expired && c.Import == f.id
	return receipt, err
}

// retire asks a reviewer about a claim whose line has left the file, unless it
// is among those that the file still says.
func (f *instructionFile) retire(line fileLine, kept map[review.ClaimID]bool) (bool, error) {
	t := f.t
	if err := t.Exec(`UPDATE import_lines SET gone = TRUE WHERE import_id = ? AND hash = ?`, f.id, line.hash); err != nil {
		return false, err
	}
	if kept[line.claim] {
		return false, nil
	}
	if err := lineage.EndImported(t.Rows(), f.id, line.claim); err != nil {
		return false, err
	}
	c, err := t.Claim(line.claim)
	if err == nil {
		c, err = t.LatestWording(c)
	}
	if err != nil || kept[c.ID] || c.Import != f.id || !c.State.Live() && !c.Returned() {
		return false, err
	}
	event := review.Event{Kind: review.EventAsked, Actor: f.reader.Person.ID, Session: f.session.ID}
	return c.State.Live() && !c.Asked(review.AskRetire), t.Amend(c.ID, event, (*review.Standing).LeaveFile)
}

// lineKey returns the key of a file's line: its hash, unless the line was erased.
// An erased line that had left the file counts as never gone, so it is not stored anew.
func (t *tx) lineKey(file review.ImportID, c *review.Claim) (string, error) {
	keys := erasure.LineKeys(c.Text, c.Paths)
	stored, err := db.Column[string](t, `SELECT hash FROM import_lines WHERE import_id = ? AND hash IN (?) ORDER BY hash`, file, keys)
	if err != nil || len(stored) == 0 || slices.Contains(stored, keys[0]) {
		return keys[0], err
	}
	return stored[0], t.Exec(`UPDATE import_lines SET gone = FALSE WHERE import_id = ? AND hash = ?`, file, stored[0])
}

// withoutErasedLines returns an import's request as it may be recorded. Should
// another server finish the import, it takes the erased lines to have left the file.
func (t *tx) withoutErasedLines(file review.ImportID, im Import, request string) (string, error) {
	erased, err := db.Column[string](t, `SELECT hash FROM import_lines WHERE import_id = ? AND hash LIKE ?`, file, erasure.LinePrefix+"%")
	if err != nil || len(erased) == 0 {
		return request, err
	}
	im.Drafts = slices.DeleteFunc(slices.Clone(im.Drafts), func(d review.Draft) bool {
		return slices.ContainsFunc(erasure.LineKeys(d.Text, d.Paths), func(key string) bool { return slices.Contains(erased, key) })
	})
	clean, err := json.Marshal(im)
	return string(clean), err
}

package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/review/erasure"
	"hearsay/review/match"
	"hearsay/store/internal/db"
	"hearsay/store/internal/lineage"
)

// Import is every claim of one instruction file.
type Import struct {
	Call
	// Path defaults to the one in the drafts' Origin.
	Path   string
	Drafts []review.Draft
}

// Imported counts what became of a file's lines.
type Imported struct {
	Answer
	ID   review.ImportID
	Path string
	// Claims has the claim for each draft.
	Claims                                           []review.ClaimID
	Created, Unchanged, Refuted, Conflicts, Retiring int
}

func (im *Import) clean() error {
	if err := review.FirstError(im.mayWrite(), im.Call.clean()); err != nil {
		return err
	}
	if len(im.Drafts) > review.MaxImportClaims {
		return review.BadField("claims", "The file has %d claims, and the limit is %d.", len(im.Drafts), review.MaxImportClaims).Try("Split the file.")
	}
	if im.Path == "" && len(im.Drafts) > 0 && im.Drafts[0].Origin != nil {
		im.Path = im.Drafts[0].Origin.Path
	}
	if err := review.CleanFilePath("path", &im.Path); err != nil {
		return err
	}
	for i := range im.Drafts {
		d := &im.Drafts[i]
		if d.Origin == nil {
			d.Origin = &review.Origin{Path: im.Path}
		}
		err := d.Clean()
		switch {
		case err != nil:
		case d.Origin.Path != im.Path:
			err = review.BadField("imported_from.path", "An import holds one file, here %s.", im.Path).Try("Send each file by itself.")
		case len(d.BasedOn) > 0 || d.Supersedes != "":
			err = review.BadField("based_on", "An imported line cannot rest on or replace another claim.").Try("Write that claim with POST /claims.")
		}
		if err != nil {
			return inLine(i, err)
		}
	}
	return nil
}

// inLine says which of a file's claims a refusal is about.
func inLine(i int, err error) error {
	if e, ok := errors.AsType[*review.Error](err); ok {
		e.Field, e.Cause = fmt.Sprintf("claims[%d].%s", i, e.Field), fmt.Sprintf("In claims[%d]: %s", i, e.Cause)
	}
	return err
}

// Import stores a file's claims, all or none. Importing again proposes only the
// difference: new lines, and the retirement of lines that are gone.
//
// The request is recorded first and then stored in short transactions, which any
// server finishes if this one stops. Sessions get none of its new lines until the last.
func (s *Store) Import(ctx context.Context, im Import) (Imported, error) {
	if err := im.clean(); err != nil {
		return Imported{}, err
	}
	p, err := s.acceptImport(ctx, im)
	if err != nil {
		return Imported{}, err
	}
	ctx = context.WithoutCancel(ctx)
	out, err := s.finishImport(ctx, p)
	if err != nil {
		return Imported{}, err
	}
	out.Answer, err = respond(ctx, s, im.Call, review.ChannelImport, func(resp *response) (Answer, error) { return resp.answer("") })
	return out, err
}

// pendingImport is an import that was accepted at seq and is not yet whole.
type pendingImport struct {
	Import
	file review.ImportID
	seq  review.Seq
}

// acceptImport checks and records a request, once no other import of the file is under way.
func (s *Store) acceptImport(ctx context.Context, im Import) (pendingImport, error) {
	request, err := json.Marshal(im)
	for err == nil {
		var p pendingImport
		p, err = respond(ctx, s, im.Call, review.ChannelImport, func(resp *response) (pendingImport, error) { return resp.acceptImport(im, string(request)) })
		if err != nil || p.seq != 0 {
			return p, err
		}
		time.Sleep(10 * db.Pause)
		err = s.FinishInterrupted(ctx)
	}
	return pendingImport{}, err
}

func (resp *response) acceptImport(im Import, request string) (pendingImport, error) {
	for i := range im.Drafts {
		if _, err := resp.newClaim(&im.Drafts[i]); err != nil {
			return pendingImport{}, inLine(i, err)
		}
	}
	f, err := resp.openFile(im.Path, im.private())
	if err != nil || resp.t.Dir.Importing[f.id] != 0 {
		return pendingImport{}, err
	}
	if request, err = resp.t.withoutErasedLines(f.id, im, request); err != nil {
		return pendingImport{}, err
	}
	p := pendingImport{Import: im, file: f.id, seq: resp.t.Next()}
	if err := resp.t.Exec(`INSERT INTO pending_imports (import_id, seq, at, request) VALUES (?, ?, ?, ?)`, p.file, p.seq, resp.t.Now, request); err != nil {
		return pendingImport{}, err
	}
	return p, resp.t.ReloadDirectory()
}

func (im *Import) private() bool {
	return slices.ContainsFunc(im.Drafts, func(d review.Draft) bool { return d.Scope == review.ScopePrivate })
}

// finishImport stores an accepted import. Each step can be repeated, so two
// servers may both be at it.
func (s *Store) finishImport(ctx context.Context, p pendingImport) (Imported, error) {
	receipts := make([]Receipt, len(p.Drafts))
	err := s.inFile(ctx, p, len(p.Drafts), func(f *instructionFile, i int) error {
		c, err := f.newClaim(&p.Drafts[i])
		if review.CodeOf(err) != "" {
			return nil // It was valid when accepted, and has expired or lost its team since.
		}
		if err == nil {
			receipts[i], err = f.line(c, nil)
		}
		return err
	})
	if err != nil {
		return Imported{}, err
	}
	out, kept, hashes := Imported{ID: p.file, Path: p.Path}, map[review.ClaimID]bool{}, []string{}
	for i, receipt := range receipts {
		out.count(receipt)
		kept[receipt.ID], hashes = true, append(hashes, erasure.LineKeys(p.Drafts[i].Text, p.Drafts[i].Paths)...)
	}
	gone, err := view(ctx, s, func(t *tx) ([]fileLine, error) {
		return db.List(t, func(l *fileLine) db.Args { return db.Args{&l.hash, &l.claim} },
			`SELECT hash, claim_id FROM import_lines WHERE import_id = ? AND NOT gone AND hash NOT IN (?) ORDER BY hash`, p.file, hashes)
	})
	if err != nil {
		return Imported{}, err
	}
	retiring := make([]bool, len(gone))
	err = s.inFile(ctx, p, len(gone), func(f *instructionFile, i int) (err error) {
		retiring[i], err = f.retire(gone[i], kept)
		return err
	})
	if err != nil {
		return Imported{}, err
	}
	out.Retiring = len(slices.DeleteFunc(retiring, func(r bool) bool { return !r }))
	return out, s.write(ctx, func(t *tx) error {
		if err := t.Exec(`DELETE FROM pending_imports WHERE import_id = ? AND seq = ?`, p.file, p.seq); err != nil {
			return err
		}
		return t.ReloadDirectory()
	})
}

// inFile runs n steps of an import over short transactions, unless another server has finished it.
func (s *Store) inFile(ctx context.Context, p pendingImport, n int, step func(f *instructionFile, i int) error) error {
	private := p.private()
	return db.InSlices(n, func(from int) (int, error) {
		return respond(ctx, s, p.Call, review.ChannelImport, func(resp *response) (int, error) {
			if resp.t.Dir.Importing[p.file] != p.seq {
				return n, nil
			}
			f := &instructionFile{response: resp, id: p.file, shared: resp.sharesFiles(private) && review.InRepository(p.Path)}
			return db.ForOneSlice(from, n, func(i int) error { return step(f, i) })
		})
	})
}

func (im *Imported) count(r Receipt) {
	im.Claims = append(im.Claims, r.ID)
	im.Conflicts += len(r.Conflicts)
	switch {
	case r.Outcome.Stored():
		im.Created++
	case r.Outcome == review.OutcomeRefuted:
		im.Refuted++
	default:
		im.Unchanged++
	}
}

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
		err = lineage.RecordInFile(t.Rows(), c.Repo, []review.ClaimID{receipt.ID})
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
		next.Answer(review.AskRetire)
		if next.InFile = review.LineReworded; f.t.Relation(c, draft) == match.Same {
			next.InFile = review.LineCurrent
		}
	}
	event := review.Event{Kind: review.EventRestated, Actor: f.reader.Person.ID, Session: f.session.ID}
	if err := f.t.Amend(id, event, func(s *review.Standing) { *s = next }); err != nil {
		return Receipt{}, err
	}
	return f.known(id)
}

// retire asks a reviewer about a claim whose line has left the file, unless it
// is among those that the file still says.
func (f *instructionFile) retire(line fileLine, kept map[review.ClaimID]bool) (bool, error) {
	t := f.t
	if err := t.Exec(`UPDATE import_lines SET gone = TRUE WHERE import_id = ? AND hash = ?`, f.id, line.hash); err != nil {
		return false, err
	}
	c, err := t.Claim(line.claim)
	if err == nil {
		c, err = t.LatestWording(c)
	}
	if err != nil || kept[line.claim] || kept[c.ID] || c.Import != f.id || !c.State.Live() {
		return false, err
	}
	event := review.Event{Kind: review.EventAsked, Actor: f.reader.Person.ID, Session: f.session.ID}
	return true, t.Amend(c.ID, event, func(s *review.Standing) {
		s.Ask(review.Ask{Kind: review.AskRetire})
		s.InFile = review.LineGone
	})
}

// lineKey returns the key of a file's line: its hash, unless the line was erased.
// An erased line that had left the file counts as never gone, so it is not stored anew.
func (t *tx) lineKey(file review.ImportID, c *review.Claim) (string, error) {
	keys := erasure.LineKeys(c.Text, c.Paths)
	stored, err := db.Column[string](t, `SELECT hash FROM import_lines WHERE import_id = ? AND hash IN (?, ?, ?)`, file, keys[0], keys[1], keys[2])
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

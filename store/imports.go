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
	"hearsay/store/internal/db"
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
	case r.Outcome.Stored(), r.returned:
		im.Created++
	case r.Outcome == review.OutcomeRefuted:
		im.Refuted++
	default:
		im.Unchanged++
	}
}

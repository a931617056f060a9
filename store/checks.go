package store

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"hearsay/review"
	"hearsay/review/checkrun"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// MaxReported bounds the claims in one report, and so its transaction.
const MaxReported = 200

// loadCheckRuns loads what the text for an agent says about the claims' checks.
func (resp *response) loadCheckRuns(claims []*review.Claim) error {
	var ids []review.ClaimID
	for _, c := range claims {
		if c != nil && len(checkrun.Probes(&c.Grounds)) > 0 {
			ids = append(ids, c.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	found, err := resp.t.CheckRuns(ids)
	maps.Copy(found, resp.checkRuns)
	resp.checkRuns = found
	return err
}

// Checklist is what `hearsay check` looks for in one repository.
type Checklist struct {
	// Claims are live, and have something to test.
	Claims []*review.Claim
	// Refuted must stand in no instruction file. Files are those that were imported.
	Refuted []RevokedLine
	Files   []string
}

// RevokedLine is how a refuted claim is recognised in a file, without its words.
type RevokedLine struct {
	ID review.ClaimID
	// Wordings are the ids under which it may have been exported, and Lines the
	// LineHash of each line that says it.
	Wordings []review.ClaimID
	Lines    []string
}

// checkedRepo returns the repository of a call about checks.
func (resp *response) checkedRepo() (*review.Repo, error) {
	repo, p := resp.t.Dir.Repo(resp.reader.Repo), resp.reader.Person
	switch {
	case repo.ID == 0:
		return nil, review.BadField("repo", "Checks belong to a repository, and the call names none.").Try("Give repo, or run the command in a clone with a remote.")
	case resp.reader.Blind:
		return nil, review.Refuse(review.Forbidden, "A blind session is given no checks.").Try("Use another session.")
	case !repo.ReadBy(p):
		return nil, review.Refuse(review.Forbidden, "%s is not a member of %s, so no claim would be checked.", p.Email, repo.Key).
			Try("Ask an owner to add the account to the repository's team.")
	}
	return repo, nil
}

// Checks lists what to test in the call's repository. It is a delivery, but a
// machine's, which the breaker does not count. Only shared claims are listed,
// because others read a CI log.
func (s *Store) Checks(ctx context.Context, call Call) (Checklist, error) {
	if err := call.clean(); err != nil {
		return Checklist{}, err
	}
	// A large repository is searched before the write lock is taken.
	repo, err := respond(ctx, s, call, review.ChannelCheck, (*response).checkedRepo)
	if err != nil {
		return Checklist{}, err
	}
	var out Checklist
	var ids []review.ClaimID
	err = s.read(ctx, func(t *tx) (err error) {
		if out.Refuted, out.Files, err = t.revokedLines(t.Dir.Person(call.Caller.Person), repo.ID); err != nil {
			return err
		}
		var id review.ClaimID
		var g review.Grounds
		return t.Each(`SELECT id, grounds FROM claims WHERE repo_id = ? AND state IN ('candidate', 'corroborated', 'approved') AND grounds <> '' ORDER BY seq`,
			db.Args{repo.ID}, func() {
				if len(checkrun.Probes(&g)) > 0 {
					ids = append(ids, id)
				}
				g = review.Grounds{}
			}, &id, db.JSON(&g))
	})
	for chunk := range slices.Chunk(ids, MaxReported) {
		if err != nil {
			break
		}
		var claims []*review.Claim
		claims, err = respond(ctx, s, call, review.ChannelCheck, func(resp *response) ([]*review.Claim, error) { return resp.showCheckable(chunk) })
		out.Claims = append(out.Claims, claims...)
	}
	return out, err
}

func (resp *response) showCheckable(ids []review.ClaimID) ([]*review.Claim, error) {
	resp.uncounted = true
	claims, err := resp.t.ClaimList(ids)
	if err := review.FirstError(err, resp.loadHistory(claims...)); err != nil {
		return nil, err
	}
	claims = slices.DeleteFunc(claims, func(c *review.Claim) bool { return !resp.checkable(c) })
	for _, c := range claims {
		resp.show(c)
	}
	return claims, nil
}

// checkable is true only in a claim's own repository, whose files it names.
func (resp *response) checkable(c *review.Claim) bool {
	return c.Scope.Shared() && c.Repo == resp.reader.Repo && resp.admit(c) == review.Admitted
}

// revokedLines lists the refuted claims that were for this repository or stood in one of its files.
func (t *tx) revokedLines(p *review.Person, repo review.RepoID) (all []RevokedLine, files []string, err error) {
	refuted, err := db.List(t, claims.Fields, `SELECT `+claims.Columns+` FROM claims WHERE team_id IN (?) AND state IN ('rejected', 'revoked') AND scope <> 'private'
		ORDER BY seq`, append(slices.Collect(maps.Keys(t.Dir.Teams)), 0))
	if err != nil {
		return nil, nil, err
	}
	filed, err := db.Column[review.ClaimID](t, `SELECT c.family_id FROM filings f JOIN claims c ON c.id = f.claim_id WHERE f.repo_id = ?`, repo)
	if err != nil {
		return nil, nil, err
	}
	place := map[review.ClaimID]int{}
	for i := range refuted {
		if c := &refuted[i]; c.Scope.Shared() && t.Dir.Reaches(c, c.Scope, p, repo) || slices.Contains(filed, c.Family) {
			place[c.Family], all = len(all), append(all, RevokedLine{ID: c.ID})
		}
	}
	families := slices.Collect(maps.Keys(place))
	var c review.Claim
	err = t.Each(`SELECT family_id, id, text, marks, erased FROM claims WHERE family_id IN (?) AND state NOT IN ('candidate', 'corroborated', 'approved')`,
		db.Args{families}, func() {
			b := &all[place[c.Family]]
			if b.Wordings = append(b.Wordings, c.ID); !c.Erased {
				b.Lines = append(b.Lines, review.LineHash(c.Text, c.Paths))
			}
			c.Marks = review.Marks{}
		}, &c.Family, &c.ID, &c.Text, db.JSON(&c.Marks), &c.Erased)
	if err != nil {
		return nil, nil, err
	}
	var hash string
	err = t.Each(`SELECT c.family_id, l.hash FROM imports i JOIN import_lines l ON l.import_id = i.id JOIN claims c ON c.id = l.claim_id
		WHERE i.repo_id = ? AND c.family_id IN (?) AND c.state NOT IN ('candidate', 'corroborated', 'approved')`, db.Args{repo, families},
		func() { all[place[c.Family]].Lines = append(all[place[c.Family]].Lines, hash) }, &c.Family, &hash)
	if err != nil {
		return nil, nil, err
	}
	files, err = db.Column[string](t, `SELECT DISTINCT path FROM imports WHERE repo_id = ? AND person_id = 0 ORDER BY path`, repo)
	return all, files, err
}

// CheckReport is what one run found on one commit.
type CheckReport struct {
	Call
	Commit string
	Dirty  bool
	Claims []ClaimFindings
}

// ClaimFindings is what a run found about one claim.
type ClaimFindings struct {
	ID       review.ClaimID
	Findings []checkrun.Finding
}

// CheckRecorded is what a report changed.
type CheckRecorded struct {
	Answer
	Recorded int
	// Stale claims failed, and Cleared ones no longer do. Ignored ones are not
	// on this token's list, for instance because they have ended since.
	Stale, Cleared, Ignored []review.ClaimID
}

// ReportChecks records a run, all or none. A failure sets stale, which queues
// the claim, and a pass clears it.
func (s *Store) ReportChecks(ctx context.Context, r CheckReport) (CheckRecorded, error) {
	if !r.Caller.Checks {
		return CheckRecorded{}, review.Refuse(review.Forbidden, "This token is not marked for checks, so its results do not count.").
			Try("Ask an owner for one that is, from Settings or from `hearsay admin token add --checks`.")
	}
	if len(r.Claims) > MaxReported {
		return CheckRecorded{}, review.BadField("claims", "claims has %d items, and the limit is %d.", len(r.Claims), MaxReported).Try("Send several reports.")
	}
	if err := review.FirstError(r.mayWrite(), r.clean(), review.CleanCommit("commit", &r.Commit)); err != nil {
		return CheckRecorded{}, err
	}
	return respond(ctx, s, r.Call, review.ChannelCheck, func(resp *response) (out CheckRecorded, err error) {
		repo, err := resp.checkedRepo()
		if err != nil {
			return out, err
		}
		if !repo.Has(resp.reader.Person) {
			return out, review.Refuse(review.Forbidden, "Only a member of %s can report its checks.", repo.Key).Try("Use a token of its own team.")
		}
		resp.uncounted = true
		for i := range r.Claims {
			if err := resp.recordFindings(&r, i, &out); err != nil {
				return out, err
			}
		}
		out.Answer, err = resp.answer("")
		return out, err
	})
}

func (resp *response) recordFindings(r *CheckReport, i int, out *CheckRecorded) error {
	t, id := resp.t, r.Claims[i].ID
	if id == "" {
		return review.BadField(fmt.Sprintf("claims[%d].id", i), "claims[%d] names no claim.", i).Try("Give the id that GET /checks listed.")
	}
	c, err := resp.load(id)
	if review.CodeOf(err) == review.NotFound || err == nil && (!resp.checkable(c) || len(checkrun.Probes(&c.Grounds)) == 0) {
		out.Ignored = append(out.Ignored, id)
		return nil
	}
	if err != nil {
		return err
	}
	findings, next, err := checkrun.Settle(c, fmt.Sprintf("claims[%d].findings", i), r.Claims[i].Findings, resp.checkRuns[id])
	if err != nil {
		return err
	}
	out.Recorded++
	err = t.Exec(`INSERT INTO checkups (claim_id, commit_sha, dirty, at, findings) VALUES (?, ?, ?, ?, ?) ON CONFLICT (claim_id)
		DO UPDATE SET commit_sha = excluded.commit_sha, dirty = excluded.dirty, at = excluded.at, findings = excluded.findings`,
		id, r.Commit, r.Dirty, t.Now, db.JSON(findings))
	if err != nil {
		return err
	}
	place := (&checkrun.Run{Commit: r.Commit, Dirty: r.Dirty}).Place()
	event := review.Event{Kind: review.EventFlagged, Actor: resp.reader.Person.ID, Session: resp.session.ID, Note: "A check failed on commit " + place + "."}
	if next.Has(review.Stale) {
		out.Stale = append(out.Stale, id)
	} else if c.Has(review.Stale) {
		out.Cleared = append(out.Cleared, id)
		event.Kind, event.Note = review.EventCleared, "The checks passed on commit "+place+"."
	}
	return t.Amend(id, event, func(s *review.Standing) { *s = next })
}

package report

import (
	"context"
	"maps"
	"slices"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
	"hearsay/store/internal/lineage"
)

func addCheckRun(t *claims.Tx, d *readmodel.ClaimDetail) error {
	found, err := t.CheckRuns([]review.ClaimID{d.ID})
	d.CheckRun = found[d.ID]
	return err
}

const (
	// shortPage is the length of a list that shares its page with others.
	shortPage = 20
	// quickImpact is the widest first hop that a page follows without being asked.
	quickImpact = 200
)

// rowPage loads a page of claims with their reach.
func rowPage(t *claims.Tx, ids readmodel.Page[review.ClaimID]) (readmodel.Page[readmodel.Row], error) {
	page := readmodel.Page[readmodel.Row]{Number: ids.Number, More: ids.More}
	claims, err := t.ClaimList(ids.Rows)
	if err == nil {
		page.Rows, err = withReach(t, claims...)
	}
	return page, err
}

func withReach(t *claims.Tx, all ...*review.Claim) ([]readmodel.Row, error) {
	reach := map[review.ClaimID]int{}
	var id review.ClaimID
	var n int
	err := t.Each(`SELECT claim_id, sessions FROM reach WHERE claim_id IN (?)`, db.Args{claims.IDs(all)}, func() { reach[id] = n }, &id, &n)
	rows := make([]readmodel.Row, len(all))
	for i, c := range all {
		rows[i] = readmodel.Row{Claim: c, Reach: reach[c.ID]}
	}
	return rows, err
}

// loadKnown loads those of the claims and sessions that a person may see.
func loadKnown(t *claims.Tx, p *review.Person, claims []review.ClaimID, sessions []review.SessionID) (k readmodel.Known, err error) {
	if k.Claims, err = t.ClaimsByID(claims); err == nil && len(sessions) > 0 {
		k.Sessions, err = t.Sessions(sessions)
	}
	maps.DeleteFunc(k.Claims, func(_ review.ClaimID, c *review.Claim) bool { return !t.Dir.MayRead(p, c) })
	maps.DeleteFunc(k.Sessions, func(_ review.SessionID, s *review.Session) bool { return !t.Dir.MaySeeSession(p, s.Person, s.Repo) })
	return k, err
}

// ClaimDetail returns all that the viewer may know of a claim.
func (s *Service) ClaimDetail(ctx context.Context, viewer review.PersonID, id review.ClaimID, q readmodel.ClaimDetailQuery) (*readmodel.ClaimDetail, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (*readmodel.ClaimDetail, error) {
		c, err := t.Readable(viewer, id)
		if err != nil {
			return nil, err
		}
		rows, err := withReach(t, c)
		if err != nil {
			return nil, err
		}
		p, d := t.Dir.Person(viewer), &readmodel.ClaimDetail{Row: rows[0]}
		d.History, err = paged(t, q.History, shortPage, claims.EventFields, `SELECT `+claims.EventColumns+` FROM events WHERE claim_id = ? AND kind <> ? ORDER BY seq DESC`, id, review.EventRelated)
		if err := review.FirstError(err, addConfirmations(t, d, q.Confirmations), addFeedback(t, d), addCheckRun(t, d), addImpact(t, p, d, q.Impact)); err != nil {
			return nil, err
		}
		if err := review.FirstError(addRelated(t, p, d), addFolded(t, p, d)); err != nil {
			return nil, err
		}
		if d.Correction, err = t.CorrectionOf(c); err != nil {
			return nil, err
		}
		claims, sessions := d.Mentions()
		d.Known, err = loadKnown(t, p, claims, sessions)
		reasons := t.Dir.MayReadReasons(p, c)
		if !reasons || !p.Governs(c.Team) && c.Owner != p.ID {
			d.HideOthersWork()
		}
		if !reasons {
			d.HideReasons(p.ID)
		}
		return d, err
	})
}

// addConfirmations lists the independent ones first, since they are what counts.
func addConfirmations(t *claims.Tx, d *readmodel.ClaimDetail, page int) error {
	seqs, err := paged(t, page, shortPage, func(seq *review.Seq) db.Args { return db.Args{seq} },
		`SELECT seq FROM confirmations WHERE claim_id = ? AND NOT refuted ORDER BY independent DESC, seq`, d.ID)
	if d.Confirmations.Number, d.Confirmations.More = seqs.Number, seqs.More; err != nil || len(seqs.Rows) == 0 {
		return err
	}
	rows, err := t.ConfirmationsWhere(`f.claim_id = ? AND f.seq IN (?)`, d.ID, seqs.Rows)
	if err != nil {
		return err
	}
	slices.SortFunc(rows, func(a, b review.Confirmation) int {
		return slices.Index(seqs.Rows, a.Seq) - slices.Index(seqs.Rows, b.Seq)
	})
	d.Confirmations.Rows = rows
	environments, err := db.List(t, func(f *review.Confirmation) db.Args { return db.Args{&f.Environment} },
		`SELECT s.environment FROM confirmations f JOIN sessions s ON s.id = f.session_id WHERE f.claim_id = ? AND NOT f.refuted`, d.ID)
	if d.Environment = review.SharedEnvironment(environments); err != nil || !d.AwaitsWitnesses() {
		return err
	}
	witnesses, err := t.Witnesses(d.ID)
	d.Witnesses = t.Dir.Witnesses(d.Claim, witnesses)
	return err
}

func addFeedback(t *claims.Tx, d *readmodel.ClaimDetail) error {
	d.Signals = map[review.Signal]int{}
	var signal review.Signal
	var n int
	err := t.Each(`SELECT signal, count(*) FROM feedback WHERE claim_id = ? GROUP BY signal`, db.Args{d.ID}, func() { d.Signals[signal] = n }, &signal, &n)
	if err != nil || d.Signals[review.SignalWrong]+d.Signals[review.SignalOutdated]+len(d.OpenReports()) == 0 {
		return err
	}
	d.Reports, err = db.List(t, func(r *readmodel.Report) db.Args {
		return db.Args{&r.Signal, &r.Person, &r.Session, &r.Note, db.JSON(&r.Evidence), &r.At}
	},
		`SELECT f.signal, s.person_id, s.id, f.note, f.evidence, f.at FROM feedback f JOIN sessions s ON s.id = f.session_id
		WHERE f.claim_id IN (?) AND f.signal IN ('wrong', 'outdated') ORDER BY f.seq DESC LIMIT 5`, d.ReportedAs())
	return err
}

func addImpact(t *claims.Tx, p *review.Person, d *readmodel.ClaimDetail, insist bool) error {
	if !slices.Contains(t.Dir.Actions(p, d.Claim, t.Now), review.ActionRevoke) {
		return nil
	}
	readers, err := lineage.CountReaders(t, d.ID, quickImpact+1)
	if least := max(d.Reach, readers); err != nil || least > quickImpact && !insist {
		d.Impact = readmodel.Impact{Sessions: least, Uncounted: true}
		return err
	}
	trace, err := lineage.Trace(t, d.Claim, 1)
	if err != nil {
		return err
	}
	d.Impact = readmodel.Impact{Sessions: len(trace.Sessions), Claims: len(trace.Claims)}
	_, err = t.One(`SELECT count(DISTINCT person_id) FROM sessions WHERE id IN (?)`, db.Args{trace.SessionIDs()}, &d.Impact.People)
	return err
}

// Dispute returns a conflict of which the viewer may read at least one side.
func (s *Service) Dispute(ctx context.Context, viewer review.PersonID, id review.ConflictID) (*readmodel.Dispute, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (*readmodel.Dispute, error) {
		x, err := t.Conflict(id)
		if err != nil {
			return nil, err
		}
		both, err := t.ClaimList([]review.ClaimID{x.A, x.B})
		if err != nil {
			return nil, err
		}
		sides, err := withReach(t, both...)
		p, d := t.Dir.Person(viewer), &readmodel.Dispute{Conflict: *x}
		for i := range sides {
			if d.Versions[i] = sides[i].Version; t.Dir.MayRead(p, sides[i].Claim) {
				d.Sides[i] = &sides[i]
			}
		}
		if d.Sides == [2]*readmodel.Row{} {
			return nil, claims.NoSuchConflict()
		}
		d.Outcomes = slices.DeleteFunc(slices.Clone(review.Resolutions), func(r review.Resolution) bool {
			return t.Dir.MayResolve(p, both[0], both[1], r) != nil
		})
		d.Grants = [2]review.Grant{t.Dir.GrantOf(p, both[0], both[1], t.Now), t.Dir.GrantOf(p, both[1], both[0], t.Now)}
		if err != nil || slices.Contains(d.Sides[:], nil) {
			return d, err
		}
		verdicts, err := verdictsOn(t, x.B)
		d.Verdict, d.Merge = verdicts[x.A], mergeable(t, p, both[0], both[1])
		return d, err
	})
}

package store

import (
	"context"
	"maps"
	"slices"

	"hearsay/review"
	"hearsay/review/desk"
)

const (
	// shortPage is the length of a list that shares its page with others.
	shortPage = 20
	// quickImpact is the widest first hop that a page follows without being asked.
	quickImpact = 200
)

// rowPage loads a page of claims with their reach.
func (t *tx) rowPage(ids desk.Page[review.ClaimID]) (desk.Page[desk.Row], error) {
	page := desk.Page[desk.Row]{Number: ids.Number, More: ids.More}
	claims, err := t.claimList(ids.Rows)
	if err == nil {
		page.Rows, err = t.withReach(claims...)
	}
	return page, err
}

func (t *tx) withReach(claims ...*review.Claim) ([]desk.Row, error) {
	reach := map[review.ClaimID]int{}
	var id review.ClaimID
	var n int
	err := t.each(`SELECT claim_id, sessions FROM reach WHERE claim_id IN (?)`, args{claimIDs(claims)}, func() { reach[id] = n }, &id, &n)
	rows := make([]desk.Row, len(claims))
	for i, c := range claims {
		rows[i] = desk.Row{Claim: c, Reach: reach[c.ID]}
	}
	return rows, err
}

// known loads those of the claims and sessions that a person may see.
func (t *tx) known(p *review.Person, claims []review.ClaimID, sessions []review.SessionID) (k desk.Known, err error) {
	if k.Claims, err = t.claims(claims); err == nil && len(sessions) > 0 {
		k.Sessions, err = t.sessions(sessions)
	}
	maps.DeleteFunc(k.Claims, func(_ review.ClaimID, c *review.Claim) bool { return !t.dir.MayRead(p, c) })
	maps.DeleteFunc(k.Sessions, func(_ review.SessionID, s *review.Session) bool { return !t.dir.MaySeeSession(p, s.Person, s.Repo) })
	return k, err
}

// Dossier returns all that the viewer may know of a claim.
func (s *Store) Dossier(ctx context.Context, viewer review.PersonID, id review.ClaimID, q desk.DossierQuery) (*desk.Dossier, error) {
	return view(ctx, s, func(t *tx) (*desk.Dossier, error) {
		c, err := t.readable(viewer, id)
		if err != nil {
			return nil, err
		}
		rows, err := t.withReach(c)
		if err != nil {
			return nil, err
		}
		p, d := t.dir.Person(viewer), &desk.Dossier{Row: rows[0]}
		d.History, err = paged(t, q.History, shortPage, eventFields, `SELECT `+eventColumns+` FROM events WHERE claim_id = ? ORDER BY seq DESC`, id)
		if err := review.FirstError(err, t.addConfirmations(d, q.Confirmations), t.addFeedback(d), t.addCheckup(d), t.addImpact(p, d, q.Impact)); err != nil {
			return nil, err
		}
		if d.Correction, err = t.correctionOf(c); err != nil {
			return nil, err
		}
		claims, sessions := d.Mentions()
		d.Known, err = t.known(p, claims, sessions)
		reasons := t.dir.MayReadReasons(p, c)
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
func (t *tx) addConfirmations(d *desk.Dossier, page int) error {
	seqs, err := paged(t, page, shortPage, func(seq *review.Seq) args { return args{seq} },
		`SELECT seq FROM confirmations WHERE claim_id = ? AND NOT refuted ORDER BY independent DESC, seq`, d.ID)
	if d.Confirmations.Number, d.Confirmations.More = seqs.Number, seqs.More; err != nil || len(seqs.Rows) == 0 {
		return err
	}
	rows, err := t.confirmationsWhere(`f.claim_id = ? AND f.seq IN (?)`, d.ID, seqs.Rows)
	if err != nil {
		return err
	}
	slices.SortFunc(rows, func(a, b review.Confirmation) int {
		return slices.Index(seqs.Rows, a.Seq) - slices.Index(seqs.Rows, b.Seq)
	})
	d.Confirmations.Rows = rows
	environments, err := list(t, func(f *review.Confirmation) args { return args{&f.Environment} },
		`SELECT s.environment FROM confirmations f JOIN sessions s ON s.id = f.session_id WHERE f.claim_id = ? AND NOT f.refuted`, d.ID)
	if d.Environment = review.SharedEnvironment(environments); err != nil || !d.AwaitsWitnesses() {
		return err
	}
	witnesses, err := t.witnesses(d.ID)
	d.Witnesses = t.dir.Witnesses(d.Claim, witnesses)
	return err
}

func (t *tx) addFeedback(d *desk.Dossier) error {
	d.Signals = map[review.Signal]int{}
	var signal review.Signal
	var n int
	err := t.each(`SELECT signal, count(*) FROM feedback WHERE claim_id = ? GROUP BY signal`, args{d.ID}, func() { d.Signals[signal] = n }, &signal, &n)
	if err != nil || d.Signals[review.SignalWrong]+d.Signals[review.SignalOutdated] == 0 {
		return err
	}
	d.Reports, err = list(t, func(r *desk.Report) args {
		return args{&r.Signal, &r.Person, &r.Session, &r.Note, asJSON(&r.Evidence), &r.At}
	},
		`SELECT f.signal, s.person_id, s.id, f.note, f.evidence, f.at FROM feedback f JOIN sessions s ON s.id = f.session_id
		WHERE f.claim_id = ? AND f.signal IN ('wrong', 'outdated') ORDER BY f.seq DESC LIMIT 5`, d.ID)
	return err
}

func (t *tx) addImpact(p *review.Person, d *desk.Dossier, insist bool) error {
	if !slices.Contains(t.dir.Actions(p, d.Claim, t.now), review.ActionRevoke) {
		return nil
	}
	var readers int
	_, err := t.one(`SELECT count(*) FROM (SELECT 1 FROM filings f JOIN visits v ON v.repo_id = f.repo_id AND v.seq > f.seq
		WHERE f.claim_id = ? LIMIT ?) AS later`, args{d.ID, quickImpact + 1}, &readers)
	if least := max(d.Reach, readers); err != nil || least > quickImpact && !insist {
		d.Impact = desk.Impact{Sessions: least, Uncounted: true}
		return err
	}
	trace, err := t.trace(d.Claim, 1)
	if err != nil {
		return err
	}
	d.Impact = desk.Impact{Sessions: len(trace.Sessions), Claims: len(trace.Claims)}
	_, err = t.one(`SELECT count(DISTINCT person_id) FROM sessions WHERE id IN (?)`, args{trace.SessionIDs()}, &d.Impact.People)
	return err
}

// Dispute returns a conflict of which the viewer may read at least one side.
func (s *Store) Dispute(ctx context.Context, viewer review.PersonID, id review.ConflictID) (*desk.Dispute, error) {
	return view(ctx, s, func(t *tx) (*desk.Dispute, error) {
		x, err := t.conflict(id)
		if err != nil {
			return nil, err
		}
		claims, err := t.claimList([]review.ClaimID{x.A, x.B})
		if err != nil {
			return nil, err
		}
		sides, err := t.withReach(claims...)
		p, d := t.dir.Person(viewer), &desk.Dispute{Conflict: *x}
		for i := range sides {
			if d.Versions[i] = sides[i].Version; t.dir.MayRead(p, sides[i].Claim) {
				d.Sides[i] = &sides[i]
			}
		}
		if d.Sides == [2]*desk.Row{} {
			return nil, noSuchConflict()
		}
		d.Outcomes = slices.DeleteFunc(slices.Clone(review.Resolutions), func(r review.Resolution) bool {
			return t.dir.MayResolve(p, claims[0], claims[1], r) != nil
		})
		d.Grants = [2]review.Grant{t.dir.GrantOf(p, claims[0], claims[1], t.now), t.dir.GrantOf(p, claims[1], claims[0], t.now)}
		return d, err
	})
}

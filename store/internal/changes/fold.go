package changes

import (
	"slices"

	"hearsay/review"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
	"hearsay/store/internal/lineage"
)

// fold makes a claim that has been marked as folded count as its successor: its
// write becomes a confirmation, and whoever met it has met the successor.
func (t *Tx) fold(c *review.Claim) error {
	into, err := t.Claim(c.Successor)
	if err != nil {
		return err
	}
	later, err := t.ConfirmationsWhere(`f.claim_id = ? AND f.independent AND f.seq > ?`, into.ID, c.Source.Seq)
	if err != nil {
		return err
	}
	// These judge independence by the log, so they come before the two are one family.
	written, err := t.confirmByFold(c, into)
	if err == nil && into.State.Refuted() {
		err = t.retractFolded(c, into)
	} else if err == nil {
		err = t.carryFolded(c, into)
	}
	if err == nil {
		err = t.setFamily(c, into.Family)
	}
	if err == nil {
		err = t.findEchoes(into, later)
	}
	if err == nil && !c.Fold.ByWriter {
		err = t.PairSubjects(c, into)
	}
	if err != nil {
		return err
	}
	return t.countFold(c, into, written)
}

// confirmByFold stores a claim's write as a confirmation, as of the moment of that write.
func (t *Tx) confirmByFold(c, into *review.Claim) (Confirmed, error) {
	if c.Source.Seq != c.Seq || c.Session == into.Session {
		return Confirmed{}, nil
	}
	path, err := lineage.Exposure(t.Tx, c.Source, into)
	if err == nil && path == nil && into.Source.Seq > c.Seq {
		// The later claim may be the echo, and the two then have one source.
		path, err = lineage.Exposure(t.Tx, into.Source, c)
	}
	if err == nil && path == nil {
		path, err = t.doubtFold(c, into)
	}
	if err != nil {
		return Confirmed{}, err
	}
	n, err := t.Affected(`INSERT INTO confirmations (claim_id, session_id, refuted, seq, at, token_id, independent, discounted_by, carried_by, path, evidence)
		VALUES (?, ?, ?, ?, ?, ?, ?, 0, 0, ?, ?) ON CONFLICT DO NOTHING`,
		into.ID, c.Session, into.State.Refuted(), c.Seq, c.CreatedAt, c.Token, path == nil, db.JSON(path), db.JSON(c.Evidence))
	return Confirmed{Independent: path == nil, Fresh: n > 0}, err
}

// doubtFold gives a path for a write that the log clears, but that is no witness all the same.
func (t *Tx) doubtFold(c, into *review.Claim) ([]review.Step, error) {
	var session review.Session
	var compared bool
	_, err := t.One(`SELECT `+claims.SessionColumns+`, EXISTS (SELECT 1 FROM offers WHERE claim_id = ? AND other_id = ? AND verdict = 'same') FROM sessions WHERE id = ?`,
		db.Args{c.ID, into.ID, c.Session}, append(claims.SessionFields(&session), &compared)...)
	if err != nil {
		return nil, err
	}
	doubt, err := t.Doubt(&session, c.Seq, c.Question(), into.Question())
	if doubt == "" && c.Fold.ByWriter && !compared {
		doubt = review.ViaFold
	}
	if doubt == "" {
		return nil, err
	}
	return []review.Step{{Via: doubt, Session: c.Session, Claim: into.ID}}, err
}

// carryFolded gives the successor a folded claim's confirmations and its count
// in the breaker. On a writer's word alone they are echoes: the witnesses
// never saw the successor, and one agent could otherwise collect them for any claim.
func (t *Tx) carryFolded(c, into *review.Claim) error {
	if err := t.carryConfirmations(c, into, c.Seq); err != nil {
		return err
	}
	carried, err := t.ConfirmationsWhere(`f.claim_id = ? AND f.independent AND f.carried_by = ?`, into.ID, c.Seq)
	for i := 0; err == nil && c.Fold.ByWriter && i < len(carried); i++ {
		err = t.markEcho(carried[i], []review.Step{{Via: review.ViaFold, Session: carried[i].Session, Claim: into.ID}})
	}
	if err != nil {
		return err
	}
	return t.Exec(`INSERT INTO spread (line_id, session_id, repo_id, at) SELECT CAST(? AS TEXT), session_id, repo_id, at FROM spread
		WHERE line_id = ? AND session_id NOT IN (SELECT id FROM sessions WHERE person_id = ?) ON CONFLICT DO NOTHING`, into.BreakerKey, c.BreakerKey, into.Author)
}

// retractFolded tells those who were given a claim that it says what was refuted.
func (t *Tx) retractFolded(c, refuted *review.Claim) error {
	impact, err := t.impactOf(c)
	if err != nil {
		return err
	}
	for _, suspect := range impact.Suspects {
		if suspect.ID == refuted.Successor {
			continue
		}
		if err := t.flag(suspect.ID, review.Flag{Name: review.Suspect, Cause: refuted.ID}); err != nil {
			return err
		}
	}
	// A writer who matched the two reads of the refutation in the answer.
	holders, err := db.Column[review.SessionID](t, `SELECT id FROM sessions WHERE id IN (?) AND NOT (id = ? AND ?) AND NOT blind ORDER BY id`,
		impact.trace.Holders(), c.Session, c.Fold.ByWriter)
	if err != nil {
		return err
	}
	return t.Notify(holders, refuted.ID, review.NoticeRetraction)
}

// countFold applies to the successor what follows from any restatement.
func (t *Tx) countFold(c, into *review.Claim, written Confirmed) error {
	if into.State.Refuted() {
		// A reviewer who merges has reconsidered already.
		written.Independent = written.Independent && c.Fold.ByWriter
		return t.Restate(into.ID, c, written)
	}
	if err := t.Restate(into.ID, c, Confirmed{}); err != nil {
		return err
	}
	event := review.Event{Kind: review.EventMerged, Actor: c.Author, Session: c.Session, Other: c.ID}
	if c.LendsCuesAtOnce(into) && len(c.CuesToLend()) > 0 {
		if err := t.Amend(into.ID, review.Event{Kind: review.EventCuesChanged, Other: c.ID}, func(s *review.Standing) { s.Borrow(c.ID) }); err != nil {
			return err
		}
	}
	if err := t.Recount(into.ID, event); err != nil {
		return err
	}
	into, err := t.Claim(into.ID)
	if err != nil || !into.UnderBreaker() || into.Has(review.Held) {
		return err
	}
	return t.HoldIfTripped(into)
}

// unfold takes back what a fold gave. c is the claim as it was while folded.
func (t *Tx) unfold(c *review.Claim) error {
	if err := t.setFamily(c, c.Fold.Family); err != nil {
		return err
	}
	if err := t.UnpairSubjects(c.ID, c.Successor); err != nil {
		return err
	}
	return t.EachSuccessor(c, func(into *review.Claim) error {
		err := t.Exec(`DELETE FROM confirmations WHERE claim_id = ? AND (seq = ? OR seq IN (SELECT seq FROM confirmations WHERE claim_id = ?))`, into.ID, c.Seq, c.ID)
		if err == nil {
			err = t.Amend(into.ID, review.Event{Kind: review.EventCuesChanged, Other: c.ID}, func(s *review.Standing) { s.Unborrow(c.ID) })
		}
		if err == nil && into.State.Refuted() {
			err = t.excuseOthers(into.ID)
		}
		if err != nil {
			return err
		}
		return t.Recount(into.ID, review.Event{Kind: review.EventRecounted, Other: c.ID})
	})
}

// excuseOthers stops counting as misled the sessions that had a refuted claim only in words that no longer count as it.
func (t *Tx) excuseOthers(id review.ClaimID) error {
	refuted, err := t.Claim(id)
	if err != nil {
		return err
	}
	trace, err := lineage.FirstHop(t.Tx, refuted)
	if err != nil {
		return err
	}
	return t.Exec(`UPDATE notices SET warning = TRUE, pending = FALSE WHERE claim_id = ? AND kind = 'retraction' AND session_id NOT IN (?)`, id, trace.Holders())
}

// EachSuccessor goes through what a claim was folded into, and that claim's later wordings.
func (t *Tx) EachSuccessor(c *review.Claim, fn func(*review.Claim) error) error {
	var seen []review.ClaimID
	for id := c.Successor; id != "" && id != c.ID && !slices.Contains(seen, id); {
		next, err := t.Claim(id)
		if err == nil {
			err = fn(next)
		}
		if err != nil || next.State != review.Superseded {
			return err
		}
		seen, id = append(seen, id), next.Successor
	}
	return nil
}

// EarlierWordings lists a claim with those of its family that led to it.
func (t *Tx) EarlierWordings(id review.ClaimID) ([]*review.Claim, error) {
	ids, err := db.Column[review.ClaimID](t, `SELECT id FROM claims WHERE family_id = (SELECT family_id FROM claims WHERE id = ?) AND id <> ?`, id, id)
	if err != nil {
		return nil, err
	}
	family, err := t.ClaimList(append([]review.ClaimID{id}, ids...))
	if err != nil {
		return nil, err
	}
	found := family[:1:1]
	for i := 0; i < len(found); i++ {
		for _, c := range family[1:] {
			if c.Successor == found[i].ID && c.State == review.Superseded || c.Replacement == found[i].ID && !slices.Contains(found, c) {
				found = append(found, c)
			}
		}
	}
	return found, nil
}

func (t *Tx) setFamily(c *review.Claim, family review.ClaimID) error {
	wordings, err := t.EarlierWordings(c.ID)
	for i := 0; err == nil && i < len(wordings); i++ {
		moved := *wordings[i]
		moved.Family = family
		err = t.Save(wordings[i], &moved, review.Event{Kind: review.EventRelated})
	}
	return err
}

// BorrowCues brings a claim's borrowed cues in line with its lenders.
func (t *Tx) BorrowCues(id review.ClaimID) error {
	c, err := t.Claim(id)
	if err != nil || c.Erased {
		return err
	}
	lenders, err := t.ClaimList(c.Lenders)
	if err != nil {
		return err
	}
	next := *c
	if next.BorrowedCues = review.BorrowedFrom(lenders); slices.Equal(next.BorrowedCues, c.BorrowedCues) {
		return nil
	}
	if err := t.Exec(`UPDATE claims SET notes = ? WHERE id = ?`, db.JSON(next.Notes), id); err != nil {
		return err
	}
	return t.Save(c, &next, review.Event{Kind: review.EventRelated})
}

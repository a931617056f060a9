package store

import (
	"context"

	"hearsay/review"
	"hearsay/review/brief"
	"hearsay/review/writing"
	"hearsay/store/internal/db"
)

// Feedback is a session's report on a claim.
type Feedback struct {
	Call
	Claim    review.ClaimID
	Signal   review.Signal
	Note     string
	Evidence []review.Evidence
}

// Feedback records a report. Wrong and outdated queue the claim, except that an
// author's wrong withdraws their candidate. A confirmation by id is always an echo.
func (s *Store) Feedback(ctx context.Context, f Feedback) (Written, error) {
	err := review.FirstError(f.mayWrite(), f.clean(), review.OneOf("signal", f.Signal, review.Signals),
		review.CleanField("note", &f.Note, review.MaxTextChars), review.CleanEvidence(&f.Evidence))
	if err != nil {
		return Written{}, err
	}
	return respond(ctx, s, f.Call, review.ChannelFeedback, func(resp *response) (Written, error) {
		c, err := resp.load(f.Claim)
		if err != nil {
			return Written{}, err
		}
		if !resp.t.Dir.MayName(resp.reader, c, resp.history[c.ID]) {
			return Written{}, review.NoSuchClaim(f.Claim)
		}
		if c, err = resp.t.Unfolded(c); err != nil {
			return Written{}, err
		}
		if resp.session.PrivateOnly && !c.Private() {
			return Written{}, review.Refuse(review.Forbidden, "This session is private-only, and feedback on a shared claim is not private.").
				Try("Write what you found as a claim, which its person can then share.")
		}
		if f.Signal == review.SignalConfirm {
			return resp.confirmByID(c, f.Evidence)
		}
		if resp.t.Dir.Withdraws(resp.reader.Person, c, f.Signal) {
			// A reviewer's decision on it may be made and not yet recorded.
			if c, err = resp.t.current(c.ID); err != nil {
				return Written{}, err
			}
		}
		if err := resp.report(c, f); err != nil {
			return Written{}, err
		}
		out, err := resp.written(Receipt{Outcome: review.OutcomeRecorded, ID: c.ID})
		if resp.t.Dir.Withdraws(resp.reader.Person, c, f.Signal) {
			out.Context += brief.Withdrawn
		}
		return out, err
	})
}

func (resp *response) confirmByID(c *review.Claim, evidence []review.Evidence) (Written, error) {
	c, err := resp.t.LatestWording(c)
	if err == nil {
		err = resp.loadHistory(c)
	}
	if err != nil {
		return Written{}, err
	}
	if c.State == review.Superseded || c.Erased {
		return resp.refuse([]review.Premise{{Claim: c}})
	}
	draft := &review.Claim{Author: resp.reader.Person.ID, Session: resp.session.ID, Outsider: !resp.t.Dir.Belongs(resp.reader.Person, c)}
	draft.Evidence = evidence
	receipt, err := resp.agree(c.ID, draft, review.ViaID)
	if err != nil {
		return Written{}, err
	}
	return resp.written(receipt)
}

func (resp *response) report(c *review.Claim, f Feedback) error {
	t := resp.t
	if c.Erased {
		return nil
	}
	err := t.Exec(`INSERT INTO feedback (claim_id, session_id, signal, seq, at, note, evidence) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (claim_id, session_id, signal) DO UPDATE SET seq = excluded.seq, at = excluded.at, note = excluded.note, evidence = excluded.evidence`,
		c.ID, resp.session.ID, f.Signal, t.Next(), t.Now, f.Note, db.JSON(f.Evidence))
	if err != nil || !c.State.Live() || f.Signal != review.SignalWrong && f.Signal != review.SignalOutdated {
		return err
	}
	event := review.Event{Kind: review.EventAsked, Actor: resp.reader.Person.ID, Session: resp.session.ID}
	if t.Dir.Withdraws(resp.reader.Person, c, f.Signal) && !t.Dir.HasLeft(resp.reader.Person, c) {
		event.Kind, event.Note = review.EventRetracted, f.Note
		return t.Amend(c.ID, event, func(s *review.Standing) { s.End(review.Rejected, "") })
	}
	return t.Amend(c.ID, event, func(s *review.Standing) { s.Ask(review.Ask{Kind: review.AskKind(f.Signal)}) })
}

// loadReports loads the latest report on each claim that has an open one. A
// rewording keeps the reports on its earlier words, and so does a successor that repeats them.
func (resp *response) loadReports(claims []*review.Claim) error {
	for _, c := range claims {
		if c == nil || len(c.OpenReports()) == 0 {
			continue
		}
		var r review.Report
		found, err := resp.t.One(`SELECT f.signal, s.person_id, s.repo_id, f.note, f.at FROM claims c CROSS JOIN feedback f CROSS JOIN sessions s
			WHERE c.family_id IN (SELECT family_id FROM claims WHERE id IN (?)) AND f.claim_id = c.id AND f.signal IN (?) AND s.id = f.session_id ORDER BY f.seq DESC LIMIT 1`,
			db.Args{c.ReportedAs(), c.OpenReports()}, &r.Signal, &r.Person, &r.Repo, &r.Note, &r.At)
		if err != nil {
			return err
		}
		if !found {
			continue
		}
		if !resp.t.Dir.SharesNote(resp.reader, r) || resp.approvedOnly(c) {
			r.Note = ""
		}
		if resp.reports == nil {
			resp.reports = map[review.ClaimID]review.Report{}
		}
		resp.reports[c.ID] = r
	}
	return nil
}

// inheritEarlierReports looks behind the claim that c replaces, as far as a reviewer's
// last decision, so that going back to reported words brings their report back.
func (t *tx) inheritEarlierReports(c, old *review.Claim) error {
	const deepest = 10
	for n := 0; n < deepest && old.Supersedes != "" && !old.Reviewed; n++ {
		earlier, err := t.Claim(old.Supersedes)
		if err != nil || earlier.Successor != old.ID {
			return err
		}
		if old = earlier; len(old.OpenReports()) > 0 {
			writing.InheritReports(c, t.Neighbour(c, old))
		}
	}
	return nil
}

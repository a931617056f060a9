package store

import (
	"context"

	"hearsay/review"
	"hearsay/review/brief"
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
	return enter(ctx, s, f.Call, review.ChannelFeedback, func(o *door) (Written, error) {
		c, err := o.load(f.Claim)
		if err != nil {
			return Written{}, err
		}
		if !o.t.dir.MayName(o.reader, c, o.history[c.ID]) {
			return Written{}, review.NoSuchClaim(f.Claim)
		}
		if f.Signal == review.SignalConfirm {
			return o.confirmByID(c, f.Evidence)
		}
		if o.t.dir.Withdraws(o.reader.Person, c, f.Signal) {
			// A reviewer's decision on it may be made and not yet recorded.
			if c, err = o.t.current(c.ID); err != nil {
				return Written{}, err
			}
		}
		if err := o.report(c, f); err != nil {
			return Written{}, err
		}
		out, err := o.written(Receipt{Outcome: review.OutcomeRecorded, ID: c.ID})
		if o.t.dir.Withdraws(o.reader.Person, c, f.Signal) {
			out.Context += brief.Withdrawn
		}
		return out, err
	})
}

func (o *door) confirmByID(c *review.Claim, evidence []review.Evidence) (Written, error) {
	c, err := o.t.latestWording(c)
	if err == nil {
		err = o.study(c)
	}
	if err != nil {
		return Written{}, err
	}
	if c.State == review.Superseded || c.Erased {
		return o.refuse([]review.Premise{{Claim: c}})
	}
	draft := &review.Claim{Author: o.reader.Person.ID, Session: o.session.ID, Outsider: !o.t.dir.Belongs(o.reader.Person, c)}
	draft.Evidence = evidence
	receipt, err := o.agree(c.ID, draft, review.ViaID)
	if err != nil {
		return Written{}, err
	}
	return o.written(receipt)
}

func (o *door) report(c *review.Claim, f Feedback) error {
	t := o.t
	if c.Erased {
		return nil
	}
	err := t.exec(`INSERT INTO feedback (claim_id, session_id, signal, seq, at, note, evidence) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (claim_id, session_id, signal) DO UPDATE SET seq = excluded.seq, at = excluded.at, note = excluded.note, evidence = excluded.evidence`,
		c.ID, o.session.ID, f.Signal, t.next(), t.now, f.Note, asJSON(f.Evidence))
	if err != nil || !c.State.Live() || f.Signal != review.SignalWrong && f.Signal != review.SignalOutdated {
		return err
	}
	event := review.Event{Kind: review.EventAsked, Actor: o.reader.Person.ID, Session: o.session.ID}
	if t.dir.Withdraws(o.reader.Person, c, f.Signal) && !t.dir.HasLeft(o.reader.Person, c) {
		event.Kind, event.Note = review.EventRetracted, f.Note
		return t.amend(c.ID, event, func(s *review.Standing) { s.End(review.Rejected, "") })
	}
	return t.amend(c.ID, event, func(s *review.Standing) { s.Ask(review.Ask{Kind: review.AskKind(f.Signal)}) })
}

// studyReports loads the latest report on each claim that has an open one. A
// rewording keeps the reports on its earlier words.
func (o *door) studyReports(claims []*review.Claim) error {
	for _, c := range claims {
		if c == nil || len(c.OpenReports()) == 0 {
			continue
		}
		var r review.Report
		found, err := o.t.one(`SELECT f.signal, s.person_id, s.repo_id, f.note, f.at FROM claims c CROSS JOIN feedback f CROSS JOIN sessions s
			WHERE c.family_id = ? AND f.claim_id = c.id AND f.signal IN (?) AND s.id = f.session_id ORDER BY f.seq DESC LIMIT 1`,
			args{c.Family, c.OpenReports()}, &r.Signal, &r.Person, &r.Repo, &r.Note, &r.At)
		if err != nil {
			return err
		}
		if !found {
			continue
		}
		if !o.t.dir.SharesNote(o.reader, r) || o.approvedOnly(c) {
			r.Note = ""
		}
		if o.reports == nil {
			o.reports = map[review.ClaimID]review.Report{}
		}
		o.reports[c.ID] = r
	}
	return nil
}

package report

import (
	"context"
	"time"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// drawnNodes is how many sessions, and how many claims, a trace's picture holds.
const drawnNodes = 60

// TracePage returns a claim's trace for its page.
func (s *Service) TracePage(ctx context.Context, viewer review.PersonID, id review.ClaimID, sessionPage, claimPage int) (readmodel.TracePage, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (readmodel.TracePage, error) {
		traced, err := s.loadTrace(t, viewer, id)
		if err != nil {
			return readmodel.TracePage{}, err
		}
		out := readmodel.TracePage{
			Claim: traced.Claim, HiddenSessions: traced.HiddenSessions, HiddenClaims: traced.HiddenClaims,
			SessionCount: len(traced.Sessions) + traced.HiddenSessions, ClaimCount: len(traced.Claims) + traced.HiddenClaims,
		}
		sessions, people := make([]readmodel.Exposed, len(traced.Sessions)), map[review.PersonID]bool{}
		for i, s := range traced.Sessions {
			sessions[i].Reached, people[s.Person], out.Hops = s.Reached, true, max(out.Hops, s.Hops)
		}
		claims := make([]readmodel.Descendant, len(traced.Claims))
		for i, c := range traced.Claims {
			claims[i].Derived = c
		}
		out.PeopleCount, out.Sessions, out.Claims = len(people), readmodel.Cut(sessions, sessionPage), readmodel.Cut(claims, claimPage)
		out.Drawn = readmodel.Drawing{Sessions: sessions[:min(len(sessions), drawnNodes)], Claims: claims[:min(len(claims), drawnNodes)]}
		return out, review.FirstError(
			describeExposed(t, out.Claim, out.Sessions.Rows), describeExposed(t, out.Claim, out.Drawn.Sessions),
			describeDescendants(t, out.Claims.Rows), describeDescendants(t, out.Drawn.Claims))
	})
}

// describeExposed fills in each session, its commits, when and how it was
// exposed, and how far the claim's retraction has got with it.
func describeExposed(t *claims.Tx, c *review.Claim, exposed []readmodel.Exposed) error {
	ids, seqs := make([]review.SessionID, len(exposed)), make([]review.Seq, len(exposed))
	for i, e := range exposed {
		ids[i], seqs[i] = e.Session, e.Seq
	}
	sessions, errSessions := t.Sessions(ids)
	commits, errCommits := t.Commits(ids)
	statuses, errStatuses := noticeStatuses(t, c, ids)
	type moment struct {
		at      time.Time
		channel review.Channel
	}
	moments := map[review.Seq]moment{}
	var seq review.Seq
	var m moment
	err := t.Each(`SELECT seq, at, channel FROM responses WHERE seq IN (?) UNION ALL SELECT seq, created_at, '' FROM claims WHERE seq IN (?)
		UNION ALL SELECT seq, at, '' FROM confirmations WHERE claim_id = ? AND seq IN (?)`,
		db.Args{seqs, seqs, c.ID, seqs}, func() { moments[seq] = m }, &seq, &m.at, &m.channel)
	if err := review.FirstError(errSessions, errCommits, errStatuses, err); err != nil {
		return err
	}
	for i := range exposed {
		e := &exposed[i]
		e.Who, e.Commits, e.NoticeStatus = sessions[e.Session], commits[e.Session], statuses[e.Session]
		// Exposure that was inherited, or came from a file, dates from the start.
		if e.At, e.Channel = moments[e.Seq].at, moments[e.Seq].channel; e.At.IsZero() {
			e.At = e.Who.StartedAt
		}
	}
	return nil
}

func noticeStatuses(t *claims.Tx, c *review.Claim, sessions []review.SessionID) (map[review.SessionID]readmodel.NoticeStatus, error) {
	statuses := map[review.SessionID]readmodel.NoticeStatus{}
	if !c.State.Refuted() {
		return statuses, nil
	}
	var session review.SessionID
	var shown, acked bool
	err := t.Each(`SELECT session_id, shown > 0, acked FROM notices WHERE session_id IN (?) AND claim_id = ? AND kind = 'retraction' ORDER BY seq`,
		db.Args{sessions, c.ID}, func() {
			switch {
			case acked:
				statuses[session] = readmodel.Acknowledged
			case shown:
				statuses[session] = readmodel.Delivered
			default:
				statuses[session] = readmodel.Pending
			}
		}, &session, &shown, &acked)
	return statuses, err
}

func describeDescendants(t *claims.Tx, descendants []readmodel.Descendant) error {
	ids := make([]review.ClaimID, len(descendants))
	for i, d := range descendants {
		ids[i] = d.Claim
	}
	claims, err := t.ClaimsByID(ids)
	for i := range descendants {
		descendants[i].What = claims[ids[i]]
	}
	return err
}

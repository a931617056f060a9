package store

import (
	"hearsay/review"
	"hearsay/review/brief"
	"hearsay/store/internal/db"
)

// offer picks the related claims that a new claim's writer is asked about: the
// most alike of those that its session may be given, or warned of.
func (resp *response) offer(id review.ClaimID, related []*review.Claim) (offered []review.ClaimID, err error) {
	t := resp.t
	var rows []db.Args
	for _, found := range related {
		other, err := resp.load(found.ID)
		if err != nil {
			return nil, err
		}
		if len(offered) < review.MaxOffers && resp.mayOffer(other) {
			offered, rows = append(offered, other.ID), append(rows, db.Args{id, other.ID, resp.session.ID, t.Next(), ""})
		}
	}
	return offered, t.Insert("offers (claim_id, other_id, session_id, seq, verdict)", rows, "")
}

func (resp *response) mayOffer(c *review.Claim) bool {
	admission := resp.admit(c)
	return admission == review.Admitted || admission == review.Ended && c.State.Refuted()
}

// showOffers words the related claims and the question about them. They are
// logged like any delivery, but do not count toward the breaker.
func (resp *response) showOffers(id review.ClaimID, offered []review.ClaimID) (related []Shown, text string, err error) {
	var ids []review.ClaimID
	for _, otherID := range offered {
		other, err := resp.load(otherID)
		if err != nil {
			return nil, "", err
		}
		if !resp.mayOffer(other) {
			continue
		}
		shown, err := resp.showAlone(other)
		if err != nil {
			return nil, "", err
		}
		words, err := resp.wordOffer(shown)
		if err != nil {
			return nil, "", err
		}
		related, ids, text = append(related, shown), append(ids, other.ID), text+words
	}
	if resp.offered = ids; len(ids) == 0 {
		return nil, "", nil
	}
	return related, brief.OfferLead + text + brief.AskVerdicts(id, ids), nil
}

func (resp *response) wordOffer(shown Shown) (string, error) {
	c := shown.Claim
	if !c.State.Refuted() {
		return resp.page().Claim(c, shown.Flags, nil), nil
	}
	cause, err := resp.t.CauseOf(c)
	if err != nil {
		return "", err
	}
	if !resp.t.Dir.MayReadReasons(resp.reader.Person, c) {
		cause.Note = ""
	}
	return brief.Refuted(c, cause.Note), resp.markTold(c.ID, review.NoticeRetraction)
}

// repeatOffers words again the questions that a session has left open about its
// newest claims. It names only ids, since the session was shown the claims.
func (resp *response) repeatOffers() (text string, err error) {
	const most = 3
	offers, err := resp.t.OffersWhere(`session_id = ? AND verdict = '' AND EXISTS (SELECT 1 FROM claims c WHERE c.id = claim_id AND c.state = 'candidate')
		AND NOT EXISTS (SELECT 1 FROM offers o WHERE o.claim_id = offers.claim_id AND o.verdict <> '') ORDER BY seq DESC`, resp.session.ID)
	var ids []review.ClaimID
	related := map[review.ClaimID][]review.ClaimID{}
	for _, o := range offers {
		if related[o.Claim] = append(related[o.Claim], o.Other); len(related[o.Claim]) == 1 {
			ids = append(ids, o.Claim)
		}
	}
	for _, id := range ids[:min(len(ids), most)] {
		text += brief.RepeatOffer(id, related[id])
	}
	return text, err
}

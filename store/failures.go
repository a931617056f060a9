package store

import (
	"context"
	"slices"
	"strconv"

	"hearsay/review"
	"hearsay/review/deadend"
	"hearsay/review/failure"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/failures"
)

// failureCandidates is how many of the index's best hits are compared with an error.
const failureCandidates = 30

// Failed is what became of a failure's error lines.
type Failed struct {
	// ID is empty if the failure was not counted.
	ID string
	// Explained is set if the session has a claim for the error, from now or from earlier.
	Explained bool
}

// failed answers a command's error lines with the claims that are about them, and counts the failure.
func (s *Store) failed(ctx context.Context, r Recall, q recallQuery) (Recalled, error) {
	lines := failure.Lines(r.Query)
	parsed := failure.Parse(lines)
	if err := s.data.CatchUp(ctx, r.Caller.ClaimsSeq); err != nil {
		return Recalled{}, err
	}
	found, err := view(ctx, s, func(t *tx) ([]*review.Claim, error) {
		found, _, err := t.Lessons(r.Command, lines, q.Partitions, failureCandidates)
		return found, err
	})
	if err != nil {
		return Recalled{}, err
	}
	return respond(ctx, s, r.Call, review.Channel(r.Trigger), func(resp *response) (Recalled, error) {
		resp.query = lines
		if err := resp.recordRecoveries(r.Recovered); err != nil {
			return Recalled{}, err
		}
		known, err := resp.t.RepeatedError(resp.reader.Repo, parsed.Signature)
		if err != nil {
			return Recalled{}, err
		}
		hits, err := resp.t.withLinks(known, claims.IDs(found))
		if err != nil {
			return Recalled{}, err
		}
		p := picker{response: resp, Picker: review.Picker{Limit: r.Limit}, push: true, text: contextBuffer{budget: r.MaxBytes}}
		notices, err := resp.sendNotices(&p.text)
		if err == nil && !resp.reader.Blind {
			err = p.consider(hits)
		}
		if err != nil {
			return Recalled{}, err
		}
		lesson, err := p.lessonAmong(hits)
		out := Recalled{Answer: Answer{Directory: resp.t.Dir, Context: p.text.String(), Notices: notices}, Claims: p.claims, Failure: &Failed{Explained: lesson != ""}}
		// An outsider's errors say nothing of the repository, and must not learn what its members saw.
		if err == nil && parsed.Signature != "" && !resp.session.Unattributed && resp.t.Dir.Repo(resp.reader.Repo).Has(resp.reader.Person) {
			f := deadend.Failure{Session: resp.session.ID, Person: resp.session.Person, Repo: resp.reader.Repo, Signature: parsed.Signature, Lesson: lesson}
			err = failures.Record(resp.t.Rows(), &f, parsed.Lines, known)
			out.Failure.ID = strconv.FormatInt(int64(f.ID), 10)
		}
		return out, err
	})
}

// withLinks puts the claims that an owner attached to a dead end first, and drops those that one detached.
func (t *tx) withLinks(e *deadend.RepeatedError, found []review.ClaimID) ([]review.ClaimID, error) {
	if e == nil {
		return found, nil
	}
	links, err := t.Links(e.ID)
	var hits []review.ClaimID
	for _, id := range slices.Concat(links[deadend.LinkAttached], found) {
		if !slices.Contains(hits, id) && !slices.Contains(links[deadend.LinkDetached], id) {
			hits = append(hits, id)
		}
	}
	return hits, err
}

// lessonAmong returns the first of the hits that the agent now has, or "".
func (p *picker) lessonAmong(hits []review.ClaimID) (review.ClaimID, error) {
	if p.reader.Blind {
		return "", nil
	}
	found, err := p.t.ClaimList(hits)
	for _, c := range found {
		if p.listed(c.ID) || p.admit(c) == review.Admitted && p.repeated(c) {
			return c.ID, err
		}
	}
	return "", err
}

func (resp *response) recordRecoveries(all []deadend.Recovered) (err error) {
	for i := 0; err == nil && i < len(all); i++ {
		err = failures.Recover(resp.t.Rows(), resp.session.ID, all[i])
	}
	return err
}

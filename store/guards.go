package store

import (
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/search"
	"hearsay/review/shell"
	"hearsay/store/internal/db"
)

// guard answers whether a claim stops a command. Each claim stops a session once.
// The command is logged either way, so that a later guard can be replayed over it.
func (s *Store) guard(ctx context.Context, r Recall, q recallQuery) (Recalled, error) {
	line, _ := shell.Parse(r.Query) // A line that does not parse has no command to match.
	ids, err := s.data.Search(ctx, r.Caller.ClaimsSeq, search.Query{Partitions: q.guards})
	if err != nil {
		return Recalled{}, err
	}
	guarding, err := s.data.Preload(ctx, ids, r.Caller.ClaimsSeq)
	if err != nil {
		return Recalled{}, err
	}
	return respond(ctx, s, r.Call, review.Channel(r.Trigger), func(resp *response) (Recalled, error) {
		resp.t.Adopt(guarding)
		resp.query = r.Query
		p := picker{response: resp, push: true, text: contextBuffer{budget: r.MaxBytes}}
		found, err := resp.t.ClaimList(ids)
		if err != nil {
			return Recalled{}, err
		}
		// A call without a session could not be let through the second time.
		found = slices.DeleteFunc(found, func(c *review.Claim) bool { return !c.Stops(line) || resp.reader.Blind || resp.session.Unattributed })
		err = resp.loadHistory(found...)
		for i := 0; err == nil && i < len(found); i++ {
			if resp.admit(found[i]) == review.Admitted {
				err = p.stop(found[i])
			}
		}
		return Recalled{Answer: Answer{Directory: resp.t.Dir, Context: p.text.String()}, Claims: p.claims, Stop: len(p.claims) > 0}, err
	})
}

// stop gives a claim as the reason to refuse a command, or notes that the session insists.
func (p *picker) stop(c *review.Claim) error {
	key := db.Args{c.Family, p.session.ID}
	stopped, err := p.t.Affected(`UPDATE guard_stops SET insisted = TRUE WHERE family_id = ? AND session_id = ?`, key...)
	if err != nil || stopped > 0 {
		return err
	}
	// A claim that does not fit beside the others still counts, or the same command would be refused again.
	if !p.listed(c.ID) {
		if _, err := p.give(c); err != nil || len(p.claims) == 0 {
			return err
		}
	}
	return p.t.Exec(`INSERT INTO guard_stops (family_id, session_id, repo_id, at, insisted) VALUES (?, ?, ?, ?, FALSE)`, append(key, p.reader.Repo, p.t.Now)...)
}

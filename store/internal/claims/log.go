package claims

import (
	"hearsay/review"
	"hearsay/store/internal/db"
)

// PendingLog holds the log rows of a batch's recalls, so that one statement can
// write those of many. Anything that may read the log writes them out first.
type PendingLog struct {
	Responses, Deliveries, Withheld []db.Args
	Sessions                        map[review.SessionID]bool
	Gained                          Gains
	// Delivered counts all of the transaction's deliveries.
	Delivered int
}

// FlushLog writes the pending log.
func (t *Tx) FlushLog() error {
	if len(t.Log.Responses) == 0 {
		return nil
	}
	err := t.Insert("responses (seq, session_id, repo_id, channel, at, query, files)", t.Log.Responses, "")
	if err == nil {
		err = t.Insert("deliveries (session_id, claim_id, seq, is_first, live, doubtful, subagent)", t.Log.Deliveries, "")
	}
	if err == nil {
		err = t.Insert("withheld (claim_id, session_id, cause, at)", t.Log.Withheld, "ON CONFLICT DO NOTHING")
	}
	t.Log.Responses, t.Log.Deliveries, t.Log.Withheld = nil, nil, nil
	clear(t.Log.Sessions)
	return err
}

// Why a match was kept back.
const (
	ByBreaker = "breaker"
	ByBudget  = "budget"
	// ByPins is a pinned claim for which the start of a session had no room.
	ByPins = "pins"
)

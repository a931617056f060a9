package claims

import (
	"maps"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/store/internal/db"
)

// Under load, reach is counted up every five seconds, which costs a fraction of
// doing it for each recall. A server with time to spare counts at once. The
// breaker does not use these counts, and stays exact.
const (
	tallyEvery = 5 * time.Second
	tallyIdle  = 50 * time.Millisecond
	// busyBatch is the number of writes in a batch from which a server is busy.
	busyBatch = 4
)

// Gains holds the claims that were given, and the sessions that each gained.
type Gains map[review.ClaimID]int

// tally adds this transaction's gains and all those put off to reach, or puts
// them off too, on disk, for any server to add.
func (t *Tx) tally(putOff bool) error {
	if putOff {
		if len(t.Log.Gained) == 0 {
			return nil
		}
		return t.Exec(`INSERT INTO tallies (seq, gains) VALUES (?, ?)`, t.Next(), db.JSON(t.Log.Gained))
	}
	owed, err := db.List(t, func(g *Gains) db.Args { return db.Args{db.JSON(g)} }, `SELECT gains FROM tallies`)
	if err == nil && len(owed) > 0 {
		err = t.Exec(`DELETE FROM tallies`)
	}
	if err != nil {
		return err
	}
	total := Gains{}
	for _, g := range append(owed, t.Log.Gained) {
		for id, n := range g {
			total[id] += n
		}
	}
	byGain := map[int][]review.ClaimID{}
	var risen []review.ClaimID
	for _, id := range slices.Sorted(maps.Keys(total)) {
		if byGain[total[id]] = append(byGain[total[id]], id); total[id] > 0 {
			risen = append(risen, id)
		}
	}
	for n, ids := range byGain {
		// Only expiry reads the date, and it counts in days.
		err := t.Exec(t.UpdateVerb()+`reach SET sessions = sessions + ?, given_at = ? WHERE claim_id IN (?) AND (? OR given_at < ?)`,
			n, t.Now, ids, n > 0, t.Now.Add(-time.Hour))
		if err != nil {
			return err
		}
	}
	return t.rerank(risen)
}

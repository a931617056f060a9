package claims

import (
	"time"

	"hearsay/review"
	"hearsay/store/internal/db"
)

// requeue files a saved claim under its queue item, and keeps queue_items in
// step. Each step is one index lookup, however many lines a file has.
func (t *Tx) requeue(before, c *review.Claim, event review.EventKind) error {
	reason, item := c.Queued()
	err := t.Exec(`DELETE FROM queue WHERE claim_id = ? AND item <> ?`, c.ID, item)
	if err == nil && reason != review.NotQueued {
		// What an undo brings back is not news, and has been waiting all along.
		arrived, since := t.Seq, t.Now
		if event == review.EventKind(review.ActionUndo) {
			arrived, since = c.Seq, c.CreatedAt
		}
		err = t.enqueue(c, reason, item, arrived, since)
	}
	if err != nil || before == nil {
		return err
	}
	if was, left := before.Queued(); was != review.NotQueued && (left != item || was != reason || before.Team != c.Team) {
		return t.refreshItem(left, before.Team)
	}
	return nil
}

func (t *Tx) enqueue(c *review.Claim, reason review.Reason, item string, arrived review.Seq, since time.Time) error {
	err := t.Exec(`INSERT INTO queue (claim_id, team_id, reason, item, since, seq, arrived) VALUES (?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (claim_id) DO UPDATE SET team_id = excluded.team_id, reason = excluded.reason,
			since = CASE WHEN queue.reason = excluded.reason THEN queue.since ELSE excluded.since END`,
		c.ID, c.Team, reason, item, t.Now, c.Seq, arrived)
	if err != nil {
		return err
	}
	grouped := item != review.ItemClaim.Key(string(c.ID))
	return t.Exec(`INSERT INTO queue_items AS i (item, team_id, reason, reach, seq, arrived, touched, since, grouped, repo_id, author_id, agent)
		VALUES (?, ?, ?, (SELECT sessions FROM reach WHERE claim_id = ?), ?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT (item, team_id) DO UPDATE SET touched = excluded.touched, repo_id = excluded.repo_id,
			reach = CASE WHEN excluded.reach > i.reach THEN excluded.reach ELSE i.reach END,
			reason = CASE WHEN excluded.reason < i.reason THEN excluded.reason ELSE i.reason END,
			arrived = CASE WHEN excluded.reason < i.reason THEN excluded.arrived ELSE i.arrived END,
			since = CASE WHEN excluded.reason < i.reason THEN excluded.since ELSE i.since END`,
		item, c.Team, reason, c.ID, c.Seq, arrived, t.Seq, since, grouped, c.Repo, c.Author, c.Agent)
}

// refreshItem gives an item the most urgent reason that its claims still have,
// or removes it when none is left.
func (t *Tx) refreshItem(item string, team review.TeamID) error {
	var reason review.Reason
	found, err := t.One(`SELECT reason FROM queue WHERE item = ? AND team_id = ? ORDER BY reason LIMIT 1`, db.Args{item, team}, &reason)
	switch {
	case err != nil:
		return err
	case found:
		return t.Exec(`UPDATE queue_items SET reason = ? WHERE item = ? AND team_id = ?`, reason, item, team)
	}
	return t.Exec(`DELETE FROM queue_items WHERE item = ? AND team_id = ?`, item, team)
}

// rerank follows a rise in the reach of claims, of which only the queued matter.
func (t *Tx) rerank(risen []review.ClaimID) error {
	if len(risen) == 0 {
		return nil
	}
	return t.Exec(t.UpdateVerb()+`queue_items SET reach = m.reach FROM (SELECT q.item, q.team_id, max(r.sessions) AS reach
			FROM queue q CROSS JOIN reach r WHERE r.claim_id = q.claim_id AND q.claim_id IN (?) GROUP BY q.item, q.team_id) AS m
		WHERE queue_items.item = m.item AND queue_items.team_id = m.team_id AND queue_items.reach < m.reach`, risen)
}

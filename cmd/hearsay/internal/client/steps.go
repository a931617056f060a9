package client

import (
	"encoding/json"

	"hearsay/review"
	"hearsay/review/capture"
)

// Steps is what hooks remember of a session's commands. It stays on this machine.
type Steps struct {
	// Tracker holds the redacted command and error lines of each job that is still failing.
	Tracker capture.Tracker `json:"tracker,omitzero"`
	Seen    capture.Seen    `json:"seen,omitzero"`
	// Questions counts the recoveries and corrections that the agent was asked about.
	Questions int `json:"questions,omitempty"`
}

// UpdateSteps changes a session's steps; a nil change only reads them.
func (c *Client) UpdateSteps(session string, change func(*Steps)) (Steps, error) {
	return update(c.stateName(session)+"-steps", change)
}

// MarkSeen says of each piece of evidence whether the session's hook saw that
// command print that output, whatever the agent said.
func (c *Client) MarkSeen(session string, evidence []review.Evidence) {
	steps, _ := c.UpdateSteps(session, nil) // With nothing saved, nothing was seen.
	for i, e := range evidence {
		evidence[i].SeenByHook = steps.Seen.Has(e.Command, e.Output)
	}
}

// MarkSeen is Client.MarkSeen for a tool call. What the server will refuse is left as it came.
func (a Arguments) MarkSeen(c *Client, session string) {
	var items []Arguments
	if json.Unmarshal(a["evidence"], &items) != nil || len(items) == 0 {
		return
	}
	evidence := make([]review.Evidence, len(items))
	for i, item := range items {
		evidence[i] = review.Evidence{Command: item.Text("command"), Output: item.Text("output")}
	}
	c.MarkSeen(session, evidence)
	for i, item := range items {
		if delete(item, "seen_by_hook"); evidence[i].SeenByHook {
			item.Set("seen_by_hook", true)
		}
	}
	a.Set("evidence", items)
}

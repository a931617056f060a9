package hook

import (
	"context"
	"net/http"

	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/review"
	"hearsay/web/wire"
)

// reminder fetches an owner's line of the day, at a start where they will see it: asking uses it up.
func (c *call) reminder(ctx context.Context) string {
	shows := c.Harness.ShowsMessage
	if c.Moment != harness.Start || c.Source == "compact" || c.Subagent != "" || c.state.Parent != "" && c.Source != "fork" || shows == nil || !shows(c.transcriptHead()) {
		return ""
	}
	var out wire.ReminderResponse
	_ = c.link.Do(ctx, http.MethodPost, "/reminder", nil, &out) // The claims matter more, and are in hand.
	return review.Clip(out.Line, review.MaxLabelChars)
}

package hook

import (
	"context"
	"strings"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/review"
	"hearsay/web/wire"
)

const (
	closingPrefix = "Hearsay, the team's shared memory, asks once before you finish."
	// maxClosingList bounds the list of claims in the closing question.
	maxClosingList = 4000
)

// ask gives a session that changed something one extra turn. The flag is saved
// before the answer, because not every harness stops a hook that asks for ever.
func (c *call) ask(ctx context.Context) (harness.Answer, error) {
	if c.NoExtraTurn || c.Waiting || !c.state.Changed || c.state.Asked {
		return harness.Answer{}, nil
	}
	// The server lists the claims, since only it knows what was pulled, and what has been revoked or reported on since.
	res, err := c.link.Recall(ctx, wire.RecallRequest{
		Call: wire.Call{Session: c.Session, Repo: c.state.Repo, Ack: c.state.Acks}, Trigger: review.TriggerClosing, MaxBytes: maxClosingList,
	})
	if err != nil {
		return harness.Answer{}, err
	}
	first := false
	if saved := c.update(func(s *client.State) { first, s.Asked = !s.Asked, true }); !saved || !first {
		return harness.Answer{}, nil
	}
	parts := []string{closingPrefix, "What did you learn here that the next agent could not easily find in the repository? " +
		"Record each such thing with hearsay_remember: one small statement, its reason and what you observed. Often there is nothing, which is fine."}
	if list := strings.TrimSpace(review.ClipBytes(res.Context, maxClosingList)); list != "" {
		parts = append(parts, list)
	}
	// A program that runs an agent gets only its last message.
	end := "Then end with your final answer again, in full and word for word, because the caller may get only your last message."
	if c.Harness.Attended != nil && c.Harness.Attended(c.transcriptHead()) {
		end = "Then finish without repeating your answer."
	}
	return harness.Answer{ExtraTurn: strings.Join(append(parts, end), "\n")}, nil
}

package hook

import (
	"strings"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
)

const closingPrefix = "Hearsay, the team's shared memory, asks once before you finish."

// ask gives a session that changed something one extra turn. The flag is saved
// first, because not every harness stops a hook that asks for ever.
func (c *call) ask() harness.Answer {
	if c.NoExtraTurn || !c.state.Changed {
		return harness.Answer{}
	}
	first := false
	if saved := c.update(func(s *client.State) { first, s.Asked = !s.Asked, true }); !saved || !first {
		return harness.Answer{}
	}
	text := closingPrefix + "\nWhat did you learn here that the next agent could not easily find in the repository? " +
		"Record each such thing with hearsay_remember: one small statement, its reason and what you observed. Often there is nothing, which is fine."
	if len(c.state.Given) > 0 {
		ids := make([]string, len(c.state.Given))
		for i, id := range c.state.Given {
			ids[i] = "[" + string(id) + "]"
		}
		text += "\nYou were given " + strings.Join(ids, ", ") + "."
	}
	return harness.Answer{ExtraTurn: text + "\nOf the claims you were given, if any: which did you follow, which helped, and which are no longer true? " +
		"Report those with hearsay_feedback (followed, helped, outdated or wrong), and skip the rest. Then finish without repeating your answer."}
}

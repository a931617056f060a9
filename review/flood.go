package review

import "strconv"

// MaxOpenConflicts bounds the conflicts that one token's candidates have open
// in one repository. At the bound they are a flood, which is one queue item.
const MaxOpenConflicts = 100

// FloodKey names the queue item of the flood that the claim belongs to.
func (c *Claim) FloodKey() string {
	return ItemFlood.Key(string(c.Token) + "." + strconv.FormatInt(int64(c.Repo), 10))
}

// JoinFlood marks a candidate whose conflict was not opened. Nothing would warn
// its readers of the contradiction, so it waits for a reviewer.
func (s *Standing) JoinFlood() {
	if s.Private() {
		return
	}
	s.Ask(Ask{Kind: AskFlood})
	s.Scope = ScopeNone
	s.Seek()
}

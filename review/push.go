package review

// MaxPushed is the most claims that a push gives, apart from their rivals, pins
// and approved rules with paths. Each needless delivery spoils a witness.
const MaxPushed = 3

// Limit is how many of the best matches a recall gives when it asks for some number.
func (t Trigger) Limit(asked int) int {
	if t == TriggerPull || t == TriggerStart {
		return asked
	}
	return min(asked, MaxPushed)
}

// ByMeaning reports whether the embedding model reads the query. Commands, paths
// and errors are found by their exact words, and come too often to wait for it.
func (t Trigger) ByMeaning() bool { return t == TriggerPull || t == TriggerPrompt }

// AfterSuccess reports whether a recall follows a command that worked and touched
// no file. It brings only notices: a claim about a command comes with its failure or its guard.
func (t Trigger) AfterSuccess(paths []string) bool { return t == TriggerTool && len(paths) == 0 }

package review

// MaxEpisodes bounds the episodes that one call asks about.
const MaxEpisodes = 50

// Episode is what the server is told of something in a past session, to say
// whether a claim covers it already. It has an error or a remark.
type Episode struct {
	Command string `json:"command,omitempty" jsonschema:"The shell line that failed."`
	Error   string `json:"error,omitempty" jsonschema:"Its error lines."`
	Remark  string `json:"remark,omitempty" jsonschema:"What a person said of how the team works."`
}

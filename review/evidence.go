package review

import (
	"hearsay/review/failure"
	"time"
)

// Limits on what one write may hold.
const (
	MaxTextChars     = 2000
	MaxLabelChars    = 300
	MaxEvidence      = 20
	MaxEvidenceBytes = 8 << 10
	MaxListItems     = 50
	MaxImportClaims  = 2000
	MaxQueryBytes    = 4000
)

// Evidence is one observation: a command and what it printed, or a quote and
// where it stands.
type Evidence struct {
	Command     string     `json:"command,omitempty" jsonschema:"The command that you ran."`
	Output      string     `json:"output,omitempty" jsonschema:"The lines of its output that show the point."`
	WouldDiffer string     `json:"would_differ,omitempty" jsonschema:"What it would have printed if the claim were false."`
	Path        string     `json:"path,omitempty" jsonschema:"The file quoted."`
	Commit      string     `json:"commit,omitempty" jsonschema:"The commit that it was read at."`
	URL         string     `json:"url,omitempty" jsonschema:"The page quoted."`
	Quote       string     `json:"quote,omitempty" jsonschema:"The exact words."`
	ObservedAt  *time.Time `json:"observed_at,omitempty" jsonschema:"RFC 3339 time."`
	SeenByHook  bool       `json:"seen_by_hook,omitempty" jsonschema:"Set by the client when its hook saw this command print this output in the session." tool:"Leave out: Hearsay's hook fills it in."`
}

// Anchor is a file as it was when the claim was written.
type Anchor struct {
	Path   string `json:"path" jsonschema:"From the repository's root."`
	SHA256 string `json:"sha256" tool:"Leave out: it is filled in."`
}

// CheckType is the test that a check makes.
type CheckType string

// The types of check.
const (
	CheckExists   CheckType = "exists"
	CheckAbsent   CheckType = "absent"
	CheckContains CheckType = "contains"
	CheckLacks    CheckType = "lacks"
)

// Check states a claim as a test on files. It is never a command.
type Check struct {
	Type    CheckType `json:"type" jsonschema:"exists and absent test the glob; contains and lacks test the pattern."`
	Glob    string    `json:"glob" jsonschema:"The files."`
	Pattern string    `json:"pattern,omitempty" jsonschema:"An RE2 regular expression."`
}

// Origin is the place in an instruction file that a claim was imported from.
type Origin struct {
	Path string `json:"path" max:"300"`
	Line int    `json:"line,omitempty"`
}

// ErrorLines lists the lines of the claim's evidence that state an error.
func (g *Grounds) ErrorLines() (lines []string) {
	const most = 12
	for _, e := range g.Evidence {
		if e.Output != "" && len(lines) < most {
			lines = append(lines, failure.Stated(e.Output)...)
		}
	}
	return lines
}

// Sourced reports whether the evidence is a quote that says where it stands.
func (e Evidence) Sourced() bool { return e.Quote != "" && e.Path+e.URL != "" }

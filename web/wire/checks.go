package wire

import (
	"hearsay/review"
	"hearsay/review/checkrun"
)

// ChecksResponse answers GET /checks.
type ChecksResponse struct {
	MayReport bool        `json:"may_report" jsonschema:"The token is marked for checks."`
	Claims    []Checkable `json:"claims"`
	// Revoked claims must stand in no instruction file. Files were imported.
	Revoked []Revoked `json:"revoked"`
	Files   []string  `json:"files" jsonschema:"The instruction files that were imported."`
}

// Checkable is a claim's tests. Only a token marked for checks gets the text,
// since this answer is not counted by the breaker.
type Checkable struct {
	ID      review.ClaimID  `json:"id"`
	Text    string          `json:"text,omitempty" jsonschema:"Only for a token marked for checks."`
	Checks  []review.Check  `json:"checks,omitempty"`
	Anchors []review.Anchor `json:"anchors,omitempty"`
	Sources []Source        `json:"sources,omitempty" jsonschema:"The quotes among the evidence, each with its place there."`
}

// Source is a quote and where it should stand. Index is its place in the evidence.
type Source struct {
	Index int    `json:"index"`
	Path  string `json:"path,omitempty"`
	URL   string `json:"url,omitempty"`
	Quote string `json:"quote"`
}

// Revoked is a rejected or revoked claim, without its words.
type Revoked struct {
	ID       review.ClaimID   `json:"id"`
	Wordings []review.ClaimID `json:"wordings" jsonschema:"The ids under which it may have been exported."`
	Lines    []string         `json:"lines,omitempty" jsonschema:"The hashes by which the check command knows the lines that say it."`
}

// CheckReport is the body of POST /checks.
type CheckReport struct {
	Call
	Commit string          `json:"commit" jsonschema:"The commit that was tested."`
	Dirty  bool            `json:"dirty,omitempty" jsonschema:"The working tree differed from it."`
	Claims []ClaimFindings `json:"claims" items:"200" optional:"true"`
}

// ClaimFindings is what a run found about one claim.
type ClaimFindings struct {
	ID       review.ClaimID     `json:"id"`
	Findings []checkrun.Finding `json:"findings" optional:"true"`
}

// CheckReceipt answers POST /checks.
type CheckReceipt struct {
	Recorded int              `json:"recorded"`
	Stale    []review.ClaimID `json:"stale,omitempty"`
	Cleared  []review.ClaimID `json:"cleared,omitempty" jsonschema:"No longer stale."`
	Ignored  []review.ClaimID `json:"ignored,omitempty" jsonschema:"Not on this token's list, or no longer."`
	Notices  []Notice         `json:"notices"`
}

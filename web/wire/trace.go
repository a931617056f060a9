package wire

import "hearsay/review"

// TraceRequest is the body of POST /trace.
type TraceRequest struct {
	Call
	Commits []review.Commit `json:"commits" items:"500"`
}

// TraceResponse answers for each commit, in the order asked.
type TraceResponse struct {
	Commits []TracedCommit `json:"commits"`
}

// CommitStatus sums up what stands against a commit.
type CommitStatus string

// A commit that no session reported is unknown, which is not clean.
const (
	CommitUnknown CommitStatus = "unknown"
	CommitClean   CommitStatus = "clean"
	CommitChecked CommitStatus = "checked"
	CommitFlagged CommitStatus = "flagged"
	CommitRefuted CommitStatus = "refuted"
)

// TracedCommit is a commit with the claims that stand against it.
type TracedCommit struct {
	SHA    string        `json:"sha"`
	Status CommitStatus  `json:"status" jsonschema:"The worst of its claims' (refuted, flagged, checked), or else clean, or unknown if no session reported it."`
	Claims []TracedClaim `json:"claims"`
}

// TracedClaim is a claim that a commit's session had.
type TracedClaim struct {
	Status     CommitStatus   `json:"status" jsonschema:"refuted until the commit is marked as checked; flagged if the claim still stands."`
	Problem    review.Problem `json:"problem" jsonschema:"revoked, rejected, disputed or reported."`
	ID         review.ClaimID `json:"id,omitempty" jsonschema:"Missing, with the text and the link, if the token may not read the claim."`
	Text       string         `json:"text,omitempty"`
	URL        string         `json:"url,omitempty"`
	Reason     string         `json:"reason,omitempty"`
	Correction string         `json:"correction,omitempty"`
	Developer  string         `json:"developer,omitempty"`
	MadeAs     string         `json:"made_as" jsonschema:"The commit's hash when that session made it."`
	CheckURL   string         `json:"check_url,omitempty" jsonschema:"Where the developer marks it as checked."`
}

// ReminderResponse answers POST /reminder.
type ReminderResponse struct {
	Line string `json:"line,omitempty" jsonschema:"For the person, not the model. Missing if nothing awaits them, or they were told today."`
}

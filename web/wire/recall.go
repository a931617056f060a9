package wire

import (
	"hearsay/review"
	"hearsay/review/deadend"
)

// RecallRequest is the body of POST /recall.
type RecallRequest struct {
	Call
	Query     string              `json:"query,omitempty" jsonschema:"A plain question, keywords or an error message. With the trigger command, the shell line; with failure, its error lines. Past 4,000 bytes its middle is cut out." tool:"A plain question, keywords or an error message."`
	Trigger   review.Trigger      `json:"trigger,omitempty" default:"pull" jsonschema:"All but pull are pushes, which drop weak matches and what the session was already shown." tool:"Leave out."`
	Command   string              `json:"command,omitempty" jsonschema:"With the trigger failure, the shell line that failed. Without a query, claims are found by its words." tool:"-"`
	Recovered []deadend.Recovered `json:"recovered,omitempty" items:"50" jsonschema:"The session's failures whose job has now passed." tool:"-"`
	Paths     []string            `json:"paths,omitempty" jsonschema:"Files you are working on, from the repository's root."`
	Topics    []string            `json:"topics,omitempty" items:"50" max:"300" jsonschema:"Only claims with one of these labels."`
	Authors   []string            `json:"authors,omitempty" items:"50" max:"300" jsonschema:"Only claims by these email addresses."`
	Limit     int                 `json:"limit,omitempty" default:"10" jsonschema:"The most claims to return; 10 by default."`
	MaxBytes  int                 `json:"max_bytes,omitempty" default:"8000" jsonschema:"The most text to return; 8000 by default."`
}

// RecallResponse holds the text for the model and the live claims in it.
type RecallResponse struct {
	Context string   `json:"context" jsonschema:"The text for the model."`
	Claims  []Claim  `json:"claims" jsonschema:"The claims in context, best first, with their rivals."`
	Notices []Notice `json:"notices" jsonschema:"Each repeats until a POST names it in ack, three times at most."`
	Stop    bool     `json:"stop,omitempty" jsonschema:"A guard stops the command, this once; context is the reason."`
	Failure *Failure `json:"failure,omitempty"`
}

// Failure is what the server made of a failure's error lines.
type Failure struct {
	ID        string `json:"id,omitempty" jsonschema:"Names it in recovered. Missing if the failure was not counted."`
	Explained bool   `json:"explained" jsonschema:"A claim answers it, given now or earlier in the session."`
}

// Notice tells a session that a claim it was given has changed.
type Notice struct {
	ID      review.NoticeID   `json:"id"`
	Kind    review.NoticeKind `json:"kind"`
	ClaimID review.ClaimID    `json:"claim_id"`
	Text    string            `json:"text"`
}

// Package wire holds the request and response bodies of the agent API. The
// server and the client share it, so it imports no storage.
package wire

import (
	"time"

	"hearsay/review"
)

// ClaimBody is what a writer says about a claim.
type ClaimBody struct {
	Kind            review.Kind       `json:"kind,omitempty"`
	Scope           review.Scope      `json:"scope,omitempty"`
	Team            string            `json:"team,omitempty"`
	Text            string            `json:"text"`
	Why             string            `json:"why,omitempty"`
	Subject         string            `json:"subject,omitempty"`
	Property        string            `json:"property,omitempty"`
	Value           string            `json:"value,omitempty"`
	Topics          []string          `json:"topics,omitempty"`
	AgainstDefault  bool              `json:"against_default,omitempty"`
	Paths           []string          `json:"paths,omitempty"`
	ExceptPaths     []string          `json:"except_paths,omitempty"`
	AppliesTo       string            `json:"applies_to,omitempty"`
	Except          string            `json:"except,omitempty"`
	Evidence        []review.Evidence `json:"evidence,omitempty"`
	Anchors         []review.Anchor   `json:"anchors,omitempty"`
	Checks          []review.Check    `json:"checks,omitempty"`
	ExpiresAt       *time.Time        `json:"expires_at,omitempty"`
	RevalidateAfter string            `json:"revalidate_after,omitempty"`
	BasedOn         []review.ClaimID  `json:"based_on,omitempty"`
	Supersedes      review.ClaimID    `json:"supersedes,omitempty"`
	ImportedFrom    *review.Origin    `json:"imported_from,omitempty"`
}

// Call holds the fields that every POST shares.
type Call struct {
	Session string            `json:"session"`
	Repo    string            `json:"repo,omitempty"`
	Ack     []review.NoticeID `json:"ack,omitempty"`
	// Subagent is the harness's id for the subagent that calls, if one does.
	Subagent string `json:"subagent,omitempty"`
}

// WriteRequest is the body of POST /claims.
type WriteRequest struct {
	Call
	ClaimBody
}

// WriteResponse answers POST /claims, and feedback that confirms.
type WriteResponse struct {
	Outcome     review.Outcome   `json:"outcome"`
	Claim       Claim            `json:"claim"`
	ReviewURL   string           `json:"review_url"`
	Independent *bool            `json:"independent,omitempty"`
	Reason      string           `json:"reason,omitempty"`
	Conflicts   []Conflict       `json:"conflicts,omitempty"`
	Superseded  []review.ClaimID `json:"superseded,omitempty"`
	// Redacted names the fields of the request in which a secret was replaced.
	Redacted []string `json:"redacted,omitempty"`
	// Context says all of the above in words, for a model.
	Context string   `json:"context"`
	Notices []Notice `json:"notices"`
}

// Conflict pairs a new claim with one that it contradicts.
type Conflict struct {
	ID       review.ConflictID `json:"id"`
	ClaimID  review.ClaimID    `json:"claim_id"`
	Definite bool              `json:"definite"`
}

// Claim is a claim as a session is shown it. Detail is nil when the session
// may know only the id.
type Claim struct {
	ID review.ClaimID `json:"id"`
	*Detail
}

// Detail is everything about a claim but its id. Scope is the granted scope.
type Detail struct {
	ClaimBody
	Repo           string            `json:"repo,omitempty"`
	Version        int               `json:"version"`
	State          review.State      `json:"state"`
	Flags          []review.FlagName `json:"flags"`
	Reported       []review.Signal   `json:"reported,omitempty"`
	RequestedScope review.Scope      `json:"requested_scope"`
	Author         Author            `json:"author"`
	Owner          string            `json:"owner"`
	Pinned         bool              `json:"pinned"`
	CreatedAt      time.Time         `json:"created_at"`
	Confirmations  Confirmations     `json:"confirmations"`
}

// Author is the person and agent that wrote a claim.
type Author struct {
	Email string `json:"email"`
	Agent string `json:"agent"`
}

// Confirmations counts the sessions that agreed, split by lineage.
type Confirmations struct {
	Independent int `json:"independent"`
	Echoes      int `json:"echoes"`
}

// FeedbackRequest is the body of POST /claims/{id}/feedback.
type FeedbackRequest struct {
	Call
	Signal   review.Signal     `json:"signal"`
	Note     string            `json:"note,omitempty"`
	Evidence []review.Evidence `json:"evidence,omitempty"`
}

// ImportRequest is the body of POST /imports: every claim of one file.
type ImportRequest struct {
	Call
	// Path is the file's path in its repository. It defaults to the path in
	// the claims' imported_from, and is needed when the file has none left.
	Path   string      `json:"path,omitempty"`
	Claims []ClaimBody `json:"claims"`
}

// ImportResponse counts what became of a file's claims.
type ImportResponse struct {
	Path      string `json:"path"`
	Created   int    `json:"created"`
	Unchanged int    `json:"unchanged"`
	Refuted   int    `json:"refuted"`
	Conflicts int    `json:"conflicts"`
	Retiring  int    `json:"retiring"`
	// Redacted counts the claims in which a secret was replaced.
	Redacted int `json:"redacted,omitempty"`
	// Claims has one id for each claim of the request, in its order.
	Claims    []Claim  `json:"claims"`
	ReviewURL string   `json:"review_url"`
	Notices   []Notice `json:"notices"`
}

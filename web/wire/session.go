package wire

import "hearsay/review"

// SessionRequest is the body of PUT /sessions/{id}.
type SessionRequest struct {
	Repo        string              `json:"repo,omitempty"`
	Start       review.Start        `json:"start,omitempty" jsonschema:"fresh counts only on first sight. Any start lets claims be pushed again."`
	Parent      string              `json:"parent,omitempty" jsonschema:"The session whose exposure this one inherits."`
	Blind       bool                `json:"blind,omitempty" jsonschema:"Counts only on first sight."`
	PrivateOnly bool                `json:"private_only,omitempty" jsonschema:"From now on every claim of this session, and of its children, is private."`
	Harness     string              `json:"harness,omitempty" max:"300"`
	Environment string              `json:"environment,omitempty" max:"300" jsonschema:"A fingerprint of the machine and its tools."`
	Branch      string              `json:"branch,omitempty" max:"300"`
	Commits     []string            `json:"commits,omitempty" items:"500" jsonschema:"They accumulate."`
	PatchIDs    map[string]string   `json:"patch_ids,omitempty" jsonschema:"From a commit to what git patch-id --stable prints for it, so that it is found after a rebase."`
	Rewrote     map[string][]string `json:"rewrote,omitempty" jsonschema:"From a commit to the hashes and patch ids of those that it amended or absorbed, which it is then traced with."`
	Ended       bool                `json:"ended,omitempty"`
}

// SessionResponse is the session as the server now knows it.
type SessionResponse struct {
	ID            string          `json:"id"`
	Repo          string          `json:"repo,omitempty"`
	Ancestry      review.Ancestry `json:"ancestry"`
	Blind         bool            `json:"blind"`
	Ended         bool            `json:"ended"`
	PrivateOnly   bool            `json:"private_only,omitempty"`
	PrivateClaims int             `json:"private_claims,omitempty" jsonschema:"What a private_only session and its children have written."`
}

// QuestionsResponse answers GET /questions.
type QuestionsResponse struct {
	Questions []review.Question `json:"questions"`
}

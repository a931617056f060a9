package wire

import "hearsay/review"

// Anchored is what a client needs of a claim to tell whether it has drifted.
type Anchored struct {
	ID      review.ClaimID  `json:"id"`
	Repo    string          `json:"repo"`
	Anchors []review.Anchor `json:"anchors"`
}

// Anchored lists the anchors of the claims in a recall.
func (r RecallResponse) Anchored() (list []Anchored) {
	for _, claim := range r.Claims {
		if claim.Detail != nil && len(claim.Anchors) > 0 {
			list = append(list, Anchored{ID: claim.ID, Repo: claim.Repo, Anchors: claim.Anchors})
		}
	}
	return list
}

// ExportResponse answers GET /export.
type ExportResponse struct {
	Markdown string        `json:"markdown" jsonschema:"The first file's block."`
	Claims   []Claim       `json:"claims" jsonschema:"The ids of the claims in all the blocks."`
	Blocks   []ExportBlock `json:"blocks" jsonschema:"The first file's, and those of the others that get one."`
}

// ExportBlock is what goes into one instruction file.
type ExportBlock struct {
	Path     string `json:"path"`
	Markdown string `json:"markdown"`
	Claims   int    `json:"claims" jsonschema:"How many it holds."`
	LeftOut  int    `json:"left_out" jsonschema:"How many belong in it and did not fit."`
}

// Identity answers GET /whoami.
type Identity struct {
	Email    string `json:"email"`
	Agent    string `json:"agent"`
	ReadOnly bool   `json:"read_only"`
	// Repo is present when the call named one.
	Repo *RepoAccess `json:"repo,omitempty"`
}

// RepoAccess is how a person stands to a repository.
type RepoAccess struct {
	Key string `json:"key"`
	// Readable says that the person's sessions there are given its claims.
	Readable bool `json:"readable"`
	// Team is given only when the repository is readable.
	Team string `json:"team,omitempty"`
}

// ReposResponse answers GET /repos.
type ReposResponse struct {
	Repos []Repo `json:"repos"`
}

// Repo is a repository whose claims a person may read.
type Repo struct {
	Key     string   `json:"key"`
	Aliases []string `json:"aliases,omitempty"`
	Member  bool     `json:"member" jsonschema:"False if it is only open to the organisation."`
}

// PreferMinimal is the Prefer header of a write whose answer no agent will
// read. The session's notices then wait for its next call.
const PreferMinimal = "return=minimal"

// LoginRequest is the body of POST /login.
type LoginRequest struct {
	Verifier string `json:"verifier" jsonschema:"At least 20 random characters that only the terminal knows."`
}

// LoginResponse has no token until the login is approved.
type LoginResponse struct {
	Token string `json:"token,omitempty"`
	Email string `json:"email,omitempty"`
}

// Package wire holds the request and response bodies of the agent API. The
// server and the client share it, so it imports no storage.
//
// A field is defined once, here: the OpenAPI schemas and the MCP tools' inputs
// are generated from these types and their tags.
//
//	json        its name; it is required unless omitempty, or tagged optional
//	jsonschema  its description, which also teaches models that call the tools
//	tool        another description for the tools, or "-" to leave it out of them
//	max, items  the most characters, and the most items, in a request
//	default     the value that a request gets without it
//	enum        the values that a request may give, if fewer than its type has
//	answers     the same for a response
package wire

import (
	"time"

	"hearsay/review"
)

// ClaimBody is what a writer says about a claim.
type ClaimBody struct {
	Kind            review.Kind       `json:"kind,omitempty" default:"fact" jsonschema:"fact by default. status is work in progress and expires: give it a subject and a value, so that the next status replaces it; rule is a convention or preference."`
	Scope           review.Scope      `json:"scope,omitempty" default:"repo" enum:"private repo team org" jsonschema:"In a request, how far the claim asks to travel; in an answer, the scope that was granted." tool:"Who should get it; repo by default. team and org wait for review. private is for this user alone."`
	Team            string            `json:"team,omitempty" jsonschema:"The reviewing team's slug. A request needs it only when nothing else settles it." tool:"The reviewing team's slug; only if asked for."`
	Text            string            `json:"text" max:"2000" jsonschema:"The statement, in a sentence or two."`
	Why             string            `json:"why,omitempty" max:"2000" jsonschema:"The reason it holds, or what goes wrong otherwise."`
	Subject         string            `json:"subject,omitempty" max:"300" jsonschema:"What it is about, such as build."`
	Property        string            `json:"property,omitempty" max:"300" jsonschema:"Which aspect, such as jdk version. It must not give the value away."`
	Value           string            `json:"value,omitempty" max:"2000" jsonschema:"The value in its shortest usual form, such as 17."`
	Topics          []string          `json:"topics,omitempty" items:"50" max:"300" jsonschema:"Short labels."`
	Cues            []string          `json:"cues,omitempty" items:"50" max:"300" jsonschema:"Two to four phrases for when this matters: the task, the symptom, and the exact error line if there is one. They find the claim, and a recall does not return them."`
	Guards          []review.Guard    `json:"guards,omitempty" items:"10" jsonschema:"Commands that should not be run, if that is the lesson. Once a person approves and switches them on, such a command is stopped once with this claim as the reason."`
	AgainstDefault  bool              `json:"against_default,omitempty" jsonschema:"True if it goes against what an agent would do untold."`
	Paths           []string          `json:"paths,omitempty" items:"50" max:"300" jsonschema:"Globs, from the repository's root, where it applies."`
	ExceptPaths     []string          `json:"except_paths,omitempty" items:"50" max:"300" jsonschema:"Globs where it does not."`
	AppliesTo       string            `json:"applies_to,omitempty" max:"2000" jsonschema:"When it applies, in words."`
	Except          string            `json:"except,omitempty" max:"2000" jsonschema:"When it does not, in words."`
	Evidence        []review.Evidence `json:"evidence,omitempty" items:"20" jsonschema:"What you observed yourself: a command and its output, or a quote and where it stands."`
	Anchors         []review.Anchor   `json:"anchors,omitempty" items:"50" jsonschema:"Files that the claim depends on; readers are warned when one changes."`
	Checks          []review.Check    `json:"checks,omitempty" items:"50" jsonschema:"Tests on files that would fail if the claim stopped being true."`
	ExpiresAt       *time.Time        `json:"expires_at,omitempty" jsonschema:"RFC 3339 time after which it no longer holds."`
	RevalidateAfter string            `json:"revalidate_after,omitempty" max:"2000" jsonschema:"The event after which to check it again, in words."`
	BasedOn         []review.ClaimID  `json:"based_on,omitempty" items:"50" jsonschema:"Ids of the claims that this rests on."`
	Supersedes      review.ClaimID    `json:"supersedes,omitempty" jsonschema:"The id of the claim that this replaces."`
	ImportedFrom    *review.Origin    `json:"imported_from,omitempty" tool:"-"`
}

// Call holds the fields that every POST shares.
type Call struct {
	Session  string            `json:"session" jsonschema:"The client's id for the conversation. It is created on first sight." tool:"Leave out: Hearsay's hook fills it in."`
	Repo     string            `json:"repo,omitempty" jsonschema:"A git remote in any form. Defaults to the session's." tool:"The git remote. Leave out for the current repository."`
	Ack      []review.NoticeID `json:"ack,omitempty" jsonschema:"Ids of notices that you have read."`
	Subagent string            `json:"subagent,omitempty" jsonschema:"The subagent that calls, if one does. What it is shown is still pushed to the others." tool:"Leave out: Hearsay's hook fills it in."`
}

// WriteRequest is the body of POST /claims.
type WriteRequest struct {
	Call
	ClaimBody
	Compare bool `json:"compare,omitempty" jsonschema:"Asks for the claims that are like a new one, to be answered at /claims/{id}/compare." tool:"-"`
}

// CompareRequest is the body of POST /claims/{id}/compare.
type CompareRequest struct {
	Call
	Verdicts []review.Verdict `json:"verdicts" items:"3" jsonschema:"One for each related claim."`
}

// WriteResponse answers a write, a comparison and feedback.
type WriteResponse struct {
	Outcome     review.Outcome   `json:"outcome"`
	Claim       Claim            `json:"claim"`
	ReviewURL   string           `json:"review_url"`
	Independent *bool            `json:"independent,omitempty" jsonschema:"Whether the session had not been exposed to the claim that it restated."`
	Reason      string           `json:"reason,omitempty" jsonschema:"Why the claim was refuted."`
	Conflicts   []Conflict       `json:"conflicts,omitempty"`
	Superseded  []review.ClaimID `json:"superseded,omitempty"`
	Related     []Claim          `json:"related,omitempty" jsonschema:"With compare, up to three live or refuted claims that are like the new one."`
	Redacted    []string         `json:"redacted,omitempty" jsonschema:"The fields of the request in which a secret was replaced."`
	Context     string           `json:"context" jsonschema:"The outcome and the notices as text for a model."`
	Notices     []Notice         `json:"notices" jsonschema:"Each repeats until a POST names it in ack, three times at most."`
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
	ID review.ClaimID `json:"id" jsonschema:"This is the only field when the session may not be given the claim."`
	*Detail
}

// Detail is everything about a claim but its id. Scope is the granted scope.
type Detail struct {
	ClaimBody
	Repo           string            `json:"repo,omitempty"`
	Version        int               `json:"version"`
	State          review.State      `json:"state"`
	Flags          []review.FlagName `json:"flags"`
	Reported       []review.Signal   `json:"reported,omitempty" answers:"wrong outdated" jsonschema:"Sessions' reports that no reviewer has answered."`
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
	Signal   review.Signal     `json:"signal" jsonschema:"What happened."`
	Note     string            `json:"note,omitempty" max:"2000" jsonschema:"One sentence on what you saw."`
	Evidence []review.Evidence `json:"evidence,omitempty" items:"20" jsonschema:"What you observed yourself: a command and its output, or a quote and where it stands."`
}

// ImportRequest is the body of POST /imports: every claim of one file.
type ImportRequest struct {
	Call
	Path   string      `json:"path,omitempty" jsonschema:"The file. Defaults to the path in the claims' imported_from."`
	Claims []ClaimBody `json:"claims" items:"2000" optional:"true"`
}

// ImportResponse counts what became of a file's claims.
type ImportResponse struct {
	Path      string   `json:"path"`
	Created   int      `json:"created"`
	Unchanged int      `json:"unchanged"`
	Refuted   int      `json:"refuted"`
	Conflicts int      `json:"conflicts"`
	Retiring  int      `json:"retiring" jsonschema:"Claims whose lines have left the file."`
	Redacted  int      `json:"redacted,omitempty" jsonschema:"Claims in which a secret was replaced."`
	Claims    []Claim  `json:"claims" jsonschema:"An id for each claim of the request."`
	ReviewURL string   `json:"review_url"`
	Notices   []Notice `json:"notices" jsonschema:"Each repeats until a POST names it in ack, three times at most."`
}

package wire

import "hearsay/review"

// AnsweredRequest is the body of POST /answered.
type AnsweredRequest struct {
	Call
	Episodes []review.Episode `json:"episodes" items:"50"`
}

// AnsweredResponse answers POST /answered.
type AnsweredResponse struct {
	Claims []review.ClaimID `json:"claims" jsonschema:"For each episode, the id of a claim that covers it, or an empty string."`
}

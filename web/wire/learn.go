package wire

import "hearsay/review"

// AnsweredRequest is the body of POST /answered.
type AnsweredRequest struct {
	Call
	Episodes []review.Episode `json:"episodes" items:"50"`
}

// AnsweredResponse answers POST /answered.
type AnsweredResponse struct {
	Answered []bool `json:"answered" jsonschema:"For each episode, whether a claim covers it."`
}

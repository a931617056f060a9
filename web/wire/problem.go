package wire

import "hearsay/review"

// Problem is an RFC 9457 error body. Detail holds the cause and the remedy.
type Problem struct { //nolint:errname // The RFC's name for it.
	Type    string           `json:"type"`
	Title   string           `json:"title"`
	Status  int              `json:"status"`
	Detail  string           `json:"detail" jsonschema:"The cause and the remedy."`
	Field   string           `json:"field,omitempty"`
	Remedy  string           `json:"remedy,omitempty"`
	Changed []review.ClaimID `json:"changed,omitempty" jsonschema:"With 409, the premises that changed."`
	Notices []Notice         `json:"notices,omitempty"`
}

func (p *Problem) Error() string { return p.Detail }

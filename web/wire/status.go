package wire

import "hearsay/review"

// Status answers GET /status.
type Status struct {
	Model ModelStatus `json:"model"`
}

// ModelStatus says whether the server that answered searches by meaning.
type ModelStatus struct {
	Name    string            `json:"name" jsonschema:"The embedding model; empty when it is off."`
	State   review.ModelState `json:"state" jsonschema:"Until it is ready, searches go by words."`
	Pending int               `json:"pending" jsonschema:"Claims that the model has yet to read. Their words find them meanwhile."`
}

package review

// Recovered reports that the job of a failure has passed.
type Recovered struct {
	Failure string `json:"failure" max:"300" jsonschema:"The id that the failure's recall was answered with."`
	Steps   int    `json:"steps" jsonschema:"The commands and edits since."`
}

package hook

import (
	"io"
	"strings"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/review/capture"
)

// Steps returns what the hook would have noted of a transcript's entry.
func Steps(e harness.Entry) (steps []capture.Step) {
	if strings.Contains(e.Command, "*** Begin Patch") {
		e.Command, e.Patch = "", e.Command
	}
	switch {
	case e.Prompt != "":
		if text := typedText(e.Prompt); text != "" {
			steps = append(steps, capture.Step{Prompt: text})
		}
	case strings.TrimSpace(e.Command) != "":
		steps = append(steps, capture.Step{Command: e.Command, Output: e.Result.Output, Status: e.Result.Status})
	case e.Edited != "":
		steps = append(steps, capture.Step{Edited: e.Edited})
	}
	for _, path := range patchedPaths(e.Patch) {
		steps = append(steps, capture.Step{Edited: path})
	}
	return steps
}

// WithoutLocalFolders writes the paths in a text as the hook sends them.
func WithoutLocalFolders(text string, p client.Project) string { return withoutLocalFolders(text, p) }

// ReadShortened reads JSON of any size as the hook does, without the middle of each very long string.
func ReadShortened(r io.Reader) ([]byte, error) { return readInput(r) }

package hook

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/review"
)

const (
	// maxTask is how many bytes of a subagent's prompt are sent.
	maxTask = 300
	// maxTranscriptHead bounds the search for a fork's parent.
	maxTranscriptHead = 1 << 20
)

// event is a hook's input.
type event struct{ *harness.Event }

func readEvent(name string, stdin io.Reader) (*event, error) {
	content, err := readInput(stdin)
	if err != nil {
		return nil, err
	}
	var payload harness.Payload
	if json.Unmarshal(content, &payload) != nil {
		return nil, errors.New("the hook's input was not JSON; only a harness should run `hearsay hook`")
	}
	e := &event{harness.Read(name, payload)}
	if e.Event == nil {
		return nil, fmt.Errorf("the hook was run for %q; name one of %s", review.Clip(name, 40), strings.Join(harness.Names(), ", "))
	}
	if review.CheckSessionKey("session", e.Session) != nil {
		return nil, errors.New("the hook's input named no session; only a harness should run `hearsay hook`")
	}
	return e, nil
}

// startKind says how the conversation began. Only a start that the harness
// calls new is fresh: doubt counts as exposure.
func (e *event) startKind() review.Start {
	switch {
	case e.Moment == harness.SubagentStart && e.Subagent == "":
		return review.StartResume // It has seen nothing and has no name, so claims are pushed again.
	case e.Moment == harness.Compact:
		return review.StartCompact
	case e.Moment != harness.Start:
		return ""
	case e.Source == "fork" || e.Source == "compact":
		return review.Start(e.Source)
	case e.Source == "startup" || e.Source == "clear":
		return review.StartFresh
	}
	return review.StartResume
}

// transcript yields the lines at the head of the session's transcript, if it can be read.
func (e *event) transcript(yield func(harness.Payload) bool) {
	if info, err := os.Stat(e.Transcript); err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := os.Open(e.Transcript)
	if err != nil {
		return
	}
	defer file.Close()
	lines := bufio.NewScanner(io.LimitReader(file, maxTranscriptHead))
	for lines.Buffer(nil, maxTranscriptHead); lines.Scan(); {
		var line harness.Payload
		if json.Unmarshal(lines.Bytes(), &line) == nil && !yield(line) {
			return
		}
	}
}

func (e *event) transcriptHead() harness.Payload {
	for line := range e.transcript {
		return line
	}
	return nil
}

// forkedFrom reads a fork's parent from its transcript.
func (e *event) forkedFrom() string {
	if e.Source != "fork" || e.Harness.ForkParent == nil {
		return ""
	}
	for line := range e.transcript {
		if parent := e.Harness.ForkParent(line); parent != "" {
			return parent
		}
	}
	return ""
}

// ownTool reports whether the call is to one of Hearsay's MCP tools, under any
// harness's prefix.
func (e *event) ownTool() bool {
	i := strings.LastIndex(e.Tool, "hearsay_")
	return i >= 0 && (i == 0 || strings.ContainsRune("_:./-", rune(e.Tool[i-1]))) &&
		slices.Contains([]string{"recall", "remember", "compare", "feedback", "questions"}, e.Tool[i+len("hearsay_"):])
}

// query returns what to ask the server: the prompt, or the
// names of the files that a tool touched. It never holds a file's content.
func (e *event) query(p client.Project) (query string, paths []string) {
	if e.Moment == harness.Prompt {
		if e.Subagent != "" {
			// The model wrote it, and may have pasted code after naming the task.
			task, _, _ := strings.Cut(typedText(e.Prompt), "\n")
			return review.ClipBytes(review.CleanQuery(task), maxTask), nil
		}
		return typedText(e.Prompt), nil
	}
	paths = e.paths(p)
	return strings.Join(paths, " "), paths
}

// paths lists the files of the repository that a tool touched.
func (e *event) paths(p client.Project) (paths []string) {
	args, _ := client.ParseArguments(e.Input) // Without arguments there are still notices to fetch.
	command := cmp.Or(args.Text("command"), args.Text("input"))
	named := []string{args.Text("file_path"), args.Text("filePath"), args.Text("notebook_path"), args.Text("absolute_path"), args.Text("path")}
	if strings.Contains(command, "*** Begin Patch") {
		named = patchedPaths(command)
	}
	for _, path := range named {
		if rel, inside := p.Rel(path); inside && path != "" && len(rel) <= review.MaxLabelChars && len(paths) < review.MaxListItems {
			paths = append(paths, rel)
		}
	}
	return paths
}

func patchedPaths(patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		for _, lead := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if path, ok := strings.CutPrefix(line, lead); ok && len(paths) < review.MaxListItems {
				paths = append(paths, strings.TrimSpace(path))
			}
		}
	}
	return paths
}

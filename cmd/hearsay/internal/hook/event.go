package hook

import (
	"bufio"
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
	maxInput = 32 << 20
	// maxTask is how many bytes of a subagent's prompt are sent.
	maxTask = 300
	// maxTranscriptHead bounds the search for a fork's parent.
	maxTranscriptHead = 1 << 20
)

// event is a hook's input.
type event struct{ *harness.Event }

func readEvent(name string, stdin io.Reader) (*event, error) {
	content, err := io.ReadAll(io.LimitReader(stdin, maxInput+1))
	if len(content) > maxInput {
		_, _ = io.Copy(io.Discard, stdin) // The harness must not meet a closed pipe.
		return nil, errors.New("the hook's input was larger than 32 MiB")
	}
	if err != nil {
		return nil, fmt.Errorf("the hook's input could not be read: %w", err)
	}
	var payload harness.Payload
	if json.Unmarshal(review.ToUTF8(content), &payload) != nil {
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

// dir is where the agent works. "" means the hook's own folder, for an agent
// whose folder is gone or on another machine.
func (e *event) dir() string {
	for _, dir := range e.Dirs {
		if _, err := os.Stat(dir); err == nil {
			return dir
		}
	}
	return ""
}

// startKind says how the conversation began. Only a start that the harness
// calls new is fresh: doubt counts as exposure.
func (e *event) startKind() review.Start {
	switch {
	case e.Moment == harness.SubagentStart && e.Subagent == "":
		return review.StartResume // It has seen nothing and has no name, so claims are pushed again.
	case e.Moment != harness.Start:
		return ""
	case e.Source == "fork" || e.Source == "compact":
		return review.Start(e.Source)
	case e.Source == "startup" || e.Source == "clear":
		return review.StartFresh
	}
	return review.StartResume
}

// forkedFrom reads a fork's parent from the head of its transcript.
func (e *event) forkedFrom() string {
	if info, err := os.Stat(e.Transcript); e.Source != "fork" || e.Harness.ForkParent == nil || err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(e.Transcript)
	if err != nil {
		return ""
	}
	defer file.Close()
	lines := bufio.NewScanner(io.LimitReader(file, maxTranscriptHead))
	for lines.Buffer(nil, maxTranscriptHead); lines.Scan(); {
		var line harness.Payload
		if json.Unmarshal(lines.Bytes(), &line) == nil && e.Harness.ForkParent(line) != "" {
			return e.Harness.ForkParent(line)
		}
	}
	return ""
}

// ownTool reports whether the call is to one of Hearsay's MCP tools, under any
// harness's prefix.
func (e *event) ownTool() bool {
	i := strings.LastIndex(e.Tool, "hearsay_")
	return i >= 0 && (i == 0 || strings.ContainsRune("_:./", rune(e.Tool[i-1]))) &&
		slices.Contains([]string{"recall", "remember", "feedback", "questions"}, e.Tool[i+len("hearsay_"):])
}

// query returns what to ask the server: the prompt, the command, or the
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
	args, _ := client.ParseArguments(e.Input) // Without arguments there are still notices to fetch.
	command := args.Text("command")
	named := []string{args.Text("file_path"), args.Text("notebook_path"), args.Text("absolute_path"), args.Text("path")}
	if strings.Contains(command, "*** Begin Patch") {
		named, command = patchedPaths(command), ""
	}
	for _, path := range named {
		if rel, inside := p.Rel(path); inside && path != "" && len(rel) <= review.MaxLabelChars && len(paths) < review.MaxListItems {
			paths = append(paths, rel)
		}
	}
	if e.RunsShell() && command != "" {
		return beforeHeredoc(command), paths
	}
	return strings.Join(paths, " "), paths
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

// beforeHeredoc cuts a command at a here-document, which is a file's content.
func beforeHeredoc(command string) string {
	if at := strings.Index(command, "<<"); at >= 0 {
		if n := strings.IndexByte(command[at:], '\n'); n >= 0 {
			return command[:at+n]
		}
	}
	return command
}

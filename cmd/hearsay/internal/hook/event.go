package hook

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/rulefile"
	"hearsay/review"
)

const (
	maxInput = 32 << 20
	// maxTranscriptHead bounds the search for a fork's parent.
	maxTranscriptHead = 1 << 20
)

// event is a hook's input, from any harness. A tool's output is never read.
type event struct {
	Name           string          `json:"hook_event_name"`
	SessionID      string          `json:"session_id"`
	ConversationID string          `json:"conversation_id"`
	AgentID        string          `json:"agent_id"`
	Cwd            string          `json:"cwd"`
	WorkspaceRoots []string        `json:"workspace_roots"`
	Transcript     string          `json:"transcript_path"`
	Source         string          `json:"source"`
	Prompt         string          `json:"prompt"`
	Tool           string          `json:"tool_name"`
	Input          json.RawMessage `json:"tool_input"`
	StopActive     bool            `json:"stop_hook_active"`
	LoopCount      int             `json:"loop_count"`
	Status         string          `json:"status"`
	CursorVersion  string          `json:"cursor_version"`
	Timestamp      json.RawMessage `json:"timestamp"`

	harness Harness
	moment  moment
	session string
}

func readEvent(named Harness, stdin io.Reader) (*event, error) {
	content, err := io.ReadAll(io.LimitReader(stdin, maxInput+1))
	if len(content) > maxInput {
		_, _ = io.Copy(io.Discard, stdin) // The harness must not meet a closed pipe.
		return nil, errors.New("the hook's input was larger than 32 MiB")
	}
	if err != nil {
		return nil, fmt.Errorf("the hook's input could not be read: %w", err)
	}
	// PowerShell can re-encode what it pipes.
	if !bytes.HasPrefix(content, []byte(`{"`)) {
		if enc, err := rulefile.Encoding(content); err == nil {
			content, _ = enc.NewDecoder().Bytes(content)
		}
	}
	e := &event{}
	// A field of an unexpected type is left empty; the others still count.
	if err := json.Unmarshal(content, e); err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
		return nil, errors.New("the hook's input was not JSON; only a harness should run `hearsay hook`")
	}
	e.harness, e.moment, e.session = e.sender(named), momentOf(e.Name), cmp.Or(e.ConversationID, e.SessionID)
	if !e.harness.Known() {
		return nil, fmt.Errorf("the hook was run for %q; name claude, codex, gemini or cursor", review.Clip(string(named), 40))
	}
	if review.CheckSessionKey("session", e.session) != nil {
		return nil, errors.New("the hook's input named no session; only a harness should run `hearsay hook`")
	}
	return e, nil
}

// sender trusts the payload over the command line, because Cursor also runs the
// hooks in Claude Code's settings.
func (e *event) sender(named Harness) Harness {
	switch {
	case e.CursorVersion != "":
		return Cursor
	case strings.HasPrefix(e.Name, "Before") || strings.HasPrefix(e.Name, "After"):
		return Gemini
	case named == "claude-code":
		return Claude
	}
	return named
}

// dir is where the agent works. "" means the hook's own folder, for an agent
// whose folder is gone or on another machine.
func (e *event) dir() string {
	for _, dir := range append([]string{e.Cwd}, e.WorkspaceRoots...) {
		if runtime.GOOS == "windows" && len(dir) > 2 && dir[0] == '/' && dir[2] == ':' {
			dir = dir[1:] // Cursor writes /c:/work.
		}
		if _, err := os.Stat(dir); err == nil {
			return dir
		}
	}
	return ""
}

// beginning says how the conversation began. Only a start that the harness
// calls new is fresh: doubt counts as exposure.
func (e *event) beginning() review.Start {
	// Copilot runs Claude Code's hooks, adds a timestamp, and is untested.
	sure := e.harness != Cursor && (e.harness != Claude || e.Timestamp == nil)
	switch {
	case e.moment == subagentStart && e.AgentID == "":
		return review.StartResume // It has seen nothing and has no name, so claims are pushed again.
	case e.moment != start:
		return ""
	case e.Source == "fork" || e.Source == "compact":
		return review.Start(e.Source)
	case sure && (e.Source == "startup" || e.Source == "clear"):
		return review.StartFresh
	}
	return review.StartResume
}

// forkedFrom reads a fork's parent from the head of its transcript.
func (e *event) forkedFrom() string {
	if info, err := os.Stat(e.Transcript); e.Source != "fork" || err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(e.Transcript)
	if err != nil {
		return ""
	}
	defer file.Close()
	lines := bufio.NewScanner(io.LimitReader(file, maxTranscriptHead))
	for lines.Buffer(nil, maxTranscriptHead); lines.Scan(); {
		var entry struct {
			Codex struct {
				ID string `json:"forked_from_id"`
			} `json:"payload"`
			Claude struct {
				ID string `json:"sessionId"`
			} `json:"forkedFrom"`
		}
		if json.Unmarshal(lines.Bytes(), &entry) == nil && entry.Codex.ID+entry.Claude.ID != "" {
			return cmp.Or(entry.Codex.ID, entry.Claude.ID)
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

func (e *event) edits() bool {
	return e.moment == afterTool && !strings.HasSuffix(e.Name, "Failure") && slices.Contains([]string{
		"Edit", "MultiEdit", "Write", "NotebookEdit", "Delete", "apply_patch", "replace", "write_file",
	}, e.Tool)
}

func (e *event) runsShell() bool {
	return slices.Contains([]string{"Bash", "PowerShell", "Shell", "run_shell_command"}, e.Tool)
}

// arguments returns a tool's input, which Cursor may send as a string of JSON.
func (e *event) arguments() (client.Arguments, error) {
	var quoted string
	if json.Unmarshal(e.Input, &quoted) == nil && quoted != "" {
		return client.ParseArguments([]byte(quoted))
	}
	return client.ParseArguments(e.Input)
}

// question returns what to ask the server: the prompt, the command, or the
// names of the files that a tool touched. It never holds a file's content.
func (e *event) question(p client.Project) (query string, paths []string) {
	if e.moment == prompt {
		if e.AgentID != "" {
			return "", nil // A subagent's prompt was written by the model.
		}
		return typedText(e.Prompt), nil
	}
	args, _ := e.arguments() // Without arguments there are still notices to fetch.
	command := args.Text("command")
	named := []string{args.Text("file_path"), args.Text("notebook_path"), args.Text("absolute_path"), args.Text("path")}
	if strings.Contains(command, "*** Begin Patch") {
		named, command = patched(command), ""
	}
	for _, path := range named {
		if rel, inside := p.Rel(path); inside && path != "" && len(rel) <= review.MaxLabelChars && len(paths) < review.MaxListItems {
			paths = append(paths, rel)
		}
	}
	if e.runsShell() && command != "" {
		return beforeDocument(command), paths
	}
	return strings.Join(paths, " "), paths
}

func patched(patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		for _, lead := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if path, ok := strings.CutPrefix(line, lead); ok && len(paths) < review.MaxListItems {
				paths = append(paths, strings.TrimSpace(path))
			}
		}
	}
	return paths
}

// beforeDocument cuts a command at a here-document, which is a file's content.
func beforeDocument(command string) string {
	if at := strings.Index(command, "<<"); at >= 0 {
		if n := strings.IndexByte(command[at:], '\n'); n >= 0 {
			return command[:at+n]
		}
	}
	return command
}

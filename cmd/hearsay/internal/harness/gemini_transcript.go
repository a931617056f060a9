package harness

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
)

var geminiTranscripts = Transcripts{
	List:      listGemini,
	NewReader: func(emit func(Entry)) RecordReader { return (&geminiReader{emit: emit, seen: map[string]bool{}}).read },
}

// listGemini knows a project's folder by the marker in it, by the list of
// projects or, for an older one, by its name, which is a hash of the path.
func listGemini(h *Harness, roots []string) (found []Transcript) {
	dirs := geminiProjects(h.UserPath(".gemini"))
	for _, root := range roots {
		dirs[geminiHash(root)] = root
	}
	tmp := h.UserPath(".gemini/tmp")
	for _, name := range folders(tmp) {
		dir := geminiDir(filepath.Join(tmp, name), dirs)
		if dir == "" {
			continue
		}
		for _, t := range filesUnder(filepath.Join(tmp, name, "chats"), ".jsonl", ".json") {
			if t.Dir = dir; strings.HasSuffix(t.Path, ".json") {
				t.List = "messages"
			}
			found = append(found, t)
		}
	}
	return found
}

type geminiMessage struct {
	ID, Type, Timestamp     string
	Content, DisplayContent json.RawMessage
	ToolCalls               []struct {
		ID, Name, Status, Timestamp string
		Args                        struct {
			Command  string
			FilePath string `json:"file_path"`
		}
		Result []struct {
			FunctionResponse struct {
				Response struct{ Output, Error string }
			}
		}
	}
}

type geminiReader struct {
	emit func(Entry)
	// seen holds what was emitted, since a message is written again whenever it changes.
	seen     map[string]bool
	subagent bool
}

func (g *geminiReader) read(record []byte) bool {
	var r struct {
		geminiMessage
		SessionID, Kind string
		Set             *struct{ Messages []geminiMessage } `json:"$set"`
		RewindTo        json.RawMessage                     `json:"$rewindTo"`
		Patch           *struct{}                           `json:"$patch"`
	}
	if !decode(record, &r) {
		return false
	}
	g.subagent = g.subagent || r.Kind == "subagent"
	if g.message(r.geminiMessage); r.Set != nil {
		for _, m := range r.Set.Messages {
			g.message(m)
		}
	}
	return r.Set != nil || r.RewindTo != nil || r.Patch != nil || r.SessionID != "" || oneOf(r.Type, "user gemini info error warning")
}

func (g *geminiReader) first(id string) bool {
	seen := g.seen[id]
	g.seen[id] = id != ""
	return !seen
}

func (g *geminiReader) message(m geminiMessage) {
	if m.Type == "user" && !g.subagent && g.first(m.ID) {
		// The parts after the first are files that the prompt names.
		if texts := slices.Concat(textParts(m.DisplayContent), textParts(m.Content)); len(texts) > 0 {
			g.emit(Entry{At: m.Timestamp, Prompt: texts[0]})
		}
	}
	for _, call := range m.ToolCalls {
		e := Entry{At: cmp.Or(call.Timestamp, m.Timestamp)}
		switch {
		case len(call.Result) == 0 || call.Status == "cancelled" || !oneOf(call.Name, "run_shell_command replace write_file") || !g.first(call.ID):
			continue
		case call.Name == "run_shell_command":
			response := call.Result[0].FunctionResponse.Response
			e.Command, e.Result = call.Args.Command, geminiRecorded(cmp.Or(response.Output, response.Error))
		case call.Status == "success":
			e.Edited = call.Args.FilePath
		}
		g.emit(e)
	}
}

// geminiRecorded leaves out what hooks added. It also reads the older form, which
// starts by repeating the command and lists every field.
func geminiRecorded(text string) Result {
	text, _, _ = strings.Cut(text, "\n\n<hook_context>")
	_, rest, found := strings.Cut(text, "\nOutput: ")
	end := strings.LastIndex(rest, "\nError: ")
	if !strings.HasPrefix(text, "Command: ") || !found || end < 0 {
		return GeminiOutput(text)
	}
	for line := range strings.Lines(rest[end:]) {
		if code, ok := exitCode(line, "Exit Code:"); ok {
			return Exited(code, rest[:end])
		}
	}
	return Result{}
}

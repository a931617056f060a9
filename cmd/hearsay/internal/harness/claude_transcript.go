package harness

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"
)

var claudeTranscripts = Transcripts{List: listClaude, NewReader: readClaude}

func listClaude(h *Harness, roots []string) (found []Transcript) {
	projects := h.UserPath(".claude/projects")
	for _, name := range folders(projects) {
		if slices.ContainsFunc(roots, func(root string) bool { return claudeFolderIsIn(name, root) }) {
			found = append(found, filesUnder(filepath.Join(projects, name), ".jsonl")...)
		}
	}
	return found
}

// claudeSlug names a working folder as Claude Code does.
func claudeSlug(dir string) string {
	var slug strings.Builder
	for _, r := range dir {
		if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			slug.WriteRune(r)
		} else {
			slug.WriteString(strings.Repeat("-", max(1, utf16.RuneLen(r))))
		}
	}
	return slug.String()
}

// isClaudeFolder reports whether a slug stands for dir, or for a worktree that Claude Code made in it.
func isClaudeFolder(name, dir string) bool {
	const longest = 200 // A longer slug is cut, and ends in a hash.
	slug := claudeSlug(dir)
	return name == slug || len(slug) > longest && strings.HasPrefix(name, slug[:longest]) || strings.HasPrefix(name, slug+"--claude-worktrees-")
}

// claudeFolderIsIn reports whether a slug stands for dir or a folder in it. The
// slug alone cannot tell app/api from the neighbour app-api.
func claudeFolderIsIn(name, dir string) bool {
	slug := claudeSlug(dir)
	switch {
	case isClaudeFolder(name, dir):
		return true
	case !strings.HasPrefix(name, slug+"-"):
		return false
	}
	return slices.ContainsFunc(folders(dir), func(sub string) bool { return claudeFolderIsIn(name, filepath.Join(dir, sub)) })
}

const (
	claudeOtherRecords = "system summary progress queue-operation file-history-snapshot file-history-delta last-prompt ai-title custom-title agent-name " +
		"agent-color agent-setting permission-mode mode tag pr-link worktree-state " +
		"atis-latch tools-used api-request api-request-route api-request-shape api-request-blob call-started cost-state"
	// claudeRefusal precedes what a person typed on refusing a tool.
	claudeRefusal = "the user said:\n"
)

type claudeRecord struct {
	Type, Cwd, Timestamp                  string
	IsSidechain, IsMeta, IsCompactSummary bool
	Message                               struct{ Content []claudeBlock }
	ToolUseResult                         struct {
		Interrupted bool
	}
	Attachment struct {
		Type   string
		Prompt json.RawMessage
	}
}

type claudeBlock struct {
	Type, ID, Name string
	Input          struct {
		Command  string
		FilePath string `json:"file_path"`
	}
	ToolUseID string `json:"tool_use_id"`
	IsError   bool   `json:"is_error"`
	Content   json.RawMessage
}

func readClaude(emit func(Entry)) RecordReader {
	pending := calls{}
	return func(record []byte) bool {
		var r claudeRecord
		if !decode(record, &r) {
			return false
		}
		if r.Cwd != "" {
			emit(Entry{Dir: r.Cwd})
		}
		typed := !r.IsSidechain && !r.IsMeta && !r.IsCompactSummary
		switch {
		case r.Type == "assistant":
			for _, b := range r.Message.Content {
				if oneOf(b.Name, "Bash PowerShell") {
					pending.start(b.ID, Entry{Command: b.Input.Command})
				} else if oneOf(b.Name, "Edit MultiEdit Write") {
					pending.start(b.ID, Entry{Edited: b.Input.FilePath})
				}
			}
		case r.Type == "user" && slices.ContainsFunc(r.Message.Content, func(b claudeBlock) bool { return b.ToolUseID != "" }):
			r.results(pending, emit)
		case r.Type == "user" && typed:
			var prompt struct {
				Message struct{ Content json.RawMessage }
			}
			decode(record, &prompt)
			emit(Entry{At: r.Timestamp, Prompt: textOf(prompt.Message.Content)})
		case r.Attachment.Type == "queued_command" && typed:
			emit(Entry{At: r.Timestamp, Prompt: textOf(r.Attachment.Prompt)})
		default:
			return oneOf(r.Type, "user attachment "+claudeOtherRecords)
		}
		return true
	}
}

func (r *claudeRecord) results(pending calls, emit func(Entry)) {
	for _, b := range r.Message.Content {
		call, found := pending.end(b.ToolUseID)
		if !found || r.ToolUseResult.Interrupted {
			continue
		}
		text := textOf(b.Content)
		switch call.At = r.Timestamp; {
		case b.IsError && strings.HasPrefix(text, "The user doesn't want to"):
			_, said, _ := strings.Cut(text, claudeRefusal)
			call = Entry{At: r.Timestamp, Prompt: said}
		case b.IsError && call.Command == "":
			continue
		case b.IsError:
			call.Result = ClaudeFailure(text)
		default:
			call.Result = Exited(0, text)
		}
		emit(call)
	}
}

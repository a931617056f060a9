package harness

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"
)

// Copilot files its sessions by id, so only a file's first record says whose it is.
var copilotTranscripts = Transcripts{
	List: func(h *Harness, _ []string) []Transcript {
		var found []Transcript
		state := h.UserPath(".copilot/session-state")
		for _, id := range folders(state) {
			found = append(found, Transcript{Path: filepath.Join(state, id, "events.jsonl")})
		}
		return found
	},
	NewReader: readCopilot,
}

type copilotRecord struct {
	Type, Timestamp, AgentID string
	Data                     struct {
		Cwd, Content, Source, ToolCallID, ToolName string
		Context                                    struct{ Cwd string }
		Arguments                                  json.RawMessage
		Success                                    bool
		Result                                     struct{ Content string }
	}
}

func readCopilot(emit func(Entry)) RecordReader {
	pending := calls{}
	return func(record []byte) bool {
		var r copilotRecord
		if !decode(record, &r) {
			return false
		}
		switch d := &r.Data; r.Type {
		case "session.start", "session.resume", "session.context_changed":
			emit(Entry{Dir: cmp.Or(d.Context.Cwd, d.Cwd)})
		case "user.message":
			if r.AgentID == "" && (d.Source == "" || d.Source == "user") {
				emit(Entry{At: r.Timestamp, Prompt: d.Content})
			}
		case "tool.execution_start":
			var args struct{ Command, Path string }
			switch decode(d.Arguments, &args); d.ToolName {
			case "bash", "powershell":
				pending.start(d.ToolCallID, Entry{Command: args.Command})
			case "edit", "create":
				pending.start(d.ToolCallID, Entry{Edited: args.Path})
			case "apply_patch":
				pending.start(d.ToolCallID, Entry{Patch: textOf(d.Arguments)})
			}
		case "tool.execution_complete":
			// A command that failed is still a tool that succeeded.
			if call, found := pending.end(d.ToolCallID); found && d.Success {
				call.At, call.Result = r.Timestamp, copilotRecorded(d.Result.Content)
				emit(call)
			}
		default:
			family, _, _ := strings.Cut(r.Type, ".")
			return oneOf(family, "session assistant system tool hook subagent skill permission model abort")
		}
		return true
	}
}

// copilotRecorded leaves out what hooks added, from the start of the line that announces it.
func copilotRecorded(text string) Result {
	if own, _, found := strings.Cut(text, "Additional guidance from postToolUse hooks:"); found {
		text = own[:strings.LastIndexByte(own, '\n')+1]
	}
	return CopilotOutput(text)
}

package harness

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// Codex files its sessions by date, so only a file's first record says whose it is.
var codexTranscripts = Transcripts{
	List: func(h *Harness, _ []string) []Transcript {
		return slices.Concat(
			filesUnder(h.UserPath(".codex/sessions"), ".jsonl", ".jsonl.zst"), filesUnder(h.UserPath(".codex/archived_sessions"), ".jsonl", ".jsonl.zst"))
	},
	NewReader: func(emit func(Entry)) RecordReader {
		return (&codexReader{emit: emit, pending: calls{}, running: calls{}}).read
	},
}

type codexRecord struct {
	Type, Timestamp string
	Payload         struct {
		Type, Cwd, Role, Name, Arguments, Input, Message string
		CallID                                           string `json:"call_id"`
		Source, Content, Output                          json.RawMessage
		Action                                           struct{ Command json.RawMessage }
		Item                                             codexItem
	}
}

// codexItem tells of a finished command or patch, also of one that a script ran without a call of its own.
type codexItem struct {
	Type, ID, Cwd string
	Command       json.RawMessage
	Output        string `json:"aggregated_output"`
	ExitCode      *int   `json:"exit_code"`
	Terminal      string `json:"process_id"`
	Changes       map[string]struct{}
}

type codexReader struct {
	emit func(Entry)
	// running holds the commands that outlived their call, by the number of their terminal.
	pending, running calls
	// subagent is set if a model wrote the prompts.
	subagent bool
}

func (c *codexReader) read(record []byte) bool {
	var r codexRecord
	if !decode(record, &r) {
		return false
	}
	switch p := &r.Payload; {
	case r.Type == "session_meta" || r.Type == "turn_context":
		c.subagent = c.subagent || strings.Contains(string(p.Source), "subagent")
		c.emit(Entry{Dir: p.Cwd})
	case r.Type == "event_msg" && p.Type == "user_message":
		c.prompt(r.Timestamp, p.Message)
	case r.Type == "event_msg" && p.Type == "item_completed":
		c.item(r.Timestamp, p.Item)
	case r.Type != "response_item":
		return oneOf(r.Type, "event_msg compacted world_state token_usage_record inter_agent_communication")
	case p.Type == "message" && p.Role == "user":
		for _, text := range textParts(p.Content) {
			c.prompt(r.Timestamp, text)
		}
	case p.Type == "function_call":
		c.call(p.CallID, p.Name, p.Arguments)
	case p.Type == "local_shell_call":
		c.pending.start(p.CallID, codexCommand(p.Action.Command, ""))
	case p.Type == "custom_tool_call" && p.Name == "apply_patch":
		c.pending.start(p.CallID, Entry{Patch: p.Input})
	case p.Type == "function_call_output" || p.Type == "custom_tool_call_output":
		if call, found := c.pending.end(p.CallID); found {
			call.At = r.Timestamp
			c.result(call, textOf(p.Output))
		}
	default:
		return oneOf(p.Type, "message reasoning custom_tool_call web_search_call tool_search_call tool_search_output ghost_snapshot compaction")
	}
	return true
}

func (c *codexReader) item(at string, item codexItem) {
	for _, path := range slices.Sorted(maps.Keys(item.Changes)) {
		c.emit(Entry{At: at, Edited: path})
	}
	if item.Type == "CommandExecution" && item.ExitCode != nil {
		delete(c.pending, item.ID)
		delete(c.running, item.Terminal)
		call := codexCommand(item.Command, localPath(item.Cwd))
		call.At, call.Result = at, Exited(*item.ExitCode, item.Output)
		c.emit(call)
	}
}

func (c *codexReader) prompt(at, text string) {
	if !c.subagent && !strings.HasPrefix(text, "# AGENTS.md instructions") {
		c.emit(Entry{At: at, Prompt: text})
	}
}

func (c *codexReader) call(id, tool, arguments string) {
	var args struct {
		Cmd, Command   json.RawMessage
		Input, Workdir string
		Terminal       json.Number `json:"session_id"`
	}
	decode([]byte(arguments), &args)
	switch tool {
	case "exec_command":
		c.pending.start(id, codexCommand(args.Cmd, args.Workdir))
	case "shell", "shell_command", "container.exec":
		c.pending.start(id, codexCommand(args.Command, args.Workdir))
	case "apply_patch":
		c.pending.start(id, Entry{Patch: args.Input})
	case "write_stdin":
		call, _ := c.running.end(args.Terminal.String())
		c.pending.start(id, call)
	}
}

// codexCommand reads a shell line, or the words of a program to run.
func codexCommand(command json.RawMessage, workdir string) Entry {
	var words []string
	decode(command, &words)
	if len(words) == 3 && oneOf(words[1], "-lc -c -Command") {
		words = words[2:]
	}
	return Entry{Command: cmp.Or(strings.Join(words, " "), textOf(command)), Workdir: workdir}
}

func (c *codexReader) result(call Entry, text string) {
	const kept = 64 << 10
	var old struct {
		Output   string
		Metadata struct {
			ExitCode *int `json:"exit_code"`
		}
	}
	header, output, _ := strings.Cut(text, "\nOutput:\n")
	before := call.Result.Output
	if _, rest, found := strings.Cut(header, "Process running with session ID "); found {
		terminal, _, _ := strings.Cut(rest, "\n")
		output = before + output
		call.Result.Output = output[max(0, len(output)-kept):]
		c.running.start(strings.TrimSpace(terminal), call)
		return
	}
	if strings.HasPrefix(text, "{") && decode([]byte(text), &old) && old.Metadata.ExitCode != nil {
		call.Result = Exited(*old.Metadata.ExitCode, old.Output)
	} else {
		call.Result = CodexOutput(text)
	}
	call.Result.Output = before + call.Result.Output
	c.emit(call)
}

package learn

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
)

type object = map[string]any

// turn is a prompt, an edit, or a command with what it printed.
type turn struct {
	prompt, edited, command, output string
	code                            int
}

// turnsOf reads the notation that testdata/tuning.txt explains.
func turnsOf(script string) (turns []turn) {
	for line := range strings.Lines(script) {
		switch mark, text, _ := strings.Cut(strings.TrimSpace(line), " "); mark {
		case ">":
			turns = append(turns, turn{prompt: text})
		case "~":
			turns = append(turns, turn{edited: text})
		case "$":
			turns = append(turns, turn{command: text})
		case "!", "|":
			last := &turns[len(turns)-1]
			last.output, last.code = last.output+text+"\n", strings.Count(mark, "!")
		}
	}
	return turns
}

// format writes a session as one harness does.
type format struct {
	path  func(dir, id string) string
	start func(dir string) object
	turn  func(dir, id string, t turn) []object
}

var formats = map[string]format{
	"claude": {
		path: func(dir, id string) string {
			return ".claude/projects/" + regexp.MustCompile(`[^A-Za-z0-9]`).ReplaceAllString(dir, "-") + "/" + id + ".jsonl"
		},
		start: func(string) object { return object{"type": "file-history-snapshot"} },
		turn: func(dir, id string, t turn) []object {
			message := func(role string, content any) object {
				return object{"type": role, "cwd": dir, "message": object{"role": role, "content": content}}
			}
			if t.prompt != "" {
				return []object{message("user", t.prompt)}
			}
			call := object{"type": "tool_use", "id": id, "name": "Bash", "input": object{"command": t.command}}
			if t.edited != "" {
				call["name"], call["input"] = "Edit", object{"file_path": t.edited}
			}
			if t.code != 0 {
				t.output = "Exit code 1\n" + t.output
			}
			return []object{message("assistant", []object{call}), message("user", []object{{"type": "tool_result", "tool_use_id": id, "content": t.output, "is_error": t.code != 0}})}
		},
	},
	"codex": {
		path: func(_, id string) string { return ".codex/sessions/2026/01/02/rollout-" + id + ".jsonl" },
		start: func(dir string) object {
			return object{"type": "session_meta", "payload": object{"cwd": dir, "source": "cli"}}
		},
		turn: func(_, id string, t turn) []object {
			item := func(payload object) object { return object{"type": "response_item", "payload": payload} }
			switch {
			case t.prompt != "":
				return []object{item(object{"type": "message", "role": "user", "content": []object{{"type": "input_text", "text": t.prompt}}})}
			case t.edited != "":
				return []object{
					item(object{"type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": "*** Begin Patch\n*** Update File: " + t.edited + "\n"}),
					item(object{"type": "custom_tool_call_output", "call_id": id, "output": "Success."}),
				}
			}
			// Each command outlives its call, and ends while it is polled.
			arguments, _ := json.Marshal(object{"cmd": t.command})
			return []object{
				item(object{"type": "function_call", "call_id": id, "name": "exec_command", "arguments": string(arguments)}),
				item(object{"type": "function_call_output", "call_id": id, "output": "Wall time: 1 s\nProcess running with session ID 7\nOutput:\n" + t.output}),
				item(object{"type": "function_call", "call_id": id + "p", "name": "write_stdin", "arguments": `{"session_id":7}`}),
				item(object{"type": "function_call_output", "call_id": id + "p", "output": fmt.Sprintf("Wall time: 1 s\nProcess exited with code %d\nOutput:\n", t.code)}),
			}
		},
	},
	"copilot": {
		path: func(_, id string) string { return ".copilot/session-state/" + id + "/events.jsonl" },
		start: func(dir string) object {
			return object{"type": "session.start", "data": object{"context": object{"cwd": dir}}}
		},
		turn: func(_, id string, t turn) []object {
			if t.prompt != "" {
				return []object{{"type": "user.message", "data": object{"content": t.prompt}}}
			}
			call := object{"toolCallId": id, "toolName": "bash", "arguments": object{"command": t.command, "path": t.edited}}
			if t.edited != "" {
				call["toolName"] = "edit"
			}
			result := object{"content": fmt.Sprintf("%s<shellId: 0 completed with exit code %d>\n\nTool succeeded. Additional guidance from postToolUse hooks:\nA claim", t.output, t.code)}
			return []object{{"type": "tool.execution_start", "data": call}, {"type": "tool.execution_complete", "data": object{"toolCallId": id, "success": true, "result": result}}}
		},
	},
	"gemini": {
		path: func(dir, id string) string {
			return ".gemini/tmp/" + filepath.Base(dir) + "/chats/session-" + id + ".jsonl"
		},
		start: func(string) object { return object{"sessionId": "s", "kind": "main"} },
		turn: func(_, id string, t turn) []object {
			if t.prompt != "" {
				return []object{{"id": id, "type": "user", "content": []object{{"text": t.prompt}}}}
			}
			output := "Output: " + cmp.Or(t.output, "(empty)") + strings.Repeat("\nExit Code: 1", t.code) + "\nProcess Group PGID: 9\n\n<hook_context>A claim</hook_context>"
			call := object{"id": id, "name": "run_shell_command", "status": "success", "args": object{"command": t.command, "file_path": t.edited},
				"result": []object{{"functionResponse": object{"response": object{"output": output}}}}}
			if t.edited != "" {
				call["name"] = "replace"
			}
			return []object{{"id": id, "type": "gemini"}, {"id": id, "type": "gemini", "toolCalls": []object{call}}, {"$set": object{"lastUpdated": "now"}}}
		},
	},
}

// machine is a scratch home with one repository.
type machine struct {
	testing.TB
	home, repo string
	clock      time.Time
}

func newMachine(t testing.TB) *machine {
	dir := client.RealPath(t.TempDir())
	m := &machine{TB: t, home: filepath.Join(dir, "home"), repo: filepath.Join(dir, "src", "app"), clock: time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC)}
	for _, h := range harness.All {
		if h.User.Variable != "" {
			t.Setenv(h.User.Variable, "")
		}
	}
	t.Setenv("HOME", m.home)
	t.Setenv("USERPROFILE", m.home)
	m.write(filepath.Join(m.repo, ".git", "HEAD"), "ref: refs/heads/main\n")
	return m
}

func (m *machine) write(path, content string) {
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		m.Fatal(err)
	}
}

// session writes a transcript of work in dir, and returns its path and content.
func (m *machine) session(name, dir string, turns []turn) (path, content string) {
	f := formats[name]
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	records := []object{f.start(dir)}
	for i, t := range turns {
		records = append(records, f.turn(dir, fmt.Sprint("call", i), t)...)
	}
	for _, record := range records {
		m.clock = m.clock.Add(time.Second)
		if record["timestamp"] = m.clock; encoder.Encode(record) != nil {
			m.Fatal("a record does not encode")
		}
	}
	path = filepath.Join(m.home, f.path(dir, fmt.Sprint(m.clock.Unix())))
	if m.write(path, text.String()); name == "gemini" {
		m.write(filepath.Join(filepath.Dir(path), "..", ".project_root"), dir)
	}
	return path, text.String()
}

func (m *machine) learn() Report {
	report, err := Transcripts(m.Context(), client.FindProject(m.repo), func(int64, int64) {})
	if err != nil {
		m.Fatal(err)
	}
	return report
}

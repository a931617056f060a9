//go:build agents

package agents

import (
	"bufio"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"hearsay/e2e/rig"
)

// These stand for whatever a harness calls its tools to run a command, to start
// a subagent, and to end one.
const (
	shell    = "shell"
	subagent = "subagent"
	report   = "complete_task"
)

// harness is a real agent CLI, and its model API's wire format.
type harness interface {
	// prepare points it at the model, and turns off all that would reach further.
	prepare(t *testing.T, w *rig.Workstation, modelURL string)
	// approve does what its user must do after `hearsay connect`.
	approve(t *testing.T, w *rig.Workstation)
	// command runs one prompt; with none, it reads the prompt from stdin.
	command(t *testing.T, prompt string) []string
	// fork runs a prompt in a copy of the one conversation so far.
	fork(t *testing.T, w *rig.Workstation, prompt string) []string
	say(text string) []object
	call(id, tool string, args object) []object
}

var harnesses = map[string]harness{"claude": claude{}, "codex": codex{}, "copilot": copilot{}, "gemini": gemini{}, "opencode": opencode{}}

func withPrompt(prompt string, command ...string) []string {
	if prompt == "" {
		return command
	}
	return append(command, prompt)
}

// firstFile returns the first file, by name, that a pattern in the home matches.
func firstFile(t *testing.T, w *rig.Workstation, pattern string) string {
	found, _ := filepath.Glob(filepath.Join(w.Home, pattern))
	if len(found) == 0 {
		t.Fatalf("the harness wrote no %s", pattern)
	}
	return found[0]
}

type codex struct{}

const codexConfig = `model = "scripted"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[features]
apps = false
plugins = false
remote_plugin = false
daemon_auto_start = false
daemon_updates = false
in_app_updates = false
api_key_model_discovery = false
enable_request_compression = false
unbounded_connection_retries = false
shell_snapshot = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects.%q]
trust_level = "trusted"
`

func (codex) prepare(_ *testing.T, w *rig.Workstation, modelURL string) {
	w.Env = append(w.Env, "SCRIPTED_KEY=none")
	w.Write(filepath.Join(w.Home, ".codex", "config.toml"), fmt.Sprintf(codexConfig, modelURL, w.Repo))
}

func (c codex) approve(t *testing.T, w *rig.Workstation) {
	path, approvals := filepath.Join(w.Home, ".codex", "config.toml"), c.trustHooks(t, w)
	w.Write(path, w.Read(path)+approvals)
}

// trustHooks returns the settings that approving each hook in /hooks would write.
func (codex) trustHooks(t *testing.T, w *rig.Workstation) (settings string) {
	cmd := w.Command(installed(t, ".bin/codex"), "app-server")
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		stdin.Close()
		_ = cmd.Wait() // Only its answer matters.
	}()
	fmt.Fprintf(stdin, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"test","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":[%q]}}
`, w.Repo)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		var answer struct {
			ID     int
			Result struct {
				Data []struct {
					Hooks []struct{ Key, CurrentHash string }
				}
			}
		}
		if json.Unmarshal(lines.Bytes(), &answer) != nil || answer.ID != 2 {
			continue
		}
		for _, folder := range answer.Result.Data {
			for _, hook := range folder.Hooks {
				settings += fmt.Sprintf("\n[hooks.state.%q]\ntrusted_hash = %q\n", hook.Key, hook.CurrentHash)
			}
		}
		break
	}
	if settings == "" {
		t.Fatal("Codex lists no hooks to trust")
	}
	return settings
}

func (codex) command(t *testing.T, prompt string) []string {
	if prompt == "" {
		return []string{installed(t, ".bin/codex"), "exec", "-"}
	}
	// The script commits, and Codex's other modes keep .git read-only.
	return []string{installed(t, ".bin/codex"), "exec", "--sandbox", "danger-full-access", prompt}
}

func (codex) fork(t *testing.T, w *rig.Workstation, prompt string) []string {
	// A transcript's name has its time and then its id, which also grows with time.
	name := strings.TrimSuffix(firstFile(t, w, ".codex/sessions/*/*/*/rollout-*.jsonl"), ".jsonl")
	const idLength = 36
	return []string{installed(t, ".bin/codex"), "exec", "fork", name[len(name)-idLength:], prompt}
}

func (codex) respond(item object) []object {
	return []object{
		{"type": "response.created", "response": object{"id": "r"}},
		{"type": "response.output_item.done", "item": item},
		{"type": "response.completed", "response": object{"id": "r"}},
	}
}

func (c codex) say(text string) []object {
	return c.respond(object{"type": "message", "role": "assistant", "content": []object{{"type": "output_text", "text": text}}})
}

func (c codex) call(id, tool string, args object) []object {
	item := object{"type": "function_call", "call_id": id, "namespace": "mcp__hearsay", "name": tool}
	switch tool {
	case shell:
		item, args = object{"type": "function_call", "call_id": id, "name": "exec_command"}, object{"cmd": args["command"]}
	case subagent:
		item["namespace"], item["name"], args = "multi_agent_v1", "spawn_agent", object{"message": subagentTask, "fork_context": false}
	}
	item["arguments"] = encoded(args)
	return c.respond(item)
}

type gemini struct{}

const geminiSettings = `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "model": {"name": "scripted"},
  "tools": {"allowed": ["run_shell_command", "invoke_agent"]},
  "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
  "privacy": {"usageStatisticsEnabled": false},
  "telemetry": {"enabled": false}
}`

func (gemini) prepare(_ *testing.T, w *rig.Workstation, modelURL string) {
	w.Env = append(w.Env, "GOOGLE_GEMINI_BASE_URL="+modelURL, "GEMINI_API_KEY=none", "GEMINI_CLI_TRUST_WORKSPACE=true", "GEMINI_CLI_NO_RELAUNCH=true")
	w.Write(filepath.Join(w.Home, ".gemini", "settings.json"), geminiSettings)
}

func (gemini) command(t *testing.T, prompt string) []string {
	if prompt == "" {
		prompt = "Answer the questions."
	}
	return []string{installed(t, ".bin/gemini"), "-p", prompt}
}

func (gemini) approve(*testing.T, *rig.Workstation) {}

func (g gemini) fork(t *testing.T, w *rig.Workstation, prompt string) []string {
	return append(g.command(t, prompt), "--session-file", firstFile(t, w, ".gemini/tmp/*/chats/session-*.jsonl"))
}

func (gemini) respond(part object) []object {
	return []object{{"candidates": []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}}}}
}

func (g gemini) say(text string) []object { return g.respond(object{"text": text}) }

func (g gemini) call(_, tool string, args object) []object {
	name := "mcp_hearsay_" + tool
	switch tool {
	case shell:
		name = "run_shell_command"
	case subagent:
		name, args = "invoke_agent", object{"agent_name": "generalist", "prompt": subagentTask}
	case report:
		name = report
	}
	return g.respond(object{"functionCall": object{"name": name, "args": args}})
}

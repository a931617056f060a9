//go:build agents

package agents

import (
	"path/filepath"
	"testing"

	"hearsay/e2e/rig"
)

// chat is the Chat Completions format, which Copilot CLI and OpenCode both speak.
type chat struct{}

func (chat) respond(delta object, finish string) []object {
	delta["role"] = "assistant"
	return []object{{"id": "r", "object": "chat.completion.chunk", "choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}}}
}

func (c chat) say(text string) []object { return c.respond(object{"content": text}, "stop") }

func (c chat) function(id, name string, args object) []object {
	call := object{"index": 0, "id": id, "type": "function", "function": object{"name": name, "arguments": encoded(args)}}
	return c.respond(object{"tool_calls": []object{call}}, "tool_calls")
}

func (chat) approve(*testing.T, *rig.Workstation) {}

type copilot struct{ chat }

func (copilot) prepare(_ *testing.T, w *rig.Workstation, modelURL string) {
	w.Env = append(w.Env, "COPILOT_PROVIDER_BASE_URL="+modelURL+"/v1", "COPILOT_PROVIDER_API_KEY=none", "COPILOT_MODEL=scripted",
		"COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false")
	w.Write(filepath.Join(w.Home, ".copilot", "config.json"), encoded(object{"trustedFolders": []string{w.Repo}}))
}

func (copilot) command(t *testing.T, prompt string) []string {
	command := []string{native(t, "copilot", "@github/copilot-*/copilot"), "--allow-tool=shell", "--allow-tool=write", "--allow-tool=hearsay"}
	if prompt == "" {
		return command
	}
	return append(command, "-p", prompt)
}

// fork resumes the conversation, since only the interactive interface forks one.
func (c copilot) fork(t *testing.T, _ *rig.Workstation, prompt string) []string {
	return append(c.command(t, prompt), "--continue")
}

func (c copilot) call(id, tool string, args object) []object {
	switch tool {
	case shell:
		return c.function(id, "bash", object{"command": args["command"], "description": "Run it"})
	case subagent:
		return c.function(id, "task", object{"name": "look", "description": "Look", "prompt": subagentTask, "agent_type": "general-purpose", "mode": "sync"})
	}
	return c.function(id, "hearsay-"+tool, args)
}

type opencode struct{ chat }

func (opencode) prepare(_ *testing.T, w *rig.Workstation, modelURL string) {
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE"} {
		w.Env = append(w.Env, "OPENCODE_DISABLE_"+feature+"=true")
	}
	// It would install its plugin library beside any plugin, though Hearsay's needs none.
	w.Env = append(w.Env, "npm_config_offline=true", "npm_config_registry="+modelURL)
	provider := object{"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": modelURL + "/v1", "apiKey": "none"}, "models": object{"scripted": object{}}}
	w.Write(filepath.Join(w.Home, ".config", "opencode", "opencode.json"), encoded(object{"model": "test/scripted", "provider": object{"test": provider}}))
}

func (opencode) command(t *testing.T, prompt string) []string {
	return withPrompt(prompt, native(t, "opencode", "opencode-*/bin/opencode"), "run")
}

func (o opencode) fork(t *testing.T, _ *rig.Workstation, prompt string) []string {
	return append(o.command(t, prompt), "--continue", "--fork")
}

func (o opencode) call(id, tool string, args object) []object {
	switch tool {
	case shell:
		return o.function(id, "bash", args)
	case subagent:
		return o.function(id, "task", object{"description": "Look", "prompt": subagentTask, "subagent_type": "general"})
	}
	return o.function(id, "hearsay_"+tool, args)
}

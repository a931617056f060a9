//go:build agents

package agents

import (
	"crypto/rand"
	"encoding/json"
	"path/filepath"
	"testing"

	"hearsay/e2e/rig"
)

type claude struct{}

func (claude) prepare(t *testing.T, w *rig.Workstation, modelURL string) {
	w.Env = append(w.Env, "ANTHROPIC_BASE_URL="+modelURL, "ANTHROPIC_AUTH_TOKEN=none", "ANTHROPIC_MODEL=scripted",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_TMPDIR="+t.TempDir())
	// In a folder that is not trusted, a project's permissions are ignored.
	w.Write(filepath.Join(w.Home, ".claude.json"), encoded(object{"projects": object{w.Repo: object{"hasTrustDialogAccepted": true}}}))
}

func (claude) approve(*testing.T, *rig.Workstation) {}

func (claude) command(t *testing.T, prompt string) []string {
	return withPrompt(prompt, native(t, "claude", "@anthropic-ai/claude-code-*/claude"), "--allowedTools", "Bash,Agent", "-p")
}

func (c claude) fork(t *testing.T, _ *rig.Workstation, prompt string) []string {
	return append(c.command(t, prompt), "--continue", "--fork-session")
}

func (claude) respond(block, delta object, stop string) []object {
	usage := object{"input_tokens": 1, "output_tokens": 1}
	return []object{
		{"type": "message_start", "message": object{"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "model": "scripted", "content": []object{}, "usage": usage}},
		{"type": "content_block_start", "index": 0, "content_block": block},
		{"type": "content_block_delta", "index": 0, "delta": delta},
		{"type": "content_block_stop", "index": 0},
		{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
		{"type": "message_stop"},
	}
}

func (c claude) say(text string) []object {
	return c.respond(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": text}, "end_turn")
}

func (c claude) call(id, tool string, args object) []object {
	name := "mcp__hearsay__" + tool
	switch tool {
	case shell:
		name = "Bash"
	case subagent:
		name, args = "Agent", object{"description": "Look", "prompt": subagentTask, "subagent_type": "general-purpose", "run_in_background": false}
	}
	return c.respond(object{"type": "tool_use", "id": id, "name": name, "input": object{}}, object{"type": "input_json_delta", "partial_json": encoded(args)}, "tool_use")
}

func encoded(value object) string {
	text, _ := json.Marshal(value)
	return string(text)
}
